"""Kafka as the durable log behind Redis: settings, drops and the backlog."""

from contextlib import closing

import pytest
from kafka import KafkaProducer

from harness.samples import make_action, make_deletion, make_fixture, make_goal, make_odds
from harness.services import wait_until
from pitchwire.state.batch import ViewProgress, WriteBatch
from pitchwire.state.fencing import FencedWriter, drop_competition, save_layout
from pitchwire.streams.backed_store import KafkaBackedStore
from pitchwire.streams.settings_topic import SettingsTopic
from pitchwire.streams.topics import DEFAULT_PARTITION_COUNT, compute_partition
from pitchwire.wire import encode_record
from tests.support.stores import read_snapshot

pytestmark = pytest.mark.kafka

GRAPHICS_STATE_KEY = "graphics/1/desk"


def start_backed_store(stack):
    store = stack.enter_context(closing(KafkaBackedStore(stack.store.url, stack.cluster)))
    store.start_replication()
    return store


def read_published_settings(cluster):
    with closing(SettingsTopic(cluster)) as topic:
        return {name: setting.value for name, setting in topic.read_new_settings()}


def test_backed_store_restores_settings_after_restart_with_empty_redis(stack):
    store = start_backed_store(stack)
    store.save_setting(GRAPHICS_STATE_KEY, b"old")
    assert store.swap_settings(
        {GRAPHICS_STATE_KEY: b"old"}, {GRAPHICS_STATE_KEY: b"new", "presses/1/league/m1": b"undo"}
    )
    assert not store.swap_settings({GRAPHICS_STATE_KEY: b"old"}, {GRAPHICS_STATE_KEY: b"conflict"})
    store.close()
    stack.clear_redis()
    start_backed_store(stack)
    assert stack.store.read_settings("") == {
        GRAPHICS_STATE_KEY: b"new",
        "presses/1/league/m1": b"undo",
    }


def test_backed_store_never_reads_lost_setting_as_missing(stack):
    store = start_backed_store(stack)
    store.save_setting(GRAPHICS_STATE_KEY, b"on air")
    stack.clear_redis()
    assert store.read_setting(GRAPHICS_STATE_KEY) == b"on air"


def test_backed_store_publishes_settings_written_without_kafka(stack):
    stack.store.client.hset(f"{stack.store.prefix}settings", "graphics/1/team/Hill", b"0.2.0")
    stack.store.save_setting(GRAPHICS_STATE_KEY, b"first")
    stack.store.save_setting("graphics/1/hold", b"transient")
    start_backed_store(stack)
    stack.clear_redis()
    stack.store.save_setting(GRAPHICS_STATE_KEY, b"second")
    expected = {GRAPHICS_STATE_KEY: b"second", "graphics/1/team/Hill": b"0.2.0"}
    wait_until(lambda: read_published_settings(stack.cluster) == expected)
    wait_until(lambda: stack.store.read_settings("") == expected)


def test_backed_store_restores_drops_before_first_lease(stack):
    stack.publisher.send([make_fixture()])
    layout, drop = stack.publisher.drop("league")
    save_layout(stack.store, layout)
    drop_competition(
        stack.store, layout, drop, compute_partition("league", DEFAULT_PARTITION_COUNT)
    )
    store = start_backed_store(stack)
    stack.clear_redis()
    assert FencedWriter(store, "fingerprint", layout).acquire_lease(0, bool).drops == {
        "league": drop
    }


def test_snapshot_merges_backlog_and_applies_pending_drop(stack):
    store = KafkaBackedStore(stack.store.url, stack.cluster)
    stack.publisher.send([make_fixture(), make_goal(5)])
    writer = FencedWriter(store, "fingerprint", stack.cluster.ensure_topics())
    lease = writer.acquire_lease(compute_partition("league", DEFAULT_PARTITION_COUNT), bool)
    stored_records = {("league", "m1"): [make_fixture(), make_goal(5), make_action(1)]}
    batch = WriteBatch(stored_records, progress={"league": ViewProgress.UP_TO_DATE})
    writer.write(lease, batch, {stack.cluster.events_topic: 1})
    assert writer.flush() == {}

    stack.publisher.send([make_deletion(make_goal(5)), make_odds()])
    producer = KafkaProducer(bootstrap_servers=stack.cluster.servers, transactional_id="backlog")
    producer.init_transactions()
    cup_fixture = make_fixture(competition="cup")
    for record, end_transaction in (
        (cup_fixture, producer.commit_transaction),
        (make_goal(9), producer.abort_transaction),
    ):
        producer.begin_transaction()
        producer.send(stack.cluster.events_topic, encode_record(record), partition=0).get(30)
        end_transaction()
    producer.close()
    withdrawn_goal = [make_goal(5), make_deletion(make_goal(5))]
    expected = [cup_fixture, make_fixture(), make_action(1), *withdrawn_goal, make_odds()]
    wait_until(lambda: read_snapshot(store) == sorted(map(encode_record, expected)))

    stack.publisher.drop("league")
    stack.publisher.send([make_fixture(home="New")])
    assert read_snapshot(store) == sorted(
        map(encode_record, [cup_fixture, make_fixture(home="New")])
    )
