import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pitchwire.analytics.pricing.margin import (
    compute_booksum,
    compute_entropy,
    remove_margin_proportionally,
    remove_margin_shin,
)

ANY_PRICES = st.lists(st.floats(1.0001, 1e6), min_size=3, max_size=3)


@given(st.lists(st.floats(0.2, 1), min_size=3, max_size=3), st.floats(1.001, 1.3))
def test_shin_matches_reference_package(weights, booksum):
    package = pytest.importorskip("shin", reason="shin has no wheels for this Python")
    prices = [sum(weights) / weight / booksum for weight in weights]
    expected = package.calculate_implied_probabilities(prices, max_iterations=10**6)
    assert remove_margin_shin(prices) == pytest.approx(expected, abs=1e-9)


@given(ANY_PRICES)
def test_margin_removal_gives_order_preserving_distribution(prices):
    for method in remove_margin_proportionally, remove_margin_shin:
        probabilities = method(prices)
        assert probabilities.sum() == pytest.approx(1, abs=1e-9)
        assert (probabilities > 0).all()
        assert probabilities[np.argmin(prices)] == pytest.approx(probabilities.max())
        assert 0 <= compute_entropy(probabilities) <= np.log2(3) + 1e-12


def test_shin_batch_equals_individual_quotes():
    prices = np.random.default_rng(0).uniform(1.5, 6, (2, 3000, 3))
    individual = [remove_margin_shin(triple) for triple in prices[1, ::100]]
    assert remove_margin_shin(prices)[1, ::100] == pytest.approx(np.array(individual), abs=1e-12)


def test_shin_leaves_fair_book_unchanged():
    assert compute_booksum([2, 4, 4]) == 1
    assert remove_margin_shin([2, 4, 4]) == pytest.approx([0.5, 0.25, 0.25])
