"""The clock commands. Each leaves one manual setting for the period to be displayed."""

from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import replace

from pitchwire.dashboards.overrides.command_errors import CommandConflictError
from pitchwire.dashboards.overrides.match_state import (
    CommandResult,
    ConsoleMatchState,
    as_deletion,
    as_revocation,
)
from pitchwire.football.clock import format_clock
from pitchwire.football.clock_extrapolation import MAX_PERIOD_SECONDS
from pitchwire.football.reconciliation.sources import get_result_score
from pitchwire.records import SHOOTOUT, Clock, PeriodNumber, Record, Result, Seconds

PERIOD_NAMES = {
    1: "first half",
    2: "second half",
    3: "first half of extra time",
    4: "second half of extra time",
    SHOOTOUT: "shoot-out",
}
_RUNNING_FLAGS = {"stopped": False, "ended": False, "final": False}


class StartClock(Struct, forbid_unknown_fields=True):
    """Kicks off, or resumes the clock from its current time, even after a period has ended."""

    def execute(self, state: ConsoleMatchState) -> CommandResult:
        """Return the records that start the clock of `state`; none if it already runs manually."""
        setting = _create_setting(state, **_RUNNING_FLAGS)
        if state.clock.rate and state.clock.source == "hand":
            return CommandResult("", [])
        return CommandResult(
            "Clock started", [setting, *_revoke_conflicting_records(state, setting)]
        )


class StopClock(Struct, forbid_unknown_fields=True):
    """Stops the clock."""

    def execute(self, state: ConsoleMatchState) -> CommandResult:
        """Return the record that stops the clock of `state`; none if it is not running."""
        records = [_create_setting(state, stopped=True)] if state.clock.running else []
        return CommandResult("Clock stopped", records)


class SetClock(Struct, forbid_unknown_fields=True):
    """Sets the clock to `seconds` of any `period`. A running clock keeps running."""

    seconds: Seconds
    period: PeriodNumber | None = None

    def execute(self, state: ConsoleMatchState) -> CommandResult:
        """Return the records that set the clock of `state`."""
        flags = _RUNNING_FLAGS | {"stopped": not state.clock.running}
        setting = _create_setting(state, self.period, seconds=self.seconds, **flags)
        text = f"Clock set to {format_clock(setting.period, setting.seconds)}"
        return CommandResult(text, [setting, *_revoke_conflicting_records(state, setting)])


class NudgeClock(Struct, forbid_unknown_fields=True):
    """Moves the clock forwards or backwards by `by` seconds."""

    by: Annotated[float, Meta(ge=-600, le=600)]

    def execute(self, state: ConsoleMatchState) -> CommandResult:
        """Return the record that moves the clock of `state`.

        Raises `CommandConflictError` unless it is in progress.
        """
        _require_in_progress(state)
        seconds = min(max(state.command_clock.seconds + self.by, 0), MAX_PERIOD_SECONDS)
        return CommandResult(
            f"Clock moved by {self.by:+g} s", [_create_setting(state, seconds=seconds)]
        )


class SetAddedTime(Struct, forbid_unknown_fields=True):
    """Announces added time."""

    minutes: Annotated[int, Meta(ge=0, le=60)]

    def execute(self, state: ConsoleMatchState) -> CommandResult:
        """Return the record of added time for `state`.

        Raises `CommandConflictError` unless it is in progress.
        """
        _require_in_progress(state)
        return CommandResult(
            f"{self.minutes} min added", [_create_setting(state, added=self.minutes)]
        )


class EndPeriod(Struct, forbid_unknown_fields=True):
    """Ends the period. The match's format determines whether that ends the match."""

    def execute(self, state: ConsoleMatchState) -> CommandResult:
        """Return the record that ends the period of `state`.

        Raises `CommandConflictError` unless it is in progress.
        """
        _require_in_progress(state)
        records = [] if state.clock.ended else [_create_setting(state, ended=True)]
        return CommandResult(f"End of the {PERIOD_NAMES[state.clock.period]}", records)


class StartNextPeriod(Struct, forbid_unknown_fields=True):
    """Starts the next period, and ends the current one if necessary."""

    def execute(self, state: ConsoleMatchState) -> CommandResult:
        """Return the records that start the next period of `state`.

        Raises `CommandConflictError` in a shoot-out.
        """
        clock = state.clock
        if clock.period == SHOOTOUT:
            raise CommandConflictError("no period follows the shoot-out")
        end_records = (
            [_create_setting(state, ended=True)] if clock.period and not clock.ended else []
        )
        setting = _create_setting(state, clock.period + 1, seconds=0, **_RUNNING_FLAGS)
        records = [*end_records, setting, *_revoke_conflicting_records(state, setting)]
        return CommandResult(f"Start of the {PERIOD_NAMES[setting.period]}", records)


class EndMatch(Struct, forbid_unknown_fields=True):
    """Ends the match, whatever its format would have next."""

    def execute(self, state: ConsoleMatchState) -> CommandResult:
        """Return the record that ends the match of `state`.

        Raises `CommandConflictError` before kick-off.
        """
        setting = state.match.clock.manual_setting
        if state.match.result or (setting and setting.final):
            return CommandResult("", [])
        _require_in_progress(state)
        return CommandResult("Full time", [_create_setting(state, ended=True, final=True)])


def _create_setting(state: ConsoleMatchState, period: int | None = None, **changes: Any) -> Clock:
    """Return a manual setting of the clock's current time, with `changes` applied."""
    clock = state.command_clock
    deferred = state.match.deferred_result
    period = period or clock.period or 1
    setting = state.create_override(
        Clock,
        period=period,
        seconds=clock.seconds,
        at=state.now,
        stopped=not (clock.running or clock.ended),
        ended=clock.ended,
        against=deferred and get_result_score(deferred),
    )
    previous_setting = state.ledger.get_winner(setting.identity)
    if type(previous_setting) is Clock and not previous_setting.deleted:
        setting = replace(setting, added=previous_setting.added, final=previous_setting.final)
    return replace(setting, **changes)


def _revoke_conflicting_records(state: ConsoleMatchState, setting: Clock) -> list[Record]:
    """Return the records that revoke or delete whatever would supersede `setting`."""
    later_settings = (
        override
        for override in state.active_overrides
        if type(override) is Clock and override.period > setting.period
    )
    records: list[Record] = [*map(as_revocation, later_settings)]
    if result := state.match.result:
        # The deletion ends when the feed revises this result.
        feed_result = state.feed_ledger.get_winner(Result)
        overridden = feed_result if isinstance(feed_result, Result) else result
        records.append(replace(as_deletion(result), against=get_result_score(overridden)))
    return records


def _require_in_progress(state: ConsoleMatchState) -> None:
    if state.match.result:
        raise CommandConflictError("the match has a result: start the clock to override it")
    if not state.clock.period:
        raise CommandConflictError("the match has not kicked off: start the clock first")
