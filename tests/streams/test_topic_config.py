"""The topics' retention, cleanup policy and message size limit, on a real broker."""

import uuid
from contextlib import closing

import pytest
from kafka.admin import ConfigResource

from harness.samples import make_action
from harness.services import wait_until
from pitchwire.errors import PitchwireError
from pitchwire.streams.backed_store import KafkaBackedStore
from pitchwire.streams.publisher import Publisher
from pitchwire.streams.topics import Cluster
from pitchwire.wire import decode_message
from tests.support.stores import read_snapshot

pytestmark = pytest.mark.kafka


@pytest.fixture
def cluster(kafka):
    return Cluster(kafka, f"t{uuid.uuid4().hex[:8]}")


def create_input_topics(cluster, configs):
    with closing(cluster.create_admin_client()) as admin:
        options = {"num_partitions": 1, "configs": configs}
        topics = dict.fromkeys((cluster.events_topic, cluster.odds_topic), options)
        admin.create_topics(topics, wait_for_metadata=True)


def get_topic_config(cluster, topic):
    """Return the configuration values that are set on `topic` itself."""
    with closing(cluster.create_admin_client()) as admin:
        config = admin.describe_configs([ConfigResource("TOPIC", topic)])["topic"][topic]
    return {key: entry["value"] for key, entry in config.items()}


def test_ensure_topics_inherits_no_retention_or_compaction(cluster):
    cluster.ensure_topics()
    assert get_topic_config(cluster, cluster.events_topic) == {
        "cleanup.policy": "delete",
        "retention.ms": "-1",
        "retention.bytes": "-1",
        "max.message.bytes": "8388608",
    }
    assert get_topic_config(cluster, cluster.rejected_topic)["cleanup.policy"] == "delete"


def test_ensure_topics_overrides_inherited_retention(cluster):
    create_input_topics(cluster, {"segment.ms": "600000"})
    cluster.ensure_topics()
    expected = {"segment.ms": "600000", "retention.ms": "-1"}
    assert wait_until(lambda: get_topic_config(cluster, cluster.odds_topic) == expected, 10)


def test_ensure_topics_rejects_compacted_input(cluster):
    create_input_topics(cluster, {"cleanup.policy": "compact,delete"})
    with pytest.raises(PitchwireError, match=r"events has cleanup\.policy=compact,delete"):
        cluster.ensure_topics()


def test_ensure_topics_warns_of_explicit_retention(cluster, caplog):
    create_input_topics(cluster, {"retention.bytes": "1000000"})
    cluster.ensure_topics()
    assert f"{cluster.events_topic} has retention.bytes=1000000" in caplog.text
    assert get_topic_config(cluster, cluster.events_topic)["retention.bytes"] == "1000000"


def test_publisher_fits_large_batch_into_default_message_limit(cluster, redis):
    create_input_topics(cluster, {})
    name = "\N{SOCCER BALL}" * 190
    names = dict.fromkeys(("competition", "match", "player", "player_id"), name)
    records = [make_action(index, **names) for index in range(3500)]
    values = [value for *_, value in cluster.encode_messages(records)]
    assert sum(map(len, values)) > 8 * 2**20
    assert [record for value in values for record in decode_message(value)[0]] == records
    with closing(Publisher(cluster)) as publisher:
        publisher.send(records)
    assert len(read_snapshot(KafkaBackedStore(redis, cluster))) == 3500
