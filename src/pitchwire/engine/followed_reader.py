"""Reads a competition's history sources from the store."""

from math import inf

from pitchwire.engine.match_builder import MatchBuilder
from pitchwire.engine.summary_row import MatchSummaryRow
from pitchwire.engine.summary_updater import SummaryUpdater
from pitchwire.football.competition.followed_seasons import resolve_history_sources
from pitchwire.football.match import DEFAULT_CONTEXT
from pitchwire.records import WHOLE_SEASON, Competition
from pitchwire.state.batch import StoreReader


class HistoryReader:
    """Passes the played matches of its history sources to one competition's processors.

    It uses a source's stored summaries only if the same code and models made them, and otherwise
    builds the match from its records. So it is independent of the source's worker, and
    dependencies may be cyclic.
    """

    def __init__(
        self,
        store: StoreReader,
        summaries: SummaryUpdater,
        builder: MatchBuilder,
        fingerprint: str,
    ) -> None:
        self._store = store
        self._summaries = summaries
        self._builder = builder
        self._fingerprint = fingerprint
        self._failed_keys: set[str] = set()
        """The builder's keys of the history matches that it could not build."""
        self._sources: dict[str, int | None] = {}
        self._kickoffs: dict[tuple[str, str], float] = {}
        """The kick-off of each match that has been passed to the processors."""
        self._is_loaded = False
        self._sources_with_unread_rows: list[str] = []
        self.positions: dict[str, int] = {}
        """The position in each source's change log. Empty until `start_scan`."""
        self.unread: set[tuple[str, str]] = set()

    def set_sources(self, rules: Competition) -> bool:
        """Take the history sources from `rules`. If they have changed, reset and return True."""
        previous = self._sources
        self._sources = resolve_history_sources(rules)
        if self._sources == previous:
            return False
        for key in self._kickoffs:
            self._summaries.remove_history_match(key)
        self._summaries.set_history_sources(self._sources)
        while self._failed_keys:
            self._builder.clear_errors(self._failed_keys.pop())
        self._kickoffs = {}
        self._is_loaded = False
        self._sources_with_unread_rows = []
        self.positions = {}
        self.unread = set()
        return True

    def start_scan(self) -> None:
        """Enqueue the matches of each source that has not been scanned."""
        for name in self._sources.keys() - self.positions.keys():
            # Read the position first: a concurrent change is then read twice, not lost.
            position = len(self._store.read_changes(name))
            if match_ids := set(self._store.list_matches(name)) - {WHOLE_SEASON}:
                self.unread.update((name, match_id) for match_id in match_ids)
                self._sources_with_unread_rows.append(name)
            self.positions = self.positions | {name: position}

    def ensure_loaded(self) -> None:
        """Finish the initial scan, so that no view is computed from partial history."""
        if not self._is_loaded:
            self.start_scan()
            while self.unread:
                self.read_next()
            self._is_loaded = True

    def poll_changes(self) -> None:
        """Enqueue the matches that have changed since the last poll."""
        for name, position in self.positions.items():
            if changes := self._store.read_changes(name, position):
                self.unread.update((name, change.match) for change in changes)
                self.positions = self.positions | {name: position + len(changes)}

    def read_next(self) -> float:
        """Read a source's stored summaries, or else one queued match from its records.

        Return the earliest old or new kick-off of the played matches among them, or infinity.
        """
        if self._sources_with_unread_rows:
            return self._read_stored_rows(self._sources_with_unread_rows.pop())
        key = next(iter(self.unread))
        builder_key = "/".join(key)
        ledger = self._builder.load_ledger(builder_key, *key)
        self.unread.remove(key)
        match = self._builder.build_match(
            builder_key, ledger.get_effective_records(), DEFAULT_CONTEXT
        )
        if self._builder.get_error(builder_key):
            self._failed_keys.add(builder_key)
        previous_kickoff = self._kickoffs.pop(key, inf)
        if not (match and match.is_played):
            self._summaries.remove_history_match(key)
            return previous_kickoff
        self._kickoffs[key] = match.kickoff
        self._summaries.add_history_match(match)
        return min(previous_kickoff, match.kickoff)

    def _read_stored_rows(self, source: str) -> float:
        earliest_kickoff = inf
        for match_id, stored in self._store.read_summaries(source).items():
            key = source, match_id
            row = MatchSummaryRow.decode(stored.data, self._fingerprint)
            if not row or key not in self.unread:
                continue
            if not row.status.is_played:
                self.unread.remove(key)
            # A history match is read in the default context, whatever it has in its competition.
            elif row.status.context == DEFAULT_CONTEXT and self._summaries.load_history(row):
                self.unread.remove(key)
                self._kickoffs[key] = row.status.kickoff
                earliest_kickoff = min(earliest_kickoff, row.status.kickoff)
        return earliest_kickoff
