"""Latency from publishing an action to its websocket frame: 200 live matches, at two rates.

The baseline is the same publisher with a bare consumer on the same broker. Latency is measured from
an event's scheduled time, so it includes publisher stalls. The two sides alternate, and a line is
the pair with the median ratio of p99.
"""

import asyncio
import http.client
import json
import multiprocessing
import tempfile
import time
from collections import defaultdict, deque
from urllib.parse import urlsplit

import msgspec
import numpy as np
import uvloop
from aiokafka import AIOKafkaConsumer
from confluent_kafka import Producer
from websockets.asyncio.client import connect

from benchmarks.release import PAIR_COUNT
from benchmarks.rig import start_services
from harness.measure import make_comparison
from harness.samples import load_real_matches, replace_competition
from harness.services import wait_until
from harness.size import select_size
from harness.stack import GatewayProcess
from pitchwire.records import Action
from pitchwire.streams.topics import DEFAULT_PARTITION_COUNT, compute_partition
from pitchwire.wire import encode_record

MATCH_COUNT = select_size(full=200, tiny=2)
DURATION_SECONDS = select_size(full=25, tiny=1)
WARM_UP_SECONDS = select_size(full=10, tiny=0)
RATES = select_size(full={"": 1000, "light_": 100}, tiny={"light_": 20})
"""Events a second, by result name prefix. Two hundred real matches produce about 40."""


def build_matchday(event_count):
    """Return the history and upcoming events of 20 competitions of 10 staggered real matches."""
    history = []
    queues = []
    events_per_match = event_count // MATCH_COUNT
    for match_index, match in enumerate(load_real_matches(MATCH_COUNT)):
        # A round for each, as a match is closed once one of a much later round has begun.
        records = replace_competition(match, f"league-{match_index // 10}")
        actions = [record for record in records if isinstance(record, Action)]
        start_index = 1 + match_index * 37 % (len(actions) - events_per_match - 1)
        history += records[: records.index(actions[start_index])]
        queues.append(
            list(enumerate(actions[start_index : start_index + events_per_match], start_index + 1))
        )
    return history, [event for turn in zip(*queues, strict=True) for event in turn]


def iter_due_batches(lines, start, rate):
    """Yield slices of `lines` on a schedule of `rate` lines a second from `start`."""
    sent_count = 0
    while sent_count < len(lines):
        time.sleep(max(start + sent_count / rate - time.time(), 0))
        due_count = max(int((time.time() - start) * rate) + 1, sent_count + 1)
        yield lines[sent_count:due_count]
        sent_count = due_count


def publish_to_kafka(cluster, lines, start, rate):
    # librdkafka, as kafka-python would take half a core from what is being measured.
    producer = Producer({"bootstrap.servers": cluster.servers, "linger.ms": 0})
    for batch in iter_due_batches(lines, start, rate):
        for competition, text in batch:
            producer.produce(
                cluster.events_topic,
                text,
                competition.encode(),
                partition=compute_partition(competition, DEFAULT_PARTITION_COUNT),
            )
    producer.flush()


def publish_to_gateway(url, lines, start, rate):
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    for batch in iter_due_batches(lines, start, rate):
        connection.request("POST", "/api/records", b"\n".join(text for _, text in batch))
        connection.getresponse().read()


class LivePayload(msgspec.Struct):
    actions: int


class Frame(msgspec.Struct):
    channel: str = ""
    data: LivePayload | None = None


async def receive_from_websocket(url):
    """Yield the channel and the action count of each frame."""
    async with connect(url, ping_interval=None) as socket:
        await socket.send(json.dumps({"type": "subscribe", "channels": ["match/*/*/live"]}))
        while True:
            frame = msgspec.json.decode(await socket.recv(decode=False), type=Frame)
            if frame.data:
                yield frame.channel, frame.data.actions


async def receive_from_broker(cluster, events):
    arrivals_by_payload = {
        encode_record(action): (format_live_channel(action), count) for count, action in events
    }
    async with AIOKafkaConsumer(
        cluster.events_topic, bootstrap_servers=cluster.servers
    ) as consumer:
        while True:
            for messages in (await consumer.getmany(timeout_ms=1000)).values():
                for message in messages:
                    yield arrivals_by_payload[message.value]


def format_live_channel(action):
    return f"match/{action.competition}/{action.match}/live"


def measure_latency(events, rate, publish, destination, arrivals, warm_up_seconds=WARM_UP_SECONDS):
    """Return the median and 99th percentile latency in milliseconds."""
    start = time.time() + select_size(full=4, tiny=2)
    pending = defaultdict(deque)
    delays = np.zeros(len(events))
    for event_index, (count, action) in enumerate(events):
        pending[format_live_channel(action)].append((count, event_index))

    async def record_arrivals():
        remaining_count = len(events)
        async with asyncio.timeout(len(events) / rate + 120):
            async for channel, action_count in arrivals:
                while pending[channel] and pending[channel][0][0] <= action_count:
                    event_index = pending[channel].popleft()[1]
                    delays[event_index] = time.time() - start - event_index / rate
                    remaining_count = remaining_count - 1
                if not remaining_count:
                    break
        await arrivals.aclose()

    lines = [(action.competition, encode_record(action)) for _, action in events]
    publisher = multiprocessing.get_context("spawn").Process(
        target=publish, args=(destination, lines, start, rate)
    )
    publisher.start()
    uvloop.run(record_arrivals())
    publisher.join()
    return (np.percentile(delays[warm_up_seconds * rate :], [50, 99]) * 1000).tolist()


def start_matchday(stack, history, environment=None):
    """Start a worker and a gateway, and return the gateway once `history` is applied."""
    stack.publisher.send(history)
    stack.start_worker(env=environment)
    gateway = stack.start_gateway(env=environment)
    wait_until(lambda: len(gateway.fetch_views("match/*/*/live")) == MATCH_COUNT, 180)
    return gateway


def compare_at_rate(prefix, rate, create_stack):
    history, events = build_matchday(rate * DURATION_SECONDS)

    def measure_broker():
        with create_stack() as stack:
            arrivals = receive_from_broker(stack.cluster, events)
            return measure_latency(events, rate, publish_to_kafka, stack.cluster, arrivals)

    def measure_worker():
        with create_stack() as stack:
            arrivals = receive_from_websocket(start_matchday(stack, history).ws)
            return measure_latency(events, rate, publish_to_kafka, stack.cluster, arrivals)

    # The worker goes first, which warms the broker's JVM for the baseline.
    pairs = [(measure_worker(), measure_broker()) for _ in range(PAIR_COUNT)]
    ours, baseline = sorted(pairs, key=lambda pair: pair[1][1] / pair[0][1])[len(pairs) // 2]
    with tempfile.TemporaryDirectory() as directory, GatewayProcess(directory, "serve") as gateway:
        for start in range(0, len(history), 10_000):
            gateway.post(history[start : start + 10_000])
        embedded = measure_latency(
            events, rate, publish_to_gateway, gateway.url, receive_from_websocket(gateway.ws)
        )
    for runner, (p50, p99) in ("", ours), ("embedded_", embedded):
        yield make_comparison(f"{prefix}{runner}p99", p99, baseline[1], "ms")
        yield make_comparison(f"{prefix}{runner}p50", p50, baseline[0], "ms")


def run():
    with start_services() as create_stack:
        for prefix, rate in RATES.items():
            yield from compare_at_rate(prefix, rate, create_stack)
