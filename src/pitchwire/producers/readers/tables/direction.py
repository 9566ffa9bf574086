"""Infers and normalizes each team's direction of attack in a table of actions.

In pitchwire's records the acting team attacks towards x = 105. socceraction has the away team
attack towards x = 0, and a club that tags from the stand may have both change ends at half-time.
"""

from collections import defaultdict
from collections.abc import Callable

from msgspec.structs import replace

from pitchwire.errors import format_parameter
from pitchwire.producers.options import Direction
from pitchwire.records import PITCH_LENGTH, PITCH_WIDTH, SHOOTOUT, SHOTS, SIDES, Action

_ATTACKING_END_TYPES = SHOTS | {"corner_crossed", "corner_short"}
_DEFENDING_END_TYPES = {"goalkick", "keeper_save", "keeper_claim", "keeper_punch", "keeper_pick_up"}
_MIN_EVIDENCE_COUNT = 3


def normalize_direction(
    actions: list[Action], declared: Direction | None, warn: Callable[[str], None]
) -> list[Action]:
    """Return `actions` with the acting team attacking x = 105, by `declared` or by inference."""
    if declared:
        return [
            _rotate_action(action) if declared == "home" and action.side == "away" else action
            for action in actions
        ]
    evidence = _collect_evidence(actions)
    is_backwards_by_key = {
        key: majority
        for key, votes in evidence.items()
        if (majority := _find_clear_majority(votes)) is not None
    }
    if any(is_backwards_by_key.values()):
        warn("a team's shots show that it attacks towards x = 0, so its actions were rotated 180°")
    elif any(
        all(votes)
        for (side, _), votes in evidence.items()
        if (side, None) not in is_backwards_by_key
    ):
        warn(
            "a team may be attacking towards x = 0; set the side that attacks x = 105 with "
            f"{format_parameter('direction')}"
        )

    def is_backwards(action: Action) -> bool:
        return is_backwards_by_key.get(
            (action.side, action.period), is_backwards_by_key.get((action.side, None), False)
        )

    return [_rotate_action(action) if is_backwards(action) else action for action in actions]


def has_sides_reversed(actions: list[Action]) -> bool:
    """Return whether in `actions` the away side attacks x = 105 throughout, and home does not."""
    evidence = _collect_evidence(actions)
    home, away = (evidence.get((side, None)) for side in SIDES)
    if not home or not away:
        return False
    return (_find_clear_majority(home), _find_clear_majority(away)) == (True, False)


def _collect_evidence(actions: list[Action]) -> dict[tuple[str, int | None], list[bool]]:
    """Return whether each informative action faces left, by side and period (None for all)."""
    evidence: dict[tuple[str, int | None], list[bool]] = defaultdict(list)
    for action in actions:
        if (backwards := _is_facing_left(action)) is not None:
            evidence[action.side, action.period].append(backwards)
            if action.period != SHOOTOUT:
                evidence[action.side, None].append(backwards)
    return evidence


def _is_facing_left(action: Action) -> bool | None:
    """Return the direction implied by an `action` near a goal, or None for any other."""
    if (
        action.x is None
        or PITCH_LENGTH / 3 < action.x < 2 * PITCH_LENGTH / 3
        or action.result == "owngoal"
    ):
        return None
    if action.type in _ATTACKING_END_TYPES or action.type in _DEFENDING_END_TYPES:
        return (action.x < PITCH_LENGTH / 2) == (action.type in _ATTACKING_END_TYPES)
    return None


def _find_clear_majority(evidence: list[bool]) -> bool | None:
    share = sum(evidence) / len(evidence)
    return share > 0.5 if len(evidence) >= _MIN_EVIDENCE_COUNT and not 0.15 < share < 0.85 else None


def _rotate_action(action: Action) -> Action:
    return replace(
        action,
        x=_flip_coordinate(action.x, PITCH_LENGTH),
        y=_flip_coordinate(action.y, PITCH_WIDTH),
        end_x=_flip_coordinate(action.end_x, PITCH_LENGTH),
        end_y=_flip_coordinate(action.end_y, PITCH_WIDTH),
    )


def _flip_coordinate(metres: float | None, size: float) -> float | None:
    return None if metres is None else round(size - metres, 9)
