"""A replay emits no record earlier than its information was available."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from harness.samples import KICKOFF
from pitchwire.engine import ProcessorRegistry
from pitchwire.errors import PitchwireError
from pitchwire.processors.summary.processors import Scoreboard
from pitchwire.producers.listing import Listing
from pitchwire.producers.replay.chaos import FeedFaultInjector
from pitchwire.producers.replay.playback import Replay
from pitchwire.records import Deduction, Fixture, Result
from pitchwire.stages import Stage
from pitchwire.testing import final_views
from tests.support.formats import make_competition_rules, parse_result_lines

CUP_RECORDS = [
    *parse_result_lines("A 1-0 B", group="A", stage="Groups"),
    *parse_result_lines("C 1-0 D", 1, group="B", stage="Groups"),
    *parse_result_lines("A 1-0 D, C 1-0 B, D 0-0 A, B 0-0 C", 2, stage="Semi-finals"),
    *parse_result_lines("A 1-1 C, C 1-0 A", 6, stage="Final"),
]
CUP_RULES = make_competition_rules(Stage(name="Final", kind="knockout", legs=1), cup=True)


def create_replay(records, *season_records, **options):
    fixtures = [record for record in records if isinstance(record, Fixture)]
    results = [record for record in records if isinstance(record, Result)]
    listings = [
        Listing(fixture, [result for result in results if result.match == fixture.match])
        for fixture in fixtures
    ]
    return Replay(listings, season_records, **options)


def run_replay(replay):
    sent_records = []
    while not replay.finished:
        sent_records += replay.advance(600)
    return sent_records


def count_results_before_fixtures(sent_records):
    """Return, for each fixture, the number of results sent before its first record."""
    counts = {}
    result_count = 0
    for record in sent_records:
        result_count += isinstance(record, Result)
        if isinstance(record, Fixture):
            counts.setdefault(record.match, result_count)
    return [count for _, count in sorted(counts.items())]


def test_knockout_fixture_is_sent_after_deciding_results():
    sent_records = run_replay(create_replay(CUP_RECORDS, CUP_RULES))
    assert count_results_before_fixtures(sent_records) == [0, 0, 2, 2, 2, 2, 6, 7]


def test_split_fixtures_are_sent_after_league_stage():
    records = [
        *parse_result_lines("A 1-0 B, C 1-0 D, A 0-0 C"),
        *parse_result_lines("A 1-0 C, C 1-0 A", 3, stage="Split"),
    ]
    assert count_results_before_fixtures(run_replay(create_replay(records))) == [0, 0, 0, 3, 3]


def test_deduction_is_sent_on_its_date():
    def make_deduction(days):
        day = days and (KICKOFF + timedelta(days=days)).date()
        return Deduction(competition="league", team="A", points=3, id=str(days), on=day)

    deductions = [make_deduction(days) for days in (400, 7, None)]
    sent_records = run_replay(create_replay(parse_result_lines("A 1-0 B, B 1-0 A"), *deductions))
    order = [
        record.match or record.id for record in sent_records if not isinstance(record, Fixture)
    ]
    assert order == ["None", "w0", "7", "w1", "400"]


@pytest.mark.parametrize("status", ["postponed", "cancelled"])
def test_postponement_or_cancellation_is_sent_on_match_date(status):
    records = [*parse_result_lines("A 1-0 B"), *parse_result_lines("B - A", 1, status=status)]
    sent_records = run_replay(create_replay(records))
    assert [record.status for record in sent_records if record.match == "w1"] == [
        "scheduled",
        status,
    ]
    assert replace(sent_records[-1], revision=0) == records[-1]
    for seed in range(30):
        views = final_views(
            ProcessorRegistry([Scoreboard]),
            run_replay(create_replay(records, chaos=FeedFaultInjector(seed))),
        )
        assert views["match/league/w1/summary"]["status"] == status


def test_cup_replay_skips_to_stage_or_unannounced_match():
    replay = create_replay(CUP_RECORDS, CUP_RULES)
    assert replay.describe_state()["stages_ahead"] == ["Groups", "Semi-finals", "Final"]
    for target, expected_count in ({"stage": "semi-finals"}, 2), ({"match": "w6"}, 4):
        replay.skip_to(**target)
        assert sum(isinstance(record, Result) for record in replay.advance(0)) == expected_count
    with pytest.raises(PitchwireError, match=r"round 2 has no upcoming .* the stages are Final"):
        replay.skip_to(round=2)
