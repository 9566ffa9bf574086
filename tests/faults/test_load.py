"""Many subscribers, many seasons and many bad records, on real Kafka and Redis."""

import asyncio
import json
import random
import time

import msgspec
import psutil
import pytest
from kafka import KafkaProducer
from websockets.asyncio.client import connect

from harness.samples import compute_batch_views, replace_competition
from harness.services import wait_until
from harness.stack import wait_for_views
from pitchwire.engine import engine
from pitchwire.records import Action
from pitchwire.wire import encode_record

pytestmark = [pytest.mark.kafka, pytest.mark.faults]


def measure_rss_megabytes(process):
    return psutil.Process(process.child.pid).memory_info().rss / 2**20


class MessageHeader(msgspec.Struct):
    type: str
    seq: int = 0


@pytest.mark.timeout(900)
def test_stalled_subscribers_do_not_affect_others(stack, drill_matches, long):
    (subscribed_match, *other_matches) = drill_matches(380 if long else 20)
    subscribed_match = subscribed_match[: None if long else 150]
    channel = f"match/{subscribed_match[0].competition}/{subscribed_match[0].match}/live"
    stack.start_worker()
    gateway = stack.start_gateway()
    peak_megabytes = 0

    async def open_subscription(pattern):
        socket = await connect(gateway.ws, max_queue=1, max_size=None, ping_interval=None)
        await socket.send(json.dumps({"type": "subscribe", "channels": [pattern]}))
        while json.loads(await socket.recv())["type"] != "ready":
            pass
        return socket

    async def collect_sequence_numbers(socket, sequence_numbers):
        async for text in socket:
            if (header := msgspec.json.decode(text, type=MessageHeader)).type == "update":
                sequence_numbers.append(header.seq)

    async def run_subscribers():
        nonlocal peak_megabytes
        stalled_sockets = [await open_subscription("**") for _ in range(10)]
        received_by_socket = {await open_subscription(channel): [] for _ in range(990)}
        readers = [
            asyncio.create_task(collect_sequence_numbers(*pair))
            for pair in received_by_socket.items()
        ]
        published = []
        step = -(-len(subscribed_match) // len(other_matches))
        for index, match in enumerate(other_matches):
            batch = subscribed_match[index * step : (index + 1) * step]
            await asyncio.to_thread(stack.publisher.send, [*match, *batch])
            await asyncio.to_thread(
                wait_until, lambda sent_match=match: is_stored_as_finished(stack, sent_match)
            )
            published += [view.seq for view in stack.store.read_views([channel])]
            peak_megabytes = max(peak_megabytes, measure_rss_megabytes(gateway))
        async with asyncio.timeout(60):
            while any(
                sequence_numbers[-1:] != [latest.seq]
                for latest in stack.store.read_views([channel])
                for sequence_numbers in received_by_socket.values()
            ):
                await asyncio.sleep(0.1)
        for socket in [*stalled_sockets, *received_by_socket]:
            socket.transport.abort()
        await asyncio.gather(*readers, return_exceptions=True)
        return set(published), list(received_by_socket.values())

    published, received = asyncio.run(run_subscribers())
    print(f"\n{len(received[0])} updates each; the gateway peaked at {peak_megabytes:.0f} MB")
    assert published <= set(received[0])
    assert all(sequence_numbers == received[0] for sequence_numbers in received)
    assert peak_megabytes < 300


def is_stored_as_finished(stack, match):
    channel = f"match/{match[0].competition}/{match[0].match}/summary"
    return any(b'"finished"' in view.view for view in stack.store.read_views([channel]))


@pytest.mark.timeout(1800)
@pytest.mark.slow
def test_worker_memory_is_bounded_over_ten_seasons(stack, drill_matches, long):
    matches = drill_matches(380 if long else 42)
    assert sum(map(len, matches)) > engine._MAX_IDLE_AFTER_SEASON
    worker = stack.start_worker()
    rss_samples = []
    durations = []
    stack.wait_for_workers(1)
    for number in range(10):
        season = [replace_competition(match, f"season-{number}") for match in matches]
        start = time.monotonic()
        for match in season:
            stack.publisher.send(match)
        wait_until(lambda last_match=season[-1]: is_stored_as_finished(stack, last_match), 120)
        durations.append(time.monotonic() - start)
        rss_samples.append(measure_rss_megabytes(worker))
    print(
        f"\nMB {[round(size) for size in rss_samples]}; seconds "
        f"{[round(duration, 1) for duration in durations]}"
    )
    assert rss_samples[-1] <= 1.25 * rss_samples[0]


def make_invalid_line(record, rng):
    fields = json.loads(encode_record(record))
    text = encode_record(record)
    return rng.choice(
        [
            text[: rng.randrange(1, len(text))],
            b"\xff" + rng.randbytes(40).translate(None, b"\r\n"),
            b'{"deep":' * 400 + b"1" + b"}" * 400,
            json.dumps(fields | {"padding": "x" * 17_000}).encode(),
            json.dumps([fields]).encode(),
            json.dumps({key: value for key, value in fields.items() if key != "id"}).encode(),
            *(
                json.dumps(fields | {key: value, "revision": 9}).encode()
                for key, value in [
                    ("x", rng.uniform(105.1, 1e9)),
                    ("y", float("nan")),
                    ("seconds", -rng.random() - 0.1),
                    ("period", rng.choice([0, 6, "1", None])),
                    ("side", "both"),
                    ("kind", "<script>"),
                    ("competition", ""),
                    ("player", "\ud800"),
                    ("v", 2),
                ]
            ),
        ]
    )


@pytest.mark.slow
def test_ten_thousand_invalid_records_are_each_reported_once(stack, drill_matches):
    records = drill_matches(1)[0]
    rng = random.Random(5)
    actions = [record for record in records if isinstance(record, Action)]
    lines = [
        *map(encode_record, records),
        *(make_invalid_line(rng.choice(actions), rng) for _ in range(10_000)),
    ]
    rng.shuffle(lines)
    producer = KafkaProducer(bootstrap_servers=stack.cluster.servers)
    while lines:
        size = rng.choice([1, 1, 20])
        batch = lines[:size]
        lines = lines[size:]
        producer.send(
            stack.cluster.events_topic, b"\n".join(batch), key=records[0].competition.encode()
        )
    producer.close()
    worker = stack.start_worker()
    gateway = stack.start_gateway()

    wait_for_views(gateway.fetch_views, compute_batch_views(records))
    wait_until(lambda: gateway.get("/api/rejected")["total"] >= 10_000)
    rejections = gateway.get("/api/rejected", limit=20_000)["latest"]
    assert (
        len({(rejection["origin"], rejection["line"]) for rejection in rejections})
        == len(rejections)
        == 10_000
    )
    assert len(stack.read_messages(stack.cluster.rejected_topic)) == 10_000
    assert worker.stop() == 0
