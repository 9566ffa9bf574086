from math import pi

import numpy as np
import pytest

from pitchwire.analytics.style.action_types import KIND_CODES, KINDS
from pitchwire.analytics.style.atoms import ATOM_DTYPE
from pitchwire.analytics.style.mixtures import fit_directions, fit_locations
from pitchwire.analytics.style.prototype_discovery import (
    discover_prototypes,
    prepare_training_locations,
)

GAUSSIAN_COMPONENTS = [
    (0.5, (20, 15), [[40, 15], [15, 20]]),
    (0.3, (45, 35), [[90, -20], [-20, 60]]),
    (0.2, (90, 60), [[9, 0], [0, 2]]),
]


@pytest.fixture
def rng():
    return np.random.default_rng(4)


def compute_angular_distance(angle, other_angle):
    return abs(np.angle(np.exp(1j * (angle - other_angle))))


def test_bic_recovers_a_gaussian_mixture(rng):
    samples = [
        rng.multivariate_normal(mean, covariance, int(40_000 * weight))
        for weight, mean, covariance in GAUSSIAN_COMPONENTS
    ]
    components = fit_locations(*np.vstack(samples).T, range(1, 9), rng)
    for component, (weight, mean, covariance) in zip(
        sorted(components, key=lambda component: component.x), GAUSSIAN_COMPONENTS, strict=True
    ):
        assert component.weight == pytest.approx(weight, abs=0.01)
        assert (component.x, component.y) == pytest.approx(mean, abs=0.3)
        assert (component.xx, component.xy, component.yy) == pytest.approx(
            np.ravel(covariance)[[0, 1, 3]], rel=0.06, abs=0.2
        )


def test_bic_recovers_directions_that_straddle_180_degrees(rng):
    angles = np.concatenate([rng.vonmises(pi, 8, 12_000), rng.vonmises(0.7, 20, 8_000)])
    components = fit_directions(angles, np.ones(len(angles)), range(1, 7), rng)
    sideways, backward = sorted(components, key=lambda component: component.weight)
    assert compute_angular_distance(backward.angle, pi) < 0.02
    assert compute_angular_distance(sideways.angle, 0.7) < 0.02
    assert backward.weight == pytest.approx(0.6, abs=0.01)
    assert (backward.concentration, sideways.concentration) == pytest.approx((8, 20), rel=0.05)


def test_direction_priors_use_sample_weights(rng):
    angles = np.concatenate([rng.vonmises(-2, 10, 5000), rng.vonmises(1, 10, 5000)])
    components = fit_directions(angles, np.repeat([0.2, 0.8], 5000), range(1, 7), rng)
    assert [component.weight for component in components] == pytest.approx([0.2, 0.8], abs=0.01)


def make_pass_atoms(x, y, angle):
    atoms = np.zeros(len(x), ATOM_DTYPE)
    atoms["kind"] = KIND_CODES["pass"]
    atoms["x"] = x
    atoms["y"] = y
    atoms["cos"] = np.cos(angle)
    atoms["sin"] = np.sin(angle)
    return atoms


def test_directions_are_fitted_per_location(rng):
    x, y = rng.normal([[25] * 3000 + [80] * 3000, [34] * 6000], 5)
    angle = rng.vonmises(np.repeat([0, pi], 3000), 6)
    mixtures = dict(discover_prototypes(make_pass_atoms(x, y, angle), seed=0))
    (forward,), (backward,) = (location.directions for location in mixtures["pass"])
    assert (
        max(
            compute_angular_distance(forward.angle, 0), compute_angular_distance(backward.angle, pi)
        )
        < 0.03
    )
    assert all(len(mixtures[kind]) == 1 for kind in KINDS if kind != "pass")


def test_identical_actions_give_one_prototype():
    (location,) = dict(
        discover_prototypes(make_pass_atoms(*np.tile([[52.5], [34], [0]], 500)), seed=0)
    )["pass"]
    assert (location.x, location.y, len(location.directions)) == pytest.approx(
        (52.5, 34, 1), abs=0.2
    )


def test_training_drops_an_outlier(rng):
    x = np.append(rng.normal(100, 2, 999), 10)
    inliers, _, _ = prepare_training_locations(make_pass_atoms(x, np.full(1000, 34), x), rng)
    assert inliers["x"].tolist() == x[:-1].tolist()
