"""The views of phases, tactics and momentum, computed by `analytics.tactics`."""
