"""A client for the gateway's websocket, which reconnects and resumes by itself."""

import asyncio
import random
from collections.abc import AsyncIterator
from typing import Any, Literal

import msgspec
from jsonpatch import apply_patch
from tenacity import retry, retry_if_exception, wait_exponential, wait_random
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import InvalidStatus, InvalidURI, WebSocketException

from pitchwire.errors import RequestRejectedError, ServiceUnavailableError

_RECEIVE_TIMEOUT_SECONDS = 20.0
"""Four missed heartbeats."""
_CONNECTION_ERRORS = OSError, WebSocketException
_RECONNECT_DELAY = 0.1
"""Seconds before the first attempt to reconnect. Jitter adds up to as much again."""


class Update(msgspec.Struct, frozen=True):
    """A channel's complete view. `data` is None if the channel has no view."""

    type: Literal["snapshot", "update"]
    channel: str
    epoch: str
    seq: int
    at: float
    correction: bool
    data: Any


class Subscription:
    """Iterate over it for updates; `views` always holds the latest of each channel.

    Use it as `async for update in Subscription("http://127.0.0.1:8090", "match/*/*/summary")`.
    """

    def __init__(self, gateway: str, *channels: str, token: str | None = None) -> None:
        self.views: dict[str, Any] = {}
        self.ready = False
        """Whether the client is connected, and has received all its snapshots."""
        self._url = f"{gateway.rstrip('/').removesuffix('/ws').replace('http', 'ws', 1)}/ws"
        self._headers = {"authorization": f"Bearer {token}"} if token else {}
        self._request: dict[str, Any] = {"type": "subscribe", "channels": channels, "patches": True}
        self._position: dict[str, Any] = {}
        self._encoded_views: dict[str, bytes] = {}
        """What the patches apply to. It is a copy, as the caller may keep or modify a view."""

    async def __aiter__(self) -> AsyncIterator[Update]:
        while True:
            try:
                async with await self._connect() as websocket:
                    async for update in self._receive_updates(websocket):
                        yield update
            except _CONNECTION_ERRORS as error:
                if _is_fatal(error):
                    raise ServiceUnavailableError(f"{self._url}: {error}") from None
            self.ready = False
            await asyncio.sleep(_RECONNECT_DELAY * random.uniform(1, 2))

    @retry(
        retry=retry_if_exception(
            lambda error: isinstance(error, _CONNECTION_ERRORS) and not _is_fatal(error)
        ),
        wait=wait_exponential(multiplier=_RECONNECT_DELAY, max=2)
        + wait_random(0, _RECONNECT_DELAY),
    )
    async def _connect(self) -> ClientConnection:
        return await connect(self._url, additional_headers=self._headers, max_size=None)

    async def _receive_updates(self, websocket: ClientConnection) -> AsyncIterator[Update]:
        await websocket.send(msgspec.json.encode(self._request | self._position), text=True)
        while True:
            async with asyncio.timeout(_RECEIVE_TIMEOUT_SECONDS):
                message = msgspec.json.decode(await websocket.recv(decode=False))
            self._handle_message(message)
            if "channel" in message:
                yield msgspec.convert(message, Update)

    def _handle_message(self, message: dict[str, Any]) -> None:
        """Apply `message` to `views`. A patch becomes an update with the whole view."""
        if message["type"] == "patch":
            view = msgspec.json.decode(self._encoded_views[message["channel"]])
            message.update(type="update", data=apply_patch(view, message["data"], in_place=True))
        match message["type"]:
            case "error":
                raise RequestRejectedError(f"{self._url}: {message['error']}")
            case "subscribed" if not message["resumed"]:
                self.views.clear()
                self._encoded_views.clear()
                self.ready = False
                self._position = {}
            case "behind" | "ready":
                self.ready = message["type"] == "ready"
            case "snapshot" | "update" if message["data"] is None:
                self.views.pop(message["channel"], None)
                self._encoded_views.pop(message["channel"], None)
            case "snapshot" | "update":
                self.views[message["channel"]] = message["data"]
                self._encoded_views[message["channel"]] = msgspec.json.encode(message["data"])
        if self.ready and "seq" in message:
            self._position = {"epoch": message["epoch"], "seq": message["seq"]}


def _is_fatal(error: Exception) -> bool:
    is_rejected = isinstance(error, InvalidStatus) and error.response.status_code < 500
    return is_rejected or isinstance(error, InvalidURI)
