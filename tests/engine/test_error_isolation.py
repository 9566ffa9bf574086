"""An error in one match or competition is listed in `faults`, and affects no other."""

import re
from datetime import timedelta

import pytest

from harness.samples import (
    KICKOFF,
    compute_batch_views,
    make_action,
    make_deletion,
    make_fixture,
    make_goal,
    make_result,
    replace_competition,
)
from pitchwire.engine import ProcessorRegistry
from pitchwire.engine.competition_engine import CompetitionEngine
from pitchwire.engine.error_registry import MatchBuildError
from pitchwire.engine.point_in_time import PointInTimeReader
from pitchwire.engine.processor_timeouts import ProcessorCall
from pitchwire.football.competition.schedule import Schedule
from pitchwire.football.match import Match
from pitchwire.processors.base import Processor
from pitchwire.processors.summary.processors import Scoreboard
from pitchwire.records import Competition
from pitchwire.state.sqlite import SqliteStore
from pitchwire.state.store import StoreUnavailableError
from pitchwire.testing import MemoryRunner, assert_same
from tests.support.faulty_plugins import POISON_PLAYER, SECRET, ActionCounter, inject_build_error

FAULTS_CHANNEL = "competition/league/faults"
POISON_ACTION = make_action(30, player=POISON_PLAYER)
OTHER_MATCH = [make_fixture(match="m2", home="Dale", away="Moor"), make_result(3, 1, match="m2")]


@pytest.fixture(autouse=True)
def build_error(monkeypatch):
    inject_build_error(monkeypatch.setattr)


def create_runner(*processors):
    return MemoryRunner(
        ProcessorRegistry([*processors, Scoreboard] if processors else ()), lenient=True
    )


def get_failing_matches(views, channel=FAULTS_CHANNEL):
    return {
        error["processor"]: error["matches"] for error in views.get(channel, {}).get("faults", [])
    }


def get_score(views, match_id):
    return views[f"match/league/{match_id}/summary"]["score"]


def raise_error(*arguments):
    raise RuntimeError(SECRET)


def test_build_error_freezes_only_its_match_until_record_is_deleted():
    runner = create_runner().apply([make_fixture(), make_goal(5)])
    views = runner.apply([POISON_ACTION, make_goal(40), *OTHER_MATCH]).final()
    assert get_failing_matches(views) == {"MatchBuilder": ["m1"]}
    assert (get_score(views, "m1"), get_score(views, "m2")) == ([1, 0], [3, 1])
    assert runner.store.read_records("league", "m1") == [
        make_fixture(),
        make_goal(5),
        POISON_ACTION,
        make_goal(40),
    ]

    runner.restart()
    assert_same(runner.final(), views)
    expected_views = compute_batch_views(
        [make_fixture(), make_goal(5), make_goal(40), *OTHER_MATCH]
    )
    assert_same(runner.apply([make_deletion(POISON_ACTION)]).final(), expected_views)


def test_table_counts_the_result_of_a_match_that_cannot_be_built():
    views = (
        create_runner()
        .apply([make_fixture(), POISON_ACTION, make_result(2, 0), *OTHER_MATCH])
        .final()
    )
    expected_views = compute_batch_views([make_fixture(), make_result(2, 0), *OTHER_MATCH])
    for channel in ("league/league/table", "competition/league"):
        assert views[channel] == expected_views[channel]
    assert "match/league/m1/summary" not in views


def test_deleting_failing_fixture_withdraws_views_and_error(monkeypatch):
    runner = create_runner().apply([make_fixture(), make_goal(5)])
    with monkeypatch.context() as patch:
        patch.setattr(Match, "_load", raise_error)
        assert get_failing_matches(runner.apply([make_goal(1)]).final()) == {"MatchBuilder": ["m1"]}
    views = runner.apply([make_deletion(make_fixture())]).final()
    assert views == compute_batch_views([make_goal(5), make_goal(1)])


def test_error_in_extending_a_match_falls_back_to_rebuilding_it(monkeypatch, caplog):
    runner = create_runner().apply([make_fixture()])
    monkeypatch.setattr(Match, "extend", raise_error)
    assert_same(
        runner.apply([make_goal(5)]).final(), compute_batch_views([make_fixture(), make_goal(5)])
    )
    assert "cannot update match 'm1' of 'league' in place" in caplog.text


def test_unreadable_stored_records_fail_only_their_match():
    runner = create_runner().apply([make_fixture(), make_goal(5), *OTHER_MATCH])
    runner.final()
    with runner.store._db as database:
        database.execute("UPDATE chunks SET chunk = zeroblob(20) WHERE match = 'm1'")
    runner.restart()
    views = runner.apply([make_goal(9), make_result(4, 1, match="m2", revision=1)]).final()
    assert get_failing_matches(views) == {"MatchBuilder": ["m1"]}
    assert (get_score(views, "m1"), get_score(views, "m2")) == ([1, 0], [4, 1])
    assert runner.store.read_chunks("league", "m1")[-1].records == [make_goal(9)]


def test_store_outage_is_raised_and_not_attributed_to_a_match(monkeypatch):
    def raise_outage(*arguments):
        raise StoreUnavailableError("connection refused")

    runner = create_runner().apply([make_fixture()])
    runner.restart()
    monkeypatch.setattr(SqliteStore, "read_chunks", raise_outage)
    with pytest.raises(StoreUnavailableError):
        runner.apply([make_goal(5)])


def test_build_error_in_history_source_is_listed_until_removed():
    rules = Competition(competition="cup", cup=True, follows=("league",))
    tie = replace_competition(
        [make_fixture(kickoff=KICKOFF + timedelta(days=7)), make_goal(5)], "cup"
    )
    runner = create_runner().apply([make_fixture(), POISON_ACTION, make_result(2, 0)])
    views = runner.apply([rules, *tie]).final()
    assert views["match/cup/m1/summary"]["score"] == [1, 0]
    assert get_failing_matches(views, "competition/cup/faults") == {"MatchBuilder": ["league/m1"]}
    rules_without_sources = Competition(competition="cup", cup=True, follows=(), revision=1)
    assert "competition/cup/faults" not in runner.apply([rules_without_sources]).final()


def test_as_of_query_raises_only_for_failing_match():
    runner = create_runner().apply([make_fixture(), POISON_ACTION, *OTHER_MATCH])
    reader = PointInTimeReader(runner.store, runner.suite, "league")
    with pytest.raises(MatchBuildError, match="match 'm1' of 'league' cannot be built: IndexError"):
        reader.query_views("m1", (1, 10))
    assert "match/league/m2/summary" in reader.query_views("m2")


@pytest.mark.parametrize(
    ("method", "expected_match_ids"),
    [("put_entry", ["m1", "m2"]), ("update", []), ("set_rules", [])],
)
def test_schedule_error_freezes_no_match(monkeypatch, method, expected_match_ids):
    monkeypatch.setattr(Schedule, method, raise_error)
    views = create_runner().apply([make_fixture(), make_goal(5), *OTHER_MATCH]).final()
    assert get_failing_matches(views) == {"Schedule": expected_match_ids}
    assert (get_score(views, "m1"), get_score(views, "m2")) == ([1, 0], [3, 1])


def test_persistent_engine_error_is_retried_only_with_new_records(monkeypatch, caplog):
    runner = create_runner().apply([make_fixture()])
    with monkeypatch.context() as patch:
        patch.setattr(CompetitionEngine, "_finish_step", raise_error)
        for seconds in (5, 6, 7):
            assert get_failing_matches(runner.apply([make_goal(seconds)]).final()) == {"Engine": []}
    assert caplog.text.count("Engine.apply failed on 'league'") == 1
    records = [make_fixture(), *map(make_goal, (5, 6, 7, 8))]
    assert_same(runner.apply([make_goal(8)]).final(), compute_batch_views(records))


@pytest.mark.parametrize(
    ("player", "expected_type"), [("raise", "ConnectionError"), ("exit", "SystemExit")]
)
def test_faults_view_has_exception_type_and_location_but_no_text(player, expected_type, caplog):
    runner = create_runner(ActionCounter)
    views = runner.apply([make_fixture(), make_goal(5, player=player)]).final()
    (error,) = views[FAULTS_CHANNEL]["faults"]
    pattern = rf"{expected_type} in tests\.support\.faulty_plugins\.\S+, line \d+"
    assert re.fullmatch(pattern, error["error"])
    assert not any(SECRET.encode() in (update.view or b"") for update in runner.updates)
    assert SECRET in caplog.text
    assert get_score(views, "m1") == [1, 0]


def test_error_in_a_processor_constructor_disables_only_that_processor(monkeypatch):
    class Empty(Processor):
        pass

    runner = create_runner(Empty)
    monkeypatch.setattr(Empty, "__init__", raise_error)
    views = runner.apply([make_fixture(), make_goal(5)]).final()
    assert (get_failing_matches(views), get_score(views, "m1")) == ({"Empty": []}, [1, 0])


@pytest.mark.parametrize(
    ("timed_out_match_ids", "expected_match_ids"),
    [(["m1", "x"], ["m1"]), (["m1", "x", "y"], [])],
)
def test_timed_out_processor_is_skipped_then_disabled_after_three(
    timed_out_match_ids, expected_match_ids
):
    runner = create_runner(ActionCounter)
    for match_id in timed_out_match_ids:
        call = ProcessorCall("ActionCounter", "match_views", "league", match_id)
        runner.suite.timed_out_calls.append(call)
    views = runner.apply([make_fixture(), *OTHER_MATCH]).final()
    assert get_failing_matches(views) == {"ActionCounter": expected_match_ids}
    assert "match/league/m1/action-count" not in views
    assert ("match/league/m2/action-count" in views) == (len(timed_out_match_ids) < 3)
