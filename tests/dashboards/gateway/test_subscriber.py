import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.json import encode
from websockets.frames import Frame
from websockets.streams import StreamReader

from pitchwire.client import Subscription
from pitchwire.dashboards.gateway import hub as hub_module
from pitchwire.dashboards.gateway import subscriber as subscriber_module
from pitchwire.dashboards.gateway.hub import Hub
from pitchwire.dashboards.gateway.subscriber import Subscriber
from pitchwire.state.batch import ViewProgress, ViewUpdate, WriteBatch
from pitchwire.state.sqlite import SqliteStore
from pitchwire.state.store import Head


def decode_frames(data):
    reader = StreamReader()
    reader.feed_data(data)
    while reader.buffer:
        try:
            next(Frame.parse(reader.read_exact, mask=False))
        except StopIteration as stop:
            yield json.loads(stop.value.data)


class SubscriberHarness:
    """A store, a hub that may lag behind it, and one client whose socket may be blocked."""

    def __init__(self, patches=False):
        self.patches = patches
        self.store = SqliteStore()
        self.unpublished_updates = []
        self.messages = []
        self.timelines = {}
        self.hub = Hub(self.store.read_head())
        self.socket_writable = asyncio.Event()
        self.client = Subscription("http://127.0.0.1")
        self.subscriber = None
        self.socket_writable.set()

    def connect(self):
        if self.subscriber:
            self.delivery_task.cancel()
            self.subscriber.unsubscribe_all()
        self.subscriber = Subscriber(self.hub, self.store, self.write, self.try_write)
        self.hub.listeners = {self.subscriber}
        self.delivery_task = asyncio.create_task(self.subscriber.deliver_forever())
        self.client.ready = False
        position = self.client._position
        self.subscriber.subscribe(["x/c/*"], Head(**position) if position else None, self.patches)

    def store_view(self, name, view):
        if self.patches and view is not None:  # A timeline, so that a lost patch shows.
            view = self.timelines[name] = [*self.timelines.get(name, ["x" * 100]), view]
        update = ViewUpdate("c", f"x/c/{name}", None if view is None else encode(view))
        self.unpublished_updates += self.store.write(
            WriteBatch(updates=[update], progress={"c": ViewProgress.UP_TO_DATE})
        )

    def publish_pending(self):
        self.hub.publish(self.unpublished_updates)
        self.unpublished_updates = []

    def receive_frames(self, frames):
        for message in decode_frames(frames):
            self.messages.append(message)
            self.client._handle_message(message)

    def try_write(self, frames):
        if self.socket_writable.is_set():
            self.receive_frames(frames)
        return self.socket_writable.is_set()

    async def write(self, frames):
        self.receive_frames(frames)
        await self.socket_writable.wait()

    async def drain_messages(self):
        self.publish_pending()
        self.socket_writable.set()
        self.subscriber.send_notice("marker")
        start_index = len(self.messages)
        async with asyncio.timeout(10):
            while {"type": "marker"} not in self.messages[start_index:] or not self.client.ready:
                await asyncio.sleep(0.001)
        received = [message for message in self.messages if message["type"] != "marker"]
        self.messages = []
        return [
            (message["type"], message.get("resumed", message.get("data"))) for message in received
        ]


def test_subscriber_sends_snapshot_then_resumes_with_missed_updates():
    async def run_scenario():
        harness = SubscriberHarness()
        harness.store_view("a", 1)
        harness.connect()
        assert await harness.drain_messages() == [
            ("subscribed", False),
            ("snapshot", 1),
            ("ready", None),
        ]
        harness.subscriber.unsubscribe_all()
        harness.store_view("a", 2)
        harness.store_view("a", 3)
        harness.publish_pending()
        harness.connect()
        expected = [("subscribed", True), ("update", 2), ("update", 3), ("ready", None)]
        assert await harness.drain_messages() == expected
        harness.hub.reset(Head("rebuilt", 3))
        assert await harness.drain_messages() == [
            ("subscribed", False),
            ("snapshot", 3),
            ("ready", None),
        ]

    asyncio.run(run_scenario())


STEP_STRATEGY = st.one_of(
    st.tuples(st.sampled_from("abcdef"), st.none() | st.integers(0, 9)),
    st.sampled_from(
        ["publish_pending", "publish_pending", "connect", "block", "unblock", "wait", "wait"]
    ),
)


@given(st.lists(STEP_STRATEGY, min_size=30, max_size=120), st.booleans())
def test_slow_or_reconnecting_client_converges_to_latest_state(script, patches):
    async def run_scenario():
        harness = SubscriberHarness(patches)
        harness.connect()
        socket_actions = {
            "block": harness.socket_writable.clear,
            "unblock": harness.socket_writable.set,
        }
        for step in script:
            if step == "wait":
                await asyncio.sleep(0.001)
            elif isinstance(step, str):
                (socket_actions.get(step) or getattr(harness, step))()
            else:
                harness.store_view(*step)
        await harness.drain_messages()
        await harness.drain_messages()
        assert harness.client.views == {
            channel: json.loads(view)
            for channel, view in harness.store.read_competition_views("c").items()
        }

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subscriber_module, "MAX_QUEUE_BYTES", 1400 if patches else 700)
        patch.setattr(subscriber_module, "_SNAPSHOT_BATCH_SIZE", 2)
        patch.setattr(subscriber_module, "_WRITE_BATCH_BYTES", 1)
        patch.setattr(hub_module, "MAX_BUFFERED_UPDATES", 8)
        asyncio.run(run_scenario())
