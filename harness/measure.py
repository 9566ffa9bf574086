"""Shared benchmark helpers: data paths, timing and the result format."""

import os
import time
from pathlib import Path

from harness.size import select_size

DATA_DIRECTORY = (
    Path(os.environ.get("PITCHWIRE_SHARED", Path(__file__).parents[2] / "shared")) / "data"
)
SEASON_PATHS = [
    DATA_DIRECTORY / "wyscout/matches/matches_England.json.gz",
    DATA_DIRECTORY / "wyscout/events/england-2017-18",
    DATA_DIRECTORY / "football-data/1718/E0.csv",
]


def measure_seconds(function, repeats=1):
    """Return the shortest wall time of `repeats` calls of `function`."""
    times = []
    for _ in range(select_size(full=repeats, tiny=1)):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def make_comparison(name, ours, peer, unit, *, higher_is_better=False, **details):
    """Return one result row. Its `ratio` is above 1 when `ours` is better than `peer`."""
    numerator, denominator = (ours, peer) if higher_is_better else (peer, ours)
    ratio = numerator / denominator if denominator else None
    return {"name": name, "ours": ours, "peer": peer, "ratio": ratio, "unit": unit, **details}
