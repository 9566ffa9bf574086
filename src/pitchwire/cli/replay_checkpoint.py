"""Persists a replay's position: its records are in memory, so a restart must fast-forward."""

import asyncio
import time
from collections import deque
from contextlib import suppress
from datetime import UTC, datetime

from pitchwire.cli.output import print_warning
from pitchwire.dashboards.gateway.as_of import MAX_DELAY
from pitchwire.dashboards.graphics.delayed_reader import get_time_on_air
from pitchwire.dashboards.graphics.fallback import RESUME_TIMEOUT
from pitchwire.dashboards.graphics.graphics_state import GraphicsSettings
from pitchwire.producers.replay.playback import MAX_SPEED, Replay
from pitchwire.state.store import Store, StoreUnavailableError

_SAVE_INTERVAL = 1.0
_SKIP_POLL_INTERVAL = 0.01


async def persist_replay_position(replay: Replay, settings: Store) -> None:
    """Save the position of `replay` in `settings` every second, until cancelled.

    On start, resume automatically if the replay was recently on air, and otherwise offer to.
    """
    position_key = f"replay/{replay.fingerprint}"
    on_air_key = f"replay/{replay.fingerprint}/on-air"
    delayed_key = f"{position_key}/delayed"
    # (POSIX time, position), for as far back as the graphics can be delayed.
    samples = deque[tuple[float, float]](maxlen=int(MAX_DELAY / _SAVE_INTERVAL) + 1)
    if stored := settings.read_setting(position_key):
        replay.left_at = float(stored)
    if saved_position := replay.resume_position:
        position_text = f"{datetime.fromtimestamp(saved_position, UTC):%Y-%m-%d %H:%M} UTC"
        if time.time() - float(settings.read_setting(on_air_key) or 0) < RESUME_TIMEOUT:
            print_warning(
                f"resuming the replay at {position_text}, as a match is on air; otherwise it "
                "would restart"
            )
            delayed_position = float(settings.read_setting(delayed_key) or saved_position)
            await _resume_replay(replay, saved_position, delayed_position)
            samples.append((time.time(), delayed_position))
        else:
            print_warning(f"restarting the replay; the dashboard can resume it at {position_text}")
    saved_on_air_time: float | None = None
    graphics = GraphicsSettings(settings)

    def save_position() -> None:
        nonlocal saved_position, saved_on_air_time
        # While a resume is on offer, keep its position, so that it survives a second restart.
        if (position := replay.resume_position or replay.destination) != saved_position:
            settings.save_setting(position_key, str(position or "").encode())
            saved_position = position
        graphics_state = graphics.load_state()
        is_on_air = graphics_state.on_air and not (replay.resume_position or replay.finished)
        if position:
            time_on_air = get_time_on_air(graphics, graphics_state)
            samples.append((time.time(), position))
            if is_on_air:
                delayed = next(
                    (
                        sample_position
                        for sample_time, sample_position in samples
                        if sample_time >= time_on_air
                    ),
                    position,
                )
                settings.save_setting(delayed_key, str(delayed).encode())
        if (on_air_time := time.time() if is_on_air else 0) != saved_on_air_time:
            settings.save_setting(on_air_key, str(on_air_time).encode())
            saved_on_air_time = on_air_time

    while True:
        await asyncio.sleep(_SAVE_INTERVAL)
        with suppress(StoreUnavailableError):
            await asyncio.to_thread(save_position)


async def _resume_replay(replay: Replay, position: float, delayed_position: float) -> None:
    """Skip to `delayed_position`, which was on air, and then start the skip to `position`.

    Delayed graphics show the end of the first skip until the delay has elapsed. With a single skip,
    they would show the goals between the two positions early.
    """
    # Play continued after the position was last saved, and the overlays showed it.
    margin = 0 if replay.speed == MAX_SPEED else 1.5 * _SAVE_INTERVAL * replay.speed
    if delayed_position + margin < position:
        replay.resume(delayed_position + margin - position)
        while replay.get_steady_interval(time.time()) is None:
            await asyncio.sleep(_SKIP_POLL_INTERVAL)
    # The operator may have skipped further in the meantime.
    if replay.resume_position:
        replay.resume(margin)
