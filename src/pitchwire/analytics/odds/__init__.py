"""A match's betting market, its entropy, and the in-play model's forecast."""
