"""The pages' routes: the dashboard at `/`, the overlays, and the graphics' API."""

import mimetypes

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from pitchwire.dashboards.gateway.services import GatewayServices
from pitchwire.dashboards.graphics.registry import GRAPHICS
from pitchwire.dashboards.graphics.routes import GraphicsApi
from pitchwire.dashboards.graphics.templates import PAGES_DIRECTORY


def create_site_routes(services: GatewayServices) -> list[BaseRoute]:
    """Return the routes of the pages and of the graphics API over `services`."""
    # The Windows registry can call these plain text, and a browser then refuses to run them.
    mimetypes.add_type("text/javascript", ".js")
    return [
        Route("/", _serve_dashboard),
        Route("/overlay", _serve_overlay),
        Route("/overlay/{graphic}", _serve_overlay),
        Mount("/pages", StaticFiles(directory=PAGES_DIRECTORY)),
        *GraphicsApi(services).create_routes(),
    ]


async def _serve_dashboard(request: Request) -> Response:
    return FileResponse(PAGES_DIRECTORY / "dashboard/index.html")


async def _serve_overlay(request: Request) -> Response:
    if (name := request.path_params.get("graphic")) not in (None, *GRAPHICS):
        raise HTTPException(404, f"there is no overlay {name!r}; choose from {', '.join(GRAPHICS)}")
    return FileResponse(PAGES_DIRECTORY / "overlays/index.html")
