"""The graphics controls over HTTP: the match on air, the visible graphics, and branding."""

import asyncio
import binascii
from collections.abc import Callable
from typing import Any

from msgspec import Struct, ValidationError, convert
from msgspec.structs import asdict, replace
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from pitchwire.dashboards.gateway.services import create_json_response, parse_query, read_json_body
from pitchwire.dashboards.graphics.branding import MAX_CREST_LENGTH, Branding, BrandingStore
from pitchwire.dashboards.graphics.graphics_state import (
    GraphicsSettings,
    GraphicsState,
    GraphicsStatePatch,
)
from pitchwire.dashboards.graphics.registry import validate_graphic_name
from pitchwire.dashboards.graphics.scene import Scene, SceneBuilder


class _TeamQuery(Struct):
    team: str
    merge: bool = False


class ControlsApi:
    """The routes that read and change the graphics state."""

    def __init__(self, settings: GraphicsSettings, scenes: SceneBuilder) -> None:
        self._settings = settings
        self._scenes = scenes
        self._branding = BrandingStore(settings)
        self._update_lock = asyncio.Lock()

    def create_routes(self) -> list[Route]:
        """Return the routes of this API."""
        return [
            Route("/api/graphics", self.handle_state, methods=["GET", "POST"]),
            Route("/api/graphics/team", self.handle_branding, methods=["GET", "POST"]),
            Route("/api/graphics/crest", self.get_crest),
            Route("/api/graphics/{graphic}/{take}", self.take_graphic, methods=["POST"]),
        ]

    async def handle_state(self, request: Request) -> Response:
        """Respond with the graphics state, after applying the changes if `request` is a POST."""
        if request.method == "POST":
            return await self._update_state(
                (await read_json_body(request, GraphicsStatePatch)).apply
            )
        return create_json_response(await asyncio.to_thread(self._settings.load_state))

    async def take_graphic(self, request: Request) -> Response:
        """Take the graphic in the URL path in or out, or toggle it; 404 if it is unknown."""
        name = validate_graphic_name(request.path_params["graphic"])
        take = request.path_params["take"]
        if take not in ("in", "out", "toggle"):
            raise HTTPException(404, f"unknown take {take!r}; choose from in, out, toggle")

        def apply_take(state: GraphicsState) -> GraphicsState:
            others = tuple(other for other in state.shown if other != name)
            is_visible = name not in state.shown if take == "toggle" else take == "in"
            return replace(state, shown=(*others, name) if is_visible else others)

        return await self._update_state(apply_take)

    async def handle_branding(self, request: Request) -> Response:
        """Respond with a team's branding, after saving that of a POST; 400 if it is invalid."""
        params = parse_query(request, _TeamQuery)
        if request.method == "POST":
            fields = await read_json_body(request, dict[str, Any], MAX_CREST_LENGTH + 2**10)
            try:
                await asyncio.to_thread(self._save_branding, params, fields)
            except ValidationError as error:
                raise HTTPException(400, str(error)) from None
            except binascii.Error as error:
                raise HTTPException(400, f"the crest is not base64: {error}") from None
        return create_json_response(
            await asyncio.to_thread(self._branding.load_branding, params.team)
        )

    def get_crest(self, request: Request) -> Response:
        """Respond with the uploaded crest of the `team` in `request`, or 404."""
        team = parse_query(request, _TeamQuery).team
        if (crest := self._branding.load_crest(team)) is None:
            raise HTTPException(404, f"no crest was uploaded for {team!r}")
        return Response(crest.image, media_type=crest.media_type)

    async def _update_state(self, transform: Callable[[GraphicsState], GraphicsState]) -> Response:
        async with self._update_lock:
            while True:
                transaction = self._settings.begin_transaction()
                previous_state = await asyncio.to_thread(transaction.load_state)
                state = transform(previous_state)
                state = replace(
                    state, shown=tuple(dict.fromkeys(map(validate_graphic_name, state.shown)))
                )
                if state.frozen and not (
                    previous_state.frozen and previous_state.on_air == state.on_air
                ):
                    # `FrameBuilder` replaces an empty scene with the first one that is ready.
                    scene = await self._scenes.build_scene(state, None, replay=True) or Scene()
                    transaction.put("frozen", replace(scene, rate=0))
                transaction.put("desk", state)
                if await asyncio.to_thread(transaction.commit):
                    return create_json_response(state)

    def _save_branding(self, params: _TeamQuery, fields: dict[str, Any]) -> None:
        while True:
            transaction = self._settings.begin_transaction()
            branding_store = BrandingStore(transaction)
            current_fields = (
                asdict(branding_store.load_branding(params.team)) if params.merge else {}
            )
            branding_store.save_branding(params.team, convert(current_fields | fields, Branding))
            if transaction.commit():
                return
