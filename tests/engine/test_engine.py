import gc
import weakref
from datetime import timedelta

import pytest
from msgspec.structs import replace

from harness.samples import (
    KICKOFF,
    compute_batch_views,
    flatten_matches,
    load_simulated_matches,
    load_simulated_season,
    make_action,
    make_deletion,
    make_fixture,
    make_goal,
    make_result,
    replace_competition,
)
from pitchwire.engine import ProcessorRegistry, engine, match_cache
from pitchwire.processors.summary.processors import Live, Overview, Scoreboard
from pitchwire.testing import MemoryRunner, assert_same, final_views

SUMMARY_CHANNEL = "match/league/m1/summary"
COMPETITION = load_simulated_season()[0].fixture.competition
TEAM = load_simulated_season()[0].fixture.home


BASIC_REGISTRY = ProcessorRegistry([Live, Scoreboard, Overview])


def make_finished_match(number):
    match_fields = {"match": f"m{number}"}
    kickoff = KICKOFF + timedelta(days=number)
    return [
        make_fixture(kickoff=kickoff, **match_fields),
        make_goal(70, **match_fields),
        make_result(1, 0, **match_fields),
    ]


def test_records_without_fixture_are_listed_as_pending():
    runner = MemoryRunner(BASIC_REGISTRY).apply([make_goal(5)])
    assert list(runner.final()) == ["competition/league"]
    assert runner.final()["competition/league"]["waiting_for_fixture"] == ["m1"]
    assert runner.apply([make_fixture()]).final()[SUMMARY_CHANNEL]["score"] == [1, 0]


def test_duplicate_is_neither_stored_nor_published():
    runner = MemoryRunner(BASIC_REGISTRY).apply(make_finished_match(1))
    batch = runner.engine.apply(make_finished_match(1))
    assert (batch.accepted, batch.updates) == ({}, [])


def test_only_revisions_are_flagged_as_corrections():
    runner = MemoryRunner(BASIC_REGISTRY).apply([make_fixture()]).apply([make_goal(5)])
    assert not any(update.correction for update in runner.updates)
    updates = runner.engine.apply([make_deletion(make_goal(5))]).updates
    assert {update.correction for update in updates} == {True}


def test_official_score_takes_precedence_and_mismatch_is_flagged():
    summary = (
        MemoryRunner(BASIC_REGISTRY)
        .apply([make_fixture(), make_goal(5), make_result(2, 0)])
        .final()[SUMMARY_CHANNEL]
    )
    assert summary["score"] == [2, 0]
    assert summary["counted"] == [1, 0]
    assert summary["scores_differ"] is True


def test_deleting_fixture_withdraws_its_views():
    runner = MemoryRunner(BASIC_REGISTRY).apply([make_fixture()])
    assert runner.apply([make_deletion(make_fixture())]).final() == {}


def test_correction_reloads_finished_match():
    runner = MemoryRunner(BASIC_REGISTRY)
    for number in range(1, 12):
        runner.apply(make_finished_match(number))
    loaded_keys = []
    read_records = runner.store.read_records
    runner.store.read_records = lambda *key: loaded_keys.append(key) or read_records(*key)
    runner.apply([replace(make_goal(70), side="away", revision=1)])
    assert loaded_keys == [("league", "m1")]
    assert runner.final()[SUMMARY_CHANNEL]["counted"] == [0, 1]


def test_complete_season_is_evicted_after_inactivity(monkeypatch):
    monkeypatch.setattr(engine, "_MAX_IDLE_AFTER_SEASON", 5)
    runner = MemoryRunner(BASIC_REGISTRY).apply(make_finished_match(1))
    original_engine = runner.engine.load_competition("league")
    runner.final()
    for second in range(8):
        runner.apply(replace_competition([make_action(second)], "other"))
    assert runner.engine.load_competition("league") is not original_engine
    assert (
        runner.apply([make_deletion(make_result(1, 0))]).final()[SUMMARY_CHANNEL]["status"]
        == "live"
    )


def test_competition_rejects_matches_over_limit(monkeypatch):
    monkeypatch.setattr(match_cache, "MAX_MATCHES", 1)
    runner = MemoryRunner(BASIC_REGISTRY).apply([make_fixture(), make_fixture(match="m2")])
    assert [rejection.reason for rejection in runner.rejected] == [
        "a competition is limited to 1 matches"
    ]


def test_past_seasons_are_recomputed_one_at_a_time():
    runner = MemoryRunner(ProcessorRegistry([Overview]))
    for name in "abc":
        runner.apply(replace_competition(make_finished_match(1), name)).final()
    runner.suite = BASIC_REGISTRY
    runner.restart()
    max_open_count = 0
    while not runner.engine.is_up_to_date:
        runner.store.write(runner.engine.run_next_task())
        max_open_count = max(max_open_count, len(runner.engine._cache))
    assert max_open_count == 1
    assert {f"match/{name}/m1/summary" for name in "abc"} <= runner.current().keys()


def test_competition_cache_is_bounded_and_retains_live_ones(monkeypatch):
    records = [
        make_fixture(),
        make_action(1),
        *(make_fixture(competition=f"c{n}") for n in range(40)),
    ]
    expected = final_views(ProcessorRegistry(), records)
    monkeypatch.setattr(engine, "MAX_CACHED_COMPETITIONS", 8)
    runner = MemoryRunner(ProcessorRegistry()).apply(records[:2])
    live_engine = runner.engine.load_competition("league")
    assert len(runner.apply(records[2:]).engine._cache) <= 8
    assert runner.final() == expected
    assert len(runner.engine._cache) <= 8
    assert runner.engine.load_competition("league") is live_engine


def test_past_seasons_are_evicted_despite_pending_tasks(monkeypatch):
    seasons = [
        replace_competition([*make_finished_match(1), *make_finished_match(2)], name)
        for name in "abcde"
    ]
    expected = final_views(ProcessorRegistry(), [record for season in seasons for record in season])
    monkeypatch.setattr(engine, "_MAX_IDLE_AFTER_SEASON", 5)
    runner = MemoryRunner(ProcessorRegistry())
    assert max(len(runner.apply(season).engine._cache) for season in seasons) == 2
    assert runner.final() == expected


def track_match_view_calls(runner):
    """Return a list that collects (processor name, match id) for each `match_views` call."""
    calls = []
    for processor in runner.engine._get_or_create_engine(COMPETITION)._processors.all_processors:

        def record_call(
            match,
            original_method=processor.match_views,
        ):
            calls.append((type(original_method.__self__).__name__, match.id))
            return original_method(match)

        processor.match_views = record_call
    return calls


@pytest.fixture
def live_season():
    """A runner with five finished matches and half of a sixth, and those matches' records."""
    *finished_matches, live_match = load_simulated_matches(6, TEAM)
    runner = MemoryRunner(ProcessorRegistry()).apply(
        [*flatten_matches(finished_matches), *live_match[:500]]
    )
    runner.final()
    return runner, finished_matches, live_match


def test_restart_recomputes_only_live_matches(live_season):
    runner, _, live_match = live_season
    runner.apply(live_match[500:600]).restart()
    calls = track_match_view_calls(runner)
    views = runner.apply(live_match[600:]).final()
    assert {match for _, match in calls} == {live_match[0].match}
    assert_same(views, compute_batch_views(flatten_matches(load_simulated_matches(6, TEAM))))


def test_restore_blocks_neither_writes_nor_other_competitions(live_season):
    runner, _, live_match = live_season
    live_channel = f"match/{COMPETITION}/{live_match[0].match}/live"
    previous_count = runner.current()[live_channel]["actions"]
    runner.store._db.execute("DELETE FROM summaries")  # So that the restore takes several steps.
    runner.restart()
    views = runner.apply([*live_match[500:510], make_fixture(), make_goal(5)]).current()
    assert views[SUMMARY_CHANNEL]["score"] == [1, 0]
    assert views[live_channel]["actions"] == previous_count
    assert live_match[509] in runner.store.read_records(COMPETITION, live_match[0].match)
    step_count = 0
    while runner.engine.has_pending_records:
        runner.settle_once()
        step_count += 1
    assert step_count > 3
    assert runner.current()[live_channel]["actions"] > previous_count


@pytest.mark.parametrize("restart_count", [0, 1, 2])
def test_early_correction_reruns_only_dependent_processors(live_season, restart_count):
    runner, finished_matches, live_match = live_season
    deleted_pass = next(
        record for record in finished_matches[0][200:] if getattr(record, "type", "") == "pass"
    )
    if restart_count:
        runner.restart()
    calls = track_match_view_calls(runner)
    runner.apply([make_deletion(deleted_pass)])
    if restart_count == 2:
        runner.restart()
    views = runner.final()
    assert_same(
        views,
        compute_batch_views(
            [*flatten_matches(finished_matches), *live_match[:500], make_deletion(deleted_pass)]
        ),
    )
    rerun_processors = {name for name, match in calls if match == finished_matches[-1][0].match}
    if restart_count < 2:  # The second restart discards the tracked processors.
        assert "Style" in rerun_processors
        assert "Scoreboard" not in rerun_processors


def test_competition_is_freed_without_cyclic_gc(live_season):
    """The commands rarely run the cyclic GC, so a cycle would retain every past season."""
    runner = live_season[0]
    processors = runner.engine.load_competition(COMPETITION)._processors.all_processors
    cached_values = [
        value for processor in processors for value in getattr(processor, "_learners", {}).values()
    ]
    weak_references = [*map(weakref.ref, [*processors, *cached_values])]
    assert cached_values
    gc.disable()
    try:
        del processors, cached_values
        runner.restart()
        assert [reference() for reference in weak_references if reference()] == []
    finally:
        gc.enable()
