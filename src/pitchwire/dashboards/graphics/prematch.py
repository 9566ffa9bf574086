"""Views of a match whose fixture was stored less than the delay ago.

The fixture, team sheets and pre-match odds reveal nothing of the play, so they skip the delay.
All other records, those of the other matches included, stay delayed.
"""

from collections.abc import Sequence
from typing import Any, cast

from pitchwire.dashboards.graphics.graphics_state import OnAir
from pitchwire.engine import ProcessorRegistry
from pitchwire.engine.point_in_time import PointInTimeReader
from pitchwire.records import WHOLE_SEASON, Competition, Fixture, Lineup, Odds, Record
from pitchwire.state.store import Chunk, Store


class PrematchReader:
    """An as-of reader for one match. It is not thread-safe."""

    def __init__(self, store: Store, registry: ProcessorRegistry, on_air: OnAir) -> None:
        self._store = store
        self._registry = registry
        self._on_air = on_air
        self._cached: tuple[dict[str, Chunk], PointInTimeReader] | None = None

    def read_views(self, known_at: float) -> dict[str, bytes]:
        """Return the views by channel, as of the POSIX time `known_at`, with the pre-match records.

        The result is empty if no fixture was stored after `known_at`.
        """
        competition = self._on_air.competition
        backdated_chunks = {
            match: Chunk.from_records(records, 0)
            for match in (self._on_air.match, WHOLE_SEASON)
            if (
                records := _find_prematch_records(
                    self._store.read_chunks(competition, match), known_at
                )
            )
        }
        if self._on_air.match not in backdated_chunks:
            return {}
        if self._cached is None or self._cached[0] != backdated_chunks:
            store = cast(Store, _BackdatedStore(self._store, competition, backdated_chunks))
            self._cached = backdated_chunks, PointInTimeReader(store, self._registry, competition)
        return self._cached[1].query_views(self._on_air.match, known_at=known_at)

    def clear_cache(self) -> None:
        """Release the engine, which may hold a whole season."""
        self._cached = None


def _find_prematch_records(chunks: Sequence[Chunk], known_at: float) -> list[Record]:
    """Search the first chunk after `known_at` that defines the match or the competition."""
    for chunk in chunks:
        records = (
            [record for record in chunk.records if _is_prematch(record)]
            if chunk.at > known_at
            else []
        )
        if any(isinstance(record, Fixture | Competition) for record in records):
            return records
    return []


def _is_prematch(record: Record) -> bool:
    if isinstance(record, Odds):
        return record.stage != "inplay"
    return isinstance(record, Fixture | Lineup | Competition) and not record.deleted


class _BackdatedStore:
    """A proxy for `store` that prepends a chunk to some matches of `competition`."""

    def __init__(self, store: Store, competition: str, chunks_by_match: dict[str, Chunk]) -> None:
        self._store = store
        self._chunks = {(competition, match): chunk for match, chunk in chunks_by_match.items()}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._store, name)

    def list_matches(self, competition: str) -> dict[str, int]:
        return {
            match: chunk_count + ((competition, match) in self._chunks)
            for match, chunk_count in self._store.list_matches(competition).items()
        }

    def read_chunks(self, competition: str, match: str, start: int = 0) -> list[Chunk]:
        if (backdated := self._chunks.get((competition, match))) is None:
            return self._store.read_chunks(competition, match, start)
        stored = self._store.read_chunks(competition, match, max(start - 1, 0))
        return stored if start else [backdated, *stored]
