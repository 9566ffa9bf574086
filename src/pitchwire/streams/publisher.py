"""Publishes records to Kafka, keyed by competition."""

import time
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from threading import Lock, Thread
from typing import Any, NamedTuple

import msgspec
from kafka import KafkaProducer, TopicPartition
from kafka.admin import OffsetSpec
from kafka.errors import KafkaError

from pitchwire.errors import PitchwireError
from pitchwire.records import Record
from pitchwire.state.inputs import Drop, TopicLayout
from pitchwire.streams.topics import DROP_HEADER, MAX_MESSAGE_BYTES, RECEIPT_HEADER, Cluster

_DELIVERY_TIMEOUT_SECONDS = 60
"""Long enough for a send to survive a broker restart."""
_LAYOUT_CHECK_DELAY_SECONDS = 1
"""A send that is unacknowledged for this long checks whether the topics were recreated."""


class _Connection(NamedTuple):
    """A producer, and the ids that the input topics had when it was made."""

    producer: Any
    topic_ids: Mapping[str, str]


class Publisher:
    """Sends records to the input topics, and returns once the brokers have them. Close it."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._reconnect_lock = Lock()
        self._connection = self._connect()

    def send(self, records: Sequence[Record], receipt_id: str | None = None) -> None:
        """Publish `records`. With `receipt_id`, the workers write a receipt under that id."""
        headers = [(RECEIPT_HEADER, receipt_id.encode())] if receipt_id else []
        self._publish(list(self._cluster.encode_messages(records)), headers)

    def drop(self, competition: str) -> tuple[TopicLayout, Drop]:
        """Publish a tombstone for `competition`, which rebuilds obey.

        Return the layout and drop.
        """
        cluster = self._cluster
        layout = cluster.ensure_topics()
        partitions = [
            TopicPartition(topic, index)
            for topic in layout.ids
            for index in range(layout.partitions)
        ]
        with closing(cluster.create_admin_client()) as admin, cluster.translate_errors():
            end_offsets = admin.list_partition_offsets(dict.fromkeys(partitions, OffsetSpec.LATEST))
        drop = Drop(
            competition,
            {
                layout.format_log_id(*partition): end.offset
                for partition, end in end_offsets.items()
            },
        )
        # Send it to both topics, so that it survives the deletion of either.
        messages = [(topic, competition, msgspec.json.encode(drop)) for topic in layout.ids]
        self._publish(messages, [(DROP_HEADER, b"1")])
        return layout, drop

    def close(self) -> None:
        with suppress(KafkaError):  # The failed send has already raised.
            self._connection.producer.close(timeout=5)

    def _connect(self) -> _Connection:
        ids = self._cluster.ensure_topics().ids
        with self._cluster.translate_errors():
            producer = KafkaProducer(
                **self._cluster.build_client_options(),
                allow_auto_create_topics=False,  # Its retention would be one week.
                max_block_ms=_LAYOUT_CHECK_DELAY_SECONDS * 1000,
                max_request_size=MAX_MESSAGE_BYTES,
                request_timeout_ms=10_000,
                delivery_timeout_ms=_DELIVERY_TIMEOUT_SECONDS * 1000,
                reconnect_backoff_max_ms=1000,
                metrics_enabled=False,
            )
        return _Connection(producer, ids)

    def _publish(self, messages: list[tuple[str, str, bytes]], headers: list[Any]) -> None:
        while not self._try_send(connection := self._connection, messages, headers):
            with self._reconnect_lock:
                if connection is self._connection:
                    self._connection = self._connect()
                    # It cannot be closed until what it holds has timed out.
                    Thread(target=connection.producer.close, daemon=True).start()

    def _try_send(
        self, connection: _Connection, messages: list[tuple[str, str, bytes]], headers: list[Any]
    ) -> bool:
        """Send `messages`. Return False if the topics were recreated, so `connection` is stale."""
        producer, topic_ids = connection
        deadline = time.monotonic() + _DELIVERY_TIMEOUT_SECONDS + 5
        with self._cluster.translate_errors():
            in_flight: deque[Any] = deque()
            unsent = deque(messages)
            while unsent or in_flight:
                try:
                    while unsent:
                        topic, competition, lines = unsent[0]
                        in_flight.append(producer.send(topic, lines, competition.encode(), headers))
                        unsent.popleft()
                    while in_flight:
                        in_flight[0].get(_LAYOUT_CHECK_DELAY_SECONDS)
                        in_flight.popleft()
                except KafkaError:
                    with suppress(PitchwireError):
                        if self._cluster.ensure_topics().ids != topic_ids:
                            return False
                    if (in_flight and in_flight[0].failed()) or time.monotonic() > deadline:
                        raise
        return True
