"""A match's records, deduplicated by identity, independently of arrival order."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from pitchwire.football.effective_records import EffectiveRecords, Override
from pitchwire.football.match import DEFAULT_CONTEXT, Match, MatchContext, build_match
from pitchwire.records import (
    IMPOSSIBLE_BOOK_MESSAGE,
    Action,
    Fixture,
    Goal,
    Odds,
    Record,
    Result,
    Suspension,
)
from pitchwire.wire import encode_record

MAX_RECORDS = 100_000
"""Per match, apart from its quotes. A match has about 4,000 actions."""
MAX_QUOTES = 500_000
"""Per match: seven hours of an exchange's twenty a second."""


class SkippedRecord(NamedTuple):
    """A rejected or superseded record, with the reason."""

    record: Record
    reason: str


class LedgerChange(NamedTuple):
    """The effect of a batch on a ledger. A record in none of the lists is a duplicate."""

    accepted: list[Record]
    """The records to store, including overridden ones, which apply if the override is revoked."""
    is_revised: bool
    """Whether anything was replaced or deleted, rather than only added."""
    rejected: list[SkippedRecord]
    superseded: list[SkippedRecord]


def is_manual(record: Record) -> bool:
    """Return whether `record` is an operator's override, or revokes one."""
    return record.by_hand or record.lifted


def should_supersede(new: Record, old: Record) -> bool:
    """Return whether `new` supersedes `old`: by revision, then deletion, then JSON text."""
    if new.revision != old.revision:
        return new.revision > old.revision
    # Other kinds hold times, which are equal even when written in different zones.
    if type(new) is Action and new == old:
        return False
    return (new.deleted, encode_record(new)) > (old.deleted, encode_record(old))


class _RecordTable(dict[Hashable, Record]):
    """The latest record by identity. Tombstones stay, so a late old revision cannot undo one."""

    def __init__(self, limit: int, description: str) -> None:
        self.limit = limit
        self.description = description
        self.tombstone_count = 0

    def has_capacity_for(self, record: Record) -> bool:
        """Return whether `record` fits. Up to `limit` tombstones are free; they also use memory."""
        is_below_limit = len(self) - min(self.tombstone_count, self.limit) < self.limit
        return is_below_limit or isinstance(record, Fixture | Result)


class Ledger:
    """Keeps the latest revision of each identity. Manual overrides take precedence over feeds."""

    def __init__(self, records: Iterable[Record] = ()) -> None:
        # Each table has its own limit, so that none can exhaust another's capacity.
        self._events = _RecordTable(MAX_RECORDS, "records, apart from its quotes")
        self._quotes = _RecordTable(MAX_QUOTES, "quotes")
        self._overrides = _RecordTable(MAX_RECORDS, "overrides")
        self._superseded_goals: dict[Hashable, Action | Goal] = {}
        """By identity, the feed's latest revision that is a goal, if that is not its winner.

        A deletion may hold only an id, and reconciliation needs to know which goal it withdrew.
        """
        self.add_records(records)

    def add_records(self, records: Iterable[Record]) -> LedgerChange:
        """Upsert `records`, and return which were accepted, rejected or superseded."""
        accepted = []
        rejected = []
        superseded = []
        is_revised = False
        events = self._events
        overrides = self._overrides
        for record in records:
            table = events
            identity = record.identity
            if type(record) is Odds or type(record) is Suspension:
                table = self._quotes
                if type(record) is Odds and record.is_impossible and not record.deleted:
                    rejected.append(SkippedRecord(record, IMPOSSIBLE_BOOK_MESSAGE))
                    continue
            is_overridden = False
            if record.by_hand or record.lifted:
                table = overrides
                is_revised = True
            elif overrides and (override := overrides.get(identity)) and not override.lifted:
                is_overridden = is_revised = True
                superseded += _report_superseded(record, override)
            if old := table.get(identity):
                if not should_supersede(record, old):
                    is_stored = record == self._superseded_goals.get(identity)
                    superseded += (
                        [] if is_overridden or is_stored else _report_superseded(record, old)
                    )
                    if not is_goal(old) and self._keep_superseded_goal(record):
                        accepted.append(record)
                        is_revised = True
                    continue
                is_revised = True
                self._keep_superseded_goal(old)
                table.tombstone_count -= old.deleted
            elif len(table) >= table.limit and not table.has_capacity_for(record):
                rejected.append(
                    SkippedRecord(
                        record, f"a match is limited to {table.limit} {table.description}"
                    )
                )
                continue
            if record.deleted:
                table.tombstone_count += 1
            table[identity] = record
            accepted.append(record)
        return LedgerChange(accepted, is_revised, rejected, superseded)

    def get_winner(self, identity: Hashable) -> Record | None:
        """Return the record in force for `identity`, which may be a deletion, or None."""
        override = self._overrides.get(identity)
        if override and not override.lifted:
            return override
        return self._events.get(identity) or self._quotes.get(identity)

    def list_winners(self) -> list[Record]:
        """Return the record in force for each identity, including deletions."""
        if not self._overrides:
            return [*self._events.values(), *self._quotes.values()]
        identities = self._events | self._quotes | self._overrides
        return [record for record in map(self.get_winner, identities) if record]

    def list_effective_records(self) -> list[Record]:
        """Return the record in force for each identity, excluding deletions."""
        return [record for record in self.list_winners() if not record.deleted]

    def get_effective_records(self, *, include_quotes: bool = True) -> EffectiveRecords:
        """Return the input of `build_match`. It has no quotes unless `include_quotes`."""
        if include_quotes:
            records = self.list_effective_records()
        else:
            winners = filter(None, map(self.get_winner, self._events | self._overrides))
            records = [r for r in winners if not (r.deleted or isinstance(r, Odds | Suspension))]
        overrides = [
            Override(record, self._get_feed_record(identity))
            for identity, record in self._overrides.items()
            if not record.lifted
        ]
        return EffectiveRecords(records, overrides, self._list_withdrawn_goals())

    def list_stored_records(self) -> list[Record]:
        """Return all the records needed to rebuild this ledger."""
        feed_records = *self._list_withdrawn_goals(), *self._events.values(), *self._quotes.values()
        return [*feed_records, *self._overrides.values()]

    def _get_feed_record(self, identity: Hashable) -> Record | None:
        record = self._events.get(identity)
        return None if record is None or record.deleted else record

    def _list_withdrawn_goals(self) -> list[Action | Goal]:
        goals = self._superseded_goals.items()
        return [goal for identity, goal in goals if not is_goal(self._events[identity])]

    def _keep_superseded_goal(self, record: Record) -> bool:
        """Return whether `record` is a feed's goal, and the latest superseded revision of it."""
        if not (isinstance(record, Action | Goal) and is_goal(record)) or is_manual(record):
            return False
        previous = self._superseded_goals.get(record.identity)
        if previous and not should_supersede(record, previous):
            return False
        self._superseded_goals[record.identity] = record
        return True


def is_goal(record: Record) -> bool:
    """Return whether `record` is a `goal` record or a scoring action, and not a deletion."""
    is_scoring = isinstance(record, Goal) or (isinstance(record, Action) and bool(record.scorer))
    return is_scoring and not record.deleted


def load_match(records: Iterable[Record], context: MatchContext = DEFAULT_CONTEXT) -> Match | None:
    """Return the match of `records`, which may hold any revisions, or None without a fixture."""
    return build_match(Ledger(records).get_effective_records(), context)


def _report_superseded(record: Record, winner: Record) -> list[SkippedRecord]:
    """Return `record` with the reason that `winner` supersedes it; nothing if equivalent."""
    is_equivalent = replace(record, revision=winner.revision, by_hand=winner.by_hand) == winner
    if is_equivalent or (record.deleted and winner.deleted):
        return []
    if winner.by_hand and not is_manual(record):
        reason = 'an override supersedes it; revoke that with "lifted": true'
    else:
        reason = (
            f'revision {winner.revision} supersedes it; send it with a "revision" above '
            f"{winner.revision}"
        )
    return [SkippedRecord(record, reason)]
