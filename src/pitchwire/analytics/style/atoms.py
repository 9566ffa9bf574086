"""Atomic actions (Decroos and Davis, 2020): a result becomes an action of its own.

A pass yields a receival, an interception or a ball put out, and a gap between two actions is a
carry. Only the next action shows which, so these atoms belong to its row: no row looks ahead.
"""

from math import hypot, isnan, nan

import numpy as np
from numba import njit
from numpy.typing import NDArray

from pitchwire.analytics.style.action_types import KIND_CODES, KINDS
from pitchwire.arrays import Codes, Floats
from pitchwire.football.columns import RESULT_CODES, TYPE_CODES, ActionColumns
from pitchwire.football.phases import MIN_PAUSE_SECONDS
from pitchwire.records import ACTION_TYPES, PITCH_LENGTH, PITCH_WIDTH

ATOM_DTYPE = np.dtype(
    [(name, np.int32) for name in ("row", "side", "player", "kind")]
    + [(name, np.float64) for name in ("x", "y", "cos", "sin")]
)
"""`cos` and `sin` give the direction. What is unknown or does not apply is NaN."""
Atoms = NDArray[np.void]

_MERGED_TYPES = {
    "freekick_crossed": "freekick", "freekick_short": "freekick", "corner_crossed": "corner",
    "corner_short": "corner", "shot_freekick": "shot", "keeper_punch": "keeper_claim",
    "keeper_pick_up": "keeper_claim",
}  # fmt: skip
_NO_KIND = -1
_KIND_BY_TYPE = np.array(
    [KIND_CODES.get(_MERGED_TYPES.get(name, name), _NO_KIND) for name in ACTION_TYPES]
)
_HAS_DIRECTION = np.array([kind.has_direction for kind in KINDS.values()])
_CARRY, _RECEIVAL, _INTERCEPTION, _OUT, _OFFSIDE, _GOAL, _OWN_GOAL, _CARD, _GOAL_KICK = (
    KIND_CODES[name]
    for name in "dribble receival interception out offside goal owngoal card goalkick".split()  # noqa: SIM905
)
_SUCCESS, _OFFSIDE_RESULT, _OWN_GOAL_RESULT, _YELLOW, _RED = (
    RESULT_CODES[name] for name in ("success", "offside", "owngoal", "yellow_card", "red_card")
)


def _build_type_mask(*prefixes: str) -> NDArray[np.bool_]:
    return np.array([name.startswith(prefixes) for name in TYPE_CODES])


_IS_SHOT = _build_type_mask("shot")
_IS_PASS_LIKE = _build_type_mask(
    "pass", "cross", "throw_in", "freekick", "corner", "goalkick", "clearance"
)
_FOLLOWS_BALL_OUT = _build_type_mask("throw_in", "goalkick", "corner")
_IS_RESTART = _FOLLOWS_BALL_OUT | _build_type_mask("freekick", "shot_")
_IS_DEFENSIVE = _build_type_mask("tackle", "interception", "keeper", "clearance")
_IS_OFF_BALL = _build_type_mask("foul", "non_action")
_TACKLE = TYPE_CODES["tackle"]
_FAIL = RESULT_CODES["fail"]
_MIN_CARRY_LENGTH = 3.0
_MAX_CARRY_LENGTH = 60.0
_GOAL_AREA_DEPTH = 5.5
_MAX_ATOMS_PER_ROW = 4


def extract_atoms(columns: ActionColumns, start: int = 0, stop: int | None = None) -> Atoms:
    """Return the atoms of `columns` from row `start` to `stop`, independent of batching."""
    stop = len(columns) if stop is None else stop
    atoms = np.empty((stop - start) * _MAX_ATOMS_PER_ROW, ATOM_DTYPE)
    codes = (
        columns.period,
        columns.side,
        columns.player,
        columns.type,
        columns.result,
    )
    measures = (columns.seconds, columns.x, columns.y, columns.end_x, columns.end_y)
    return atoms[: _fill_atoms(atoms, start, stop, *codes, *measures)]


@njit(cache=True)
def _fill_atoms(
    atoms: Atoms, start: int, stop: int,
    period: Codes, side: Codes, player: Codes, type_: Codes, result: Codes,
    seconds: Floats, x: Floats, y: Floats, end_x: Floats, end_y: Floats,
) -> int:  # fmt: skip
    count = 0
    previous_row = start - 1
    while previous_row >= 0 and not _is_on_ball(type_[previous_row], result[previous_row]):
        previous_row -= 1
    for row in range(start, stop):
        kind = _KIND_BY_TYPE[type_[row]]
        actor = (row, side[row], player[row])
        if kind == _NO_KIND:
            continue
        if _is_on_ball(type_[row], result[row]):
            if (
                previous_row >= 0
                and period[previous_row] == period[row]
                and result[previous_row] != _OFFSIDE_RESULT
            ):
                was_pass = _IS_PASS_LIKE[type_[previous_row]]
                ball_x = end_x[previous_row]
                ball_y = end_y[previous_row]
                if _IS_RESTART[type_[row]]:
                    if (
                        was_pass
                        and _FOLLOWS_BALL_OUT[type_[row]]
                        and side[previous_row] != side[row]
                    ):
                        sender = (row, side[previous_row], player[previous_row])
                        count = _append_atom(atoms, count, sender, _OUT, ball_x, ball_y, nan, nan)
                elif side[previous_row] == side[row]:
                    if was_pass:
                        count = _append_atom(
                            atoms, count, actor, _RECEIVAL, ball_x, ball_y, nan, nan
                        )
                    gap = hypot(x[row] - ball_x, y[row] - ball_y)
                    is_continuous = (
                        seconds[row] - seconds[previous_row] < MIN_PAUSE_SECONDS
                        and not _IS_SHOT[type_[previous_row]]
                    )
                    if is_continuous and _MIN_CARRY_LENGTH <= gap <= _MAX_CARRY_LENGTH:
                        count = _append_atom(
                            atoms, count, actor, _CARRY, ball_x, ball_y, x[row], y[row]
                        )
                elif was_pass and not _IS_DEFENSIVE[type_[row]]:
                    won_x = PITCH_LENGTH - ball_x
                    won_y = PITCH_WIDTH - ball_y
                    count = _append_atom(atoms, count, actor, _INTERCEPTION, won_x, won_y, nan, nan)
            previous_row = row
        from_x = x[row]
        from_y = y[row]
        if kind == _GOAL_KICK and isnan(from_x):
            from_x = _GOAL_AREA_DEPTH
            from_y = PITCH_WIDTH / 2
        count = _append_atom(atoms, count, actor, kind, from_x, from_y, end_x[row], end_y[row])
        result_kind = _classify_result(type_[row], result[row])
        if result[row] == _OFFSIDE_RESULT:
            count = _append_atom(atoms, count, actor, _OFFSIDE, end_x[row], end_y[row], nan, nan)
        elif result_kind != _NO_KIND:
            count = _append_atom(atoms, count, actor, result_kind, from_x, from_y, nan, nan)
    return count


@njit(cache=True)
def _is_on_ball(type_: int, result: int) -> bool:
    return not (_IS_OFF_BALL[type_] or (type_ == _TACKLE and result == _FAIL))


@njit(cache=True)
def _classify_result(type_: int, result: int) -> int:
    if result == _SUCCESS:
        return _GOAL if _IS_SHOT[type_] else _NO_KIND
    if result == _OWN_GOAL_RESULT:
        return _OWN_GOAL
    return _CARD if result in (_YELLOW, _RED) else _NO_KIND


@njit(cache=True)
def _append_atom(
    atoms: Atoms, count: int, actor: tuple[int, int, int], kind: int,
    x: float, y: float, to_x: float, to_y: float,
) -> int:  # fmt: skip
    atom = atoms[count]
    atom["row"], atom["side"], atom["player"] = actor
    atom["kind"] = kind
    atom["x"] = x
    atom["y"] = y
    length = hypot(to_x - x, to_y - y)
    scale = 1 / length if _HAS_DIRECTION[kind] and length > 0 else nan
    atom["cos"] = (to_x - x) * scale
    atom["sin"] = (to_y - y) * scale
    return count + 1
