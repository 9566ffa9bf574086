"""Extrapolates the match clock between records.

`dashboards/pages/shared/clock-extrapolation.js` is the same function for the pages. One table of
cases tests both.
"""

from math import inf
from typing import NamedTuple

from pitchwire.football.clock import ClockSource

MAX_PERIOD_SECONDS = 7200.0
"""The largest `seconds` that a record accepts."""
MAX_EXTRAPOLATION_SECONDS: dict[ClockSource, float] = {"feed": 300, "estimate": 400, "hand": inf}
"""Match seconds without a new sample after which each source is presumed to have failed.

A feed of scores may be polled only every 300 s, so an estimate needs a longer timeout. A manual
clock has no sender that could fail.
"""
ESTIMATED_PERIOD_SECONDS = {1: 47 * 60.0, 2: 50 * 60.0}
"""The length of each half on an estimated clock, added time included."""


class ClockSample(NamedTuple):
    """The match clock at one instant."""

    period: int
    seconds: float
    """Match seconds since the start of `period`."""
    rate: float
    """Match seconds per real second; 0 while the clock is stopped."""
    source: ClockSource


def extrapolate_clock(sample: ClockSample, elapsed: float, confirmed: float = 0) -> ClockSample:
    """Return the clock `elapsed` real seconds after `sample`.

    The clock advances at `sample.rate` and never decreases. It stops, and the result has rate 0,
    at the first of these limits:

    - `MAX_EXTRAPOLATION_SECONDS[sample.source]` after the source was last known to be alive;
    - `ESTIMATED_PERIOD_SECONDS[sample.period]`, if the source is an estimate;
    - `MAX_PERIOD_SECONDS`.

    `confirmed` is the number of real seconds after `sample` for which the source is known to have
    been alive without sending a new sample. A negative `elapsed` counts as 0.

    >>> extrapolate_clock(ClockSample(1, 60, 1, "feed"), 30)
    ClockSample(period=1, seconds=90, rate=1, source='feed')
    >>> extrapolate_clock(ClockSample(1, 60, 1, "feed"), 3600)
    ClockSample(period=1, seconds=360, rate=0, source='feed')
    """
    period, seconds, rate, source = sample
    limit = min(seconds + confirmed * rate + MAX_EXTRAPOLATION_SECONDS[source], MAX_PERIOD_SECONDS)
    if source == "estimate":
        limit = min(limit, ESTIMATED_PERIOD_SECONDS.get(period, inf))
    extrapolated = seconds + max(elapsed, 0) * rate
    if extrapolated < limit:
        return sample._replace(seconds=extrapolated)
    return sample._replace(seconds=max(limit, seconds), rate=0)
