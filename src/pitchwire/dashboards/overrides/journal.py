"""Each match's command log, in one order for all gateways, with the records that undo it.

A command is saved here before its records are sent. So the next one builds on it, on any gateway,
even if no worker has stored those records yet.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, Protocol

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pitchwire import channels, wire
from pitchwire.dashboards.overrides.command_errors import (
    CommandConflictError,
    CommandError,
    InvalidCommandError,
    RecordRejectedError,
)
from pitchwire.dashboards.overrides.idempotency import LoggedRequest, RequestIdentity, is_duplicate
from pitchwire.dashboards.overrides.match_state import (
    CommandResult,
    ConsoleMatchState,
    MatchAddress,
    as_revocation,
)
from pitchwire.errors import PitchwireError
from pitchwire.football.clock_extrapolation import MAX_PERIOD_SECONDS
from pitchwire.producers.replay.playback import Replay
from pitchwire.records import Clock, Fixture, Record
from pitchwire.revisions import generate_revision
from pitchwire.state.ledger import is_manual
from pitchwire.state.receipt import Receipt
from pitchwire.state.store import Store, StoreUnavailableError

log = logging.getLogger("pitchwire")

KEY_PREFIX = "presses/1/"
"""The prefix of the journals' setting names. The number is the format version."""
MAX_UNDO_STEPS = 100
MAX_LOGGED_REQUESTS = 100


class Command(Protocol):
    """An operator's command on a match."""

    def execute(self, state: ConsoleMatchState) -> CommandResult:
        """Return the description and records of this command for the match in `state`."""


class RecordWriter(Protocol):
    """The destination of a command's records."""

    async def post(
        self, records: Sequence[Record], unreadable: Sequence[wire.Rejection]
    ) -> Receipt: ...


class CommandServices(Protocol):
    """The interface that commands require of the process that applies them."""

    store: Store
    replay: Replay | None

    def require_intake(self) -> RecordWriter:
        """Return the destination of records, or raise if the process is read-only."""


class Undo(Struct, forbid_unknown_fields=True):
    """Reverts the latest command."""


class _UndoStep(Struct, frozen=True):
    text: str
    undo: list[Record]


class _Journal(Struct, frozen=True):
    steps: list[_UndoStep] = []
    sent: list[Record] = []
    """The records that are not yet known to be stored."""
    requests: list[LoggedRequest] = []


class CommandOutcome(NamedTuple):
    """A command's outcome for its caller, apart from the match's new state."""

    is_duplicate: bool = False
    """The request had been applied already, so it changed nothing."""
    was_removed: bool = False
    """The match had been removed before the command."""
    is_removed: bool = False
    """The command removed the match."""


class _Commit(NamedTuple):
    before: _Journal
    after: _Journal
    records: list[Record]
    outcome: CommandOutcome


class CommandLog:
    """Converts commands to records with revisions, and sends them as `POST /api/records` would."""

    def __init__(self, services: CommandServices) -> None:
        # Not the gateway's settings store, which outlasts a replay's records.
        self._services = services
        self._store = services.store
        self._lock = asyncio.Lock()

    def load_stored_state(self, address: MatchAddress) -> tuple[ConsoleMatchState, str | None, int]:
        """Return the stored match at `address`, the next undo's text, and the pending count."""
        journal = _decode_journal(self._store.read_setting(_format_journal_key(address)))
        state = self._build_state(address, time.time())
        stored_revisions = {
            override.identity: override.revision
            for override in state.ledger.list_stored_records()
            if is_manual(override)
        }
        pending = sum(
            override.revision > stored_revisions.get(override.identity, -1)
            for override in journal.sent
        )
        return state, journal.steps[-1].text if journal.steps else None, pending

    def load_state(self, address: MatchAddress) -> ConsoleMatchState:
        """Return the match at `address` as the next command would find it."""
        return self._build_state(
            address,
            time.time(),
            _decode_journal(self._store.read_setting(_format_journal_key(address))).sent,
        )

    async def execute(
        self,
        address: MatchAddress,
        command: Command | Undo,
        identity: RequestIdentity | None = None,
    ) -> CommandOutcome:
        """Apply `command` to the match at `address`, unless `identity` marks it as a duplicate.

        Raises `CommandError` if the command is invalid for the match, and `PitchwireError` if its
        records cannot be sent. The journal is then rolled back.
        """
        intake = self._services.require_intake()
        now = time.time()
        async with self._lock:
            commit = await asyncio.to_thread(self._commit_command, address, command, identity, now)
        if not (unsent := commit.after.sent):
            return commit.outcome
        try:
            receipt = await intake.post(unsent, ())
            if receipt.rejected:
                raise RecordRejectedError(receipt.rejected[0].reason)
        except (PitchwireError, CommandError):
            await self._update_journal(address, lambda latest: _revert_commit(latest, commit))
            raise
        if not receipt.pending:
            await self._mark_stored(address, unsent)
        return commit.outcome

    async def send_unconfirmed(self) -> None:
        """Send the records that a gateway journaled but did not confirm before it stopped."""
        for name in await asyncio.to_thread(self._store.list_setting_names):
            if name.startswith(KEY_PREFIX):
                sent = _decode_journal(await asyncio.to_thread(self._store.read_setting, name)).sent
                if sent and not (await self._services.require_intake().post(sent, ())).pending:
                    await self._mark_stored(
                        MatchAddress(*channels.split_channel(name.removeprefix(KEY_PREFIX))), sent
                    )

    def _build_state(
        self, address: MatchAddress, now: float, sent: Sequence[Record] = ()
    ) -> ConsoleMatchState:
        return ConsoleMatchState(self._store, address, now, self._services.replay, sent)

    def _commit_command(
        self,
        address: MatchAddress,
        command: Command | Undo,
        identity: RequestIdentity | None,
        now: float,
    ) -> _Commit:
        while True:
            text = self._store.read_setting(_format_journal_key(address))
            before = _decode_journal(text)
            if identity and is_duplicate(identity, before.requests, now):
                return _Commit(before, before, [], CommandOutcome(is_duplicate=True))
            state = self._build_state(address, now, before.sent)
            steps, records = _apply_command(command, state, before.steps)
            logged = [LoggedRequest(identity.digest, identity.key, now)] if identity else []
            requests = [*before.requests, *logged][-MAX_LOGGED_REQUESTS:]
            after = _Journal(steps, [*state.pending, *records], requests)
            if self._compare_and_swap(address, text, after):
                has_fixture = any(isinstance(record, Fixture) for record in records)
                is_removed = has_fixture and state.with_overrides(records).is_removed
                outcome = CommandOutcome(was_removed=state.is_removed, is_removed=is_removed)
                return _Commit(before, after, records, outcome)

    async def _mark_stored(self, address: MatchAddress, stored: Sequence[Record]) -> None:
        await self._update_journal(
            address,
            lambda journal: replace(
                journal, sent=[record for record in journal.sent if record not in stored]
            ),
        )

    async def _update_journal(
        self, address: MatchAddress, transform: Callable[[_Journal], _Journal]
    ) -> None:
        def update_with_retry() -> None:
            while True:
                text = self._store.read_setting(_format_journal_key(address))
                if self._compare_and_swap(address, text, transform(_decode_journal(text))):
                    return

        # After a store error the records are sent again, which is harmless.
        with suppress(StoreUnavailableError):
            await asyncio.to_thread(update_with_retry)

    def _compare_and_swap(self, address: MatchAddress, old: bytes | None, new: _Journal) -> bool:
        name = _format_journal_key(address)
        return self._store.swap_settings({name: old}, {name: msgspec.json.encode(new)})


def clear_journals(store: Store, competition: str) -> None:
    """Clear the journals of `competition` in `store` after a drop, so that no undo precedes it."""
    for name in store.list_setting_names():
        if name.startswith(f"{KEY_PREFIX}{channels.join_channel(competition)}/"):
            store.save_setting(name, b"{}")


def list_competitions(store: Store) -> set[str]:
    """Return the competitions in `store`, and those whose first match still waits in a journal."""
    competitions = set(store.list_competitions())
    for name in store.list_setting_names():
        competition = channels.split_channel(name.removeprefix(KEY_PREFIX))[0]
        is_unknown = name.startswith(KEY_PREFIX) and competition not in competitions
        if is_unknown and _decode_journal(store.read_setting(name)).sent:
            competitions.add(competition)
    return competitions


def _format_journal_key(address: MatchAddress) -> str:
    return KEY_PREFIX + channels.join_channel(*address)


def _decode_journal(text: bytes | None) -> _Journal:
    """Stored overrides do not depend on the journal, so a corrupt one must not lock the desk."""
    try:
        return msgspec.json.decode(text or b"{}", type=_Journal)
    except (ValueError, RecursionError, msgspec.MsgspecError) as error:
        log.error("discarding a corrupt desk journal and its undo history: %s", error)
        return _Journal()


def _apply_command(
    command: Command | Undo, state: ConsoleMatchState, steps: list[_UndoStep]
) -> tuple[list[_UndoStep], list[Record]]:
    """Return the undo `steps` after the command, and its records."""
    if isinstance(command, Undo):
        if not steps:
            raise CommandConflictError("there is no command to undo")
        return steps[:-1], _assign_revisions(steps[-1].undo, state)
    result, records = _execute_and_validate(command, state)
    if result.clears_undo:
        return [], records
    if records and result.text:
        steps = [*steps, _UndoStep(result.text, _invert_records(records, state))][-MAX_UNDO_STEPS:]
    return steps, records


def _execute_and_validate(
    command: Command, state: ConsoleMatchState
) -> tuple[CommandResult, list[Record]]:
    """Execute `command`, and round-trip its records so that none exceeds a wire format limit."""
    try:
        result = command.execute(state)
        return result, [
            wire.decode_record(wire.encode_record(record))
            for record in _assign_revisions(result.records, state)
        ]
    except ValueError as error:
        raise InvalidCommandError(str(error)) from None


def _assign_revisions(records: Sequence[Record], state: ConsoleMatchState) -> list[Record]:
    """Give `records` revisions above each identity's last override and any tick of a clock."""
    latest_revisions = {
        override.identity: override.revision
        for override in state.ledger.list_stored_records()
        if is_manual(override)
    }
    max_tick_count = int(MAX_PERIOD_SECONDS // 60)
    return [
        replace(
            record,
            revision=generate_revision(
                latest_revisions.get(record.identity, 0) + max_tick_count * (type(record) is Clock)
            ),
        )
        for record in records
    ]


def _invert_records(records: Sequence[Record], state: ConsoleMatchState) -> list[Record]:
    active_overrides = {override.identity: override for override in state.active_overrides}
    return [active_overrides.get(record.identity) or as_revocation(record) for record in records]


def _revert_commit(latest: _Journal, commit: _Commit) -> _Journal:
    """Return `latest` as if the command of `commit`, which could not be sent, was never given."""
    before, after, records, _ = commit
    steps = [step for step in latest.steps if step in before.steps or step not in after.steps]
    undone = before.steps[len(after.steps) :]
    return _Journal(
        [*steps, *undone],
        [record for record in latest.sent if record not in records],
        [
            request
            for request in latest.requests
            if request in before.requests or request not in after.requests
        ],
    )
