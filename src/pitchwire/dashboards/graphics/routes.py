"""The graphics over HTTP: the overlays' frames and the flat endpoints."""

import csv
import io
from collections.abc import Sequence

from msgspec.structs import astuple
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route, WebSocketRoute

from pitchwire.dashboards.gateway.services import GatewayServices, create_json_response
from pitchwire.dashboards.graphics.controls import ControlsApi
from pitchwire.dashboards.graphics.fallback import FallbackScenes
from pitchwire.dashboards.graphics.frames import NOT_READY_MESSAGE, SCENE_TIMEOUT, FrameBuilder
from pitchwire.dashboards.graphics.graphics_state import GraphicsSettings
from pitchwire.dashboards.graphics.push import FramePusher, parse_overlay_request
from pitchwire.dashboards.graphics.registry import GRAPHICS, validate_graphic_name
from pitchwire.dashboards.graphics.rows import GraphicRow
from pitchwire.dashboards.graphics.scene import SceneBuilder
from pitchwire.spreadsheet import escape_cell


class GraphicsApi:
    """The routes under `/api/graphics`, and the overlays' websocket."""

    def __init__(self, services: GatewayServices) -> None:
        settings = GraphicsSettings(services.settings)
        scenes = SceneBuilder(services)
        self._frames = FrameBuilder(settings, scenes, FallbackScenes(services))
        self._controls = ControlsApi(settings, scenes)

    def create_routes(self) -> list[BaseRoute]:
        """Return the graphics' HTTP and websocket routes."""
        return [
            *self._controls.create_routes(),
            WebSocketRoute("/ws/graphics", FramePusher(self._frames)),
            Route("/api/graphics/frame", self.get_frame),
            Route("/api/graphics/{graphic}.json", self.get_rows_json),
            Route("/api/graphics/{graphic}.csv", self.get_rows_csv),
        ]

    async def get_frame(self, request: Request) -> Response:
        """Respond with the current frame of the graphics that `request` names."""
        names, preview = parse_overlay_request(request)
        return create_json_response(
            (await self._frames.build_frames([names], preview, SCENE_TIMEOUT))[names]
        )

    async def get_rows_json(self, request: Request) -> Response:
        """Respond with the rows of the graphic in `request` as JSON; 503 if they are not ready."""
        return create_json_response(
            await self._load_rows(validate_graphic_name(request.path_params["graphic"]))
        )

    async def get_rows_csv(self, request: Request) -> Response:
        """Respond with the rows of the graphic in `request` as CSV; 503 if they are not ready."""
        name = validate_graphic_name(request.path_params["graphic"])
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(GRAPHICS[name].columns)
        writer.writerows(map(escape_cell, astuple(row)) for row in await self._load_rows(name))
        return Response(text.getvalue(), media_type="text/csv; charset=utf-8")

    async def _load_rows(self, name: str) -> Sequence[GraphicRow]:
        """Return the rows of `name`.

        Raise a 503 if not ready, so that a poller keeps its last rows.
        """
        [frame] = (await self._frames.build_frames([(name,)], None, None)).values()
        if frame.rows is None:
            raise HTTPException(503, NOT_READY_MESSAGE, {"retry-after": "1"})
        return frame.rows[name]
