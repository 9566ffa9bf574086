"""A worker's output to Kafka: forwarded records, rejections, and the copy of the updates."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import msgspec
from aiokafka import AIOKafkaProducer
from aiokafka.errors import MessageSizeTooLargeError

from pitchwire.channels import parse_competition
from pitchwire.state.redis import RedisStore
from pitchwire.state.store import Head, StoredUpdate
from pitchwire.streams.topics import MAX_MESSAGE_BYTES, Cluster, compute_partition
from pitchwire.wire import Rejection

log = logging.getLogger("pitchwire")

_UPDATE_BATCH_SIZE = 200


class ForwardedMessage(NamedTuple):
    """A message for the partition that owns its competition."""

    topic: str
    competition: str
    value: bytes
    headers: list[tuple[str, bytes]]


class WorkerProducer:
    """A worker's Kafka producer. Each call returns once the brokers have acknowledged it."""

    def __init__(self, cluster: Cluster, partition_count: int) -> None:
        self.cluster = cluster
        self._partition_count = partition_count
        self._oversized_channels: set[str] = set()
        self.producer = AIOKafkaProducer(
            **cluster.build_client_options(),
            acks="all",
            max_request_size=MAX_MESSAGE_BYTES,
            max_batch_size=2**18,
            request_timeout_ms=10_000,
        )

    async def forward(self, messages: list[ForwardedMessage]) -> None:
        """Send each of `messages` to the partition that owns its competition."""
        await self._send(
            (
                topic,
                value,
                competition.encode(),
                compute_partition(competition, self._partition_count),
                None,
                headers,
            )
            for topic, competition, value, headers in messages
        )

    async def send_rejections(self, rejections: list[Rejection]) -> None:
        """Send `rejections` to the dead-letter topic."""
        topic = self.cluster.rejected_topic
        await self._send(
            (topic, msgspec.json.encode(rejection), None, 0) for rejection in rejections
        )

    async def copy_updates(self, store: RedisStore) -> bool:
        """Copy a batch of updates from `store` to Kafka, at least once.

        Return whether more remain.
        """
        position = store.read_export_position()
        updates = store.read_updates_after(position.seq, _UPDATE_BATCH_SIZE)
        if not updates:
            return False
        if updates[0][1].seq == position.seq + 1:
            await self._send_updates("update", updates)
            position = Head(updates[-1][0], updates[-1][1].seq)
        else:
            position = await self._send_snapshots(store)
        store.save_export_position(position)
        return len(updates) == _UPDATE_BATCH_SIZE

    async def _send_snapshots(self, store: RedisStore) -> Head:
        """Send the latest views, as the log has been trimmed past the export position."""
        head = store.read_head()
        for competition in store.list_competitions():
            views = store.read_views(store.list_channels(competition))
            await self._send_updates("snapshot", [(head.epoch, view) for view in views])
        return head

    async def _send_updates(self, kind: str, updates: list[tuple[str, StoredUpdate]]) -> None:
        try:
            await self._send_batches([self._build_message(kind, *entry) for entry in updates])
        except MessageSizeTooLargeError:
            # Retry one by one: only the broker knows its limit, and it does not name the message.
            for epoch, update in updates:
                try:
                    await self._send([self._build_message(kind, epoch, update)])
                except MessageSizeTooLargeError:
                    self._warn_oversized(update)
                    await self._send(
                        [self._build_message("oversized", epoch, update._replace(view=None))]
                    )

    def _warn_oversized(self, update: StoredUpdate) -> None:
        if update.channel not in self._oversized_channels:
            self._oversized_channels.add(update.channel)
            size = len(update.view or b"")
            log.warning(
                "%s has %d bytes, over Kafka's message size limit; publishing it without its view",
                update.channel,
                size,
            )

    def _build_message(self, kind: str, epoch: str, update: StoredUpdate) -> tuple[Any, ...]:
        key = parse_competition(update.channel).encode()
        return self.cluster.updates_topic, update.encode_message(kind, epoch), key

    async def _send_batches(self, messages: list[tuple[Any, ...]]) -> None:
        """Send `messages` of the updates topic with a future for each batch, not each message."""
        topic = self.cluster.updates_topic
        partition_count = len(await self.producer.partitions_for(topic))
        batches: defaultdict[int, list[Any]] = defaultdict(list)
        for _, value, key in messages:
            partition_batches = batches[compute_partition(key.decode(), partition_count)]
            fields = {"key": key, "value": value, "timestamp": None}
            if not (partition_batches and partition_batches[-1].append(**fields)):
                partition_batches.append(self.producer.create_batch())
                partition_batches[-1].append(**fields)  # An empty batch takes any size.
        acknowledgements = [
            await self.producer.send_batch(batch, topic, partition=partition)
            for partition, partition_batches in batches.items()
            for batch in partition_batches
        ]
        await asyncio.gather(*acknowledgements)

    async def _send(self, messages: Iterable[tuple[Any, ...]]) -> None:
        await asyncio.gather(*[await self.producer.send(*message) for message in messages])
