"""The views of team and player statistics, computed by `analytics.statistics`."""
