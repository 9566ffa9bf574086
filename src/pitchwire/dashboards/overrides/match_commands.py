"""Commands that create, edit, move and remove a match."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from pitchwire.dashboards.overrides.command_errors import CommandConflictError, InvalidCommandError
from pitchwire.dashboards.overrides.match_state import (
    CommandResult,
    ConsoleMatchState,
    MatchAddress,
    as_revocation,
)
from pitchwire.name_normalization import normalize_name
from pitchwire.records import Fixture, Instant, Record, Timeout
from pitchwire.stages import Name


class NewMatch(Struct, forbid_unknown_fields=True):
    """A match that no feed lists."""

    competition: Name
    home: Name
    away: Name
    kickoff: Instant
    match: Name | None = None

    @property
    def address(self) -> MatchAddress:
        """The match's address. Its id defaults to a slug of the teams and the date."""
        name = f"{self.home[:90]} {self.away[:90]}".lower()
        slug = re.sub(r"\W+", "-", f"{name[:180]} {self.kickoff:%Y-%m-%d}").strip("-")
        return MatchAddress(self.competition, self.match or slug)

    def execute(self, state: ConsoleMatchState) -> CommandResult:
        """Return the fixture for `state`.

        Raises `InvalidCommandError` for a blank name, `CommandConflictError` if the match exists.
        """
        _validate_names(self.home, self.away, self.competition)
        fixture = state.create_override(
            Fixture, home=self.home, away=self.away, kickoff=self.kickoff
        )
        return CreateMatch([fixture]).execute(state)


class CreateMatch(NamedTuple):
    """Creates a match from manual `records`, which may have another match's address."""

    records: Sequence[Record]

    def execute(self, state: ConsoleMatchState) -> CommandResult:
        """Return `records` at the address of `state`.

        Raises `CommandConflictError` if the match exists.
        """
        if state.optional_match:
            raise CommandConflictError("{!r} already has the match {!r}".format(*state.address))
        records = [replace(record, **state.address._asdict()) for record in self.records]
        identities = {record.identity for record in records}
        # A match that was removed under this id must not bring its score and clock back.
        revocations = [
            as_revocation(override)
            for override in state.active_overrides
            if override.identity not in identities
        ]
        # No text and so no undo: one undo too many must not remove the match.
        return CommandResult("", [*revocations, *records], clears_undo=True)


class EditMatch(Struct, forbid_unknown_fields=True):
    """Changes a match's teams or kick-off, or moves it to the competition `to`."""

    home: Name | None = None
    away: Name | None = None
    kickoff: Instant | None = None
    to: Name | None = None

    def execute(self, state: ConsoleMatchState) -> CommandResult:
        """Return the edited fixture of `state`, if it changed.

        Raises `InvalidCommandError` for an invalid name.
        """
        fixture = self._edit_fixture(state)
        is_unchanged = fixture == replace(state.match.source_fixture, by_hand=True)
        return CommandResult("Match edited", [] if is_unchanged else [fixture])

    def list_moved_records(self, state: ConsoleMatchState) -> list[Record]:
        """Return the edited match's records. Raises `CommandConflictError` if any is a feed's."""
        fixture = self._edit_fixture(state)
        if any(
            not isinstance(record, Timeout) for record in state.feed_ledger.list_effective_records()
        ):
            raise CommandConflictError("a match that has a feed's records cannot be moved")
        _validate_names(self.to or "")
        return [
            fixture,
            *(override for override in state.active_overrides if not isinstance(override, Fixture)),
        ]

    def _edit_fixture(self, state: ConsoleMatchState) -> Fixture:
        fixture = state.match.source_fixture
        home = self.home or fixture.home
        away = self.away or fixture.away
        _validate_names(home, away)
        try:
            return replace(
                fixture,
                by_hand=True,
                home=home,
                away=away,
                kickoff=self.kickoff or fixture.kickoff,
                # A feed's team id would give a renamed team its old name back.
                home_id=fixture.home_id if home == fixture.home else None,
                away_id=fixture.away_id if away == fixture.away else None,
            )
        except ValueError as error:
            raise InvalidCommandError(str(error)) from None


class RemoveMovedMatch:
    """Removes a match whose records have been copied to another competition."""

    def execute(self, state: ConsoleMatchState) -> CommandResult:
        """Return the revocation of every override in `state`."""
        return CommandResult(
            "", [as_revocation(record) for record in state.active_overrides], clears_undo=True
        )


def resolve_name(name: str, known_names: Iterable[str]) -> str:
    """Return the one of `known_names` that differs from `name` only in case and spacing, if any.

    >>> resolve_name("sunday  league ", ["Sunday League"]), resolve_name(" Cup ", [])
    ('Sunday League', 'Cup')
    """
    key = normalize_name(name).casefold()
    matches = sorted(known for known in known_names if normalize_name(known).casefold() == key)
    return name if name in matches else next(iter(matches), normalize_name(name) or name)


def _validate_names(*names: str) -> None:
    if not all(map(normalize_name, names)):
        raise InvalidCommandError(f"the teams and the competition need names, got {names!r}")
