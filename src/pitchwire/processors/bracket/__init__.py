"""The knock-out rounds of a cup, or of a league's play-offs."""
