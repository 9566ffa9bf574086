"""What is measured on a league's state: the teams × teams matrix of its goals so far."""

from dataclasses import dataclass
from functools import cached_property
from math import gamma
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from pitchwire.arrays import Floats
from pitchwire.errors import InvalidArgumentError

States = NDArray[np.int64]
"""Rounds × teams × teams: the goals from the first round up to each."""
Cells = Literal["scorer", "fixture"]

MEASURES = ("entropy", "mutual_information", "fractional_entropy", "fractional_mutual_information")
MAX_TEAMS = 64


@dataclass(frozen=True)
class EntropyMethod:
    """The two parameters that the paper leaves open."""

    alpha: float = 0.5
    """The fractional order, from 0 (Shannon's measures) up to but not including 1."""
    cells: Cells = "scorer"
    """What cell (i, j) adds up: i's goals against j, or all goals of i's home matches with j."""

    def __post_init__(self) -> None:
        if not 0 <= self.alpha < 1:
            raise InvalidArgumentError(f"alpha must be at least 0 and below 1, not {self.alpha}")
        if self.cells not in get_args(Cells):
            raise InvalidArgumentError(f"cells must be 'scorer' or 'fixture', not {self.cells!r}")

    @cached_property
    def shift(self) -> float:
        """ψ(1) − ψ(1 − α)."""
        from scipy.special import digamma  # A table alone need not wait for SciPy.

        return float(digamma(1) - digamma(1 - self.alpha))

    @property
    def scale(self) -> float:
        """Γ(α + 1)."""
        return gamma(self.alpha + 1)


def compute_divergences(states: States, method: EntropyMethod) -> Floats:
    """Return the Shannon and fractional Jensen-Shannon divergences among non-empty `states`.

    JSD_α(P, Q) = S_α((P + Q) / 2) − (S_α(P) + S_α(Q)) / 2
    """
    goals = states[:, states.any(axis=0)]
    shares = goals / goals.sum(axis=1, keepdims=True)
    entropies = _compute_entropies(shares, method)
    lower_triangle = np.zeros((2, len(states), len(states)))
    for row in range(1, len(states)):
        mixed = _compute_entropies((shares[:row] + shares[row]) / 2, method)
        lower_triangle[:, row, :row] = mixed - (entropies[:, :row] + entropies[:, row, None]) / 2
    return lower_triangle + lower_triangle.transpose(0, 2, 1)


def _compute_entropies(shares: Floats, method: EntropyMethod) -> Floats:
    """Return S and S_α = −Σ p^(1−α) (ln p + ψ(1) − ψ(1 − α)) / Γ(α + 1) of each row."""
    logs = np.log(np.where(shares > 0, shares, 1))
    weights = shares ** (1 - method.alpha)
    fractional = (weights * (logs + method.shift)).sum(axis=1) / method.scale
    return -np.array([(shares * logs).sum(axis=1), fractional])
