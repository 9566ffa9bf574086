"""The `Reconciler`, against an in-memory destination."""

import pytest
from msgspec.structs import replace

from harness.samples import make_action, make_fixture, make_odds, make_reported_goal, make_result
from pitchwire.errors import PitchwireError
from pitchwire.records import Goal, Odds, Result
from pitchwire.revisions import generate_revision
from tests.support.feeds import MemoryDestination


@pytest.fixture
def destination():
    return MemoryDestination()


def start_feed(destination, state_directory, records):
    reconciler = destination.create_session([].append, state_directory).reconciler
    reconciler.send(reconciler.revise_match(records))
    reconciler.reconcile(is_complete=True)
    return reconciler


def get_goal_ids(destination):
    return sorted(goal.id for goal in destination.list_effective_records(Goal))


def test_restart_does_not_resend_stored_records(destination, tmp_path):
    records = [make_fixture(), make_reported_goal(10)]
    for _ in range(2):
        start_feed(destination, tmp_path, records).reconcile()
    assert len(destination.records) == 2


def test_stream_is_resent_after_restore(destination):
    reconciler = destination.create_session([].append).reconciler
    reconciler.append([make_fixture(), make_odds(-1)])
    backup = destination.export_records()
    reconciler.append([*(make_odds(minutes) for minutes in range(1500)), make_result(1, 0)])
    reconciler.reconcile()
    destination.restore_backup(backup)
    destination.records.clear()
    reconciler.reconcile()
    assert len(destination.list_effective_records(Odds)) == 1501
    assert destination.list_effective_records(Result) == [make_result(1, 0)]
    assert len(destination.records) == 1501


def test_restore_is_detected_for_more_matches_than_one_batch(destination):
    reconciler = destination.create_session([].append).reconciler
    reconciler.append([make_fixture(match=str(index)) for index in range(60)])
    reconciler.reconcile()
    destination.restore_backup([])
    reconciler.reconcile()
    assert len(destination.export_records()) == 60


def test_lost_state_withdraws_own_goal_but_not_other_senders(destination, tmp_path):
    start_feed(destination, tmp_path / "old", [make_fixture(), make_reported_goal(10)])
    manual_goal = make_reported_goal(20, by_hand=True, revision=generate_revision())
    destination.store_records([manual_goal, make_reported_goal(30)])
    start_feed(destination, tmp_path / "new", [make_fixture()])
    assert get_goal_ids(destination) == ["g20", "g30"]


def test_feeds_sharing_a_match_keep_each_others_records(destination, tmp_path):
    records_by_feed = {
        "first": [make_reported_goal(10)],
        "second": [make_fixture(), make_reported_goal(20)],
        "third": [make_fixture(source="Opta"), make_action(1)],
    }
    for name in [*records_by_feed, *records_by_feed]:
        start_feed(destination, tmp_path / name, records_by_feed[name]).reconcile()
    assert get_goal_ids(destination) == ["g10", "g20"]


def test_higher_revision_in_store_is_not_overwritten(destination, tmp_path):
    reconciler = start_feed(destination, tmp_path, [make_fixture(), make_reported_goal(10)])
    (goal,) = destination.list_effective_records(Goal)
    destination.store_records([replace(goal, revision=goal.revision + 1, deleted=True)])
    reconciler.reconcile()
    assert get_goal_ids(destination) == []


def test_rejected_record_is_retried_with_backoff(destination, monkeypatch):
    monkeypatch.setattr(destination, "store_records", lambda records: None)
    reconciler = destination.create_session([].append).reconciler
    reconciler.append([make_fixture()])
    for _ in range(20):
        reconciler.reconcile()
    assert len(destination.records) == 5


def test_unreadable_store_gets_saved_records_once(destination, tmp_path, monkeypatch):
    def raise_not_found(competition, cursors):
        raise PitchwireError("HTTP 404")

    records = [make_fixture(), make_reported_goal(10)]
    start_feed(destination, tmp_path, records)
    destination.restore_backup([])
    monkeypatch.setattr(destination, "read_records", raise_not_found)
    start_feed(destination, tmp_path, records).reconcile()
    assert len(destination.export_records()) == 2
