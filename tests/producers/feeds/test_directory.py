import gzip
import json
import os
import random
import shutil
import threading
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from harness.samples import make_fixture, make_reported_goal
from harness.services import wait_until
from pitchwire import wire
from pitchwire.engine import ProcessorRegistry
from pitchwire.errors import PitchwireError
from pitchwire.producers.feeds import directory_snapshot
from pitchwire.producers.feeds.directory import DirectoryFeed
from pitchwire.producers.gateway_client import GatewayRejectedError
from pitchwire.producers.pool import Pool
from pitchwire.records import Action, Clock, Fixture, Goal, Lineup, Substitution
from pitchwire.state.ledger import Ledger
from pitchwire.testing import MemoryRunner, assert_same, final_views
from tests.fuzz.seeds import create_statsbomb_seeds
from tests.support.feeds import MemoryDestination
from tests.support.providers import make_ma3_feed, make_opta_event, write_json_file


class DirectoryFeedHarness:
    """A watched directory, its feed, and the records that the feed has sent."""

    def __init__(self, root):
        self.directory = root / "in"
        self.state_directory = root / "state"
        self.file = root / "in/ma3.json"
        self.directory.mkdir()
        self.sink = MemoryDestination()
        self.warnings = []
        self.restart()

    def restart(self):
        self.session = self.sink.create_session(
            self.warnings.append, self.state_directory / "records"
        )
        self.feed = DirectoryFeed(
            self.directory, self.session, self.warnings.append, self.state_directory
        )
        self.feed.start()

    def deliver(self, content, file=None):
        """Overwrite `file` with `content`, poll, and return the newly sent actions."""
        previous_count = len(self.sink.records)
        text = content if isinstance(content, bytes) else json.dumps(content).encode()
        (file or self.file).write_bytes(text)
        self.feed.poll()
        return [
            record for record in self.sink.records[previous_count:] if isinstance(record, Action)
        ]

    def collect_effective_actions(self):
        ledger = Ledger()
        ledger.add_records(record for record in self.sink.records if isinstance(record, Action))
        return {replace(action, revision=0) for action in ledger.list_effective_records()}

    def list_action_ids(self):
        return sorted(action.id for action in self.collect_effective_actions())


@pytest.fixture
def harness(tmp_path):
    return DirectoryFeedHarness(tmp_path)


def make_pass_feed(*event_ids):
    return make_ma3_feed([make_opta_event(event_id, 1, f"{event_id}:00") for event_id in event_ids])


def test_feed_sends_only_changed_records(harness):
    initial_actions = harness.deliver(make_pass_feed(1, 2, 3))
    changes = harness.deliver(
        make_ma3_feed(
            [
                make_opta_event(1, 1, "1:00"),
                make_opta_event(2, 1, "2:05"),
                make_opta_event(4, 1, "4:00"),
            ]
        )
    )
    assert [(action.id, action.deleted) for action in changes] == [
        ("2", False),
        ("4", False),
        ("3", True),
    ]
    assert changes[0].revision > initial_actions[0].revision


def test_lineups_and_substitutions_are_revised_without_actions(harness):
    def deliver_lineup(player, substitution_minutes):
        feed = make_ma3_feed([])
        feed["liveData"]["lineUp"] = [{"contestantId": "h", "player": [{"playerId": player}]}]
        substitution = {"contestantId": "h", "periodId": 2, "playerOffId": player}
        feed["liveData"]["substitute"] = [
            substitution | {"timeMin": minute} for minute in substitution_minutes
        ]
        previous_count = len(harness.sink.records)
        harness.deliver(feed)
        return harness.sink.records[previous_count:]

    deliver_lineup("p1", [60])
    (substitution,) = deliver_lineup("p1", [62])
    assert (type(substitution), substitution.seconds) == (Substitution, 960)
    harness.restart()
    deliver_lineup("p2", [])
    ledger = Ledger()
    ledger.add_records(
        record for record in harness.sink.records if isinstance(record, Lineup | Substitution)
    )
    (lineup,) = ledger.list_effective_records()
    assert lineup.starters[0].player_id == "p2"


def test_growing_action_table_has_no_full_time_clock(harness):
    rows = "period,seconds,side,team,type,result\n1,9,home,A,0,1\n2,2710,away,B,0,1\n"
    harness.deliver(rows.encode(), harness.directory / "tags.csv")
    assert [record.period for record in harness.sink.records if isinstance(record, Clock)] == [1]


@pytest.mark.parametrize("restart", [False, True])
def test_partially_written_file_deletes_no_records(harness, restart):
    harness.deliver(make_pass_feed(1, 2, 3))
    text = json.dumps(make_pass_feed(1, 2, 3, 4)).encode()
    for content in [*(text[:length] for length in range(0, len(text), 53)), make_ma3_feed([])]:
        harness.deliver(content)
        if restart:
            harness.restart()
        assert harness.list_action_ids() == ["1", "2", "3"]
    assert [action.id for action in harness.deliver(text)] == ["4"]


def test_partially_written_jsonl_deletes_no_records(harness, tmp_path):
    records = list(Pool(write_json_file(tmp_path / "m.json", make_pass_feed(1, 2, 3))).records())
    text = wire.encode_lines(records)
    file = harness.directory / "records.jsonl"
    harness.deliver(text, file)
    for length in [
        *range(0, len(text), 37),
        *(index + 1 for index, byte in enumerate(text) if byte == 10),
    ]:
        harness.deliver(text[:length], file)
        assert harness.list_action_ids() == ["1", "2", "3"]
    harness.deliver(
        wire.encode_lines(record for record in records if getattr(record, "id", "") != "2"), file
    )
    assert harness.list_action_ids() == ["1", "3"]


def test_removed_and_temporary_files_change_no_records(harness):
    harness.deliver(make_pass_feed(1, 2))
    harness.file.unlink()
    assert not harness.deliver(make_pass_feed(1), harness.directory / "ma3.json.tmp")
    harness.restart()
    assert harness.list_action_ids() == ["1", "2"]


def test_restart_sends_deletions_made_during_downtime(harness):
    harness.deliver(make_pass_feed(1, 2))
    write_json_file(harness.file, make_pass_feed(2, 3))
    harness.restart()
    assert harness.list_action_ids() == ["2", "3"]


def test_crash_before_delivery_loses_no_records(harness, monkeypatch):
    def raise_send_error(records):
        if records:
            raise GatewayRejectedError("down")

    harness.deliver(make_pass_feed(1, 2))
    with monkeypatch.context() as patch:
        patch.setattr(harness.sink, "send", raise_send_error)
        with pytest.raises(PitchwireError):
            harness.deliver(make_pass_feed(2, 3))
    harness.restart()
    assert harness.list_action_ids() == ["2", "3"]


def test_revisions_increase_after_state_loss(harness):
    harness.deliver(make_pass_feed(1))
    harness.deliver(make_ma3_feed([make_opta_event(1, 1, "9:00")]))
    shutil.rmtree(harness.state_directory)
    time.sleep(0.005)
    write_json_file(harness.file, make_pass_feed(1))
    harness.restart()
    assert [action.seconds for action in harness.collect_effective_actions()] == [60]


def test_unreadable_file_is_reported_once_without_stopping_feed(harness):
    harness.deliver({"matchInfo": {"date": "soon"}}, harness.directory / "bad.json")
    harness.deliver(make_pass_feed(1))
    (warning,) = harness.warnings
    assert warning.startswith(str(harness.directory / "bad.json"))
    assert harness.list_action_ids() == ["1"]


def test_watch_loop_detects_file_change(harness):
    stop_event = threading.Event()
    thread = threading.Thread(target=harness.feed.watch, args=[stop_event])
    thread.start()
    write_json_file(harness.file, make_pass_feed(1))
    try:
        wait_until(harness.list_action_ids, 30)
    finally:
        stop_event.set()
        thread.join()
    assert harness.list_action_ids() == ["1"]


def get_stored_ids(harness, record_type=Action):
    return sorted(record.id for record in harness.sink.list_effective_records(record_type))


def make_other_match(match_id):
    content = make_pass_feed(7)
    content["matchInfo"]["id"] = match_id
    return content


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("is_old_removed", [False, True])
@pytest.mark.parametrize("names", [("f-9.json", "f-10.json"), ("f-live.json", "f-final.json")])
def test_renamed_version_supersedes_old_file(harness, names, is_old_removed, restart):
    old_path, new_path = (harness.directory / name for name in names)
    harness.deliver(make_pass_feed(1, 2), old_path)
    if is_old_removed:
        old_path.unlink()
    time.sleep(0.02)  # File times have the resolution of the kernel's tick.
    write_json_file(new_path, make_pass_feed(1))
    (harness.restart if restart else harness.feed.poll)()
    assert harness.list_action_ids() == ["1"]


def test_late_match_list_moves_events_out_of_undated_competition(harness, data):
    def get_competitions(record_type):
        return {record.competition for record in harness.sink.list_effective_records(record_type)}

    contents = create_statsbomb_seeds()[1]
    for name, expected in (("7581.json", "statsbomb"), ("matches.json", "world-cup-2018")):
        harness.deliver(contents[name].encode(), harness.directory / name)
        assert get_competitions(Fixture) == get_competitions(Action) == {expected}


def test_removed_file_with_later_event_is_superseded(harness):
    goal = make_opta_event(2, 16, lastModified="2024-03-02T15:30:00Z")
    harness.deliver(make_ma3_feed([make_opta_event(1, 1), goal]), harness.directory / "f-9.json")
    harness.deliver(make_pass_feed(1), harness.directory / "f-10.json")
    (harness.directory / "f-9.json").unlink()
    harness.feed.poll()
    assert harness.list_action_ids() == ["1"]
    assert [path.name for path in harness.state_directory.rglob("f-*")] == ["f-10.json"]


def test_removed_lineup_file_is_read_while_its_match_is_delivered(harness):
    lineup = make_ma3_feed([])
    lineup["liveData"]["lineUp"] = [{"contestantId": "h", "player": [{"playerId": "p1"}]}]
    harness.deliver(lineup, harness.directory / "ma1.json")
    (harness.directory / "ma1.json").unlink()
    harness.deliver(make_other_match("m2"), harness.directory / "other.json")
    harness.deliver(make_pass_feed(1))
    assert len(harness.sink.list_effective_records(Lineup)) == 1


def test_file_without_teams_is_read_with_removed_companion_and_superseded(harness):
    harness.deliver(make_ma3_feed([]), harness.directory / "ma1.json")
    (harness.directory / "ma1.json").unlink()
    for name, content in {"f-9.json": make_pass_feed(1, 2), "f-10.json": make_pass_feed(1)}.items():
        del content["matchInfo"]["contestant"]
        harness.deliver(content, harness.directory / name)
        (harness.directory / name).unlink()
    assert harness.list_action_ids() == ["1"]


def test_removed_increments_of_records_are_kept(harness):
    for index, record in enumerate(
        [make_fixture(), make_reported_goal(10), make_reported_goal(20)]
    ):
        harness.deliver(wire.encode_lines([record]), harness.directory / f"{index}.jsonl")
        (harness.directory / f"{index}.jsonl").unlink()
        harness.feed.poll()
    assert get_stored_ids(harness, Goal) == ["g10", "g20"]


def test_removed_files_are_not_read_and_expire(harness, monkeypatch):
    for index in range(4):
        harness.deliver(make_other_match(f"m{index}"), harness.directory / f"{index}.json")
        (harness.directory / f"{index}.json").unlink()
    harness.deliver(make_other_match("last"))
    assert [path.name for path in (harness.state_directory / "files").iterdir()] == ["ma3.json"]
    monkeypatch.setattr(directory_snapshot, "RETENTION_SECONDS", 0)
    harness.restart()
    assert not any((harness.state_directory / "removed").iterdir())
    assert len(get_stored_ids(harness)) == 5


def test_deleting_last_line_withdraws_goal_once_file_is_stable(harness, monkeypatch):
    path = harness.directory / "records.jsonl"
    harness.deliver(wire.encode_lines([make_fixture(), make_reported_goal(10)]), path)
    harness.deliver(wire.encode_lines([make_fixture()]), path)
    assert get_stored_ids(harness, Goal) == ["g10"]
    monkeypatch.setattr(directory_snapshot, "SETTLE_SECONDS", 0)
    harness.feed.poll()
    assert get_stored_ids(harness, Goal) == []


def test_single_pass_accepts_file_shortened_long_ago(harness):
    path = harness.directory / "records.jsonl"
    harness.deliver(wire.encode_lines([make_fixture(), make_reported_goal(10)]), path)
    path.write_bytes(wire.encode_lines([make_fixture()]))
    os.utime(path, (time.time() - 60,) * 2)
    harness.restart()
    assert get_stored_ids(harness, Goal) == []


def test_unknown_xml_encoding_is_reported_without_stopping_feed(harness):
    harness.deliver(b'<?xml version="1.0" encoding="nope"?><Games/>', harness.directory / "bad.xml")
    harness.deliver(make_pass_feed(1))
    assert harness.list_action_ids() == ["1"]
    assert harness.feed.incomplete_files == [
        f"{harness.directory / 'bad.xml'}: unknown encoding: nope"
    ]


def test_poll_discards_failure_of_removed_file(harness):
    harness.deliver({"matchInfo": {"date": "soon"}})
    assert len(harness.feed.failures) == 1
    harness.file.unlink()
    harness.feed.poll()
    assert harness.feed.failures == []


def test_status_reports_unreadable_file_until_it_is_removed(harness):
    harness.deliver(make_pass_feed(1))
    harness.deliver({"matchInfo": {"date": "SECRET"}}, harness.directory / "bad.json")
    for _ in range(2):
        harness.restart()
        harness.session.status.flush()
        (harness.directory / "bad.json").unlink(missing_ok=True)
    assert [status.error for status in harness.sink.statuses] == [
        "unreadable files: 1; the feed's log names them",
        None,
    ]


@pytest.mark.parametrize("is_file_removed", [False, True])
def test_restart_does_not_resend_dropped_competition(harness, is_file_removed):
    harness.deliver(make_pass_feed(1))
    if is_file_removed:
        harness.file.unlink()
    harness.sink.drop_all()
    harness.session.reconciler.reconcile()
    harness.restart()
    assert harness.sink.export_records() == []


def test_change_after_drop_resends_only_delivered_matches(harness):
    harness.deliver(make_other_match("old"), harness.directory / "old.json")
    (harness.directory / "old.json").unlink()
    harness.deliver(make_pass_feed(1))
    harness.session.reconciler.reconcile()
    harness.sink.drop_all()
    harness.deliver(make_pass_feed(1, 2))
    harness.session.reconciler.reconcile()
    assert get_stored_ids(harness) == ["1", "2"]
    assert {match for _, match in harness.sink.chunks} == {"", "m1"}


operation_strategy = st.sampled_from(
    ["back up", "restore", "empty", "lose state", "restart", "reconcile"]
)


@given(st.lists(st.sets(st.integers(1, 5)) | operation_strategy, max_size=10))
def test_store_converges_after_any_sequence_of_failures(tmp_path_factory, steps):
    harness = DirectoryFeedHarness(tmp_path_factory.mktemp("watch"))
    backup = []
    expected_ids = {0}
    harness.deliver(make_pass_feed(0))
    for step in steps:
        time.sleep(0.002)  # Revisions are milliseconds.
        if isinstance(step, set):
            expected_ids = {0, *step}
            harness.deliver(make_pass_feed(*expected_ids))
        elif step == "back up":
            backup = harness.sink.export_records()
        elif step in ("restore", "empty"):
            harness.sink.restore_backup(backup if step == "restore" else [])
        elif step == "reconcile":
            harness.session.reconciler.reconcile()
        else:
            if step == "lose state":
                shutil.rmtree(harness.state_directory)
            harness.restart()
    for _ in range(2):
        harness.session.reconciler.reconcile()
    assert get_stored_ids(harness) == sorted(map(str, expected_ids))


version_strategy = st.dictionaries(st.integers(1, 6), st.sampled_from([1, 12, 16, 43, 84]))


@given(st.lists(st.tuples(version_strategy, st.booleans()), min_size=1, max_size=4))
def test_any_edit_history_converges_to_final_file(tmp_path_factory, history):
    harness = DirectoryFeedHarness(tmp_path_factory.mktemp("watch"))
    for version, restart in history:
        harness.deliver(
            make_ma3_feed(
                [
                    make_opta_event(0, 1),
                    *(make_opta_event(event_id, type_id) for event_id, type_id in version.items()),
                ]
            )
        )
        if restart:
            harness.restart()
    expected_actions = {
        record for record in Pool(harness.directory).records() if isinstance(record, Action)
    }
    assert harness.collect_effective_actions() == expected_actions


def test_real_match_fed_live_converges_to_batch_views(harness, data):
    path = data / "providers/statsperform/statsperform_event_ma3.json.gz"
    final_content = json.loads(gzip.decompress(path.read_bytes()))
    rng = random.Random(8)
    events = final_content["liveData"]["event"]
    goal = next(raw_event for raw_event in events if raw_event["typeId"] == 16) | {
        "id": 1,
        "timeMin": 50,
    }
    events.insert(900, goal)
    runner = MemoryRunner(ProcessorRegistry())
    scores = []

    def deliver_and_apply(content):
        harness.deliver(content)
        views = runner.apply(harness.sink.records).final()
        harness.sink.records.clear()
        scores.extend(view["counted"] for name, view in views.items() if name.endswith("summary"))
        return views

    for length in range(200, len(events), 250):
        # Simulate a live feed: some coordinates are wrong, and some deletions are still pending.
        live_events = [
            raw_event | {"x": 1.5} if rng.random() < 0.05 else raw_event
            for raw_event in events[:length]
        ]
        live_events = [
            raw_event | {"typeId": 1} if raw_event["typeId"] == 43 else raw_event
            for raw_event in live_events
        ]
        live_content = final_content | {
            "liveData": {"matchDetails": {"matchStatus": "Playing"}, "event": live_events}
        }
        harness.deliver(json.dumps(live_content).encode()[:-999])
        deliver_and_apply(live_content)
        if length == 950:
            harness.restart()
    deliver_and_apply(final_content)
    events[900] = goal | {"typeId": 84}
    views = deliver_and_apply(final_content)
    assert scores[-2:] == [[3, 1], [2, 1]]
    assert_same(views, final_views(ProcessorRegistry(), list(Pool(harness.directory).records())))
