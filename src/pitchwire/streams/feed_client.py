"""The store client of a feed that publishes to Kafka, and so has no gateway to query."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from typing import Any

import msgspec
from kafka import KafkaConsumer, KafkaProducer, TopicPartition

from pitchwire.errors import PitchwireError
from pitchwire.records import Record
from pitchwire.state.feed_status import FeedStatus
from pitchwire.state.store import Chunk
from pitchwire.state.sync import Cursor, MatchRecords, SyncResponse, read_after_cursor
from pitchwire.streams.status_messages import FEED_STATUS_HEADER, FEED_STATUS_PARTITION
from pitchwire.streams.topics import DROP_HEADER, Cluster, compute_partition
from pitchwire.wire import decode_message

_TIMEOUT_SECONDS = 10


@dataclass
class _Replica:
    """One competition's records in the input topics, as far as they have been consumed."""

    offsets: dict[TopicPartition, int]
    chunks: defaultdict[str, list[Chunk]] = field(default_factory=lambda: defaultdict(list))
    """From the events topic, by match."""
    quotes: dict[str, list[Record]] = field(default_factory=dict)
    """From the odds topic, for matches that have been requested. Each is returned only once."""
    dropped_at: float | None = None

    def apply_message(self, message: Any, is_quote: bool) -> None:
        timestamp = message.timestamp / 1000
        if DROP_HEADER in dict(message.headers or ()):
            if not is_quote:
                self.chunks.clear()
                self.dropped_at = timestamp
            return
        records_by_match = defaultdict(list)
        for record in decode_message(message.value or b"")[0]:
            records_by_match[record.match].append(record)
        for match, records in records_by_match.items():
            if not is_quote:
                self.chunks[match].append(Chunk.from_records(records, timestamp))
            elif match in self.quotes:
                self.quotes[match] += records

    def read_match(self, match: str, cursor: Cursor) -> MatchRecords:
        result = read_after_cursor(lambda start: self.chunks.get(match, [])[start:], cursor)
        result.records += self.quotes.get(match, ())
        self.quotes[match] = []
        return result


class KafkaStoreClient:
    """Reads the input topics, from which the workers build the store. Close it.

    The events topic is consumed from its start. The odds topic is consumed from its end, because
    it is far larger and a quote is never withdrawn.
    """

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._resources = ExitStack()
        self._admin: Any = None
        self._consumer: Any = None
        self._topic_ids: Mapping[str, str] = {}
        self._partition_count = 0
        self._replicas: dict[str, _Replica] = {}

    def read_records(self, competition: str, cursors: Mapping[str, Cursor]) -> SyncResponse:
        """Return the records of `competition` after each cursor. Raises PitchwireError."""
        with self._disconnect_on_error(), self._cluster.translate_errors():
            self._connect()
            replica = self._replicas.get(competition) or self._create_replica(competition)
            self._replicas[competition] = replica
            self._consume_to_end(competition, replica)
        matches = {match: replica.read_match(match, cursor) for match, cursor in cursors.items()}
        return SyncResponse(list(replica.chunks), replica.dropped_at, matches)

    def report_status(self, status: FeedStatus) -> None:
        """Publish `status` for a worker to store. Raises PitchwireError."""
        headers = [(FEED_STATUS_HEADER, msgspec.json.encode(status))]
        with self._cluster.translate_errors():
            producer = KafkaProducer(
                **self._cluster.build_client_options(),
                allow_auto_create_topics=False,
                max_block_ms=_TIMEOUT_SECONDS * 1000,
            )
            try:
                future = producer.send(
                    self._cluster.events_topic,
                    b"",
                    headers=headers,
                    partition=FEED_STATUS_PARTITION,
                )
                future.get(_TIMEOUT_SECONDS)
            finally:
                producer.close(timeout=1)

    def close(self) -> None:
        self._admin = None
        self._resources.close()

    @contextmanager
    def _disconnect_on_error(self) -> Iterator[None]:
        try:
            yield
        except PitchwireError:
            self.close()
            raise

    def _connect(self) -> None:
        """Offsets and clients' metadata are valid only for one topic id and partition count."""
        expected_layout = {self._partition_count}, self._topic_ids
        if self._admin and self._cluster.describe_inputs(self._admin) == expected_layout:
            return
        self.close()
        layout = self._cluster.ensure_topics()
        if ({layout.partitions}, layout.ids) != expected_layout:
            self._replicas.clear()
        self._topic_ids = layout.ids
        self._partition_count = layout.partitions
        consumer = KafkaConsumer(
            **self._cluster.build_client_options(),
            allow_auto_create_topics=False,
            auto_offset_reset="earliest",
            enable_auto_commit=False,
            fetch_max_wait_ms=10,
        )
        self._consumer = self._resources.enter_context(closing(consumer))
        self._admin = self._resources.enter_context(closing(self._cluster.create_admin_client()))

    def _create_replica(self, competition: str) -> _Replica:
        partition = compute_partition(competition, self._partition_count)
        events = TopicPartition(self._cluster.events_topic, partition)
        odds = TopicPartition(self._cluster.odds_topic, partition)
        consumer = self._consumer
        return _Replica(consumer.beginning_offsets([events]) | consumer.end_offsets([odds]))

    def _consume_to_end(self, competition: str, replica: _Replica) -> None:
        consumer = self._consumer
        for partition, end_offset in consumer.end_offsets(list(replica.offsets)).items():
            if replica.offsets[partition] == end_offset:
                continue
            consumer.assign([partition])
            consumer.seek(partition, replica.offsets[partition])
            deadline = time.monotonic() + _TIMEOUT_SECONDS
            while replica.offsets[partition] < end_offset:
                if time.monotonic() > deadline:
                    raise TimeoutError(f"no message from {partition.topic} in {_TIMEOUT_SECONDS} s")
                for message in consumer.poll(200).get(partition, ()):
                    if message.key == competition.encode():
                        replica.apply_message(message, partition.topic == self._cluster.odds_topic)
                    deadline = time.monotonic() + _TIMEOUT_SECONDS
                replica.offsets[partition] = consumer.position(partition)
