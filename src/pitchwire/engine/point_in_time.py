"""As-of queries, which serve both seeking in a match and the graphics delay."""

from collections.abc import Callable, Sequence
from itertools import takewhile
from math import inf
from typing import TypeVar

from pitchwire.engine.engine import Engine
from pitchwire.engine.error_registry import MatchBuildError
from pitchwire.engine.processor_registry import ProcessorRegistry
from pitchwire.records import SHOOTOUT, WHOLE_SEASON, Record
from pitchwire.state.batch import PlayedChange, StoredSummary
from pitchwire.state.store import Chunk, Store, StoredUpdate

T = TypeVar("T", Chunk, PlayedChange)


class PointInTimeReader:
    """A private engine over one competition's records, up to a storage timestamp.

    It calls `between_matches` while reading, which may block, or raise to cancel the query.
    """

    def __init__(
        self,
        store: Store,
        registry: ProcessorRegistry,
        competition: str,
        between_matches: Callable[[], None] = lambda: None,
    ) -> None:
        self._store = store
        self._registry = registry
        self.competition = competition
        self._between_matches = between_matches
        self._engine: Engine | None = None
        self._epoch = ""
        self._cutoff_time = -inf
        self._change_log_position = 0
        self.max_timestamp = -inf
        """The latest storage time read. A query for an earlier time rebuilds the engine."""
        self._chunk_counts: dict[str, int] = {}
        self._last_stored_at: dict[str, float] = {}
        self._stored_summaries: dict[str, StoredSummary] = {}
        """Those of the competition that a new engine has yet to read."""
        self._cached_result: tuple[object, dict[str, bytes]] = (None, {})

    def query_views(
        self, match: str, moment: tuple[int, float] | None = None, known_at: float = inf
    ) -> dict[str, bytes]:
        """Return the views of `match` as JSON by channel, from the records stored by `known_at`.

        With a `moment` (period, seconds), the match is truncated there. Without one, the season
        views are included. Raises MatchBuildError if the match cannot be built.
        """
        # Detach the engine while in use, so that it is not reused after a partial update.
        root_engine = self._engine
        self._engine = None
        root_engine = self._advance_engine(root_engine, known_at)
        engine = root_engine.load_competition(self.competition)
        cache_key = (match, moment, self._epoch, sum(self._chunk_counts.values()))
        if engine.sync_history() or cache_key != self._cached_result[0]:
            try:
                views = engine.compute_views_as_of(match, *(moment or (SHOOTOUT + 1, 0)))
            except MatchBuildError:
                self._engine = root_engine  # It is intact, and the graphics repeat their query.
                raise
            if views and not moment:
                views |= engine.compute_season_views()
            self._cached_result = (
                cache_key,
                {
                    channel: view
                    for by_channel in views.values()
                    for channel, view in by_channel.items()
                },
            )
        self._engine = root_engine
        return self._cached_result[1]

    def get_last_stored_at(self, match: str) -> float | None:
        """Return the storage time of the latest record read of `match`, or None."""
        return self._last_stored_at.get(match)

    # The StoreReader protocol, for the private engine:

    def list_matches(self, competition: str) -> list[str]:
        is_queried_competition = competition == self.competition
        return list(
            self._chunk_counts if is_queried_competition else self._store.list_matches(competition)
        )

    def read_records(self, competition: str, match: str) -> list[Record]:
        self._between_matches()
        if competition == self.competition:
            chunks = self._store.read_chunks(competition, match)[: self._chunk_counts.get(match, 0)]
            if chunks:
                self._last_stored_at[match] = chunks[-1].at
        else:
            chunks = self._take_until_cutoff(self._store.read_chunks(competition, match))
        return [record for chunk in chunks for record in chunk.records]

    def list_channels(self, competition: str) -> list[str]:
        return []

    def read_views(self, names: Sequence[str]) -> list[StoredUpdate]:
        return []

    def read_changes(self, competition: str, start: int = 0) -> list[PlayedChange]:
        return self._take_until_cutoff(self._store.read_changes(competition, start))

    def read_summaries(self, competition: str) -> dict[str, StoredSummary]:
        if competition != self.competition:
            return self._read_summaries_until_cutoff(competition)
        summaries = self._stored_summaries
        self._stored_summaries = {}
        return summaries

    def read_learned_state(self, competition: str) -> dict[str, bytes]:
        # It needs no cutoff: a value is used only with the inputs from which it was learnt.
        return self._store.read_learned_state(competition)

    def _read_summaries_until_cutoff(self, competition: str) -> dict[str, StoredSummary]:
        """Return the summaries stored by the cutoff, and so made only from records before it."""
        stored = self._store.read_summaries(competition).items()
        visible = {match: summary for match, summary in stored if summary.at <= self._cutoff_time}
        self.max_timestamp = max([self.max_timestamp, *(entry.at for entry in visible.values())])
        return visible

    def _advance_engine(self, engine: Engine | None, cutoff_time: float) -> Engine:
        epoch = self._store.read_head().epoch
        new_changes = self._store.read_changes(
            self.competition, self._change_log_position if epoch == self._epoch else 0
        )
        is_dropped = any(change.match == WHOLE_SEASON for change in new_changes)
        self._change_log_position = len(new_changes) + (
            self._change_log_position if epoch == self._epoch else 0
        )
        if engine is None or is_dropped or epoch != self._epoch or cutoff_time < self.max_timestamp:
            engine = None
            self.max_timestamp = -inf
            self._chunk_counts = {}
            self._last_stored_at = {}
            self._cached_result = (None, {})
        self._epoch = epoch
        self._cutoff_time = cutoff_time
        if engine is None:
            self._stored_summaries = self._read_summaries_until_cutoff(self.competition)
            for match, summary in self._stored_summaries.items():
                self._chunk_counts[match] = summary.chunk_count
        for match, chunk_count in self._store.list_matches(self.competition).items():
            if chunk_count > (read_count := self._chunk_counts.get(match, 0)):
                self._between_matches()
                if chunks := self._take_until_cutoff(
                    self._store.read_chunks(self.competition, match, read_count)
                ):
                    self._stored_summaries.pop(match, None)
                    if engine:
                        engine.apply(record for chunk in chunks for record in chunk.records)
                    self._chunk_counts[match] = read_count + len(chunks)
                    self._last_stored_at[match] = chunks[-1].at
        return engine or Engine(self._registry, self)

    def _take_until_cutoff(self, stored: list[T]) -> list[T]:
        visible: list[T] = list(takewhile(lambda entry: entry.at <= self._cutoff_time, stored))
        self.max_timestamp = max([self.max_timestamp, *(entry.at for entry in visible)])
        return visible
