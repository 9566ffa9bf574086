"""A league as a dynamical system (Lopes and Machado, 2019)."""
