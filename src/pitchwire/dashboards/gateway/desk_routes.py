"""The routes under `/api/desk`: one request for each command."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from functools import wraps
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from pitchwire.channels import join_channel
from pitchwire.dashboards.gateway.services import GatewayServices, create_json_response, read_body
from pitchwire.dashboards.graphics.graphics_state import GraphicsSettings, GraphicsStatePatch, OnAir
from pitchwire.dashboards.overrides import clock_commands, incident_commands
from pitchwire.dashboards.overrides.accept import AcceptFeedScore
from pitchwire.dashboards.overrides.active_overrides import RevokeOverrides, list_overrides
from pitchwire.dashboards.overrides.command_errors import (
    CommandConflictError,
    CommandError,
    IdempotencyKeyReusedError,
    InvalidCommandError,
    MatchNotFoundError,
    RecordRejectedError,
)
from pitchwire.dashboards.overrides.idempotency import RequestIdentity, identify_request
from pitchwire.dashboards.overrides.journal import Command, CommandLog, Undo, list_competitions
from pitchwire.dashboards.overrides.match_commands import (
    CreateMatch,
    EditMatch,
    NewMatch,
    RemoveMovedMatch,
    resolve_name,
)
from pitchwire.dashboards.overrides.match_state import MatchAddress
from pitchwire.processors.summary.views import CompetitionOverview

T = TypeVar("T")
_Endpoint = Callable[[Request], Awaitable[Response]]

COMMAND_TYPES: dict[str, type[Command | Undo]] = {
    "goal": incident_commands.AddGoal,
    "card": incident_commands.AddCard,
    "remove": incident_commands.RemoveIncident,
    "accept": AcceptFeedScore,
    "clock/start": clock_commands.StartClock,
    "clock/stop": clock_commands.StopClock,
    "clock/set": clock_commands.SetClock,
    "clock/nudge": clock_commands.NudgeClock,
    "clock/added": clock_commands.SetAddedTime,
    "clock/end": clock_commands.EndPeriod,
    "clock/next": clock_commands.StartNextPeriod,
    "clock/full-time": clock_commands.EndMatch,
    "undo": Undo,
    "lift": RevokeOverrides,
    "edit": EditMatch,
}
_MAX_BODY_BYTES = 2**14
_STATUS_BY_ERROR: dict[type[CommandError], int] = {
    InvalidCommandError: 400,
    MatchNotFoundError: 404,
    CommandConflictError: 409,
    IdempotencyKeyReusedError: 422,
    RecordRejectedError: 422,
}


class DeskApi:
    """The operator console's API. A request concerns the match on air, unless it names another."""

    def __init__(self, services: GatewayServices) -> None:
        self._store = services.store
        self._command_log = CommandLog(services)
        self._settings = GraphicsSettings(services.settings)

    def create_routes(self) -> list[Route]:
        """Return the routes of this API."""
        return [
            Route("/api/desk", _map_errors(self.get_state)),
            Route("/api/desk/match", _map_errors(self.create_match), methods=["POST"]),
            Route("/api/desk/{button:path}", _map_errors(self.execute), methods=["POST"]),
        ]

    async def get_state(self, request: Request) -> Response:
        """Respond with the score, clock and overrides of the match that `request` concerns."""
        return await self._build_state_response(
            await self._resolve_address(await _read_fields(request))
        )

    async def create_match(self, request: Request) -> Response:
        """Create the match that `request` describes, and respond with its state."""
        fields = await _read_fields(request)
        identity = identify_request("match", fields, request.headers)
        defaults = {"kickoff": datetime.now(UTC).replace(microsecond=0)}
        command = _convert_fields(defaults | fields, NewMatch)
        command = await asyncio.to_thread(self._resolve_names, command)
        outcome = await self._command_log.execute(command.address, command, identity)
        if outcome.was_removed:
            await self._replace_on_air(command.address, None)
        return await self._build_state_response(command.address, outcome.is_duplicate)

    async def execute(self, request: Request) -> Response:
        """Execute the command in the URL path, and respond with the state; 404 if unknown."""
        if (name := request.path_params["button"]) not in COMMAND_TYPES:
            raise HTTPException(
                404, f"unknown desk command {name!r}; choose from {', '.join(COMMAND_TYPES)}"
            )
        fields = await _read_fields(request)
        address = await self._resolve_address(fields)
        identity = identify_request(name, fields, request.headers)
        command: Command | Undo = _convert_fields(fields, COMMAND_TYPES[name])
        if isinstance(command, EditMatch) and command.to:
            competition = await asyncio.to_thread(self._resolve_competition, command.to)
            if competition != address.competition:
                return await self._move_match(
                    address, MatchAddress(competition, address.match), command
                )
        outcome = await self._command_log.execute(address, command, identity)
        if outcome.is_removed:
            await self._replace_on_air(address, None)
        return await self._build_state_response(address, outcome.is_duplicate)

    async def _move_match(
        self, source: MatchAddress, target: MatchAddress, command: EditMatch
    ) -> Response:
        """Copy first, so that a failure leaves the match in both competitions and never in none."""
        state = await asyncio.to_thread(self._command_log.load_state, source)
        target_state = await asyncio.to_thread(self._command_log.load_state, target)
        if state.is_removed and target_state.optional_match:
            return await self._build_state_response(target, is_duplicate=True)
        records = command.list_moved_records(state)
        # The key is the same for a retry, which then skips the copy and completes the move.
        key = f"move {join_channel(*source)} {max(record.revision for record in records)}"
        await self._command_log.execute(target, CreateMatch(records), RequestIdentity(key, key))
        await self._replace_on_air(source, target)
        await self._command_log.execute(source, RemoveMovedMatch())
        return await self._build_state_response(target)

    async def _replace_on_air(self, old: MatchAddress, new: MatchAddress | None) -> None:
        def save_settings() -> None:
            while (
                graphics_state := (transaction := self._settings.begin_transaction()).load_state()
            ).on_air == OnAir(*old):
                transaction.put(
                    "desk", GraphicsStatePatch(on_air=new and OnAir(*new)).apply(graphics_state)
                )
                if transaction.commit():
                    return

        await asyncio.to_thread(save_settings)

    def _resolve_competition(self, name: str) -> str:
        return resolve_name(name, list_competitions(self._store))

    def _resolve_names(self, command: NewMatch) -> NewMatch:
        """Reuse the spellings that exist, or the table would split a competition or a team."""
        competition = self._resolve_competition(command.competition)
        teams = [
            team
            for stored in self._store.read_views([join_channel("competition", competition)])
            if stored.view
            for team in msgspec.json.decode(stored.view, type=CompetitionOverview).teams
        ]
        home = resolve_name(command.home, teams)
        away = resolve_name(command.away, [*teams, home])
        return replace(command, competition=competition, home=home, away=away)

    async def _resolve_address(self, fields: dict[str, Any]) -> MatchAddress:
        """Pop the match's address from `fields`, defaulting to the match on air."""
        address_fields = {name: fields.pop(name) for name in MatchAddress._fields if name in fields}
        on_air = _convert_fields(address_fields, OnAir) if address_fields else None
        if not (on_air := on_air or (await asyncio.to_thread(self._settings.load_state)).on_air):
            raise HTTPException(409, "no match is on air: pass `competition` and `match`")
        return MatchAddress(on_air.competition, on_air.match)

    async def _build_state_response(
        self, address: MatchAddress, is_duplicate: bool = False
    ) -> Response:
        def read_state() -> dict[str, Any]:
            state, undo, pending = self._command_log.load_stored_state(address)
            match = (
                state.optional_match
                if undo or pending or state.ledger.list_stored_records()
                else state.match
            )
            return address._asdict() | {
                "score": match and match.goals,
                "sources": match.list_differing_scores() if match else [],
                "clock": match and state.clock,
                "words": list_overrides(state),
                "undo": undo,
                "pending": pending,
                "duplicate": is_duplicate,
            }

        return create_json_response(await asyncio.to_thread(read_state))


def _map_errors(endpoint: _Endpoint) -> _Endpoint:
    """Wrap `endpoint` so that a CommandError is answered with its HTTP status."""

    @wraps(endpoint)
    async def handle_request(request: Request) -> Response:
        try:
            return await endpoint(request)
        except CommandError as error:
            raise HTTPException(_STATUS_BY_ERROR[type(error)], str(error)) from None

    return handle_request


async def _read_fields(request: Request) -> dict[str, Any]:
    """Merge the query string, which is all that some panels can send, with the JSON body."""
    fields = {name: value for name, value in request.query_params.items() if name != "token"}
    text = await read_body(request, _MAX_BODY_BYTES)
    try:
        return fields | msgspec.json.decode(text or b"{}", type=dict[str, Any])
    except (ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise HTTPException(400, str(error)) from None


def _convert_fields(fields: dict[str, Any], struct_type: type[T]) -> T:
    try:
        return msgspec.convert(fields, struct_type, strict=False)
    except msgspec.ValidationError as error:
        raise HTTPException(400, str(error)) from None
