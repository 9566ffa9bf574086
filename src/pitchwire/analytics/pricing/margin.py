"""From decimal prices to probabilities and entropy. The last axis is home, draw, away."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from pitchwire.arrays import Floats

Margin = Literal["proportional", "shin"]

_BLOCK_SIZE = 4096
"""The number of quotes solved at once: small enough to fit the CPU cache."""
_MAX_STEPS = 60
_STEP_TOLERANCE = 1e-13


def _sum_outcomes(triples: Floats) -> Floats:
    """Sum the last axis: faster than `sum`, and bit-identical for any batch size."""
    total: Floats = triples[..., 0] + triples[..., 1] + triples[..., 2]
    return total


def compute_booksum(prices: ArrayLike) -> Floats:
    """Return the sum of the implied probabilities of `prices`: 1 plus the overround."""
    return _sum_outcomes(1 / np.asarray(prices, float))


def remove_margin_proportionally(prices: ArrayLike) -> Floats:
    """Return fair probabilities by normalizing the implied probabilities of `prices`.

    >>> remove_margin_proportionally([1.8, 3.6, 3.6]).round(6).tolist()
    [0.5, 0.25, 0.25]
    """
    implied: Floats = 1 / np.asarray(prices, float)
    implied /= _sum_outcomes(implied)[..., None]
    return implied


def remove_margin_shin(prices: ArrayLike) -> Floats:
    """Return fair probabilities from `prices`, removing more margin from long shots.

    Shin, Economic Journal 103 (1993). With implied probabilities π that sum to B, and a share z of
    insiders, p = (√(z² + 4(1 − z)π²/B) − z) / (2(1 − z)), and z makes the p sum to 1.

    >>> remove_margin_shin([1.8, 3.6, 3.6]).round(4).tolist()
    [0.5136, 0.2432, 0.2432]
    """
    triples = np.asarray(prices, float).reshape(-1, 3)
    fair = np.empty_like(triples)
    for start in range(0, len(triples), _BLOCK_SIZE):
        block = slice(start, start + _BLOCK_SIZE)
        fair[block] = _solve_shin(1 / np.ascontiguousarray(triples[block].T)).T
    return fair.reshape(np.shape(prices))


def _solve_shin(implied: Floats) -> Floats:
    """Run Newton's method on the convex Σ√(…) − z − 2: from 0 it finds the root below 1."""
    scaled_squares = 2 * implied**2 / implied.sum(axis=0)
    constant_term = scaled_squares * (2 - scaled_squares)
    insider_share = np.zeros(implied.shape[1])
    for _ in range(_MAX_STEPS):
        offset = insider_share - scaled_squares
        root = np.sqrt(offset * offset + constant_term)
        step = (root.sum(axis=0) - insider_share - 2) / ((offset / root).sum(axis=0) - 1)
        if not (np.abs(step) > _STEP_TOLERANCE).any():
            break
        insider_share -= step
    # Two forms of the formula above: each would lose a long shot's digits where the other is used.
    forms = (
        scaled_squares / (root + insider_share),
        (root - insider_share) / (2 - 2 * insider_share),
    )
    fair: Floats = np.where(insider_share > 0, *forms)
    return fair


MARGINS: dict[Margin, Callable[[ArrayLike], Floats]] = {
    "proportional": remove_margin_proportionally,
    "shin": remove_margin_shin,
}


def compute_entropy(probabilities: ArrayLike) -> Floats:
    """Return the Shannon entropy of `probabilities` in bits, from 0 to 1.585.

    >>> compute_entropy([[0.5, 0.25, 0.25], [1, 0, 0]]).tolist()
    [1.5, 0.0]
    """
    values = np.asarray(probabilities, float)
    return 0.0 - _sum_outcomes(values * np.log2(np.maximum(values, 1e-300)))
