"""Minimum-cost pairing of two sequences."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

LeftT = TypeVar("LeftT")
RightT = TypeVar("RightT")

_FORBIDDEN_COST = 1e9
"""Greater than any sum of other costs, so the assignment has as many pairs as possible."""


def pair_by_cost(
    left: Sequence[LeftT],
    right: Sequence[RightT],
    compute_cost: Callable[[LeftT, RightT], float | None],
) -> list[tuple[LeftT, RightT]]:
    """Return as many pairs as possible, at the lowest total cost, in the order of `left`.

    `compute_cost` returns None for two items that must not be paired.

    >>> pair_by_cost([1, 4], [3, 9], lambda a, b: abs(a - b) if abs(a - b) <= 5 else None)
    [(1, 3), (4, 9)]
    """
    if not (left and right):
        return []
    # Imported here because it is slow to load, and a match with one source returns above.
    from scipy.optimize import linear_sum_assignment

    costs = np.array([[compute_cost(first, second) for second in right] for first in left], float)
    rows, columns = linear_sum_assignment(np.nan_to_num(costs, nan=_FORBIDDEN_COST))
    return [
        (left[row], right[column])
        for row, column in zip(rows, columns, strict=True)
        if not np.isnan(costs[row, column])
    ]
