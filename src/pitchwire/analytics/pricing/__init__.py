"""Team ratings and in-play pricing, shared by `analytics.odds` and `analytics.forecast`."""
