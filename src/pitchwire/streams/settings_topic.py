"""The compacted Kafka topic that holds a copy of the operator's settings."""

import logging
from collections.abc import Mapping
from contextlib import ExitStack, closing, suppress
from typing import Any

from kafka import KafkaProducer, TopicPartition
from kafka.errors import KafkaError

from pitchwire.errors import ServiceUnavailableError
from pitchwire.state.redis import VersionedSetting
from pitchwire.streams.range_reader import TIMEOUT_MS, create_consumer, read_messages
from pitchwire.streams.topics import MAX_MESSAGE_BYTES, Cluster

log = logging.getLogger("pitchwire")

_VERSION_HEADER = "pitchwire-version"
_MAX_BLOCK_MS = 1_000


class SettingsTopic:
    """One connection to the topic, which is created if it is missing. Close it.

    A message's key is the setting's name, and its value is the setting's value. Every method
    raises PitchwireError if Kafka fails.
    """

    def __init__(self, cluster: Cluster) -> None:
        self.versions: dict[str, int] = {}
        """The version in each name's last message, which is the one that compaction keeps."""
        self._cluster = cluster
        self._partition = TopicPartition(cluster.settings_topic, 0)
        self._next_offset = 0
        cluster.ensure_settings_topic()
        with cluster.translate_errors(), ExitStack() as cleanup:
            self._consumer = cleanup.enter_context(closing(create_consumer(cluster)))
            self._producer: Any = KafkaProducer(
                **cluster.build_client_options(),
                allow_auto_create_topics=False,
                max_block_ms=_MAX_BLOCK_MS,
                max_request_size=MAX_MESSAGE_BYTES,
                metrics_enabled=False,
            )
            cleanup.pop_all()

    def read_new_settings(self) -> list[tuple[str, VersionedSetting]]:
        """Return the settings published since the last call, each with its name."""
        partition = self._partition
        settings: list[tuple[str, VersionedSetting]] = []
        with self._cluster.translate_errors():
            end_offset = self._consumer.end_offsets([partition], TIMEOUT_MS)[partition]
            if end_offset < self._next_offset:
                raise ServiceUnavailableError(f"topic {partition.topic} was deleted and recreated")
            ranges = {partition: range(self._next_offset, end_offset)}
            for _, messages in read_messages(self._consumer, ranges):
                settings += filter(None, map(_decode_setting, messages))
        self._next_offset = end_offset
        self.versions |= {name: setting.version for name, setting in settings}
        return settings

    def publish_settings(self, settings: Mapping[str, VersionedSetting], timeout: float) -> None:
        """Publish `settings`, and wait up to `timeout` seconds for each acknowledgement."""
        with self._cluster.translate_errors():
            futures = [
                self._producer.send(
                    self._partition.topic,
                    setting.value,
                    name.encode(),
                    [(_VERSION_HEADER, b"%d" % setting.version)],
                    self._partition.partition,
                )
                for name, setting in settings.items()
            ]
            for future in futures:
                future.get(timeout)

    def close(self) -> None:
        """Close both clients. Unsent settings are still in Redis, and are published later."""
        with suppress(KafkaError), closing(self._consumer):
            self._producer.close(timeout=1)


def _decode_setting(message: Any) -> tuple[str, VersionedSetting] | None:
    try:
        version = int(dict(message.headers)[_VERSION_HEADER])
        return message.key.decode(), VersionedSetting(version, bytes(message.value))
    except (AttributeError, KeyError, TypeError, ValueError):
        log.warning("skipped offset %d of %s: not a setting", message.offset, message.topic)
        return None
