"""Infers a season's stages from the known rules, the source's labels and the pairings."""
