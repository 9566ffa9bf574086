"""A consistent snapshot of a store's records: those that make the same views anywhere."""

from collections.abc import Iterable, Iterator

from pitchwire.football.competition.definition import CompetitionFacts
from pitchwire.football.competition.followed_seasons import resolve_history_sources
from pitchwire.records import WHOLE_SEASON, Record
from pitchwire.state.ledger import Ledger
from pitchwire.state.manifest import SnapshotStore
from pitchwire.state.store import StoreUnavailableError


class Snapshot:
    """Every record that `store` had acknowledged when this was created.

    It takes no lock and copies nothing: chunks are only appended, so the manifest's counts
    delimit it. Only a drop or a loss of Redis's data removes chunks, and reading detects both.
    """

    def __init__(self, store: SnapshotStore) -> None:
        self._store = store
        self._manifest = store.read_manifest()
        self._backlog = store.read_backlog(self._manifest)
        self._chunk_counts = {
            competition: counts
            for competition, counts in self._manifest.chunk_counts.items()
            if counts and competition not in self._backlog.dropped
        }
        self.competitions = sorted({*self._chunk_counts, *self._backlog.chunks})
        self.warning = self._backlog.warning
        """Why acknowledged records may be missing, if they may."""

    def add_history_sources(self, competitions: Iterable[str]) -> list[str]:
        """Return `competitions`, preceded by those on whose records their views depend."""
        selected = list(dict.fromkeys(competitions))
        for competition in selected:
            ledger = self._load_ledger(competition, WHOLE_SEASON)
            self._check_unchanged(competition)
            rules = CompetitionFacts.from_records(
                competition, ledger.list_effective_records()
            ).rules
            selected += [
                name
                for name in resolve_history_sources(rules)
                if name not in selected and name in self.competitions
            ]
        return selected[::-1]

    def read_records(self, competition: str) -> Iterator[list[Record]]:
        """Yield the records of each match of `competition`.

        Deletions are included, so that a feed cannot undo them after an import.

        Raises StoreUnavailableError if the competition is dropped or the store loses data.
        """
        stored_matches = self._chunk_counts.get(competition, {})
        for match in sorted({*stored_matches, *self._backlog.chunks.get(competition, ())}):
            yield self._load_ledger(competition, match).list_stored_records()
        self._check_unchanged(competition)

    def _load_ledger(self, competition: str, match: str) -> Ledger:
        chunk_count = self._chunk_counts.get(competition, {}).get(match, 0)
        chunks = self._store.read_chunks(competition, match)[:chunk_count]
        if len(chunks) < chunk_count:
            self._check_unchanged(competition)
            raise StoreUnavailableError(
                f"the store lost records of {competition!r} during the export"
            )
        chunks += self._backlog.chunks.get(competition, {}).get(match, [])
        return Ledger(record for chunk in chunks for record in chunk.records)

    def _check_unchanged(self, competition: str) -> None:
        if competition not in self._chunk_counts:
            return
        changes = self._store.read_changes(competition, self._manifest.change_counts[competition])
        if any(change.match == WHOLE_SEASON for change in changes):
            raise StoreUnavailableError(
                f"competition {competition!r} was dropped during the export"
            )
        if self._store.read_head().epoch != self._manifest.epoch:
            raise StoreUnavailableError("the store was restarted or emptied during the export")
