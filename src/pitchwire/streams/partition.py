"""One partition in a worker: its engine, its lease, and the commit order of a batch."""

import logging
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pitchwire.engine import Engine
from pitchwire.engine.task_queue import Task
from pitchwire.state.batch import HistoryCursor, ViewProgress, WriteBatch
from pitchwire.state.fencing import FencedWriter
from pitchwire.state.receipt import Receipt
from pitchwire.streams.message_routing import MessageRouter
from pitchwire.streams.topics import compute_partition
from pitchwire.streams.worker_output import WorkerProducer
from pitchwire.wire import Rejection

log = logging.getLogger("pitchwire")


class LeaseRevokedError(Exception):
    """The runner has revoked its own lease, by dropping a competition."""


class PartitionRunner:
    """Processes one partition's messages. Flush its writes before a step that may read them.

    After any failure it may be ahead of Redis: discard it, and acquire a new lease.
    """

    def __init__(
        self,
        partition: int,
        create_engine: Callable[[dict[str, ViewProgress], dict[str, HistoryCursor]], Engine],
        writer: FencedWriter,
        producer: WorkerProducer,
    ) -> None:
        """Acquire a lease on `partition`, and call `create_engine` with its stored state."""
        self._partition = partition
        self._writer = writer
        self._producer = producer
        self.lease = writer.acquire_lease(partition, self._is_owned)
        self.engine = create_engine(self.lease.pending_progress, self.lease.history_cursors)

    async def start(self, retained_ranges: Mapping[str, range]) -> None:
        """Reconcile the stored offsets with Kafka's `retained_ranges` of offsets, by topic."""
        offsets = {}
        losses = []
        for topic, retained in retained_ranges.items():
            stored_offset = self.lease.offsets.get(topic, 0)
            location = f"{topic}[{self._partition}]"
            offsets[topic] = (
                stored_offset
                if retained.start <= stored_offset <= retained.stop
                else retained.start
            )
            if stored_offset < retained.start:
                reason = (
                    f"Kafka no longer has offsets {stored_offset} to {retained.start - 1} of "
                    f"{location}, and Redis does not hold their records: views lack them until "
                    "they are sent again"
                )
                log.error("%s", reason)
                losses.append(Rejection(reason, "", origin=location))
            elif stored_offset > retained.stop:
                log.warning(
                    "%s was truncated since it was last read; reading it from the start", location
                )
        await self._commit(WriteBatch(rejected=losses), offsets)

    async def process_messages(self, messages_by_topic: Mapping[str, list[Any]]) -> int:
        """Process and commit `messages_by_topic`. Return the number of records applied.

        Raises LeaseRevokedError if they include a drop.
        """
        routing = self._producer.cluster, self._writer.layout, self._partition
        router = MessageRouter(*routing, self._is_owned, self.lease.drops)
        for topic, messages in messages_by_topic.items():
            router.add_messages(topic, messages)
        for drop in router.new_drops:
            self._writer.drop(self.lease, drop)
        if router.new_drops:
            raise LeaseRevokedError(f"{router.new_drops[0].competition!r} has been dropped")
        if router.forwarded:
            await self._producer.forward(router.forwarded)
        write_batch = self.engine.apply(router.records)
        write_batch.rejected += router.rejected
        offsets = {topic: messages[-1].offset + 1 for topic, messages in messages_by_topic.items()}
        receipts = [
            (receipt_id, Receipt.from_write_batch(records, write_batch))
            for receipt_id, records in router.records_by_receipt.items()
        ]
        await self._commit(write_batch, offsets, receipts)
        return len(router.records)

    def run_task_step(self, task: Task) -> None:
        """Run one step of `task`, and send its write batch."""
        if not (write_batch := self.engine.run_next_task(task)).is_empty:
            self._writer.write(self.lease, write_batch, {})

    async def _commit(
        self,
        write_batch: WriteBatch,
        offsets: Mapping[str, int],
        receipts: Sequence[tuple[str, Receipt]] = (),
    ) -> None:
        # Kafka first, then Redis: a crash between them repeats a message, and loses none.
        if write_batch.rejected:
            await self._producer.send_rejections(write_batch.rejected)
        self._writer.write(self.lease, write_batch, offsets, receipts)

    def _is_owned(self, competition: str) -> bool:
        return compute_partition(competition, self._writer.layout.partitions) == self._partition
