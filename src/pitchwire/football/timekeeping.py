"""The clock where no feed keeps it: set by the operator, or estimated from the kick-off."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from pitchwire.football.clock import BREAK_SECONDS, REGULATION_MINUTES, get_moment
from pitchwire.football.clock_extrapolation import ESTIMATED_PERIOD_SECONDS
from pitchwire.records import Clock, Fixture, Period, Record

_FIRST_HALF = ESTIMATED_PERIOD_SECONDS[1]
_SECOND_HALF = ESTIMATED_PERIOD_SECONDS[2]
_SECOND_HALF_START = _FIRST_HALF + BREAK_SECONDS[2]

Timing = Clock | Period


def estimate_timings(fixture: Fixture, timestamp: datetime | None) -> list[Timing]:
    """Return the estimated timings of `fixture` up to `timestamp`. The last is the clock then."""
    since_kickoff = (timestamp - fixture.kickoff).total_seconds() if timestamp else 0
    if since_kickoff < 0:
        return []
    reading = Clock(
        competition=fixture.competition, match=fixture.match, period=1, seconds=0, at=timestamp
    )
    if since_kickoff < _FIRST_HALF:
        return [replace(reading, seconds=since_kickoff)]
    half_time = replace(reading, seconds=_FIRST_HALF, ended=True)
    if (second_half_seconds := since_kickoff - _SECOND_HALF_START) < 0:
        return [half_time]
    reading = replace(
        reading,
        period=2,
        seconds=min(second_half_seconds, _SECOND_HALF),
        stopped=second_half_seconds >= _SECOND_HALF,
    )
    return [
        half_time,
        _create_period_start(reading, fixture.kickoff + timedelta(seconds=_SECOND_HALF_START)),
        reading,
    ]


def find_latest_setting(records: Sequence[Record]) -> Clock | None:
    """Return the manual clock record in `records` with the latest match time, or None."""
    settings = (record for record in records if type(record) is Clock and record.by_hand)
    return max(settings, key=get_moment, default=None)


def apply_manual_setting(timings: Sequence[Timing], setting: Clock) -> list[Timing]:
    """Return the `timings` that remain valid under `setting`, and those that it implies."""
    effective: list[Timing] = []
    for timing in timings:
        if isinstance(timing, Period):
            effective += [timing] if timing.period <= setting.period else []
        elif timing.by_hand:
            effective += _derive_timings(timing, timings)
        elif timing.period < setting.period:
            effective.append(timing)
        elif timing.period == setting.period and timing.seconds <= setting.seconds:
            added = timing.added if setting.added is None else None
            effective.append(replace(timing, ended=False, added=added))
    return effective


def _derive_timings(setting: Clock, timings: Sequence[Timing]) -> list[Timing]:
    implied: list[Timing] = [replace(setting, added=None)]
    if setting.added is not None:  # Added time is announced before regulation ends.
        seconds = min(setting.seconds, max(REGULATION_MINUTES[setting.period] - 1, 0) * 60)
        implied.append(replace(setting, seconds=seconds, ended=False))
    has_start = any(
        type(timing) is Period and timing.period == setting.period for timing in timings
    )
    if setting.at and not has_start:
        implied.append(
            _create_period_start(setting, setting.at - timedelta(seconds=setting.seconds))
        )
    return implied


def _create_period_start(reading: Clock, start: datetime) -> Period:
    return Period(
        competition=reading.competition,
        match=reading.match,
        period=reading.period,
        start=start if 1850 <= start.year <= 2200 else reading.at or start,
        estimated=True,
    )
