"""A competition's matches and their summaries: all that its views are computed from."""

from collections.abc import Container, Iterable
from math import inf
from typing import NamedTuple

from pitchwire.analytics.pricing.evidence import MatchEvidence
from pitchwire.analytics.xg_calibration import ShotTotals, XgLevel
from pitchwire.engine.error_registry import ErrorRegistry, Operation
from pitchwire.engine.error_view import MATCH_BUILDER
from pitchwire.engine.match_cache import MatchCache
from pitchwire.engine.processor_registry import ProcessorRegistry
from pitchwire.engine.processor_runner import Invalidations, ProcessorRunner
from pitchwire.engine.summary_row import MatchStatus, MatchSummaryRow
from pitchwire.engine.summary_updater import SummaryUpdater
from pitchwire.football.competition.schedule import ScheduleEntry
from pitchwire.football.match import Change, Match
from pitchwire.processors.base import Dependency
from pitchwire.records import WHOLE_SEASON
from pitchwire.state.batch import StoreReader, WriteBatch

RESTORE_STEP_COST = 1_000
"""In actions; about one match. Every match that is rebuilt costs at least `_MIN_MATCH_COST`."""
_MIN_MATCH_COST = 30
_STATUS_OR_INCIDENT = Change.STATUS | Change.INCIDENT


class SummaryChange(NamedTuple):
    """The effect of a match's new summaries on the matches that kick off after `kickoff`."""

    kickoff: float
    invalidations: Invalidations


_NO_CHANGE = SummaryChange(inf, {})


class SeasonIndex:
    """Holds each match's status and summaries, the xG level and the ratings.

    It restores them from the stored summaries, and rebuilds only the matches that are in play or
    have no valid summary.
    """

    def __init__(
        self,
        competition: str,
        registry: ProcessorRegistry,
        store: StoreReader,
        errors: ErrorRegistry,
    ) -> None:
        self.competition = competition
        self._store = store
        self._errors = errors
        self._fingerprint = registry.summary_fingerprint
        self._model = registry.settings.model
        self._xg_level = XgLevel()
        self.processors = ProcessorRunner(competition, registry, errors)
        self.summaries = SummaryUpdater(
            self.processors, registry, store.read_learned_state(competition)
        )
        self.matches = MatchCache(competition, store, errors)
        self.statuses: dict[str, MatchStatus] = {}
        self.last_started_kickoff = self.last_scheduled_kickoff = -inf
        self._summarized_levels: dict[str, float] = {}
        """By match with actions, the xG level of its summaries."""
        self._unsaved_rows: dict[str, bytes] = {}
        self._restore_queue = dict.fromkeys(self.matches.match_ids - {WHOLE_SEASON})
        self.is_restored = not self._restore_queue
        self._has_read_rows = self.is_restored

    def get_match(self, match_id: str) -> Match | None:
        """Return the match `match_id` with its context and xG level; None if it has no fixture."""
        match = self.matches.get(match_id)
        if match and match.xg_level != (level := self._xg_level.compute_level(match.fixture)):
            match.xg_level = level
            match.clear_memos()
        return match

    def list_live_matches(self) -> list[str]:
        """Return the ids of the matches that have started and are not over."""
        statuses = self.statuses.items()
        return [match_id for match_id, state in statuses if state.has_started and not state.is_over]

    def run_restore_step(self, excluded_ids: Container[str] = ()) -> int:
        """Run the next step of the restore, and return its cost in actions.

        The matches in `excluded_ids` are left with the summaries that they have.
        """
        if not self._has_read_rows:
            self._read_stored_rows()
            return len(self.statuses)
        if self._restore_queue:
            return self._restore_match(next(iter(self._restore_queue)))
        self.matches.schedule.update_contexts()
        self._restore_queue = {
            match_id: None
            for match_id in self.statuses
            if match_id not in excluded_ids and self._has_outdated_inputs(match_id)
        }
        self.is_restored = not self._restore_queue
        return 0

    def prepare_for_records(self, match_id: str) -> None:
        """Restore `match_id` if it is queued, so that its new records' effect can be detected."""
        if match_id in self._restore_queue:
            self._restore_match(match_id)

    def discard_unsaved_row(self, match_id: str) -> None:
        """Do not store the pending summaries of `match_id`, as it has new records."""
        self._unsaved_rows.pop(match_id, None)

    def summarize_match(self, match: Match, change: Change) -> SummaryChange:
        """Update the status and summaries of `match` after `change`, and return the effect."""
        previous = self.statuses.get(match.id)
        is_in_play = previous and previous.status in ("live", "closed") and not previous.is_played
        if change == Change.PLAY and is_in_play and not self.processors.list_summarizers(change):
            return _NO_CHANGE  # The commonest case: an action between two ticks.
        is_live = match.status in ("live", "break")
        if not (previous and is_live):
            change = Change.EVERYTHING  # A stored row has the summaries of all processors.
        if change & _STATUS_OR_INCIDENT:
            self._set_status(match.id, MatchStatus.from_match(match))
        shots = evidence = None
        invalidations: Invalidations = {}
        if change & (_STATUS_OR_INCIDENT | Change.QUOTE) or match.is_played:
            shots, evidence = self._extract_evidence(match)
            invalidations = self._set_evidence(match.id, shots, evidence)
        summaries, summary_invalidations = self.summaries.summarize_match(match, change, is_live)
        level = match.xg_level if len(match.columns) else None
        self._set_summarized_level(match.id, level)
        if not (is_live or self._errors.has_error(match.id)):
            schedule = ScheduleEntry.from_match(match)
            status = self.statuses[match.id]
            row = MatchSummaryRow(status, schedule, level, shots, evidence, summaries)
            self._unsaved_rows[match.id] = row.encode(self._fingerprint)
        kickoff = min(match.kickoff, previous.kickoff if previous else inf)
        return SummaryChange(kickoff, summary_invalidations | invalidations)

    def remove_match(self, match_id: str) -> SummaryChange:
        """Delete the status and summaries of `match_id`, if any, and return the effect."""
        if not (status := self.statuses.pop(match_id, None)):
            return _NO_CHANGE
        self._set_summarized_level(match_id, None)
        invalidations = self._set_evidence(match_id, None, None)
        return SummaryChange(status.kickoff, self.summaries.remove_match(match_id) | invalidations)

    def save_changes(self, write_batch: WriteBatch) -> None:
        """Add the new summaries and learned state to `write_batch`."""
        for match_id, row in self._unsaved_rows.items():
            write_batch.summaries[self.competition, match_id] = row
        self._unsaved_rows.clear()
        for name, value in self.summaries.pop_unsaved_state().items():
            write_batch.learned_state[self.competition, name] = value

    def _read_stored_rows(self) -> None:
        for match_id, stored in self._store.read_summaries(self.competition).items():
            row = MatchSummaryRow.decode(stored.data, self._fingerprint)
            if row and match_id in self._restore_queue and self.summaries.load_summaries(row):
                del self._restore_queue[match_id]
                self._set_status(match_id, row.status)
                self._set_evidence(match_id, row.shots, row.evidence)
                self._set_summarized_level(match_id, row.xg_level)
                self.matches.schedule.put_entry(row.schedule)
        self.matches.schedule.update_contexts()
        self._restore_queue = dict.fromkeys(self._sort_by_kickoff(self._restore_queue))
        self._has_read_rows = True

    def _sort_by_kickoff(self, match_ids: Iterable[str]) -> list[str]:
        """Sort by the change log's kick-offs, so that a match's xG level is known when built."""
        changes = self._store.read_changes(self.competition)
        kickoffs = {change.match: change.kickoff for change in changes}
        return sorted(match_ids, key=lambda match_id: (kickoffs.get(match_id, inf), match_id))

    def _restore_match(self, match_id: str) -> int:
        match = self.get_match(match_id)
        del self._restore_queue[match_id]
        if not match:
            self.remove_match(match_id)
            return _MIN_MATCH_COST
        self.matches.schedule.put_match(match)
        self.summarize_match(match, Change.EVERYTHING)
        return max(len(match.actions), _MIN_MATCH_COST)

    def _has_outdated_inputs(self, match_id: str) -> bool:
        """Return whether other matches have changed the context or the xG level of `match_id`."""
        status = self.statuses[match_id]
        level = self._xg_level.compute_level(status.fixture)
        return (
            status.context != self.matches.schedule.get_context(match_id)
            or self._summarized_levels.get(match_id, level) != level
        )

    def _set_status(self, match_id: str, status: MatchStatus) -> None:
        self.statuses[match_id] = status
        self.last_scheduled_kickoff = max(self.last_scheduled_kickoff, status.kickoff)
        if status.has_started:
            self.last_started_kickoff = max(self.last_started_kickoff, status.kickoff)

    def _set_summarized_level(self, match_id: str, level: float | None) -> None:
        if level is None:
            self._summarized_levels.pop(match_id, None)
        else:
            self._summarized_levels[match_id] = level

    def _extract_evidence(self, match: Match) -> tuple[ShotTotals | None, MatchEvidence | None]:
        evidence = self._errors.call_guarded(
            Operation(MATCH_BUILDER, match.id, "summarize"),
            lambda: (ShotTotals.from_match(match, self._model), MatchEvidence.from_match(match)),
        )
        return evidence or (None, None)

    def _set_evidence(
        self, match_id: str, shots: ShotTotals | None, evidence: MatchEvidence | None
    ) -> Invalidations:
        processors = self.processors
        has_new_ratings = processors.ratings.set_evidence(match_id, evidence)
        if self._xg_level.set_totals(match_id, shots):
            return dict.fromkeys(processors.all_processors, True)
        return processors.invalidate_dependents(Dependency.RATINGS) if has_new_ratings else {}
