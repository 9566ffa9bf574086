"""A competition's structure: stages, rounds, tables and knock-out ties."""
