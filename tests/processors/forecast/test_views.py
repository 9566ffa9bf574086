"""The forecast views: what updates them, and their content when data is sparse."""

import time
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from harness.samples import make_deletion, replace_competition
from pitchwire.analytics.forecast.sampler import MatchSampler
from pitchwire.engine import ProcessorRegistry
from pitchwire.engine.point_in_time import PointInTimeReader
from pitchwire.processors.forecast.forecaster import Forecaster
from pitchwire.processors.league.processor import League
from pitchwire.processors.odds.processor import OddsEntropy
from pitchwire.processors.settings import Settings
from pitchwire.records import Clock, Competition, Deduction, Fixture, Odds, Result, Suspension
from pitchwire.stages import Prize, Stage
from pitchwire.testing import MemoryRunner, assert_same, check_faults_end_clean, final_views
from tests.support.leagues import (
    FIRST_KICKOFF,
    make_league_action,
    make_played_match,
    make_round_fixture,
    make_round_robin,
)

PRIZES = (
    Prize(name="Title", kind="title", first=1, last=1),
    Prize(name="Europe", kind="continental", first=2, last=3),
    Prize(name="Down", kind="relegation", first=-2, last=-1),
)
RULES = Competition(competition="c", stages=(Stage(name="League", prizes=PRIZES),))
SEASON = make_round_robin()
FIXTURES = [record for record in SEASON if type(record) is Fixture]
HALF_SEASON = [RULES, *SEASON[:30], *FIXTURES[15:]]
NEXT_FIXTURE = FIXTURES[15]
REGISTRY = ProcessorRegistry([League], Settings(forecast_runs=4000))


def compute_league_view(records, name="forecast"):
    return final_views(REGISTRY, records).get(f"league/c/{name}")


def index_by_team(forecast):
    return {row["team"]: row for row in forecast["teams"]}


def run_priority_tasks(runner):
    while runner.engine.has_priority_task:
        runner.settle_once()
    return runner.current()


def make_league_clock(match, period, minute, **fields):
    return Clock(competition="c", match=match, period=period, seconds=60 * minute, **fields)


def make_quote(quoted_fixture, *prices, stage="early"):
    quote_fields = dict(
        zip(("home", "draw", "away"), prices, strict=True), bookmaker="b", stage=stage
    )
    timestamp = quoted_fixture.kickoff + timedelta(hours=1 if stage == "inplay" else -1)
    return Odds(competition="c", match=quoted_fixture.match, at=timestamp, **quote_fields)


@pytest.fixture(scope="module")
def half_season_views():
    return final_views(REGISTRY, HALF_SEASON)


@pytest.fixture
def forecast(half_season_views):
    return half_season_views["league/c/forecast"]


@pytest.fixture
def rank_probabilities(forecast):
    return np.array([row["positions"] for row in forecast["teams"]])


def test_rank_probabilities_sum_to_one(rank_probabilities):
    assert [*rank_probabilities.sum(axis=0), *rank_probabilities.sum(axis=1)] == pytest.approx(
        [1] * 12
    )


def test_prize_probabilities_are_cumulative(forecast, rank_probabilities):
    for row, team_ranks in zip(forecast["teams"], rank_probabilities, strict=True):
        assert [*row["prizes"].values()] == pytest.approx(
            [team_ranks[0], sum(team_ranks[:3]), sum(team_ranks[4:])]
        )


def test_forecast_entropies_follow_rank_probabilities(forecast, rank_probabilities):
    title_probabilities = rank_probabilities[rank_probabilities[:, 0] > 0, 0]
    assert forecast["title_entropy"] == pytest.approx(
        -title_probabilities @ np.log2(title_probabilities)
    )
    assert 0 < forecast["relegation_entropy"] < np.log2(15)


def test_table_tiers_equal_forecast_tiers(half_season_views, forecast):
    tiers = {row["team"]: row["tiers"] for row in half_season_views["league/c/table"]["rows"]}
    assert tiers == {row["team"]: row["tiers"] for row in forecast["teams"]}


def test_forecast_derives_unlisted_fixtures_from_format():
    with_fixtures = compute_league_view(HALF_SEASON)
    results_only = compute_league_view([RULES, *SEASON[:30]])
    assert results_only["teams"] == with_fixtures["teams"]
    assert [forecast["basis"]["unlisted"] for forecast in (with_fixtures, results_only)] == [0, 15]


def test_forecast_balances_home_matches_in_odd_leg():
    rules = Competition(competition="c", stages=(Stage(name="League", legs=3),))
    points = [
        row["points"] for row in compute_league_view([rules, *make_round_robin(12)[:12:2]])["teams"]
    ]
    assert max(points) - min(points) < 1.5


def test_goal_updates_forecast_in_priority_background_task():
    runner = MemoryRunner(REGISTRY).apply(
        [*HALF_SEASON, make_league_clock(NEXT_FIXTURE.match, 1, 10)]
    )
    before = runner.final()["league/c/forecast"]
    runner.apply([make_league_action(NEXT_FIXTURE.match, 600)])
    assert runner.current()["league/c/forecast"] == before
    assert runner.engine.has_priority_task
    after = index_by_team(run_priority_tasks(runner)["league/c/forecast"])
    point_changes = {
        team: after[team]["points"] - row["points"] for team, row in index_by_team(before).items()
    }
    assert point_changes.pop(NEXT_FIXTURE.home) > 0.3 > -0.3 > point_changes.pop(NEXT_FIXTURE.away)
    assert set(point_changes.values()) == {0}
    runner.apply([make_league_clock(NEXT_FIXTURE.match, 1, 20)])
    assert runner.engine.is_up_to_date is False
    assert runner.engine.has_priority_task is False


def test_goal_resamples_only_its_match(monkeypatch):
    records = [*HALF_SEASON, *(make_league_clock(f.match, 1, 10) for f in FIXTURES[15:18])]
    runner = MemoryRunner(REGISTRY).apply(records)
    runner.final()
    sampled_counts = []
    sample = MatchSampler.sample_table_matches
    monkeypatch.setattr(
        MatchSampler,
        "sample_table_matches",
        lambda self, inputs: sampled_counts.append(len(inputs)) or sample(self, inputs),
    )
    goal = make_league_action(NEXT_FIXTURE.match, 600)
    views = run_priority_tasks(runner.apply([goal]))
    assert sampled_counts == [1]
    assert views == final_views(REGISTRY, [*records, goal])


@settings(max_examples=12)
@given(st.data())
def test_interrupted_and_incremental_forecasts_equal_fresh_one(data):
    registry = ProcessorRegistry([League], Settings(forecast_runs=30_000))
    tiebreak = data.draw(st.sampled_from(["goal_difference", "head_to_head"]))
    records = [Competition(competition="c", tiebreak=tiebreak), *SEASON[:30], *FIXTURES[15:24]]
    changes = [
        *FIXTURES[24:26],
        *(make_league_action(fixture.match, 600) for fixture in FIXTURES[15:18]),
        make_league_clock(NEXT_FIXTURE.match, 2, 10),
        make_quote(FIXTURES[19], 2, 3, 4),
        make_deletion(FIXTURES[20]),
        SEASON[31],
    ]
    runner = MemoryRunner(registry).apply(records)
    for record in data.draw(
        st.lists(st.sampled_from(changes), unique=True, min_size=2, max_size=5)
    ):
        for _ in range(data.draw(st.integers(0, 16))):
            runner.settle_once()
        records.append(record)
        runner.apply([record])
    assert_same(runner.final(), final_views(registry, records))


def test_deleted_goal_restores_forecast_as_correction():
    runner = MemoryRunner(REGISTRY).apply(
        [*HALF_SEASON, make_league_clock(NEXT_FIXTURE.match, 1, 10)]
    )
    goal = make_league_action(NEXT_FIXTURE.match, 590)
    before = runner.final()
    assert runner.apply([goal]).final()["league/c/stakes"] != before["league/c/stakes"]
    assert runner.apply([make_deletion(goal)]).final() == before
    assert [
        update.correction for update in runner.updates if update.channel == "league/c/forecast"
    ][-1]


@pytest.mark.parametrize("prices", [[], [make_quote(NEXT_FIXTURE, 4.0, 3.6, 1.9)]])
def test_live_match_stakes_agree_with_odds_view(prices):
    records = [
        *HALF_SEASON,
        *prices,
        make_league_action(NEXT_FIXTURE.match, 600),
        make_league_clock(NEXT_FIXTURE.match, 2, 15),
    ]
    views = final_views(ProcessorRegistry([League, OddsEntropy]), records)
    (match,) = (entry for entry in views["league/c/stakes"]["matches"] if entry["score"])
    odds = views[f"match/c/{NEXT_FIXTURE.match}/odds"]["model"]
    assert match["results"] == pytest.approx(odds["probabilities"], abs=0.015)
    assert (match["score"], match["basis"]) == ([1, 0], "prices" if prices else "ratings")


def test_forecast_ignores_inplay_quote_without_score():
    priced_records = [*HALF_SEASON, make_quote(NEXT_FIXTURE, 2.0, 3.5, 4.0)]
    assert compute_league_view(
        [*priced_records, make_quote(NEXT_FIXTURE, 1.05, 15.0, 80.0, stage="inplay")]
    ) == compute_league_view(priced_records)


def test_stakes_exclude_match_closed_without_score():
    runner = MemoryRunner(REGISTRY).apply(HALF_SEASON)
    assert NEXT_FIXTURE.match in {
        entry["match"] for entry in runner.final()["league/c/stakes"]["matches"]
    }
    settled_at = NEXT_FIXTURE.kickoff + timedelta(hours=2)
    settlement = Suspension(
        competition="c", match=NEXT_FIXTURE.match, bookmaker="b", at=settled_at, settled="home"
    )
    matches = runner.apply([settlement]).final()["league/c/stakes"]["matches"]
    assert NEXT_FIXTURE.match not in {entry["match"] for entry in matches}


def test_stakes_cover_next_matches_and_average_to_forecast():
    matches = compute_league_view(HALF_SEASON, "stakes")["matches"]
    assert {entry["match"] for entry in matches} == {
        next_fixture.match for next_fixture in FIXTURES[15:18]
    }
    assert [entry["bits"] for entry in matches] == sorted(
        (entry["bits"] for entry in matches), reverse=True
    )
    for match in matches:
        assert match["stakes"]
        for stake in match["stakes"]:
            assert np.dot(match["results"], stake["given"]) == pytest.approx(stake["now"], abs=1e-3)


def test_title_is_certain_only_when_mathematically_decided():
    def compute_leader_row(gap):
        deductions = [Deduction(competition="c", team=team, points=gap) for team in "BCD"]
        records = [
            *make_played_match("1", 1, "A", "B", 9, 0),
            *make_played_match("2", 1, "C", "D", 0, 0),
            *deductions,
        ]
        return index_by_team(compute_league_view([RULES, *records]))["A"]

    # C can reach 16, which less 13 is A's 3.
    likely_row = compute_leader_row(13)
    certain_row = compute_leader_row(14)
    assert likely_row["prizes"]["Title"] > 0.99
    assert likely_row["possible"] == [1, 3]
    assert "Title" not in likely_row["certain"]
    assert certain_row["certain"]["Title"] is True


def test_forecast_of_finished_season_equals_table():
    views = final_views(REGISTRY, [RULES, *SEASON])
    forecast = views["league/c/forecast"]
    rows = views["league/c/table"]["rows"]
    assert [(row["team"], row["points"], row["possible"][1]) for row in forecast["teams"]] == [
        (row["team"], row["points"], row["position"]) for row in rows
    ]
    assert (forecast["finished"], forecast["title_entropy"]) == (True, 0)


def test_forecast_history_is_causal_and_computes_only_new_round(monkeypatch):
    prices = [
        make_quote(quoted_fixture, 1.5 + index / 10, 4.0, 4.0)
        for index, quoted_fixture in enumerate(FIXTURES)
    ]
    runner = MemoryRunner(REGISTRY).apply([*HALF_SEASON, *prices[:15]])
    early_history = runner.final()["league/c/forecast-history"]["rounds"]
    full_history = compute_league_view([RULES, *SEASON, *prices], "forecast-history")["rounds"]
    assert [point["round"] for point in full_history] == [*range(11)]
    assert early_history == full_history[:6]
    cutoffs = []
    original_method = Forecaster.simulate

    def record_cutoff(self, season, runs=None):
        cutoffs.append(season.cutoff)
        return original_method(self, season, runs)

    monkeypatch.setattr(Forecaster, "simulate", record_cutoff)
    runner.apply(SEASON[30:36]).final()
    assert cutoffs
    assert [cutoff for cutoff in cutoffs if cutoff and cutoff < NEXT_FIXTURE.kickoff] == []


def test_projection_band_contains_median():
    measures = compute_league_view(HALF_SEASON, "fit")["measures"]
    assert len(measures) == 4
    for line in measures.values():
        low, median, high = np.array([line[name] for name in ("low", "projection", "high")])
        assert (len(median), (low < median).all(), (median < high).all()) == (5, True, True)


@pytest.mark.parametrize(
    ("records", "expected_text"),
    [
        (FIXTURES, "no results, prices or earlier season, so all teams are rated alike"),
        (SEASON[:30], "15 results and no prices. The format, for 6 teams, gives 15 of the 15"),
        (SEASON[:30], "The rules are assumed"),
        (
            [*FIXTURES, make_quote(NEXT_FIXTURE, 2.0, 3.5, 4.0)],
            "no results and the prices of 1 match",
        ),
    ],
)
def test_forecast_describes_its_basis(records, expected_text):
    forecast = compute_league_view(records)
    assert expected_text in forecast["basis"]["words"]
    assert [prize["name"] for prize in forecast["prizes"]] == ["First place"]


@pytest.mark.parametrize(
    ("pairs", "reason"),
    [
        (["AB"], "it has only one match"),
        (["AB", "BA"], "it has only two teams"),
        ([(f"H{n}", f"A{n}") for n in range(33)], "it has 66 teams; the limit is 256, or 64"),
    ],
)
def test_unavailable_forecast_gives_reason(pairs, reason):
    forecast = compute_league_view(
        [make_round_fixture(str(n), 1, *pair) for n, pair in enumerate(pairs)]
    )
    assert (forecast["unavailable"][: len(reason)], forecast["teams"]) == (reason, [])


def make_previous_season():
    wins = [
        make_played_match(
            f"o{n}",
            n + 1,
            "Team 03",
            f"Team 0{n % 3}",
            4,
            0,
            kickoff=FIRST_KICKOFF - timedelta(99 + n),
        )
        for n in range(9)
    ]
    return replace_competition([record for match in wins for record in match], "x-2029")


def test_forecast_uses_previous_season_that_arrives_late():
    current_season = replace_competition([RULES, *FIXTURES], "x-2030")
    runner = MemoryRunner(REGISTRY).apply(current_season)
    runner.final()
    runner.restart()
    views = runner.apply(make_previous_season()).final()
    forecast = views["league/x-2030/forecast"]
    assert forecast["teams"][0]["team"] == "Team 03"
    assert forecast["basis"]["history"] == [{"competition": "x-2029", "matches": 9}]
    assert views == final_views(REGISTRY, [*make_previous_season(), *current_season])


@pytest.mark.parametrize("seed", range(3))
def test_forecast_converges_after_fault_injection(seed):
    prices = [
        make_quote(quoted_fixture, 1.5 + index / 10, 4.0, 4.0)
        for index, quoted_fixture in enumerate(FIXTURES[:20])
    ]
    records = replace_competition(
        [
            *HALF_SEASON,
            *prices,
            make_league_action(NEXT_FIXTURE.match, 9),
            make_league_clock(NEXT_FIXTURE.match, 1, 30),
        ],
        "x-2030",
    )
    check_faults_end_clean(REGISTRY, [*records, *make_previous_season()], seed)


def test_point_in_time_read_returns_forecast_known_at_timestamp():
    registry = ProcessorRegistry([League, OddsEntropy])
    runner = MemoryRunner(registry).apply(
        [*HALF_SEASON, make_league_clock(NEXT_FIXTURE.match, 1, 10)]
    )
    runner.final()
    before = runner.store.read_competition_views("c")["league/c/forecast"]
    timestamp = time.time()
    runner.apply([make_league_action(NEXT_FIXTURE.match, 600)]).final()
    reader = PointInTimeReader(runner.store, registry, "c")
    assert reader.query_views(NEXT_FIXTURE.match, known_at=timestamp)["league/c/forecast"] == before
    latest = reader.query_views(NEXT_FIXTURE.match)["league/c/forecast"]
    assert latest == runner.store.read_competition_views("c")["league/c/forecast"] != before


def make_cup(*stages):
    return Competition(competition="c", cup=True, stages=stages)


def make_knockout_stage(name, legs=1, **rules):
    return Stage(name=name, kind="knockout", legs=legs, **rules)


def test_forecast_infers_knockout_rounds_after_groups():
    qualification_prize = Prize(name="Through", kind="next_stage", first=1, last=2)
    records = [make_cup(Stage(name="Groups", kind="groups", legs=1, prizes=(qualification_prize,)))]
    for group in "ABC":
        for number, (home, away) in enumerate(["12", "34"]):
            records += make_played_match(
                f"{group}{number}", 1, group + home, group + away, 1, 0, group=group
            )
    forecast = compute_league_view(records)
    totals = {
        prize["name"]: sum(team_row["prizes"][prize["name"]] for team_row in forecast["teams"])
        for prize in forecast["prizes"]
    }
    # The two best third-placed teams complete the eight qualifiers.
    expected = {"Through": 6, "Quarter-finals": 8, "Semi-finals": 4, "Final": 2, "Winner": 1}
    assert totals == pytest.approx(expected)
    assert "drawn by lot" in forecast["basis"]["words"]


@pytest.mark.parametrize("away_goals", [False, True])
@pytest.mark.parametrize("period", [1, 2, 3])
def test_live_tie_forecast_agrees_with_odds_view(away_goals, period):
    second_leg = make_round_fixture("2", 2, "B", "A", stage="Semi-finals")
    records = [
        make_cup(
            make_knockout_stage("Semi-finals", 2, away_goals=away_goals),
            make_knockout_stage("Final"),
        ),
        *make_played_match("1", 1, "A", "B", 1, 0, stage="Semi-finals"),
        *make_played_match("3", 1, "C", "D", 1, 0, stage="Semi-finals"),
        *make_played_match("4", 2, "D", "C", 0, 0, stage="Semi-finals"),
        second_leg,
        make_quote(second_leg, 2.2, 3.4, 3.4),
        make_league_action("2", 60),
        make_league_clock("2", period, 5),
    ]
    views = final_views(ProcessorRegistry([League, OddsEntropy]), records)
    rows = index_by_team(views["league/c/forecast"])
    qualification = views["match/c/2/odds"]["through"]
    assert [rows[team]["prizes"]["Final"] for team in "BA"] == pytest.approx(
        qualification["probabilities"], abs=0.03
    )
    assert [rows[team]["certain"].get("Final") for team in "ABCD"] == [None, None, True, False]


def test_cup_forecast_stops_at_round_before_new_entrants():
    ties = [make_round_fixture(pair, 1, *pair, stage="First round") for pair in ("AB", "CD", "EF")]
    away_win = Result(competition="c", match="AB", home_goals=0, away_goals=1)
    forecast = compute_league_view([make_cup(), *ties, away_win])
    assert [prize["name"] for prize in forecast["prizes"]] == ["First round", "Through First round"]
    assert (forecast["teams"][0]["team"], forecast["title_entropy"]) == ("B", None)


def test_forecast_replays_abandoned_match_but_not_cancelled():
    abandoned = replace(SEASON[-1], status="abandoned")
    cancelled = replace(SEASON[-2], status="cancelled")
    remaining_counts = [
        compute_league_view(records)["basis"]["to_play"]
        for records in ([*SEASON[:-1], abandoned], [*SEASON[:-2], cancelled])
    ]
    assert remaining_counts == [1, 0]


def test_goal_forecast_runs_before_other_background_tasks():
    runner = MemoryRunner(REGISTRY).apply(replace_competition(SEASON, "other")).settle_once()
    runner.apply([*HALF_SEASON, make_league_action(NEXT_FIXTURE.match, 600)])
    assert runner.engine.has_priority_task
    assert "league/c/forecast" in run_priority_tasks(runner)
    assert "league/other/map" not in runner.current()
