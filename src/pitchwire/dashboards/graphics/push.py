"""The websocket at `/ws/graphics`, which sends each overlay its frame whenever that changes."""

import asyncio
import logging
import time
from contextlib import suppress
from typing import NamedTuple

import msgspec
from msgspec.structs import replace
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.types import Receive, Scope, Send

from pitchwire.dashboards.gateway.hub import encode_frame
from pitchwire.dashboards.gateway.sockets import (
    HEARTBEAT_INTERVAL,
    MAX_CONNECTIONS,
    WRITER_EXTENSION,
    close_websocket,
)
from pitchwire.dashboards.graphics.frames import (
    SCENE_TIMEOUT,
    FrameBuilder,
    GraphicNames,
    OverlayFrame,
)
from pitchwire.dashboards.graphics.graphics_state import OnAir
from pitchwire.dashboards.graphics.registry import validate_graphic_name
from pitchwire.dashboards.graphics.rows import ScoreRow
from pitchwire.dashboards.graphics.scene import MAX_PREVIEWS
from pitchwire.errors import PitchwireError
from pitchwire.football.clock_extrapolation import ClockSample, extrapolate_clock

log = logging.getLogger("pitchwire")

_POLL_INTERVAL = 0.08
"""Seconds between reads of the store, in which another gateway may have changed the state."""
_MAX_CLOCK_DRIFT = 0.25
"""Real seconds by which an overlay's own clock may drift before it is resynchronized."""
_HEARTBEAT_FRAME = encode_frame(b"{}")


def parse_overlay_request(request: HTTPConnection) -> tuple[GraphicNames, OnAir | None]:
    """Return the graphics that `request` names, and the match that it previews, if any.

    Raises a 404 for an unknown graphic, and a 400 for an incomplete match address.
    """
    params = request.query_params
    names = tuple(sorted({*map(validate_graphic_name, params.getlist("graphic"))}))
    competition = params.get("competition")
    match = params.get("match")
    if bool(competition) != bool(match):
        raise HTTPException(400, "a preview requires both `competition` and `match`")
    return names, OnAir(competition, match) if competition and match else None


class _SentFrame(NamedTuple):
    frame: OverlayFrame
    sent_at: float


class _Overlay:
    """A connection that buffers only its latest frame, so a slow one delays no other."""

    def __init__(self, names: GraphicNames) -> None:
        self.names = names
        self.is_new = True
        self._pending_message = _HEARTBEAT_FRAME
        self._message_ready = asyncio.Event()

    def set_message(self, message: bytes) -> None:
        self._pending_message = message
        self.is_new = False
        self._message_ready.set()

    async def wait_for_message(self) -> bytes:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._message_ready.wait(), HEARTBEAT_INTERVAL)
        self._message_ready.clear()
        message = self._pending_message
        self._pending_message = _HEARTBEAT_FRAME
        return message


class _Output:
    """The overlays that show what is on air, or those that preview one match."""

    def __init__(self, builder: FrameBuilder, preview: OnAir | None) -> None:
        self.overlays: set[_Overlay] = set()
        self._builder = builder
        self._preview = preview
        self._sent: dict[GraphicNames, _SentFrame] = {}
        self.push_task = asyncio.create_task(self._push_frames_forever())

    async def _push_frames_forever(self) -> None:
        last_error = None
        while True:
            try:
                requested_names = {overlay.names for overlay in self.overlays}
                self._send(
                    await self._builder.build_frames(requested_names, self._preview, SCENE_TIMEOUT)
                )
                last_error = None
            except Exception as error:  # It may be transient; the overlays keep their last rows.
                self._send(
                    {names: replace(sent.frame, rows=None) for names, sent in self._sent.items()}
                )
                if repr(error) != last_error:
                    is_expected_error = isinstance(error, PitchwireError)
                    log.error(
                        "cannot update the graphics: %s", error, exc_info=not is_expected_error
                    )
                last_error = repr(error)
            await asyncio.sleep(_POLL_INTERVAL)

    def _send(self, frames: dict[GraphicNames, OverlayFrame]) -> None:
        now = time.monotonic()
        previous_frames = self._sent
        self._sent = {}
        for names, frame in frames.items():
            previous = previous_frames.get(names)
            unchanged = previous if previous and _is_predictable(previous, frame, now) else None
            self._sent[names] = unchanged or _SentFrame(frame, now)
            if recipients := [
                overlay
                for overlay in self.overlays
                if overlay.names == names and (overlay.is_new or not unchanged)
            ]:
                message = encode_frame(msgspec.json.encode(frame))
                for overlay in recipients:
                    overlay.set_message(message)


def _is_predictable(previous: _SentFrame, frame: OverlayFrame, now: float) -> bool:
    """Return whether an overlay derives `frame` from `previous` just by advancing its clock."""
    before = _get_score_row(previous.frame)
    after = _get_score_row(frame)
    if before and after and after.rate and frame.rows:
        sample = ClockSample(before.period, before.seconds, before.rate, before.clock_source)
        elapsed = now - previous.sent_at
        expected = extrapolate_clock(sample, elapsed, confirmed=elapsed).seconds
        if abs(after.seconds - expected) <= _MAX_CLOCK_DRIFT * after.rate:
            rewound_score = replace(after, seconds=before.seconds, clock=before.clock)
            frame = replace(frame, rows=frame.rows | {"score-bug": [rewound_score]})
    return frame == previous.frame


def _get_score_row(frame: OverlayFrame) -> ScoreRow | None:
    rows = frame.rows["score-bug"] if frame.rows else ()
    return next((row for row in rows if isinstance(row, ScoreRow)), None)


class FramePusher:
    """The ASGI app. An overlay names its graphics in the URL, and sends no messages."""

    def __init__(self, builder: FrameBuilder) -> None:
        self._builder = builder
        self._outputs: dict[OnAir | None, _Output] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await receive()
        await send({"type": "websocket.accept"})
        try:
            names, preview = parse_overlay_request(HTTPConnection(scope))
        except HTTPException as error:
            await close_websocket(send, 1008, error.detail.encode()[:120].decode(errors="ignore"))
            return
        if rejection_reason := self._get_rejection_reason(preview):
            await close_websocket(send, 1013, rejection_reason)
            return
        if preview not in self._outputs:
            self._outputs[preview] = _Output(self._builder, preview)
        output = self._outputs[preview]
        overlay = _Overlay(names)
        output.overlays.add(overlay)

        async def deliver_forever() -> None:
            while True:
                await scope["extensions"][WRITER_EXTENSION]["write"](
                    await overlay.wait_for_message()
                )

        delivery = asyncio.create_task(deliver_forever())
        try:
            if (await receive())["type"] == "websocket.receive":
                await close_websocket(send, 1008, "this websocket accepts no messages")
        finally:
            delivery.cancel()
            output.overlays.remove(overlay)
            if not output.overlays:
                self._outputs.pop(preview).push_task.cancel()

    def _get_rejection_reason(self, preview: OnAir | None) -> str | None:
        if sum(len(output.overlays) for output in self._outputs.values()) >= MAX_CONNECTIONS:
            return f"limit of {MAX_CONNECTIONS} overlay connections reached"
        if preview and len({preview, *self._outputs} - {None}) > MAX_PREVIEWS:
            return f"limit of {MAX_PREVIEWS} previewed matches reached"
        return None
