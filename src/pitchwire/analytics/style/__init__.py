"""Playing style as SoccerMix (Decroos, Van Roy and Davis, ECML PKDD 2020)."""
