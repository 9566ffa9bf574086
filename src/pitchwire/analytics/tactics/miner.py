"""The best frequent sequential patterns, by branch and bound.

Long passing moves contain millions of frequent patterns, of which only the best are needed. So the
search grows prefixes as PrefixSpan does (Pei et al., 2001), and prunes a prefix whose upper bound
is below the scores of the best patterns so far.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numba import njit
from numpy.typing import NDArray

S = TypeVar("S", bound=Hashable)
_NONE = -1


class FrequentPattern(NamedTuple, Generic[S]):
    """A subsequence that many sequences contain."""

    steps: tuple[S, ...]
    support: int
    """How many sequences hold the steps in this order, with or without gaps."""
    score: float
    """Support × the sum of the steps' weights."""


def mine_patterns(
    sequences: Sequence[Sequence[Sequence[S]]],
    weight: Callable[[S], float],
    *,
    min_support: int,
    max_length: int,
    max_count: int,
) -> Iterator[FrequentPattern[S]]:
    """Return the `max_count` best patterns of 2 to `max_length` steps, lazily and best first.

    Each occurs in at least `min_support` of `sequences`. Each position in a sequence lists the
    steps that match it: for an itemset, its subsets.

    >>> patterns = mine_patterns(
    ...     [["a", "ab", "c"], ["b", "c"], ["c", "b"]],
    ...     len,
    ...     min_support=2,
    ...     max_length=3,
    ...     max_count=5,
    ... )
    >>> list(patterns)
    [FrequentPattern(steps=('b', 'c'), support=2, score=4.0)]
    """
    steps = _find_frequent_steps(sequences, min_support, weight)
    codes = {step: code for code, step in enumerate(steps)}
    # An empty position terminates each sequence.
    positions = [position for sequence in sequences for position in (*sequence, ())]
    matches = [
        (index, codes[step])
        for index, position in enumerate(positions)
        for step in position
        if step in codes
    ]
    next_positions = np.full((len(positions), len(steps)), _NONE, np.int32)
    index, code = np.array(matches, np.intp).reshape(-1, 2).T
    next_positions[index, code] = index + 1
    bounds = np.cumsum([0, *(len(sequence) + 1 for sequence in sequences)])
    weights = np.array([weight(step) for step in steps], np.float64)
    upper_bounds = _compute_upper_bounds(next_positions, bounds, weights, max_length)
    best_patterns, supports, scores = _search_patterns(
        next_positions, upper_bounds, bounds[:-1], weights, min_support, max_count
    )
    return (
        FrequentPattern(
            tuple(steps[code] for code in best_patterns[i].tolist() if code != _NONE),
            int(supports[i]),
            score,
        )
        for i in np.argsort(-scores, kind="stable").tolist()
        if (score := float(scores[i]))
    )


def _find_frequent_steps(
    sequences: Iterable[Sequence[Sequence[S]]], min_support: int, weight: Callable[[S], float]
) -> list[S]:
    """Return the frequent steps, best first, since an early good pattern prunes the most."""
    supports = Counter(
        step
        for sequence in sequences
        for step in dict.fromkeys(item for position in sequence for item in position)
    )
    steps = [step for step, count in supports.items() if count >= min_support and weight(step) > 0]
    return sorted(steps, key=lambda step: -supports[step] * weight(step))


@njit(cache=True)
def _compute_upper_bounds(
    next_positions: NDArray[np.int32],
    bounds: NDArray[np.int64],
    weights: NDArray[np.float64],
    max_length: int,
) -> NDArray[np.float64]:
    """Set `next_positions[p, s]` to the position after the first match of step s from p on.

    Returns, for each position p and count r, the maximum weight of r steps from p on.
    """
    upper_bounds = np.zeros((len(next_positions), max_length + 1))
    for sequence in range(len(bounds) - 1):
        for position in range(bounds[sequence + 1] - 2, bounds[sequence] - 1, -1):
            max_weight = 0.0
            for step in range(len(weights)):
                if next_positions[position, step] == _NONE:
                    next_positions[position, step] = next_positions[position + 1, step]
                else:
                    max_weight = max(max_weight, weights[step])
            for step_count in range(1, max_length + 1):
                bound_if_taken = max_weight + upper_bounds[position + 1, step_count - 1]
                upper_bounds[position, step_count] = max(
                    bound_if_taken, upper_bounds[position + 1, step_count]
                )
    return upper_bounds


@njit(cache=True)
def _search_patterns(
    next_positions: NDArray[np.int32],
    upper_bounds: NDArray[np.float64],
    starts: NDArray[np.int64],
    weights: NDArray[np.float64],
    min_support: int,
    max_count: int,
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]:
    """Search depth first. `positions[d]` is the projected database of the first d steps."""
    max_length = upper_bounds.shape[1] - 1
    best_patterns = np.full((max_count, max_length), _NONE)
    supports = np.zeros(max_count, np.int64)
    scores = np.zeros(max_count)
    positions = np.empty((max_length + 1, len(starts)), np.int64)
    prefix_supports = np.zeros(max_length + 1, np.int64)
    prefix = np.full(max_length, _NONE)
    sums = np.zeros(max_length + 1)
    positions[0] = starts
    prefix_supports[0] = len(starts)
    depth = 0
    worst_index = 0
    while depth >= 0:
        prefix[depth] += 1
        step = prefix[depth]
        if step == len(weights):
            prefix[depth] = _NONE
            depth -= 1
            continue
        support = 0
        max_gain = 0.0
        for index in range(prefix_supports[depth]):
            position = next_positions[positions[depth, index], step]
            if position != _NONE:
                positions[depth + 1, support] = position
                support += 1
                max_gain += upper_bounds[position, max_length - depth - 1]
        if support < min_support:
            continue
        prefix_supports[depth + 1] = support
        sums[depth + 1] = sums[depth] + weights[step]
        score = support * sums[depth + 1]
        if depth and score > scores[worst_index]:
            best_patterns[worst_index] = prefix
            supports[worst_index] = support
            scores[worst_index] = score
            worst_index = int(scores.argmin())
        if max_gain and score + max_gain > scores[worst_index]:
            depth += 1
    return best_patterns, supports, scores
