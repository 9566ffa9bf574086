"""Two squads whose players share names, ids or neither, for tests of player identity."""

from datetime import timedelta

from harness.samples import KICKOFF, make_action, make_fixture, make_result
from pitchwire.records import Appearance, Lineup, SquadMember

_HILL_SQUAD = [  # Name in the actions, player id, full name.
    ("K. De Bruyne", None, None),
    ("H. Kane", "1", "Harry Edward Kane"),
    ("Sergio Leonel Agüero del Castillo", "2", None),
    ("J. Smith", "3", "John Smith"),
    ("J. Smith", "4", "James Smith"),
    ("M. Ødegaard", "5", None),
    ("D. Rose", "6", "Daniel Lee Rose"),
    ("P. Aubameyang", None, None),
    ("Fernandinho", "7", "Fernando Luiz Rosa"),
]


_DALE_SQUAD = [("Harry Kane", "1", None), ("P. Aubameyang", None, None)]


def _iter_match_records(match_id, day, team, players):
    match_key = {"competition": "league", "match": match_id}
    starters = tuple(
        SquadMember(player=player, player_id=player_id, full_name=full_name)
        for player, player_id, full_name in players
    )
    yield make_fixture(**match_key, home=team, kickoff=KICKOFF + timedelta(day))
    yield Lineup(**match_key, side="home", starters=starters)
    for number, (player, player_id, _) in enumerate(players, 1):
        player_fields = {"side": "home", "player": player, "player_id": player_id}
        yield Appearance(**match_key, **player_fields, minutes=10 * number)
        yield from (
            make_action(100 * n + 11 * number, **match_key, **player_fields, type="foul")
            for n in range(20)
        )
    yield make_result(0, 0, **match_key)


def make_namesake_records():
    """Return a finished match of Hill, and one of Dale a week later."""
    return [
        *_iter_match_records("a", 0, "Hill", _HILL_SQUAD),
        *_iter_match_records("b", 7, "Dale", _DALE_SQUAD),
    ]
