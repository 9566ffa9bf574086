"""The operator's active overrides: listing them and revoking them."""

from datetime import datetime

from msgspec import Struct

from pitchwire.dashboards.overrides.clock_commands import PERIOD_NAMES
from pitchwire.dashboards.overrides.command_errors import CommandConflictError
from pitchwire.dashboards.overrides.match_state import (
    CommandResult,
    ConsoleMatchState,
    as_revocation,
)
from pitchwire.football.clock import format_clock, format_minute
from pitchwire.records import (
    Action,
    Card,
    Clock,
    Fixture,
    Goal,
    Record,
    Result,
    RunningScore,
)


class OverrideDescription(Struct, frozen=True):
    """An override as the desk lists it."""

    id: str
    text: str


class RevokeOverrides(Struct, forbid_unknown_fields=True):
    """Revokes the override with the id `word`, or all those of a kind such as `clock`, or `all`."""

    word: str

    def execute(self, state: ConsoleMatchState) -> CommandResult:
        """Return the revocations for `state`.

        Raises `CommandConflictError` if no active override matches `word`.
        """
        feed_fixture = state.feed_ledger.get_winner(Fixture)
        is_manual_match = feed_fixture is None or feed_fixture.deleted
        overrides = [
            override
            for override in state.active_overrides
            if self._is_selected(override, is_manual_match)
        ]
        if not overrides:
            raise CommandConflictError(f"no active override matches word={self.word!r}")
        text = (
            f"Lifted: {_describe_override(overrides[0], state)}"
            if len(overrides) == 1
            else "Words lifted"
        )
        if is_manual_match and any(isinstance(override, Fixture) for override in overrides):
            # A match that is created again must start from nothing.
            overrides = state.active_overrides
        return CommandResult(text, [as_revocation(override) for override in overrides])

    def _is_selected(self, override: Record, is_manual_match: bool) -> bool:
        if self.word == "all":
            return not (is_manual_match and isinstance(override, Fixture))
        return self.word in (_format_override_id(override), _get_kind(override))


def list_overrides(state: ConsoleMatchState) -> list[OverrideDescription]:
    """Return the active overrides of the match in `state`, the latest first."""
    overrides = sorted(state.active_overrides, key=lambda override: override.revision, reverse=True)
    return [
        OverrideDescription(_format_override_id(override), _describe_override(override, state))
        for override in overrides
    ]


def _get_kind(override: Record) -> str:
    return str(override.__struct_config__.tag)


def _format_override_id(override: Record) -> str:
    identity = override.identity if isinstance(override.identity, tuple) else (override.identity,)
    parts = (
        component.timestamp() if isinstance(component, datetime) else component
        for component in identity
    )
    return "/".join(
        [_get_kind(override), *(str(part) for part in parts if not isinstance(part, type))]
    )


def _describe_override(override: Record, state: ConsoleMatchState) -> str:
    if override.deleted:  # A deletion may hold only the identity.
        removed_record = state.feed_ledger.get_winner(override.identity) or override
        return f"Taken away: {_describe_record(removed_record, state)}"
    description = _describe_record(override, state)
    return description[0].upper() + description[1:]


def _describe_record(record: Record, state: ConsoleMatchState) -> str:
    if isinstance(record, Action | Goal | Card):
        return _describe_incident(record, state)
    if isinstance(record, RunningScore | Result):
        return f"{_get_kind(record)} {record.home_goals}–{record.away_goals}"
    if isinstance(record, Fixture):
        return f"the match {record.home} v {record.away}"
    if isinstance(record, Clock):
        time = format_clock(record.period, record.seconds)
        clock_state = "ended" if record.ended else "stopped" if record.stopped else None
        return f"clock of the {PERIOD_NAMES[record.period]}" + (
            f", {clock_state} at {time}" if clock_state else ""
        )
    return _format_override_id(record).replace("/", " ")


def _describe_incident(record: Action | Goal | Card, state: ConsoleMatchState) -> str:
    label = "goal"
    side = record.side
    if isinstance(record, Card):
        label = f"{record.colour} card"
    elif isinstance(record, Action):
        side = record.scorer or side
        name = record.result if record.result.endswith("card") else record.type
        label = "goal" if record.scorer else name.replace("_", " ")
    team = state.optional_match.fixture.get_team(side) if state.optional_match else side
    has_time = record.period and record.seconds is not None
    minute_text = (
        f"{format_minute(record.period or 1, record.seconds or 0)}\N{PRIME}" if has_time else None
    )
    return ", ".join(filter(None, [f"{label} for {team}", record.player, minute_text]))
