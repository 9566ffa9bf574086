"""A match's corrections: the differences between its summaries, in the order of storage."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from pitchwire.football.incident_diff import (
    FEED_MATCH_WINDOW_MINUTES,
    diff_incidents,
    is_different_player,
)
from pitchwire.football.match import build_match
from pitchwire.football.score import is_incident
from pitchwire.processors.summary.processors import build_summary_view
from pitchwire.processors.summary.views import SummaryIncident
from pitchwire.records import (
    Action,
    Card,
    Clock,
    Goal,
    Odds,
    Record,
    RunningScore,
    Side,
    Suspension,
)
from pitchwire.state.ledger import Ledger
from pitchwire.state.store import Chunk, Store

_CACHE_SIZE = 256
"""In matches. An entry holds one compressed chunk, the incidents and the corrections."""


class MatchTime(Struct, frozen=True, order=True):
    """A reading of the match clock."""

    period: int
    seconds: float


class IncidentCorrection(Struct, frozen=True):
    """A goal or a red card, as it was before it was withdrawn or changed."""

    at: float
    """When the correction was stored, in POSIX seconds."""
    match_time: MatchTime | None
    """The match clock at that time; None if the match was over."""
    withdrawn: bool
    kind: str
    side: Side
    player: str | None
    own_goal: bool
    period: int | None
    seconds: float | None
    minute: str | None
    restored: bool = False
    """It was withdrawn, and now counts again."""


class ResultCorrection(Struct, frozen=True):
    """An official score, as it was before it was withdrawn or changed."""

    at: float
    withdrawn: bool
    score: list[int]
    kind: Literal["result"] = "result"
    match_time: None = None
    restored: bool = False


Correction = IncidentCorrection | ResultCorrection


class _History(NamedTuple):
    """A match's latest summary fields, and its corrections up to that summary."""

    incidents: Sequence[SummaryIncident] = ()
    official: list[int] | None = None
    is_over: bool = False
    corrections: Sequence[tuple[Correction, SummaryIncident | None]] = ()
    """Each with the incident that it withdrew, if any."""


class _Batch(NamedTuple):
    chunk: Chunk
    records: list[Record]


class _Checkpoint(NamedTuple):
    batch_index: int
    chunk: Chunk
    history: _History


class CorrectionReader:
    """Reads corrections from `store`, resuming from a checkpoint. It is not thread-safe."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._checkpoints: dict[tuple[str, str], _Checkpoint] = {}

    def read_corrections(self, competition: str, match: str) -> list[Correction]:
        """Return the corrections of `match` in `competition`, oldest first; [] if it is unknown."""
        batches = list(_split_chunks(self._store.read_chunks(competition, match)))
        checkpoint = self._checkpoints.pop((competition, match), None)
        # A chunk includes its time of storage, so it differs if the match was dropped and resent.
        if checkpoint and (
            checkpoint.batch_index >= len(batches)
            or checkpoint.chunk != batches[checkpoint.batch_index].chunk
        ):
            checkpoint = None
        history = checkpoint.history if checkpoint else _History()
        ledger = Ledger()
        for index, needs_rebuild in enumerate(_apply_batches(batches, ledger)):
            is_new = checkpoint is None or index > checkpoint.batch_index
            if is_new and (needs_rebuild or index == len(batches) - 1):
                history = self._extend_history(history, ledger, batches[index].chunk.at)
                if needs_rebuild:
                    checkpoint = _Checkpoint(index, batches[index].chunk, history)
        if checkpoint:
            self._checkpoints[competition, match] = checkpoint
            if len(self._checkpoints) > _CACHE_SIZE:
                del self._checkpoints[next(iter(self._checkpoints))]
        return [correction for correction, _ in history.corrections]

    def _extend_history(self, history: _History, ledger: Ledger, stored_at: float) -> _History:
        match = build_match(ledger.get_effective_records())
        if match is None:
            return _History()
        summary = build_summary_view(match)
        incidents = [incident for incident in summary.incidents if incident.kind != "yellow_card"]
        diff = diff_incidents(history.incidents, incidents)
        corrections = list(history.corrections)
        for incident in diff.added:
            _mark_restored(corrections, incident)
        was_over = history.is_over and match.is_over
        clock = None if was_over else MatchTime(match.clock.period, match.clock.seconds)
        for old, new in diff.revised:
            if _is_contradicted(old, new):
                corrections.append((_build_correction(old, stored_at, clock, False), None))
        for old in diff.withdrawn:
            corrections.append((_build_correction(old, stored_at, clock, True), old))
        if history.official and history.official != summary.official:
            is_withdrawn = summary.official is None
            corrections.append((ResultCorrection(stored_at, is_withdrawn, history.official), None))
        return _History(incidents, summary.official, match.is_over, corrections)


def _split_chunks(chunks: Sequence[Chunk]) -> Iterator[_Batch]:
    """Yield each chunk's records without the quotes, split wherever an identity repeats.

    A backlog can put a goal and its withdrawal in one chunk, and that is still a correction.
    """
    for chunk in chunks:
        records: dict[Hashable, Record] = {}
        for record in chunk.records:
            if isinstance(record, Odds | Suspension):
                continue
            if record.identity in records:
                yield _Batch(chunk, list(records.values()))
                records = {}
            records[record.identity] = record
        if records:
            yield _Batch(chunk, list(records.values()))


def _apply_batches(batches: Sequence[_Batch], ledger: Ledger) -> Iterator[bool]:
    """Enter each batch in `ledger`, and yield whether the match must be rebuilt after it.

    A live match has thousands of batches, and most hold only a pass or a clock reading.
    Play can overrule a feed of scores, so with such a feed it is rebuilt each match minute too.
    """
    has_score_feed = False
    latest_minute = (0, 0.0)
    for _, records in batches:
        replaced = [ledger.get_winner(record.identity) for record in records]
        needs_rebuild = any(isinstance(old, Action) and is_incident(old) for old in replaced)
        needs_rebuild |= ledger.add_records(records).is_revised and has_score_feed
        for record in records:
            needs_rebuild |= record.lifted
            if isinstance(record, Action | Clock):
                minute = (record.period, record.seconds // 60)
                needs_rebuild |= has_score_feed and minute > latest_minute
                needs_rebuild |= record.ended if isinstance(record, Clock) else is_incident(record)
                latest_minute = max(latest_minute, minute)
            else:
                has_score_feed |= isinstance(record, Goal | Card | RunningScore)
                needs_rebuild = True
        yield needs_rebuild


def _is_contradicted(old: SummaryIncident, new: SummaryIncident) -> bool:
    """Whether `new` changes a detail of `old`. Adding or omitting a detail is no correction."""
    if is_different_player(old, new):
        return True
    if old.player and new.player and old.own_goal != new.own_goal:
        return True
    # Under another id it is another source's report, and sources' clocks differ.
    return old.id == new.id and old.timed and new.timed and old.minute != new.minute


def _build_correction(
    incident: SummaryIncident, stored_at: float, clock: MatchTime | None, is_withdrawn: bool
) -> IncidentCorrection:
    return IncidentCorrection(
        at=stored_at,
        # Withdrawing the latest action moves the clock back to the action before it.
        match_time=clock and max(clock, MatchTime(incident.period, incident.seconds)),
        withdrawn=is_withdrawn,
        kind=incident.kind,
        side=incident.side,
        player=incident.player,
        own_goal=incident.own_goal,
        period=incident.period if incident.timed else None,
        seconds=incident.seconds if incident.timed else None,
        minute=incident.minute if incident.timed else None,
    )


def _mark_restored(
    corrections: list[tuple[Correction, SummaryIncident | None]], added: SummaryIncident
) -> None:
    """Mark the latest withdrawal that `added` reverses, if any."""
    for index, (correction, withdrawn) in reversed(list(enumerate(corrections))):
        # The diff alone would pair a withdrawn goal that has no time with any later goal.
        if (
            withdrawn
            and abs(withdrawn.elapsed - added.elapsed) <= FEED_MATCH_WINDOW_MINUTES
            and (withdrawn.id == added.id or (withdrawn.timed and added.timed))
            and not diff_incidents([withdrawn], [added]).added
        ):
            corrections[index] = replace(correction, restored=True), None
            return
