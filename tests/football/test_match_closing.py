"""Closing a match that gets no result: one known only from odds, or whose feed stopped."""

import random
import time

import pytest
from msgspec.structs import replace

from harness.samples import compute_batch_views, make_deletion
from pitchwire.engine import ProcessorRegistry
from pitchwire.engine.point_in_time import PointInTimeReader
from pitchwire.records import Timeout
from pitchwire.testing import MemoryRunner, assert_same
from tests.support.match_scenario import MatchScenario

MATCH = MatchScenario()
LATER_MATCH = MatchScenario("n", "Crewe", "Derby", day=200)
CONCURRENT_MATCH = MatchScenario("n", "Crewe", "Derby", day=0.1)
ODDS_ONLY_RECORDS = [
    MATCH.fixture,
    MATCH.make_quote(-60),
    MATCH.make_quote(1),
    MATCH.make_quote(95),
]


def compute_status(*records):
    return compute_batch_views(records)["match/c/m/summary"]["status"]


def assert_closed_with_no_score(views):
    summary = views["match/c/m/summary"]
    odds = views["match/c/m/odds"]
    assert (summary["status"], summary["score"]) == ("closed", None)
    assert (odds["market"]["state"], odds["watch"]) == ("closed", None)
    assert views["match/c/m/live"]["status"] == "closed"
    assert "m" not in [
        entry["match"] for entry in views.get("league/c/watch", {}).get("matches", ())
    ]
    played_counts = {row["team"]: row["played"] for row in views["league/c/table"]["rows"]}
    assert (played_counts["Ayr"], played_counts["Bury"]) == (0, 0)


@pytest.mark.parametrize(
    "start_record",
    [LATER_MATCH.make_quote(1), LATER_MATCH.make_clock(1, 1), LATER_MATCH.make_result(1, 0)],
)
def test_match_closes_once_later_match_starts(start_record):
    assert_closed_with_no_score(
        compute_batch_views([*ODDS_ONLY_RECORDS, LATER_MATCH.fixture, start_record])
    )


@pytest.mark.parametrize(
    "other_records",
    [
        [LATER_MATCH.fixture, LATER_MATCH.make_quote(-60)],
        [LATER_MATCH.fixture, LATER_MATCH.make_result(3, 0, status="awarded")],
        [LATER_MATCH.fixture, LATER_MATCH.make_quote(-30, stage="inplay")],
        [CONCURRENT_MATCH.fixture, CONCURRENT_MATCH.make_quote(1)],
    ],
)
def test_match_stays_live_despite_unstarted_or_concurrent_match(other_records):
    assert compute_status(*ODDS_ONLY_RECORDS, *other_records) == "live"


@pytest.mark.parametrize("outcome", ["home", "draw", "void"])
def test_settlement_closes_match_without_score(outcome):
    runner = MemoryRunner(ProcessorRegistry()).apply(ODDS_ONLY_RECORDS)
    views = runner.apply([replace(MATCH.make_suspension(112), settled=outcome)]).final()
    assert_closed_with_no_score(views)
    assert views["match/c/m/summary"]["settled"] == outcome


@pytest.mark.parametrize(("outcome", "expected"), [("away", "closed"), ("void", "scheduled")])
def test_prematch_only_market_closes_match_only_with_winner(outcome, expected):
    assert (
        compute_status(*ODDS_ONLY_RECORDS[:2], replace(MATCH.make_suspension(112), settled=outcome))
        == expected
    )


def test_settlement_does_not_end_extra_time():
    assert (
        compute_status(
            *ODDS_ONLY_RECORDS,
            MATCH.make_clock(3, 2),
            replace(MATCH.make_suspension(112), settled="draw"),
        )
        == "live"
    )


def test_result_finishes_match_closed_by_later_match():
    assert (
        compute_status(
            *ODDS_ONLY_RECORDS,
            LATER_MATCH.fixture,
            LATER_MATCH.make_quote(1),
            MATCH.make_result(1, 0),
        )
        == "finished"
    )


@pytest.mark.parametrize(
    ("day", "expected_status", "expected_points"), [(3, "live", 3), (30, "closed", 0)]
)
def test_match_with_stopped_feed_closes_and_loses_provisional_points(
    day, expected_status, expected_points
):
    other_match = MatchScenario("n", "Crewe", "Derby", day=day)
    views = compute_batch_views(
        [MATCH.fixture, MATCH.make_goal(1, 20), other_match.fixture, other_match.make_result(0, 0)]
    )
    summary = views["match/c/m/summary"]
    assert (summary["status"], summary["score"]) == (expected_status, [1, 0])
    points_by_team = {row["team"]: row["points"] for row in views["league/c/table"]["rows"]}
    assert points_by_team["Ayr"] == expected_points


def test_match_played_long_after_listed_kickoff_stays_live():
    other_match = MatchScenario("n", "Crewe", "Derby", day=30)
    period_start = MATCH.make_period(1, 31 * 24 * 60)
    assert (
        compute_status(
            MATCH.fixture,
            period_start,
            MATCH.make_goal(1, 20),
            other_match.fixture,
            other_match.make_result(0, 0),
        )
        == "live"
    )


def test_timeout_closes_match_until_its_clock_advances():
    timeout = Timeout(**MATCH.ids, at=MATCH.get_timestamp(150), period=1, seconds=1200)
    runner = MemoryRunner(ProcessorRegistry()).apply([MATCH.fixture, MATCH.make_goal(1, 20)])
    assert runner.apply([timeout]).final()["match/c/m/summary"]["status"] == "closed"
    views = runner.apply([MATCH.make_clock(1, 20.5)]).final()
    assert views["match/c/m/summary"]["status"] == "live"
    assert_same(
        views,
        compute_batch_views(
            [MATCH.fixture, MATCH.make_goal(1, 20), timeout, MATCH.make_clock(1, 20.5)]
        ),
    )


def test_rescheduled_match_returns_to_scheduled():
    assert (
        compute_status(
            *ODDS_ONLY_RECORDS, replace(MATCH.fixture, kickoff=LATER_MATCH.kickoff, revision=1)
        )
        == "scheduled"
    )


@pytest.mark.parametrize("seed", range(6))
def test_closing_equals_batch_under_reorder_restart_and_deletion(seed):
    rng = random.Random(seed)
    runner = MemoryRunner(ProcessorRegistry())
    records = [
        *ODDS_ONLY_RECORDS,
        LATER_MATCH.fixture,
        LATER_MATCH.make_quote(-1, stage="inplay"),
        LATER_MATCH.make_quote(1),
    ]
    records += [
        [],
        [make_deletion(LATER_MATCH.fixture)],
        [make_deletion(LATER_MATCH.make_quote(1))],
    ][seed % 3]
    rng.shuffle(records)
    for count, record in enumerate(records, 1):
        if rng.random() < 0.3:
            runner.restart()
        assert_same(runner.apply([record]).final(), compute_batch_views(records[:count]))


def test_as_of_query_shows_match_before_it_closed():
    runner = MemoryRunner(ProcessorRegistry()).apply(ODDS_ONLY_RECORDS)
    known_at = runner.store.read_chunks("c", "m")[-1].at
    time.sleep(0.002)
    runner.apply([LATER_MATCH.fixture, LATER_MATCH.make_quote(1)])
    reader = PointInTimeReader(runner.store, ProcessorRegistry(), "c")
    channel = "match/c/m/summary"
    assert b'"status":"live"' in reader.query_views("m", None, known_at)[channel]
    assert b'"status":"closed"' in reader.query_views("m")[channel]
    assert b'"status":"closed"' in reader.query_views("m", (1, 60))[channel]
