"""The scene for an overlay that has no picture of the match on air while no frame is ready."""

import time
from contextlib import suppress
from math import inf
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pitchwire.channels import join_channel
from pitchwire.dashboards.gateway.services import GatewayServices
from pitchwire.dashboards.graphics.announcements import StrapEvents
from pitchwire.dashboards.graphics.graphics_state import GraphicsSettings, OnAir
from pitchwire.dashboards.graphics.migration import load_views
from pitchwire.dashboards.graphics.scene import Scene
from pitchwire.state.store import StoreUnavailableError

RESUME_TIMEOUT = 300.0
"""Seconds after which a replay that is started again no longer continues the same broadcast."""
TEAMS_ONLY_TIMEOUT = 2.0
"""Seconds without a scene before the teams are shown alone. A shorter wait causes no flicker."""
_CHECKPOINT_INTERVAL = 1.0
_MAX_MISSED_PLAY = 5.0
"""Real seconds of play that a checkpoint may lack. None is saved while no overlay is open."""


class _Checkpoint(Struct, frozen=True):
    on_air: OnAir
    saved_at: float
    scene: dict[str, Any]


class FallbackScenes:
    """Checkpoints a replay's scene, because a restart loses the records that it was built from."""

    def __init__(self, services: GatewayServices) -> None:
        self._services = services
        self._settings = GraphicsSettings(services.settings)
        self._saved_at = -inf
        self._saved_key: object = None
        self._waiting_since: dict[OnAir, float] = {}

    def record_scene(self, on_air: OnAir, scene: Scene) -> None:
        """Record that `scene` of `on_air` is on air.

        A replay saves it each second and at each goal.
        """
        self._waiting_since = {}
        if not (self._services.replay and scene.summary):
            return
        now = time.time()
        key = on_air, scene.summary.score
        if key != self._saved_key or now - self._saved_at >= _CHECKPOINT_INTERVAL:
            self._saved_key = key
            self._saved_at = now
            frozen_scene = msgspec.to_builtins(
                replace(scene, rate=0, news=StrapEvents()), str_keys=True
            )
            with suppress(StoreUnavailableError):
                self._settings.put("checkpoint", _Checkpoint(on_air, now, frozen_scene))

    def load_scene(self, on_air: OnAir, delay: float) -> Scene | None:
        """Return the checkpoint of `on_air`, or else a scene with only its teams.

        Without a checkpoint that is current at `delay`, the result is None for the first
        `TEAMS_ONLY_TIMEOUT` seconds.
        """
        now = time.time()
        waiting_since = self._waiting_since.get(on_air, now)
        self._waiting_since = {on_air: waiting_since}
        replay = self._services.replay
        saved = self._settings.get("checkpoint", _Checkpoint) if replay else None
        if replay and saved and saved.on_air == on_air and now - saved.saved_at < RESUME_TIMEOUT:
            start, end = replay.get_steady_interval(waiting_since - delay) or (inf, inf)
            missed_play = min(end, waiting_since - delay) - max(start, saved.saved_at - delay)
            if missed_play < _MAX_MISSED_PLAY:
                return load_views(saved.scene, Scene)
        return None if now - waiting_since < TEAMS_ONLY_TIMEOUT else self._load_teams(on_air)

    def _load_teams(self, on_air: OnAir) -> Scene:
        """The stored summary is not delayed, so every field that reveals the play is cleared."""
        name = join_channel("match", on_air.competition, on_air.match, "summary")
        views = [item.view for item in self._services.store.read_views([name]) if item.view]
        summary = views and load_views({"summary": msgspec.json.decode(views[0])}, Scene).summary
        if not summary:
            return Scene()
        return Scene(
            replace(summary, status="scheduled", score=None, shootout=None, tie=None, incidents=[])
        )
