"""One websocket client: its subscriptions and its unsent messages.

A subscriber has pending snapshots, which are read from the store only as fast as it consumes them,
and a bounded queue of updates. If the queue overflows, its channels become pending snapshots
instead. So a slow client uses little memory, delays no other, and still receives the latest state.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from itertools import islice

import msgspec

from pitchwire.dashboards.gateway.hub import FramedUpdate, Hub, encode_frame
from pitchwire.state.store import Head, Store, StoredUpdate, StoreUnavailableError

MAX_PATTERNS = 1_000
MAX_WILDCARDS = 50
MAX_QUEUE_BYTES = 8 * 2**20
"""Queued frames are shared between subscribers, so this bounds the lag, not each one's memory."""
_WRITE_BATCH_BYTES = 64 * 2**10
_SNAPSHOT_BATCH_SIZE = 32

Write = Callable[[bytes], Awaitable[None]]
TryWrite = Callable[[bytes], bool]
"""Writes only if the socket is writable, and returns whether it did."""


class Subscriber:
    """Writes one client's frames, for as long as `deliver_forever` runs."""

    def __init__(self, hub: Hub, store: Store, write: Write, try_write: TryWrite) -> None:
        self._hub = hub
        self._store = store
        self._write = write
        self._try_write = try_write
        self._patterns: dict[str, None] = {}
        self._queue: list[FramedUpdate] = []
        self._queued_bytes = 0
        self._unresolved_patterns: list[str] = []
        self._pending_snapshots: dict[str, None] = {}
        self._snapshot_seqs: dict[str, int] = {}
        """Snapshots can be newer than the hub. Updates up to these sequence numbers are skipped."""
        self.accepts_patches = False
        self._sent_seqs: dict[str, int] = {}
        """By channel, the sequence number of the view that the client has, if it takes patches."""
        self._is_caught_up = True
        self._wakeup = asyncio.Event()
        self._is_delivering = False

    def subscribe(self, patterns: list[str], since: Head | None, patches: bool = False) -> None:
        """Subscribe to `patterns`, resuming after `since` if possible, or else with snapshots.

        With `patches`, any channel of this client may be sent as patches from now on.
        Raises `ValueError` over a pattern limit, or for `since` on any subscription but the first.
        """
        all_patterns = self._patterns | dict.fromkeys(patterns)
        if (
            len(all_patterns) > MAX_PATTERNS
            or sum("*" in pattern for pattern in all_patterns) > MAX_WILDCARDS
        ):
            limits = f"{MAX_PATTERNS} channels, {MAX_WILDCARDS} of them with wildcards"
            raise ValueError(f"subscription limit exceeded: a connection may have {limits}")
        if since and self._patterns:
            raise ValueError("only a connection's first subscription can resume")
        self._patterns = all_patterns
        self.accepts_patches |= patches
        self._is_caught_up = False
        self._hub.subscribe(self, patterns)
        if since and self._hub.can_resume(since):
            self.send_notice("subscribed", channels=patterns, epoch=self._hub.epoch, resumed=True)
            for update in self._hub.iter_missed_updates(since.seq, self):
                self.on_update(update)
        else:
            self._request_snapshots(patterns)

    def unsubscribe(self, patterns: list[str]) -> None:
        """Unsubscribe from `patterns`, ignoring any that is not subscribed."""
        subscribed_patterns = self._patterns.keys() & patterns
        self._hub.unsubscribe(self, subscribed_patterns)
        self._sent_seqs.clear()  # The client may have discarded any view that they match.
        self._patterns = {
            pattern: None for pattern in self._patterns if pattern not in subscribed_patterns
        }

    def unsubscribe_all(self) -> None:
        """Remove all of this client's subscriptions from the hub."""
        self.unsubscribe(list(self._patterns))

    def on_reset(self) -> None:
        """Discard the queue, and send new snapshots of every subscribed channel."""
        self._queue = []
        self._queued_bytes = 0
        self._pending_snapshots = {}
        self._snapshot_seqs = {}
        self._sent_seqs.clear()
        self._request_snapshots(list(self._patterns))

    def send_heartbeat(self) -> None:
        """Queue a heartbeat, unless other messages are queued."""
        if not self._queue:
            self._send_position("heartbeat")

    def send_notice(self, kind: str, **fields: object) -> None:
        """Queue a control message of type `kind` with `fields`."""
        message = msgspec.json.encode({"type": kind, **fields})
        self.on_update(FramedUpdate(-1 if "seq" in fields else 0, "", encode_frame(message)))

    def on_update(self, update: FramedUpdate) -> None:
        """Queue `update`, and fall back to snapshots if the queue overflows."""
        if not self._queue:
            self._hub.schedule_send(self._send_queued)
        self._queue.append(update)
        self._queued_bytes += len(update.frame)
        if self._queued_bytes > MAX_QUEUE_BYTES:
            self._handle_overflow()

    def _send_queued(self) -> None:
        """Write the queue now if the client is caught up, or else wake the delivery task."""
        queue = self._queue
        is_busy = self._is_delivering or self._snapshot_seqs or not self._is_caught_up
        if queue and not is_busy and self._queued_bytes <= _WRITE_BATCH_BYTES:
            if self._try_write(self._join_frames(queue)):
                self._queue = []
                self._queued_bytes = 0
                return
            self._sent_seqs.clear()  # They were not sent after all.
        self._wakeup.set()

    def _join_frames(self, updates: list[FramedUpdate]) -> bytes:
        """Return the frames of `updates`, with a patch wherever the client has its base."""
        if not self.accepts_patches:
            return updates[0].frame if len(updates) == 1 else b"".join([u.frame for u in updates])
        frames = []
        for update in updates:
            has_base = self._sent_seqs.get(update.channel) == update.base_seq
            frames.append(update.patch_frame if has_base else update.frame)
            if update.channel:
                self._sent_seqs[update.channel] = update.seq
        return b"".join(frames)

    async def deliver_forever(self) -> None:
        """Write queued updates and snapshots until cancelled, retrying after store errors."""
        while True:
            self._is_delivering = False
            await self._wakeup.wait()
            self._wakeup.clear()
            self._is_delivering = True
            try:
                await self._deliver()
            except StoreUnavailableError:
                await asyncio.sleep(1)
                self._wakeup.set()

    def _send_position(self, kind: str) -> None:
        self.send_notice(kind, epoch=self._hub.epoch, seq=self._hub.seq)

    def _request_snapshots(self, patterns: list[str]) -> None:
        self._is_caught_up = False
        self._unresolved_patterns = list(dict.fromkeys(self._unresolved_patterns + patterns))
        self.send_notice("subscribed", channels=patterns, epoch=self._hub.epoch, resumed=False)

    def _handle_overflow(self) -> None:
        self._pending_snapshots |= dict.fromkeys(
            update.channel for update in self._queue if update.channel
        )
        # A notice with a sequence number would imply that the dropped updates were delivered.
        self._queue = [notice for notice in self._queue if not notice.seq][-MAX_WILDCARDS:]
        self._queued_bytes = 0
        self._is_caught_up = False
        self.send_notice("behind")

    async def _deliver(self) -> None:
        while self._queue or not self._is_caught_up:
            while patterns := self._unresolved_patterns:
                channel_names = await asyncio.to_thread(self._store.find_channels, patterns)
                self._pending_snapshots |= dict.fromkeys(channel_names)
                if self._unresolved_patterns is patterns:
                    self._unresolved_patterns = []
            await self._flush()
            if self._pending_snapshots:
                await self._send_snapshots()
            elif not (self._is_caught_up or self._unresolved_patterns):
                self._is_caught_up = True
                self._send_position("ready")

    async def _flush(self) -> None:
        queue = self._queue
        self._queue = []
        self._queued_bytes = 0
        if self._snapshot_seqs or self._pending_snapshots:
            queue = [update for update in queue if self._is_newer_than_snapshot(update)]
            self._snapshot_seqs = {
                name: seq for name, seq in self._snapshot_seqs.items() if seq > self._hub.seq
            }
        start = size = 0
        for stop, update in enumerate(queue, 1):
            size += len(update.frame)
            if size >= _WRITE_BATCH_BYTES or stop == len(queue):
                await self._write(self._join_frames(queue[start:stop]))
                start = stop
                size = 0

    def _is_newer_than_snapshot(self, update: FramedUpdate) -> bool:
        name = update.channel
        return name not in self._pending_snapshots and (
            name not in self._snapshot_seqs or update.seq > self._snapshot_seqs[name]
        )

    async def _send_snapshots(self) -> None:
        """Send one batch of the pending snapshots. A channel with no view gets a null one."""
        epoch = self._hub.epoch
        pending = self._pending_snapshots
        seq = self._hub.seq
        names = list(islice(pending, _SNAPSHOT_BATCH_SIZE))
        for name in names:
            del pending[name]
        try:
            views_by_channel = {
                view.channel: view
                for view in await asyncio.to_thread(self._store.read_views, names)
            }
        except StoreUnavailableError:
            pending |= dict.fromkeys(names)
            raise
        if pending is self._pending_snapshots:
            views = [
                views_by_channel.get(name) or StoredUpdate(seq, time.time(), name, None)
                for name in names
            ]
            self._snapshot_seqs |= {view.channel: view.seq for view in views}
            if self.accepts_patches:
                self._sent_seqs |= {view.channel: view.seq if view.view else 0 for view in views}
            await self._write(
                b"".join(encode_frame(view.encode_message("snapshot", epoch)) for view in views)
            )
