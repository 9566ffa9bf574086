"""The views of the season forecast, simulated by `analytics.forecast`."""
