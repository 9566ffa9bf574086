"""Deliveries a second to 1,000 subscribers: of single updates, and of all the views of a minute.

The pitchwire side is a complete `serve`, with the engine and SQLite. The peer receives the same
messages in the same batches. Neither compresses, and the subscribers only count frames.
"""

import asyncio
import json
import tempfile
import time
from itertools import groupby

import httpx
import uvloop
from websockets.asyncio.client import connect
from websockets.frames import Frame, Opcode

from benchmarks.rig import create_peer_process
from harness.measure import make_comparison
from harness.samples import load_real_matches
from harness.services import find_free_port
from harness.size import select_size
from harness.stack import GatewayProcess
from pitchwire.records import Action
from pitchwire.wire import encode_lines

SUBSCRIBER_COUNT = select_size(full=1000, tiny=3)
UPDATE_COUNT = select_size(full=300, tiny=5)
MINUTES = select_size(full=40, tiny=2)
HANDSHAKE = (
    "GET /ws HTTP/1.1\r\nHost: 127.0.0.1:{}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    "Sec-WebSocket-Key: cGl0Y2h3aXJlIGZhbm91dA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)
UPDATE_THRESHOLD_BYTES = 128
"""Heartbeats are shorter than this, and every update is longer."""


class FrameCounter(asyncio.Protocol):
    """Counts the frames that are long enough to be updates."""

    def __init__(self, port, request):
        self.port = port
        self.request = request
        self.buffer = b""
        self.is_open = False
        self.frames = 0

    def connection_made(self, transport):
        self.transport = transport
        transport.write(HANDSHAKE.format(self.port).encode())

    def data_received(self, data):
        buffer = self.buffer + data
        offset = 0
        if not self.is_open and b"\r\n\r\n" in buffer:
            self.is_open = True
            buffer = buffer.partition(b"\r\n\r\n")[2]
            self.transport.write(self.request)
        while self.is_open and len(buffer) >= offset + 2:
            length_bytes = {126: 2, 127: 8}.get(size := buffer[offset + 1], 0)
            size = (
                2
                + length_bytes
                + (
                    int.from_bytes(buffer[offset + 2 : offset + 2 + length_bytes])
                    if length_bytes
                    else size
                )
            )
            if len(buffer) < offset + size:
                break
            self.frames = self.frames + (size > UPDATE_THRESHOLD_BYTES)
            offset = offset + size
        self.buffer = buffer[offset:]


async def measure_delivery(port, request, send):
    """Return the seconds to deliver all frames. `send` returns the count per subscriber."""
    loop = asyncio.get_running_loop()
    connections = [
        await loop.create_connection(lambda: FrameCounter(port, request), "127.0.0.1", port)
        for _ in range(SUBSCRIBER_COUNT)
    ]
    await asyncio.sleep(select_size(full=5, tiny=0.5))
    for _, counter in connections:
        counter.frames = 0
    start = time.perf_counter()
    expected_frames = await send()
    async with asyncio.timeout(120):
        while any(counter.frames < expected_frames for _, counter in connections):
            await asyncio.sleep(0.005)
    seconds = time.perf_counter() - start
    for transport, _ in connections:
        transport.abort()
    return seconds


async def measure_gateway(gateway, view, posts):
    """Return the gateway's delivery time and the batches of messages that it delivered."""
    channel = f"match/{posts[0][0].competition}/{posts[0][0].match}/{view}"
    last_action = posts[-1][-1]
    request = json.dumps({"type": "subscribe", "channels": [channel]})
    updates = []
    async with (
        connect(gateway.ws, max_queue=None, max_size=None) as observer,
        httpx.AsyncClient(trust_env=False) as http,
    ):

        async def post_actions():
            for actions in posts:
                await http.post(f"{gateway.url}/api/records", content=encode_lines(actions))
            async for text in observer:
                if (message := json.loads(text))["type"] == "update":
                    updates.append((message["at"], text))
                    if message["data"].get("seconds") == last_action.seconds:
                        break
            return len(updates)

        await observer.send(request)
        frame = Frame(Opcode.TEXT, request.encode()).serialize(mask=True)
        seconds = await measure_delivery(gateway.port, frame, post_actions)
    return seconds, [
        [text for _, text in batch] for _, batch in groupby(updates, lambda update: update[0])
    ]


async def measure_peer(port, groups):
    async with connect(f"ws://127.0.0.1:{port}/control") as control:

        async def send_batches():
            for group in groups:
                await control.send("\n".join(group))
                await control.recv()
            return sum(map(len, groups))

        return await measure_delivery(port, b"", send_batches)


def compare_fanout(name, view, records, posts):
    with tempfile.TemporaryDirectory() as directory:
        with GatewayProcess(directory, "serve") as gateway:
            gateway.post(records[: records.index(posts[0][0])])
            seconds, groups = uvloop.run(measure_gateway(gateway, view, posts))
        with create_peer_process("broadcast", directory, port := find_free_port(), port=port):
            peer_seconds = uvloop.run(measure_peer(port, groups))
    sizes = [len(text) for group in groups for text in group]
    rates = (SUBSCRIBER_COUNT * len(sizes) / duration for duration in (seconds, peer_seconds))
    details = {"bytes": sum(sizes) // len(sizes), "at_once": len(sizes) / len(groups)}
    return make_comparison(name, *rates, "deliveries/s", higher_is_better=True, **details)


def run():
    (records,) = load_real_matches(1)
    actions = [record for record in records if isinstance(record, Action)][100:]
    yield compare_fanout("fanout", "live", records, [[action] for action in actions[:UPDATE_COUNT]])
    minutes = [
        [*minute_actions]
        for _, minute_actions in groupby(
            actions, lambda action: (action.period, action.seconds // 60)
        )
    ]
    yield compare_fanout("fanout_burst", "*", records, minutes[:MINUTES])
