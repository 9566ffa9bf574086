"""The engine: routes records by competition, and caches each competition's state."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter, itemgetter
from weakref import WeakSet

from pitchwire.engine.competition_engine import CompetitionEngine
from pitchwire.engine.error_registry import UNCONTAINED, ErrorRegistry, Operation
from pitchwire.engine.error_view import ENGINE
from pitchwire.engine.processor_registry import ProcessorRegistry
from pitchwire.engine.published_views import PublishedViews
from pitchwire.engine.recovery import accept_records
from pitchwire.engine.task_queue import Task, TaskKey, TaskPriority, TaskQueue
from pitchwire.records import WHOLE_SEASON, Record
from pitchwire.state.batch import (
    EMPTY_HISTORY_CURSOR,
    HistoryCursor,
    StoreReader,
    ViewProgress,
    WriteBatch,
)

# The engine has no clock, so idle time is measured in records of other competitions.
_MAX_IDLE_AFTER_SEASON = 50_000
_MAX_IDLE_MID_SEASON = 5_000_000
MAX_CACHED_COMPETITIONS = 200
"""Per process. An evicted competition is restored from the store on demand."""

_LOAD_TASK = "load"


@dataclass
class EngineGroup:
    """The engines of one process, which share a task queue and a cache capacity."""

    tasks: TaskQueue = field(default_factory=TaskQueue)
    record_count: int = 0
    engines: "WeakSet[Engine]" = field(default_factory=WeakSet)
    background_competition: str | None = None
    """The last competition that was restored only to run its background tasks."""


class Engine:
    """Turns records into write batches. Commit each batch to the store before the next step.

    An error in one competition is isolated, and its records are still in the batch. If a step
    raises nonetheless, or a commit fails, the engine is ahead of the store: close it, and create
    another. `pending_progress` lists the stored competitions with background tasks left, and
    `history_cursors` are the stored cursors of this engine's competitions.
    `precompute_inline` suits a batch job: it trades a batch's latency for less work in all.
    A runner sets `tasks.now` before each step, so that the tasks' deadlines apply.
    """

    def __init__(
        self,
        registry: ProcessorRegistry,
        store: StoreReader,
        pending_progress: Mapping[str, ViewProgress] | None = None,
        history_cursors: Mapping[str, HistoryCursor] | None = None,
        group: EngineGroup | None = None,
        *,
        precompute_inline: bool = False,
    ) -> None:
        self._precompute_inline = precompute_inline
        self._registry = registry
        self._store = store
        self._pending_progress: dict[str, ViewProgress] = {}
        self._cache: dict[str, CompetitionEngine] = {}
        self._history_cursors = dict(history_cursors or {})
        self._group = group or EngineGroup()
        self._group.engines.add(self)
        self.tasks = self._group.tasks
        for competition, progress in reversed(dict(pending_progress or {}).items()):
            self._enqueue_load(competition, progress)
        self._last_access: dict[str, int] = {}
        self._next_eviction_at = 0
        self._evicted_with_errors: set[str] = set()
        """The competitions evicted with a processor error, which are recomputed when restored."""
        self._engine_errors: dict[str, ErrorRegistry] = {}
        """By competition: the error that discarded its engine, until it is up to date again."""

    @property
    def is_up_to_date(self) -> bool:
        """Whether every view is current. Until then, call `run_next_task` between batches."""
        return not self.tasks

    @property
    def has_priority_task(self) -> bool:
        """Whether a task should run without delay, such as the forecast after a goal."""
        return self.tasks.find_highest_priority() <= TaskPriority.LIVE

    @property
    def has_pending_records(self) -> bool:
        """Whether stored records appear in no view yet, as their competition is being restored."""
        return any(engine.has_pending_records for engine in self._cache.values())

    def apply(self, records: Iterable[Record]) -> WriteBatch:
        """Apply `records`, and return the writes to commit."""
        if self._group.record_count >= self._next_eviction_at:
            self.evict_idle()
        batches: defaultdict[str, dict[str, list[Record]]] = defaultdict(dict)
        for (competition, match), match_records in groupby(
            records, attrgetter("competition", "match")
        ):
            batches[competition].setdefault(match, []).extend(match_records)
        write_batch = WriteBatch()
        for competition, batch in batches.items():
            if competition == self._group.background_competition:
                self._group.background_competition = None  # It may now have tasks indefinitely.
            self._group.record_count += sum(map(len, batch.values()))
            try:
                self._get_or_create_engine(competition).apply(batch, write_batch)
            except UNCONTAINED:
                raise
            except BaseException as error:
                self._discard_failed_engine(competition, "apply", error, write_batch)
                accept_records(self._store, competition, batch, write_batch)
                self._enqueue_load(competition, ViewProgress.STALE)
        self._history_cursors |= write_batch.history_cursors
        return write_batch

    def run_next_task(self, task: Task | None = None) -> WriteBatch:
        """Run a step of a few milliseconds, and return the writes to commit.

        It is a step of `task`, which must be this engine's; by default, of the queue's next.
        """
        write_batch = WriteBatch()
        if not (task := task or self.tasks.select()):
            return write_batch
        competition = task.key.competition
        try:
            if engine := self._cache.get(competition):
                engine.run_task_step(task, write_batch)
                if self._engine_errors and engine.is_up_to_date:
                    self._engine_errors.pop(competition, None)
            else:
                self._load_for_background_tasks(competition)
        except UNCONTAINED:
            raise
        except BaseException as error:
            # It would fail again on the same records, so it is retried only with the next ones.
            self._discard_failed_engine(competition, "settle", error, write_batch)
        self._history_cursors |= write_batch.history_cursors
        return write_batch

    def poll_history_sources(self) -> None:
        """Schedule tasks for changes in history sources. Call it about once a second."""
        for engine in self._cache.values():
            if engine.is_restored:
                engine.poll_history()
        evicted = self._history_cursors.keys() - self._cache.keys() - self._engine_errors.keys()
        for competition in filter(self._has_history_changes, evicted):
            self._enqueue_load(competition, ViewProgress.STALE)

    def load_competition(self, competition: str) -> CompetitionEngine:
        """Return the engine of `competition`, restoring it synchronously if necessary."""
        engine = self._get_or_create_engine(competition)
        engine.restore()
        return engine

    def evict_idle(self) -> None:
        """Evict the competitions that exceed their idle threshold.

        Pending tasks do not prevent eviction, or a backlog of past seasons would all stay cached.
        """
        self._next_eviction_at = self._group.record_count + _MAX_IDLE_AFTER_SEASON // 100
        for competition, last_access in list(self._last_access.items()):
            idle_time = self._group.record_count - last_access
            engine = self._cache[competition]
            if (
                idle_time > _MAX_IDLE_AFTER_SEASON
                and (engine.is_up_to_date or competition != self._group.background_competition)
                and (idle_time > _MAX_IDLE_MID_SEASON or engine.is_season_over)
            ):
                self._evict_competition(competition)

    def remove_competition(self, competition: str) -> None:
        """Remove the state of `competition`, after it has been dropped from the store."""
        for by_competition in (
            self._cache,
            self._last_access,
            self._pending_progress,
            self._history_cursors,
        ):
            by_competition.pop(competition, None)
        self._engine_errors.pop(competition, None)
        self._discard_tasks(competition)

    def close(self) -> None:
        """Remove this engine's tasks from the queue that it shares with its group."""
        for competition in (*self._cache, *self._pending_progress):
            self.remove_competition(competition)

    def _discard_tasks(self, competition: str) -> None:
        self.tasks.discard_competition(competition)
        if competition == self._group.background_competition:
            self._group.background_competition = None

    def _enqueue_load(self, competition: str, progress: ViewProgress) -> None:
        self._pending_progress[competition] = progress
        self.tasks.put(TaskKey(competition, _LOAD_TASK), TaskPriority.EVICTED)

    def _load_for_background_tasks(self, competition: str) -> None:
        # One at a time, and marked as idle, so that past seasons are evicted once recomputed.
        self.tasks.discard_competition(competition)
        if competition not in self._pending_progress:
            return
        previous = self._group.background_competition
        if previous and self.tasks.has_tasks(previous):
            self._enqueue_load(competition, self._pending_progress[competition])
            return
        for engine in self._group.engines:
            engine.evict_idle()
        self._get_or_create_engine(competition)
        self._group.background_competition = competition
        self._last_access[competition] -= _MAX_IDLE_AFTER_SEASON + 1

    def _discard_failed_engine(
        self, competition: str, method: str, error: BaseException, write_batch: WriteBatch
    ) -> None:
        """Replace the competition's part of `write_batch` with a `faults` view naming `error`.

        Its engine may be partially updated, so the next one is restored from the store.
        """
        for by_competition in (self._cache, self._last_access, self._pending_progress):
            by_competition.pop(competition, None)
        self._discard_tasks(competition)
        self._evicted_with_errors.add(competition)
        errors = self._engine_errors.setdefault(competition, ErrorRegistry(competition))
        errors.record_error(Operation(ENGINE, WHOLE_SEASON, method), error)
        write_batch.discard_competition(competition)
        published = PublishedViews(competition, self._store)
        published.replace(WHOLE_SEASON, errors.encode_view(), False)
        write_batch.updates += published.updates
        write_batch.progress[competition] = ViewProgress.STALE

    def _get_or_create_engine(self, competition: str) -> CompetitionEngine:
        if competition not in self._cache:
            self._evict_if_full()
            self.tasks.discard_competition(competition)
            engine = CompetitionEngine(
                competition, self._registry, self._store, self.tasks, self._precompute_inline
            )
            progress = self._pending_progress.pop(competition, ViewProgress.UP_TO_DATE)
            # Check after the engine has its own log positions, so that no change is missed.
            if self._has_history_changes(competition) or competition in self._evicted_with_errors:
                progress = ViewProgress.STALE
            engine.resume(progress, self._history_cursors.get(competition, EMPTY_HISTORY_CURSOR))
            self._evicted_with_errors.discard(competition)
            self._cache[competition] = engine
        self._last_access[competition] = self._group.record_count
        return self._cache[competition]

    def _has_history_changes(self, competition: str) -> bool:
        """Return whether a history match of `competition` has changed since its eviction."""
        positions, cutoff = self._history_cursors.get(competition, EMPTY_HISTORY_CURSOR)
        change_logs = (
            self._store.read_changes(*log_position) for log_position in positions.items()
        )
        return any(change.kickoff <= cutoff for changes in change_logs for change in changes)

    def _evict_if_full(self) -> None:
        """At capacity, evict 25% of the cache, ordered by (is active, match count / idle time)."""
        engines = list(self._group.engines)
        now = self._group.record_count
        if sum(len(engine._cache) for engine in engines) < MAX_CACHED_COMPETITIONS:
            return
        ranked = [
            (
                (
                    cached.is_active,
                    (cached.match_count + 1) / (now - engine._last_access[name] + 1),
                ),
                engine,
                name,
            )
            for engine in engines
            for name, cached in engine._cache.items()
        ]
        for _, engine, name in sorted(ranked, key=itemgetter(0))[: MAX_CACHED_COMPETITIONS // 4]:
            engine._evict_competition(name)

    def _evict_competition(self, competition: str) -> None:
        del self._last_access[competition]
        engine = self._cache.pop(competition)
        progress = engine.progress
        has_tasks = not engine.is_up_to_date
        self._discard_tasks(competition)
        if has_tasks:
            self._enqueue_load(competition, progress)
        elif progress != ViewProgress.UP_TO_DATE:
            self._evicted_with_errors.add(competition)
