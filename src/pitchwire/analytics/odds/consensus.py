"""Bookmaker consensus by match, for both live markets and studies, and by team."""

from collections import defaultdict
from collections.abc import Iterable
from math import fsum

import numpy as np
from numpy.typing import NDArray

from pitchwire.analytics.odds.types import Consensus, TeamEntropy
from pitchwire.analytics.pricing.margin import MARGINS, Margin, compute_booksum, compute_entropy
from pitchwire.arrays import Floats, Indices

NO_QUOTES = Consensus()


def compute_quote_metrics(prices: Floats, margin: Margin) -> Floats:
    """Return three probabilities, the overround and the entropy for each row of `prices`."""
    fair = MARGINS[margin](prices)
    return np.column_stack([fair, compute_booksum(prices) - 1, compute_entropy(fair)])


def select_prematch_quotes(
    is_closing: NDArray[np.bool_], match_indices: Indices
) -> NDArray[np.bool_]:
    """Return a mask of each match's early quotes, or of its closing ones if it has no other.

    >>> select_prematch_quotes(np.array([False, True, True]), np.array([0, 0, 1])).tolist()
    [True, False, True]
    """
    has_early: NDArray[np.bool_] = np.bincount(match_indices, weights=~is_closing).astype(bool)
    return np.logical_not(is_closing & has_early[match_indices])


def aggregate_by_match(
    metrics: Floats, match_indices: Indices, match_count: int
) -> list[Consensus]:
    """Return each match's consensus, from rows of quote `metrics` and their `match_indices`."""
    counts = np.bincount(match_indices, minlength=match_count)
    sums = np.column_stack(
        [np.bincount(match_indices, column, match_count) for column in metrics.T]
    )
    means = sums / np.maximum(counts, 1)[:, None]
    rows = zip(counts.tolist(), means.tolist(), compute_entropy(means[:, :3]).tolist(), strict=True)
    return [
        Consensus(count, probabilities, overround, bits, max(entropy_of_mean - bits, 0.0))
        if count
        else NO_QUOTES
        for count, (*probabilities, overround, bits), entropy_of_mean in rows
    ]


def compute_mean_entropy(entropies: Iterable[float | None]) -> tuple[int, float | None]:
    """Return the count and mean of the non-null `entropies`; the mean of none is None.

    >>> compute_mean_entropy([1.5, None, 1.0]), compute_mean_entropy([None])
    ((2, 1.25), (0, None))
    """
    priced = [bits for bits in entropies if bits is not None]
    return len(priced), fsum(priced) / len(priced) if priced else None


def aggregate_by_team(matches: Iterable[tuple[str, str, float | None]]) -> list[TeamEntropy]:
    """Return a row per team from (home, away, entropy) `matches`, least predictable first."""
    entropies = defaultdict(list)
    for home, away, bits in matches:
        entropies[home].append(bits)
        entropies[away].append(bits)
    rows = [
        TeamEntropy(team, len(team_entropies), *compute_mean_entropy(team_entropies))
        for team, team_entropies in entropies.items()
    ]
    # Rounded, so that equal means sort by name whatever their last digit.
    return sorted(rows, key=lambda row: (-round(row.entropy or 0, 10), row.team))
