"""Runs as-of queries off the event loop."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from math import inf
from typing import NamedTuple

from starlette.requests import ClientDisconnect, Request

from pitchwire.dashboards.gateway.viewers import ViewerQueue
from pitchwire.engine import ProcessorRegistry
from pitchwire.engine.point_in_time import PointInTimeReader
from pitchwire.errors import RequestRejectedError
from pitchwire.queries.store_repository import StoreRepositories
from pitchwire.state.store import Store

MAX_DELAY = 120
_VIEWER_CACHE_SIZE = 3
_ON_AIR_CACHE_SIZE = 2
"""In point-in-time readers, each of which may hold a season."""

MatchMoment = tuple[int, float]


class AsOfSnapshot(NamedTuple):
    """A match as it was known at some time."""

    views: dict[str, bytes]
    """JSON by channel; empty if the match was not known then."""
    age: float | None
    """Seconds from the match's last record to the requested time."""


class _ReaderCache:
    """An LRU cache of point-in-time readers, for use by one thread."""

    def __init__(
        self, store: Store, create_reader: Callable[[str], PointInTimeReader], capacity: int
    ) -> None:
        self._store = store
        self._create_reader = create_reader
        self._capacity = capacity
        self._readers: list[PointInTimeReader] = []

    def read(
        self, competition: str, match: str, moment: MatchMoment | None, known_at: float
    ) -> AsOfSnapshot:
        if match not in self._store.list_matches(competition):
            return AsOfSnapshot({}, None)
        query_time = min(known_at, time.time())
        reader = self._get_nearest_reader(competition, known_at)
        views = reader.query_views(match, moment, known_at)
        last_record_time = reader.get_last_stored_at(match)
        return AsOfSnapshot(
            views, None if last_record_time is None else max(query_time - last_record_time, 0)
        )

    def _get_nearest_reader(self, competition: str, known_at: float) -> PointInTimeReader:
        """Return the latest reader that has not passed `known_at`: readers only advance."""
        usable = (
            candidate
            for candidate in self._readers
            if candidate.competition == competition and candidate.max_timestamp <= known_at
        )
        reader = max(
            usable, key=lambda candidate: candidate.max_timestamp, default=None
        ) or self._create_reader(competition)
        self._readers = [
            *(candidate for candidate in self._readers if candidate is not reader),
            reader,
        ][-self._capacity :]
        return reader


class AsOfReader:
    """Runs the as-of queries of the delayed graphics and of viewers, on separate threads."""

    def __init__(self, store: Store, registry: ProcessorRegistry) -> None:
        self._on_air_executor = ThreadPoolExecutor(1, "air")
        self._on_air_idle = threading.Event()
        self._on_air_idle.set()
        self._season_queue = ViewerQueue(self._on_air_idle)
        self.match_queue = ViewerQueue(self._on_air_idle)
        """For reads of a single match, which should not wait while a season is restored."""
        self.study_queue = ViewerQueue(self._on_air_idle)
        """For reports and selections, which read many matches."""
        self.repositories = StoreRepositories(
            store, registry.settings, self.study_queue.yield_or_cancel
        )
        """For the tasks of `study_queue`."""
        create_reader = partial(PointInTimeReader, store, registry)
        self._on_air_readers = _ReaderCache(store, create_reader, _ON_AIR_CACHE_SIZE)
        create_reader = partial(create_reader, between_matches=self._check_viewer)
        self._viewer_readers = _ReaderCache(store, create_reader, _VIEWER_CACHE_SIZE)

    async def read_for_graphics(
        self, competition: str, match: str, known_at: float
    ) -> AsOfSnapshot:
        """Return `match` of `competition` as it was known at `known_at`, in POSIX seconds."""

        def read_snapshot() -> AsOfSnapshot:
            self._on_air_idle.clear()
            try:
                return self._on_air_readers.read(competition, match, None, known_at)
            finally:
                self._on_air_idle.set()

        return await asyncio.wrap_future(self._on_air_executor.submit(read_snapshot))

    async def read_for_viewer(
        self,
        request: Request,
        competition: str,
        match: str,
        moment: MatchMoment | None,
        delay: float,
    ) -> AsOfSnapshot:
        """Return `match` as known `delay` seconds ago, truncated at the match time `moment`.

        The query is cancelled if the client of `request` disconnects.
        """

        def read_snapshot() -> AsOfSnapshot:
            known_at = time.time() - delay if delay else inf
            return self._viewer_readers.read(competition, match, moment, known_at)

        return await self._season_queue.run(request, read_snapshot)

    def _check_viewer(self) -> None:
        try:
            self._season_queue.yield_or_cancel()
        except ClientDisconnect:
            # The engine would take any other exception for an error in the match that it reads.
            raise RequestRejectedError("the client disconnected during an as-of query") from None
