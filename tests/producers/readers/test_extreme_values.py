"""An out-of-range value invalidates only its row or file, with a one-line error."""

import json
import re

import pytest

from harness.samples import make_fixture
from pitchwire import wire
from pitchwire.errors import PitchwireError
from pitchwire.producers.pool import Pool
from pitchwire.producers.readers import dates, score_parsing
from pitchwire.producers.readers.tables.text_table import MAX_CELL_LENGTH, TextTable
from tests.support.providers import (
    make_betfair_stream,
    make_ma3_feed,
    make_odds_game,
    make_opta_event,
)
from tests.support.tables import format_pool_diagnostics

LAST_SECOND = "2200-12-31T23:59:59Z"


def collect_error_messages(tmp_path, content):
    """Return the errors and warnings for `content`, asserting that any records are valid."""
    path = tmp_path / "file"
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    try:
        pool = Pool(path)
    except PitchwireError as error:
        return str(error)
    assert wire.decode_lines(wire.encode_lines(pool.records()))[1] == []
    return format_pool_diagnostics(pool)


def make_wyscout_match(match_id=1, **fields):
    return {"wyId": match_id, "label": "A - B, 1 - 0", "dateutc": "2018-06-14 15:00:00"} | fields


def make_wyscout_event(**fields):
    ids = {"id": 1, "matchId": 1, "teamId": 1, "playerId": 1, "subEventId": 85}
    return ids | {"tags": [], "positions": [], "matchPeriod": "1H", "eventSec": 1} | fields


def make_f24_xml(encoding="UTF-8", date="2018-08-20T21:00:00"):
    return f'<?xml version="1.0" encoding="{encoding}"?><Games><Game game_date="{date}"/></Games>'


CONTENTS_BY_ERROR = {
    "year 2200 is not": [
        [make_wyscout_match(dateutc=LAST_SECOND)],
        [make_odds_game(at=LAST_SECOND)],
        [make_odds_game(commence_time=LAST_SECOND)],
        make_ma3_feed([make_opta_event(1, 32, timeStamp=LAST_SECOND)]),
        make_ma3_feed([make_opta_event(1, 1)], period=[{"id": 1, "start": LAST_SECOND}]),
        make_betfair_stream().decode().replace("2024-03-02T15:00:00Z", LAST_SECOND),
    ],
    "year 1 is not": [make_f24_xml(date="0001-01-01T00:00:00+23:00")],
    "readable date": ["date,home,away,score,b365h,b365d,b365a\n1850-01-01 00:01,A,B,1-0,2,4,4"],
    "unknown encoding": [make_f24_xml(encoding="none")],
    "Expected `float`": [[make_wyscout_event(positions=[{"x": "nan", "y": 1}])]],
    "Expected `int`": [
        [make_wyscout_event(id=10**400)],
        make_ma3_feed([make_opta_event(10**400, 1)]),
    ],
    "length >= 1": [[make_odds_game(sport_key="")]],
    "length <= 500": [{"name": " " * 501, "matches": [{"team1": "A"}]}],
}


@pytest.mark.parametrize(
    ("cause", "content"),
    [(cause, content) for cause, contents in CONTENTS_BY_ERROR.items() for content in contents],
    ids=lambda value: re.sub(r"\W+", "-", str(value))[:20],
)
def test_out_of_range_value_is_reported(tmp_path, cause, content):
    assert cause in collect_error_messages(tmp_path, content)


def test_match_list_accepts_mixed_naive_and_aware_times(tmp_path):
    aware_match = make_wyscout_match(2, label="C - D, 0 - 0", dateutc="2018-06-14T15:00:00+03:00")
    assert collect_error_messages(tmp_path, [make_wyscout_match(), aware_match]) == ""
    assert [listing.fixture.kickoff.hour for listing in Pool(tmp_path / "file").listings] == [
        12,
        15,
    ]


@pytest.mark.parametrize("week", ["00019999", "9" * 5000], ids=len)
def test_out_of_range_week_is_ignored(tmp_path, week):
    feed = make_ma3_feed([make_opta_event(1, 1)])
    feed["matchInfo"]["week"] = week
    assert collect_error_messages(tmp_path, feed) == ""


def test_date_parser_limits_text_length():
    assert dates.parse_date(f"11/08{' ' * 1000}2017", "dmy") is None


def test_score_parser_limits_text_length():
    assert score_parsing.parse_score(f"1{' ' * 1000}-0").unreadable


def test_text_table_truncates_long_cell(tmp_path):
    table = TextTable(tmp_path, ["a"], [["x" * 1000]], [2], {"a": 0})
    assert table.parse_fields(len, "a") == [MAX_CELL_LENGTH]


def test_name_lengthened_by_normalization_round_trips():
    record = wire.decode_record(wire.encode_record(make_fixture(home="\u0958" * 150)))
    assert wire.decode_record(wire.encode_record(record)) == record
