"""The engine, the gateway's reports and the studies build the same match from the same records."""

import pytest
from msgspec.structs import replace

from harness.samples import (
    make_card,
    make_deletion,
    make_goal,
    make_reported_goal,
    make_running_score,
)
from harness.stack import GatewayProcess
from pitchwire.dashboards.gateway.stored import load_stored_match, read_summaries
from pitchwire.engine import ProcessorRegistry
from pitchwire.processors.settings import Settings
from pitchwire.processors.summary.processors import Scoreboard
from pitchwire.producers.pool import Pool
from pitchwire.records import Competition
from pitchwire.stages import Stage
from pitchwire.studies.match_loader import MatchLoader
from pitchwire.studies.seasons import load_league_seasons
from pitchwire.testing import MemoryRunner
from pitchwire.wire import encode_lines
from tests.support.match_scenario import MatchScenario
from tests.support.scores import list_passes

MANUAL_FIELDS = {"by_hand": True, "revision": 1}
FULL_MATCH_PASSES = [*list_passes(0, 45), *list_passes(0, 45, period=2)]


def make_match_records(scenario, *records, competition="c"):
    return [
        replace(record, competition=competition, match=scenario.ids["match"])
        for record in (scenario.fixture, *records)
    ]


def list_league_records():
    manual_match = MatchScenario("manual", "Ayr", "Bury")
    scores_only_match = MatchScenario("scores", "Crewe", "Derby")
    corrected_match = MatchScenario("corrected", "Ayr", "Crewe", day=7)
    stopped_match = MatchScenario("stopped", "Bury", "Derby", day=1)
    goal_deletion = replace(make_goal(610), deleted=True, against=(1, 0), **MANUAL_FIELDS)
    return [
        *make_match_records(
            manual_match,
            *FULL_MATCH_PASSES,
            make_card(900, **MANUAL_FIELDS),
            make_reported_goal(1000, player="Ann", **MANUAL_FIELDS),
            manual_match.make_clock(2, 46, ended=True),
        ),
        *make_match_records(
            scores_only_match,
            make_reported_goal(600),
            make_deletion(make_reported_goal(600)),
            make_running_score(11, 1, 0),
            make_running_score(30, 1, 2),
            scores_only_match.make_clock(2, 46, ended=True),
        ),
        *make_match_records(
            corrected_match,
            *FULL_MATCH_PASSES,
            make_goal(610),
            corrected_match.make_result(1, 0),
            goal_deletion,
        ),
        *make_match_records(stopped_match, *list_passes(0, 20), make_goal(610)),
    ]


def list_cup_records():
    """The second leg is won 1-0, which leaves the tie level and the match unfinished."""
    first_match = MatchScenario("first", "Ayr", "Bury")
    second_match = MatchScenario("second", "Bury", "Ayr", day=7)
    stages = (Stage(name="Final", kind="knockout", legs=2),)
    first_leg = (
        *FULL_MATCH_PASSES,
        make_reported_goal(100, **MANUAL_FIELDS),
        first_match.make_clock(2, 46, ended=True),
    )
    return [
        Competition(competition="cup", cup=True, stages=stages),
        *make_match_records(first_match, *first_leg, competition="cup"),
        *make_match_records(
            second_match,
            *FULL_MATCH_PASSES,
            make_goal(610),
            second_match.make_clock(2, 46, ended=True),
            competition="cup",
        ),
    ]


RECORDS = [*list_league_records(), *list_cup_records()]
EXPECTED_STATUS_AND_SCORE = {
    "manual": ("finished", [1, 0]),
    "scores": ("finished", [0, 2]),
    "corrected": ("finished", [0, 0]),
    "stopped": ("closed", [1, 0]),
    "first": ("finished", [1, 0]),
    "second": ("break", [1, 0]),
}


@pytest.fixture(scope="module")
def pool(tmp_path_factory):
    path = tmp_path_factory.mktemp("parity") / "records.jsonl"
    path.write_bytes(encode_lines(RECORDS))
    return Pool(path)


def test_engine_gateway_and_studies_give_same_summary(pool):
    runner = MemoryRunner(ProcessorRegistry()).apply(RECORDS)
    runner.final()
    summaries = {
        stored_summary.match: stored_summary
        for name in ("c", "cup")
        for stored_summary in read_summaries(runner.store, name)
    }
    assert {
        name: (match_summary.status, match_summary.score)
        for name, match_summary in summaries.items()
    } == EXPECTED_STATUS_AND_SCORE
    scoreboard = Scoreboard(Settings())
    loader = MatchLoader(pool)
    for listing in pool.listings:
        summary = summaries[listing.fixture.match]
        for match in loader.load(listing), load_stored_match(runner.store, summary):
            assert list(scoreboard.match_views(match)) == [summary]


def test_league_study_gives_same_table_as_engine(pool):
    rows = MemoryRunner(ProcessorRegistry()).apply(RECORDS).final()["league/c/table"]["rows"]
    (season,) = load_league_seasons(pool, "ranks")
    expected = [("Ayr", 4), ("Derby", 3), ("Crewe", 1), ("Bury", 0)]
    assert [(row["team"], row["points"]) for row in rows] == expected
    assert [(row.team, row.points) for row in season.compute_standings()] == expected


def test_gateway_reports_include_matches_with_overrides(tmp_path):
    with GatewayProcess(tmp_path, "serve") as gateway:
        gateway.post(RECORDS)
        debrief = gateway.get("/api/report/debrief", competition="c", match="manual", format="json")
        scout = gateway.get("/api/report/scout", competition="c", team="Ayr", format="json")
        team = gateway.get("/api/team", competition="c", team="Ayr")
    assert debrief["title"] == "Ayr 1–0 Bury"
    assert "2 matches" in scout["subtitle"]
    assert team["matches"] == ["manual", "corrected"]
