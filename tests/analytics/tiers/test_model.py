import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.mixture import GaussianMixture

from pitchwire.analytics.tiers.mixture_search import MixtureForm, search_mixtures
from pitchwire.analytics.tiers.model import TierModel, scale_standings
from pitchwire.errors import PitchwireError
from pitchwire.football.competition.standings import Standing

CENTRES = np.repeat([[85.0, 80], [50, 48], [22, 25]], 40, axis=0)
TEAMS = CENTRES + np.random.default_rng(0).normal(size=(120, 2)) @ [[4, 3], [0, 4]]


def make_standing(played, points, scored, deducted=0):
    results = *divmod(points + deducted, 3), 0, scored, 0, 0
    return Standing(1, "A", played, *results, points, deducted, False, 0, "League", None, None)


@pytest.fixture(scope="module")
def candidates():
    return {candidate.form: candidate for candidate in search_mixtures(TEAMS)}


@pytest.mark.parametrize(
    ("covariance_type", "is_full", "is_shared"),
    [("full", True, False), ("tied", True, True), ("diag", False, False)],
)
def test_tier_mixtures_match_scikit_learn(candidates, covariance_type, is_full, is_shared):
    reference = GaussianMixture(
        3, covariance_type=covariance_type, reg_covar=0.1, tol=1e-9, random_state=0
    ).fit(TEAMS)
    candidate = candidates[MixtureForm(3, is_full, is_shared, 0.1)]
    assert (candidate.aic, candidate.bic) == pytest.approx(
        (reference.aic(TEAMS), reference.bic(TEAMS))
    )
    model = TierModel(1, "", (), candidate.tiers)
    boundary_points = np.array([[67.0, 64], [36, 36]])
    expected = reference.predict_proba(boundary_points)[:, np.argsort(-reference.means_[:, 0])]
    assert model.predict_membership(*boundary_points.T) == pytest.approx(expected, abs=1e-4)


def test_mixture_search_recovers_generating_form(candidates):
    assert len(candidates) == 40
    assert min(candidates.values(), key=lambda candidate: candidate.bic).form[:3] == (3, True, True)


def test_shared_diagonal_covariance_equals_pooled_variance(candidates):
    pooled = TEAMS.reshape(3, 40, 2).var(axis=1).mean(axis=0) + 0.01
    for tier in candidates[MixtureForm(3, False, True, 0.01)].tiers:
        spread = tier.spread
        assert (spread.points, spread.goals, spread.both) == pytest.approx((*pooled, 0), rel=1e-3)


def test_single_team_tier_is_marked_collapsed():
    candidates = search_mixtures(np.array([*TEAMS[:20], [500, 500]]), [2])
    assert {candidate.collapsed for candidate in candidates} == {True}


def test_points_projection_does_not_scale_deductions():
    rows = [make_standing(4, 12 - 10, 10, deducted=10), make_standing(4, 2, 10)]
    assert scale_standings(rows, 38)[0].tolist() == [114 - 10, 19]


@given(st.integers(-200, 600), st.integers(0, 40_000))
def test_memberships_sum_to_one_for_extreme_inputs(points, scored):
    team = np.array([[points], [scored]], float)
    model = TierModel.load()
    (shares,) = model.predict_membership(*team)
    assert (shares.sum(), shares.argmax()) == pytest.approx((1, *model.predict_tier(*team)))


def test_tier_model_from_first_release_loads(tmp_path):
    legacy_fields = {"per_match": {"points": 1.5, "goals": 1.3, "both": 0.8}}
    path = tmp_path / "tiers.json"
    path.write_bytes(msgspec.json.encode(msgspec.to_builtins(TierModel.load()) | legacy_fields))
    assert TierModel.load(path) == TierModel.load()


def test_tier_model_round_trips(tmp_path):
    path = tmp_path / "tiers.json"
    TierModel.load().save(path)
    assert TierModel.load(path) == TierModel.load()


def test_tier_model_rejects_invalid_covariance(tmp_path):
    path = tmp_path / "tiers.json"
    TierModel.load().save(path)
    path.write_text(path.read_text().replace('"both": ', '"both": 999'))
    with pytest.raises(
        PitchwireError, match=r"tiers.json: corrupt, or not a tier model: .*positive definite"
    ):
        TierModel.load(path)


def test_huge_covariance_is_rejected_without_overflow(tmp_path):
    saved = msgspec.to_builtins(TierModel.load())
    saved["tiers"][0]["spread"]["both"] = 1e308
    (path := tmp_path / "tiers.json").write_bytes(msgspec.json.encode(saved))
    with pytest.raises(PitchwireError, match="corrupt"):
        TierModel.load(path)
