"""Reads the records that Kafka has acknowledged and that no worker has stored yet."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import closing
from typing import Any

from kafka import TopicPartition

from pitchwire.records import Record
from pitchwire.state.inputs import Drop, TopicLayout
from pitchwire.state.manifest import Backlog, Manifest
from pitchwire.state.store import Chunk
from pitchwire.streams.message_routing import MessageRouter
from pitchwire.streams.range_reader import TIMEOUT_MS, create_consumer, read_messages
from pitchwire.streams.topics import Cluster


def read_backlog(cluster: Cluster, manifest: Manifest) -> Backlog:
    """Return what the input topics of `cluster` hold past the offsets in `manifest`.

    Raises:
        PitchwireError: If Kafka cannot be read.
    """
    layout = cluster.ensure_topics()
    with cluster.translate_errors(), closing(create_consumer(cluster)) as consumer:
        reader = _BacklogReader(cluster, layout, manifest, consumer)
        # A drop cancels records in any partition, so a pass that finds one is repeated.
        while new_drops := reader.read_partitions():
            reader.add_drops(new_drops)
        return reader.backlog


class _BacklogReader:
    def __init__(
        self, cluster: Cluster, layout: TopicLayout, manifest: Manifest, consumer: Any
    ) -> None:
        self.backlog = Backlog()
        self._cluster = cluster
        self._layout = layout
        self._consumer = consumer
        self._drops = dict(manifest.drops)
        partitions = [
            TopicPartition(topic, index)
            for topic in layout.ids
            for index in range(layout.partitions)
        ]
        self._first_offsets = consumer.beginning_offsets(partitions, TIMEOUT_MS)
        self._end_offsets = consumer.end_offsets(partitions, TIMEOUT_MS)
        self._start_offsets = {
            partition: self._get_stored_offset(manifest, partition) for partition in partitions
        }

    def read_partitions(self) -> list[Drop]:
        """Fill `backlog.chunks`, and return the drops found that have not been added."""
        self.backlog.chunks.clear()
        new_drops = []
        for partition, messages in read_messages(self._consumer, self._get_ranges()):
            router = MessageRouter(
                self._cluster, self._layout, partition.partition, lambda _: True, self._drops
            )
            router.add_messages(partition.topic, messages)
            self._add_records(router.records)
            new_drops += router.new_drops
        return new_drops

    def add_drops(self, drops: Iterable[Drop]) -> None:
        """Cancel each competition's stored records, and rewind to where its later ones start."""
        for drop in drops:
            ends = dict(self._drops.get(drop.competition, drop).ends)
            ends |= {log: max(end, ends.get(log, 0)) for log, end in drop.ends.items()}
            self._drops[drop.competition] = Drop(drop.competition, ends)
            self.backlog.dropped.add(drop.competition)
            for partition, offset in self._start_offsets.items():
                self._start_offsets[partition] = min(
                    offset, ends.get(self._layout.format_log_id(*partition), 0)
                )

    def _get_stored_offset(self, manifest: Manifest, partition: TopicPartition) -> int:
        stored_ids = manifest.layout.ids if manifest.layout else {}
        is_same_topic = stored_ids.get(partition.topic) == self._layout.ids[partition.topic]
        offset = manifest.offsets.get(partition, 0)
        return offset if is_same_topic and offset <= self._end_offsets[partition] else 0

    def _get_ranges(self) -> Mapping[TopicPartition, range]:
        ranges = {}
        for partition, start in self._start_offsets.items():
            first = self._first_offsets[partition]
            if start < first:
                self.backlog.warning = (
                    f"Kafka no longer has offsets {start} to {first - 1} of "
                    f"{partition.topic}[{partition.partition}], which no worker has stored"
                )
            ranges[partition] = range(max(start, first), self._end_offsets[partition])
        return ranges

    def _add_records(self, records: Iterable[Record]) -> None:
        records_by_match = defaultdict(list)
        for record in records:
            records_by_match[record.competition, record.match].append(record)
        for (competition, match), match_records in records_by_match.items():
            matches = self.backlog.chunks.setdefault(competition, {})
            matches.setdefault(match, []).append(Chunk.from_records(match_records, 0.0))
