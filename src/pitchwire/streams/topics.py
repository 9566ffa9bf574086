"""The Kafka topics, and how to reach their brokers."""

import ssl
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import aiokafka.errors
from kafka import KafkaAdminClient
from kafka.errors import KafkaError, TopicAlreadyExistsError
from kafka.partitioner.default import murmur2

from pitchwire.errors import ConfigurationError, ServiceUnavailableError
from pitchwire.records import Odds, Record, Suspension
from pitchwire.redaction import register_secret
from pitchwire.state.inputs import TopicLayout
from pitchwire.streams.topic_config import (
    INPUT_CONFIG,
    OUTPUT_CONFIG,
    SETTINGS_CONFIG,
    enforce_topic_configs,
)
from pitchwire.wire import encode_lines

DEFAULT_PARTITION_COUNT = 12
MAX_MESSAGE_BYTES = 8 * 2**20
"""The `max.message.bytes` of the topics that we create: the most that Confluent Cloud allows."""
_BYTES_PER_MESSAGE = 2**19
"""Below Kafka's default limit of 1 MiB, so that a topic created by the user accepts them."""
_RECORDS_PER_MESSAGE = 500
_CONNECT_TIMEOUT_MS = 5_000

# The headers that our own messages on the input topics may have.
ORIGIN_HEADER = "pitchwire-origin"
"""Of forwarded records: where they were first published."""
RECEIPT_HEADER = "pitchwire-receipt"
"""The id of the receipt for which a gateway waits."""
DROP_HEADER = "pitchwire-drop"
"""Marks a competition's tombstone, which holds no record."""

Mechanism = Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"]


@dataclass(frozen=True)
class Cluster:
    """The brokers, their credentials, and the namespace of the topics."""

    servers: str
    """host:port, or several with commas between."""
    namespace: str = "pitchwire"
    tls: bool = False
    ca_file: Path | None = None
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    mechanism: Mechanism = "PLAIN"

    def __post_init__(self) -> None:
        register_secret(self.password)

    @property
    def events_topic(self) -> str:
        return f"{self.namespace}.events"

    @property
    def odds_topic(self) -> str:
        return f"{self.namespace}.odds"

    @property
    def updates_topic(self) -> str:
        return f"{self.namespace}.updates"

    @property
    def rejected_topic(self) -> str:
        return f"{self.namespace}.rejected"

    @property
    def settings_topic(self) -> str:
        return f"{self.namespace}.settings"

    def build_client_options(self) -> dict[str, Any]:
        """Return the keyword arguments common to kafka-python's and aiokafka's clients."""
        tls = self.tls or self.ca_file is not None
        protocol = ("SASL_" if self.username else "") + ("SSL" if tls else "PLAINTEXT")
        return {
            "bootstrap_servers": self.servers.split(","),
            "security_protocol": protocol,
            "ssl_context": ssl.create_default_context(cafile=self.ca_file) if tls else None,
            "sasl_mechanism": self.mechanism,
            "sasl_plain_username": self.username,
            "sasl_plain_password": self.password,
        }

    @contextmanager
    def translate_errors(self) -> Iterator[None]:
        """Raise ServiceUnavailableError, naming the brokers, for any client error in the block."""
        try:
            yield
        except (KafkaError, aiokafka.errors.KafkaError, OSError, ValueError) as error:
            raise ServiceUnavailableError(f"Kafka at {self.servers}: {error}") from error

    def create_admin_client(self) -> Any:
        """Return a new admin client, which the caller must close."""
        with self.translate_errors():
            return KafkaAdminClient(
                **self.build_client_options(), bootstrap_timeout_ms=_CONNECT_TIMEOUT_MS
            )

    def ensure_topics(self) -> TopicLayout:
        """Create the missing input and output topics, and return the inputs' layout.

        Raises:
            PitchwireError: If Kafka fails, a topic is compacted, or the partition counts differ.
        """
        configs = dict.fromkeys((self.events_topic, self.odds_topic), INPUT_CONFIG)
        configs |= dict.fromkeys((self.updates_topic, self.rejected_topic), OUTPUT_CONFIG)
        with closing(self.create_admin_client()) as admin, self.translate_errors():
            _ensure_configured_topics(admin, configs, DEFAULT_PARTITION_COUNT)
            counts, ids = self.describe_inputs(admin)
        if len(counts) > 1 or 0 in counts:
            raise ConfigurationError(
                f"{self.events_topic} and {self.odds_topic} need the same number of partitions, "
                f"not {min(counts)} and {max(counts)}"
            )
        return TopicLayout(counts.pop(), ids)

    def ensure_settings_topic(self) -> None:
        """Create the settings topic if it is missing.

        Raises:
            PitchwireError: If Kafka fails, or the topic is not compacted.
        """
        with closing(self.create_admin_client()) as admin, self.translate_errors():
            _ensure_configured_topics(admin, {self.settings_topic: SETTINGS_CONFIG}, 1)

    def describe_inputs(self, admin: Any) -> tuple[set[int], dict[str, str]]:
        """Return the input topics' partition counts (0 if missing) and ids, from `admin`."""
        topics = admin.describe_topics([self.events_topic, self.odds_topic])
        ids = {topic["name"]: str(topic.get("topic_id")) for topic in topics}
        return {len(topic["partitions"]) for topic in topics}, ids

    def encode_messages(self, records: Sequence[Record]) -> Iterator[tuple[str, str, bytes]]:
        """Yield `records` as messages of (topic, competition, JSON Lines)."""
        groups: dict[tuple[bool, str], list[Record]] = {}
        for record in records:
            is_quote = isinstance(record, Odds | Suspension)
            groups.setdefault((is_quote, record.competition), []).append(record)
        for (is_quote, competition), group in groups.items():
            for start in range(0, len(group), _RECORDS_PER_MESSAGE):
                for value in _encode_messages(group[start : start + _RECORDS_PER_MESSAGE]):
                    yield self.odds_topic if is_quote else self.events_topic, competition, value


def _encode_messages(records: Sequence[Record]) -> list[bytes]:
    """Return `records` as JSON Lines, split into values of at most _BYTES_PER_MESSAGE."""
    value = encode_lines(records)[:-1]
    if len(value) <= _BYTES_PER_MESSAGE or len(records) == 1:
        return [value]
    middle = len(records) // 2
    return _encode_messages(records[:middle]) + _encode_messages(records[middle:])


def _ensure_configured_topics(
    admin: Any, configs: Mapping[str, Mapping[str, str]], partition_count: int
) -> None:
    existing_topics = set(admin.list_topics())
    for topic, config in configs.items():
        if topic not in existing_topics:
            options = {
                "num_partitions": partition_count,
                "configs": {**config, "max.message.bytes": str(MAX_MESSAGE_BYTES)},
            }
            try:
                admin.create_topics({topic: options}, wait_for_metadata=True)
            except TopicAlreadyExistsError:
                admin.wait_for_topics([topic])
    if existing := {topic: configs[topic] for topic in configs if topic in existing_topics}:
        enforce_topic_configs(admin, existing)


@lru_cache(maxsize=4096)
def compute_partition(competition: str, partition_count: int) -> int:
    """Return the partition of the key `competition`, as Kafka's Java partitioner does."""
    return int(murmur2(competition.encode()) & 0x7FFFFFFF) % partition_count
