"""Match data that the views omit: each record's storage time, and the phase to replay."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from pitchwire.dashboards.gateway.phase import find_phase, load_match_from_chunks
from pitchwire.dashboards.graphics.graphics_state import ClockMoment, OnAir
from pitchwire.football.clock import get_moment
from pitchwire.football.match import Match
from pitchwire.football.score import is_incident
from pitchwire.processors.settings import Settings
from pitchwire.processors.summary.processors import Scoreboard
from pitchwire.processors.summary.views import CurrentPhase, Summary
from pitchwire.records import (
    Action,
    Card,
    Clock,
    Fixture,
    Goal,
    Odds,
    Record,
    RunningScore,
    Substitution,
    Suspension,
)
from pitchwire.state.store import Chunk, Store


class ReplayPhase(NamedTuple):
    """A phase, and the moment at which it ends."""

    end: ClockMoment | None = None
    phase: CurrentPhase | None = None


class MatchHistory:
    """An incremental index of one match's chunks. It is not thread-safe."""

    def __init__(self, store: Store, on_air: OnAir, settings: Settings) -> None:
        self._scoreboard = Scoreboard(settings)
        self._store = store
        self._address = (on_air.competition, on_air.match)
        self._reset()

    def sync(self) -> None:
        """Index the chunks stored since the last call, or start again if the match was dropped."""
        # The last chunk is read again, to notice that the competition has been dropped.
        last = self._chunks[-1:]
        chunks = self._store.read_chunks(*self._address, len(self._chunks) - len(last))
        if chunks[: len(last)] != last:
            self._reset()
            self.sync()
            return
        for chunk in chunks[len(last) :]:
            self._index_chunk(chunk)

    def find_clock_time(self, period: int, seconds: float, known_at: float) -> float:
        """Return when the clock first reached `seconds` of `period`, as known at `known_at`.

        A later quote or correction does not change the result.
        """
        first_stored_at = self._first_stored_at.get((period, seconds))
        if first_stored_at is not None and first_stored_at <= known_at:
            return first_stored_at
        return max(
            (stored_at for stored_at in self._play_chunk_times if stored_at <= known_at),
            default=known_at,
        )

    def get_summaries_before(self, since: float, known_at: float) -> list[Summary] | None:
        """Return the summaries that precede the incidents stored in (`since`, `known_at`].

        There is one for each earlier chunk with an incident, and the last is the match just before
        the interval's first such chunk. The result is None if the interval has no such chunk.
        """
        recent = (
            index
            for index in self._incident_chunk_indices
            if since < self._chunks[index].at <= known_at
        )
        if (first_index := next(recent, None)) is None:
            return None
        chunk_counts = [index + 1 for index in self._incident_chunk_indices if index < first_index]
        return [*filter(None, map(self._get_summary, [*chunk_counts, first_index]))]

    def find_replay_phase(self, ends: Sequence[ClockMoment], known_at: float) -> ReplayPhase:
        """Return the phase that ends at the first of `ends` with an action, as known at `known_at`.

        A manual or overturned goal has no action.
        """
        chunk_count = bisect_right(self._chunks, known_at, key=lambda chunk: chunk.at)
        # Later play changes no phase that has ended, but a correction or a late action may.
        latest_end = max(((end.period, end.seconds) for end in ends), default=(0, 0.0))
        relevant_indices = [
            index
            for index, earliest_moment in self._earliest_moments
            if index < chunk_count and earliest_moment <= latest_end
        ]
        return (
            self._find_phase_cached(tuple(ends), relevant_indices[-1] + 1)
            if relevant_indices
            else ReplayPhase()
        )

    def _build_summary(self, chunk_count: int) -> Summary | None:
        match = self._load_match(chunk_count)
        views = self._scoreboard.match_views(match) if match else ()
        return next((view for view in views if isinstance(view, Summary)), None)

    def _find_phase(self, ends: Iterable[ClockMoment], chunk_count: int) -> ReplayPhase:
        match = self._load_match(chunk_count)
        action_moments = set(map(get_moment, match.actions if match else ()))
        end = next((end for end in ends if get_moment(end) in action_moments), None)
        return ReplayPhase(end, find_phase(match, get_moment(end))) if end else ReplayPhase()

    def _reset(self) -> None:
        self._chunks: list[Chunk] = []
        self._first_stored_at: dict[tuple[int, float], float] = {}
        self._play_chunk_times: list[float] = []
        """When each chunk with more than quotes was stored."""
        self._incident_chunk_indices: list[int] = []
        self._earliest_moments: list[tuple[int, tuple[int, float]]] = []
        """For each chunk that affects phases, its index and the earliest moment that it changes."""
        self._load_match: Callable[[int], Match | None] = lru_cache(2)(
            lambda chunk_count: load_match_from_chunks(self._chunks[:chunk_count])
        )
        self._find_phase_cached = lru_cache(2)(self._find_phase)
        self._get_summary = cache(self._build_summary)
        self._running_score: tuple[int, int] | None = None

    def _index_chunk(self, chunk: Chunk) -> None:
        index = len(self._chunks)
        stored_at = chunk.at
        records = [record for record in chunk.records if not isinstance(record, Odds | Suspension)]
        self._chunks.append(chunk)
        if records:
            self._play_chunk_times.append(stored_at)
        for record in records:
            if isinstance(record, Action | Clock) and not record.deleted:
                self._first_stored_at.setdefault(get_moment(record), stored_at)
        incident_records = [record for record in records if self._track_incident(record)]
        if incident_records:
            self._incident_chunk_indices.append(index)
        affected_moments = [
            (0, 0.0)
            if type(record) is Fixture or record.revision or record.deleted
            else get_moment(record)
            for record in records
            if isinstance(record, Action | Fixture)
        ]
        if affected_moments:
            self._earliest_moments.append((index, min(affected_moments)))

    def _track_incident(self, record: Record) -> bool:
        """Return whether `record` may add or remove an incident. A repeated score cannot."""
        if isinstance(record, RunningScore):
            previous_score = self._running_score
            self._running_score = None if record.deleted else (record.home_goals, record.away_goals)
            return record.deleted or self._running_score != previous_score
        if isinstance(record, Action):
            return is_incident(record)
        return isinstance(record, Goal | Card | Substitution)
