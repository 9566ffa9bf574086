"""Result types that several models share."""

from typing import Literal

from msgspec import Struct


class HistorySource(Struct, frozen=True):
    """A followed competition, and how many of a team's matches in it were used."""

    competition: str
    """The followed competition's id."""
    matches: int
    """The number of the team's matches used from it."""


class TimelinePoint(Struct, frozen=True, gc=False):
    """A whole minute that has passed, or the end of a period."""

    elapsed: float
    """Minutes played, added time included."""
    period: int
    """The period, from 1."""
    minute: str
    """The match minute, such as "45+2"."""


XgSource = Literal["provider", "model", "mixed"]


StartKind = Literal[
    "open_play", "kick_off", "throw_in", "goal_kick", "free_kick", "corner", "penalty"
]
PhaseOutcome = Literal["goal", "shot", "foul_won", "offside", "lost", "stoppage"]
