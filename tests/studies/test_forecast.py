import json

import pytest

from pitchwire import PitchwireError, Pool, forecast
from pitchwire.engine import ProcessorRegistry
from pitchwire.processors.league.processor import League
from pitchwire.producers.pool import Options
from pitchwire.testing import final_views
from pitchwire.wire import encode_record
from tests.support.leagues import make_round_robin


@pytest.fixture
def league_path(tmp_path):
    path = tmp_path / "league.jsonl"
    path.write_bytes(b"\n".join(map(encode_record, make_round_robin())))
    return path


def test_forecast_cutoff_by_date_equals_cutoff_by_round(league_path, cli):
    process = cli("forecast", league_path, "--before", "2030-08-25", "--json")
    rows = [json.loads(line) for line in process.stdout.splitlines()]
    assert {"competition", "team", "points", "positions"} <= rows[0].keys()
    assert rows == json.loads(json.dumps(forecast(league_path, after_round=4).teams.rows))
    assert "12 results" in rows[0]["basis"]


def test_formatted_forecast_marks_only_decided_prizes_certain(league_path):
    (early,), (finished,) = (
        forecast(league_path, after_round=n).iter_display_tables() for n in (2, 10)
    )
    assert "certain" not in {row["First place"] for row in early}
    assert [row["First place"] for row in finished] == ["certain", *"-----"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"before": "8/2/16"}, "`before` must be a date as YYYY-MM-DD, not '8/2/16'"),
        ({"after_round": 11}, "c has no forecast: round 11 is out of range: .* 0 to 10"),
        ({"before": "2030-08-25", "after_round": 1}, "not both"),
        ({"runs": 0}, "runs must be from 1"),
    ],
)
def test_forecast_rejects_invalid_arguments(league_path, settings, cause):
    with pytest.raises(PitchwireError, match=cause):
        forecast(league_path, **settings)


def test_forecast_with_cutoff_equals_truncated_input(data):
    path = data / "football-data/1617/SP1.csv"
    truncated = forecast(Pool(path, Options(where=("date<2017-01-20",)))).teams
    with_cutoff = forecast(path, before="2017-01-20").teams
    for actual, expected in zip(with_cutoff, truncated, strict=True):
        assert actual | {"basis": ""} == expected | {"basis": ""}


def test_forecast_study_matches_live_view(data):
    pool = Pool(data / "football-data/1516/E0.csv", Options(where=("date<2015-09-01",)))
    live = final_views(ProcessorRegistry([League]), pool.records())[
        "league/england-2015-16/forecast"
    ]
    for row, team in zip(forecast(pool).teams, live["teams"], strict=True):
        assert json.loads(json.dumps(row)).items() >= team.items()


def test_leicester_title_probability_rises_through_2015_16(data):
    rows = forecast(data / "football-data/1516/E0.csv", runs=1000).history
    title = {row["round"]: row["prizes"]["Champions"] for row in rows if row["team"] == "Leicester"}
    assert title[5] < 0.01 < title[17] < 0.2 < title[26] < 0.7 < title[33] < title[38] == 1


def test_forecast_rejects_season_without_round_robin_format(data):
    pool = Pool(data / "formats/football-data/USA.csv.gz", Options(where=("season=2020",)))
    with pytest.raises(PitchwireError, match="follow no round-robin"):
        forecast(pool)
