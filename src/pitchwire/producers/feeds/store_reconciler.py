"""Keeps a store consistent with a feed's source. Every feed sends through a `Reconciler`."""

import time
from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from threading import RLock

from pitchwire.errors import PitchwireError
from pitchwire.name_normalization import normalize_record_names
from pitchwire.producers.feeds import ownership
from pitchwire.producers.feeds.delivery import RetryingSink, Warn
from pitchwire.producers.feeds.packed_records import PackedRecords
from pitchwire.producers.feeds.sent_records import (
    RecordsByIdentity,
    SentRecords,
    WithdrawalPredicate,
)
from pitchwire.producers.feeds.store_client import StoreClient
from pitchwire.records import Odds, Record
from pitchwire.state.ledger import is_manual
from pitchwire.state.sync import MAX_MATCHES, Cursor, MatchRecords, SyncResponse

_STREAM_RETENTION_SECONDS = 7 * 86_400
"""The in-memory retention of a stream's records, from their match's last record."""
_DROP_GRACE_SECONDS = 3600
"""The retention of a dropped match's state, since the drop may be the first step of a restore."""


@dataclass
class _MatchSync:
    """Tracks which of one match's sent records are confirmed as stored."""

    cursor: Cursor | None = None
    """None until the first comparison, which covers everything ever sent."""
    unconfirmed: dict[Hashable, Record] = field(default_factory=dict)
    miss_counts: dict[Hashable, int] = field(default_factory=dict)
    """For each unconfirmed record, the number of comparisons that have not found it."""
    sent_at: float = 0.0
    is_delivered: bool = False
    """The source currently delivers the match."""
    stream: PackedRecords | None = None
    checked_at: float = 0.0
    """The monotonic time of the last comparison, or 0."""
    dropped_at: float | None = None
    """The Unix time of the drop that currently suppresses the match."""


class Reconciler:
    """Sends a feed's records, resends those that the store loses, and deletes withdrawn ones.

    A source of whole matches calls `revise_match` and then `send`, and needs a `state_directory`.
    A source of individual records calls `append`. `reconcile` may run in another thread.
    Methods that send raise PitchwireError if `sink` does.
    """

    def __init__(
        self,
        sink: RetryingSink,
        client: StoreClient,
        warn: Warn,
        state_directory: Path | None = None,
    ) -> None:
        self._sink = sink
        self._client = client
        self._warn = warn
        self._saved = SentRecords(state_directory)
        self._lock = RLock()
        self._matches: defaultdict[str, defaultdict[str, _MatchSync]] = defaultdict(
            lambda: defaultdict(_MatchSync)
        )
        self._ignored_drops: dict[str, float] = {}
        self._reported_drops: set[tuple[str, float]] = set()
        self._is_readable = True
        for records in filter(None, self._saved.iter_matches()):
            sync = self._matches[records[0].competition][records[0].match]
            sync.sent_at = max(record.revision for record in records) / 1000

    def get_saved(self, competition: str, match: str) -> RecordsByIdentity:
        """Return the last record sent for each identity of a match, deletions included."""
        return self._saved.load_latest(competition, match)

    def revise_match(
        self, current: Sequence[Record], is_withdrawn: WithdrawalPredicate | None = None
    ) -> list[Record]:
        """Save a match's `current` delivery, and return the revisions and deletions to `send`.

        `is_withdrawn` decides whether a record that the delivery lacks has been withdrawn.
        """
        competition = current[0].competition
        match = current[0].match
        with self._lock:
            sync = self._matches[competition][match]
            if not sync.is_delivered:
                stored = self.fetch_match(competition, match)
                saved = self.get_saved(competition, match)
                self._saved.adopt(ownership.select_lost_records(stored, saved, current))
                sync.is_delivered = True
            return self._saved.revise(current, is_withdrawn)

    def withdraw_match(self, competition: str, match: str) -> list[Record]:
        """Save the deletion of a whole match, and return the deletions to `send`."""
        with self._lock:
            return self._saved.withdraw(competition, match)

    def adopt_competition(self, competition: str, source: str) -> list[str]:
        """Take over the stored matches whose fixtures have `source`, and return all known ids.

        The user has requested this competition by name, so an earlier drop no longer applies.
        """
        with self._lock:
            self._ignored_drops[competition] = time.time()
            matches = self._matches[competition]
            index = self._read(competition, {})
            for batch in _split_batches(index.match_ids if index else []):
                response = self._read(competition, dict.fromkeys(batch, Cursor()))
                for match, stored in response.matches.items() if response else ():
                    if owned := ownership.select_provider_records(stored.records, source):
                        self._saved.adopt(owned)
                        matches[match].is_delivered = True
            return list(matches)

    def fetch_match(self, competition: str, match: str) -> list[Record]:
        """Return a match's stored records, or none if the store cannot be read."""
        with self._lock:
            response = self._read(competition, {match: Cursor()})
            return response.matches[match].records if response else []

    def retain_delivered(self, keys: Container[tuple[str, str]]) -> None:
        """Note that the source now delivers only the (competition, match) pairs in `keys`."""
        with self._lock:
            for competition, matches in self._matches.items():
                for match, sync in matches.items():
                    sync.is_delivered &= (competition, match) in keys

    def prune_dropped(self) -> None:
        """Delete the state of dropped matches that the source no longer delivers."""
        expiry = time.time() - _DROP_GRACE_SECONDS
        with self._lock:
            for competition, matches in self._matches.items():
                for match, sync in list(matches.items()):
                    if sync.dropped_at and sync.dropped_at < expiry and not sync.is_delivered:
                        self._saved.delete_match(competition, match)
                        del matches[match]

    def send(self, records: Sequence[Record]) -> None:
        """Send `records`, and track them until the store is seen to hold them."""
        with self._lock:
            self._sink.send(records)
            now = time.time()
            for record in records:
                sync = self._matches[record.competition][record.match]
                sync.sent_at = now
                sync.unconfirmed |= _index_records([record])

    def append(self, records: Sequence[Record]) -> None:
        """Send a stream's `records`, and keep them in memory in case the store loses them."""
        with self._lock:
            for record in records:
                sync = self._matches[record.competition][record.match]
                if sync.stream is None:
                    sync.stream = PackedRecords()
                sync.stream.append(record)
            self.send(records)

    def reconcile(self, *, is_complete: bool = False) -> None:
        """Compare with the store, and send what it lacks.

        This covers the matches with unconfirmed records, and a batch of the others in rotation.
        It covers all of a competition if `is_complete`, or once one match is seen to be replaced.
        """
        with self._lock:
            competitions = list(self._matches)
        for competition in competitions:
            if is_complete or self._compare_matches(competition, self._select_due(competition)):
                with self._lock:
                    match_ids = list(self._matches[competition])
                self._compare_matches(competition, match_ids)

    def _select_due(self, competition: str) -> list[str]:
        with self._lock:
            matches = self._matches[competition]
            expiry = time.time() - _STREAM_RETENTION_SECONDS
            for match in [
                match_id
                for match_id, sync in matches.items()
                if sync.stream and sync.sent_at < expiry
            ]:
                del matches[match]
            active = [
                match_id
                for match_id, sync in matches.items()
                if sync.unconfirmed or not sync.checked_at
            ]
            idle = sorted(
                matches.keys() - set(active), key=lambda match_id: matches[match_id].checked_at
            )
            return active + idle[:MAX_MATCHES]

    def _compare_matches(self, competition: str, match_ids: list[str]) -> bool:
        """Return whether the log of any of these matches had been replaced."""
        was_reset = False
        for batch in _split_batches(match_ids):
            with self._lock:
                matches = self._matches[competition]
                cursors = {match: matches[match].cursor or Cursor() for match in batch}
                if (response := self._read(competition, cursors)) is None:
                    self._resend_unverified(competition, batch)
                    continue
                missing = []
                for match, stored in response.matches.items():
                    sync = matches[match]
                    sync.checked_at = time.monotonic()
                    if self._is_dropped(competition, match, response):
                        sync.dropped_at = response.dropped_at
                        sync.cursor = None
                        sync.unconfirmed.clear()
                    else:
                        was_reset |= stored.is_reset or sync.dropped_at is not None
                        sync.dropped_at = None
                        missing += self._compare_match(competition, match, stored)
                self._sink.send(missing)
        return was_reset

    def _compare_match(self, competition: str, match: str, stored: MatchRecords) -> list[Record]:
        sync = self._matches[competition][match]
        if stored.is_reset or sync.cursor is None:
            in_flight = {} if stored.is_reset else sync.unconfirmed
            sent = sync.stream or self.get_saved(competition, match).values()
            sync.unconfirmed = _index_records(sent)
            sync.miss_counts = dict.fromkeys(sync.unconfirmed.keys() - in_flight.keys(), 1)
        sync.cursor = stored.cursor
        has_foreign_records = False
        for record in stored.records:
            expected = sync.unconfirmed.get(key := _get_key(record))
            if expected and record.revision >= expected.revision:
                del sync.unconfirmed[key]
            else:
                has_foreign_records = True
        sync.miss_counts = {key: sync.miss_counts.get(key, 0) + 1 for key in sync.unconfirmed}
        # The first miss may be a worker's lag. The backoff limits retries of a rejected record.
        missing = [
            sync.unconfirmed[key]
            for key, miss_count in sync.miss_counts.items()
            if miss_count > 1 and miss_count.bit_count() == 1
        ]
        if has_foreign_records and sync.is_delivered:
            orphans = ownership.select_orphans(stored.records, self.get_saved(competition, match))
            deletions = self._saved.withdraw_records(orphans)
            sync.unconfirmed |= _index_records(deletions)
            missing += deletions
        return missing

    def _is_dropped(self, competition: str, match: str, response: SyncResponse) -> bool:
        """A drop is deliberate, so it holds until the competition is imported or sent again."""
        sync = self._matches[competition][match]
        dropped_at = response.dropped_at
        if dropped_at is None or dropped_at < self._ignored_drops.get(competition, 0):
            return False
        if match in response.match_ids or sync.sent_at > dropped_at:
            return False
        if response.match_ids:
            return not sync.is_delivered
        if sync.is_delivered and (competition, dropped_at) not in self._reported_drops:
            self._reported_drops.add((competition, dropped_at))
            self._warn(f"{competition} was dropped, and is not sent until its source changes")
        return True

    def _resend_unverified(self, competition: str, match_ids: list[str]) -> None:
        """An earlier run may have crashed between saving its records and sending them."""
        for match in match_ids:
            sync = self._matches[competition][match]
            if not sync.checked_at:
                self._sink.send(list(self.get_saved(competition, match).values()))
                sync.checked_at = time.monotonic()

    def _read(self, competition: str, cursors: dict[str, Cursor]) -> SyncResponse | None:
        try:
            response = self._client.read_records(competition, cursors)
        except PitchwireError as error:
            # Before the first send, that send's own error is the more precise one.
            if self._is_readable and self._sink.is_verified:
                self._is_readable = False
                self._warn(f"cannot compare the feed with the store: {error}; retrying")
            return None
        self._is_readable = True
        self._sink.is_verified = True
        return response


def _get_key(record: Record) -> Hashable:
    return is_manual(record), record.identity


def _index_records(records: Iterable[Record]) -> dict[Hashable, Record]:
    """By the key that they have in the store. It never accepts an impossible quote."""
    return {
        _get_key(normalize_record_names(record)): record
        for record in records
        if not (type(record) is Odds and record.is_impossible)
    }


def _split_batches(match_ids: list[str]) -> Iterator[list[str]]:
    for start in range(0, len(match_ids), MAX_MATCHES):
        yield match_ids[start : start + MAX_MATCHES]
