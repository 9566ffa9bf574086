from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import curve_fit
from scipy.spatial.distance import cdist, jensenshannon
from scipy.special import digamma

from pitchwire.analytics.league.curves import MeasureCurves, compute_measures
from pitchwire.analytics.league.measures import EntropyMethod, compute_divergences
from pitchwire.analytics.league.scaling import compute_stable_map, embed_rounds
from pitchwire.analytics.league.trend import Trend, fit_trend
from pitchwire.errors import PitchwireError
from tests.support.leagues import compute_reference_entropy, compute_reference_measures

alphas = st.floats(0, 0.999)


def make_goal_matrices(rounds, teams=12, seed=0):
    goals = np.random.default_rng(seed).poisson(1.4 / teams, (rounds, teams, teams))
    return (goals * (1 - np.eye(teams, dtype=int))).cumsum(axis=0)


@given(alphas)
def test_shift_equals_digamma_difference(alpha):
    assert EntropyMethod(alpha).shift == pytest.approx(digamma(1) - digamma(1 - alpha), abs=1e-11)


@pytest.mark.parametrize("alpha", [-0.1, 1, float("nan")])
def test_method_rejects_alpha_out_of_range(alpha):
    with pytest.raises(PitchwireError, match="alpha must be"):
        EntropyMethod(alpha)


@given(alphas, st.integers(0, 99))
def test_measures_match_reference_formulas(alpha, seed):
    goals = make_goal_matrices(6, seed=seed)
    expected = np.array([compute_reference_measures(state, alpha) for state in goals])
    assert compute_measures(goals, EntropyMethod(alpha)) == pytest.approx(
        expected, rel=1e-9, abs=1e-9
    )


def test_curves_handle_counts_beyond_power_table():
    curves = MeasureCurves(EntropyMethod())
    for _ in range(30):
        curves.add(1, "A", "B", 200, 100)
    assert curves.values[0] == pytest.approx(
        compute_reference_measures(np.array([[0, 2], [1, 0]]), 0.5)
    )


def test_divergence_at_alpha_zero_equals_squared_scipy_distance():
    goals = make_goal_matrices(9)
    flat = goals.reshape(9, -1)
    expected = np.array([[jensenshannon(p, q) ** 2 for q in flat] for p in flat])
    for actual in compute_divergences(goals, EntropyMethod(0)):
        assert actual == pytest.approx(expected, abs=1e-12)


@given(alphas)
def test_fractional_divergence_matches_reference_formula(alpha):
    goals = make_goal_matrices(4)
    actual = compute_divergences(goals, EntropyMethod(alpha))[1]
    for (i, p), (j, q) in combinations(enumerate(g / g.sum() for g in goals), 2):
        expected = (
            compute_reference_entropy((p + q) / 2, alpha)
            - (compute_reference_entropy(p, alpha) + compute_reference_entropy(q, alpha)) / 2
        )
        assert actual[i, j] == actual[j, i] == pytest.approx(expected, rel=1e-9, abs=1e-9)


@pytest.mark.parametrize("column", range(4))
def test_trend_matches_scipy_least_squares(column):
    rounds = np.arange(1.0, 23)
    values = compute_measures(make_goal_matrices(22), EntropyMethod())[:, column]
    expected = curve_fit(lambda r, a, b, c: a * b**r * r**c, rounds, values, [values[0], 1, 0])[0]
    assert fit_trend(rounds, values)[:3] == pytest.approx(expected, rel=1e-3)


@given(st.lists(st.floats(-1e4, 1e4), min_size=4, max_size=12))
def test_trend_is_finite_or_none_for_any_curve(values):
    trend = fit_trend(np.arange(1.0, len(values) + 1), np.array(values))
    assert trend is None or (np.isfinite(trend).all() and trend.r_squared <= 1)


def test_trend_is_none_for_short_or_constant_curve():
    assert fit_trend(np.arange(1.0, 4), np.array([1.0, 2, 4])) is None
    assert fit_trend(np.arange(1.0, 7), np.ones(6)) is None


def test_trend_value_is_none_on_overflow():
    assert Trend(1, 1e9, 0, 1).evaluate(np.array([1.0, 200])) == [1e9, None]


def test_map_is_none_for_zero_distances():
    assert compute_stable_map(np.zeros((3, 3))) is None


@pytest.mark.parametrize("count", [2, 3, 15])
def test_embedding_preserves_euclidean_distances(count):
    points = np.random.default_rng(1).normal(size=(count, 3))
    embedding = compute_stable_map(cdist(points, points))
    assert embedding.distances == pytest.approx(cdist(points, points), abs=1e-6)
    assert embedding.stress < 1e-6


def test_embedding_stress_matches_scikit_learn():
    from sklearn.manifold import smacof

    dissimilarities = compute_divergences(make_goal_matrices(22), EntropyMethod())[0]
    points, _ = smacof(dissimilarities, n_components=3, n_init=2, random_state=0, eps=1e-9)
    reference_stress = np.linalg.norm(cdist(points, points) - dissimilarities) / np.linalg.norm(
        dissimilarities
    )
    embedding = embed_rounds(dissimilarities, 3)
    assert embedding.stress == pytest.approx(
        np.linalg.norm(embedding.distances - dissimilarities) / np.linalg.norm(dissimilarities)
    )
    assert embedding.stress < 1.02 * reference_stress


def test_embedding_is_stable_between_rounds():
    dissimilarities = compute_divergences(make_goal_matrices(38, teams=20), EntropyMethod())[0]
    maps = [compute_stable_map(dissimilarities[:n, :n]).points for n in range(4, 39)]
    displacements = [
        np.linalg.norm(new[:-1] - old) / np.linalg.norm(old) for old, new in pairwise(maps)
    ]
    assert np.median(displacements) < 0.01
    assert max(displacements) < 0.3
