"""The types exchanged between the engine and a store."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple, Protocol

from pitchwire.records import Record
from pitchwire.state.ledger import SkippedRecord
from pitchwire.wire import Rejection, encode_record

if TYPE_CHECKING:
    from pitchwire.state.store import StoredUpdate


class ViewUpdate(NamedTuple):
    """A channel's new view, in JSON. None withdraws the view."""

    competition: str
    channel: str
    view: bytes | None
    correction: bool = False
    """Whether this revises what was shown before, rather than adding to it."""


class PlayedChange(NamedTuple):
    """A change log entry for dependent competitions: a match has ended, or changed since."""

    match: str
    kickoff: float
    """The earlier one, if it has moved."""
    at: float = 0.0
    """When it was stored."""


class StoredSummary(NamedTuple):
    """A match's encoded summaries. They are valid only while it has `chunk_count` chunks."""

    chunk_count: int
    at: float
    """When it was stored."""
    data: bytes


BEFORE_ANY_KICKOFF = -1e11
"""The kick-off that a drop logs for each match and WHOLE_SEASON, to invalidate all dependents."""


class HistoryCursor(NamedTuple):
    """A competition's position in its history sources. It is stored, so it survives eviction."""

    positions: Mapping[str, int]
    """The number of entries consumed from each source's change log."""
    cutoff: float
    """History matches that kick off after this Unix time affect none of its matches."""


EMPTY_HISTORY_CURSOR = HistoryCursor({}, 0.0)


class ViewProgress(IntEnum):
    """Which of a competition's views are up to date. The numeric values are stored."""

    STALE = 0
    """Any view may be out of date."""
    UP_TO_DATE = 1
    PAST_UP_TO_DATE = 2
    """Only the views of live matches and the season views may be stale."""


@dataclass(slots=True)
class WriteBatch:
    """The writes of one engine step, which a store commits atomically."""

    accepted: dict[tuple[str, str], list[Record]] = field(default_factory=dict)
    """By competition and match."""
    updates: list[ViewUpdate] = field(default_factory=list)
    rejected: list[Rejection] = field(default_factory=list)
    progress: dict[str, ViewProgress] = field(default_factory=dict)
    """For each competition with other writes, or whose progress has changed."""
    changes: list[tuple[str, PlayedChange]] = field(default_factory=list)
    """Each with its competition."""
    history_cursors: dict[str, HistoryCursor] = field(default_factory=dict)
    summaries: dict[tuple[str, str], bytes] = field(default_factory=dict)
    """By competition and match. Each covers the match's records up to and including this batch."""
    learned_state: dict[tuple[str, str], bytes] = field(default_factory=dict)
    """By competition and name."""
    rejected_records: list[SkippedRecord] = field(default_factory=list)
    """The records that the engine itself rejected."""
    superseded_records: list[SkippedRecord] = field(default_factory=list)
    """Reported only to the sender, as a late copy of an old revision is not an error."""

    @property
    def is_empty(self) -> bool:
        """Whether it has nothing to store, as after most steps of a long task."""
        return not (
            self.accepted
            or self.updates
            or self.rejected
            or self.progress
            or self.summaries
            or self.learned_state
        )

    def reject_records(self, skipped_records: list[SkippedRecord]) -> None:
        """Add a rejection for each of `skipped_records`."""
        self.rejected_records += skipped_records
        self.rejected += [
            Rejection.from_input(encode_record(record), reason)
            for record, reason in skipped_records
        ]

    def discard_competition(self, competition: str) -> None:
        """Remove all that the engine has added for `competition`, whose step has failed."""
        for values in (self.accepted, self.summaries, self.learned_state):
            for key in [key for key in values if key[0] == competition]:
                del values[key]
        self.updates = [update for update in self.updates if update.competition != competition]
        self.changes = [change for change in self.changes if change[0] != competition]
        self.progress.pop(competition, None)
        self.history_cursors.pop(competition, None)
        self.superseded_records = [
            item for item in self.superseded_records if item.record.competition != competition
        ]
        remaining = [
            item for item in self.rejected_records if item.record.competition != competition
        ]
        self.rejected_records = []
        self.rejected = []
        self.reject_records(remaining)


class StoreReader(Protocol):
    """The engine's read access to a store, which must hold every batch before this step."""

    def list_matches(self, competition: str) -> Iterable[str]:
        """Return the match ids of `competition`."""

    def read_records(self, competition: str, match: str) -> list[Record]:
        """Return the stored records of `match` in `competition`."""

    def list_channels(self, competition: str) -> Iterable[str]:
        """Return the channels of `competition` that have a view."""

    def read_views(self, names: Sequence[str]) -> Iterable["StoredUpdate"]:
        """Return the latest view of each channel in `names` that has one."""

    def read_changes(self, competition: str, start: int = 0) -> list[PlayedChange]:
        """Return the change log of `competition` from index `start`."""

    def read_summaries(self, competition: str) -> dict[str, StoredSummary]:
        """Return, by match, the summaries of `competition` that cover all their match's records."""

    def read_learned_state(self, competition: str) -> dict[str, bytes]:
        """Return the learned state of `competition`, by name."""
