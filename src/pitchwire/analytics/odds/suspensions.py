"""The intervals in which suspensions left no bookmaker open."""

from bisect import bisect_left, bisect_right
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from pitchwire.football.quotes import LATEST, MatchQuotes
from pitchwire.records import Odds


class SuspensionInterval(NamedTuple):
    """From a suspension to the next in-play quote, or to LATEST if there is none."""

    start: datetime
    end: datetime


def _get_start(interval: SuspensionInterval) -> datetime:
    return interval.start


def _get_end(interval: SuspensionInterval) -> datetime:
    return interval.end


class SuspensionIndex:
    """Suspension intervals, recomputed only near each new record, so late ones are cheap."""

    def __init__(self, stale_after: timedelta) -> None:
        self._stale_after = stale_after
        self._intervals: list[SuspensionInterval] = []

    def list_between(self, first: datetime, last: datetime, count: int) -> list[SuspensionInterval]:
        """Return the last `count` intervals that began from `first` to `last`."""
        stop = bisect_right(self._intervals, last, key=_get_start)
        return self._intervals[
            max(bisect_left(self._intervals, first, key=_get_start), stop - count) : stop
        ]

    def update(self, quotes: MatchQuotes, since: datetime, until: datetime) -> None:
        """Recompute from `since` to `until`, where a bookmaker's effective record has changed."""
        intervals = self._intervals
        suspensions = quotes.suspensions
        first = bisect_left(intervals, since, key=_get_end)
        if overlapping := intervals[first : bisect_right(intervals, until, key=_get_start)]:
            since = min(since, overlapping[0].start)
            until = max(until, overlapping[-1].end)
        new_intervals: list[SuspensionInterval] = []
        index = bisect_left(suspensions, since)
        while index < len(suspensions) and (at := suspensions[index]) <= until:
            if self._is_open(quotes, at):
                index = bisect_right(suspensions, at)
            else:
                end = quotes.find_next_in_play(at)
                new_intervals.append(
                    SuspensionInterval(at.astimezone(UTC), end.astimezone(UTC) if end else LATEST)
                )
                index = bisect_left(suspensions, new_intervals[-1].end)
        stop = bisect_right(intervals, until, key=_get_start)
        if new_intervals:  # The last may overlap an existing one.
            stop = max(stop, bisect_left(intervals, new_intervals[-1].end, key=_get_start))
        intervals[first:stop] = new_intervals

    def _is_open(self, quotes: MatchQuotes, at: datetime) -> bool:
        effective_quotes = (book.find_latest_quote(at) for book in quotes.books.values())
        return any(
            type(quote) is Odds and quote.stage == "inplay" and at - quote.at <= self._stale_after
            for quote in effective_quotes
        )
