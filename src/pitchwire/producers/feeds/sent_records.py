"""Compares each delivery of a whole match with the sent records, to derive edits and deletions."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from pitchwire.atomic_write import write_atomically
from pitchwire.football.reconciliation.sources import Report
from pitchwire.producers.readers import files
from pitchwire.records import WHOLE_SEASON, Action, Fixture, Lineup, Odds, Record, Suspension
from pitchwire.revisions import generate_revision
from pitchwire.state.ledger import Ledger

RecordsByIdentity = dict[Hashable, Record]
WithdrawalPredicate = Callable[[Record], bool]
"""Whether a record that a delivery lacks has been withdrawn."""

_NEVER_WITHDRAWN = (Fixture, Odds, Suspension)
"""A file of odds holds only current prices. Earlier quotes remain valid."""
_PLAY_RECORD_TYPES = Action | Lineup | Report


class _MatchFile(msgspec.Struct):
    format: Literal["pitchwire-feed-1"]
    records: list[Record]


def compute_changes(
    latest: RecordsByIdentity,
    current: Sequence[Record],
    is_withdrawn: WithdrawalPredicate | None = None,
) -> list[Record]:
    """Return the records that turn `latest` into `current`, at a new highest revision.

    `is_withdrawn` decides whether a record that `current` lacks is deleted.
    """
    revision = generate_revision(max((record.revision for record in latest.values()), default=0))
    current_by_identity = {
        record.identity: record for record in sorted(current, key=lambda record: record.revision)
    }
    changed = [
        record
        for identity, record in current_by_identity.items()
        if not (old := latest.get(identity)) or replace(old, revision=record.revision) != record
    ]
    missing = [
        old
        for identity, old in latest.items()
        if identity not in current_by_identity and not old.deleted
    ]
    if is_withdrawn:
        changed += [replace(old, deleted=True) for old in missing if is_withdrawn(old)]
    elif _is_populated(current, latest):
        withdrawn = (old for old in missing if not isinstance(old, _NEVER_WITHDRAWN))
        changed += [replace(old, deleted=True) for old in withdrawn]
    return [replace(record, revision=revision) for record in changed]


def _is_populated(current: Sequence[Record], latest: RecordsByIdentity) -> bool:
    """Return whether `current` is complete enough to imply deletions from `latest`.

    A match with no actions at all is a file that has yet to be filled, not 1,500 deletions.
    The same holds for a file of line-ups, and for a late amendment that has no fixture. A
    competition's rules and deductions may come from files that have since been removed.
    """
    saved_types = {type(old) for old in latest.values() if not old.deleted}
    current_types = {type(record) for record in current}
    if current[0].match == WHOLE_SEASON or Fixture in saved_types - current_types:
        return False
    if Action in saved_types:
        return Action in current_types
    return Lineup not in saved_types or any(
        isinstance(record, _PLAY_RECORD_TYPES) for record in current
    )


class SentRecords:
    """The latest record of each identity, deletions included, in a file for each match.

    Changes are saved before they are sent, so a restarted feed can resend what a crash lost.
    Without a `directory` it is empty and read-only.
    """

    def __init__(self, directory: Path | None) -> None:
        self._directory = directory
        self._digests: dict[tuple[str, str], bytes] = {}

    def iter_matches(self) -> Iterator[list[Record]]:
        """Yield the saved records of each match."""
        paths = self._directory.glob("[!.]*.json") if self._directory else ()
        return (files.load_json(path, _MatchFile).records for path in sorted(paths))

    def load_latest(self, competition: str, match: str) -> RecordsByIdentity:
        """Return the last record sent for each identity of `match` in `competition`."""
        if self._directory is None:
            return {}
        path = self._get_match_path(competition, match)
        saved = files.load_json(path, _MatchFile).records if path.exists() else []
        return {record.identity: record for record in saved}

    def revise(
        self, current: Sequence[Record], is_withdrawn: WithdrawalPredicate | None = None
    ) -> list[Record]:
        """Save `current`, which is all the records of one match, and return the changes to send."""
        key = current[0].competition, current[0].match
        digest = sha256(msgspec.json.encode(current)).digest()
        if self._digests.get(key) == digest:
            return []
        latest = self.load_latest(*key)
        changed = self._save(latest, compute_changes(latest, current, is_withdrawn))
        self._digests[key] = digest
        return changed

    def withdraw(self, competition: str, match: str) -> list[Record]:
        """Save and return the deletions of all records of `match` in `competition`."""
        self._digests.pop((competition, match), None)
        latest = self.load_latest(competition, match)
        return self._save(latest, compute_changes(latest, [], lambda old: True))

    def withdraw_records(self, records: Sequence[Record]) -> list[Record]:
        """Save and return the deletions of those of one match's `records` that are in effect."""
        if not records:
            return []
        latest = self.load_latest(records[0].competition, records[0].match)
        revision = generate_revision(
            max(record.revision for record in (*latest.values(), *records))
        )
        deletions = [
            replace(record, deleted=True, revision=revision)
            for record in Ledger(records).list_effective_records()
        ]
        return self._save(latest, deletions)

    def delete_match(self, competition: str, match: str) -> None:
        """Delete a match's file, so that its records are never resent."""
        self._digests.pop((competition, match), None)
        self._get_match_path(competition, match).unlink(missing_ok=True)

    def adopt(self, records: Iterable[Record]) -> None:
        """Save `records` as sent, where they are newer than the saved ones."""
        matches = defaultdict(list)
        for record in records:
            matches[record.competition, record.match].append(record)
        for key, match_records in matches.items():
            latest = self.load_latest(*key)
            newer = [
                record
                for record in Ledger(match_records).list_stored_records()
                if not (old := latest.get(record.identity)) or record.revision > old.revision
            ]
            if self._save(latest, newer):
                self._digests.pop(key, None)

    def _save(self, latest: RecordsByIdentity, changed: list[Record]) -> list[Record]:
        if changed:
            latest |= {record.identity: record for record in changed}
            with write_atomically(
                self._get_match_path(changed[0].competition, changed[0].match)
            ) as file:
                file.write(
                    msgspec.json.encode(_MatchFile("pitchwire-feed-1", list(latest.values())))
                )
        return changed

    def _get_match_path(self, competition: str, match: str) -> Path:
        key = msgspec.json.encode([competition, match])
        assert self._directory
        return self._directory / f"{sha256(key).hexdigest()[:24]}.json"
