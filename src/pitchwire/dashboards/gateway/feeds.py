"""The routes that feeds use besides `/api/records`. As POSTs, they need the write token."""

import asyncio
import time

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from pitchwire.dashboards.gateway.services import (
    GatewayServices,
    create_json_response,
    read_json_body,
)
from pitchwire.state.feed_status import FeedStatus, save_feed_status
from pitchwire.state.sync import SyncRequest, read_store


class FeedsApi:
    """The routes under `/api/feeds`."""

    def __init__(self, services: GatewayServices) -> None:
        self._services = services

    def create_routes(self) -> list[Route]:
        """Return the routes of this API."""
        return [
            Route("/api/feeds/sync", self.read_records, methods=["POST"]),
            Route("/api/feeds/status", self.save_status, methods=["POST"]),
        ]

    async def read_records(self, request: Request) -> Response:
        """Respond with the stored records after the cursors in `request`; 409 if read-only."""
        # Raises 409, so that a feed rejects a read-only gateway at once.
        self._services.require_intake()
        sync = await read_json_body(request, SyncRequest)
        store = self._services.store
        return await asyncio.to_thread(
            lambda: create_json_response(read_store(store, sync.competition, sync.cursors))
        )

    async def save_status(self, request: Request) -> Response:
        """Store the feed status in the body of `request`, and echo it."""
        status = await read_json_body(request, FeedStatus)
        await asyncio.to_thread(save_feed_status, self._services.store, status, time.time())
        return create_json_response(status)
