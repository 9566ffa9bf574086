import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import expm
from scipy.stats import skellam

from pitchwire.analytics.odds.fitting import HalfTimeSample, fit_scoring, fit_timing
from pitchwire.analytics.pricing.chain import (
    compute_lead_probabilities,
    compute_poisson_probabilities,
    solve_rates,
    to_outcome_probabilities,
)
from pitchwire.analytics.pricing.margin import remove_margin_shin
from pitchwire.analytics.pricing.model import LEADS, MAX_LEAD, InPlayModel, Scoring
from pitchwire.errors import PitchwireError
from pitchwire.state.ledger import load_match
from tests.support.match_scenario import MatchScenario

LEAD_MULTIPLIERS = InPlayModel.load().scoring.build_lead_multipliers()
RATE = st.floats(0.2, 3.5)


@given(RATE, RATE)
def test_chain_without_lead_multipliers_is_independent_poisson(home, away):
    lead = skellam(home, away)
    expected = [lead.sf(0), lead.pmf(0), lead.cdf(-1)]
    assert compute_poisson_probabilities((home, away)) == pytest.approx(expected, abs=1e-7)


@given(RATE, RATE, st.integers(-4, 4))
def test_chain_equals_matrix_exponential_of_generator(home, away, lead):
    generator = np.diag(home * LEAD_MULTIPLIERS[:-1], 1) + np.diag(
        away * LEAD_MULTIPLIERS[::-1][1:], -1
    )
    generator -= np.diag(generator.sum(axis=1))
    probabilities = compute_lead_probabilities(
        np.array([[home, away]]), np.array([lead]), LEAD_MULTIPLIERS
    )[0]
    assert probabilities == pytest.approx(expm(generator)[lead + MAX_LEAD], abs=1e-10)


@given(RATE, RATE)
def test_rate_solver_inverts_outcome_probabilities(home, away):
    prior = to_outcome_probabilities(
        compute_lead_probabilities(np.array([[home, away]]), np.array([0]), LEAD_MULTIPLIERS)
    )
    assert solve_rates(prior, LEAD_MULTIPLIERS)[0] == pytest.approx([home, away], rel=1e-6)


@given(st.lists(st.floats(1.0001, 1e6), min_size=3, max_size=3))
def test_rate_solver_is_bounded_for_extreme_prices(prices):
    rates = solve_rates(remove_margin_shin([prices]), LEAD_MULTIPLIERS)
    assert ((rates > 0.019) & (rates < 8.01)).all()


def test_scoring_fit_recovers_simulated_lead_multipliers():
    true_scoring = Scoring((1.5, 1.1), 0.56, (1.1, 1.4, 0.8, 0.9))
    rng = np.random.default_rng(1)
    count = 6000
    multipliers = true_scoring.build_lead_multipliers()
    rates = rng.uniform(0.7, 2, (count, 2))
    goals = np.zeros((count, 2), np.int64)
    scores = []
    for steps in 220, 280:
        for _ in range(steps):
            leads = np.clip(goals - goals[:, ::-1], LEADS[0], LEADS[-1])
            goals += rng.random((count, 2)) < rates * multipliers[leads + MAX_LEAD] / 500
        scores.append(goals.copy())
    priors = to_outcome_probabilities(
        compute_lead_probabilities(rates, np.zeros(count, np.int64), multipliers)
    )
    fitted = fit_scoring(HalfTimeSample(priors, *scores))
    assert fitted.urges == pytest.approx(true_scoring.urges, abs=0.12)
    assert fitted.second_half == pytest.approx(0.56, abs=0.02)


def build_match_with_red_card():
    scenario = MatchScenario()
    ends = [
        scenario.make_clock(1, 47, ended=True),
        scenario.make_clock(2, 50, ended=True),
        scenario.make_result(0, 3),
    ]
    goals = [scenario.make_goal(2, minute, "away") for minute in (10, 20, 30)]
    return load_match([scenario.fixture, scenario.make_card(1, 0), *goals, *ends])


def test_timing_fit_recovers_added_time_and_red_card_effect():
    match = build_match_with_red_card()
    timing = fit_timing([match] * 200, Scoring((1, 1), 0.5, (1, 1, 1, 1)))
    assert [half.mean for half in timing.stoppage] == pytest.approx([2, 5])
    assert (timing.a_player_down, timing.a_player_up) == pytest.approx((2 / 202, 602 / 202))


def test_timing_fit_rejects_small_sample():
    match = build_match_with_red_card()
    with pytest.raises(PitchwireError, match=r"needs 20 complete matches.*have 1"):
        fit_timing([match], InPlayModel.load().scoring)


def test_inplay_model_round_trips(tmp_path):
    path = tmp_path / "model.json"
    InPlayModel.load().save(path)
    assert InPlayModel.load(path) == InPlayModel.load()


def test_inplay_model_rejects_other_version(tmp_path):
    path = tmp_path / "model.json"
    InPlayModel.load().save(path)
    path.write_text(path.read_text().replace('"v": 1', '"v": 2'))
    with pytest.raises(PitchwireError, match=r"model\.json: unsupported version 2 \(expected 1\)"):
        InPlayModel.load(path)
