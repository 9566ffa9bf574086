"""A worker: leases its assigned partitions, processes them, and recovers from failures."""

import asyncio
import logging
import os
import socket
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from aiokafka.errors import KafkaError
from faust.types.tuples import TP

from pitchwire.engine import Engine, EngineGroup, ProcessorRegistry
from pitchwire.engine.error_registry import describe_exception
from pitchwire.engine.task_queue import TaskPriority
from pitchwire.errors import PitchwireError
from pitchwire.state.fencing import FencedWriter
from pitchwire.state.inputs import TopicLayout
from pitchwire.state.redis import RedisStore
from pitchwire.state.store import StoreUnavailableError, WorkerReport
from pitchwire.streams.consumer import Fetch, FetchConsumer
from pitchwire.streams.layout_watch import LayoutMonitor
from pitchwire.streams.partition import LeaseRevokedError, PartitionRunner
from pitchwire.streams.status_messages import FEED_STATUS_PARTITION, save_feed_statuses
from pitchwire.streams.task_scheduler import TaskScheduler
from pitchwire.streams.topics import Cluster, compute_partition
from pitchwire.streams.worker_output import WorkerProducer

log = logging.getLogger("pitchwire")

_LEASE_CHECK_INTERVAL = 1.0
"""Seconds between lease checks, and the backoff before a lease is acquired again."""
_MIN_POLL_TIMEOUT = 0.001
_IN_MEMORY_PRIORITIES = TaskPriority.LIVE, TaskPriority.REFRESH
_COPY_INTERVAL = 0.02
_RETRIABLE_ERRORS = (PitchwireError, KafkaError)


def compute_lag(consumer: FetchConsumer, offsets: Mapping[TP, int]) -> int:
    """Return the number of messages past `offsets` in the partitions assigned to `consumer`."""
    lag = 0
    for topic_partition, offset in offsets.items():
        # Kafka's thread may take a partition away at any moment, and aiokafka then asserts.
        with suppress(AssertionError):
            lag += max((consumer.highwater(topic_partition) or 0) - offset, 0)
    return lag


class Worker:
    """Keeps a PartitionRunner for each partition that Kafka assigns to this consumer."""

    def __init__(
        self, cluster: Cluster, store: RedisStore, registry: ProcessorRegistry, layout: TopicLayout
    ) -> None:
        self.cluster = cluster
        self._store = store
        self._registry = registry
        self.outbox = WorkerProducer(cluster, layout.partitions)
        self.layout_monitor = LayoutMonitor(cluster, layout)
        self._name = f"{socket.gethostname()}-{os.getpid()}"
        self._writer = FencedWriter(store, registry.fingerprint, layout)
        self._runners: dict[int, PartitionRunner] = {}
        self._offsets: dict[TP, int] = {}
        self._group = EngineGroup()
        self._latency = 0.0
        self._scheduler = TaskScheduler(self._group.tasks)
        self._lock = asyncio.Lock()
        self._next_check_at = 0.0
        self._errors_by_partition: dict[int, str] = {}
        """Unexpected errors, each until its partition makes progress or is reassigned."""
        self._commit_task: asyncio.Task[None] | None = None
        self.broker_responded = asyncio.Event()
        """Set at each check to which Kafka responds. Clear it to detect the next response."""

    def on_rebalance(self) -> None:
        """Check the assignment before the next poll."""
        self._next_check_at = 0.0

    async def prepare_poll(self, consumer: FetchConsumer) -> tuple[Mapping[TP, int], float]:
        """Run the due checks and tasks. Return the poll's offsets and timeout."""
        async with self._lock:
            if time.monotonic() >= self._next_check_at and self._flush_writes():
                self._next_check_at = time.monotonic() + _LEASE_CHECK_INTERVAL
                self._scheduler.start_batch()
                with self._recover_on_error():
                    await self._check_partitions(consumer)
                with suppress(StoreUnavailableError):  # The check has logged it.
                    self._send_heartbeat(consumer)
            self._run_due_tasks()
            self._writer.send()
            timeout = self._scheduler.compute_timeout(_LEASE_CHECK_INTERVAL / 4)
            return dict(self._offsets), max(timeout, _MIN_POLL_TIMEOUT)

    async def process(self, fetch: Fetch) -> None:
        """Pass the messages of `fetch` to their partitions' runners."""
        messages_by_partition: defaultdict[int, dict[str, list[Any]]] = defaultdict(dict)
        record_count = 0
        async with self._lock:
            self._flush_writes()
            self._scheduler.start_batch()
            for topic_partition, messages in fetch.messages.items():
                # Messages that are not contiguous with the stored offset are fetched again.
                if topic_partition in self._offsets and self._offsets[
                    topic_partition
                ] == fetch.start_offsets.get(topic_partition):
                    messages_by_partition[topic_partition.partition][topic_partition.topic] = (
                        messages
                    )
            for partition, messages_by_topic in messages_by_partition.items():
                runner = self._runners[partition]
                with self._recover_on_error(runner):
                    if partition == FEED_STATUS_PARTITION:
                        save_feed_statuses(
                            self._store, messages_by_topic.get(self.cluster.events_topic, ())
                        )
                    record_count += await runner.process_messages(messages_by_topic)
                    self._update_offsets(runner)
                    self._errors_by_partition.pop(partition, None)
                    oldest_timestamp_ms = min(
                        messages[0].timestamp for messages in messages_by_topic.values()
                    )
                    self._latency = time.time() - oldest_timestamp_ms / 1000
            self._writer.send()
        self._scheduler.finish_batch(record_count)

    async def copy_updates_forever(self) -> None:
        """While owning partition 0, copy all workers' updates to the updates topic."""
        while True:
            has_more = False
            try:
                has_more = 0 in self._runners and await self.outbox.copy_updates(self._store)
            except _RETRIABLE_ERRORS as error:
                log.warning("cannot copy updates to Kafka: %s", error)
                await asyncio.sleep(_LEASE_CHECK_INTERVAL)
            await asyncio.sleep(0 if has_more else _COPY_INTERVAL)

    def _run_due_tasks(self) -> None:
        for task in self._scheduler.iter_due_tasks():
            # Live views are computed from memory, so they need not wait for Redis to acknowledge.
            if task.priority not in _IN_MEMORY_PRIORITIES and not self._flush_writes():
                return
            competition = task.key.competition
            partition = compute_partition(competition, self._writer.layout.partitions)
            if not (runner := self._runners.get(partition)):  # Its start has failed.
                self._group.tasks.discard_competition(competition)
                continue
            with self._recover_on_error(runner):
                runner.run_task_step(task)
                if runner.engine.is_up_to_date:
                    self._errors_by_partition.pop(partition, None)

    async def _check_partitions(self, consumer: FetchConsumer) -> None:
        if self._commit_task is None or self._commit_task.done():
            self._commit_task = asyncio.create_task(self._commit_offsets(consumer))
        assigned = self._get_assigned_partitions(consumer.assignment())
        for partition in self._errors_by_partition.keys() - assigned:
            del self._errors_by_partition[partition]
        for partition, runner in list(self._runners.items()):
            runner.engine.evict_idle()
            if partition not in assigned:
                self._discard_runner(runner)
            elif not self._writer.is_lease_valid(runner.lease):
                # Skip one check: if this worker stalled and was replaced, Kafka reports it by then.
                log.warning("partition %d has changed in Redis; resuming from there", partition)
                self._discard_runner(runner)
                assigned.remove(partition)
            else:
                runner.engine.poll_history_sources()
        # Acquiring a lease saves this layout for every worker, so it must be current.
        if (
            unleased := assigned - self._runners.keys()
        ) and await self.layout_monitor.check_unchanged():
            await self._start_runners(unleased, consumer)

    def _send_heartbeat(self, consumer: FetchConsumer) -> None:
        metrics = self._latency, compute_lag(consumer, self._offsets), len(self._runners)
        error = self._writer.recent_error or next(iter(self._errors_by_partition.values()), None)
        timed_out_calls = tuple(map(str, self._registry.timed_out_calls))
        fingerprint = self._registry.fingerprint
        report = WorkerReport(time.time(), *metrics, fingerprint, error, timed_out_calls)
        self._store.save_worker_report(self._name, report)

    async def _commit_offsets(self, consumer: FetchConsumer) -> None:
        if await consumer.commit_offsets(dict(self._offsets)):
            self.broker_responded.set()

    def _get_assigned_partitions(self, assignment: set[TP]) -> set[int]:
        events, odds = (
            {assigned.partition for assigned in assignment if assigned.topic == topic}
            for topic in (self.cluster.events_topic, self.cluster.odds_topic)
        )
        if events != odds or max(events, default=0) >= self._writer.layout.partitions:
            log.warning("the input topics' partitions are not assigned in pairs")
            self.layout_monitor.has_changed = True
        return events & odds

    async def _start_runners(self, partitions: set[int], consumer: FetchConsumer) -> None:
        topics = (self.cluster.events_topic, self.cluster.odds_topic)
        topic_partitions = [TP(topic, partition) for partition in partitions for topic in topics]
        # Acquire the leases first, so that no former owner can commit past these end offsets.
        runners = {partition: self._create_runner(partition) for partition in partitions}
        first_offsets = await consumer.earliest_offsets(*topic_partitions)
        end_offsets = await consumer.highwaters(*topic_partitions)
        for partition, runner in runners.items():
            await runner.start(
                {
                    topic: range(first_offsets[topic, partition], end_offsets[topic, partition])
                    for topic in topics
                }
            )
            self._runners[partition] = runner
            self._update_offsets(runner)
        log.info("assigned partitions %s", ", ".join(map(str, sorted(self._runners))))

    def _create_runner(self, partition: int) -> PartitionRunner:
        create_engine = partial(Engine, self._registry, self._store, group=self._group)
        return PartitionRunner(partition, create_engine, self._writer, self.outbox)

    def _flush_writes(self) -> bool:
        """Return whether Redis committed every write. Discard the runners whose writes failed."""
        lost_leases = self._writer.flush()
        for lease, cause in lost_leases.items():
            runner = self._runners.get(lease.partition)
            self._schedule_recovery(cause, runner if runner and runner.lease is lease else None)
        return not lost_leases

    def _update_offsets(self, runner: PartitionRunner) -> None:
        for topic, offset in runner.lease.offsets.items():
            self._offsets[TP(topic, runner.lease.partition)] = offset

    def _discard_runner(self, runner: PartitionRunner) -> None:
        del self._runners[runner.lease.partition]
        runner.engine.close()
        for topic in runner.lease.offsets:
            del self._offsets[TP(topic, runner.lease.partition)]

    @contextmanager
    def _recover_on_error(self, runner: PartitionRunner | None = None) -> Iterator[None]:
        try:
            yield
        except (*_RETRIABLE_ERRORS, LeaseRevokedError) as error:
            self._schedule_recovery(str(error), runner)
        except Exception as error:
            if runner is None:
                raise
            # Exiting would stop the other partitions too, and again after each restart.
            partition = runner.lease.partition
            cause = f"partition {partition} is failing: {describe_exception(error)}"
            if self._errors_by_partition.get(partition) != cause:
                log.exception("partition %d failed; its records remain in Kafka", partition)
            self._errors_by_partition[partition] = cause
            self._schedule_recovery(cause, runner)

    def _schedule_recovery(self, cause: str, runner: PartitionRunner | None) -> None:
        log.warning("%s; resuming from the state in Redis", cause)
        self._next_check_at = time.monotonic() + _LEASE_CHECK_INTERVAL
        if runner:
            self._discard_runner(runner)
