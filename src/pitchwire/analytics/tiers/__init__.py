"""Tiers of teams by points and goals scored.

After Andriyanov, "Comparative analysis of football statistics data clustering algorithms based on
deep learning and Gaussian mixture model", CEUR Workshop Proceedings 2667, 2020.
"""
