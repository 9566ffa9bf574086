"""The status of the store, the workers and the feeds, for the metrics and the dashboard."""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import TypeVar

import msgspec
from msgspec import Struct

from pitchwire import channels
from pitchwire.dashboards.gateway.services import GatewayServices
from pitchwire.engine.error_view import Faults
from pitchwire.processors.summary.views import CompetitionOverview, LiveState, Summary
from pitchwire.producers.replay.playback import Replay
from pitchwire.state.feed_status import FeedError, load_feed_errors
from pitchwire.state.store import Store, StoredUpdate, WorkerReport

T = TypeVar("T")

_MAX_BREAK_SECONDS = 30 * 60
"""A longer break means that the feed has stopped."""


class FeedAge(Struct):
    """A match in play, and the seconds since its last action or clock reading."""

    competition: str
    match: str
    teams: list[str]
    status: str
    age: float
    """0 while `paused`. A replay's pause is never counted."""
    paused: bool
    """No record is expected: the replay is paused or finished, or the match is at a break."""


class FailingProcessor(Struct):
    """A processor whose views of `competition` are not being updated."""

    competition: str
    processor: str
    error: str


class GatewayStatus(Struct):
    """The response of `/api/status`."""

    trouble: str | None
    """The store's error, if it prevents views from being updated."""
    workers: dict[str, WorkerReport] | None
    """None if the engine runs in the gateway."""
    feeds: list[FeedAge]
    feed_errors: list[FeedError]
    failing: list[FailingProcessor]
    rejected: int
    lag_updates: int
    """Stored, and not yet fanned out."""
    lag_kafka_updates: int | None
    """Stored, and not yet on the updates topic."""


def compute_status(services: GatewayServices) -> GatewayStatus:
    """Return the status of `services`. Raises `StoreUnavailableError` if the store is down."""
    store = services.store
    head = store.read_head()
    kafka_head = services.get_kafka_head and services.get_kafka_head()
    return GatewayStatus(
        trouble=store.check_writable(),
        workers=services.workers() if kafka_head else None,
        feeds=list(_iter_feed_ages(store, services.replay)),
        feed_errors=load_feed_errors(store),
        failing=[
            FailingProcessor(
                channels.parse_competition(update.channel), fault.processor, fault.error
            )
            for update, view in _read_views(store, ["competition/*/faults"], Faults)
            for fault in view.faults
        ],
        rejected=store.read_rejections(0)[0],
        lag_updates=max(head.seq - services.hub.seq, 0),
        lag_kafka_updates=max(head.seq - kafka_head.seq, 0) if kafka_head else None,
    )


def _iter_feed_ages(store: Store, replay: Replay | None) -> Iterator[FeedAge]:
    live_patterns = [
        f"match/{channels.join_channel(overview.competition)}/*/live"
        for _, overview in _read_views(store, ["competition/*"], CompetitionOverview)
        if overview.matches.keys() & {"live", "break"}
    ]
    for update, live in _read_views(store, live_patterns, LiveState):
        if live.status in ("live", "break"):
            _, competition, match, _ = channels.split_channel(update.channel)
            name = channels.join_channel("match", competition, match, "summary")
            teams = [
                team
                for _, summary in _read_views(store, [name], Summary)
                for team in (summary.home, summary.away)
            ]
            age = _measure_age(live.status, update.at, replay)
            yield FeedAge(competition, match, teams, live.status, age or 0, paused=age is None)


def _measure_age(match_status: str, updated_at: float, replay: Replay | None) -> float | None:
    """Return the seconds for which a record has been expected, or None if none is."""
    if replay is None:
        age = time.time() - updated_at
        return None if match_status == "break" and age < _MAX_BREAK_SECONDS else age
    if replay.paused or replay.finished or match_status == "break":
        return None
    resumed_at: float = replay.describe_state()["playing_since"]
    return time.time() - max(updated_at, resumed_at)


def _read_views(
    store: Store, patterns: list[str], view_type: type[T]
) -> Iterator[tuple[StoredUpdate, T]]:
    for update in store.read_views(store.find_channels(patterns)):
        with suppress(msgspec.ValidationError):  # An old version's view, not yet recomputed.
            yield update, msgspec.json.decode(update.view or b"", type=view_type)
