"""A split league in the middle of a play-off's second leg, and a small league's last day."""

from datetime import timedelta

from msgspec.structs import replace

from harness.samples import (
    KICKOFF,
    MATCH_KEY_FIELDS,
    make_action,
    make_clock,
    make_fixture,
    make_goal,
    make_odds,
)
from pitchwire.records import Deduction, Lineup, SquadMember, Substitution
from pitchwire.stages import Group, Prize, Stage
from tests.support.formats import make_competition_rules, parse_result_lines

MARKUP = "<i>Europe</i>"
SECOND_LEG = "w33"
SPLIT_MATCH = "w15"
_PRIZES = (
    Prize(name="Champions", kind="title", first=1, last=1),
    Prize(name=MARKUP, kind="continental", first=2, last=2),
    Prize(name="Play-offs", kind="playoff", first=3, last=5),
    Prize(name="Relegation", kind="relegation", first=-1, last=-1),
)
_SPLIT_GROUPS = Group(name="Championship", size=3), Group(name="Relegation group", size=3)
_STAGES = (
    Stage(name="Regular season", legs=1),
    Stage(name="Split", kind="split", carry="half_down", groups=_SPLIT_GROUPS, prizes=_PRIZES),
    Stage(name="Semi-finals", kind="knockout", away_goals=True),
    Stage(name="Final", kind="knockout", legs=1),
)
_TEAMS = ["Ayr", "Bury", "Crewe", "Derby", "Exeter", "Fulham"]


def build_last_day_records():
    """Return a last round in play. Hill and Moor are level at the top; Fen cannot catch them."""
    prizes = (*_PRIZES[:2], _PRIZES[3])
    earlier_results = "Hill 2-0 Fen, Moor 2-0 Vale, Hill 1-1 Moor, Vale 1-0 Fen"
    return [
        make_competition_rules(Stage(name="League", legs=1, prizes=prizes)),
        *parse_result_lines(earlier_results, -4),
        make_fixture(round=None),
        make_fixture(match="m2", home="Fen", away="Moor", round=None),
        make_clock(70),
        make_clock(70, match="m2"),
    ]


def build_third_team_fixture(**fields):
    """Return a fixture against a third team, as a single match has no season forecast."""
    defaults = {"match": "later", "kickoff": KICKOFF + timedelta(weeks=1), "round": 2}
    return make_fixture(away="Moor", **defaults | fields)


def build_split_season():
    pairs = [(home, away) for index, home in enumerate(_TEAMS) for away in _TEAMS[index + 1 :]]
    regular_season_results = ", ".join(
        f"{home} {2 + index % 3}-{index % 2} {away}" for index, (home, away) in enumerate(pairs)
    )
    return [
        make_competition_rules(*_STAGES, name="Split League"),
        Deduction(competition="league", team="Fulham", points=3),
        *parse_result_lines(regular_season_results),
        *parse_result_lines("Bury 1-1 Ayr, Exeter 2-0 Derby", 15, stage="Split"),
        *parse_result_lines("Crewe - Ayr", 17, stage="Split", status="postponed"),
        *parse_result_lines("Fulham - Derby", 18, stage="Split", status="cancelled"),
        *parse_result_lines(
            "Bury 1-0 Exeter, Derby 2-1 Crewe, Exeter 1-1 Bury", 30, stage="Semi-finals"
        ),
        *parse_result_lines("Crewe - Derby", 33, stage="Semi-finals", neutral=True),
        *(replace(record, match=SECOND_LEG) for record in _generate_second_leg()),
    ]


def _generate_second_leg():
    address = {"competition": "league", "match": SECOND_LEG}
    for side in "home", "away":
        squad = [
            SquadMember(player=f"{side.title()} {number}", number=number) for number in range(1, 19)
        ]
        yield Lineup(**address, side=side, starters=squad[:11], bench=squad[11:], formation="4-4-2")
    yield make_odds(timedelta(weeks=33, hours=-1) / timedelta(minutes=1))
    yield from (make_action(seconds) for seconds in range(590, 600, 2))
    yield make_goal(600, player="Home 9")
    yield make_action(900, type="foul", result="yellow_card", side="away", player="Away 4")
    yield make_clock(2750, ended=True)
    yield Substitution(
        **address, id="s", period=2, seconds=60, side="away", off="Away 4", on="Away 14"
    )
    yield make_action(300, period=2, type="foul", result="red_card", side="home", player="Home 12")
    yield make_clock(1200, period=2)


def build_lineup(player):
    return Lineup(**MATCH_KEY_FIELDS, side="home", starters=(SquadMember(player=player, number=9),))
