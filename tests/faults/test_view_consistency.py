"""After each goal, card and correction of a real match, every view and graphic agrees."""

import msgspec
import pytest
from msgspec.structs import replace

from harness.samples import (
    list_live_records,
    load_real_season,
    make_clock,
    make_deletion,
    make_goal,
)
from pitchwire.dashboards.graphics.branding import Branding
from pitchwire.dashboards.graphics.registry import GRAPHICS
from pitchwire.dashboards.graphics.rows import round_percentages
from pitchwire.dashboards.graphics.scene import Scene
from pitchwire.engine import ProcessorRegistry
from pitchwire.engine.point_in_time import PointInTimeReader
from pitchwire.records import SHOTS, SIDES, Action, Result
from pitchwire.testing import MemoryRunner, assert_same
from tests.support.league_scenarios import build_last_day_records

MATCHES = [
    ("Huddersfield Town", "West Ham United"),
    ("West Bromwich Albion", "Brighton & Hove Albion"),
    ("Chelsea", "Burnley"),  # Two red cards.
    ("Chelsea", "Manchester City"),  # The events lack its goal.
    ("Southampton", "West Ham United"),  # A penalty and a red card.
    ("Brighton & Hove Albion", "Manchester City"),  # An own goal.
]


def inject_corrections(records):
    """Delete each goal five records after it, and reinstate it five records after that."""
    arrivals = list(records)
    for index in reversed(range(len(records) - 10)):
        if type(shot := records[index]) is Action and shot.scorer:
            arrivals.insert(index + 10, replace(shot, revision=2))
            arrivals.insert(index + 5, make_deletion(shot))
    return arrivals


def is_notable(record):
    if type(record) is not Action:
        return type(record) is Result
    return record.type in SHOTS or record.result not in ("success", "fail", "offside")


def count_by_side(sides):
    return [list(sides).count(side) for side in SIDES]


def check_views(views, effective_actions):
    summary, odds, phase_log, momentum = (
        views[name] for name in ("summary", "odds", "phases", "momentum")
    )
    goals = [action for action in effective_actions if action.scorer]
    counted = count_by_side([action.scorer for action in goals])
    assert summary["counted"] == counted
    assert summary["score"] == views["live"]["score"] == (summary["official"] or counted)
    phases = zip(phase_log["side"], phase_log["minute"], phase_log["outcome"], strict=True)
    assert [(side, minute) for side, minute, outcome in phases if outcome == "goal"] == [
        (incident["side"], incident["minute"])
        for incident in summary["incidents"]
        if incident["kind"] == "goal"
    ]
    shots = [action for action in effective_actions if action.type in SHOTS]
    assert len(momentum["shots"]) == sum(phase_log["shots"]) == len(shots)
    assert momentum["xg"] == momentum["timeline"][-1]["xg"]
    assert sum(momentum["xg"]) == pytest.approx(sum(phase_log["xg"]), abs=0.02)
    current_model = odds["model"]
    last_point = views["odds-timeline"]["model"]["timeline"][-1]
    assert last_point["probabilities"] == pytest.approx(current_model["probabilities"], abs=1e-6)
    assert last_point["entropy"] == pytest.approx(current_model["entropy"], abs=1e-6)
    if summary["official"]:
        home, away = summary["official"]
        assert current_model["probabilities"] == [home > away, home == away, home < away]


def check_graphics(views):
    scene = msgspec.convert(views, Scene, str_keys=True)
    names = scene.summary.home, scene.summary.away
    brandings = [Branding(name=name) for name in names]
    rows = {
        name: graphic.build_rows(scene, scene.summary, brandings)
        for name, graphic in GRAPHICS.items()
    }
    (score_bug,) = rows["score-bug"]
    (probability_row,) = rows["win-probability"]
    score = scene.summary.score
    assert [score_bug.home_goals, score_bug.away_goals] == score
    displayed_percentages = [
        probability_row.home_percent,
        probability_row.draw_percent,
        probability_row.away_percent,
    ]
    assert displayed_percentages == round_percentages(scene.odds.model.probabilities)
    assert [sum(row.home_goals for row in rows["momentum"])] == scene.summary.counted[:1]
    table = {row.team: [row.scored, row.conceded] for row in rows["table"]}
    assert table[names[0]] == score


def select_match_views(all_views, fixture):
    prefix = f"match/{fixture.competition}/{fixture.match}/"
    views = {name.removeprefix(prefix): view for name, view in all_views.items() if prefix in name}
    return views | {"table": all_views.get(f"league/{fixture.competition}/table")}


@pytest.mark.parametrize(("home", "away"), MATCHES)
def test_views_and_graphics_are_consistent_after_each_incident(data, home, away):
    (listing,) = (
        candidate
        for candidate in load_real_season().listings
        if (candidate.fixture.home, candidate.fixture.away) == (home, away)
    )
    runner = MemoryRunner(ProcessorRegistry())
    actions_by_id = {}
    check_count = 0
    for record in inject_corrections(list_live_records(listing)):
        runner.apply([record])
        if type(record) is Action:
            actions_by_id[record.id] = record
        if is_notable(record):
            views = select_match_views(runner.current(), listing.fixture)
            check_views(views, [action for action in actions_by_id.values() if not action.deleted])
            check_graphics(views)
            check_count += 1
    assert check_count > 15


def test_forecast_is_consistent_with_match_and_table():
    runner = MemoryRunner(ProcessorRegistry())
    runner.apply(build_last_day_records())
    for record in make_goal(80), make_clock(2400), make_deletion(make_goal(80)):
        runner.apply([record])
        views = runner.final()
        forecast, stakes, table = (
            views[f"league/league/{name}"] for name in ("forecast", "stakes", "table")
        )
        match_stakes = next(entry for entry in stakes["matches"] if entry["match"] == "m1")
        assert match_stakes["score"] == views["match/league/m1/summary"]["score"]
        model = views["match/league/m1/odds"]["model"]["probabilities"]
        assert match_stakes["results"] == pytest.approx(model, abs=0.02)
        teams = {team["team"]: team for team in forecast["teams"]}
        assert all(row["tiers"] == teams[row["team"]]["tiers"] for row in table["rows"])
        assert {
            stake["now"] - teams[stake["team"]]["prizes"][stake["prize"]]
            for stake in match_stakes["stakes"]
        } == {0}


def test_as_of_query_at_goal_matches_live_views(data):
    (listing,) = (
        candidate
        for candidate in load_real_season().listings
        if candidate.fixture.match == "2499941"
    )
    fixture = listing.fixture
    runner = MemoryRunner(ProcessorRegistry())
    live_views_by_time = {}
    for record in list_live_records(listing):
        runner.apply([record])
        if type(record) is Action and record.scorer:
            live_views_by_time[record.period, record.seconds] = select_match_views(
                runner.current(), fixture
            )
    reader = PointInTimeReader(runner.store, runner.suite, fixture.competition)
    assert live_views_by_time
    for match_time, expected_views in live_views_by_time.items():
        encoded_views = reader.query_views(fixture.match, match_time)
        actual_views = select_match_views(
            {name: msgspec.json.decode(view) for name, view in encoded_views.items()}, fixture
        )
        for name in "summary", "odds", "odds-timeline", "phases", "momentum":
            assert_same(actual_views[name], expected_views[name], name)
