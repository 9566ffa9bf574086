"""A competition's cache of ledgers and built matches, loaded from the store on demand."""

import logging
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from pitchwire.engine.error_registry import ErrorRegistry
from pitchwire.engine.match_builder import MatchBuilder
from pitchwire.engine.schedule_guard import GuardedSchedule
from pitchwire.football.competition.definition import CompetitionFacts
from pitchwire.football.match import Change, Match, RebuildRequiredError
from pitchwire.football.quotes import Quote
from pitchwire.records import WHOLE_SEASON, Record
from pitchwire.state.batch import PlayedChange, StoreReader, WriteBatch
from pitchwire.state.ledger import Ledger, SkippedRecord

log = logging.getLogger("pitchwire")

MAX_MATCHES = 5_000
"""Per competition; a league of 24 teams plays 552."""
_MAX_CACHED_FINISHED = 4
_MAX_CACHED_CLOSED = 32
"""A match that was closed in mid-play may still get records, as when old rounds are interleaved."""


class MatchChange(NamedTuple):
    """The effect of a batch of records on a match."""

    change: Change
    correction: bool = False


def reject_excess_match(records: list[Record], write_batch: WriteBatch) -> None:
    """Reject in `write_batch` the `records` of a match that would exceed MAX_MATCHES."""
    reason = f"a competition is limited to {MAX_MATCHES} matches"
    write_batch.reject_records([SkippedRecord(record, reason) for record in records])


@dataclass(slots=True)
class _LoadedMatch:
    """A cache entry. `match` is None while the fixture is missing."""

    ledger: Ledger = field(default_factory=Ledger)
    match: Match | None = None


class MatchCache:
    """Caches unfinished matches and the last few finished ones, in their `schedule` context."""

    def __init__(self, competition: str, store: StoreReader, errors: ErrorRegistry) -> None:
        self._competition = competition
        self.builder = MatchBuilder(store, errors)
        self.match_ids = set(store.list_matches(competition))
        self._loaded: dict[str, _LoadedMatch] = {}
        self._recently_finished: dict[str, None] = {}
        self._recently_closed: dict[str, None] = {}
        """The least recently used first."""
        rules = CompetitionFacts.from_records(competition, self.list_effective_records()).rules
        self.schedule = GuardedSchedule(rules, errors)

    def get(self, match_id: str) -> Match | None:
        """Return the match, or its fallback while `builder` has an error for `match_id`."""
        loaded = self._load(match_id)
        if match := loaded.match:
            try:
                match.set_context(self.schedule.get_context(match_id))
                self._recently_closed.pop(match_id, None)
                if match.is_over:
                    self._mark_evictable(match)
                else:  # A live match stays in memory, as its tasks must not read the store.
                    self._recently_finished.pop(match_id, None)
            except Exception:
                self._log_failed_update(match_id)
                self._rebuild_match(match_id, loaded)
        return loaded.match

    def list_effective_records(self, match_id: str = WHOLE_SEASON) -> list[Record]:
        """Return the effective records of `match_id`; by default, the competition's own."""
        return self._load(match_id).ledger.list_effective_records()

    def apply_records(
        self, match_id: str, records: list[Record], write_batch: WriteBatch
    ) -> MatchChange | None:
        """Apply `records` to `match_id`, and add them to `write_batch`. None if nothing changes."""
        if match_id not in self.match_ids and len(self.match_ids) >= MAX_MATCHES:
            reject_excess_match(records, write_batch)
            return None
        loaded = self._load(match_id)
        accepted, is_revised, rejected, superseded = loaded.ledger.add_records(records)
        if rejected or superseded:
            write_batch.reject_records(rejected)
            write_batch.superseded_records += superseded
        if not accepted:
            return None
        self.match_ids.add(match_id)
        write_batch.accepted[self._competition, match_id] = accepted
        previous = self.get(match_id)
        played_kickoff = previous.kickoff if previous and previous.is_played else inf
        change = self._update_match(match_id, loaded, accepted, is_revised)
        if (match := loaded.match) and match.is_played:
            played_kickoff = min(played_kickoff, match.kickoff)
        if played_kickoff < inf:  # Only played matches concern other competitions.
            write_batch.changes.append((self._competition, PlayedChange(match_id, played_kickoff)))
        return change

    def evict_finished(self) -> None:
        """Evict the oldest finished matches. Call it only between steps, when all is committed."""
        while len(self._recently_finished) > _MAX_CACHED_FINISHED:
            self._evict_oldest(self._recently_finished)
        while len(self._recently_closed) > _MAX_CACHED_CLOSED:
            self._evict_oldest(self._recently_closed)

    def _evict_oldest(self, match_ids: dict[str, None]) -> None:
        match_id = next(iter(match_ids))
        del match_ids[match_id], self._loaded[match_id]

    def _update_match(
        self, match_id: str, loaded: _LoadedMatch, accepted: list[Record], is_revised: bool
    ) -> MatchChange:
        previous = loaded.match
        if self.builder.get_error(match_id):
            self._rebuild_match(match_id, loaded)
            return MatchChange(Change.EVERYTHING, True)
        if previous and not is_revised:
            try:
                return MatchChange(
                    previous.extend([record for record in accepted if not record.deleted])
                )
            except RebuildRequiredError:
                pass  # It is rebuilt below.
            except Exception:
                self._log_failed_update(match_id)
        has_same_quotes = previous and not any(isinstance(record, Quote) for record in accepted)
        self._rebuild_match(match_id, loaded, previous if has_same_quotes else None)
        # A match with several sources is also rebuilt for records that are not late.
        is_late = previous is not None and not (loaded.match and loaded.match.has_other_sources)
        return MatchChange(Change.EVERYTHING, is_late or is_revised)

    def _mark_evictable(self, match: Match) -> None:
        if match.status == "closed" and match.clock.period and not match.is_played:
            self._recently_finished.pop(match.id, None)
            self._recently_closed[match.id] = None
        else:
            self._recently_finished.setdefault(match.id)

    def _load(self, match_id: str) -> _LoadedMatch:
        if (loaded := self._loaded.get(match_id)) is None:
            loaded = _LoadedMatch()
            if match_id in self.match_ids:
                loaded.ledger = self.builder.load_ledger(match_id, self._competition, match_id)
                if match_id != WHOLE_SEASON:
                    self._rebuild_match(match_id, loaded)
            self._loaded[match_id] = loaded
        return loaded

    def _rebuild_match(
        self, match_id: str, loaded: _LoadedMatch, quote_source: Match | None = None
    ) -> None:
        """Reuse the quotes of `quote_source`, so that a late action does not sort them again."""
        records = loaded.ledger.get_effective_records(include_quotes=quote_source is None)
        loaded.match = self.builder.build_match(
            match_id, records, self.schedule.get_context(match_id)
        )
        if quote_source and loaded.match and not self.builder.get_error(match_id):
            loaded.match.quotes = quote_source.quotes

    def _log_failed_update(self, match_id: str) -> None:
        message = "cannot update match %r of %r in place; rebuilding it from its records"
        log.exception(message, match_id, self._competition)
