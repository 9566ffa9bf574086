"""Gateways and workers run as users run them: the `pitchwire` command in subprocesses."""

import asyncio
import json
import sys
import threading
import time
import uuid
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import httpx
from kafka import KafkaConsumer, TopicPartition
from kafka.admin import ConfigResource, OffsetSpec

from harness.services import ManagedProcess, find_free_port, wait_until
from pitchwire.client import Subscription
from pitchwire.state.redis import RedisStore
from pitchwire.streams.publisher import Publisher
from pitchwire.streams.topics import DEFAULT_PARTITION_COUNT, Cluster
from pitchwire.testing import assert_same
from pitchwire.wire import encode_lines

PITCHWIRE_COMMAND = (sys.executable, "-m", "pitchwire")


class GatewayProcess(ManagedProcess):
    """Runs `serve`, `replay` or `demo` on a free port, with its state in `directory`."""

    def __init__(self, directory, *arguments, env=None, program=PITCHWIRE_COMMAND):
        port = find_free_port()
        command = [*program, *arguments, "--port", port, "--state-dir", directory]
        super().__init__(command, Path(directory) / f"gateway-{port}.log", port, env)
        self.url = f"http://127.0.0.1:{port}"
        self.ws = f"ws://127.0.0.1:{port}/ws"
        self.http = httpx.Client(base_url=self.url, timeout=60, trust_env=False)

    def start(self):
        super().start()
        # A new installation compiles numba's kernels before it responds.
        self.http.get("/healthz", timeout=180).raise_for_status()
        return self

    def get(self, path, **query):
        return self.http.get(path, params=query).raise_for_status().json()

    def post(self, records):
        return (
            self.http.post("/api/records", content=encode_lines(records)).raise_for_status().json()
        )

    def drop(self, competition):
        query = {"competition": competition, "confirm": competition}
        return self.http.post("/api/store/drop", params=query).raise_for_status().json()

    def fetch_views(self, pattern="**"):
        return {view["channel"]: view["data"] for view in self.get("/api/views", channel=pattern)}


class ServiceStack(ExitStack):
    """One namespace on a broker and a Redis. The processes that it starts are killed on exit."""

    def __init__(self, directory, servers, redis):
        super().__init__()
        self.directory = Path(directory)
        self.cluster = Cluster(servers, f"t{uuid.uuid4().hex[:8]}")
        self.store = RedisStore(redis, self.cluster.namespace)
        self.kafka_flags = ["--kafka", servers, "--namespace", self.cluster.namespace]
        self.flags = [*self.kafka_flags, "--redis", redis]
        self.publisher = self.enter_context(closing(Publisher(self.cluster)))

    def start_worker(self, *flags, program=PITCHWIRE_COMMAND, env=None):
        log = self.directory / f"worker-{uuid.uuid4().hex[:6]}.log"
        return self.enter_context(
            ManagedProcess([*program, "worker", *self.flags, *flags], log, env=env)
        )

    def start_gateway(self, **options):
        return self.enter_context(GatewayProcess(self.directory, "serve", *self.flags, **options))

    def recreate_topics(self, partitions=DEFAULT_PARTITION_COUNT):
        input_topics = [self.cluster.events_topic, self.cluster.odds_topic]
        with closing(self.cluster.create_admin_client()) as admin:
            admin.delete_topics(input_topics)
            # A running worker may create the topics first.
            admin.create_topics(
                {topic: {"num_partitions": partitions} for topic in input_topics},
                raise_errors=False,
            )
            admin.wait_for_topics(input_topics)

    def add_partitions(self, count):
        with closing(self.cluster.create_admin_client()) as admin:
            admin.create_partitions(
                {self.cluster.events_topic: count, self.cluster.odds_topic: count}
            )

    def limit_message_size(self, topic, size):
        with closing(self.cluster.create_admin_client()) as admin:
            admin.alter_configs([ConfigResource("TOPIC", topic, {"max.message.bytes": str(size)})])

    def count_unread_messages(self):
        """Return the consumer lag: the input messages past the offsets stored in Redis."""
        layout = self.cluster.ensure_topics()
        store = self.store
        topic_partitions = [
            TopicPartition(topic, partition)
            for topic in layout.ids
            for partition in range(layout.partitions)
        ]
        with closing(self.cluster.create_admin_client()) as admin:
            end_offsets = admin.list_partition_offsets(
                dict.fromkeys(topic_partitions, OffsetSpec.LATEST)
            )
        stored_offsets = (
            store.client.hget(f"{store.prefix}partition:{partition}", topic)
            for topic, partition in end_offsets
        )
        return sum(
            end.offset - int(offset or 0)
            for end, offset in zip(end_offsets.values(), stored_offsets, strict=True)
        )

    def clear_redis(self):
        self.store.client.delete(*self.store.client.scan_iter(f"{self.store.prefix}*"))

    def read_messages(self, topic):
        """Return every message in `topic`, parsed as JSON."""
        consumer = KafkaConsumer(bootstrap_servers=self.cluster.servers)
        topic_partitions = [
            TopicPartition(topic, partition) for partition in range(DEFAULT_PARTITION_COUNT)
        ]
        consumer.assign(topic_partitions)
        consumer.seek_to_beginning()
        message_count = sum(consumer.end_offsets(topic_partitions).values())
        payloads = []
        while len(payloads) < message_count:
            payloads += [
                message.value for batch in consumer.poll(500).values() for message in batch
            ]
        consumer.close()
        return [json.loads(value) for value in payloads]

    def wait_for_workers(self, count):
        """Wait until exactly `count` workers own all the partitions, each at least one."""
        partitions = self.cluster.ensure_topics().partitions

        def is_balanced():
            partition_counts = [
                report.partitions for report in self.store.read_worker_reports().values()
            ]
            return (
                len(partition_counts) == count
                and all(partition_counts)
                and sum(partition_counts) == partitions
            )

        wait_until(is_balanced, 90, f"{count} workers")


class SubscriberThread:
    """The Python client, running in a thread."""

    def __init__(self, url, *channels):
        self.subscription = Subscription(url, *channels)
        self.updates = []
        self._loop = asyncio.new_event_loop()
        self._task = self._loop.create_task(self._collect_updates())
        self._thread = threading.Thread(target=self._loop.run_until_complete, args=[self._task])

    def copy_views(self):
        return self.subscription.views.copy()

    def __enter__(self):
        self._thread.start()
        wait_until(lambda: self.subscription.ready, description="the client's snapshots")
        return self

    def __exit__(self, *exc_info):
        self._loop.call_soon_threadsafe(self._task.cancel)
        self._thread.join()
        self._loop.close()

    async def _collect_updates(self):
        with suppress(asyncio.CancelledError):
            async for update in self.subscription:
                self.updates.append(update)


def wait_for_views(read_views, expected, timeout=60):
    """Wait until `read_views()` equals `expected`. After `timeout` seconds, fail with the diff."""

    def has_expected_views():
        with suppress(AssertionError, httpx.HTTPError):
            assert_same(read_views(), expected)
            return True
        time.sleep(0.25)
        return False

    with suppress(TimeoutError):
        wait_until(has_expected_views, timeout)
    assert_same(read_views(), expected)
