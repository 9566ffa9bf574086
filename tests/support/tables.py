"""Small results tables in their publishers' formats."""

from datetime import date, timedelta
from typing import NamedTuple

from pitchwire.producers.entity_resolution.fixture_merging import find_result

CLUBS = [
    "Atlético Madrid", "Real Madrid", "Manchester City", "Manchester United",
    "Dundee", "Dundee United", "Tottenham Hotspur", "Málaga CF",
]  # fmt: skip


class Game(NamedTuple):
    round: int
    day: date
    home: str
    away: str
    home_goals: int
    away_goals: int


def make_league_games(clubs=CLUBS, legs=2, start_date=date(2017, 8, 19)):
    """Return a round-robin scheduled by the circle method, with one round a week."""
    rotation = list(clubs)
    games = []
    for round_index in range(legs * (len(clubs) - 1)):
        for slot in range(len(rotation) // 2):
            is_return_leg = round_index // (len(clubs) - 1) % 2
            pair = (rotation[slot], rotation[-1 - slot])[:: -1 if is_return_leg else 1]
            day = start_date + timedelta(weeks=round_index)
            games.append(Game(round_index + 1, day, *pair, (round_index + slot) % 4, slot % 3))
        rotation.insert(1, rotation.pop())
    return games


def rename_teams(games, names):
    return [
        game._replace(home=names.get(game.home, game.home), away=names.get(game.away, game.away))
        for game in games
    ]


def write_text_lines(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def write_rounds_csv(path, games):
    rows = (
        f"{round_number},{day:%a %b %d %Y},{home},{home_goals}-{away_goals},{away}"
        for round_number, day, home, away, home_goals, away_goals in games
    )
    return write_text_lines(path, "Round,Date,Team 1,FT,Team 2", *rows)


def write_odds_csv(path, games, division="SP1"):
    rows = (
        f"{division},{day:%d/%m/%Y},{home},{away},{home_goals},{away_goals},1.5,4.25,6"
        for _, day, home, away, home_goals, away_goals in games
    )
    return write_text_lines(path, "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,B365H,B365D,B365A", *rows)


def list_pool_games(pool):
    games = []
    for listing in pool.listings:
        fixture = listing.fixture
        result = find_result(listing)
        score = (result.home_goals, result.away_goals) if result else (None, None)
        day = fixture.kickoff.date()
        games.append(Game(fixture.round, day, fixture.home, fixture.away, *score))
    return games


def format_pool_diagnostics(pool):
    return "\n".join(pool.notes.lines() + pool.notes.failures)
