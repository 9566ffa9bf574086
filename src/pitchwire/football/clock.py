"""The match clock: each period's progress, and the ticks at which timelines are sampled."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache
from math import ceil, inf
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from pitchwire.records import SHOOTOUT, Action, Clock, Period, Substitution

REGULATION_MINUTES = {1: 45, 2: 45, 3: 15, 4: 15, SHOOTOUT: 0}
"""Minutes in each period, before added time."""
PERIOD_START_MINUTES = {1: 0, 2: 45, 3: 90, 4: 105, SHOOTOUT: 120}
BREAK_SECONDS = {2: 15 * 60, 3: 5 * 60, 4: 60, SHOOTOUT: 5 * 60}
"""The length of the break before each period."""

ClockSource = Literal["feed", "estimate", "hand"]

get_moment = attrgetter("period", "seconds")


class Tick(NamedTuple):
    """A whole minute that has passed, the end of a period, or the moment after some action."""

    period: int
    seconds: float
    stop: int
    """The match's actions before this index are the ones that had happened."""
    elapsed: float
    """Minutes played, added time included: the axis of every timeline."""
    is_period_end: bool
    minute: str
    """The minute that this tick ends, or that its action came in."""
    is_after_action: bool = False

    def get_sort_key(self) -> tuple[int, float, bool, int]:
        """Return a key that puts a minute before its second's actions, and a whistle after them."""
        return self.period, self.seconds, self.is_period_end, self.stop


def is_continuation(ticks: Sequence[Tick], new_ticks: Sequence[Tick]) -> bool:
    """Return whether the sorted `new_ticks` all come after the sorted `ticks`."""
    return not (ticks and new_ticks) or ticks[-1].get_sort_key() < new_ticks[0].get_sort_key()


def format_minute(period: int, seconds: float) -> str:
    """Return the minute at `seconds` of `period`, as a commentator gives it.

    >>> format_minute(1, 0), format_minute(2, 59), format_minute(2, 46.5 * 60)
    ('1', '46', '90+2')
    """
    return _format_running_minute(period, int(seconds // 60) + 1)


@cache
def _format_running_minute(period: int, running_minute: int) -> str:
    regulation = REGULATION_MINUTES[period]
    if running_minute > regulation:
        return f"{PERIOD_START_MINUTES[period] + regulation}+{running_minute - regulation}"
    return str(PERIOD_START_MINUTES[period] + running_minute)


def format_clock(period: int, seconds: float) -> str:
    """Return the match clock at `seconds` of `period`, as MM:SS.

    >>> format_clock(2, 125.9)
    '47:05'
    """
    return f"{PERIOD_START_MINUTES[period] + int(seconds // 60):02}:{int(seconds % 60):02}"


class MatchClock:
    """The elapsed time of each period, from the actions, clock readings and period starts."""

    def __init__(self, kickoff: float) -> None:
        self.kickoff = kickoff
        self.lengths: dict[int, float] = {}
        """The latest second received, for each period that has begun."""
        self.latest_moment = 0, 0.0
        """The latest (period, seconds) received. The clock shows it, unless set manually."""
        self.period = 0
        """The period that the clock shows; 0 before kick-off."""
        self.periods: dict[int, Period] = {}
        self.readings: list[Clock] = []
        self.ended_periods: set[int] = set()
        self.manual_setting: Clock | None = None
        """The operator's setting, which takes precedence over the feed's time."""
        self.estimate: Clock | None = None
        """Estimated from the kick-off, for a match whose feed sends only scores."""
        self._added_time_by_period: dict[int, tuple[float, int]] = {}

    @property
    def seconds(self) -> float:
        return self.manual_setting.seconds if self.manual_setting else self.latest_moment[1]

    @property
    def reference_time(self) -> datetime | None:
        """When a manual or estimated clock reads `seconds`; future if a goal is ahead of it."""
        if not ((reading := self.manual_setting or self.estimate) and reading.at):
            return None
        lead_seconds = self.seconds - reading.seconds if reading.period == self.period else 0
        return reading.at + timedelta(seconds=lead_seconds)

    @property
    def source(self) -> ClockSource:
        return "hand" if self.manual_setting else "estimate" if self.estimate else "feed"

    @property
    def added_minutes(self) -> int | None:
        """The added time announced for this period, in minutes."""
        announcement = self._added_time_by_period.get(self.period)
        return announcement[1] if announcement else None

    def advance_to(self, period: int, seconds: float) -> None:
        """Extend `period` to `seconds`, unless it is already longer."""
        if seconds > self.lengths.get(period, -1):
            self.lengths[period] = float(seconds)
            self.latest_moment = max(self.latest_moment, (period, float(seconds)))
            if not self.manual_setting:
                self.period = self.latest_moment[0]

    def set_manually(self, setting: Clock) -> None:
        """Show the operator's `setting`, whatever the feed's time."""
        self.manual_setting = setting
        self.period = setting.period

    def add_timing(self, record: Period | Clock) -> None:
        """Apply a `period` or `clock` `record`."""
        if isinstance(record, Period):
            self.periods[record.period] = record
        else:
            self.readings.append(record)
            self.advance_to(record.period, record.seconds)
            if record.ended:
                self.ended_periods.add(record.period)
            if record.added is not None:
                announcement = (record.seconds, record.added)
                self._added_time_by_period[record.period] = max(
                    announcement, self._added_time_by_period.get(record.period, announcement)
                )
        # A feed may list periods in advance, so one begins only when the previous one has ended.
        for period in self.periods:
            if period == 1 or period - 1 in self.ended_periods:
                self.advance_to(period, 0)

    def compute_elapsed(self, period: int, seconds: float) -> float:
        """Return the minutes played at `seconds` of `period`, added time included."""
        earlier_seconds = 0.0
        for earlier_period in range(1, period):
            earlier_seconds += self._get_period_length(earlier_period)
        return (earlier_seconds + seconds) / 60

    def describe_time(self, action: Action | Substitution) -> tuple[int, float, str, float]:
        """Return the period, seconds, formatted minute and elapsed minutes of `action`."""
        period = action.period
        seconds = action.seconds
        return (
            period,
            seconds,
            format_minute(period, seconds),
            self.compute_elapsed(period, seconds),
        )

    def create_tick_after(self, action: Action, row: int) -> Tick:
        """Return the tick just after `action`, whose index in the match is `row`."""
        period, seconds, minute_label, elapsed = self.describe_time(action)
        return Tick(period, seconds, row + 1, elapsed, False, minute_label, True)

    def compute_period_start(self, period: int) -> float:
        """Return the Unix time at which `period` began; estimated if it has no record."""
        if record := self.periods.get(period):
            return record.start.timestamp()
        if period == 1:
            return self.kickoff
        skips_extra_time = period == SHOOTOUT and 3 not in self.lengths
        previous_period = 2 if skips_extra_time else period - 1
        return (
            self.compute_period_start(previous_period)
            + self._get_period_length(previous_period)
            + BREAK_SECONDS[period]
        )

    def compute_ticks(
        self,
        sort_keys: Sequence[tuple[Any, ...]],
        is_finished: bool,
        valid_ticks: Sequence[Tick] = (),
    ) -> list[Tick]:
        """Return every tick before a shoot-out, given the actions' ordered `sort_keys`.

        The result extends `valid_ticks`, which must end on a whole minute. `is_finished` closes the
        last period.
        """
        ticks = [*valid_ticks]
        first_period, start_seconds = get_moment(valid_ticks[-1]) if valid_ticks else (1, 0)
        for period in sorted(self.lengths.keys() - {SHOOTOUT, *range(first_period)}):
            length = self.lengths[period]
            period_offset = self.compute_elapsed(period, 0)
            for minute_number in range(
                int(start_seconds // 60) * (period == first_period) + 1, int(length // 60) + 1
            ):
                stop = bisect_left(sort_keys, (period, minute_number * 60.0))
                minute_label = _format_running_minute(period, minute_number)
                ticks.append(
                    Tick(
                        period,
                        minute_number * 60.0,
                        stop,
                        period_offset + minute_number,
                        False,
                        minute_label,
                    )
                )
            if is_finished or period in self.ended_periods or period < self.latest_moment[0]:
                stop = bisect_left(sort_keys, (period + 1, 0))
                minute_label = _format_running_minute(period, max(ceil(length / 60), 1))
                ticks.append(
                    Tick(period, length, stop, period_offset + length / 60, True, minute_label)
                )
        if (setting := self.manual_setting) and not is_finished:
            displayed_moment = setting.period, inf if setting.ended else setting.seconds
            return [tick for tick in ticks if get_moment(tick) <= displayed_moment]
        return ticks

    def _get_period_length(self, period: int) -> float:
        return self.lengths.get(period, REGULATION_MINUTES[period] * 60.0)
