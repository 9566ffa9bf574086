from collections import Counter, defaultdict
from datetime import timedelta

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from harness import samples
from pitchwire.football.competition.rounds import infer_rounds
from pitchwire.producers.pool import Options, Pool
from tests.support.tables import (
    list_pool_games,
    make_league_games,
    write_odds_csv,
    write_rounds_csv,
    write_text_lines,
)

GAMES = make_league_games([f"Club {letter}" for letter in "CDEFGHIJKL"])


def make_fixtures(games):
    start_date = games[0].day
    return [
        samples.make_fixture(
            home=home, away=away, round=None, kickoff=samples.KICKOFF + (day - start_date)
        )
        for _, day, home, away, _, _ in games
    ]


@given(st.sets(st.integers(1, 44), max_size=2), st.integers(0, 8), st.integers(9, 18))
def test_postponed_match_is_assigned_original_round(postponed_indexes, weeks, round_count):
    delay = timedelta(weeks=weeks, days=3)
    games = [
        game._replace(day=game.day + delay) if index in postponed_indexes else game
        for index, game in enumerate(GAMES)
    ][: 5 * round_count]
    assert infer_rounds(make_fixtures(games)) == [game.round for game in games]


@given(st.lists(st.tuples(st.sampled_from(GAMES), st.integers(0, 60)), min_size=1, max_size=60))
def test_inferred_round_has_each_team_at_most_once(games_with_offsets):
    games = [
        game._replace(day=GAMES[0].day + timedelta(day_offset))
        for game, day_offset in games_with_offsets
    ]
    numbered_games = zip(infer_rounds(make_fixtures(games)), games, strict=True)
    appearances = Counter(
        (round_number, team)
        for round_number, game in numbered_games
        for team in (game.home, game.away)
    )
    assert set(appearances.values()) == {1}


def test_inferred_round_is_flagged(tmp_path):
    path = write_odds_csv(tmp_path / "a.csv", GAMES)
    assert all(listing.fixture.round_inferred for listing in Pool(path).listings)


def test_infer_rounds_option_disables_inference(tmp_path):
    path = write_odds_csv(tmp_path / "a.csv", GAMES)
    assert not any(game.round for game in list_pool_games(Pool(path, Options(infer_rounds=False))))


def test_row_without_round_fills_incomplete_round(tmp_path):
    pool = Pool(
        write_rounds_csv(
            tmp_path / "a.csv", [*GAMES[:12], GAMES[12]._replace(round=""), *GAMES[13:]]
        )
    )
    assert list_pool_games(pool) == GAMES
    assert sum(listing.fixture.round_inferred for listing in pool.listings) == 1


def test_cup_gets_no_inferred_rounds(tmp_path):
    rows = "Semi-final,2018-07-10,France,1-0,Belgium", "Final,2018-07-15,France,4-2,Croatia"
    pool = Pool(write_text_lines(tmp_path / "cup.csv", "Round,Date,Team 1,FT,Team 2", *rows))
    assert [(record.competition, record.cup) for record in pool.season_records] == [
        ("cup-2018", True)
    ]
    assert [game.round for game in list_pool_games(pool)] == [None, None]


def test_inferred_rounds_agree_with_official_english_rounds(data):
    seasons = defaultdict(list)
    for listing in Pool(data.glob("rounds/footballcsv/*/eng.1.csv")).listings:
        seasons[listing.fixture.competition].append(listing.fixture)
    agreements = [
        fixture.round == round_number
        for season in seasons.values()
        for fixture, round_number in zip(
            season,
            infer_rounds([replace(season_fixture, round=None) for season_fixture in season]),
            strict=True,
        )
    ]
    assert len(agreements) == 9500
    assert sum(agreements) / len(agreements) > 0.98
