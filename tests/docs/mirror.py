"""A loopback server that mocks the publishers, serving real data in their URL layouts."""

import gzip
import json
import re
import zipfile
from contextlib import contextmanager
from functools import cache
from io import BytesIO

import msgspec

from tests.support.providers import serve_http

WYSCOUT_EVENTS = {"England": "england-2017-18", "World_Cup": "world-cup-2018"}


class WyscoutMatch(msgspec.Struct):
    events: msgspec.Raw


def read_gzip(path):
    return gzip.decompress(path.read_bytes())


def create_zip(members):
    with zipfile.ZipFile(buffer := BytesIO(), "w") as archive:
        for name, content in members:
            archive.writestr(name, content)
    return buffer.getvalue()


def join_season_events(directory):
    """Join the per-match files in `directory` into one list, as Wyscout publishes a season."""
    matches = (
        msgspec.json.decode(read_gzip(path), type=WyscoutMatch)
        for path in sorted(directory.iterdir())
    )
    return b"[%b]" % b",".join(bytes(match.events)[1:-1] for match in matches)


@contextmanager
def serve_mirror(data):
    """Yield the URL for `--mirror`. The publishers' paths are disjoint, so it serves them all."""
    wyscout_directory = data / "wyscout"
    statsbomb_directory = data / "statsbomb"

    def list_matches_with_events(name):
        matches = json.loads(read_gzip(statsbomb_directory / f"{name}.gz"))
        return [
            match
            for match in matches
            if (statsbomb_directory / f"events/{match['match_id']}.json.gz").exists()
        ]

    @cache
    def create_wyscout_events_zip():
        return create_zip(
            (
                f"events_{name}.json",
                join_season_events(wyscout_directory / "events" / directory_name),
            )
            for name, directory_name in WYSCOUT_EVENTS.items()
        )

    routes = {
        r"15073697": (wyscout_directory / "teams.json").read_bytes,
        r"15073721": lambda: read_gzip(wyscout_directory / "players.json.gz"),
        r"14464622": lambda: create_zip(
            (path.stem, read_gzip(path)) for path in wyscout_directory.glob("matches/*")
        ),
        r"14464685": create_wyscout_events_zip,
        r"competitions\.json": (statsbomb_directory / "competitions.json").read_bytes,
        r"(matches/\d+/\d+\.json)": list_matches_with_events,
        r"((?:events|lineups)/\d+\.json)": lambda name: read_gzip(
            statsbomb_directory / f"{name}.gz"
        ),
        r"(\d{4}/\w+\.csv)": lambda name: (data / "football-data" / name).read_bytes(),
        r"(?:england|espana)/master/\d{3}0s/([\d-]+/\w+\.1\.csv)": lambda name: (
            data / "rounds/footballcsv" / name
        ).read_bytes(),
    }

    def handle_request(path, body):
        for pattern, read_content in routes.items():
            if path_match := re.fullmatch(f"/{pattern}", path):
                try:
                    return 200, read_content(*path_match.groups()), {}
                except FileNotFoundError:
                    break
        return 404, b"", {}

    with serve_http(handle_request) as url:
        yield url
