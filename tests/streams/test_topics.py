from collections import Counter

import pytest
from kafka import KafkaAdminClient

from pitchwire.errors import PitchwireError
from pitchwire.streams.topics import DEFAULT_PARTITION_COUNT, Cluster, compute_partition


@pytest.mark.kafka
def test_topics_with_unequal_partition_counts_are_rejected(kafka):
    admin = KafkaAdminClient(bootstrap_servers=kafka)
    admin.create_topics({"uneven.odds": {"num_partitions": 2}}, wait_for_metadata=True)
    with pytest.raises(PitchwireError, match="same number of partitions"):
        Cluster(kafka, "uneven").ensure_topics()
    admin.delete_topics(["uneven.odds"])
    admin.close()


def test_partitioner_uses_all_partitions():
    partition_counts = Counter(
        compute_partition(f"league-{number}", DEFAULT_PARTITION_COUNT) for number in range(240)
    )
    assert set(partition_counts) == set(range(DEFAULT_PARTITION_COUNT))
