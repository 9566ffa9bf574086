"""Advances manual clocks at each whole minute and expires timeouts, as the engine has no clock."""

import asyncio
import logging
import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from math import inf
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from pitchwire import channels
from pitchwire.dashboards.gateway.services import GatewayServices
from pitchwire.dashboards.overrides.feed_timeouts import create_timeout
from pitchwire.dashboards.overrides.journal import CommandLog
from pitchwire.dashboards.overrides.match_state import ConsoleMatchState, MatchAddress
from pitchwire.errors import PitchwireError
from pitchwire.football.clock_extrapolation import (
    MAX_PERIOD_SECONDS,
    ClockSample,
    extrapolate_clock,
)
from pitchwire.football.reconciliation.sources import get_result_score
from pitchwire.records import Clock, Instant, Timeout
from pitchwire.state.store import StoredUpdate

log = logging.getLogger("pitchwire")

R = TypeVar("R", Clock, Timeout)

_IN_PLAY_STATUSES = frozenset({"live", "break"})
_TICK_INTERVAL = 1.0
_SCAN_INTERVAL = 60.0
"""In seconds. The hub reports a new setting immediately, unless it has lost updates."""


class _Live(msgspec.Struct):
    status: str
    seconds: float
    clock: str = "feed"
    at: Instant | None = None
    stopped: bool = False


class _LiveClockSource(msgspec.Struct):
    clock: str = "feed"


_decode_clock_source = msgspec.json.Decoder(_LiveClockSource).decode


def _has_manual_clock(update: StoredUpdate) -> bool:
    """Return whether `update` holds a `live` view whose clock the operator set."""
    return _decode_clock_source(update.view).clock == "hand" if update.view else False


class _Overview(msgspec.Struct):
    competition: str
    matches: dict[str, int]


def advance_to_minute(setting: Clock, now: float) -> Clock | None:
    """Return `setting` advanced to the last full minute before `now`, or None if none has passed.

    Every gateway produces the same record. The revision rises by one per minute, which is too
    little to supersede a later override.
    """
    if not setting.at or setting.stopped or setting.ended:
        return None
    minute_seconds = _compute_last_minute(setting.seconds, setting.at, now)
    if minute_seconds <= setting.seconds:
        return None
    return replace(
        setting,
        seconds=minute_seconds,
        at=setting.at + timedelta(seconds=minute_seconds - setting.seconds),
        revision=setting.revision + int(minute_seconds // 60 - setting.seconds // 60),
    )


def _compute_last_minute(seconds: float, at: Instant, now: float) -> float:
    sample = ClockSample(period=1, seconds=seconds, rate=1, source="hand")  # Any period will do.
    return extrapolate_clock(sample, now - at.timestamp()).seconds // 60 * 60.0


class Ticker:
    """Finds the running clocks by their `live` views, whoever set them and whenever."""

    def __init__(self, services: GatewayServices) -> None:
        self._services = services
        self._store = services.store
        self._watched_channels: set[str] = set()
        self._sent_ticks: dict[str, Clock] = {}
        self._failing_channels: set[str] = set()
        self._last_scan_time = -inf

    async def run_forever(self) -> None:
        """Post due ticks and timeouts until cancelled, after resending any journaled records."""
        self._services.hub.register_observer(self._watch_manual_clock, "match/*/*/live")
        last_error = None
        needs_resend = True
        while True:
            try:
                await self._post_due_records()
                if needs_resend:
                    await CommandLog(self._services).send_unconfirmed()
                last_error = None
                needs_resend = False
            except PitchwireError as error:
                if last_error != (last_error := str(error)):
                    log.warning("cannot advance the manual clocks: %s", last_error)
            await asyncio.sleep(_TICK_INTERVAL)

    def _watch_manual_clock(self, update: StoredUpdate) -> None:
        if _has_manual_clock(update):
            self._watched_channels.add(update.channel)

    async def _post_due_records(self) -> None:
        if time.monotonic() > self._last_scan_time + _SCAN_INTERVAL:
            in_play = await asyncio.to_thread(self._read_matches_in_play)
            self._watched_channels |= {
                name for name, live in in_play.items() if live.clock == "hand"
            }
            if timeouts := await asyncio.to_thread(self._list_timeouts, list(in_play)):
                await self._services.require_intake().post(timeouts, ())
            self._last_scan_time = time.monotonic()
        # A channel that the hub reports meanwhile stays watched, whatever this read returns.
        names = self._watched_channels
        self._watched_channels = set()
        try:
            running = (
                await asyncio.to_thread(self._find_running_clocks, list(names)) if names else {}
            )
            names = set(running)
        finally:
            self._watched_channels |= names
        self._sent_ticks = {name: tick for name, tick in self._sent_ticks.items() if name in names}
        for name, tick in running.items():
            if tick and tick != self._sent_ticks.get(name):
                await self._services.require_intake().post([tick], ())
                self._sent_ticks[name] = tick

    def _read_matches_in_play(self) -> dict[str, _Live]:
        """Return their `live` views by channel."""
        store = self._store
        names = [channels.join_channel("competition", name) for name in store.list_competitions()]
        overviews = (
            msgspec.json.decode(update.view, type=_Overview)
            for update in store.read_views(names)
            if update.view
        )
        active = (
            overview.competition
            for overview in overviews
            if overview.matches.keys() & _IN_PLAY_STATUSES
        )
        patterns = [f"match/{channels.join_channel(competition)}/*/live" for competition in active]
        stored = (
            update for update in store.read_views(store.find_channels(patterns)) if update.view
        )
        views = {
            update.channel: msgspec.json.decode(update.view or b"", type=_Live) for update in stored
        }
        return {name: live for name, live in views.items() if live.status in _IN_PLAY_STATUSES}

    def _list_timeouts(self, live_channels: list[str]) -> list[Timeout]:
        # A replay may be paused, and without a worker the records are waiting in Kafka.
        if self._services.replay or self._services.get_frozen_reason():
            return []
        create = partial(create_timeout, self._store)
        timeouts = (self._create_record(create, name) for name in live_channels)
        return list(filter(None, timeouts))

    def _find_running_clocks(self, names: list[str]) -> dict[str, Clock | None]:
        """Return the channels in `names` whose manual clocks run, each with any due tick."""
        running: dict[str, Clock | None] = {}
        for update in self._store.read_views(names):
            live = msgspec.json.decode(update.view or b"", type=_Live)
            now = time.time()
            is_running = (live.status, live.clock, live.stopped) == ("live", "hand", False)
            if is_running and live.at and live.seconds < MAX_PERIOD_SECONDS:
                running[update.channel] = None
                if _compute_last_minute(live.seconds, live.at, now) > live.seconds:
                    running[update.channel] = self._create_record(self._create_tick, update.channel)
        return running

    def _create_tick(self, address: MatchAddress, now: float) -> Clock | None:
        match = ConsoleMatchState(self._store, address, now).optional_match
        tick = (
            advance_to_minute(match.clock.manual_setting, now)
            if match and match.clock.manual_setting
            else None
        )
        if tick and match and match.deferred_result:
            # A result that came early stays deferred when this clock reaches added time.
            return replace(tick, against=get_result_score(match.deferred_result))
        return tick

    def _create_record(
        self, create: Callable[[MatchAddress, float], R | None], name: str
    ) -> R | None:
        """Call `create` for the match of the channel `name`. Its error must not stop the others."""
        try:
            record = create(MatchAddress(*channels.split_channel(name)[1:3]), time.time())
        except PitchwireError:
            raise
        except Exception:
            if name not in self._failing_channels:
                log.exception("cannot advance the manual clock or the timeout of %s", name)
            self._failing_channels.add(name)
            return None
        self._failing_channels.discard(name)
        return record
