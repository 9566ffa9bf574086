"""The basic views: the scoreboard, the live state, and the competition's overview."""
