import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from harness.samples import make_clock, make_goal, make_result
from pitchwire.stages import Stage
from pitchwire.testing import MemoryRunner, check_faults_end_clean, final_views
from tests.support.formats import LEAGUE_PROCESSORS, make_competition_rules, parse_result_lines


def make_cup(**fields):
    return make_competition_rules(Stage(name="Semi-finals", kind="knockout", **fields), cup=True)


def make_goals_and_whistle(match, home_goals, away_goals, period=2):
    """Return the goals of `match` and the clock record that ends `period`."""
    sides = ["home"] * home_goals + ["away"] * away_goals
    goals = [make_goal(seconds, match=match, side=side) for seconds, side in enumerate(sides, 1)]
    return [*goals, make_clock(2800, match=match, period=period, ended=True)]


def compute_summary(records, match="w0"):
    return final_views(LEAGUE_PROCESSORS, records)[f"match/league/{match}/summary"]


@pytest.mark.parametrize(
    ("competition", "score", "period", "status"),
    [
        (make_competition_rules(), (1, 1), 2, "finished"),
        (make_competition_rules(), (1, 1), 1, "break"),
        (make_competition_rules(), (1, 1), 4, "break"),
        (make_competition_rules(cup=True), (2, 1), 2, "break"),
        (make_cup(legs=1), (2, 1), 2, "finished"),
        (make_cup(legs=1), (1, 1), 2, "break"),
        (make_cup(legs=1), (2, 1), 3, "break"),
        (make_cup(legs=1), (2, 1), 4, "finished"),
        (make_cup(legs=1), (1, 1), 5, "finished"),
        (make_cup(legs=2), (1, 1), 2, "finished"),
    ],
)
def test_status_after_period_end_depends_on_rules_and_score(competition, score, period, status):
    records = [
        competition,
        *parse_result_lines("A - B"),
        *make_goals_and_whistle("w0", *score, period),
    ]
    assert compute_summary(records)["status"] == status


@pytest.mark.parametrize(
    ("away_goals", "score", "aggregate", "qualified_side"),
    [
        (False, (2, 0), [3, 2], "home"),
        (False, (1, 0), [2, 2], None),
        (True, (1, 0), [2, 2], "home"),
        (True, (3, 2), [4, 4], "away"),
        (True, (2, 1), [3, 3], None),
    ],
)
def test_second_leg_is_decided_by_aggregate(away_goals, score, aggregate, qualified_side):
    records = [
        make_cup(away_goals=away_goals),
        *parse_result_lines("A 2-1 B, B - A"),
        *make_goals_and_whistle("w1", *score),
    ]
    view = compute_summary(records, "w1")
    assert (view["tie"]["aggregate"], view["tie"]["through"]) == (aggregate, qualified_side)
    assert view["status"] == ("finished" if qualified_side else "break")


def test_shootout_decides_level_tie():
    result = make_result(2, 1, match="w1", home_shootout=3, away_shootout=4)
    records = [make_cup(), *parse_result_lines("A 2-1 B, B - A"), result]
    assert compute_summary(records, "w1")["tie"]["through"] == "away"


def test_tie_is_undecided_without_first_leg_score():
    tie = compute_summary([make_cup(), *parse_result_lines("A - B, B 3-0 A")], "w1")["tie"]
    assert (tie["leg"], tie["aggregate"], tie["through"]) == (2, None, None)


def test_first_leg_correction_updates_second_leg_in_same_batch():
    runner = MemoryRunner(LEAGUE_PROCESSORS).apply(
        [make_cup(), *parse_result_lines("A 2-1 B, B - A"), *make_goals_and_whistle("w1", 1, 0)]
    )
    runner.restart()
    runner.apply([replace(make_result(1, 1, match="w0"), revision=1)])
    view = runner.current()["match/league/w1/summary"]
    assert (view["status"], view["tie"]["through"]) == ("finished", "home")


@given(st.integers(0, 10_000))
def test_ties_converge_after_fault_injection(seed):
    ties = parse_result_lines("A - B, C 0-0 D, E 1-0 F, F 0-1 E, G 1-0 H, H 2-0 G, D 1-1 C, B - A")
    records = [
        make_cup(away_goals=True),
        *ties,
        *make_goals_and_whistle("w0", 2, 1),
        *make_goals_and_whistle("w7", 1, 0),
    ]
    check_faults_end_clean(LEAGUE_PROCESSORS, records, seed)
