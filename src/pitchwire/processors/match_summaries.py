"""The summaries of a competition's matches, as the engine provides them to one processor."""

from collections.abc import Callable, Iterator, Mapping
from typing import Generic, TypeVar

from pitchwire.football.match import BASELINE_GAP_SECONDS
from pitchwire.records import Fixture

K = TypeVar("K")
S = TypeVar("S")


class SummaryEntry(Generic[S]):
    """One match's summary, which is decoded when it is first read."""

    __slots__ = ("_decode", "_value", "digest", "fixture", "is_played")

    def __init__(
        self, fixture: Fixture, is_played: bool, digest: int | None, decode: Callable[[], S]
    ) -> None:
        self.fixture = fixture
        self.is_played = is_played
        self.digest = digest
        """A hash of the summary; None while the match is in play."""
        self._decode: Callable[[], S] | None = decode

    @property
    def value(self) -> S:
        if self._decode:
            self._value = self._decode()
            self._decode = None  # Releases the encoded form.
        return self._value

    def is_equivalent(self, other: "SummaryEntry[S]") -> bool:
        """Return whether `other` is known to hold the same summary of the same fixture."""
        return self.digest is not None and (self.digest, self.fixture, self.is_played) == (
            other.digest,
            other.fixture,
            other.is_played,
        )


class MatchSummaries(Mapping[K, S]):
    """The results of `summarize_match` other than None, by match. The engine keeps it current."""

    def __init__(self) -> None:
        self._entries: dict[K, SummaryEntry[S]] = {}
        self._changed_keys: dict[K, None] = {}
        self._played_entries: list[SummaryEntry[S]] | None = []
        self.version = 0
        """It increases with every change, so it can be the key of a cache."""

    def __getitem__(self, key: K) -> S:
        return self._entries[key].value

    def __iter__(self) -> Iterator[K]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    @property
    def has_changes(self) -> bool:
        """Whether `pop_changes` would return any."""
        return bool(self._changed_keys)

    def list_before(self, fixture: Fixture, team: str | None = None) -> list[S]:
        """Return the summaries that the views of the match of `fixture` may use, oldest first.

        Those are the played matches that kicked off BASELINE_GAP_SECONDS earlier or more. With
        `team`, only that team's are returned.
        """
        cutoff = fixture.kickoff.timestamp() - BASELINE_GAP_SECONDS
        entries = self.list_played_entries(team)
        return [entry.value for entry in entries if entry.fixture.kickoff.timestamp() <= cutoff]

    def list_played_entries(self, team: str | None = None) -> list[SummaryEntry[S]]:
        """Return the entries of the played matches, or those of `team`, oldest first."""
        if self._played_entries is None:
            played = (entry for entry in self._entries.values() if entry.is_played)
            self._played_entries = sorted(played, key=_get_sort_key)
        return [
            entry
            for entry in self._played_entries
            if team in (None, entry.fixture.home, entry.fixture.away)
        ]

    def pop_changes(self) -> dict[K, S | None]:
        """Return the summaries that have changed since the last call; None for a deleted one.

        With these, a processor can update a structure of its own instead of reading all summaries.
        """
        changes = {key: self.get(key) for key in self._changed_keys}
        self._changed_keys.clear()
        return changes

    def replace_entry(self, key: K, entry: SummaryEntry[S] | None) -> list[Fixture]:
        """For the engine: set or delete `key`. Return the played fixtures that this affects."""
        previous = self._entries.get(key)
        if previous is entry or (previous and entry and previous.is_equivalent(entry)):
            return []
        if entry:
            self._entries[key] = entry
        else:
            del self._entries[key]
        self._changed_keys[key] = None
        self.version += 1
        fixtures = [
            version.fixture for version in (previous, entry) if version and version.is_played
        ]
        if fixtures:
            self._played_entries = None
        return fixtures


class FollowedSummaries(MatchSummaries[tuple[str, str], S]):
    """The summaries of the followed competitions' played matches, by (competition, match id)."""

    def __init__(self) -> None:
        super().__init__()
        self.divisions_below: Mapping[str, int | None] = {}
        """By competition, how far it is below this one: negative if above, and None if unknown."""


def _get_sort_key(entry: SummaryEntry[S]) -> tuple[object, ...]:
    fixture = entry.fixture
    return fixture.kickoff, fixture.competition, fixture.match
