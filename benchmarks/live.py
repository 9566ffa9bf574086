"""The live path in mid-season: the engine against 0.2.0, and patches against whole views."""

import tempfile
from itertools import cycle, islice
from pathlib import Path
from statistics import mean

from msgspec.structs import replace

from benchmarks.release import (
    PATHS,
    install_versions,
    measure_median_pair,
    measure_pairs,
    select_median_pair,
)
from harness.measure import make_comparison
from harness.samples import flatten_matches, list_live_records
from harness.size import select_size
from harness.traffic import measure_match_traffic
from pitchwire.engine import ProcessorRegistry
from pitchwire.producers.pool import Pool
from pitchwire.records import Action, Fixture
from pitchwire.testing import MemoryRunner

GOAL_COUNT = 20
"""As in `peers/engine_cost.py`."""
GOAL_SECONDS = 1800


def list_goal_records(round_matches, later_matches):
    """Return the season's fixtures, a round in play for half an hour, and then the goals."""
    records = [record for match in later_matches for record in match if type(record) is Fixture]
    last_actions = []
    for match in round_matches:
        actions = (record for record in match if type(record) is Action)
        last_actions.append(next(action for action in actions if action.seconds > GOAL_SECONDS))
        records += match[: match.index(last_actions[-1]) + 1]
    for index, action in enumerate(islice(cycle(last_actions), GOAL_COUNT), 1):
        goal_fields = {"id": f"goal-{index}", "type": "shot", "result": "success"}
        records.append(replace(action, seconds=action.seconds + 10 * index, **goal_fields))
    return records


def compare_with_release(past, round_matches, later_matches):
    first_fixture = next(record for record in past[0] if type(record) is Fixture)
    live_records = [first_fixture, *flatten_matches(round_matches)]
    goal_records = [first_fixture, *list_goal_records(round_matches, later_matches)]
    with tempfile.TemporaryDirectory() as directory:
        versions = install_versions(Path(directory))
        for version in versions:
            version.run_workload("load", flatten_matches(past))
        pairs = measure_pairs(versions, lambda version: version.run_workload("live", live_records))
        for index, name in enumerate(("live", "live_total")):
            seconds = select_median_pair([(ours[index], peer[index]) for ours, peer in pairs])
            microseconds = (1e6 * value / len(live_records) for value in seconds)
            yield make_comparison(name, *microseconds, "µs a record")
        seconds = measure_median_pair(
            versions, lambda version: version.run_workload("goal", goal_records)
        )
        yield make_comparison("goal", *(1e3 * value for value in seconds), "ms")


def compare_traffic(past, round_matches):
    runner = MemoryRunner(ProcessorRegistry())
    for match in past:
        runner.apply(match)
    sizes = [measure_match_traffic(runner, match) for match in round_matches]
    patched, unpatched = (mean(values) / 1e6 for values in zip(*sizes, strict=True))
    largest = max(size.patched for size in sizes) / 1e6
    return make_comparison("bytes", patched, unpatched, "MB a match", largest=largest)


def run():
    listings = islice(Pool(PATHS).listings, select_size(full=None, tiny=3))
    matches = [*map(list_live_records, listings)]
    middle = len(matches) // 2
    stop = middle + select_size(full=10, tiny=1)
    yield from compare_with_release(matches[:middle], matches[middle:stop], matches[stop:])
    yield compare_traffic(matches[:middle], matches[middle:stop])
