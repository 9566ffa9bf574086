"""Event files to records, against kloppy loading the same files."""

from harness.measure import DATA_DIRECTORY, SEASON_PATHS, make_comparison, measure_seconds
from pitchwire.producers.pool import Pool
from pitchwire.records import Action


def run():
    from kloppy import statsbomb, wyscout

    # Evenly spaced through each season. We also read the whole match list; kloppy needs none.
    events = sorted((DATA_DIRECTORY / "statsbomb/events").glob("37*"))[::8]
    lineups = [DATA_DIRECTORY / "statsbomb/lineups" / path.name for path in events]
    paths = [DATA_DIRECTORY / "statsbomb/matches/2/27.json.gz", *events, *lineups]
    yield _compare_readers(
        "statsbomb", paths, statsbomb.load, list(zip(events, lineups, strict=True))
    )

    events = sorted(SEASON_PATHS[1].iterdir())[::4]
    yield _compare_readers(
        "wyscout",
        [SEASON_PATHS[0], *events],
        lambda path: wyscout.load(path, data_version="V2"),
        [(path,) for path in events],
    )


def _compare_readers(name, paths, load, matches):
    def run_pitchwire():
        return sum(isinstance(record, Action) for record in Pool(paths).records())

    def run_peer():
        for files in matches:
            load(*files)

    # Neither side is timed on its imports or on a cold disk.
    actions = run_pitchwire()
    load(*matches[0])
    return make_comparison(
        name,
        measure_seconds(run_pitchwire, 2),
        measure_seconds(run_peer, 2),
        "s",
        matches=len(matches),
        actions=actions,
    )
