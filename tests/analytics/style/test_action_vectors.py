from math import nan, pi

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import multivariate_normal, vonmises

from pitchwire.analytics.style.action_types import KINDS
from pitchwire.analytics.style.action_vectors import PrototypeScorer
from pitchwire.analytics.style.parameters import MAX_CONCENTRATION, Direction, Location
from pitchwire.processors.model import load_model

STYLE = load_model().style


def score_with_scipy(kind, x, y, angle):
    locations = STYLE.mixtures[kind]
    responsibilities = []
    location_logs = [
        np.log(component.weight)
        + multivariate_normal.logpdf(
            [x, y],
            [component.x, component.y],
            [[component.xx, component.xy], [component.xy, component.yy]],
        )
        for component in locations
    ]
    for share, location in zip(softmax(location_logs), locations, strict=True):
        direction_logs = [
            np.log(direction.weight)
            + vonmises.logpdf(angle, direction.concentration, direction.angle)
            for direction in location.directions
        ]
        responsibilities += list(share * softmax(direction_logs or [0]))
    vector = np.zeros(len(STYLE.prototypes))
    vector[[prototype.id for prototype in STYLE.prototypes if prototype.type == kind]] = (
        responsibilities
    )
    return vector


@pytest.mark.parametrize("kind", KINDS)
def test_scoring_agrees_with_scipy(kind):
    for x, y, angle in np.random.default_rng(1).uniform([0, 0, -pi], [105, 68, pi], (12, 3)):
        actual = STYLE.scorer.score_action(kind, x, y, angle)
        assert actual == pytest.approx(score_with_scipy(kind, x, y, angle), abs=1e-7)


@given(
    st.sampled_from(list(KINDS)),
    st.just(nan) | st.floats(0, 105),
    st.just(nan) | st.floats(0, 68),
    st.just(nan) | st.floats(-pi, pi),
)
@example("corner", 0.0, 34.0, pi)
def test_action_vector_sums_to_one(kind, x, y, angle):
    vector = STYLE.scorer.score_action(kind, x, y, angle)
    assert vector.min() >= 0
    assert vector.sum() == pytest.approx(1)


def test_scoring_uses_priors_for_missing_coordinates():
    passes = STYLE.mixtures["pass"]
    priors = [
        location.weight * direction.weight
        for location in passes
        for direction in location.directions
    ]
    assert STYLE.scorer.score_action("pass", nan, nan)[: len(priors)] == pytest.approx(
        priors, abs=1e-5
    )


def test_scoring_does_not_underflow_far_from_narrow_prototypes():
    directions = tuple(Direction(0.5, angle, MAX_CONCENTRATION) for angle in (-0.01, 0.01))
    narrow_mixture = (Location(1, 0, 0, 0.01, 0, 0.01, directions),)
    vector = PrototypeScorer(dict.fromkeys(KINDS, narrow_mixture)).score_action(
        "pass", 105.0, 68.0, pi
    )
    assert vector[:2] == pytest.approx([0.5, 0.5])


def test_prototype_names_are_unique():
    names = [prototype.name for prototype in STYLE.prototypes]
    assert len(set(names)) == len(names) == STYLE.scorer.prototype_count


def test_prototype_name_matches_geometry():
    vector = STYLE.scorer.score_action("cross", 98.0, 60.0, -pi / 2)
    assert STYLE.prototypes[vector.argmax()].name.startswith("rightward cross from the left")
