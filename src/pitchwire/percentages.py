"""Rounding of the parts of one whole. `roundPercentages` in the pages' `format.js` mirrors it."""

from collections.abc import Sequence


def round_percentages(shares: Sequence[float], total: int = 100) -> list[int]:
    """Return `shares`, each from 0 to 1, as integer percentages that sum to `total`.

    Each is rounded down, and the largest remainders are then rounded up, the earliest first if
    they are equal. `total` must be the sum of `shares` in percent, rounded either way.

    >>> round_percentages([0.335, 0.333, 0.332]), round_percentages([0.125, 0.125], total=25)
    ([34, 33, 33], [13, 12])
    """
    percentages = [int(share * 100) for share in shares]
    by_remainder = sorted(
        range(len(shares)), key=lambda index: percentages[index] - shares[index] * 100
    )
    for index in by_remainder[: max(total - sum(percentages), 0)]:
        percentages[index] += 1
    return percentages
