"""Workers, Redis, the broker and the gateway are killed while four competitions are live.

Each competition has a match that cannot be built. With --long, the topics are also recreated and
repartitioned, Redis is filled, and both lose all data and are restored from a backup.
"""

import asyncio
import itertools
import random
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from kafka import KafkaAdminClient, TopicPartition

from harness.samples import (
    compute_batch_views,
    flatten_matches,
    make_action,
    make_deletion,
    make_fixture,
    make_goal,
    replace_competition,
)
from harness.services import KafkaBroker, RedisServer, wait_until
from harness.stack import ServiceStack, SubscriberThread, wait_for_views
from pitchwire.engine import ProcessorRegistry
from pitchwire.streams import app
from pitchwire.streams.consumer import SESSION_TIMEOUT_MS, FetchConsumer
from pitchwire.streams.topics import DEFAULT_PARTITION_COUNT, compute_partition
from tests.support.faulty_plugins import POISON_PLAYER, PROGRAM
from tests.support.needs import require_service

pytestmark = [pytest.mark.kafka, pytest.mark.faults]

# Two competitions per worker; each of the two workers is assigned half of the partitions.
COMPETITIONS = [
    next(
        name
        for name in map("league-{}".format, range(999))
        if compute_partition(name, DEFAULT_PARTITION_COUNT) == partition
    )
    for partition in (0, 3, 6, 9)
]
POISON_RECORDS = [
    make_action(1, competition=name, match="poisoned", player=POISON_PLAYER)
    for name in COMPETITIONS
]


class CrashHarness:
    def __init__(self, stack, broker, redis, cli):
        self.stack = stack
        self.broker = broker
        self.redis = redis
        self.run_cli = cli
        self.workers = [stack.start_worker(program=PROGRAM) for _ in range(2)]
        self.gateway = stack.start_gateway(program=PROGRAM)
        self.sent = []
        self._send_lock = threading.Lock()
        self._probe_counter = itertools.count(1)
        self.send([make_fixture(competition=name) for name in COMPETITIONS])
        poisoned_fixture = make_fixture(match="poisoned", home="Dale", away="Moor")
        self.send(
            [
                record
                for name in COMPETITIONS
                for record in replace_competition([poisoned_fixture], name)
            ]
        )
        self.send(POISON_RECORDS)

    def send(self, records):
        with self._send_lock:
            self.sent += records
            self.stack.publisher.send(records)

    def stream_records(self, records):
        """Send `records` to every competition, in batches of 100."""
        for start in range(0, len(records), 100):
            batch = records[start : start + 100]
            self.send(
                [record for name in COMPETITIONS for record in replace_competition(batch, name)]
            )
            time.sleep(0.05)

    def measure_recovery_seconds(self):
        """Return the seconds until a new action is visible in every competition."""
        start = time.monotonic()
        second = next(self._probe_counter)
        self.send([make_action(second, competition=name) for name in COMPETITIONS])

        def is_probe_visible():
            views = [self.client.copy_views().get(f"match/{name}/m1/live") for name in COMPETITIONS]
            return all(view and view["seconds"] == second for view in views)

        wait_until(is_probe_visible, 120, "every competition to be live again")
        return time.monotonic() - start

    def restart(self, process):
        process.kill()
        process.start()

    def kill_worker(self, worker):
        self.restart(worker)

    def stall_worker(self, worker):
        worker.child.send_signal(signal.SIGSTOP)
        self.measure_recovery_seconds()  # The other worker has taken over.
        time.sleep(SESSION_TIMEOUT_MS / 4000)
        worker.child.send_signal(signal.SIGCONT)

    def restart_redis(self, _):
        self.restart(self.redis)

    def restart_broker(self, _):
        self.restart(self.broker)

    def restart_gateway(self, _):
        self.restart(self.gateway)

    def recreate_topics(self, _):
        """Recreate the topics once consumer lag is zero, as unread messages would be lost."""
        with self._send_lock:
            wait_until(
                lambda: not self.stack.count_unread_messages(),
                120,
                "the workers to read everything",
            )
            self.stack.recreate_topics(self.stack.cluster.ensure_topics().partitions)

    def restore_backup(self, _):
        """Kafka and Redis both lose everything. The feed resumes while the backup is imported."""
        backup_path = self.stack.directory / "backup.jsonl.gz"
        with self._send_lock:
            wait_until(
                lambda: not self.stack.count_unread_messages(),
                120,
                "the workers to read everything",
            )
            self.run_store_command("export", "--to", backup_path)
            self.stack.recreate_topics(self.stack.cluster.ensure_topics().partitions)
            # Otherwise a worker could still fetch from the old topics and refill Redis.
            for worker in self.workers:
                worker.kill()
            self.stack.clear_redis()
        for worker in self.workers:
            worker.start()
        self.stack.wait_for_workers(2)
        self.run_store_command("import", backup_path)

    def run_store_command(self, *arguments):
        process = self.run_cli("store", *arguments, "--gateway", self.gateway.url)
        assert process.returncode == 0, process.stderr

    def delete_poison_records(self):
        """Assert that the poison records are still stored and listed, then delete them."""

        def get_failing_matches():
            views = self.gateway.fetch_views("competition/*/faults").values()
            return [fault["matches"] for view in views for fault in view["faults"]]

        wait_for_views(get_failing_matches, [["poisoned"]] * len(COMPETITIONS))
        for record in POISON_RECORDS:
            assert record in self.stack.store.read_records(record.competition, record.match)
        self.send([make_deletion(record) for record in POISON_RECORDS])

    def add_partitions(self, _):
        self.stack.add_partitions(self.stack.cluster.ensure_topics().partitions + 4)

    def fill_redis(self, _):
        server = self.stack.store.client
        server.config_set("maxmemory", server.info("memory")["used_memory"] // 2)
        assert self.gateway.http.get("/readyz").status_code == 503
        time.sleep(2)
        server.config_set("maxmemory", 0)


@pytest.mark.timeout(3000)
@pytest.mark.slow
def test_views_converge_after_every_crash_type(drill_matches, tmp_path, long, cli):
    kill_count, repeat_count = (30, 3) if long else (2, 1)
    faults = ["stall_worker", "restart_redis", "restart_broker", "restart_gateway"] * repeat_count
    faults += ["recreate_topics", "add_partitions", "fill_redis"] * (repeat_count if long else 0)
    faults += ["restore_backup"] * (repeat_count if long else 0)
    faults += ["kill_worker"] * kill_count
    rng = random.Random(7)
    records = flatten_matches(drill_matches(380 if long else 8))
    recovery_seconds = {}
    rng.shuffle(faults)
    slice_size = -(-len(records) // len(faults))
    with (
        require_service(KafkaBroker, tmp_path) as broker,
        require_service(RedisServer, tmp_path) as redis,
        ServiceStack(tmp_path, broker.servers, redis.url) as stack,
        ThreadPoolExecutor(1) as executor,
    ):
        harness = CrashHarness(stack, broker, redis, cli)
        with SubscriberThread(harness.gateway.url, "**") as harness.client:
            for index, fault in enumerate(faults):
                stack.wait_for_workers(2)
                harness.measure_recovery_seconds()
                stream_future = executor.submit(
                    harness.stream_records, records[index * slice_size : (index + 1) * slice_size]
                )
                time.sleep(rng.uniform(0.2, 1.5))
                getattr(harness, fault)(rng.choice(harness.workers))
                recovery_seconds.setdefault(fault, []).append(
                    round(harness.measure_recovery_seconds(), 1)
                )
                stream_future.result()
                harness.client.updates.clear()
            print(f"\n{len(harness.sent)} records; seconds until live again: {recovery_seconds}")
            harness.delete_poison_records()
            expected = {}
            for name in COMPETITIONS:
                expected |= compute_batch_views(
                    [record for record in harness.sent if record.competition == name]
                )
            wait_for_views(harness.client.copy_views, expected, 180)
        for name in COMPETITIONS:
            stored = harness.gateway.fetch_views(f"*/{name}/**")
            assert stored.items() <= harness.client.copy_views().items()
        assert [worker.stop() for worker in harness.workers] == [0, 0]


def test_worker_reconnects_after_commit_timeout(stack, monkeypatch, caplog):
    async def simulate_commit_failure(consumer, offsets):
        return False

    async def run_until_recovered():
        stop_event = asyncio.Event()
        worker_task = asyncio.create_task(
            app.run_worker(stack.cluster, stack.store, ProcessorRegistry(), stop_event)
        )
        await asyncio.to_thread(wait_until, lambda: "; reconnecting" in caplog.text)
        monkeypatch.undo()
        stack.publisher.send([make_fixture()])
        await asyncio.to_thread(wait_until, stack.store.list_competitions)
        stop_event.set()
        await worker_task

    monkeypatch.setattr(FetchConsumer, "commit_offsets", simulate_commit_failure)
    monkeypatch.setattr(app, "BROKER_TIMEOUT_SECONDS", 2)
    asyncio.run(run_until_recovered())
    assert stack.store.list_matches("league") == {"m1": 1}


def test_emptied_redis_is_rebuilt_from_kafka(stack):
    records = [make_fixture(), make_action(1), make_goal(70)]
    stack.publisher.send(records)
    worker = stack.start_worker()
    gateway = stack.start_gateway()

    with SubscriberThread(gateway.url, "**") as client:
        wait_for_views(client.copy_views, compute_batch_views(records))
        epoch = client.updates[-1].epoch
        stack.clear_redis()
        wait_until(lambda: client.updates[-1].epoch != epoch)
        wait_for_views(client.copy_views, compute_batch_views(records))

    # If Kafka has also deleted the first offsets, the data loss is reported explicitly.
    topic_partition = TopicPartition(
        stack.cluster.events_topic, compute_partition("league", DEFAULT_PARTITION_COUNT)
    )
    admin = KafkaAdminClient(bootstrap_servers=stack.cluster.servers)
    admin.delete_records({topic_partition: 1})
    admin.close()
    stack.clear_redis()
    (loss,) = wait_until(lambda: gateway.get("/api/rejected")["latest"])
    assert loss["reason"].startswith(
        f"Kafka no longer has offsets 0 to 0 of {topic_partition.topic}"
    )
    assert loss["reason"] in worker.read_output()
