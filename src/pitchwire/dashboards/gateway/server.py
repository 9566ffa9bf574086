"""Assembles the gateway's application, and serves it until shutdown."""

import asyncio
import logging
import socket
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route, WebSocketRoute

from pitchwire.dashboards import site
from pitchwire.dashboards.gateway.access import AccessMiddleware, AccessPolicy, extract_token
from pitchwire.dashboards.gateway.api import ViewsApi
from pitchwire.dashboards.gateway.desk_routes import DeskApi
from pitchwire.dashboards.gateway.feeds import FeedsApi
from pitchwire.dashboards.gateway.health import HealthApi
from pitchwire.dashboards.gateway.reports import ReportsApi
from pitchwire.dashboards.gateway.search import SearchApi
from pitchwire.dashboards.gateway.services import GatewayServices, create_json_response
from pitchwire.dashboards.gateway.sockets import MAX_REQUEST_BYTES, FrameProtocol, WebSocketEndpoint
from pitchwire.dashboards.gateway.storage import StorageApi
from pitchwire.dashboards.gateway.team import TeamApi
from pitchwire.dashboards.gateway.ticker import Ticker
from pitchwire.errors import ConfigurationError, PitchwireError

log = logging.getLogger("pitchwire")

Job = Coroutine[Any, Any, None]
_TICKER_RESTART_DELAY = 5.0


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # The command handles signals.


def bind_socket(host: str, port: int) -> socket.socket:
    """Listen on `host` and `port`. Call it before slow start-up work, so a busy port fails fast.

    Raises `ConfigurationError` if the address cannot be bound.
    """
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise ConfigurationError(f"cannot listen on {host}:{port}: {cause}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def serve_gateway(
    services: GatewayServices,
    access: AccessPolicy,
    listener: socket.socket,
    stop: asyncio.Event,
    *jobs: Job,
) -> None:
    """Serve `services` on `listener` and run `jobs`, until `stop` is set.

    A job's error propagates.
    """
    sockets = WebSocketEndpoint(services.hub, services.store, services.registry.views)
    routes: list[BaseRoute] = [WebSocketRoute("/ws", sockets)]
    for api_class in (
        ViewsApi,
        StorageApi,
        FeedsApi,
        DeskApi,
        ReportsApi,
        TeamApi,
        SearchApi,
        HealthApi,
    ):
        routes += api_class(services).create_routes()
    routes.append(Route("/api/access", partial(_get_permissions, services, access)))
    if services.intake:
        jobs = (*jobs, _run_ticker_with_restarts(Ticker(services)))
    app = Starlette(
        routes=[*routes, *site.create_site_routes(services)],
        middleware=[Middleware(AccessMiddleware, access)],
        exception_handlers=dict.fromkeys(
            (HTTPException, PitchwireError, ClientDisconnect), _handle_error
        ),
    )
    config = uvicorn.Config(
        app,
        ws=FrameProtocol,
        ws_max_size=MAX_REQUEST_BYTES,
        ws_per_message_deflate=False,
        lifespan="off",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=2,
        # Addresses can hold tokens, so no request is logged.
        access_log=False,
        log_level="error",
    )
    server = _Server(config)
    server_task = asyncio.create_task(server.serve([listener]))
    tasks = {asyncio.create_task(job) for job in (*jobs, sockets.send_heartbeats_forever())}
    stop_task = asyncio.create_task(stop.wait())
    try:
        while not stop.is_set():
            done, _ = await asyncio.wait({*tasks, stop_task}, return_when=asyncio.FIRST_COMPLETED)
            tasks -= done
            for task in done:
                task.result()
    finally:
        server.should_exit = True
        for task in (*tasks, stop_task):
            task.cancel()
        await asyncio.gather(server_task, *tasks, return_exceptions=True)


async def _run_ticker_with_restarts(ticker: Ticker) -> None:
    """Restart `ticker` after an error: it builds matches, and one may fail on its records."""
    while True:
        try:
            await ticker.run_forever()
        except Exception:
            log.exception("cannot advance the manual clocks; retrying")
            await asyncio.sleep(_TICKER_RESTART_DELAY)


def _get_permissions(services: GatewayServices, access: AccessPolicy, request: Request) -> Response:
    """Respond with the caller's permissions, and the read token for the URLs that pages share.

    The middleware has already authorized the caller.
    """
    may_write = not access.needs_token(True) or access.is_authorized(extract_token(request), True)
    permissions = {"may_write": may_write, "takes_records": services.intake is not None}
    return create_json_response({"read_token": access.read_token} | permissions)


async def _handle_error(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        response = create_json_response({"error": error.detail}, error.status_code)
        response.headers.update(error.headers or {})
        return response
    return create_json_response({"error": str(error)}, 503)
