"""A gateway's dependencies, and its routes' helpers for requests and responses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, TypeVar

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from pitchwire.dashboards.gateway.as_of import AsOfReader
from pitchwire.dashboards.gateway.hub import Hub
from pitchwire.engine import ProcessorRegistry
from pitchwire.errors import format_parameter
from pitchwire.producers.replay.playback import Replay
from pitchwire.records import Record
from pitchwire.state.receipt import Receipt
from pitchwire.state.store import Head, Store, WorkerReport
from pitchwire.wire import MAX_MESSAGE_BYTES, Rejection

T = TypeVar("T")
JSON_MEDIA_TYPE = "application/json; charset=utf-8"


class Intake(Protocol):
    """The write path to the store, which each runner implements."""

    async def post(self, records: Sequence[Record], unreadable: Sequence[Rejection]) -> Receipt:
        """Persist `records`, and record the `unreadable` lines as rejections."""

    async def drop(self, competition: str) -> None:
        """Delete `competition` from the store."""


@dataclass
class GatewayServices:
    """The routes' dependencies. The last four depend on how the gateway was started."""

    store: Store
    hub: Hub
    registry: ProcessorRegistry
    settings: Store
    """Holds the operator's settings. It outlives a replay, whose own store is in memory."""
    intake: Intake | None = None
    replay: Replay | None = None
    workers: Callable[[], dict[str, WorkerReport]] = dict
    get_kafka_head: Callable[[], Head] | None = None
    """Returns the position up to which updates have been copied to Kafka."""

    def require_intake(self) -> Intake:
        """Return the write path. Raises a 409 if this gateway is read-only."""
        if self.intake is None:
            raise HTTPException(
                409,
                f"this gateway is read-only; start it with {format_parameter('kafka')} to enable "
                "writes",
            )
        return self.intake

    @cached_property
    def as_of(self) -> AsOfReader:
        return AsOfReader(self.store, self.registry)

    def get_frozen_reason(self) -> str | None:
        """Return why no view can change, or None if views can."""
        has_no_worker = self.get_kafka_head is not None and not self.workers()
        return self.store.check_writable() or ("no worker is running" if has_no_worker else None)

    def describe_fingerprint_mismatch(self) -> str | None:
        """Return a warning if a worker has other processors, models or settings, or else None."""
        fingerprint = self.registry.fingerprint
        workers = sorted(self.workers().items())
        mismatches = [
            f"{name} has {report.fingerprint}"
            for name, report in workers
            if report.fingerprint != fingerprint
        ]
        if not mismatches:
            return None
        return (
            f"this gateway has the fingerprint {fingerprint}, but worker {', '.join(mismatches)}, "
            "so as-of queries and delayed graphics may differ from the live views: run all with "
            "the same version, plug-ins and model flags"
        )


def create_json_response(content: object, status: int = 200) -> Response:
    """Return a response with `content` as JSON and the HTTP `status`."""
    return Response(msgspec.json.encode(content), status, media_type=JSON_MEDIA_TYPE)


def parse_query(request: Request, struct_type: type[T]) -> T:
    """Return the query string of `request` as `struct_type`. Raises a 400 for an invalid field."""
    try:
        return msgspec.convert(dict(request.query_params), struct_type, strict=False)
    except msgspec.ValidationError as error:
        raise HTTPException(400, str(error)) from None


async def read_body(request: Request, limit: int = MAX_MESSAGE_BYTES) -> bytes:
    """Return the body of `request`. Raises a 413 if it exceeds `limit` bytes."""
    received = bytearray()
    async for chunk in request.stream():
        received += chunk
        if len(received) > limit:
            raise HTTPException(413, f"the request body exceeds the limit of {limit} bytes")
    return bytes(received)


async def read_json_body(request: Request, struct_type: type[T], limit: int = 2**16) -> T:
    """Decode the body of `request` as `struct_type`. Raises a 400, or a 413 over `limit` bytes."""
    try:
        return msgspec.json.decode(await read_body(request, limit), type=struct_type)
    except (ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise HTTPException(400, str(error)) from None
