"""Faust's consumer, reading from our offsets and delivering a whole fetch as one event.

Faust spends some 75 µs on each event, and commits an event whose agent failed. So here the
offsets come from Redis, and Kafka's own are only advice for lag monitors. Everything that
reaches into Faust's or aiokafka's private parts is in this file, and both are pinned to match.
"""

import asyncio
import logging
from asyncio import run_coroutine_threadsafe
from collections import OrderedDict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.coordinator.assignors.range import RangePartitionAssignor
from aiokafka.errors import KafkaError
from faust.transport.drivers import aiokafka as driver
from faust.types.tuples import TP, ConsumerMessage

log = logging.getLogger("pitchwire")

SESSION_TIMEOUT_MS = 6_000
"""The time until a dead worker's partitions are reassigned: the brokers' default minimum."""
_MAX_FETCH_BYTES = 16 * 2**20
"""Only a backlog fills this. With larger batches, each match is recomputed fewer times."""
_PAUSING_FETCH_SIZES = range(3, 500)
"""A fetch of this many messages is live, and takes longer to process than to request the next."""


@dataclass(slots=True)
class Fetch:
    """The messages that came in one poll, by topic and partition."""

    start_offsets: Mapping[TP, int]
    messages: Mapping[TP, list[Any]]
    done: asyncio.Event


class _ZeroCopyFetches(OrderedDict[TopicPartition, Any]):
    """A consumer's buffered fetches, patched to yield the parser's records without copying.

    Those have every field that is read, and aiokafka's copy costs 10% of a worker's time.
    """

    def __setitem__(self, topic_partition: TopicPartition, fetch_result: Any) -> None:
        if records := getattr(fetch_result, "_partition_records", None):
            records._consumer_record = lambda topic_partition, record: record
        super().__setitem__(topic_partition, fetch_result)


class _ConsumerThread(driver.AIOKafkaConsumerThread):  # type: ignore[misc]
    def _create_consumer(self, loop: asyncio.AbstractEventLoop) -> AIOKafkaConsumer:
        return AIOKafkaConsumer(
            **self.app.worker.cluster.build_client_options(),
            group_id=self.app.conf.id,
            # Unlike Faust's round robin, this gives a worker the same partitions of both topics.
            partition_assignment_strategy=[RangePartitionAssignor],
            isolation_level="read_committed",
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            session_timeout_ms=SESSION_TIMEOUT_MS,
            heartbeat_interval_ms=500,
            rebalance_timeout_ms=30_000,
            request_timeout_ms=35_000,
            max_partition_fetch_bytes=_MAX_FETCH_BYTES,
            fetch_max_bytes=_MAX_FETCH_BYTES,
        )

    async def on_start(self) -> None:
        await super().on_start()
        self._consumer._fetcher._records = _ZeroCopyFetches()
        # While a batch is being processed, aiokafka's prefetch would time out and start a long poll
        # of the other partitions, which then blocks the busy one.
        self._consumer._fetcher._prefetch_backoff = 60

    def resume_fetching(self) -> None:
        """Let the partitions that `poll` has paused be fetched again."""
        consumer = self._ensure_consumer()
        consumer.resume(*consumer.paused())

    async def poll(self, seeks: Mapping[TP, int], timeout: float) -> Mapping[TP, list[Any]]:
        """Seek to the offsets in `seeks`, and poll for messages for up to `timeout` seconds."""
        consumer = self._ensure_consumer()
        for topic_partition, offset in seeks.items():
            consumer.seek(TopicPartition(*topic_partition), offset)
        self.resume_fetching()
        messages: Mapping[TP, list[Any]] = await consumer.getmany(timeout_ms=timeout * 1000)
        # A prefetched response would wait for this batch, and hold back all that arrives meanwhile.
        if _is_pausing_fetch(messages):
            consumer.pause(*consumer.assignment())
        return messages


class FetchConsumer(driver.Consumer):  # type: ignore[misc]
    """Polls from the offsets of `Worker.prepare_poll`, and waits for each fetch's processing."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._positions: dict[TP, int] = {}

    def _new_consumer_thread(self) -> _ConsumerThread:
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    async def perform_seek(self) -> None:
        """Do not seek to Kafka's committed offsets: each poll seeks to the worker's."""

    def verify_event_path(self, now: float, tp: TP) -> None:
        """Suppress Faust's warning about unacknowledged events."""

    async def on_partitions_revoked(self, revoked: set[TP]) -> None:
        self._positions = {}
        await super().on_partitions_revoked(revoked)

    async def commit_offsets(self, offsets: Mapping[TP, int]) -> bool:
        """Commit `offsets` to Kafka. Return whether it responded, and accepts this group member."""
        kafka_offsets = {
            TopicPartition(*topic_partition): offset for topic_partition, offset in offsets.items()
        }
        try:
            if kafka_offsets:
                await self._thread.call_thread(
                    self._thread._ensure_consumer().commit, kafka_offsets
                )
            elif assignment := self.assignment():
                await self.highwaters(*assignment)
        except KafkaError:
            return False
        return True

    async def _drain_messages(self, fetcher: Any) -> None:
        while not (self.should_stop or fetcher.should_stop):
            if not self.flow_active:
                await self.wait(self.can_resume_flow)
                continue
            try:
                await self._poll_once()
            except KafkaError as error:
                log.warning("Kafka: %r; retrying", error)
                self._positions = {}
                await self.sleep(0.5)

    async def _poll_once(self) -> None:
        positions = self._positions
        start_offsets, timeout = await self.app.worker.prepare_poll(self)
        seeks = (
            {} if start_offsets == positions else dict(start_offsets.items() - positions.items())
        )
        poll = self._thread.poll(seeks, timeout)
        messages = await asyncio.wrap_future(
            run_coroutine_threadsafe(poll, self._thread.thread_loop)
        )
        if positions is not self._positions:
            return  # A rebalance intervened, so the start offsets are unknown.
        positions.update(seeks)
        for topic_partition, partition_messages in messages.items():
            positions[topic_partition] = partition_messages[-1].offset + 1
        if messages:
            await self._deliver(Fetch(start_offsets, messages, asyncio.Event()))
            if _is_pausing_fetch(messages):
                # The broker then responds while the tasks run.
                self._thread.thread_loop.call_soon_threadsafe(self._thread.resume_fetching)

    async def _deliver(self, fetch: Fetch) -> None:
        topic_partition = TP(*next(iter(fetch.messages)))
        message = ConsumerMessage(
            *(
                topic_partition.topic,
                topic_partition.partition,
                0,
                0.0,
                0,
                None,
                None,
                fetch,
                None,
                0,
                0,
                topic_partition,
            ),
            generation_id=self.app.consumer_generation_id,
        )
        await self.callback(message)
        # A rebalance empties Faust's queues. The next poll fetches the discarded messages again.
        with suppress(TimeoutError):
            async with asyncio.timeout(2):
                await fetch.done.wait()


def _is_pausing_fetch(messages: Mapping[TP, list[Any]]) -> bool:
    return sum(map(len, messages.values())) in _PAUSING_FETCH_SIZES
