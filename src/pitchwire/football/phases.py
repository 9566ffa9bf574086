"""Possession phases, found online (Decroos, Van Haaren and Davis, KDD 2018).

A phase is a run of one team's actions. Another begins when possession switches, after a goal or a
pause of ten seconds or more, and with each set piece and each period.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from pitchwire.records import OTHER_SIDE, PITCH_LENGTH, PITCH_WIDTH, SHOOTOUT, SHOTS, Action

MIN_PAUSE_SECONDS = 10.0
MIN_ACTIONS = 3
"""A shorter phase is not clustered, and is listed only if it has a set piece, a shot or a goal."""
NO_PHASE = -1
SET_PIECES = {
    "throw_in": "throw_in",
    "goalkick": "goal_kick",
    **dict.fromkeys(("freekick_short", "freekick_crossed", "shot_freekick"), "free_kick"),
    **dict.fromkeys(("corner_short", "corner_crossed"), "corner"),
    "shot_penalty": "penalty",
}
"""Each such type of action, and the kind of start that it gives its phase."""

_NON_POSSESSION_TYPES = frozenset({"foul", "non_action", "keeper_save", "keeper_punch"})
_DUELS = frozenset({"tackle", "interception", "keeper_claim"})
_DEFLECTIONS = frozenset({"clearance", "bad_touch"})
_POSSIBLE_NON_POSSESSION_TYPES = _NON_POSSESSION_TYPES | _DUELS | _DEFLECTIONS
_ALWAYS_LISTED_TYPES = SHOTS | SET_PIECES.keys()


class Phases:
    """Segments a match's actions into phases incrementally."""

    def __init__(self) -> None:
        self.numbers: list[int] = []
        """Each action's phase, counted from 0; NO_PHASE off the ball and in a shoot-out."""
        self.listed = bytearray()
        """For each phase, 1 if it is listed."""
        self.current: list[Action] = []
        """The current phase's actions. An own goal is mirrored to the side that it counts for."""
        self._last_action: Action | None = None
        """The action whose phase the next action may continue."""

    @property
    def current_number(self) -> int:
        """The number of the current phase."""
        return len(self.listed) - 1

    def advance(self, actions: Iterable[Action]) -> None:
        """Assign phases to further `actions`, given in order."""
        current = self.current
        listed = self.listed
        assign = self.numbers.append
        last = self._last_action
        number = self.current_number
        for action in actions:
            action_type = action.type
            is_own_goal = action.result == "owngoal"
            if action.period == SHOOTOUT or (
                action_type in _POSSIBLE_NON_POSSESSION_TYPES
                and not is_own_goal
                and _is_possession_unchanged(action, last)
            ):
                assign(NO_PHASE)
                continue
            if is_own_goal:
                action = _flip_action(action)
            if (
                last is None
                or action.side != last.side
                or action.seconds - last.seconds >= MIN_PAUSE_SECONDS
                or action.period != last.period
                or action_type in SET_PIECES
            ):
                current = []
                number = number + 1
                listed.append(False)
            current.append(last := action)
            assign(number)
            if is_own_goal or action_type in _ALWAYS_LISTED_TYPES:
                listed[number] = True
                last = None if action.scorer else action
            elif len(current) == MIN_ACTIONS:
                listed[number] = True
        self.current = current
        self._last_action = last


def _is_possession_unchanged(action: Action, last: Action | None) -> bool:
    """Return whether `action` is a foul, a lost duel, a save, or a deflection of a shot."""
    if action.type in _DEFLECTIONS:
        return last is not None and last.type in SHOTS and last.side != action.side
    return action.type in _NON_POSSESSION_TYPES or action.result == "fail"


def _flip_action(action: Action) -> Action:
    def flip_coordinate(coordinate: float | None, maximum: float) -> float | None:
        return None if coordinate is None else round(maximum - coordinate, 2)

    return replace(
        action,
        side=OTHER_SIDE[action.side],
        x=flip_coordinate(action.x, PITCH_LENGTH),
        y=flip_coordinate(action.y, PITCH_WIDTH),
        end_x=flip_coordinate(action.end_x, PITCH_LENGTH),
        end_y=flip_coordinate(action.end_y, PITCH_WIDTH),
    )
