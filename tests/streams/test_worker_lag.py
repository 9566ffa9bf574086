import asyncio

from aiokafka import AIOKafkaConsumer, TopicPartition

from pitchwire.streams.worker import compute_lag


def test_lag_excludes_revoked_partition():
    assigned_partition = TopicPartition("events", 0)
    revoked_partition = TopicPartition("events", 1)

    async def measure_lag():
        consumer = AIOKafkaConsumer()  # Never started, so it connects to nothing.
        consumer.assign([assigned_partition])
        consumer._subscription.subscription.assignment.state_value(
            assigned_partition
        ).highwater = 10
        try:
            return compute_lag(consumer, {revoked_partition: 1, assigned_partition: 3})
        finally:
            await consumer.stop()

    assert asyncio.run(measure_lag()) == 7
