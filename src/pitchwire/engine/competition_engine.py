"""One competition's engine: recomputes affected views, in the batch or as tasks."""

import logging
from collections.abc import Iterator
from math import inf
from typing import Any

from pitchwire.engine.error_registry import ErrorRegistry, MatchBuildError, describe_exception
from pitchwire.engine.followed_reader import HistoryReader
from pitchwire.engine.match_cache import MatchChange
from pitchwire.engine.match_view_updater import (
    PRECOMPUTATION_TASK,
    STALE_MATCHES_TASK,
    TIMELINES_TASK,
    MatchViewUpdater,
)
from pitchwire.engine.processor_registry import ProcessorRegistry
from pitchwire.engine.published_views import PublishedViews
from pitchwire.engine.season_index import RESTORE_STEP_COST, SeasonIndex
from pitchwire.engine.season_view_updater import SEASON_VIEWS_TASK, SeasonViewUpdater
from pitchwire.engine.task_queue import Task, TaskKey, TaskPriority, TaskQueue
from pitchwire.engine.view_hooks import EncodedViews
from pitchwire.football.competition.definition import CompetitionFacts
from pitchwire.football.match import BASELINE_GAP_SECONDS, Change, Match
from pitchwire.processors.base import Dependency, Processor
from pitchwire.processors.view import Priority
from pitchwire.records import WHOLE_SEASON, Record
from pitchwire.state.batch import (
    EMPTY_HISTORY_CURSOR,
    HistoryCursor,
    StoreReader,
    ViewProgress,
    WriteBatch,
)

log = logging.getLogger("pitchwire")

_STATUS_OR_INCIDENT = Change.STATUS | Change.INCIDENT
_NO_PROCESSORS = frozenset[Processor]()
_RESTORE_TASK = "restore"
_HISTORY_TASK = "history"
_CLEANUP_TASK = "cleanup"


class CompetitionEngine:
    """Applies one competition's records and computes its views, with its tasks in `tasks`.

    It restores its state from the store in steps. Until `is_restored`, records are accepted and
    stored, and their views are deferred. With `precompute_inline`, which suits a batch job, a
    match's views wait for their precomputation instead of being computed twice.
    """

    def __init__(
        self,
        competition: str,
        registry: ProcessorRegistry,
        store: StoreReader,
        tasks: TaskQueue,
        precompute_inline: bool = False,
    ) -> None:
        self.competition = competition
        self._declared_views = registry.views
        self._tasks = tasks
        self._errors = ErrorRegistry(competition)
        self._published = PublishedViews(competition, store)
        self._season = SeasonIndex(competition, registry, store, self._errors)
        self._processors = self._season.processors
        self._matches = self._season.matches
        self._statuses = self._season.statuses
        self._get_build_error = self._matches.builder.get_error
        facts = CompetitionFacts.from_records(competition, self._matches.list_effective_records())
        self._season_views = SeasonViewUpdater(facts, self._processors, self._published, tasks)
        self._match_views = MatchViewUpdater(
            self._season, self._published, tasks, precompute_inline
        )
        self._history = HistoryReader(
            store, self._season.summaries, self._matches.builder, registry.summary_fingerprint
        )
        self._history.set_sources(facts.rules)
        self._pending_changes: dict[str, MatchChange] = {}
        """By match: the changes that were accepted during the restore, and are in no view yet."""
        self._resumed_progress = ViewProgress.UP_TO_DATE
        """What the restore must recompute."""
        self._saved_progress: ViewProgress | None = None
        self._saved_cursor = EMPTY_HISTORY_CURSOR
        self.is_restored = self._season.is_restored

    @property
    def progress(self) -> ViewProgress:
        """Which views may be stale. It is stored with each write, for use after a restart."""
        if (
            self._pending_changes
            or self._resumed_progress == ViewProgress.STALE
            or self._match_views.has_outdated_past
        ):
            return ViewProgress.STALE
        # Only a full recompute would reproduce a processor's errors, or show that they have ended.
        if self._errors.descriptions or (self.is_restored and self._history.unread):
            return ViewProgress.STALE
        return ViewProgress.UP_TO_DATE if self.is_up_to_date else ViewProgress.PAST_UP_TO_DATE

    @property
    def is_up_to_date(self) -> bool:
        """Whether no background task remains."""
        return not self._tasks.has_tasks(self.competition)

    @property
    def has_pending_records(self) -> bool:
        """Whether accepted records appear in no view until the restore has ended."""
        return bool(self._pending_changes)

    @property
    def is_season_over(self) -> bool:
        return self.is_restored and all(state.is_over for state in self._statuses.values())

    @property
    def is_active(self) -> bool:
        return self.has_pending_records or bool(self._season.list_live_matches())

    @property
    def match_count(self) -> int:
        """The number of matches, which determines the restore time."""
        return len(self._matches.match_ids)

    @property
    def _history_cursor(self) -> HistoryCursor:
        # A match that has not started depends on history too, through the forecast.
        last_kickoff = self._season.last_scheduled_kickoff
        if not self._history.positions or last_kickoff == -inf:
            return EMPTY_HISTORY_CURSOR
        return HistoryCursor(self._history.positions, last_kickoff - BASELINE_GAP_SECONDS)

    def resume(self, progress: ViewProgress, cursor: HistoryCursor) -> None:
        """Enqueue the restore, and the tasks that the stored `progress` shows to be unfinished.

        `cursor` is the stored one.
        """
        self._saved_cursor = cursor
        if not self.is_restored:
            self._resumed_progress = progress
            self._history.start_scan()
            self._enqueue_task(_RESTORE_TASK, TaskPriority.HISTORY)
        elif progress != ViewProgress.UP_TO_DATE:
            self._enqueue_all_season_views()

    def apply(self, records_by_match: dict[str, list[Record]], write_batch: WriteBatch) -> None:
        """Apply `records_by_match`, and add the resulting writes to `write_batch`."""
        self._matches.evict_finished()
        if not (self.is_restored or self._pending_changes):
            self._restore_batch()  # Enough for a small competition.
        changes: dict[str, MatchChange] = {}
        for match_id, records in records_by_match.items():
            self._season.prepare_for_records(match_id)
            if change := self._matches.apply_records(match_id, records, write_batch):
                self._season.discard_unsaved_row(match_id)
                if pending := self._pending_changes.pop(match_id, None):
                    change = MatchChange(Change.EVERYTHING, pending.correction or change.correction)
                changes[match_id] = change
        if not changes:
            return
        if self.is_restored:
            self._process_changes(changes)
        else:
            self._pending_changes |= changes
            self._enqueue_task(_RESTORE_TASK, TaskPriority.PENDING_RECORDS)
        self._finish_step(write_batch)

    def restore(self) -> None:
        """Finish restoring synchronously."""
        while not self.is_restored:
            self._restore_batch()

    def run_task_step(self, task: Task, write_batch: WriteBatch) -> None:
        """Run one step of `task`, and add its writes to `write_batch`."""
        self._matches.evict_finished()
        self._tasks.run_step(task, self._start_task)
        self._finish_step(write_batch)

    def poll_history(self) -> None:
        """Enqueue a task if a history source has changed."""
        self._history.poll_changes()
        if self._history.unread:
            self._enqueue_task(_HISTORY_TASK, TaskPriority.HISTORY)

    def compute_views_as_of(self, match_id: str, period: int, seconds: float) -> EncodedViews:
        """Return the views of `match_id` as of `seconds` into `period`.

        Raises MatchBuildError if the match cannot be built from its records.
        """
        self._matches.evict_finished()
        match = self._season.get_match(match_id) if match_id in self._statuses else None
        if description := self._get_build_error(match_id):
            raise MatchBuildError(self.competition, match_id, description)
        try:
            match = match and match.as_of(period, seconds)
        except Exception as error:
            log.exception(
                "cannot build match %r as of %g s of period %d", match_id, seconds, period
            )
            raise MatchBuildError(self.competition, match_id, describe_exception(error)) from error
        if not match:
            return {}
        if match_id in self._match_views.stale:
            match.clear_memos()
        return self._match_views.compute_views(match)

    def get_match(self, match_id: str) -> Match | None:
        """Return the match `match_id` with its context and xG level; None if it has no fixture."""
        return self._season.get_match(match_id)

    def sync_history(self) -> bool:
        """Read all changes in the history sources synchronously. Return whether there were any."""
        if self._season.last_scheduled_kickoff == -inf:
            return False
        self._history.start_scan()
        self._history.poll_changes()
        has_changes = bool(self._history.unread)
        while self._history.unread:
            self._read_next_history()
        if has_changes:
            self._summarize_live_matches()
        return has_changes

    def compute_season_views(self) -> EncodedViews:
        """Return the season views, except those of low priority."""
        return self._season_views.compute_live_views()

    def _enqueue_task(self, kind: str, priority: TaskPriority) -> None:
        self._tasks.put(TaskKey(self.competition, kind), priority)

    def _start_task(self, key: TaskKey) -> Iterator[None]:
        subject: Any = key.subject
        if key.kind == TIMELINES_TASK:
            self._match_views.run_deferred_hooks(subject)
        elif key.kind == SEASON_VIEWS_TASK:
            if self._ensure_history_is_read():
                yield from self._season_views.run_hook(subject)
        elif key.kind == _RESTORE_TASK:
            yield from self._run_restore()
        elif key.kind == _HISTORY_TASK:
            yield from self._read_history()
        elif key.kind == STALE_MATCHES_TASK:
            yield from self._recompute_stale_matches()
        elif key.kind == PRECOMPUTATION_TASK:
            yield from self._match_views.run_precomputation()
        elif key.kind == _CLEANUP_TASK:
            self._published.withdraw(WHOLE_SEASON, False, keep=self._declared_views)
            self._errors.is_dirty = True  # The stored `faults` view may be an earlier engine's.

    def _enqueue_all_season_views(self) -> None:
        self._season_views.enqueue_hooks(*Priority)
        self._enqueue_task(_CLEANUP_TASK, TaskPriority.CLEANUP)

    def _ensure_history_is_read(self) -> bool:
        """Return whether it is. If not, enqueue its task, which enqueues the season views again."""
        # While matches remain, a prefetch keeps the first kick-off from blocking.
        if self._statuses and (self._season_views.may_read_history or not self.is_season_over):
            self._history.start_scan()
        if self._history.unread:
            self._enqueue_task(_HISTORY_TASK, TaskPriority.HISTORY)
        return not self._history.unread

    def _read_history(self) -> Iterator[None]:
        while self._history.unread:
            self._read_next_history()
            yield
        self._season_views.enqueue_hooks(*Priority)

    def _read_next_history(self) -> None:
        dependency = Dependency.FOLLOWED_MATCHES | Dependency.RATINGS
        self._match_views.invalidate_matches_after(
            self._history.read_next(), self._processors.invalidate_dependents(dependency)
        )

    def _run_restore(self) -> Iterator[None]:
        while not self.is_restored:
            self._restore_batch()
            yield
        while pending := self._pending_changes:
            match_id = WHOLE_SEASON if WHOLE_SEASON in pending else next(iter(pending))
            change = MatchChange(Change.EVERYTHING, pending.pop(match_id).correction)
            self._process_changes({match_id: change})
            yield

    def _restore_batch(self) -> None:
        cost = 0
        while not self.is_restored and cost < RESTORE_STEP_COST:
            self._matches.evict_finished()
            cost += self._restore_step()

    def _restore_step(self) -> int:
        """Restore the summaries or, after those, the history. Return the step's cost."""
        if not self._season.is_restored:
            return self._season.run_restore_step(excluded_ids=self._pending_changes)
        if self._season.last_started_kickoff > -inf:
            if self._history.unread:
                self._history.read_next()
                return RESTORE_STEP_COST
            self._history.ensure_loaded()
        self._summarize_live_matches()
        self.poll_history()
        is_stale = self._resumed_progress == ViewProgress.STALE
        self._match_views.mark_stale(
            self._statuses if is_stale else self._season.list_live_matches(),
            self._processors.all_processors,
        )
        self._season_views.facts = self._build_facts()
        self._season_views.enqueue_hooks(Priority.BATCH, Priority.HIGH)
        if self._resumed_progress != ViewProgress.UP_TO_DATE:
            self._enqueue_all_season_views()
        self.is_restored = True
        self._resumed_progress = ViewProgress.UP_TO_DATE
        return 0

    def _summarize_live_matches(self) -> None:
        """Recompute the live matches' summaries, which depend on history and feed season views."""
        for match_id in self._season.list_live_matches():
            if match_id not in self._pending_changes and (
                match := self._season.get_match(match_id)
            ):
                match.clear_memos()
                self._season.summarize_match(match, Change.EVERYTHING)

    def _recompute_stale_matches(self) -> Iterator[None]:
        while stale := self._match_views.stale:
            match_id = self._match_views.select_next_match(stale)
            self._update_match(match_id, Change.NOTHING, True)
            yield
            while self._match_views.run_unfinished_step(match_id):  # While it is still in memory.
                yield
        self._season_views.enqueue_hooks(*Priority)

    def _process_changes(self, changes: dict[str, MatchChange]) -> None:
        for match_id in self._update_schedule(changes):
            match_change = changes.get(match_id) or MatchChange(Change.EVERYTHING)
            changes[match_id] = match_change._replace(change=Change.EVERYTHING)
        combined_change = Change.NOTHING
        has_correction = False
        has_status_changed = WHOLE_SEASON in changes
        for match_id in sorted(changes, key=self._get_kickoff) if len(changes) > 1 else changes:
            change, correction = changes[match_id]
            previous_status = self._statuses.get(match_id)
            combined_change |= self._update_match(match_id, change, correction)
            status = self._statuses.get(match_id)
            has_status_changed |= status is not previous_status and status != previous_status
            has_correction |= correction
        if combined_change & Change.STATUS:  # The season's own records count as such a change.
            self._season_views.facts = self._build_facts()
        self._season_views.update(combined_change, has_correction, has_status_changed)

    def _update_schedule(self, changes: dict[str, MatchChange]) -> list[str]:
        """Return the matches whose context `changes` alter, as a first leg does a second leg's."""
        schedule = self._matches.schedule
        changed_ids = [m for m in changes if changes[m].change & _STATUS_OR_INCIDENT]
        for match_id in changed_ids:
            if match_id == WHOLE_SEASON:
                rules = CompetitionFacts.from_records(
                    self.competition, self._matches.list_effective_records()
                ).rules
                schedule.set_rules(rules)
                if self._history.set_sources(rules):
                    self._match_views.invalidate_matches_after(
                        -inf, dict.fromkeys(self._processors.all_processors, True)
                    )
            elif match := self._matches.get(match_id):
                schedule.put_match(match)
            else:
                schedule.remove_match(match_id)
        return schedule.update_contexts() if changed_ids else []

    def _finish_step(self, write_batch: WriteBatch) -> None:
        if self._errors.is_dirty and self.is_restored:
            self._published.replace(WHOLE_SEASON, self._errors.encode_view(), False)
        write_batch.updates += self._published.updates
        self._published.updates.clear()
        self._season.save_changes(write_batch)
        cursor = self._history_cursor if self.is_restored else self._saved_cursor
        progress = self.progress
        # The cursor is stored only with the progress, or a crash would lose the pending tasks.
        if cursor != self._saved_cursor:
            write_batch.history_cursors[self.competition] = self._saved_cursor = cursor
        elif progress == self._saved_progress and write_batch.is_empty:
            return
        write_batch.progress[self.competition] = self._saved_progress = progress

    def _get_kickoff(self, match_id: str) -> float:
        match = self._matches.get(match_id)
        return match.kickoff if match else -inf

    def _update_match(self, match_id: str, change: Change, correction: bool) -> Change:
        """Update the summaries and views of `match_id`. Return the change to the season."""
        match = self._season.get_match(match_id)
        stale_processors = self._match_views.stale.pop(match_id, _NO_PROCESSORS)
        if stale_processors:
            correction = True
            self._published.withdraw(match_id, True, keep=self._declared_views)
        if self._get_build_error(match_id):
            # Its match views keep their last values, and the season views use its fallback.
            self._match_views.cancel_hooks(match_id)
            if match:
                self._summarize_match(match, Change.EVERYTHING)
            else:
                self._remove_match(match_id)
        elif match:
            if stale_processors:
                match.clear_memos()
            if match.clock.period:
                self._history.ensure_loaded()
            self._summarize_match(match, change, stale_processors)
            self._match_views.update(match, change, correction, stale_processors)
        elif match_id != WHOLE_SEASON:
            self._remove_match(match_id)
            self._published.withdraw(match_id, correction)
        if change and (change & Change.STATUS or (match and self._statuses[match_id].is_over)):
            self._season_views.enqueue_hooks(Priority.LOW)
        return Change.EVERYTHING if stale_processors else change

    def _remove_match(self, match_id: str) -> None:
        self._match_views.cancel_hooks(match_id)
        self._match_views.invalidate_matches_after(*self._season.remove_match(match_id))

    def _summarize_match(
        self, match: Match, change: Change, stale_processors: frozenset[Processor] = _NO_PROCESSORS
    ) -> None:
        if stale_processors:
            # Only a new xG level or a full recompute, which make all processors stale, can change
            # the stored summaries of a match whose records are the same.
            if stale_processors == self._processors.all_processors or not match.is_over:
                change = Change.EVERYTHING
            elif not change:
                return
        kickoff, invalidations = self._season.summarize_match(match, change)
        if invalidations:
            self._match_views.invalidate_matches_after(kickoff, invalidations, match.id)

    def _build_facts(self) -> CompetitionFacts:
        unbuilt_ids = (
            self._matches.match_ids
            - self._statuses.keys()
            - self._pending_changes.keys()
            - {WHOLE_SEASON}
        )
        ids_without_fixture = [
            match_id
            for match_id in unbuilt_ids
            if self._matches.list_effective_records(match_id)
            and not self._get_build_error(match_id)
        ]
        return CompetitionFacts.from_records(
            self.competition, self._matches.list_effective_records(), ids_without_fixture
        )
