"""Decides a match's score and incidents from all of its sources. `reconcile.py` has the rule."""
