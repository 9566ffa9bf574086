"""A match's state for the operator console: its overrides and its current clock."""

from collections.abc import Iterable, Sequence
from copy import copy
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from pitchwire.dashboards.overrides.command_errors import MatchNotFoundError
from pitchwire.football.clock import ClockSource, get_moment
from pitchwire.football.clock_extrapolation import ClockSample, extrapolate_clock
from pitchwire.football.match import Match, build_match
from pitchwire.football.quotes import Quote
from pitchwire.producers.replay.playback import Replay
from pitchwire.records import Action, Card, Clock, Fixture, Goal, Period, Record
from pitchwire.state.ledger import Ledger, is_manual
from pitchwire.state.store import Store

R = TypeVar("R", bound=Record)


class MatchAddress(NamedTuple):
    """A match's address."""

    competition: str
    match: str


class CommandResult(NamedTuple):
    """A command's description and records. With no records, the command was a no-op."""

    text: str
    records: Sequence[Record]
    clears_undo: bool = False


class ConsoleClock(Struct, frozen=True):
    """The clock at an instant."""

    period: int
    """0 before kick-off."""
    seconds: float
    rate: float
    """Match seconds per real second; 0 while the clock is stopped."""
    running: bool
    ended: bool
    added: int | None
    source: ClockSource


class ConsoleMatchState:
    """A match's stored records, plus any that have been sent but not yet stored."""

    def __init__(
        self,
        store: Store,
        address: MatchAddress,
        now: float,
        replay: Replay | None = None,
        sent: Iterable[Record] = (),
    ) -> None:
        self.address = address
        self.now = datetime.fromtimestamp(now, UTC)
        self._replay = replay
        self._batches = [(chunk.at, chunk.records) for chunk in store.read_chunks(*address)]
        self.ledger = Ledger(record for _, records in self._batches for record in records)
        self.pending = self.ledger.add_records(sent).accepted
        self._batches.append((now, self.pending))

    @cached_property
    def optional_match(self) -> Match | None:
        """The built match, or None if it has no fixture."""
        return build_match(self.ledger.get_effective_records(include_quotes=False))

    @property
    def match(self) -> Match:
        """The built match. Raises `MatchNotFoundError` if it has no fixture."""
        if self.optional_match is None:
            raise MatchNotFoundError("{!r} has no match {!r}".format(*self.address))
        return self.optional_match

    @cached_property
    def active_overrides(self) -> list[Record]:
        """The operator's effective records, including deletions."""
        return [record for record in self.ledger.list_winners() if record.by_hand]

    @cached_property
    def feed_ledger(self) -> Ledger:
        """The ledger without the operator's records."""
        return Ledger(
            record for record in self.ledger.list_stored_records() if not is_manual(record)
        )

    @property
    def is_removed(self) -> bool:
        """Whether the operator once created the match, and has removed it."""
        fixtures = (
            record for record in self.ledger.list_stored_records() if isinstance(record, Fixture)
        )
        return self.optional_match is None and any(fixture.lifted for fixture in fixtures)

    @cached_property
    def clock(self) -> ConsoleClock:
        """The clock as viewers see it, which stops some minutes after its feed does."""
        return self._extrapolate_clock(is_confirmed=False)

    @cached_property
    def command_clock(self) -> ConsoleClock:
        """The clock that times a command. The command shows that play goes on without the feed."""
        return self._extrapolate_clock(is_confirmed=True)

    def create_override(self, record_type: type[R], **fields: Any) -> R:
        """Return a manual record of `record_type` for this match, with `fields`."""
        fields |= self.address._asdict()
        return record_type(by_hand=True, **fields)

    def with_overrides(self, overrides: Sequence[Record]) -> "ConsoleMatchState":
        """Return the state that would follow from `overrides`, without the quotes."""
        state = copy(self)
        feed_property: object = ConsoleMatchState.feed_ledger
        for name, attribute in vars(ConsoleMatchState).items():
            # Overrides do not affect `feed_ledger`, which is costly to rebuild.
            if isinstance(attribute, cached_property) and attribute is not feed_property:
                vars(state).pop(name, None)
        latest = {override.identity: override for override in overrides}
        retained_records = (
            record
            for record in self.ledger.list_stored_records()
            if not (isinstance(record, Quote) or (is_manual(record) and record.identity in latest))
        )
        state.ledger = Ledger([*retained_records, *latest.values()])
        return state

    def build_preview(self, overrides: Sequence[Record]) -> Match:
        """Return the match that would follow from `overrides`."""
        return self.with_overrides(overrides).match

    def _extrapolate_clock(self, *, is_confirmed: bool) -> ConsoleClock:
        match = self.match
        clock = match.clock
        is_ended = clock.period in clock.ended_periods
        clock_record = clock.manual_setting or clock.estimate
        is_halted = (
            is_ended
            or match.result
            or match.is_timed_out
            or (clock_record and clock_record.stopped)
        )
        is_running = bool(clock.period) and not is_halted
        # A replayed estimate is dated on the match's own day.
        is_dated = clock.manual_setting or not self._replay
        if clock_record and clock_record.at and is_dated and clock_record.period == clock.period:
            start = clock_record.seconds
            sampled_at = clock_record.at.timestamp()
        else:
            start = clock.seconds
            sampled_at = self._find_clock_update_time()
        elapsed = max(self.now.timestamp() - sampled_at, 0)
        sample = ClockSample(
            clock.period, start, self._get_clock_rate() if is_running else 0, clock.source
        )
        sample = extrapolate_clock(sample, elapsed, elapsed if is_confirmed else 0)
        seconds = round(max(sample.seconds, clock.seconds), 3)
        return ConsoleClock(
            clock.period,
            seconds,
            sample.rate,
            is_running,
            is_ended,
            clock.added_minutes,
            clock.source,
        )

    def _get_clock_rate(self) -> float:
        """The operator's clock keeps real time, even in a replay."""
        return self._replay.rate if self._replay and not self.match.clock.manual_setting else 1

    def _find_clock_update_time(self) -> float:
        """Return when the record that set the current clock was stored.

        Later quotes do not count.
        """
        clock = self.match.clock

        def is_at_current_clock(record: Record) -> bool:
            if isinstance(record, Action | Clock | Goal | Card):
                return bool(get_moment(record) == (clock.period, clock.seconds))
            return type(record) is Period and (record.period, 0) == (clock.period, clock.seconds)

        times = (
            stored_at
            for stored_at, records in self._batches
            if any(map(is_at_current_clock, records))
        )
        return next(times, self.now.timestamp())


def as_deletion(record: R) -> R:
    """Return the override that deletes `record`."""
    return replace(record, by_hand=True, deleted=True, against=None)


def as_revocation(override: R) -> R:
    """Return the record that revokes `override`."""
    return replace(override, by_hand=False, lifted=True)
