"""The domain model: a match with its clock, score and phases, and a competition's structure."""
