import csv
import json

import pytest

from pitchwire import wire
from pitchwire.errors import PitchwireError
from pitchwire.producers.pool import Pool
from pitchwire.studies.analyze import analyze
from pitchwire.studies.inplay import fit_inplay
from pitchwire.studies.odds import odds

TABLE = """\
Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,B365H,B365D,B365A,PSH,PSD,PSA,B365CH,B365CD,B365CA,MaxH,MaxD,MaxA
E0,14/08/2030,Ayr,{away},2,0,2,4,4,3,3,3,1.25,10,10,9,9,9
E0,21/08/2030,{away},Ayr,0,0,4,4,2,1,3,3,,,,9,9,9
E0,14/08/2031,Ayr,{away},1,1,,,,3,,3,,,,9,9,9
"""


@pytest.fixture
def small_table_path(tmp_path):
    path = tmp_path / "E0.csv"
    path.write_text(TABLE.format(away="Bury"))
    return path


@pytest.fixture(scope="module")
def eight_seasons(data):
    return odds([data / f"football-data/{year:02}{year + 1:02}" for year in range(8, 16)])


def read_reference(data, name):
    with (data.parent / "reference" / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_season_entropies_match_reference(data, eight_seasons):
    actual = {
        (row["division"], row["season"][2:4] + row["season"][5:]): row
        for row in eight_seasons.seasons
    }
    expected = read_reference(data, "odds-by-season.csv")
    assert len(actual) == len(expected) == 64
    for row in expected:
        season = actual[row["division"], row["season"]]
        assert season["priced_matches"] == int(row["priced_matches"])
        assert season["entropy"] == pytest.approx(float(row["entropy"]), abs=1e-6)


def test_team_entropies_match_reference(data):
    actual = {
        (row["division"], row["team"]): row["entropy"]
        for row in odds(data / "football-data/1516").teams
    }
    rows = read_reference(data, "odds-by-team-2015-16.csv")
    expected = {(row["division"], row["team"]): float(row["entropy"]) for row in rows}
    assert actual == pytest.approx(expected, abs=1e-6)


def test_leicester_is_the_least_predictable_champion(data):
    study = odds([data / "football-data/1516/E0.csv", data / "football-data/2526/E0.csv"])
    [season] = study.champions
    assert (season["champion"], season["champion_rank"]) == ("Leicester", 20)
    assert [team["position"] for team in study.ranks] == list(range(1, 21))


def test_entropy_of_the_rest_excludes_dominant_teams(data):
    [spain] = odds(data / "football-data/1516/SP1.csv").champions
    assert (spain["champion_rank"], spain["dominant_teams"]) == (1, 2)
    assert spain["entropy_of_the_rest"] > spain["entropy"] > spain["champion_entropy"]


def test_invalid_quote_is_skipped_and_unpriced_match_is_null(small_table_path):
    study = odds(small_table_path)
    assert [(row["bookmakers"], row["entropy"]) for row in study.matches] == [
        (2, pytest.approx((1.5 + 1.5849625) / 2)),
        (1, 1.5),
        (0, None),
    ]
    assert [season["priced_matches"] for season in study.seasons] == [2, 0]
    assert study.seasons[1]["entropy"] is None


def test_stage_option_selects_closing_prices(small_table_path):
    assert odds(small_table_path, stage="closing").matches[0]["p_home"] == pytest.approx(0.8)


def test_odds_study_rejects_unknown_margin_method(small_table_path):
    with pytest.raises(PitchwireError, match="proportional or shin"):
        odds(small_table_path, margin="power")


@pytest.mark.parametrize("stage", ["early", "closing"])
def test_odds_study_is_equal_for_records_and_csv(small_table_path, tmp_path, stage):
    records = tmp_path / "records.jsonl"
    records.write_bytes(wire.encode_lines(Pool(small_table_path).records()))
    assert (
        odds(records, stage=stage).matches.rows == odds(small_table_path, stage=stage).matches.rows
    )


def test_odds_command_prints_teams_and_writes_report(cli, small_table_path, tmp_path):
    process = cli(
        "odds", small_table_path, "--by", "team", "--json", "--report", tmp_path / "odds.html"
    )
    first = json.loads(process.stdout.splitlines()[0])
    assert (process.returncode, first["team"], first["priced_matches"]) == (0, "Ayr", 2)
    assert "skipped" in process.stderr
    assert "Bury" in (tmp_path / "odds.html").read_text("utf-8")


def test_inplay_fit_records_provenance(data):
    model = fit_inplay(data / "football-data/1617", credit="football-data.co.uk")
    assert model.fitted_on.endswith("as shipped (football-data.co.uk)")
    assert 0.5 < model.scoring.second_half < 0.6
    assert "spain-2016-17" in model.competitions


def test_inplay_fit_rejects_small_sample(small_table_path):
    with pytest.raises(PitchwireError, match="needs 1000 matches"):
        fit_inplay(small_table_path)


@pytest.mark.browser
def test_odds_report_works_offline_and_escapes_names(chromium, tmp_path):
    name = "<b>Bury</b></script>"
    path = tmp_path / "odds.html"
    (tmp_path / "E0.csv").write_text(TABLE.format(away=name))
    path.write_text(odds(tmp_path / "E0.csv").report(), "utf-8")
    page = chromium.new_page(offline=True)
    requests = []
    errors = []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(path.as_uri())
    page.wait_for_function("document.querySelectorAll('.js-plotly-plot').length === 3")
    assert name in page.locator(".ytick text").all_text_contents()
    assert "England1.521" in page.locator("svg[role=img]").text_content()
    assert (requests, errors) == ([path.as_uri()], [])


def test_study_and_live_view_fall_back_to_closing_prices(tmp_path):
    path = tmp_path / "E0.csv"
    path.write_text(TABLE.format(away="Bury").replace("1,1,,,,3,,3,,,", "1,1,,,,,,,2,4,4"))
    study = odds(path)
    assert [row["prices"] for row in study.matches] == ["early", "early", "closing"]
    assert [row["at_closing_prices"] for row in study.seasons] == [0, 1]
    assert "closing ones for the 1 of 3" in study.seasons.title
    live = [row["odds_entropy"] for row in analyze(path)]
    assert live == pytest.approx([row["entropy"] for row in study.matches])
