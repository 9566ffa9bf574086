"""The behaviour that both stores share."""

import time
import uuid

import pytest

from harness.samples import make_action, make_fixture
from pitchwire.state.batch import HistoryCursor, PlayedChange, ViewProgress, ViewUpdate, WriteBatch
from pitchwire.state.fencing import drop_competition
from pitchwire.state.inputs import Drop
from pitchwire.state.redis import RedisStore
from pitchwire.state.sqlite import SqliteStore
from pitchwire.state.store import Chunk
from pitchwire.wire import Rejection
from tests.support.stores import (
    LAYOUT,
    SUMMARY_CHANNEL,
    TABLE_CHANNEL,
    WRITE_BATCH,
    create_write_function,
)


@pytest.fixture
def redis_store(redis):
    return RedisStore(redis, uuid.uuid4().hex)


@pytest.fixture(params=["sqlite", pytest.param("redis", marks=pytest.mark.kafka)])
def store_and_write(request):
    if request.param == "sqlite":
        store = SqliteStore()
        return store, store.write
    store = request.getfixturevalue("redis_store")
    return store, create_write_function(store)


@pytest.fixture
def filled_store(store_and_write):
    """A store after `WRITE_BATCH` and a batch that adds an action and deletes the table view."""
    store, write = store_and_write
    write(WRITE_BATCH)
    write(WriteBatch({("a/b", "m1"): [make_action(2)]}, [ViewUpdate("a/b", TABLE_CHANNEL, None)]))
    return store


def test_store_reads_records_in_chunks_as_written(filled_store):
    expected = [make_fixture(), make_action(1), make_action(2)]
    assert filled_store.list_matches("a/b") == {"m1": 2}
    assert filled_store.read_records("a/b", "m1") == expected
    assert [chunk.records for chunk in filled_store.read_chunks("a/b", "m1", 1)] == [expected[2:]]


def test_store_counts_updates_and_omits_deleted_view(filled_store):
    assert filled_store.read_head().seq == 3
    assert filled_store.read_competition_views("a/b") == {SUMMARY_CHANNEL: b'{"score": [0, 0]}'}


def test_store_finds_channels_by_pattern(filled_store):
    assert filled_store.find_channels(["**"]) == [SUMMARY_CHANNEL]
    assert filled_store.find_channels(["*/a%2Fb/*/summary"]) == [SUMMARY_CHANNEL]
    assert filled_store.find_channels(["match/other/**"]) == []


def test_store_reads_rejection_count_and_latest_rejections(filled_store):
    assert filled_store.read_rejections(1) == (2, [Rejection("second", "y")])


def test_summary_is_returned_only_until_its_match_has_another_chunk(store_and_write):
    store, write = store_and_write
    key = "a/b", "m1"
    write(WriteBatch({key: [make_fixture()]}, summaries={key: b"first \xff summary"}))
    assert store.read_summaries("a/b") == {
        "m1": (1, pytest.approx(time.time(), abs=60), b"first \xff summary")
    }
    write(WriteBatch({key: [make_action(1)]}))
    assert store.read_summaries("a/b") == {}
    write(WriteBatch(summaries={key: b"second"}))
    assert store.read_summaries("a/b")["m1"].data == b"second"


def test_learned_state_is_replaced_by_name(store_and_write):
    store, write = store_and_write
    write(WriteBatch(learned_state={("a", "x"): b"1", ("a", "é"): b"\xff", ("b", "x"): b"3"}))
    write(WriteBatch(learned_state={("a", "x"): b"4"}))
    assert store.read_learned_state("a") == {"x": b"4", "é": b"\xff"}


def test_changes_and_history_cursors_round_trip(store_and_write):
    store, write = store_and_write
    cursor = HistoryCursor({"a/b": 2}, 1723903200.25)
    write(WriteBatch(changes=[("a/b", PlayedChange("m1", 9.5)), ("c", PlayedChange("m1", 1))]))
    write(WriteBatch(changes=[("a/b", PlayedChange("m2", -7))], history_cursors={"cup": cursor}))
    assert [change[:2] for change in store.read_changes("a/b")] == [("m1", 9.5), ("m2", -7)]
    (latest,) = store.read_changes("a/b", 1)
    assert latest.at == pytest.approx(time.time(), abs=30)
    assert (store.read_changes("a/b", 2), store.read_history_cursors()) == ([], {"cup": cursor})


def test_drop_keeps_only_change_log_and_other_competitions(store_and_write):
    store, write = store_and_write
    write(WRITE_BATCH)
    write(
        WriteBatch(
            {("a/b", "50%/*"): [make_action(2)], ("a", "b"): [make_action(3)]},
            progress={"a": ViewProgress.UP_TO_DATE},
        )
    )
    write(WriteBatch(history_cursors={"a/b": HistoryCursor({"a": 0}, 1.0)}))
    write(WriteBatch(summaries={("a/b", "m1"): b"summary"}, learned_state={("a/b", "x"): b"1"}))
    assert store.measure_size("a/b") > store.measure_size("a") > 0
    if isinstance(store, SqliteStore):
        deletions = store.drop("a/b")
    else:
        drop_competition(store, LAYOUT, Drop("a/b", {"e1/events/0": 3}), 0)
        deletions = [update for _, update in store.read_updates_after(2, 10)]
    assert {(update.channel, update.view) for update in deletions} == {
        (SUMMARY_CHANNEL, None),
        (TABLE_CHANNEL, None),
    }
    assert store.list_competitions() == ["a"]
    assert store.read_history_cursors() == {}
    assert store.measure_size("a/b") == 0
    assert store.list_matches("a/b") == store.read_competition_views("a/b") == {}
    assert store.read_chunks("a/b", "m1") == store.read_chunks("a/b", "50%/*") == []
    assert {change.match for change in store.read_changes("a/b")} == {"", "m1", "50%/*"}
    assert store.read_records("a", "b") == [make_action(3)]


def test_large_view_round_trips(store_and_write):
    store, write = store_and_write
    large_view = str(list(range(5000))).encode()
    write(WriteBatch(updates=[ViewUpdate("a/b", TABLE_CHANNEL, large_view)]))
    assert store.read_competition_views("a/b") == {TABLE_CHANNEL: large_view}


def test_settings_round_trip(store_and_write):
    store, _ = store_and_write
    assert store.read_setting("air") is None
    store.save_setting("air", b"{}")
    assert (store.read_setting("air"), store.list_setting_names()) == (b"{}", ["air"])


def test_format_1_chunk_decodes():
    stored = bytes.fromhex(
        "000000000000f83f785e15cc4d0ac2301006d07d8ff1ad53989442654ee001c485bb902676c8cf48495011ef"
        "5eba7d8bf74392ba8211e5d3fa1e60e0b5bc4293265ac1c8c13dfbc9c535bf81512c0c92f8a4318231d1348f"
        "7419ed72b3331331d103069b9600c6557286817bbb2f187797cf69d75e57b0fd0f07b7a12566"
    )
    assert (Chunk(stored).at, Chunk(stored).records) == (1.5, [make_fixture()])
