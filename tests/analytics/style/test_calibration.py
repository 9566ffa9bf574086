import numpy as np
import pytest

from pitchwire.analytics.stepwise import run_to_completion
from pitchwire.analytics.style.calibration import (
    DeviationRegression,
    Deviations,
    SpanCalibration,
    compute_evidence,
)
from pitchwire.analytics.style.contrasts import fit_contrasts
from pitchwire.analytics.style.similarity import PlayerSimilarity
from pitchwire.processors.model import load_model

BASELINE_SHARES = np.full(60, 1 / 60)


def simulate_deviations(rng, concentration, count=3000):
    """Simulate matches of 30 to 1,500 actions whose true shares vary around the baseline."""
    actions = np.geomspace(30, 1500, count).astype(int)
    vectors = rng.multinomial(actions, rng.dirichlet(BASELINE_SHARES * concentration, count))
    return measure_deviations(vectors * 1.0, 9e3, actions / 12)


def measure_deviations(vectors, baseline_actions, minutes):
    baseline = np.sqrt([BASELINE_SHARES]), np.empty((0, 60)), np.array([baseline_actions])
    actions, columns = Deviations.from_vectors(vectors[:, None], *baseline, minutes)
    return Deviations(actions[:, 0], columns[:, 0])


def test_percentiles_are_uniform_at_any_action_count():
    rng = np.random.default_rng(0)
    curve = SpanCalibration.fit(simulate_deviations(rng, 500).select_measurable(), 100)
    held_out = simulate_deviations(rng, 500)
    percentiles = curve.compute_percentiles(
        held_out, DeviationRegression.from_sums(100 * curve.evidence)
    )
    for part in np.split(percentiles, 3):
        assert np.mean(part > 95) == pytest.approx(0.05, abs=0.025)
        assert np.median(part) == pytest.approx(50, abs=6)


def test_provider_history_corrects_for_higher_noise():
    rng = np.random.default_rng(1)
    curve = SpanCalibration.fit(simulate_deviations(rng, 500).select_measurable(), 100)
    provider_evidence = compute_evidence(simulate_deviations(rng, 100).select_measurable())
    held_out = simulate_deviations(rng, 100)
    assert (
        np.mean(
            curve.compute_percentiles(held_out, DeviationRegression.from_sums(100 * curve.evidence))
            > 95
        )
        > 0.5
    )
    assert (
        np.mean(
            curve.compute_percentiles(
                held_out, DeviationRegression.from_sums(curve.evidence + provider_evidence)
            )
            > 95
        )
        < 0.08
    )


def test_percentile_is_nan_below_minimum_action_count():
    deviations = measure_deviations(BASELINE_SHARES * [[0], [14], [15]], 1.0, np.ones(3))
    curve = load_model().style.calibration.so_far
    assert np.isnan(
        curve.compute_percentiles(deviations, DeviationRegression.from_sums(curve.evidence))
    ).tolist() == [1, 1, 0]


def simulate_team_vectors():
    """Column 0 varies between the teams, and column 1 only within each team."""
    rng = np.random.default_rng(2)
    teams = [rng.poisson(50, (30, 20)).astype(float) for _ in range(10)]
    for index, matches in enumerate(teams):
        matches[:, 0] += 8 * index
        matches[:, 1] = rng.uniform(0, 200, 30)
    return teams


def test_first_contrast_captures_between_team_variance():
    teams = simulate_team_vectors()
    assert abs(fit_contrasts(teams, 20)[-1]).argmax() == 0


def test_contrasts_are_empty_for_three_teams():
    teams = simulate_team_vectors()
    assert fit_contrasts(teams[:3], 20).shape == (0, 20)


def test_similarity_identifies_players_in_held_out_matches():
    style = load_model().style
    rng = np.random.default_rng(3)
    profiles = rng.dirichlet(np.array(style.league) * 1500, 30)
    training_vectors = [rng.multinomial(60, profile, 10).astype(float) for profile in profiles]
    scores = run_to_completion(
        PlayerSimilarity.fit(style.mixtures, training_vectors)
    ).compute_scores(rng.multinomial(600, profiles).astype(float))
    assert np.mean(scores.argmax(axis=1) == np.arange(30)) > 0.9
