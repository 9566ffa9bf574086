"""Backlog throughput: events a second from a preloaded topic, with one event a message.

pitchwire computes and stores every view. The peers only count the events of each match, and emit as
few messages as pitchwire does. Start-up time is excluded on both sides.
"""

import time
from collections import Counter
from operator import itemgetter

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition

from benchmarks.release import PAIR_COUNT, select_median_pair
from benchmarks.rig import create_peer_process, start_services
from harness.measure import make_comparison
from harness.samples import load_real_season, replace_competition
from harness.services import wait_until
from harness.size import select_size
from pitchwire.producers.replay.arrival_times import schedule_records
from pitchwire.streams.topics import DEFAULT_PARTITION_COUNT, compute_partition
from pitchwire.wire import encode_record

FAUST_EVENTS = 60_000
"""Plain Faust is timed on the start of the season, as all of it would take minutes."""


def load_season_in_time_order():
    listings = load_real_season().listings[: select_size(full=None, tiny=4)]
    timed = [
        pair
        for listing in listings
        for pair in schedule_records(listing.fixture, listing.records())
    ]
    return [record for _, record in sorted(timed, key=itemgetter(0))]


def produce_records(stack, records):
    producer = KafkaProducer(
        bootstrap_servers=stack.cluster.servers, batch_size=2**18, linger_ms=20
    )
    for record in records:
        competition = record.competition
        partition = compute_partition(competition, DEFAULT_PARTITION_COUNT)
        producer.send(
            stack.cluster.events_topic,
            encode_record(record),
            key=competition.encode(),
            partition=partition,
        )
    producer.close()


def measure_rate(count_processed, total):
    """Return items a second, from the first nonzero `count_processed()` until it is `total`."""
    initial_count = wait_until(count_processed, 180, "the first event")
    start = time.perf_counter()
    wait_until(lambda: count_processed() >= total, 600, "the last event")
    return (total - initial_count) / (time.perf_counter() - start)


def measure_workers(stack, total, worker_count=1):
    """Return pitchwire's events a second, and the number of events per update."""
    redis = stack.store.client
    prefix = stack.store.prefix

    def count_processed():
        pipeline = redis.pipeline()
        for partition in range(DEFAULT_PARTITION_COUNT):
            pipeline.hget(f"{prefix}partition:{partition}", stack.cluster.events_topic)
        return sum(int(offset or 0) for offset in pipeline.execute())

    processes = [stack.start_worker() for _ in range(worker_count)]
    throughput = measure_rate(count_processed, total)
    update_count = stack.store.read_head().seq
    for worker in processes:
        worker.stop()
    redis.flushall()
    return throughput, total // update_count


def measure_peer(stack, name, run_index, records, events_per_output):
    servers = stack.cluster.servers
    sink = f"{name}-out-{run_index}"
    admin = KafkaAdminClient(bootstrap_servers=servers)
    layout = {"num_partitions": DEFAULT_PARTITION_COUNT}
    admin.create_topics({sink: layout, f"{sink}-changelog": layout}, wait_for_metadata=True)
    consumer = KafkaConsumer(bootstrap_servers=servers)
    topic_partitions = [
        TopicPartition(sink, partition) for partition in range(DEFAULT_PARTITION_COUNT)
    ]
    output_count = sum(
        count // events_per_output for count in Counter(record.match for record in records).values()
    )
    peer_arguments = servers, stack.cluster.events_topic, sink, stack.directory / sink
    with create_peer_process(f"{name}_count", stack.directory, *peer_arguments, events_per_output):
        per_second = measure_rate(
            lambda: sum(consumer.end_offsets(topic_partitions).values()), output_count
        )
    throughput = per_second * len(records) / output_count
    admin.close()
    consumer.close()
    return throughput


def run():
    records = load_season_in_time_order()
    with start_services() as create_stack:
        with create_stack() as stack:
            produce_records(stack, records)
            pairs = []
            for index in range(PAIR_COUNT):
                throughput, events_per_output = measure_workers(stack, len(records))
                pairs.append(
                    (throughput, measure_peer(stack, "quix", index, records, events_per_output))
                )
            throughput, quix_throughput = select_median_pair(pairs)
            faust_throughput = measure_peer(
                stack, "faust", 0, records[:FAUST_EVENTS], events_per_output
            )
            for name, peer_throughput in ("quix", quix_throughput), ("faust", faust_throughput):
                yield make_comparison(
                    name,
                    throughput,
                    peer_throughput,
                    "events/s",
                    higher_is_better=True,
                    per_output=events_per_output,
                )
        with create_stack() as stack:
            # One competition for each half of the partitions.
            names = {
                compute_partition(f"c{n}", DEFAULT_PARTITION_COUNT)
                * 2
                // DEFAULT_PARTITION_COUNT: f"c{n}"
                for n in range(20)
            }
            for name in names.values():
                produce_records(stack, replace_competition(records, name))
            one_worker_rate, two_worker_rate = (
                measure_workers(stack, 2 * len(records), workers)[0] for workers in (1, 2)
            )
            yield make_comparison(
                "two_workers", two_worker_rate, one_worker_rate, "events/s", higher_is_better=True
            )
