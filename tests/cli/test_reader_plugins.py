"""A third-party reader, installed as a real distribution and run through the CLI."""

import os
import re
import tomllib
from pathlib import Path

import pytest

from pitchwire import wire
from pitchwire.records import Fixture, Odds, Result
from tests.support.tables import make_league_games, write_odds_csv, write_text_lines

GAMES = make_league_games()
INPUTS_PAGE = (Path(__file__).parents[2] / "docs/guides/inputs.md").read_text("utf-8")
READER_SOURCE, PYPROJECT_TOML = re.findall(
    r"```\w+\n(.*?)```", INPUTS_PAGE.partition("## Add a format")[2], re.S
)[:2]


@pytest.fixture
def convert(cli, tmp_path):
    """Return a function that converts the directory `in` with the manual's reader installed."""

    def run_convert(extra_source=""):
        site_directory = tmp_path / "site"
        write_text_lines(site_directory / "scorelines.py", READER_SOURCE, extra_source)
        dist_info = site_directory / "scorelines-1.0.dist-info"
        write_text_lines(
            dist_info / "METADATA", "Metadata-Version: 2.1", "Name: scorelines", "Version: 1.0"
        )
        ((group, entries),) = tomllib.loads(PYPROJECT_TOML)["project"]["entry-points"].items()
        write_text_lines(
            dist_info / "entry_points.txt", f"[{group}]", *map(" = ".join, entries.items())
        )
        env = os.environ | {"PYTHONPATH": str(site_directory)}
        process = cli("convert", tmp_path / "in", env=env, encoding="utf-8")
        return process, wire.decode_lines(process.stdout.encode())[0]

    return run_convert


def write_scorelines(path, games, *extra_lines):
    lines = (
        f"{day} {home} {home_goals}-{away_goals} {away}"
        for _, day, home, away, home_goals, away_goals in games
    )
    return write_text_lines(path, "# scorelines", *lines, *extra_lines)


def count_records(record_type, records):
    return sum(isinstance(record, record_type) for record in records)


def test_plugin_reader_matches_are_read_and_assigned_rounds(convert, tmp_path):
    write_scorelines(tmp_path / "in/coast.txt", GAMES, "rained off")
    process, records = convert()
    assert (process.returncode, count_records(Result, records)) == (0, len(GAMES))
    rounds = [record.round for record in records if isinstance(record, Fixture)]
    assert rounds == [game.round for game in GAMES]
    assert "skipped 1 (lines without a score), the first at line 58" in process.stderr


def test_plugin_reader_matches_are_joined_with_csv_matches(convert, tmp_path):
    write_scorelines(tmp_path / "in/coast.txt", GAMES)
    write_odds_csv(tmp_path / "in/a.csv", GAMES)
    process, records = convert()
    assert (process.returncode, process.stderr) == (0, "")
    assert [count_records(record_type, records) for record_type in (Fixture, Odds, Result)] == [
        len(GAMES)
    ] * 3


def test_plugin_reader_takes_precedence_over_builtin_readers(convert, tmp_path):
    write_odds_csv(tmp_path / "in/a.csv", GAMES)
    process, records = convert("def claims(path, head, options): return True")
    assert not records
    assert "lines without a score" in process.stderr


@pytest.mark.parametrize(
    ("faulty_source", "exit_code", "expected_cause"),
    [
        ("def read(*_): raise KeyError('two\\nlines')", 1, "KeyError"),
        ("def read(*_): yield 7", 1, "expected a Listing"),
        ("del read", 1, "AttributeError"),
        (
            "def read(*arguments, read=read):\n"
            "    for listing in read(*arguments):\n"
            "        listing.events = lambda: 1 / 0\n"
            "        yield listing",
            1,
            "ZeroDivisionError",
        ),
        ("def claims(*_): raise ValueError('no')", 0, "ValueError"),
        ("import a_missing_library", 0, "a_missing_library"),
    ],
)
def test_plugin_reader_error_is_one_line_and_other_files_are_read(
    convert, tmp_path, faulty_source, exit_code, expected_cause
):
    write_scorelines(
        tmp_path / "in/coast.txt", [GAMES[0]._replace(home="Harbour", away="Hill Town")]
    )
    write_odds_csv(tmp_path / "in/a.csv", GAMES)
    process, records = convert(faulty_source)
    (line,) = process.stderr.splitlines()
    assert "the reader 'scorelines' failed" in line
    assert expected_cause in line
    assert (process.returncode, count_records(Odds, records)) == (exit_code, len(GAMES))
