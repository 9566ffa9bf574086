"""The statistics split by lane, pass length and shot origin, which the reports compare."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from pitchwire.analytics.statistics.action_counts import MEASURES, ActionCounts
from pitchwire.analytics.statistics.match_counts import MatchCounts
from pitchwire.analytics.tactics.patterns import HALF_BOX_WIDTH
from pitchwire.analytics.tactics.tactics_settings import BOX_DEPTH
from pitchwire.analytics.valuation import KernelColumns, ValuedActions
from pitchwire.arrays import Floats, Indices
from pitchwire.football.columns import RESULT_CODES, TYPE_CODES
from pitchwire.football.match import Match
from pitchwire.football.phases import NO_PHASE
from pitchwire.football.selection import StateIntervals
from pitchwire.records import PITCH_LENGTH, PITCH_WIDTH

LANES = ("left", "middle", "right")
SPLITS = (
    *LANES,
    *("open_passes", "long_passes", "goal_kicks", "long_goal_kicks", "crosses", "far_shots"),
    *("break_shots", "regain_shots", "lost_deep", "short_corners", "corner_shots"),
    "set_piece_goals",
)
_TALLY_KEYS = [prefix + name for prefix in ("", "their_") for name in (*MEASURES, *SPLITS)]
_LONG_PASS = 32.0
_LONG_GOAL_KICK = 40.0
"""Metres: a pass's length, and how far up the pitch a goal kick lands."""
_MAX_TRANSITION_SECONDS = 15.0
"""Seconds from winning the ball to a shot."""

Tally = defaultdict[str, float]
"""A team's sums by name, its opponents' as `their_…`, and the `matches` and `minutes` counted."""


class ActionMeasures(NamedTuple):
    """Each action's contribution to the statistics and to their splits."""

    counts: ActionCounts
    by_name: dict[str, Floats]
    """A value per action for each of MEASURES and SPLITS."""
    sides: Indices
    """The side that each action counts for."""
    phase_start_rows: Indices
    """For each action, the row at which its phase began; its own row if it is in no phase."""

    @classmethod
    def from_match(
        cls, match: Match, valued_actions: ValuedActions, counts: ActionCounts | None = None
    ) -> "ActionMeasures":
        """Measure `match` with `valued_actions`. Pass its `counts` if they are already computed."""
        counts = counts or ActionCounts.from_match(match, valued_actions)
        actions = valued_actions.actions
        by_name: dict[str, Floats] = dict(zip(MEASURES, counts.measures.T, strict=True))
        on_ball_rows = np.flatnonzero(actions.phase != NO_PHASE)
        phase_numbers = actions.phase[on_ball_rows]
        phase_start_rows = np.arange(len(match.columns))
        phase_start_rows[on_ball_rows] = on_ball_rows[np.searchsorted(phase_numbers, phase_numbers)]
        by_name |= _compute_splits(actions, by_name, on_ball_rows, phase_start_rows)
        return cls(counts, by_name, actions.side.astype(np.intp), phase_start_rows)


class MatchSplits(NamedTuple):
    """A match's SPLITS for each side."""

    minutes: float
    """The length of the whole match."""
    sides: Floats

    @classmethod
    def from_match(
        cls, match: Match, measures: ActionMeasures, intervals: StateIntervals | None = None
    ) -> "MatchSplits":
        """Sum the `measures` of `match`, within `intervals` if given."""
        is_side = measures.sides == np.arange(2)[:, None]
        if intervals:
            is_side &= intervals.rows[: len(measures.sides)]
        splits = np.array([measures.by_name[name] for name in SPLITS])
        return cls(match.points[-1].elapsed, is_side.astype(np.float64) @ splits.T)


def build_tally(parts: Iterable[tuple[MatchCounts, MatchSplits, int]]) -> Tally:
    """Return a team's sums over `parts`: each match's counts and splits, and the team's side."""
    tally = Tally(float)
    measure_sums = np.zeros((2, len(MEASURES)))
    split_sums = np.zeros((2, len(SPLITS)))
    for counts, splits, side in parts:
        team_first = slice(None, None, -1 if side else 1)
        measure_sums += counts.sides[team_first]
        split_sums += splits.sides[team_first]
        tally["matches"] += counts.share
        tally["minutes"] += counts.share * splits.minutes
    sums = np.hstack([measure_sums, split_sums]).ravel().tolist()
    tally.update(zip(_TALLY_KEYS, sums, strict=True))
    return tally


def sum_tallies(tallies: Iterable[Tally]) -> Tally:
    """Return the sum of `tallies` by key."""
    sums = Tally(float)
    for tally in tallies:
        for name, value in tally.items():
            sums[name] += value
    return sums


def _compute_splits(
    actions: KernelColumns,
    measures: dict[str, Floats],
    on_ball_rows: Indices,
    phase_start_rows: Indices,
) -> dict[str, Floats]:
    kind = actions.type
    x = actions.x
    y = actions.y
    to_x = actions.to_x
    to_y = actions.to_y
    entries = measures["final_third_entries"]
    shots = measures["shots"]
    goal_kicks = (kind == TYPE_CODES["goalkick"]) & ~np.isnan(to_x)
    open_passes = (kind == TYPE_CODES["pass"]) & ~np.isnan(x + to_x)
    quick_shots = shots * (
        actions.seconds - actions.seconds[phase_start_rows] <= _MAX_TRANSITION_SECONDS
    )
    previous_rows = np.arange(len(kind))  # The previous on-ball action of each row.
    previous_rows[on_ball_rows[1:]] = on_ball_rows[:-1]
    won = (actions.side[previous_rows] != actions.side) & (kind != TYPE_CODES["goalkick"])
    won &= measures["free_kicks"] + measures["throw_ins"] == 0
    lost_deep = np.zeros(len(kind))
    lost_deep[previous_rows[measures["high_regains"] > 0]] = 1
    splits = {
        "left": entries * (to_y > 2 * PITCH_WIDTH / 3),
        "middle": entries * (abs(to_y - PITCH_WIDTH / 2) <= PITCH_WIDTH / 6),
        "right": entries * (to_y < PITCH_WIDTH / 3),
        "open_passes": open_passes,
        "long_passes": open_passes & (np.hypot(to_x - x, to_y - y) >= _LONG_PASS),
        "goal_kicks": goal_kicks,
        "long_goal_kicks": goal_kicks & (to_x >= _LONG_GOAL_KICK),
        "crosses": kind == TYPE_CODES["cross"],
        "far_shots": shots
        * ((x < PITCH_LENGTH - BOX_DEPTH) | (abs(y - PITCH_WIDTH / 2) > HALF_BOX_WIDTH)),
        "break_shots": quick_shots * (won & (x < PITCH_LENGTH / 2))[phase_start_rows],
        "regain_shots": quick_shots * measures["high_regains"][phase_start_rows],
        "lost_deep": lost_deep * (actions.result != RESULT_CODES["owngoal"]),
        "short_corners": kind == TYPE_CODES["corner_short"],
        "corner_shots": shots * measures["corners"][phase_start_rows],
        "set_piece_goals": measures["set_piece_shots"] * measures["goals"],
    }
    return {name: values.astype(np.float64) for name, values in splits.items()}
