"""The views of a league's table and of its dynamics, computed by `analytics.league`.

After Lopes and Machado, "Entropy Analysis of Soccer Dynamics", Entropy 21(2):187, 2019.
"""
