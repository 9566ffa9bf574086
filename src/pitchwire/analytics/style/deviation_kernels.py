"""The inner loops of style deviations. Importing this module loads numba.

A live minute has only a few vectors, for which numpy's calls would cost more than the arithmetic.
"""

from math import isnan, log, log2, nan, sqrt

import numpy as np
from numba import njit
from numpy.typing import NDArray

from pitchwire.arrays import Floats

_REORDERED_SUMS = {"reassoc"}
"""Lets the compiler vectorise a sum."""


@njit(cache=True, fastmath=_REORDERED_SUMS)
def _compute_dot_product(first: Floats, second: Floats) -> float:
    total = 0.0
    for index in range(len(first)):
        total += first[index] * second[index]
    return total


@njit(cache=True, fastmath=_REORDERED_SUMS)
def _fill_roots(vector: Floats, roots: Floats) -> float:
    """Fill `roots` with the square roots of `vector`, and return the sum of `vector`."""
    total = 0.0
    for index in range(len(vector)):
        total += vector[index]
        roots[index] = np.sqrt(vector[index])
    return total


@njit(cache=True)
def measure_deviations(
    vectors: Floats, centres: Floats, contrasts: Floats, baseline_actions: Floats, minutes: Floats
) -> tuple[Floats, Floats]:
    """Return the fields of `Deviations` for `vectors` (`minutes` × baselines × prototypes).

    `centres` are the square roots of the baselines' shares.
    """
    actions = np.empty(vectors.shape[:2])
    columns = np.empty((*vectors.shape[:2], 10))
    roots = np.empty(vectors.shape[2])
    centre_projections = np.empty(len(contrasts))
    for subject in range(len(centres)):
        sparsity = 500 / (500 + baseline_actions[subject])
        for axis in range(len(contrasts)):
            centre_projections[axis] = _compute_dot_product(centres[subject], contrasts[axis])
        for moment in range(len(vectors)):
            actions[moment, subject] = np.rint(_fill_roots(vectors[moment, subject], roots))
            clamped_actions = max(actions[moment, subject], 1)
            norm = sqrt(clamped_actions)
            distance = 1 - _compute_dot_product(roots, centres[subject]) / norm
            for axis in range(len(contrasts)):
                projection = _compute_dot_product(roots, contrasts[axis]) / norm
                distance += (projection - centre_projections[axis]) ** 2 / 2
            size = log2(clamped_actions / 200)
            stage = log2(min(max(minutes[moment], 5), 90) / 90)
            # Half-time bends the trend: a second half tends to even out the first.
            clock = stage, stage * size, max(stage, -1.0)
            terms = size, size**2, sparsity, sparsity**2, sparsity * size, *clock
            for index, value in enumerate((1.0, *terms, log(max(distance, 1e-9)))):
                columns[moment, subject, index] = value
    return actions, columns


@njit(cache=True)
def _interpolate(x: float, xs: Floats, ys: Floats) -> float:
    if x <= xs[0]:
        return float(ys[0])
    for index in range(1, len(xs)):
        if x < xs[index]:
            slope = (ys[index] - ys[index - 1]) / (xs[index] - xs[index - 1])
            return float(ys[index - 1] + slope * (x - xs[index - 1]))
    return nan if isnan(x) else float(ys[-1])


@njit(cache=True)
def standardise_residuals(
    columns: Floats, weights: Floats, knots: Floats, spread: Floats
) -> Floats:
    """Return the residual of each row of `columns`, divided by the `spread` at its size."""
    scores = np.empty(len(columns))
    for row in range(len(columns)):
        residual = _compute_dot_product(columns[row], weights)
        scores[row] = residual / _interpolate(columns[row, 1], knots, spread)
    return scores


@njit(cache=True)
def convert_to_percentiles(
    scores: Floats, actions: Floats, min_actions: int, quantiles: Floats, levels: Floats
) -> Floats:
    """Return the percentile of each of `scores`, at most 99.9; NaN under `min_actions`."""
    percentiles = np.full(len(scores), nan)
    for row in range(len(scores)):
        if actions[row] >= min_actions:
            percentiles[row] = min(_interpolate(scores[row], quantiles, levels), 99.9)
    return percentiles


@njit(cache=True)
def select_drivers(
    counts: Floats, baseline: Floats, scale: float,
    tendency: Floats, min_difference: float, max_count: int,
) -> tuple[NDArray[np.float64], float]:  # fmt: skip
    """Return the prototypes of `counts` furthest above and below `baseline` times `scale`.

    They are (above, below) × `max_count` × (index, count, baseline), strongest first, and then
    index -1. A `tendency` that is not empty ranks them by their agreement with it. The second
    value is the cosine between it and the difference of square roots, or NaN.
    """
    weights = np.empty(len(counts))
    for index in range(len(counts)):
        weights[index] = np.sqrt(counts[index]) - np.sqrt(baseline[index] * scale)
    cosine = nan
    if len(tendency):
        squares = _compute_dot_product(weights, weights) * _compute_dot_product(tendency, tendency)
        if squares:
            cosine = _compute_dot_product(weights, tendency) / sqrt(squares)
            for index in range(len(counts)):
                agreement = max(weights[index] * tendency[index], 0)
                weights[index] = agreement if weights[index] > 0 else -agreement
    selected = np.full((2, max_count, 3), -1.0)
    for rank in range(max_count):
        highest = lowest = -1
        for index in range(len(counts)):
            if abs(counts[index] - baseline[index] * scale) >= min_difference:
                if weights[index] > (weights[highest] if highest >= 0 else 0):
                    highest = index
                elif weights[index] < (weights[lowest] if lowest >= 0 else 0):
                    lowest = index
        for direction, index in enumerate((highest, lowest)):
            if index >= 0:
                weights[index] = 0
                selected[direction, rank, 0] = index
                selected[direction, rank, 1] = counts[index]
                selected[direction, rank, 2] = baseline[index] * scale
    return selected, cosine
