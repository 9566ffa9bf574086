"""Commands that add or remove a goal or a card. Each override concerns one incident."""

import secrets
from collections.abc import Sequence
from typing import Any, Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from pitchwire.dashboards.overrides.command_errors import CommandConflictError, InvalidCommandError
from pitchwire.dashboards.overrides.match_state import (
    CommandResult,
    ConsoleMatchState,
    as_deletion,
    as_revocation,
)
from pitchwire.football.match import Match
from pitchwire.football.reconciliation.candidates import Candidate, create_candidate
from pitchwire.football.reconciliation.sources import get_result_score
from pitchwire.name_normalization import normalize_name
from pitchwire.records import SHOOTOUT, SIDES, Action, Card, Goal, Record, RunningScore, Side
from pitchwire.stages import Name

IncidentT = TypeVar("IncidentT", Goal, Card)

_MAX_BESIDES = 100


class AddGoal(Struct, forbid_unknown_fields=True):
    """A goal now, or in a shoot-out a kick that is scored."""

    side: Side
    player: Name | None = None

    def execute(self, state: ConsoleMatchState) -> CommandResult:
        """Return the records that add the goal to `state`.

        Raises `CommandConflictError` before kick-off.
        """
        match = state.match
        goal = _create_incident(state, Goal, self.side, self.player)
        records: list[Record] = [goal]
        if goal.period != SHOOTOUT:
            index = SIDES.index(self.side)
            against = get_contradicted_result(match, self.side, match.goals[index] + 1, 1)
            records = [replace(goal, against=against)]
            records += _ensure_goal_count(state, records, self.side, match.score.goals[index] + 1)
        return CommandResult(f"Goal for {match.fixture.get_team(self.side)}", records)


class AddCard(Struct, forbid_unknown_fields=True):
    """A card now."""

    side: Side
    colour: Literal["yellow", "red"]
    player: Name | None = None

    def execute(self, state: ConsoleMatchState) -> CommandResult:
        """Return the record that adds the card to `state`.

        Raises `CommandConflictError` before kick-off.
        """
        card = _create_incident(state, Card, self.side, self.player, colour=self.colour)
        team = state.match.fixture.get_team(self.side)
        return CommandResult(f"{self.colour.title()} card for {team}", [card])


class RemoveIncident(Struct, forbid_unknown_fields=True):
    """Removes the goal or card that is shown under an `id`, or else a side's latest."""

    id: Name | None = None
    side: Side | None = None
    kind: Literal["goal", "card"] = "goal"

    def execute(self, state: ConsoleMatchState) -> CommandResult:
        """Return the records that remove the incident from `state`.

        Raises `InvalidCommandError` unless exactly one of `id` and `side` is set, and
        `CommandConflictError` if there is no such incident.
        """
        if (self.id is None) == (self.side is None):
            raise InvalidCommandError(
                f"pass either `id` or `side`, got id={self.id!r} and side={self.side!r}"
            )
        return self._remove_latest(state, self.side) if self.side else self._remove_by_id(state)

    def _remove_by_id(self, state: ConsoleMatchState) -> CommandResult:
        match = state.match
        action = next(
            (action for action in match.score.classify_actions() if action.id == self.id), None
        )
        if action is None:
            raise CommandConflictError(f"no visible goal or card has id={self.id!r}")
        # Not `match.goals`: an official score may have left this goal out already.
        counted = match.score.goals[SIDES.index(action.scorer or action.side)]
        return _remove_incident(state, action, counted - 1)

    def _remove_latest(self, state: ConsoleMatchState, side: Side) -> CommandResult:
        match = state.match
        team = match.fixture.get_team(side)
        is_goal = self.kind == "goal"
        is_shootout = match.clock.period == SHOOTOUT
        goal_count = match.goals[SIDES.index(side)]
        actions = _list_incidents(match, side, is_goal)
        if is_goal:
            actions = [action for action in actions if (action.period == SHOOTOUT) == is_shootout]
        if actions and (goal_count or is_shootout or not is_goal):
            return _remove_incident(state, actions[-1], goal_count - 1)
        if is_goal and goal_count and not is_shootout:  # Only the result has it.
            against = get_contradicted_result(match, side, goal_count - 1, -1)
            return CommandResult(
                f"Goal taken from {team}", [_create_removal(state, side, against=against)]
            )
        raise CommandConflictError(f"{team} has no {self.kind} to remove")


def _remove_incident(
    state: ConsoleMatchState, action: Action, new_goal_count: int
) -> CommandResult:
    match = state.match
    candidate = match.reconciliation.find_candidate(action) or create_candidate(action)
    side = candidate.side
    manual = candidate.manual_record
    against = None
    # Revoking an override that corrects the result undoes that correction already.
    if candidate.is_goal and not _is_result_correction(match, manual):
        against = get_contradicted_result(match, side, new_goal_count, -1)
    records: list[Record] = [as_revocation(manual)] if manual else []
    if candidate.source == "running_score":
        records.append(_remove_running_goal(state, match, candidate, against))
    elif candidate.record and candidate.source != "manual":
        records.append(replace(as_deletion(candidate.record), against=against))
    elif against:
        records.append(_create_removal(state, side, against=against))
    if candidate.is_goal:
        records += _ensure_goal_count(
            state, records, side, match.score.goals[SIDES.index(side)] - 1
        )
    team = match.fixture.get_team(side)
    return CommandResult(f"{'Goal' if action.scorer else 'Card'} taken from {team}", records)


def get_contradicted_result(
    match: Match, side: Side, goal_count: int, direction: int
) -> tuple[int, int] | None:
    """Return the result's score if `goal_count` departs from it in the sign of `direction`."""
    if not (result := match.result or match.deferred_result):
        return None
    official = get_result_score(result)
    current_count = (match.reconciliation.corrected_result or official)[SIDES.index(side)]
    return official if (goal_count - current_count) * direction > 0 else None


def _is_result_correction(match: Match, override: Record | None) -> bool:
    result = match.result or match.deferred_result
    return bool(override and result and override.against == get_result_score(result))


def _ensure_goal_count(
    state: ConsoleMatchState, records: Sequence[Record], side: Side, expected_count: int
) -> list[Record]:
    """Return what it takes besides `records` for `side` to have `expected_count` counted goals."""
    match = state.build_preview(records)
    actual_count = match.score.goals[SIDES.index(side)]
    if match.result or actual_count == expected_count:
        return []
    # The running score's copy of a removed goal is too far from it to be removed with it.
    visible_ids = {incident.action.id for incident in state.match.score.incidents}
    for candidate in match.reconciliation.candidates if actual_count > expected_count else ():
        is_exposed = candidate.source == "running_score" and candidate.action.id not in visible_ids
        if is_exposed and candidate.side == side:
            return [_remove_running_goal(state, match, candidate, None)]
    # A manual running score would otherwise make up the difference with a goal of its own.
    scores = [
        override
        for override in state.active_overrides
        if isinstance(override, RunningScore) and not override.deleted
    ]
    latest = sorted(scores, key=lambda score: score.at)[-1:]
    return [replace(score, **{f"{side}_goals": expected_count}) for score in latest]


def _remove_running_goal(
    state: ConsoleMatchState, match: Match, candidate: Candidate, against: tuple[int, int] | None
) -> Goal:
    at, number = match.reconciliation.running_goal_positions[candidate.action.id]
    return _create_removal(state, candidate.side, at=at, order=number, against=against)


def _create_removal(state: ConsoleMatchState, side: Side, **fields: Any) -> Goal:
    """Return the deletion of a goal that has no record of its own."""
    return state.create_override(Goal, id=_generate_id(), side=side, deleted=True, **fields)


def _create_incident(
    state: ConsoleMatchState, kind: type[IncidentT], side: Side, player: str | None, **fields: str
) -> IncidentT:
    match = state.match
    clock = state.command_clock
    if not (clock.period or match.result):
        raise CommandConflictError("the match has not kicked off: start the clock first")
    name, player_id = _find_player(match, side, player)
    visible_ids = [action.id for action in _list_incidents(match, side, kind is Goal)]
    return state.create_override(
        kind,
        id=_generate_id(),
        side=side,
        period=clock.period or None,
        seconds=clock.seconds if clock.period else None,
        # A stopped clock gives several incidents the same second.
        order=len(match.score.counted_actions),
        player=name,
        player_id=player_id,
        besides=tuple(visible_ids[-_MAX_BESIDES:]),
        **fields,
    )


def _generate_id() -> str:
    return f"hand-{secrets.token_hex(4)}"


def _find_player(
    match: Match, side: Side, name_or_number: str | None
) -> tuple[str | None, str | None]:
    """Return the name and id, from the line-up if `name_or_number` identifies a member of it."""
    name = normalize_name(name_or_number or "") or None
    sheet = match.lineups.sheets.get(side)
    for member in (*sheet.starters, *sheet.bench) if sheet and name else ():
        if name in (member.player, member.full_name, str(member.number)):
            return member.player, member.player_id
    return name, None


def _list_incidents(match: Match, side: Side, goals: bool) -> list[Action]:
    """Return the `goals` of `side`, or else its cards, in the order of play."""
    kinds = match.score.classify_actions()
    actions = (
        action for action in match.score.counted_actions if (action.scorer or action.side) == side
    )
    return [action for action in actions if action in kinds and bool(action.scorer) == goals]
