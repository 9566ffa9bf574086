import json
from datetime import UTC, datetime

from pitchwire.producers.entity_resolution.fixture_merging import find_result
from pitchwire.producers.pool import Pool
from tests.support.tables import format_pool_diagnostics, list_pool_games, write_text_lines


def load_pool(tmp_path, **content):
    return Pool(write_text_lines(tmp_path / "season.json", json.dumps(content)))


def make_match(number, **fields):
    teams = {"team1": f"Hosts {number}", "team2": f"Guests {number}"}
    return {"round": "Matchday 2", "date": "2020-09-19", "time": "16:00"} | teams | fields


def test_reader_parses_played_awarded_and_unplayed_matches(tmp_path):
    matches = [
        make_match(1, score={"ht": [1, 0], "ft": [2, 1]}),
        make_match(2, score={"ft": [3, 0]}, status="awarded"),
        make_match(3, score={}, status="postponed"),
        make_match(4, score=[0, 0]),
        make_match(5, date=None),
    ]
    pool = load_pool(tmp_path, name="Spain Primera División 2020/21", matches=matches)
    statuses = [result and result.status for result in map(find_result, pool.listings)]
    assert statuses == ["played", "awarded", None, "played"]
    first = pool.listings[0]
    assert (first.fixture.competition, first.fixture.round) == ("spain-2020-21", 2)
    assert first.fixture.kickoff == datetime(2020, 9, 19, 14, tzinfo=UTC)
    assert first.half_time == (1, 0)
    assert "the first at match 5" in format_pool_diagnostics(pool)


def test_legacy_layout_separates_shootout_from_score(tmp_path):
    score = {"ft": [2, 2], "et": [3, 3], "p": [4, 2]}
    final = make_match(1, round=None, team1={"name": "Argentina"}, date="2022-12-18", score=score)
    pool = load_pool(
        tmp_path, name="World Cup 2022", rounds=[{"name": "Final", "matches": [final]}]
    )
    result = find_result(pool.listings[0])
    [rules] = pool.season_records
    assert (result.home_goals, result.home_shootout, result.away_shootout) == (3, 4, 2)
    assert (rules.competition, rules.cup) == ("world-cup-2022", True)


def test_real_files_include_unplayed_fixtures(data):
    pool = Pool(data / "rounds/openfootball-json")
    games = list_pool_games(pool)
    assert (len(games), sum(game.home_goals is None for game in games)) == (30 * 380, 209)
    [warning] = pool.notes.lines()
    assert "2019-07-01 has the wrong year" in warning


def test_legacy_layout_parses_extra_time_and_timezone(tmp_path):
    goals = {"score1i": 1, "score2i": 0, "score1": 1, "score2": 1, "score1et": 2, "score2et": 2}
    final = make_match(1, round="Final", timezone="UTC+3", score1p=5, score2p=4, **goals)
    [listing] = load_pool(tmp_path, name="Island Cup 2020", matches=[final]).listings
    result = find_result(listing)
    assert (result.home_goals, result.away_goals, result.home_shootout) == (2, 2, 5)
    assert (listing.half_time, listing.fixture.kickoff.hour) == ((1, 0), 13)


def test_reader_parses_postponed_and_cancelled_fixtures(tmp_path):
    matches = [make_match(1, status="postponed"), make_match(2, status="canceled"), make_match(3)]
    pool = load_pool(tmp_path, name="Island League 2020", matches=matches)
    statuses = [listing.fixture.status for listing in pool.listings]
    assert statuses == ["postponed", "cancelled", "scheduled"]
