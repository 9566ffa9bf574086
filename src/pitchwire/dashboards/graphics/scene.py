"""Assembles the match on air into a scene, and extrapolates its clock between records."""

import asyncio
import time
from functools import lru_cache, partial
from typing import NamedTuple

from msgspec.structs import asdict

from pitchwire.dashboards.gateway.services import GatewayServices
from pitchwire.dashboards.graphics.announcements import StrapEvents
from pitchwire.dashboards.graphics.delayed_reader import (
    GraphicsViews,
    MatchReader,
    MatchSnapshot,
    ReadOptions,
)
from pitchwire.dashboards.graphics.graphics_state import ClockMoment, GraphicsState, OnAir
from pitchwire.football.clock_extrapolation import ClockSample, extrapolate_clock
from pitchwire.processors.summary.views import CurrentPhase, LiveState

MAX_PREVIEWS = 8
_ON_AIR_CACHE_SIZE = 2
_SNAPSHOT_TTL = 0.05
_IDLE_TIMEOUT = 2.0
"""Seconds without a request, after which a snapshot is too stale to serve during a refresh."""


class Scene(GraphicsViews, frozen=True):
    """All the inputs of the graphics. It is empty while no match is on air."""

    phase: CurrentPhase | None = None
    """The one to replay."""
    chosen: ClockMoment | None = None
    """The operator's choice of phase, if that is the one."""
    news: StrapEvents = StrapEvents()
    seconds: float = 0
    """The period's clock, extrapolated from the latest record."""
    rate: float = 0
    """Match seconds per real second; 0 while the clock is stopped."""
    holding: bool = False
    """The picture is held until a longer delay has elapsed, or a replay's skip has ended."""

    @property
    def has_play(self) -> bool:
        return bool(self.live and self.live.actions)


class SceneBuilder:
    """Builds the scenes of the match on air and, separately, of previewed matches."""

    def __init__(self, services: GatewayServices) -> None:
        create_source = partial(_SceneSource, services, time.time())
        self._get_on_air_source = lru_cache(_ON_AIR_CACHE_SIZE)(create_source)
        self._get_preview_source = lru_cache(MAX_PREVIEWS)(create_source)

    async def build_scene(
        self, state: GraphicsState, timeout: float | None, *, replay: bool = True
    ) -> Scene | None:
        """Return the scene for `state`, or None if none is ready within `timeout` seconds.

        Without `replay`, the operator's selected phase is not looked up.
        """
        if state.on_air is None:
            return Scene()
        options = ReadOptions(state.delay, state.phase if replay else None)
        return await self._get_on_air_source(state.on_air).get_scene(options, timeout)

    async def build_preview(self, address: OnAir, timeout: float | None) -> Scene | None:
        """Return the undelayed scene of `address`, or None after `timeout` seconds."""
        return await self._get_preview_source(address).get_scene(ReadOptions(0, None), timeout)


class _ClockProgress(NamedTuple):
    """The match `seconds` extrapolated from the clock value `clock_key`, up to the time `until`."""

    clock_key: object = None
    until: float = 0
    seconds: float = 0


class _SceneSource:
    """Shares one read of a match among all callers, and serves the last during a slow one."""

    def __init__(self, services: GatewayServices, started_at: float, on_air: OnAir) -> None:
        self._replay = services.replay
        self._started_at = started_at
        self._reader = MatchReader(services, on_air)
        self._task: asyncio.Task[None] | None = None
        self._last_refresh: tuple[ReadOptions | None, float] = None, 0
        self._snapshot: MatchSnapshot | None = None
        self._is_skipping = False
        self._last_request_time = 0.0
        self._clock_progress = _ClockProgress()

    async def get_scene(self, options: ReadOptions, timeout: float | None) -> Scene | None:
        request_time = time.monotonic()
        if request_time - max(self._last_request_time, self._last_refresh[1]) > _IDLE_TIMEOUT:
            self._snapshot = None
        self._last_request_time = request_time
        while (
            self._last_refresh[0] != options or self._last_refresh[1] < request_time - _SNAPSHOT_TTL
        ):
            task = self._task = self._task or asyncio.create_task(self._refresh(options))
            await asyncio.wait([task], timeout=timeout)
            if not task.done():
                break
            task.result()
        return self._snapshot and self._build_scene(self._snapshot, options)

    async def _refresh(self, options: ReadOptions) -> None:
        try:
            snapshot = await self._reader.read(options)
        finally:
            self._task = None
        self._last_refresh = (options, time.monotonic())
        self._is_skipping = snapshot is None
        self._snapshot = snapshot or self._snapshot

    def _build_scene(self, snapshot: MatchSnapshot, options: ReadOptions) -> Scene:
        delayed_time = time.time() - options.delay
        is_holding = self._is_skipping or snapshot.is_skipping or delayed_time < snapshot.known_at
        seconds, rate = self._compute_clock(
            snapshot, snapshot.known_at if is_holding else delayed_time
        )
        end, phase = snapshot.replay_phase
        return Scene(
            **asdict(snapshot.views),
            phase=phase,
            chosen=end if end == options.phase else None,
            news=snapshot.strap_events,
            seconds=seconds,
            rate=0 if is_holding else rate,
            holding=is_holding,
        )

    def _compute_clock(self, snapshot: MatchSnapshot, now: float) -> tuple[float, float]:
        """Return the clock's seconds and rate at `now`, the time on air."""
        live = snapshot.views.live
        if not live or live.status != "live" or not live.period or live.stopped:
            return live.seconds if live else 0, 0
        rate = 1.0
        if (sampled_at := self._get_sample_time(live)) is not None:
            elapsed = now - sampled_at
        else:
            # Accumulate incrementally, as a replay's speed may change.
            key = (live.period, live.seconds)
            rate = self._replay.rate if self._replay else 1
            previous = (
                self._clock_progress
                if self._clock_progress.clock_key == key
                else _ClockProgress(key, snapshot.clock_set_at)
            )
            elapsed = previous.seconds + max(now - previous.until, 0) * rate
            self._clock_progress = _ClockProgress(key, max(now, previous.until), elapsed)
        # `elapsed` is already in match seconds, so the sample has rate 1.
        clock = extrapolate_clock(ClockSample(live.period, live.seconds, 1, live.clock), elapsed)
        return clock.seconds, clock.rate * rate

    def _get_sample_time(self, live: LiveState) -> float | None:
        """Return the timestamp of `live`, or None if it is from a replayed match's own day."""
        sampled_at = live.at.timestamp() if live.at else None
        return None if sampled_at and self._replay and sampled_at < self._started_at else sampled_at
