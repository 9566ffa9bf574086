"""The websocket endpoint, which reads requests and writes pre-encoded frames."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Any

import msgspec
from starlette.types import Receive, Scope, Send
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

from pitchwire.channels import compile_pattern_validator
from pitchwire.dashboards.gateway.hub import Hub
from pitchwire.dashboards.gateway.subscriber import MAX_PATTERNS, Subscriber
from pitchwire.state.store import Head, Store

MAX_CONNECTIONS = 5_000
MAX_REQUEST_BYTES = 256 * 2**10
MAX_REQUESTS_PER_SECOND = 200
HEARTBEAT_INTERVAL = 5.0
_WRITE_TIMEOUT = 30.0
WRITER_EXTENSION = "pitchwire.write"

Pattern = Annotated[str, msgspec.Meta(min_length=1, max_length=2000)]


class _Request(msgspec.Struct):
    channels: Annotated[list[Pattern], msgspec.Meta(max_length=MAX_PATTERNS)]


class _Subscribe(_Request, tag="subscribe"):
    epoch: str | None = None
    seq: int = 0
    patches: bool = False


class _Unsubscribe(_Request, tag="unsubscribe"):
    pass


_decode_request = msgspec.json.Decoder(_Subscribe | _Unsubscribe).decode


class FrameProtocol(WebSocketsSansIOProtocol):
    """Lets the app write many frames in one system call, where ASGI allows only one."""

    def handle_connect(self, event: Any) -> None:
        super().handle_connect(event)
        if hasattr(self, "scope"):
            self.scope["extensions"][WRITER_EXTENSION] = {
                "write": self._write,
                "try_write": self._try_write,
            }

    def _try_write(self, frames: bytes) -> bool:
        is_writable = self.writable.is_set()
        if is_writable and not (self.close_sent or self.transport.is_closing()):
            self.transport.write(frames)
        return is_writable

    async def _write(self, frames: bytes) -> None:
        while not self._try_write(frames):
            try:
                await asyncio.wait_for(self.writable.wait(), _WRITE_TIMEOUT)
            except TimeoutError:
                self.transport.abort()
                return


class WebSocketEndpoint:
    """The ASGI app at `/ws`, for the channels that match `templates`."""

    def __init__(self, hub: Hub, store: Store, templates: Iterable[str]) -> None:
        self._hub = hub
        self._store = store
        self._valid_pattern = compile_pattern_validator(templates)
        self._subscribers: set[Subscriber] = set()

    async def send_heartbeats_forever(self) -> None:
        """Send each idle subscriber a heartbeat every `HEARTBEAT_INTERVAL` seconds."""
        while True:
            await asyncio.sleep(HEARTBEAT_INTERVAL)
            for subscriber in self._subscribers:
                subscriber.send_heartbeat()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await receive()
        await send({"type": "websocket.accept"})
        if len(self._subscribers) >= MAX_CONNECTIONS:
            await close_websocket(send, 1013, f"connection limit of {MAX_CONNECTIONS} reached")
            return
        subscriber = Subscriber(self._hub, self._store, **scope["extensions"][WRITER_EXTENSION])
        delivery = asyncio.create_task(subscriber.deliver_forever())
        self._subscribers.add(subscriber)
        self._hub.listeners.add(subscriber)
        try:
            await self._receive_requests(subscriber, receive, send)
        finally:
            delivery.cancel()
            subscriber.unsubscribe_all()
            self._subscribers.remove(subscriber)
            self._hub.listeners.remove(subscriber)

    async def _receive_requests(self, subscriber: Subscriber, receive: Receive, send: Send) -> None:
        clock = asyncio.get_running_loop().time
        window_start = 0
        request_count = 0
        while (message := await receive())["type"] == "websocket.receive":
            current_second = int(clock())
            request_count = request_count + 1 if window_start == current_second else 1
            window_start = current_second
            if request_count > MAX_REQUESTS_PER_SECOND:
                await close_websocket(
                    send, 1008, f"over {MAX_REQUESTS_PER_SECOND} requests in a second"
                )
                return
            try:
                text = message.get("text") or message.get("bytes") or b""
                self._handle_request(subscriber, _decode_request(text))
            except (ValueError, RecursionError, msgspec.MsgspecError) as error:
                subscriber.send_notice("error", error=str(error)[:300])

    def _handle_request(self, subscriber: Subscriber, request: _Subscribe | _Unsubscribe) -> None:
        if isinstance(request, _Unsubscribe):
            subscriber.unsubscribe(request.channels)
            return
        valid_patterns = list(filter(self._valid_pattern.fullmatch, request.channels))
        if invalid_patterns := sorted({*request.channels} - {*valid_patterns}):
            error = f"invalid channel {invalid_patterns[0][:200]!r}; see /api/channels"
            subscriber.send_notice("error", error=error, channels=invalid_patterns)
        if valid_patterns or not invalid_patterns:
            since = Head(request.epoch, request.seq) if request.epoch else None
            subscriber.subscribe(valid_patterns, since, request.patches)


async def close_websocket(send: Send, code: int, reason: str) -> None:
    """Send a close frame with `code` and `reason`, ignoring a connection that is already closed."""
    with suppress(OSError):
        await send({"type": "websocket.close", "code": code, "reason": reason})
