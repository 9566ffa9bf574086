"""The Python and the JavaScript clock extrapolation, against one table of cases."""

from datetime import timedelta

import pytest

from harness.samples import KICKOFF, make_fixture
from pitchwire.dashboards.graphics.templates import PAGES_DIRECTORY
from pitchwire.football.clock_extrapolation import (
    ESTIMATED_PERIOD_SECONDS,
    ClockSample,
    extrapolate_clock,
)
from pitchwire.football.timekeeping import estimate_timings
from pitchwire.records import Clock

# name: (sample, elapsed, confirmed, expected seconds, expected rate)
CASES = {
    "real time": (ClockSample(1, 60, 1, "feed"), 30.5, 0, 90.5, 1),
    "replay speed": (ClockSample(1, 60, 4, "feed"), 30, 0, 180, 4),
    "stopped": (ClockSample(2, 60, 0, "hand"), 30, 0, 60, 0),
    "sample in the future": (ClockSample(1, 60, 1, "estimate"), -30, 0, 60, 1),
    "feed before timeout": (ClockSample(1, 60, 1, "feed"), 299, 0, 359, 1),
    "feed at timeout": (ClockSample(1, 60, 1, "feed"), 300, 0, 360, 0),
    "timeout in match seconds": (ClockSample(1, 60, 10, "feed"), 100, 0, 360, 0),
    "feed in long added time": (ClockSample(1, 2800, 1, "feed"), 100, 0, 2900, 1),
    "confirmed throughout": (ClockSample(1, 60, 1, "feed"), 1000, 1000, 1060, 1),
    "timeout after confirmation": (ClockSample(1, 60, 2, "feed"), 1000, 100, 560, 0),
    "estimate between polls": (ClockSample(1, 60, 1, "estimate"), 350, 0, 410, 1),
    "estimate after timeout": (ClockSample(1, 60, 1, "estimate"), 1000, 0, 460, 0),
    "estimated half-time": (ClockSample(1, 2800, 1, "estimate"), 100, 100, 2820, 0),
    "estimated full time": (ClockSample(2, 2900, 1, "estimate"), 200, 0, 3000, 0),
    "estimate beyond its limit": (ClockSample(1, 2900, 1, "estimate"), 10, 0, 2900, 0),
    "estimate in extra time": (ClockSample(3, 60, 1, "estimate"), 10, 0, 70, 1),
    "manual without timeout": (ClockSample(1, 60, 1, "hand"), 3600, 0, 3660, 1),
    "manual after a day": (ClockSample(1, 60, 1, "hand"), 86400, 0, 7200, 0),
    "feed at the record limit": (ClockSample(1, 7100, 1, "feed"), 200, 0, 7200, 0),
}
RUN_CASES = """async ([source, calls]) => {
    const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
    const { extrapolateClock } = await import(url);
    return calls.map((parameters) => extrapolateClock(...parameters));
}"""


@pytest.mark.parametrize("name", CASES)
def test_python_extrapolation_matches_the_table(name):
    sample, elapsed, confirmed, seconds, rate = CASES[name]
    expected = sample._replace(seconds=seconds, rate=rate)
    assert extrapolate_clock(sample, elapsed, confirmed) == expected


@pytest.mark.browser
def test_javascript_extrapolation_matches_the_table(chromium):
    source = (PAGES_DIRECTORY / "shared/clock-extrapolation.js").read_text("utf-8")
    calls = [[sample._asdict(), *times] for sample, *times, _, _ in CASES.values()]
    with chromium.new_page() as page:
        results = page.evaluate(RUN_CASES, [source, calls])
    assert dict(zip(CASES, results, strict=True)) == {
        name: sample._replace(seconds=seconds, rate=rate)._asdict()
        for name, (sample, _, _, seconds, rate) in CASES.items()
    }


def test_extrapolated_period_lengths_match_engine_estimate():
    timings = estimate_timings(make_fixture(), KICKOFF + timedelta(hours=3))
    lengths = {timing.period: timing.seconds for timing in timings if type(timing) is Clock}
    assert lengths == ESTIMATED_PERIOD_SECONDS
