"""Attack and defence by a weighted Poisson likelihood (after Maher, 1982). This loads numba."""

from math import exp, sqrt

import numpy as np
from numba import njit

from pitchwire.arrays import Floats, Indices

_MAX_SWEEPS = 400
_CONVERGENCE_TOLERANCE = 1e-5


def fit_ratings(
    teams: Indices,
    venues: Indices,
    weights: Floats,
    goals: Floats,
    priors: Floats,
    prior_averages: Floats,
    prior_weight: float,
) -> tuple[Floats, Floats, Floats]:
    """Fit the model: goals = venue average × the side's attack × the opponent's defence.

    `teams`, `venues` and `goals` are matches × sides. `goals` is already multiplied by `weights`,
    and a venue is 0 at home, 1 away and 2 on neutral ground. Quality is half of log(attack /
    defence), and openness half of log(attack × defence). `priors` has each team's prior means of
    those two, then their precisions.

    Returns the teams' quality and openness, the precisions of those, and the venues' averages.
    """
    ratings = priors[:, :2].copy()
    precisions = priors[:, 2:].copy()
    factors = np.exp([ratings[:, 1] + ratings[:, 0], ratings[:, 1] - ratings[:, 0]])
    averages = np.array([*prior_averages, sqrt(prior_averages[0] * prior_averages[1])])
    appearances = np.argsort(teams.ravel(), kind="stable")
    starts = np.searchsorted(teams.ravel()[appearances], np.arange(len(priors) + 1))
    _run_coordinate_ascent(
        (teams, venues, weights, goals, appearances, starts),
        (priors, prior_averages, prior_weight),
        (ratings, precisions, factors[0], factors[1], averages),
    )
    return ratings, precisions, averages


@njit(cache=True, nogil=True)
def _run_coordinate_ascent(
    matches: tuple[Indices, Indices, Floats, Floats, Indices, Indices],
    prior_parameters: tuple[Floats, Floats, float],
    fitted: tuple[Floats, Floats, Floats, Floats, Floats],
) -> None:
    """Update `fitted` in place, one team at a time, so that a large cup needs no matrix."""
    teams, venues, weights, goals, appearances, starts = matches
    priors, prior_averages, prior_weight = prior_parameters
    ratings, precisions, attack, defence, averages = fitted
    for _ in range(_MAX_SWEEPS):
        max_step = 0.0
        for team in range(len(priors)):
            scored = conceded = expected_scored = expected_conceded = 0.0
            for appearance in appearances[starts[team] : starts[team + 1]]:
                match = appearance >> 1
                side = appearance & 1
                opponent = teams[match, 1 - side]
                weight = weights[match]
                scored += goals[match, side]
                conceded += goals[match, 1 - side]
                expected_scored += weight * averages[venues[match, side]] * defence[opponent]
                expected_conceded += weight * averages[venues[match, 1 - side]] * attack[opponent]
            expected_scored = expected_scored * attack[team]
            expected_conceded = expected_conceded * defence[team]
            # One step of Newton's method in the team's two parameters.
            scored_residual = scored - expected_scored
            conceded_residual = conceded - expected_conceded
            x = (
                scored_residual
                - conceded_residual
                - priors[team, 2] * (ratings[team, 0] - priors[team, 0])
            )
            y = (
                scored_residual
                + conceded_residual
                - priors[team, 3] * (ratings[team, 1] - priors[team, 1])
            )
            xx = precisions[team, 0] = expected_scored + expected_conceded + priors[team, 2]
            yy = precisions[team, 1] = expected_scored + expected_conceded + priors[team, 3]
            xy = expected_scored - expected_conceded
            for column, slope in enumerate((yy * x - xy * y, xx * y - xy * x)):
                step = min(max(slope / (xx * yy - xy * xy), -0.25), 0.25)
                ratings[team, column] += step
                max_step = max(max_step, abs(step))
            attack[team] = exp(ratings[team, 1] + ratings[team, 0])
            defence[team] = exp(ratings[team, 1] - ratings[team, 0])
        for side in range(2):
            observed = prior_weight * prior_averages[side]
            expected = prior_weight
            for match in range(len(teams)):
                if venues[match, side] == side:
                    observed += goals[match, side]
                    rate = attack[teams[match, side]] * defence[teams[match, 1 - side]]
                    expected += weights[match] * rate
            averages[side] = observed / expected
        averages[2] = sqrt(averages[0] * averages[1])
        if max_step < _CONVERGENCE_TOLERANCE:
            break
