"""Clustering and pattern mining of phases (Decroos, Van Haaren and Davis, KDD 2018)."""
