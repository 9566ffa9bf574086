"""Fans updates out to subscribers, and buffers the latest ones for clients that reconnect."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from websockets.frames import Frame, Opcode

from pitchwire import channels
from pitchwire.dashboards.gateway.patch_source import PatchSource
from pitchwire.state.store import Head, StoredUpdate

MAX_BUFFERED_UPDATES = 10_000
MAX_BUFFERED_BYTES = 32 * 2**20
_ROUTE_CACHE_SIZE = 50_000
_MIN_TIMER_DELAY = 0.001
"""In seconds: the resolution of the event loop's timers."""


def encode_frame(message: bytes) -> bytes:
    """Return `message` as a websocket text frame, which all its subscribers can share."""
    return Frame(Opcode.TEXT, message).serialize(mask=False)


class FramedUpdate(NamedTuple):
    """An update as a websocket frame. A notice has no channel."""

    seq: int
    channel: str
    frame: bytes
    patch_frame: bytes = b""
    base_seq: int = -1
    """`patch_frame` may replace `frame` for a client that has the channel's view of this update."""

    @property
    def size(self) -> int:
        return len(self.frame) + len(self.patch_frame)


class Listener(Protocol):
    """The interface that the hub requires of a subscriber."""

    accepts_patches: bool

    def on_update(self, update: FramedUpdate) -> None:
        """Receive an `update` on a subscribed channel."""

    def on_reset(self) -> None:
        """Resynchronize: the updates received so far no longer lead to the store's state."""


Observer = Callable[[StoredUpdate], None]
"""A callback within the gateway, which needs an update's view and not its websocket frame."""


class _Route(NamedTuple):
    listeners: tuple[Listener, ...]
    observers: tuple[Observer, ...]
    needs_patches: bool


class Hub:
    """Tracks the subscriptions to each channel, and delivers each update to its listeners."""

    def __init__(self, head: Head) -> None:
        self.epoch, self.seq = head
        self.listeners: set[Listener] = set()
        self.observe_latency: Callable[[float], None] = lambda seconds: None
        self._buffer: deque[FramedUpdate] = deque()
        self._buffered_bytes = 0
        self._patches = PatchSource()
        self._pending_sends: list[Callable[[], None]] = []
        self._next_send_time = 0.0
        self._exact_listeners: dict[str, set[Listener]] = {}
        self._wildcard_listeners: dict[str, set[Listener]] = {}
        self._observer_patterns: dict[Observer, str] = {}
        self._route_cache: dict[str, _Route] = {}

    def publish(self, updates: Sequence[StoredUpdate]) -> None:
        """Deliver the store's `updates`, which must be in order and without gaps."""
        for update in updates:
            route = self._resolve_route(update.channel)
            framed = self._encode_frames(update, route.needs_patches)
            self.seq = update.seq
            self._append_to_buffer(framed)
            for listener in route.listeners:
                listener.on_update(framed)
            for observer in route.observers:
                observer(update)
        if updates:
            self.observe_latency(time.time() - updates[0].at)

    def schedule_send(self, send: Callable[[], None]) -> None:
        """Call `send` after this loop iteration's deliveries: cheaper than waking a task.

        Writing gets at most half of the time, so that many subscribers cannot delay ingestion.
        Updates that arrive meanwhile share the next write, at little extra cost.
        """
        if not self._pending_sends:
            loop = asyncio.get_running_loop()
            delay = self._next_send_time - time.monotonic()
            if delay > _MIN_TIMER_DELAY:
                loop.call_later(delay, self._run_pending_sends)
            else:
                loop.call_soon(self._run_pending_sends)
        self._pending_sends.append(send)

    def reset(self, head: Head) -> None:
        """Move to `head`, after a new epoch or lost updates, and reset every listener."""
        self.epoch, self.seq = head
        self._buffer.clear()
        self._buffered_bytes = 0
        self._patches = PatchSource()
        for listener in self.listeners:
            listener.on_reset()

    def can_resume(self, since: Head) -> bool:
        """Return whether every update after `since` is still buffered."""
        return since.epoch == self.epoch and self.seq - len(self._buffer) <= since.seq <= self.seq

    def iter_missed_updates(self, seq: int, listener: Listener) -> Iterator[FramedUpdate]:
        """Return the buffered updates after `seq` on the channels of `listener`."""
        recent = (update for update in self._buffer if update.seq > seq)
        return (
            update for update in recent if listener in self._resolve_route(update.channel).listeners
        )

    def subscribe(self, listener: Listener, patterns: Iterable[str]) -> None:
        """Subscribe `listener` to the channel `patterns`."""
        for pattern in patterns:
            self._select_index(pattern).setdefault(pattern, set()).add(listener)
        self._route_cache.clear()

    def unsubscribe(self, listener: Listener, patterns: Iterable[str]) -> None:
        """Unsubscribe `listener` from `patterns`, to which it must be subscribed."""
        for pattern in patterns:
            index = self._select_index(pattern)
            index[pattern].discard(listener)
            if not index[pattern]:
                del index[pattern]
        self._route_cache.clear()

    def register_observer(self, observer: Observer, pattern: str) -> None:
        """Call `observer` with each update that matches `pattern`. It has one pattern at a time."""
        self._observer_patterns[observer] = pattern
        self._route_cache.clear()

    def _encode_frames(self, update: StoredUpdate, needs_patch: bool) -> FramedUpdate:
        frame = encode_frame(update.encode_message("update", self.epoch))
        if not (needs_patch and (patch := self._patches.create_patch(update))):
            return FramedUpdate(update.seq, update.channel, frame)
        message = update._replace(view=patch.operations).encode_message("patch", self.epoch)
        return FramedUpdate(
            update.seq, update.channel, frame, encode_frame(message), patch.base_seq
        )

    def _run_pending_sends(self) -> None:
        sends = self._pending_sends
        self._pending_sends = []
        start = time.monotonic()
        for send in sends:
            send()
        self._next_send_time = 2 * time.monotonic() - start

    def _select_index(self, pattern: str) -> dict[str, set[Listener]]:
        return self._wildcard_listeners if "*" in pattern else self._exact_listeners

    def _resolve_route(self, channel: str) -> _Route:
        route = self._route_cache.get(channel)
        if route is None:
            if len(self._route_cache) >= _ROUTE_CACHE_SIZE:
                self._route_cache.clear()
            wildcard_groups = (
                group
                for pattern, group in self._wildcard_listeners.items()
                if channels.is_pattern_match(pattern, channel)
            )
            listeners = self._exact_listeners.get(channel, set()).union(*wildcard_groups)
            observers = (
                observer
                for observer, pattern in self._observer_patterns.items()
                if channels.is_pattern_match(pattern, channel)
            )
            needs_patches = any(listener.accepts_patches for listener in listeners)
            route = _Route(tuple(listeners), tuple(observers), needs_patches)
            self._route_cache[channel] = route
        return route

    def _append_to_buffer(self, update: FramedUpdate) -> None:
        self._buffer.append(update)
        self._buffered_bytes += update.size
        while len(self._buffer) > MAX_BUFFERED_UPDATES or self._buffered_bytes > MAX_BUFFERED_BYTES:
            self._buffered_bytes -= self._buffer.popleft().size
