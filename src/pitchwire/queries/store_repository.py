"""The matches of a stored competition, read from their stored summaries."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from pitchwire.analytics.style.vectors import MatchVectors
from pitchwire.engine import ProcessorRegistry
from pitchwire.engine.error_registry import ErrorRegistry
from pitchwire.engine.season_index import SeasonIndex
from pitchwire.football.match import Match
from pitchwire.processors.base import Processor
from pitchwire.processors.match_summaries import SummaryEntry
from pitchwire.processors.numbers.processor import Numbers
from pitchwire.processors.numbers.summary import NumbersSummary
from pitchwire.processors.settings import Settings
from pitchwire.processors.style.processor import Style
from pitchwire.processors.tactics.processor import Tactics
from pitchwire.processors.tactics.team_tactics import TacticsSummary
from pitchwire.queries.repository import MatchRepository
from pitchwire.records import WHOLE_SEASON, Fixture, Record
from pitchwire.state.batch import PlayedChange, StoredSummary, WriteBatch
from pitchwire.state.store import Store, StoredUpdate

T = TypeVar("T")
_PROCESSOR_BY_SUMMARY: dict[type, type[Processor]] = {
    NumbersSummary: Numbers,
    MatchVectors: Style,
    TacticsSummary: Tactics,
}
_MAX_CACHED_COMPETITIONS = 2


class _StoreVersion(NamedTuple):
    """Identifies a competition's stored records."""

    generation: tuple[str, int]
    """The store's epoch, and how often the competition was dropped. Either resets chunk counts."""
    change_count: int
    """The length of the change log, which grows only if a played match changes."""
    chunk_counts: dict[str, int]


class _CachingReader:
    """A `StoreReader` that also has the summaries which were computed here, and never stored."""

    def __init__(self, store: Store) -> None:
        self.read_records: Callable[[str, str], list[Record]] = store.read_records
        self.read_changes: Callable[..., list[PlayedChange]] = store.read_changes
        self.chunk_counts: dict[str, int] = {}
        self.stored_rows: dict[str, StoredSummary] = {}
        self.computed_rows: dict[str, StoredSummary] = {}
        self.learned_state: dict[str, bytes] = {}

    def list_matches(self, competition: str) -> list[str]:
        return list(self.chunk_counts)

    def list_channels(self, competition: str) -> list[str]:
        return []

    def read_views(self, names: Sequence[str]) -> list[StoredUpdate]:
        return []

    def read_summaries(self, competition: str) -> dict[str, StoredSummary]:
        return {
            match: row
            for rows in (self.stored_rows, self.computed_rows)
            for match, row in rows.items()
            if row.chunk_count == self.chunk_counts.get(match)
        }

    def read_learned_state(self, competition: str) -> dict[str, bytes]:
        return self.learned_state


class StoreRepository(MatchRepository):
    """The matches of `competition` in `store`. Call `refresh` before each query.

    A match whose stored summaries are missing or outdated is summarized again, in memory.
    `checkpoint` is called before a match is read; it may block, or raise to cancel the query.
    """

    def __init__(
        self,
        store: Store,
        registry: ProcessorRegistry,
        competition: str,
        checkpoint: Callable[[], None],
    ) -> None:
        self.model = registry.settings.model
        self.catalogue = registry.settings.catalogue
        self._store = store
        self._registry = registry
        self._competition = competition
        self._checkpoint = checkpoint
        self._version: _StoreVersion | None = None
        self._reader = _CachingReader(store)
        self._index = self._create_index()
        self._entries: dict[type, dict[str, SummaryEntry[Any]]] = {}
        """By summary type and match id; empty until the index is restored."""
        self._result_caches: dict[str, tuple[object, dict[object, Any]]] = {}
        """By match id, with the inputs of the results. They outlive the index."""

    def refresh(self) -> None:
        """Read what has changed in the store. After a cancellation, it resumes its work."""
        if (version := self._read_version()) != self._version:
            self._replace_index(version)
        while not self._index.is_restored:
            self._checkpoint()
            self._index.matches.evict_finished()
            self._index.run_restore_step()
        find_processor = self._index.processors.find_processor
        self.learned_state = find_processor(Tactics).learned_state
        self._entries = self._entries or {
            summary_type: {
                entry.fixture.match: entry
                for entry in find_processor(processor_type).summaries.list_played_entries()
            }
            for summary_type, processor_type in _PROCESSOR_BY_SUMMARY.items()
        }

    def list_teams(self) -> set[str]:
        """Return the teams that have a fixture."""
        fixtures = [status.fixture for status in self._index.statuses.values()]
        return {team for fixture in fixtures for team in (fixture.home, fixture.away)}

    def find_fixture(self, match_id: str) -> Fixture | None:
        """Return the fixture of the match `match_id`, played or not, or None."""
        status = self._index.statuses.get(match_id)
        return status.fixture if status else None

    def list_played_fixtures(self) -> list[Fixture]:
        fixtures = (status.fixture for status in self._index.statuses.values() if status.is_played)
        return sorted(fixtures, key=lambda fixture: (fixture.kickoff, fixture.match))

    def list_event_fixtures(self) -> list[Fixture]:
        return [entry.fixture for entry in self._entries[NumbersSummary].values()]

    def load_match(self, fixture: Fixture) -> Match | None:
        self._checkpoint()
        self._index.matches.evict_finished()
        return self._index.get_match(fixture.match)

    def read_final_score(self, fixture: Fixture) -> list[int] | None:
        status = self._index.statuses[fixture.match]
        return status.goals if status.is_played else None

    def has_play(self, fixture: Fixture) -> bool:
        return fixture.match in self._entries[NumbersSummary]

    def get_result_cache(self, fixture: Fixture) -> dict[object, Any]:
        match_id = fixture.match
        # The digest covers the fixture and the xG level, which other matches can change.
        inputs = self._reader.chunk_counts[match_id], self._entries[NumbersSummary][match_id].digest
        if match_id not in self._result_caches or self._result_caches[match_id][0] != inputs:
            self._result_caches[match_id] = inputs, {}
        return self._result_caches[match_id][1]

    def find_summary(self, fixture: Fixture, summary_type: type[T]) -> T | None:
        entry: SummaryEntry[T] | None = self._entries[summary_type].get(fixture.match)
        return entry.value if entry else None

    def _read_version(self) -> _StoreVersion:
        epoch = self._store.read_head().epoch
        changes = self._store.read_changes(self._competition)
        drop_count = sum(change.match == WHOLE_SEASON for change in changes)
        chunk_counts = self._store.list_matches(self._competition)
        return _StoreVersion((epoch, drop_count), len(changes), chunk_counts)

    def _replace_index(self, version: _StoreVersion) -> None:
        previous = self._version
        if previous and previous.generation == version.generation:
            self._keep_computed_rows()
        else:
            previous = None
            self._reader = _CachingReader(self._store)
            self._result_caches = {}
        self._version = None  # If the store fails below, the next refresh starts anew.
        if not previous or previous.change_count != version.change_count:
            self._reader.stored_rows = self._store.read_summaries(self._competition)
            self._reader.learned_state = self._store.read_learned_state(self._competition)
        self._reader.chunk_counts = version.chunk_counts
        self._index = self._create_index()
        self._entries = {}
        self._version = version

    def _keep_computed_rows(self) -> None:
        write_batch = WriteBatch()
        self._index.save_changes(write_batch)
        for (_, match_id), row in write_batch.summaries.items():
            chunk_count = self._reader.chunk_counts[match_id]
            self._reader.computed_rows[match_id] = StoredSummary(chunk_count, 0.0, row)

    def _create_index(self) -> SeasonIndex:
        errors = ErrorRegistry(self._competition)
        return SeasonIndex(self._competition, self._registry, self._reader, errors)


class StoreRepositories:
    """An LRU cache of the repositories of the competitions in `store`, for use by one thread."""

    def __init__(self, store: Store, settings: Settings, checkpoint: Callable[[], None]) -> None:
        self._store = store
        self._registry = ProcessorRegistry(list(_PROCESSOR_BY_SUMMARY.values()), settings)
        self._checkpoint = checkpoint
        self._repositories: dict[str, StoreRepository] = {}

    def open_competition(self, competition: str) -> StoreRepository:
        """Return the refreshed repository of `competition`; it is empty for an unknown one."""
        repository = self._repositories.pop(competition, None) or StoreRepository(
            self._store, self._registry, competition, self._checkpoint
        )
        self._repositories[competition] = repository
        if len(self._repositories) > _MAX_CACHED_COMPETITIONS:
            del self._repositories[next(iter(self._repositories))]
        repository.refresh()
        return repository
