"""The engine and the gateway's queries against release 0.2.0, on the same records and settings.

The two versions alternate, and each line is the pair with the median ratio.
"""

import shutil
import tempfile
from itertools import islice
from pathlib import Path

from benchmarks.release import PATHS, install_versions, measure_median_pair
from benchmarks.season import run_on_one_core
from harness.measure import make_comparison, measure_seconds
from harness.samples import flatten_matches, list_live_records
from harness.size import select_size
from harness.stack import GatewayProcess
from pitchwire.producers.pool import Pool
from pitchwire.records import Action, Fixture


def measure_first_request(version, path, query):
    """Return the seconds of the first request to a new gateway over a copy of the store."""
    with tempfile.TemporaryDirectory() as directory:
        shutil.copy(version.directory / "pitchwire.db", directory)
        with GatewayProcess(directory, "serve", env=version.environment) as gateway:
            return measure_seconds(lambda: gateway.http.get(path, params=query).raise_for_status())


def run_full_analysis(version):
    arguments = "-m", "pitchwire", "analyze", *PATHS, "--json", "--full"
    return run_on_one_core(*arguments, environment=version.environment)


def measure_engine(versions, matches):
    """Yield the engine's lines, and leave `matches` in the stores, with the last one in play."""

    def load_records(records):
        for version in versions:
            version.run_workload("load", records)

    def measure_workload(name, records):
        return measure_median_pair(versions, lambda version: version.run_workload(name, records))

    def find_fixture(match):
        return next(record for record in match if isinstance(record, Fixture))

    last_match = matches[-1]
    actions = (record for record in last_match if isinstance(record, Action))
    next_action = next(action for action in actions if (action.period, action.seconds) > (2, 2400))
    load_records([*flatten_matches(matches[:-1]), *last_match[: last_match.index(next_action)]])
    passes = [
        record for record in matches[0] if isinstance(record, Action) and record.type == "pass"
    ]
    for name, records in (
        ("restore", [next_action]),
        ("first_as_of", [next_action]),
        ("correction_early", [find_fixture(matches[0]), passes[50]]),
    ):
        yield make_comparison(name, *measure_workload(name, records), "s")
    sizes = [(version.directory / "pitchwire.db").stat().st_size / 1e6 for version in versions]
    yield make_comparison("store_size", sizes[0], sizes[-1], "MB")


def run():
    listings = Pool(PATHS).listings
    matches = [*map(list_live_records, islice(listings, select_size(full=None, tiny=3)))]
    fixture = listings[0].fixture
    query = {"competition": fixture.competition, "team": fixture.home}
    with tempfile.TemporaryDirectory() as directory:
        versions = install_versions(Path(directory))
        yield from measure_engine(versions, matches)
        for name, path, filters in (
            ("scout", "/api/report/scout", {}),
            ("team", "/api/team", {"venue": "home"}),
        ):
            seconds = measure_median_pair(
                versions,
                lambda version, path=path, filters=filters: measure_first_request(
                    version, path, query | filters
                ),
            )
            yield make_comparison(name, *seconds, "s")
        runs = [run_full_analysis(version) for version in versions]
        ours = runs[0]
        release = runs[-1]
        sizes = {"megabytes": ours.megabytes, "peer_megabytes": release.megabytes}
        yield make_comparison("season_full", ours.seconds, release.seconds, "s", **sizes)
