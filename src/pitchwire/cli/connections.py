"""The flags that say how to reach Kafka or a gateway."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from pitchwire.cli.output import print_warning
from pitchwire.cli.unused_flags import list_flag_names, reject_flags
from pitchwire.errors import ConfigurationError, InvalidArgumentError
from pitchwire.producers.gateway_client import GatewayClient
from pitchwire.producers.sink import GatewaySink, Sink

if TYPE_CHECKING:
    from pitchwire.state.redis import RedisStore
    from pitchwire.streams.publisher import Publisher
    from pitchwire.streams.topics import Cluster

DEFAULT_GATEWAY_URL = "http://127.0.0.1:8090"


def connect_redis_store(url: str, namespace: str) -> "RedisStore":
    """Return the store of `namespace` at `url`.

    Raises `PitchwireError` if Redis is unreachable, or its eviction policy could lose records.
    """
    from pitchwire.state.redis import RedisStore, check_eviction_policy

    store = RedisStore(url, namespace)
    store.read_head()
    policy = store.read_eviction_policy()
    if eviction_error := check_eviction_policy(policy):
        raise ConfigurationError(eviction_error)
    if policy is None:
        print_warning("this Redis user cannot read maxmemory-policy: check that it is noeviction")
    return store


def open_store(url: str, kafka: "KafkaFlags") -> "RedisStore":
    """Return the Redis store at `url`, backed by the brokers in `kafka` if it names any.

    Raises `PitchwireError` if Redis or Kafka is unreachable, or configured to lose records.
    """
    from pitchwire.streams.backed_store import KafkaBackedStore

    store = connect_redis_store(url, kafka.namespace)
    if not kafka.kafka:
        return store
    cluster = kafka.to_cluster()
    cluster.ensure_topics()
    backed_store = KafkaBackedStore(url, cluster)
    backed_store.start_replication()
    return backed_store


@Parameter(name="*", group="Connection")
@dataclass(frozen=True)
class KafkaFlags:
    """The brokers, and how to sign in to them."""

    kafka: str | None = None
    """The brokers, as host:port with commas between."""
    namespace: str = "pitchwire"
    """Prefixes the topics, the consumer group and the Redis keys."""
    kafka_tls: Annotated[bool, Parameter(negative="")] = False
    """Connect with TLS."""
    kafka_ca_file: Path | None = None
    """Connect with TLS, trusting this certificate authority."""
    kafka_username: str | None = None
    """Sign in with SASL."""
    kafka_password: Annotated[str | None, Parameter(show_default=False)] = field(
        default=None, repr=False
    )
    """Best given as PITCHWIRE_KAFKA_PASSWORD."""
    kafka_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    """The SASL mechanism."""

    def to_cluster(self) -> "Cluster":
        """Return the connection settings. Raises `PitchwireError` if no broker is given."""
        from pitchwire.streams.topics import Cluster

        if not self.kafka:
            raise InvalidArgumentError("no Kafka brokers are configured: pass --kafka HOST:PORT")
        return Cluster(
            self.kafka.removeprefix("kafka://"),
            self.namespace,
            self.kafka_tls,
            self.kafka_ca_file,
            self.kafka_username,
            self.kafka_password,
            self.kafka_mechanism,
        )

    def create_publisher(self) -> "Publisher":
        """Return a publisher to the brokers."""
        from pitchwire.streams.publisher import Publisher

        return Publisher(self.to_cluster())


@Parameter(name="*", group="Connection")
@dataclass(frozen=True)
class DestinationFlags(KafkaFlags):
    """The destination of a feed's records: Kafka, or else a gateway."""

    gateway: str = DEFAULT_GATEWAY_URL
    """The `pitchwire serve` to send to, unless --kafka is given."""
    write_token: str | None = field(default=None, repr=False)
    """The gateway's write token, best given as PITCHWIRE_WRITE_TOKEN."""

    def open(self) -> Sink:
        """Return the sink. Raises `PitchwireError` if Kafka and gateway flags are mixed."""
        if self.kafka:
            reject_flags(["gateway", "write_token"], "with --kafka")
            return self.create_publisher()
        reject_flags(list_flag_names(KafkaFlags, exclude="namespace"), "without --kafka")
        return GatewaySink(GatewayClient(self.gateway, self.write_token), print_warning)
