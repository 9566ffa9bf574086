"""Match statistics of teams and players: shots, passes and pressing."""
