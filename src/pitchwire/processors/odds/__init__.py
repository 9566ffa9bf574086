"""The views of odds entropy, from the market and the in-play model in `analytics.odds`."""
