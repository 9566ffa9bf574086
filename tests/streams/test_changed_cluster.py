"""Recreated or repartitioned topics, and a Redis that is full, restricted or evicting."""

import json

import pytest
import redis as redis_py

from harness.samples import (
    compute_batch_views,
    make_action,
    make_fixture,
    make_goal,
    replace_competition,
)
from harness.services import RedisServer, wait_until
from harness.stack import ServiceStack, wait_for_views
from pitchwire.state.batch import ViewUpdate, WriteBatch
from pitchwire.state.fencing import FencedWriter
from pitchwire.state.redis import RedisStore
from pitchwire.wire import encode_lines
from tests.support.needs import require_service

pytestmark = [pytest.mark.kafka, pytest.mark.faults]


@pytest.mark.slow
def test_recreated_topics_are_consumed_from_beginning(stack):
    worker = stack.start_worker()
    gateway = stack.start_gateway()
    sent_records = []

    def post_records(records):
        sent_records.extend(records)
        for record in records:  # One message each, to exceed the old topic's offset.
            assert gateway.post([record])["accepted"] == 1

    post_records([make_fixture(), *map(make_action, range(1, 10))])
    wait_for_views(gateway.fetch_views, compute_batch_views(sent_records))
    assert worker.stop() == 0
    stack.recreate_topics()
    post_records([make_goal(second) for second in range(10, 30)])
    worker.start()
    wait_for_views(gateway.fetch_views, compute_batch_views(sent_records))
    assert f"{stack.cluster.events_topic} has been made again" in worker.read_output()

    stack.recreate_topics(partitions=4)  # Repeat with the worker running.
    post_records([make_goal(second) for second in range(30, 55)])
    wait_for_views(gateway.fetch_views, compute_batch_views(sent_records))
    assert worker.stop() == 0


@pytest.mark.slow
def test_running_workers_handle_added_partitions(stack):
    competitions = [f"league-{number}" for number in range(24)]
    fixtures = [make_fixture(competition=name) for name in competitions]
    goals = [make_goal(5, competition=name) for name in competitions]
    first_worker = stack.start_worker()
    gateway = stack.start_gateway()
    gateway.post(fixtures)
    wait_for_views(gateway.fetch_views, compute_batch_views(fixtures))
    stack.add_partitions(16)
    second_worker = stack.start_worker()
    assert gateway.post(goals)["accepted"] == 24
    stack.wait_for_workers(2)
    late_actions = [make_action(9, competition=name) for name in competitions]
    stack.publisher.send(late_actions)  # Its cached partition count is still 12.
    wait_for_views(gateway.fetch_views, compute_batch_views([*fixtures, *goals, *late_actions]))
    assert gateway.get("/api/rejected")["total"] == 0
    assert (first_worker.stop(), second_worker.stop()) == (0, 0)


def test_oversized_view_is_flagged_and_does_not_block_others(stack):
    writer = FencedWriter(stack.store, "fingerprint", stack.cluster.ensure_topics())
    sizes = {"over-client-limit": 10 * 2**20, "over-broker-limit": 2 * 2**20, "small": 1}
    views = [
        ViewUpdate(competition, f"league/{competition}/table", json.dumps("x" * size).encode())
        for competition, size in sizes.items()
    ]
    writer.write(writer.acquire_lease(0, bool), WriteBatch(updates=views), {})
    assert writer.flush() == {}
    stack.limit_message_size(stack.cluster.updates_topic, 2**20)
    gateway = stack.start_gateway()
    assert "pitchwire_lag_kafka_updates 3.0" in gateway.http.get("/metrics").text
    worker = stack.start_worker()
    wait_until(lambda: gateway.get("/api/status")["lag_kafka_updates"] == 0)
    published_views = {
        message["channel"]: (message["type"], message["data"])
        for message in stack.read_messages(stack.cluster.updates_topic)
    }
    assert [published_views[view.channel] for view in views] == [
        *[("oversized", None)] * 2,
        ("update", "x"),
    ]
    assert "over Kafka's message size limit" in worker.read_output()


@pytest.mark.slow
def test_restricted_redis_user_works_and_full_redis_is_reported(tmp_path, kafka):
    old_records = replace_competition([make_fixture(), make_goal(5)], "old")
    with require_service(RedisServer, tmp_path) as server:
        admin_client = redis_py.from_url(server.url, protocol=2)
        admin_client.execute_command("ACL SETUSER hosted on >secret ~* &* +@all -@dangerous")
        with ServiceStack(tmp_path, kafka, server.url.replace("//", "//hosted:secret@")) as stack:
            worker = stack.start_worker()
            gateway = stack.start_gateway()
            gateway.post([*old_records, make_fixture()])
            wait_for_views(gateway.fetch_views, compute_batch_views([*old_records, make_fixture()]))
            assert "maxmemory-policy" in worker.read_output()

            admin_client.config_set("maxmemory", 1)
            assert gateway.post([make_goal(5)])["pending"] == 1
            readiness_response = gateway.http.get("/readyz")
            assert readiness_response.status_code == 503
            assert "is full" in readiness_response.text
            metrics = gateway.http.get("/metrics").raise_for_status().text
            assert "pitchwire_store_writable 0.0" in metrics
            assert "is full" in gateway.get("/api/channels")["frozen"]
            gateway.drop("old")
            assert not stack.store.measure_size("old")

            admin_client.config_set("maxmemory", 0)
            wait_for_views(gateway.fetch_views, compute_batch_views([make_fixture(), make_goal(5)]))
            wait_until(lambda: gateway.http.get("/readyz").is_success)

            server.kill()
            assert "pitchwire_store_readable 0.0" in gateway.http.get("/metrics").text
            assert gateway.http.post(
                "/api/records", content=encode_lines([make_goal(9)])
            ).is_success


def test_redis_restart_changes_epoch(tmp_path):
    with require_service(RedisServer, tmp_path) as server:
        head = RedisStore(server.url).read_head()
        assert RedisStore(server.url).read_head() == head
        server.stop()
        server.start()
        assert wait_until(lambda: RedisStore(server.url).read_head()).epoch != head.epoch


def test_serve_rejects_redis_with_eviction_policy(tmp_path, cli, kafka):
    options = ["--maxmemory-policy", "allkeys-lru"]
    with require_service(RedisServer, tmp_path, options=options) as server:
        process = cli("serve", "--redis", server.url, "--kafka", kafka, "--port", 0, timeout=60)
    (line,) = process.stderr.splitlines()
    assert process.returncode == 1
    assert "allkeys-lru" in line
