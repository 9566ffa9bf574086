"""Reads a bounded range of Kafka messages, outside any consumer group."""

import time
from collections.abc import Iterator, Mapping
from typing import Any

from kafka import KafkaConsumer, TopicPartition
from kafka.errors import KafkaTimeoutError

from pitchwire.streams.topics import Cluster

TIMEOUT_MS = 10_000
_POLL_MS = 200


def create_consumer(cluster: Cluster) -> Any:
    """Return a consumer of `cluster` that sees only committed transactions, as workers do."""
    return KafkaConsumer(
        **cluster.build_client_options(),
        allow_auto_create_topics=False,
        auto_offset_reset="earliest",
        bootstrap_timeout_ms=TIMEOUT_MS,
        enable_auto_commit=False,
        isolation_level="read_committed",
        metrics_enabled=False,
    )


def read_messages(
    consumer: Any, ranges: Mapping[TopicPartition, range]
) -> Iterator[tuple[TopicPartition, list[Any]]]:
    """Yield batches of messages until `consumer` has passed each partition's offset range.

    Raises:
        KafkaError: If no partition advances for TIMEOUT_MS.
    """
    positions = {partition: offsets.start for partition, offsets in ranges.items() if offsets}
    if positions:
        consumer.assign(list(positions))
    for partition, offset in positions.items():
        consumer.seek(partition, offset)
    last_progress = time.monotonic()
    while any(offset < ranges[partition].stop for partition, offset in positions.items()):
        for partition, messages in consumer.poll(_POLL_MS).items():
            yield (
                partition,
                [message for message in messages if message.offset in ranges[partition]],
            )
        # Not the last message's offset: transaction markers take offsets but are not delivered.
        new_positions = {partition: consumer.position(partition) for partition in positions}
        if new_positions != positions:
            positions = new_positions
            last_progress = time.monotonic()
        elif time.monotonic() - last_progress > TIMEOUT_MS / 1000:
            raise KafkaTimeoutError(f"no message was received within {TIMEOUT_MS} ms")
