"""A simulated true match, faulty feeds of it, and an operator who corrects what is on screen."""

import random
from operator import itemgetter

import pytest
from msgspec.structs import replace

from harness.samples import (
    make_action,
    make_clock,
    make_deletion,
    make_goal,
    make_reported_goal,
    make_result,
    make_running_score,
)
from pitchwire.dashboards.overrides.incident_commands import AddGoal, RemoveIncident
from pitchwire.records import SIDES
from pitchwire.state.ledger import load_match
from tests.support.scores import InProcessConsole

MATCH_MINUTES = 90
CHECK_INTERVAL = 6
"""Minutes between the operator's checks of the displayed score."""


def get_moment(minute):
    period = 1 if minute < 45 else 2
    return {"period": period, "seconds": (minute - 45 * (period - 1)) * 60.0}


def simulate_goals(rng):
    """Return each goal's minute, side, player, and whether it is valid."""
    minutes = sorted(rng.sample(range(2, MATCH_MINUTES - 4, 3), rng.randint(0, 7)))
    return [
        (minute + 0.2, rng.choice(SIDES), f"Player{minute}", rng.random() < 0.7)
        for minute in minutes
    ]


def derive_goal_feed(rng, goals, create_record, is_up):
    """Yield arrival minutes and records. The feed misses goals, and keeps some false ones."""
    for minute, side, player, is_valid in goals:
        if not is_up(minute) or rng.random() < 0.15:
            continue
        record = create_record(0, id=player, side=side, player=rng.choice([player, None]))
        record = replace(record, **get_moment(minute))
        yield minute + rng.choice([0, 1, 8]), record
        if not is_valid and rng.random() < 0.6:
            yield minute + rng.choice([2, 12]), make_deletion(record)


def derive_action_feed(rng, goals):
    outage_start = rng.randint(0, 120)
    outage = range(outage_start, outage_start + rng.choice([10, 90]))
    for minute in range(MATCH_MINUTES):
        if minute not in outage:
            yield minute, replace(make_action(0, id=f"pass{minute}"), **get_moment(minute))
    yield from derive_goal_feed(rng, goals, make_goal, lambda minute: int(minute) not in outage)


def derive_score_feed(rng, goals):
    latency = rng.choice([0.5, 2])
    spans = [
        (minute + latency, 999 if is_valid else minute + latency + rng.choice([3, 15, 999]), side)
        for minute, side, _, is_valid in goals
    ]
    for minute in range(0, rng.choice([40, MATCH_MINUTES, MATCH_MINUTES]), 2):
        sides = [side for start, end, side in spans if start <= minute < end]
        wall_minute = minute + 17 * (minute >= 45) + 60 * (rng.random() < 0.02)
        yield minute, make_running_score(wall_minute, sides.count("home"), sides.count("away"))


def count_true_goals(goals, minute):
    sides = [side for goal_minute, side, _, is_valid in goals if is_valid and goal_minute <= minute]
    return [sides.count(side) for side in SIDES]


def correct_displayed_score(console, expected):
    """Each command must move the score by exactly one goal."""
    goals = console.execute().goals
    for index, side in enumerate(SIDES):
        while difference := expected[index] - goals[index]:
            goals[index] += 1 if difference > 0 else -1
            assert (
                console.execute(
                    AddGoal(side) if difference > 0 else RemoveIncident(side=side)
                ).goals
                == goals
            )


def simulate_operated_match(rng, goals):
    feeds = [
        derive_action_feed(rng, goals),
        derive_goal_feed(rng, goals, make_reported_goal, lambda minute: True),
        derive_score_feed(rng, goals),
    ]
    selected_feeds = rng.sample(feeds, rng.randint(1, 3))
    arrivals = sorted((arrival for feed in selected_feeds for arrival in feed), key=itemgetter(0))
    console = InProcessConsole(make_clock(0))
    for minute in range(CHECK_INTERVAL, MATCH_MINUTES + 3 * CHECK_INTERVAL, CHECK_INTERVAL):
        console.write_records(
            *(
                record
                for arrival_minute, record in arrivals
                if minute - CHECK_INTERVAL <= arrival_minute < minute
            )
        )
        console.write_records(replace(make_clock(0), **get_moment(min(minute, MATCH_MINUTES))))
        correct_displayed_score(console, count_true_goals(goals, minute))
    return console


@pytest.mark.parametrize("seed", range(60))
def test_final_score_is_correct_in_any_arrival_order(seed):
    rng = random.Random(seed)
    goals = simulate_goals(rng)
    expected = count_true_goals(goals, MATCH_MINUTES)
    console = simulate_operated_match(rng, goals)
    ending = rng.choice(["whistle", "true result", "false result", "revised result"])
    console.write_records(make_clock(2760, period=2, ended=True))
    if ending in ("false result", "revised result"):
        console.write_records(make_result(expected[0] + 1, rng.randint(0, 3)))
    if ending != "true result":
        correct_displayed_score(console, expected)
    if ending in ("true result", "revised result"):
        console.write_records(make_result(*expected, revision=1))
    records = console.store.read_records("league", "m1")
    incidents = load_match(records).score.incidents
    for _ in range(3):
        match = load_match(rng.sample(records * 2, 2 * len(records)))
        assert (match.status, match.goals) == ("finished", expected)
        assert match.score.incidents == incidents


@pytest.mark.parametrize("seed", range(40))
def test_feeds_with_gaps_never_count_a_goal_twice(seed):
    rng = random.Random(seed)
    goals = [(*true_goal[:3], True) for true_goal in simulate_goals(rng)]
    records = [record for _, record in derive_action_feed(rng, goals)]
    records += [record for _, record in derive_goal_feed(rng, goals, make_reported_goal, bool)]
    records += [record for _, record in derive_score_feed(rng, goals)]
    console = InProcessConsole()
    expected = count_true_goals(goals, MATCH_MINUTES)
    for record in rng.sample(records, len(records)):
        console.write_records(record)
    actual = console.execute().goals
    action_goals = [record.side for record in records if getattr(record, "scorer", None)]
    for index, side in enumerate(SIDES):
        assert action_goals.count(side) <= actual[index] <= expected[index]
