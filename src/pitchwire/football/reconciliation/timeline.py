"""One time axis for all of a match's sources, and the part of it that the actions cover."""

from collections.abc import Sequence
from datetime import datetime

from pitchwire.football.clock import BREAK_SECONDS, REGULATION_MINUTES, MatchClock
from pitchwire.football.clock_extrapolation import ESTIMATED_PERIOD_SECONDS, MAX_PERIOD_SECONDS
from pitchwire.records import SHOOTOUT, Action

Moment = tuple[int, float]
"""A period and the seconds since its start."""

MAX_ACTION_GAP = 180.0
"""Seconds. A goal and its restart fit into a longer gap between two actions."""
_PERIOD_EDGE_MARGIN = 90.0
"""Seconds by which coverage extends to a nearby kick-off or past a whistle."""


class ActionRuns:
    """The intervals of continuous play in a growing list of actions."""

    def __init__(self) -> None:
        self.intervals: list[tuple[Moment, Moment]] = []
        """The first and the last action's moment, within one period."""
        self._action_count = 0

    def update(self, actions: Sequence[Action]) -> None:
        """Consume those of `actions`, in the order of play, that earlier calls have not seen."""
        for action in actions[self._action_count :]:
            if action.by_hand:
                continue
            start = end = action.period, action.seconds
            if self.intervals:
                period, seconds = self.intervals[-1][1]
                if action.period == period and action.seconds - seconds <= MAX_ACTION_GAP:
                    start = self.intervals.pop()[0]
            self.intervals.append((start, end))
        self._action_count = len(actions)


class Timeline:
    """Converts match times and instants to offsets, in seconds of play since kick-off.

    It reads only the clock's records and the actions, because reconciled goals also move the
    clock, and reconciling twice must give the same result.
    """

    def __init__(self, clock: MatchClock, runs: ActionRuns) -> None:
        self.has_actions = bool(runs.intervals)
        self.is_estimated = clock.estimate is not None
        self._clock = clock
        self._reached: dict[int, float] = {}
        readings = ((reading.period, reading.seconds) for reading in clock.readings)
        for period, seconds in (*readings, *(end for _, end in runs.intervals)):
            self._reached[period] = max(seconds, self._reached.get(period, 0))
        self.latest_moment: Moment = max(self._reached.items(), default=(1, 0.0))
        self._starts = self._estimate_starts()
        self._covered = self._merge_runs(runs)

    def get_offset(self, period: int, seconds: float) -> float:
        """Return the offset of a match time."""
        return sum(map(self._get_length, range(1, period))) + seconds

    def get_moment(self, at: datetime) -> Moment:
        """Return the match time at the instant `at`. In a break it is the previous period's end."""
        instant = at.timestamp()
        started = (period for period, start in self._starts.items() if start <= instant)
        period = max(started, default=1)
        is_complete = (
            period == 1 or period in self._clock.ended_periods or period + 1 in self._reached
        )
        limit = self._get_length(period) if is_complete else MAX_PERIOD_SECONDS
        return period, min(max(instant - self._starts[period], 0), limit)

    def get_instant(self, period: int, seconds: float) -> float:
        """Return a match time in POSIX seconds. A shoot-out is timed from the period before it."""
        return self._starts[min(period, max(self._starts))] + seconds

    def is_covered(self, start: float, end: float) -> bool:
        """Return whether the feed of actions has continuous play between two offsets."""
        return any(first <= max(start, 0) and end <= last for first, last in self._covered)

    def _estimate_starts(self) -> dict[int, float]:
        starts: dict[int, float] = {}
        default = self._clock.kickoff
        for period in range(1, SHOOTOUT if self._reached.keys() & {3, 4} else 3):
            record = self._clock.periods.get(period)
            starts[period] = record.start.timestamp() if record else default
            default = starts[period] + self._get_length(period) + BREAK_SECONDS[period + 1]
        return starts

    def _get_length(self, period: int) -> float:
        """A period that the records leave well before its end is assumed to have a usual length."""
        reached = self._reached.get(period, 0)
        regulation = REGULATION_MINUTES[period] * 60.0
        if reached >= regulation or period in self._clock.ended_periods:
            return reached
        return ESTIMATED_PERIOD_SECONDS.get(period, regulation)

    def _merge_runs(self, runs: ActionRuns) -> list[tuple[float, float]]:
        merged: list[tuple[float, float]] = []
        for first_moment, (period, seconds) in runs.intervals:
            start = self.get_offset(*first_moment)
            end = self.get_offset(period, seconds)
            if (
                period in self._clock.ended_periods
                and self._reached[period] - seconds <= MAX_ACTION_GAP
            ):
                end = self.get_offset(period, self._reached[period]) + _PERIOD_EDGE_MARGIN
            if merged and start - merged[-1][1] <= MAX_ACTION_GAP:
                start = merged.pop()[0]
            merged.append((0 if start <= _PERIOD_EDGE_MARGIN else start, end))
        return merged
