"""The tiny size of `--tiny`: a smoke test of each benchmark, whose results are not measurements."""

import gzip
import json
import os

TINY_VARIABLE = "PITCHWIRE_BENCHMARK_TINY"
IS_TINY = TINY_VARIABLE in os.environ
TINY_ROUND_COUNT = 2
# The in-play model needs 1,000 matches from before 2013/14.
TINY_SEASONS = ("1011", "1112", "1213", "1516", "1617", "1718")


def select_size(*, full, tiny):
    """Return `tiny` in a run with `--tiny`, and otherwise `full`."""
    return tiny if IS_TINY else full


def link_tiny_data(data_directory, output_directory):
    """Link a subset of `data_directory` into `output_directory`, with the same layout."""
    patterns = [
        "rounds",
        "wyscout/*.*",
        "wyscout/matches",
        "statsbomb/competitions.json",
        "statsbomb/matches/2",
        *(f"football-data/{season}/E0.csv" for season in TINY_SEASONS),
    ]
    for match in _read_json(data_directory / "statsbomb/matches/2/27.json.gz"):
        # The in-play model needs 20 matches with events, and the first two rounds have 15.
        if match["match_week"] <= TINY_ROUND_COUNT + 1:
            patterns.append(f"statsbomb/*/{match['match_id']}.json.gz")
    for match in _read_json(data_directory / "wyscout/matches/matches_England.json.gz"):
        if match["gameweek"] <= TINY_ROUND_COUNT:
            patterns.append(f"wyscout/events/england-2017-18/{match['wyId']}.json.gz")
    paths = [path for pattern in patterns for path in data_directory.glob(pattern)]
    paths += sorted(data_directory.glob("wyscout/events/world-cup-2018/*"))[:2]
    for path in paths:
        link = output_directory / path.relative_to(data_directory)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path.resolve())


def _read_json(path):
    return json.loads(gzip.decompress(path.read_bytes()))
