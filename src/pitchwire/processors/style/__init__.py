"""The live and season views of playing style, computed by `analytics.style`."""
