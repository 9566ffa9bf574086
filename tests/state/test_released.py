"""Files written by earlier releases still load. `released/README.md` describes their creation."""

import json
import sys
from contextlib import closing

import msgspec
import pytest

from harness.samples import compute_batch_views
from harness.services import wait_until
from harness.stack import GatewayProcess, wait_for_views
from pitchwire.alerts.notifier_state import NotifierState
from pitchwire.analytics.tactics.catalogue import Catalogue
from pitchwire.engine import ProcessorRegistry
from pitchwire.state.sqlite import SqliteStore
from pitchwire.testing import MemoryRunner
from pitchwire.wire import decode_lines, encode_record
from tests.support.json_assertions import assert_contains
from tests.support.released import read_released_file
from tests.support.stores import read_stored_records

RECORDS, REJECTED_LINES = decode_lines(read_released_file("records.jsonl"))
# The stores have matches in play that were last written long ago, which a gateway would close.
NO_TIMEOUT_COMMAND = (
    sys.executable,
    "-c",
    "from pitchwire.cli import main\n"
    "from pitchwire.dashboards.overrides import feed_timeouts\n"
    "feed_timeouts.INACTIVITY_TIMEOUT *= 1e6\n"
    "main()",
)


def assert_store_contents(store):
    """Assert the 0.1.0 data. Its views used a non-default α, so recomputation is detectable."""
    stored_records = read_stored_records(store)
    assert sorted(map(encode_record, stored_records)) == sorted(map(encode_record, RECORDS))
    assert len(REJECTED_LINES) == store.read_rejections(1)[0] == 1
    assert b'"alpha":0.25' in store.read_competition_views("released")["league/released/curves"]


def assert_gateway_responses(gateway):
    wait_for_views(gateway.fetch_views, compute_batch_views(RECORDS))
    graphics_state = gateway.get("/api/graphics")
    assert graphics_state["on_air"]["match"] == "r1-2"
    assert graphics_state["frozen"] is True
    assert graphics_state["theme"] == "light"
    frame = gateway.get("/api/graphics/frame")["rows"]
    assert frame["score-bug"][0]["home_short"] == "OLD"
    assert all(frame[graphic] for graphic in graphics_state["shown"])
    (correction,) = gateway.get("/api/corrections", competition="released", match="r1-1")
    assert correction["withdrawn"]


def has_summaries(store):
    return any(map(store.read_summaries, store.list_competitions()))


@pytest.mark.parametrize("file_name", ["pitchwire.db", "pitchwire-0.2.0.db"])
def test_released_sqlite_store_gains_summaries_in_background_tasks(tmp_path, file_name):
    (tmp_path / "pitchwire.db").write_bytes(read_released_file(file_name))
    runner = MemoryRunner(ProcessorRegistry())
    with closing(SqliteStore(tmp_path / "pitchwire.db")) as runner.store:
        assert not has_summaries(runner.store)
        runner.restart()
        views = runner.final()
        expected_keys = {
            (view["competition"], view["match"])
            for channel, view in views.items()
            if channel.endswith("/summary") and view["status"] not in ("live", "break")
        }
        assert expected_keys
        assert expected_keys == {
            (name, match_id)
            for name in runner.store.list_competitions()
            for match_id in runner.store.read_summaries(name)
        }


def test_released_sqlite_store_loads(tmp_path):
    (tmp_path / "pitchwire.db").write_bytes(read_released_file("pitchwire.db"))
    store = SqliteStore(tmp_path / "pitchwire.db")
    assert_store_contents(store)
    store.close()
    with GatewayProcess(tmp_path, "serve", program=NO_TIMEOUT_COMMAND) as gateway:
        assert_gateway_responses(gateway)


def restore_redis_dump(stack, file_name):
    for key, dump in msgspec.msgpack.decode(read_released_file(file_name)).items():
        stack.store.client.restore(stack.store.prefix + key, 0, dump)
    client = stack.store.client
    for key in client.keys(f"{stack.store.prefix}partition:*"):  # Offsets are keyed by topic.
        for topic in set(client.hkeys(key)) - {b"token"}:
            renamed_topic = stack.cluster.namespace.encode() + topic[topic.index(b".") :]
            client.hset(key, renamed_topic, client.hget(key, topic))
            client.hdel(key, topic)


@pytest.mark.kafka
def test_released_redis_store_loads(stack):
    restore_redis_dump(stack, "redis.msgpack")
    assert_store_contents(stack.store)
    stack.start_worker()
    assert_gateway_responses(stack.start_gateway(program=NO_TIMEOUT_COMMAND))
    wait_until(lambda: has_summaries(stack.store))


def test_released_catalogue_round_trips(tmp_path):
    (tmp_path / "catalogue.json").write_bytes(read_released_file("catalogue.json"))
    catalogue = Catalogue.load(tmp_path / "catalogue.json")
    assert_contains(
        json.loads(msgspec.json.encode(catalogue)), json.loads(read_released_file("catalogue.json"))
    )


def assert_state_is_restored(gateway, records, responses_file_name):
    """Compare the gateway's responses with those that 0.2.0 gave from the same store."""
    expected = json.loads(read_released_file(responses_file_name))
    assert len(records) == expected["record_count"]
    wait_for_views(gateway.fetch_views, compute_batch_views(records))
    assert_contains(gateway.get("/api/desk"), expected["desk"], approximate=True)
    assert_contains(gateway.get("/api/graphics"), expected["graphics"], approximate=True)
    # A goal was added after the freeze, so the records alone cannot reproduce these rows.
    assert_contains(gateway.get("/api/graphics/frame")["rows"], expected["rows"], approximate=True)
    for expected_score in expected["scores_after_undo"]:
        gateway.http.post("/api/desk/undo").raise_for_status()
        wait_until(lambda: not gateway.get("/api/desk")["pending"])
        assert gateway.get("/api/desk")["score"] == expected_score


def test_sqlite_store_of_0_2_0_restores_overrides_frozen_scene_and_undo(tmp_path):
    (tmp_path / "pitchwire.db").write_bytes(read_released_file("pitchwire-0.2.0.db"))
    store = SqliteStore(tmp_path / "pitchwire.db")
    records = read_stored_records(store)
    store.close()
    with GatewayProcess(tmp_path, "serve", program=NO_TIMEOUT_COMMAND) as gateway:
        assert_state_is_restored(gateway, records, "sqlite-responses-0.2.0.json")


@pytest.mark.kafka
def test_redis_store_of_0_2_0_restores_overrides_frozen_scene_and_undo(stack):
    restore_redis_dump(stack, "redis-0.2.0.msgpack")
    records = read_stored_records(stack.store)
    stack.start_worker()
    assert_state_is_restored(
        stack.start_gateway(program=NO_TIMEOUT_COMMAND), records, "redis-responses-0.2.0.json"
    )


def test_notify_state_of_0_2_0_survives_load_and_save(tmp_path):
    state_path = tmp_path / "notify.json"
    state_path.write_bytes(read_released_file("notify-0.2.0.json"))
    expected = json.loads(state_path.read_bytes())
    del expected["version"]
    assert expected["owed"][0]
    assert any(match["incidents"] for match in expected["matches"].values())
    NotifierState.load(state_path).save(state_path)
    assert_contains(json.loads(state_path.read_bytes()), expected, approximate=True)
