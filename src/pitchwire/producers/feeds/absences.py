"""Distinguishes a match that a service has removed from one that a partial reply omits."""

from collections.abc import Container, Hashable, Mapping
from datetime import datetime, timedelta
from typing import Generic, NamedTuple, TypeVar

K = TypeVar("K", bound=Hashable)

_CONFIRMATION_PERIOD = timedelta(hours=24)


class AbsentMatch(NamedTuple):
    """A known match that a season's reply lacks."""

    pairing: Hashable
    """Its round and teams."""
    has_score: bool


class AbsenceTracker(Generic[K]):
    """Remembers since when each match has been missing from every reply."""

    def __init__(self) -> None:
        self._absent_since: dict[K, datetime] = {}

    def select_removed(
        self, absent: Mapping[K, AbsentMatch], listed_pairings: Container[Hashable], now: datetime
    ) -> list[K]:
        """Return the keys of the `absent` matches that count as removed.

        That is immediate for a match whose pairing is in `listed_pairings` under another id, and
        for the only absent match if it has no score. Any other must stay absent for a day.
        """
        self._absent_since = {key: self._absent_since.get(key, now) for key in absent}
        return [
            key
            for key, match in absent.items()
            if match.pairing in listed_pairings
            or (len(absent) == 1 and not match.has_score)
            or now - self._absent_since[key] >= _CONFIRMATION_PERIOD
        ]
