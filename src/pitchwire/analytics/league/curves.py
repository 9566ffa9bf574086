"""The four measures of every round, updated incrementally with each result.

Only integer goals are added and subtracted, and a round's measures are computed from its counts, so
no order of results and corrections can accumulate rounding error.
"""

from bisect import bisect
from collections.abc import Iterable, Sequence
from math import log

import numpy as np
from numba import njit

from pitchwire.analytics.league.measures import MEASURES, EntropyMethod, States
from pitchwire.arrays import Floats, Indices

RoundScore = tuple[int, str, str, int, int]
"""The round, the home and away teams, and their goals."""


class MeasureCurves:
    """The measures by round. A result changes two cells, in its round and the later ones.

    >>> curves = MeasureCurves(EntropyMethod())
    >>> curves.add(1, "Arsenal", "Leicester", 1, 1)
    >>> curves.values[0, :2].round(4)
    array([0.6931, 0.6931])
    """

    def __init__(
        self, method: EntropyMethod, teams: Iterable[str] = (), scores: Sequence[RoundScore] = ()
    ) -> None:
        """Start from `scores` between `teams`. Others may be added later."""
        self.method = method
        self._team_indices = {team: index for index, team in enumerate(sorted(teams))}
        self.states = self._build_states(scores)
        self.values = compute_measures(self.states, method)
        """Rounds × MEASURES; NaN until the first goal."""
        self._total_goals = int(self.states[-1].sum())
        self._powers = _build_power_table(2048, method.alpha)
        self._constants = (float(method.alpha), method.shift, method.scale)

    @property
    def team_count(self) -> int:
        return len(self._team_indices)

    def add(self, round: int, home: str, away: str, home_goals: int, away_goals: int) -> None:
        """Add a score to `round` and all later rounds. To remove one, add its negative."""
        if home not in self._team_indices or away not in self._team_indices:
            self._insert_team(home)
            self._insert_team(away)
        if round > len(self.values):
            self._extend_to_round(round)
        self._total_goals += home_goals + away_goals
        if self._total_goals >= len(self._powers):
            self._powers = _build_power_table(2 * self._total_goals, self.method.alpha)
        cells = self._to_cells(home, away, home_goals, away_goals)
        _apply_score(self.states, self.values, self._powers, *self._constants, round - 1, *cells)

    def _to_cells(
        self, home: str, away: str, home_goals: int, away_goals: int
    ) -> tuple[int, int, int, int]:
        """Return i, j, and the goals to add to cell (i, j) and to cell (j, i)."""
        if self.method.cells == "fixture":
            return self._team_indices[home], self._team_indices[away], home_goals + away_goals, 0
        return self._team_indices[home], self._team_indices[away], home_goals, away_goals

    def _build_states(self, scores: Sequence[RoundScore]) -> States:
        rows = [(score[0] - 1, *self._to_cells(*score[1:])) for score in scores]
        rounds, i, j, goals_ij, goals_ji = np.array(rows, np.int64).reshape(-1, 5).T
        goals = np.zeros((rounds.max(initial=0) + 1, self.team_count, self.team_count), np.int64)
        np.add.at(goals, (rounds, i, j), goals_ij)
        np.add.at(goals, (rounds, j, i), goals_ji)
        return goals.cumsum(axis=0)

    def _insert_team(self, team: str) -> None:
        """Insert `team` in name order, so that summation order is independent of arrival."""
        if team not in self._team_indices:
            position = bisect(list(self._team_indices), team)
            self.states = np.ascontiguousarray(
                np.insert(np.insert(self.states, position, 0, axis=1), position, 0, axis=2)
            )
            self._team_indices = {
                name: index for index, name in enumerate(sorted([*self._team_indices, team]))
            }

    def _extend_to_round(self, round: int) -> None:
        source_rounds = np.minimum(np.arange(round), len(self.values) - 1)
        self.states = self.states[source_rounds]
        self.values = self.values[source_rounds]


def compute_measures(states: States, method: EntropyMethod) -> Floats:
    """Return rounds × MEASURES for `states`."""
    values = np.empty((len(states), len(MEASURES)))
    powers = _build_power_table(int(states.sum(axis=(1, 2)).max(initial=0)) + 1, method.alpha)
    for state, out in zip(states, values, strict=True):
        _measure_state(state, powers, float(method.alpha), method.shift, method.scale, out)
    return values


def measure_runs(
    pairs: Indices,
    goals: Indices,
    steps: Indices,
    team_count: int,
    step_count: int,
    method: EntropyMethod,
) -> Floats:
    """Return runs × steps × MEASURES. Each match of `goals` counts from its `steps` entry on."""
    if method.cells == "fixture":
        goals = np.stack([goals.sum(axis=1), np.zeros_like(goals[:, 0])], axis=1)
    order = np.argsort(steps, kind="stable")
    stops = np.searchsorted(steps[order], np.arange(step_count), "right")
    powers = _build_power_table(int(goals.sum(axis=(0, 1)).max()) + 1, method.alpha)
    values = np.empty((goals.shape[2], step_count, len(MEASURES)))
    constants = float(method.alpha), method.shift, method.scale
    _accumulate_runs(pairs[order], goals[order], stops, team_count, powers, *constants, values)
    return values


def _build_power_table(size: int, alpha: float) -> Floats:
    """Return ln n, n^(1−α) and n^α for each goal count n below `size`; all 0 for n = 0."""
    counts = np.arange(1.0, size)
    table = np.zeros((size, 3))
    table[1:] = np.column_stack([np.log(counts), counts ** (1 - alpha), counts**alpha])
    return table


@njit(cache=True)
def _apply_score(
    states: States,
    values: Floats,
    powers: Floats,
    alpha: float,
    shift: float,
    scale: float,
    first_round: int,
    home: int,
    away: int,
    home_goals: int,
    away_goals: int,
) -> None:
    for index in range(first_round, len(states)):
        states[index, home, away] += home_goals
        states[index, away, home] += away_goals
        _measure_state(states[index], powers, alpha, shift, scale, values[index])


@njit(cache=True)
def _accumulate_runs(
    pairs: Indices,
    goals: Indices,
    stops: Indices,
    team_count: int,
    powers: Floats,
    alpha: float,
    shift: float,
    scale: float,
    values: Floats,
) -> None:
    for run in range(len(values)):
        state = np.zeros((team_count, team_count), np.int64)
        start = 0
        for step, stop in enumerate(stops):
            for match in range(start, stop):
                state[pairs[match, 0], pairs[match, 1]] += goals[match, 0, run]
                state[pairs[match, 1], pairs[match, 0]] += goals[match, 1, run]
            _measure_state(state, powers, alpha, shift, scale, values[run, step])
            start = stop


@njit(cache=True)
def _measure_state(
    state: States, powers: Floats, alpha: float, shift: float, scale: float, out: Floats
) -> None:
    """Write the four measures of `state` to `out`.

    With p = a / N, q = p / (p_i p_j) and k = ψ(1) − ψ(1 − α):

        S_α = −Σ p^(1−α) (ln p + k) / Γ(α + 1)
        MI_α = Σ p q^(−α) (ln q + k) / Γ(α + 1)

    N is factored out of the sums, which leaves only powers of integers to look up in `powers`.
    """
    rows, columns = np.zeros((2, len(state)), np.int64)
    for i in range(len(state)):
        for j in range(len(state)):
            rows[i] += state[i, j]
            columns[j] += state[i, j]
    total = rows.sum()
    if total == 0:
        out[:] = np.nan
        return
    ln_total = log(total)
    entropy = information = fractional_entropy = fractional_information = 0.0
    for i in range(len(state)):
        ln_row = powers[rows[i], 0]
        row_weight = powers[rows[i], 2]
        for j in range(len(state)):
            goals = np.uint64(state[i, j])
            column = np.uint64(columns[j])
            ln_p = powers[goals, 0] - ln_total
            weight = powers[goals, 1]
            ln_q = powers[goals, 0] - ln_row + ln_total - powers[column, 0]
            entropy -= state[i, j] * ln_p
            information += state[i, j] * ln_q
            fractional_entropy -= weight * (ln_p + shift)
            fractional_information += weight * row_weight * powers[column, 2] * (ln_q + shift)
    out[0] = entropy / total
    out[1] = information / total
    out[2] = fractional_entropy / (total ** (1 - alpha) * scale)
    out[3] = fractional_information / (total ** (1 + alpha) * scale)
