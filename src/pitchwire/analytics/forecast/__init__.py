"""Monte Carlo simulation of the rest of a season, by the competition's rules."""
