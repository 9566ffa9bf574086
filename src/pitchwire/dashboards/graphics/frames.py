"""Frames: all the data that an overlay needs to render its graphics at one instant."""

import asyncio
from collections.abc import Collection, Iterable, Sequence

from msgspec import Raw, Struct, json
from msgspec.structs import replace

from pitchwire.dashboards.graphics.branding import BrandingStore
from pitchwire.dashboards.graphics.empty_reasons import describe_empty_graphic
from pitchwire.dashboards.graphics.fallback import FallbackScenes
from pitchwire.dashboards.graphics.graphics_state import (
    ClockMoment,
    GraphicsSettings,
    GraphicsState,
    OnAir,
)
from pitchwire.dashboards.graphics.migration import load_views
from pitchwire.dashboards.graphics.registry import GRAPHICS, list_covering_graphics
from pitchwire.dashboards.graphics.rows import GraphicRow
from pitchwire.dashboards.graphics.scene import Scene, SceneBuilder
from pitchwire.dashboards.graphics.standings_rows import TableRow, TieRow

SCENE_TIMEOUT = 0.2
"""In seconds. A new delay can take longer to prepare, and must not block a take meanwhile."""
NOT_READY_MESSAGE = "The figures are being prepared, and overlays hold what they have."
_TITLES = [{"name": name, "title": graphic.title} for name, graphic in GRAPHICS.items()]

GraphicNames = tuple[str, ...]
"""The graphics that an overlay renders. If empty, it renders those that are taken in."""


class OverlayFrame(Struct, frozen=True):
    """The graphics state, and each graphic's rows."""

    desk: GraphicsState
    rows: dict[str, Sequence[GraphicRow]] | None
    """By graphic. Null while an overlay should hold what it has."""
    reasons: dict[str, str]
    """The reason that each empty or covered graphic is not visible."""
    covered: list[str] = []
    """The graphics that are taken in, but whose slot another occupies."""
    holding: bool = True
    phase: ClockMoment | None = None
    """The operator's choice of phase, if that is the one being replayed."""
    graphics: list[dict[str, str]] = []
    fallback_rows: dict[str, Sequence[GraphicRow]] | None = None
    """While `rows` is null, the rows for an overlay that has none of the match on air."""


class FrameBuilder:
    """Builds frames from the stored graphics state."""

    def __init__(
        self, settings: GraphicsSettings, scenes: SceneBuilder, fallbacks: FallbackScenes
    ) -> None:
        self._settings = settings
        self._scenes = scenes
        self._fallbacks = fallbacks
        self._branding = BrandingStore(settings)
        self._frozen_cache: tuple[bytes, Scene] = b"{}", Scene()

    async def build_frames(
        self,
        requested_names: Collection[GraphicNames],
        preview: OnAir | None,
        timeout: float | None,
    ) -> dict[GraphicNames, OverlayFrame]:
        """Return a frame for each of `requested_names`, of the match on air or of `preview`.

        Each graphic is computed once. `timeout` is the seconds to wait for a scene; None is
        unlimited.
        """
        state = await asyncio.to_thread(self._settings.load_state)
        # The score bug's row has the teams' branding for every graphic.
        graphics_by_request = {
            names: ["score-bug", *(names or state.shown)] for names in requested_names
        }
        if preview and preview != state.on_air:
            scene = await self._scenes.build_preview(preview, timeout)
            return await self._build_scene_frames(
                graphics_by_request, state, GraphicsState(preview), scene
            )
        scene = await self._get_scene_on_air(state, timeout)
        frames = await self._build_scene_frames(graphics_by_request, state, state, scene)
        if state.on_air and scene:
            await asyncio.to_thread(self._fallbacks.record_scene, state.on_air, scene)
        elif state.on_air:
            scene = await asyncio.to_thread(self._fallbacks.load_scene, state.on_air, state.delay)
            for names, fallback in (
                await self._build_scene_frames(graphics_by_request, state, state, scene)
            ).items():
                frames[names] = replace(
                    frames[names], fallback_rows=fallback.rows, covered=fallback.covered
                )
        return frames

    async def _get_scene_on_air(self, state: GraphicsState, timeout: float | None) -> Scene | None:
        if state.frozen and (frozen := await asyncio.to_thread(self._load_frozen_scene)).summary:
            return frozen
        scene = await self._scenes.build_scene(state, timeout)
        if state.frozen and scene and scene.summary:
            # The freeze preceded the first scene, so it applies to this one.
            return await asyncio.to_thread(self._freeze_scene, state, scene)
        return scene

    def _freeze_scene(self, state: GraphicsState, scene: Scene) -> Scene | None:
        """Return the frozen scene, which a concurrent request may have stored first."""
        transaction = self._settings.begin_transaction()
        if transaction.load_state() != state:
            return None
        if not load_views(transaction.get("frozen", dict) or {}, Scene).summary:
            transaction.put("frozen", replace(scene, rate=0))
            transaction.commit()
        frozen = self._load_frozen_scene()
        return frozen if frozen.summary else None

    async def _build_scene_frames(
        self,
        graphics_by_request: dict[GraphicNames, list[str]],
        state: GraphicsState,
        scene_state: GraphicsState,
        scene: Scene | None,
    ) -> dict[GraphicNames, OverlayFrame]:
        """Build frames from `scene`. Its `scene_state` differs from `state` in a preview."""
        if scene is None:
            return {
                names: OverlayFrame(
                    state,
                    None,
                    dict.fromkeys(graphic_names, NOT_READY_MESSAGE),
                    [],
                    True,
                    scene_state.phase,
                    _TITLES,
                )
                for names, graphic_names in graphics_by_request.items()
            }
        required_names = {
            name for graphic_names in graphics_by_request.values() for name in graphic_names
        }
        covering_names = {
            name: list_covering_graphics(name, state.shown) for name in required_names
        }
        rows = await asyncio.to_thread(
            self._build_rows, scene, required_names.union(*covering_names.values())
        )
        reasons = {
            name: describe_empty_graphic(name, scene, scene_state)
            for name in required_names
            if not rows[name]
        }
        cover_reasons = {
            name: f"{GRAPHICS[covering_name].title} has its place."
            for name in required_names - reasons.keys()
            for covering_name in covering_names[name]
            if rows[covering_name]
        }
        reasons |= cover_reasons
        return {
            names: OverlayFrame(
                state,
                rows={name: rows[name] for name in graphic_names},
                reasons={name: reasons[name] for name in graphic_names if name in reasons},
                covered=[name for name in graphic_names if name in cover_reasons],
                holding=scene.holding,
                phase=scene.chosen,
                graphics=_TITLES,
            )
            for names, graphic_names in graphics_by_request.items()
        }

    def _load_frozen_scene(self) -> Scene:
        stored = bytes(self._settings.get("frozen", Raw) or b"{}")
        if stored != self._frozen_cache[0]:
            self._frozen_cache = stored, load_views(json.decode(stored), Scene)
        return self._frozen_cache[1]

    def _build_rows(self, scene: Scene, names: Iterable[str]) -> dict[str, Sequence[GraphicRow]]:
        if not (match := scene.summary):
            return {name: [] for name in names}
        league_teams = [row.team for row in scene.table.rows] if scene.table else []
        brandings = self._branding.resolve_match_branding([match.home, match.away], league_teams)
        return {
            name: [
                *map(self._apply_custom_name, GRAPHICS[name].build_rows(scene, match, brandings))
            ]
            for name in names
        }

    def _apply_custom_name(self, row: GraphicRow) -> GraphicRow:
        """Apply the custom name of a team in the table or the bracket that is not itself on air."""
        if isinstance(row, TableRow | TieRow) and not row.side:
            return replace(row, team=self._branding.load_branding(row.team).name or row.team)
        return row
