"""Ranks the table of each run, in the order that the tie-breaks give."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from pitchwire.analytics.forecast.random_sampling import NOT_PLAYED, Counts, Float32s, GoalCounts
from pitchwire.arrays import Indices

Keys = NDArray[np.int32]


class Meetings(NamedTuple):
    """The inputs of head-to-head tie-breaks. Both arrays are home team × away team × …"""

    played: Indices
    """… × (matches, the home side's points and goals, the away side's, and its away goals)."""
    to_play: Indices
    """… × indices of the simulated matches, ending with −1."""
    neutral: Indices
    win: int
    draw: int
    min_meetings: int
    """How often all the tied teams must have met."""


def fold_criterion(keys: Keys, values: object) -> bool:
    """Make `keys` break their ties by `values`, where higher is better. Return whether they do.

    That needs integers, and room in the keys. It saves resolving those ties run by run.
    """
    array = np.asarray(values)
    if array.dtype.kind != "i":
        return False
    lowest = int(array.min())
    span = int(array.max()) - lowest + 1
    if (max(-int(keys.min()), int(keys.max())) + 1) * span + abs(lowest) >= 2**31:
        return False
    keys *= span
    keys -= array
    return True


@njit(cache=True, nogil=True)
def rank_keys(keys: Keys) -> tuple[Counts, Indices]:
    """Return the number of lower `keys` in each one's run, and the runs that have equal keys.

    Both `keys` and the numbers are teams × runs.
    """
    team_count, run_count = keys.shape
    positions = np.zeros((team_count, run_count), np.int16)
    totals = np.zeros(run_count, np.int16)
    for team in range(team_count):
        for other in range(team_count):
            if other != team:
                _count_ahead(keys[team], keys[other], positions[team])
        for run in range(run_count):
            totals[run] += positions[team, run]
    return positions, np.flatnonzero(totals != team_count * (team_count - 1) // 2)


@njit(cache=True, nogil=True)
def resolve_ties(
    positions: Counts, keys: Keys, runs: Indices,
    criteria: Indices, values: Float32s, goals: GoalCounts, meetings: Meetings,
) -> None:  # fmt: skip
    """Give teams with equal `keys` in `runs` distinct `positions`: by `criteria`, then by index.

    A criterion from 0 up is a row of `values` (criteria × teams × `runs`), where higher is better;
    −1 to −4 are head-to-head points, goal difference, goals and away goals.
    """
    team_count = len(keys)
    order = np.empty(team_count, np.int64)
    is_tied = np.zeros(team_count + 1, np.bool_)
    value = np.empty(team_count, np.float32)
    head_to_head = np.zeros((team_count, 4), np.int64)
    for column, run in enumerate(runs):
        order[:] = -1
        for team in range(team_count):
            while order[positions[team, run]] >= 0:
                positions[team, run] += 1
            order[positions[team, run]] = team
        for position in range(1, team_count):
            is_tied[position] = keys[order[position], run] == keys[order[position - 1], run]
        has_head_to_head = False
        for criterion in criteria:
            first = 0
            is_still_tied = False
            while first < team_count - 1:
                if not is_tied[first + 1]:
                    first += 1
                    continue
                stop = first + 2
                while is_tied[stop]:
                    stop += 1
                if criterion == -1 or (criterion < 0 and not has_head_to_head):
                    _compute_head_to_head(order[first:stop], run, goals, meetings, head_to_head)
                for position in range(first, stop):
                    team = order[position]
                    team_value = (
                        values[criterion, team, column]
                        if criterion >= 0
                        else head_to_head[team, ~criterion]
                    )
                    while position > first and value[position - 1] < team_value:
                        order[position] = order[position - 1]
                        value[position] = value[position - 1]
                        position -= 1
                    order[position] = team
                    value[position] = team_value
                for position in range(first, stop):
                    positions[order[position], run] = position
                    is_tied[position] = position > first and value[position] == value[position - 1]
                    is_still_tied |= is_tied[position]
                first = stop
            has_head_to_head |= criterion < 0
            if not is_still_tied:
                break


@njit(cache=True)
def _count_ahead(team_keys: Keys, other_keys: Keys, positions: Counts) -> None:
    for run in range(len(team_keys)):
        positions[run] += other_keys[run] < team_keys[run]


@njit(cache=True)
def _compute_head_to_head(
    tied: Indices, run: int, goals: GoalCounts, meetings: Meetings, head_to_head: Indices
) -> None:
    played, to_play, neutral, win, draw, min_meetings = meetings
    for team in tied:
        head_to_head[team] = 0
    for i in range(len(tied)):
        for j in range(i):
            meeting_count = 0
            for home, away in ((tied[i], tied[j]), (tied[j], tied[i])):
                meeting_count += played[home, away, 0]
                home_points = played[home, away, 1]
                home_goals = played[home, away, 2]
                away_points = played[home, away, 3]
                away_goals = played[home, away, 4]
                head_to_head[away, 3] += played[home, away, 5]
                for slot in range(to_play.shape[2]):
                    match = to_play[home, away, slot]
                    if match < 0:
                        break
                    home_score = goals[match, 0, run]
                    away_score = goals[match, 1, run]
                    if home_score != NOT_PLAYED:
                        meeting_count += 1
                        home_points += win * (home_score > away_score) + draw * (
                            home_score == away_score
                        )
                        away_points += win * (home_score < away_score) + draw * (
                            home_score == away_score
                        )
                        home_goals += home_score
                        away_goals += away_score
                        head_to_head[away, 3] += 0 if neutral[match] else away_score
                head_to_head[home, 0] += home_points
                head_to_head[away, 0] += away_points
                head_to_head[home, 1] += home_goals - away_goals
                head_to_head[away, 1] += away_goals - home_goals
                head_to_head[home, 2] += home_goals
                head_to_head[away, 2] += away_goals
            if meeting_count < min_meetings:
                for team in tied:
                    head_to_head[team] = 0
                return
