"""Gaussian and Von Mises mixtures by one EM, on binned data.

In both families the log density is linear in a few statistics of a point, so a bin can stand for
its points by their weight and mean statistics. The moments stay exact, and only responsibilities
are shared within a bin (Verbeek, Nunnink and Vlassis, 2006). An iteration is then two small
matrix products, whatever the number of actions.
"""

from collections.abc import Callable, Iterable
from math import log, pi
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import i0e, i1e

from pitchwire.analytics.style.parameters import MAX_CONCENTRATION, Direction, Location
from pitchwire.arrays import Floats

_CELL_SIZE = 1.5
"""Metres. The noise that training adds leaves no finer detail."""
_SECTOR_COUNT = 120
_VARIANCE_FLOOR = 0.05
_TOLERANCE = 1e-5
"""EM stops when an iteration gains less than this in log likelihood per action."""
_MAX_ITERATIONS = 500
_MAX_TRIALS_WITHOUT_GAIN = 4
"""The search for a component count stops after this many counts with no better BIC."""


class Bins(NamedTuple):
    """Points gathered into cells, each with its weight and mean statistics."""

    weights: Floats
    statistics: Floats
    """Statistics × bins. The first row is 1, and the next two place the bin in a plane."""

    @classmethod
    def from_points(cls, index: Floats, statistics: list[Floats], weights: Floats) -> "Bins":
        """Aggregate the `statistics` and `weights` of points by their bin `index`."""
        bins = index.astype(np.intp)
        totals = np.bincount(bins, weights)
        is_occupied = totals > 1e-9
        sums = np.array([totals, *(np.bincount(bins, weights * row) for row in statistics)])
        return cls(sums[0, is_occupied], sums[:, is_occupied] / totals[is_occupied])


class DistributionFamily(NamedTuple):
    """What EM needs to know of Gaussians, or of Von Mises distributions."""

    to_natural_parameters: Callable[[Floats], Floats]
    """From components' mean statistics to the coefficients of their log densities."""
    parameter_count: int
    """Free parameters of a component, apart from its weight."""


class Mixture(NamedTuple):
    """The result of one run of EM."""

    weights: Floats
    moments: Floats
    """Statistics × components."""
    log_likelihood: float
    """A tight lower bound on the log likelihood of all the data."""


def fit_locations(x: Floats, y: Floats, counts: range, rng: Generator) -> list[Location]:
    """Fit full-covariance Gaussian mixtures to (`x`, `y`); return the best of `counts` by BIC."""
    column = (x - x.min()) // _CELL_SIZE
    row = (y - y.min()) // _CELL_SIZE
    cells = column * (row.max() + 1) + row
    bins = Bins.from_points(cells, [x, y, x * x, x * y, y * y], np.ones(len(x)))
    best = _select_mixture(bins, DistributionFamily(_compute_gaussian_coefficients, 5), counts, rng)
    components = zip(best.weights, *_estimate_gaussian_parameters(best.moments), strict=True)
    return [Location(*_round_for_storage(component)) for component in components]


def fit_directions(
    angles: Floats, weights: Floats, counts: range, rng: Generator
) -> list[Direction]:
    """Fit Von Mises mixtures to `angles` with `weights`; return the best of `counts` by BIC."""
    sectors = (angles + pi) * (_SECTOR_COUNT / (2 * pi))
    bins = Bins.from_points(sectors, [np.cos(angles), np.sin(angles)], weights)
    best = _select_mixture(
        bins, DistributionFamily(_compute_von_mises_coefficients, 2), counts, rng
    )
    components = zip(best.weights, *_estimate_von_mises_parameters(best.moments), strict=True)
    return sorted(
        (Direction(*_round_for_storage(component)) for component in components),
        key=lambda direction: direction.angle,
    )


def _round_for_storage(values: Iterable[float]) -> list[Any]:
    return [float(f"{value:.6g}") for value in values]


def _select_mixture(
    bins: Bins, family: DistributionFamily, counts: range, rng: Generator
) -> Mixture:
    trials: list[tuple[float, Mixture]] = []
    for count in counts:
        mixture = _run_em(bins, family, _initialize_responsibilities(bins, count, rng))
        free_parameters = len(mixture.weights) * (family.parameter_count + 1) - 1
        trials.append(
            (free_parameters * log(bins.weights.sum()) - 2 * mixture.log_likelihood, mixture)
        )
        best = min(range(len(trials)), key=lambda index: trials[index][0])
        if len(trials) - best > _MAX_TRIALS_WITHOUT_GAIN:
            break
    return trials[best][1]


def _initialize_responsibilities(bins: Bins, count: int, rng: Generator) -> Floats:
    """Return components × bins by k-means++ (Arthur and Vassilvitskii, 2007)."""
    _, u, v, *_ = bins.statistics
    sampling_weights = bins.weights
    nearest = np.full(len(u), np.inf)
    assignments = np.zeros(len(u), np.intp)
    for component in range(count):
        cumulative = sampling_weights.cumsum()
        seed = cumulative.searchsorted(rng.random() * cumulative[-1])
        distance = (u - u[seed]) ** 2 + (v - v[seed]) ** 2
        assignments[distance < nearest] = component
        nearest = np.minimum(nearest, distance)
        sampling_weights = bins.weights * nearest
    return np.eye(count)[:, assignments]


def _run_em(bins: Bins, family: DistributionFamily, responsibilities: Floats) -> Mixture:
    total = bins.weights.sum()
    previous_likelihood = -np.inf
    scale = bins.weights
    for _ in range(_MAX_ITERATIONS):
        sums = (bins.statistics * scale) @ responsibilities.T
        # A component that has lost nearly all its actions would collapse on to a point.
        sums = sums[:, sums[0] >= min(2, sums[0].max())]
        weights = sums[0] / sums[0].sum()
        moments = sums / sums[0]
        coefficients = family.to_natural_parameters(moments)
        coefficients[0] += np.log(weights)
        logs = coefficients.T @ bins.statistics
        logs -= (peak := logs.max(axis=0))
        # Left unnormalised, with `scale` making up for it. The clip keeps exp on its fast path.
        responsibilities = np.exp(np.maximum(logs, -60, out=logs), out=logs)
        density = responsibilities.sum(axis=0)
        scale = bins.weights / density
        likelihood = bins.weights @ (peak + np.log(density))
        if abs(likelihood - previous_likelihood) < _TOLERANCE * total:
            break
        previous_likelihood = likelihood
    return Mixture(weights, moments, float(likelihood))


def _estimate_gaussian_parameters(moments: Floats) -> tuple[Floats, ...]:
    _, x, y, xx, xy, yy = moments
    return x, y, xx - x * x + _VARIANCE_FLOOR, xy - x * y, yy - y * y + _VARIANCE_FLOOR


def _compute_gaussian_coefficients(moments: Floats) -> Floats:
    x, y, xx, xy, yy = _estimate_gaussian_parameters(moments)
    determinant = xx * yy - xy * xy
    a = yy / determinant
    b = -xy / determinant
    c = xx / determinant
    linear_x = a * x + b * y
    linear_y = b * x + c * y
    constant = -(x * linear_x + y * linear_y + np.log(determinant)) / 2 - log(2 * pi)
    return np.array([constant, linear_x, linear_y, -a / 2, -b, -c / 2])


def _estimate_von_mises_parameters(moments: Floats) -> tuple[Floats, Floats]:
    """Solve I₁(κ) / I₀(κ) = R by a Newton step from the estimate of Banerjee et al. (2005)."""
    _, cos, sin = moments
    length = np.hypot(cos, sin).clip(1e-6, 1 - 0.5 / MAX_CONCENTRATION)
    kappa = length * (2 - length**2) / (1 - length**2)
    ratio = i1e(kappa) / i0e(kappa)
    kappa -= (ratio - length) / (1 - ratio / kappa - ratio**2)
    return np.arctan2(sin, cos), np.minimum(kappa, MAX_CONCENTRATION)


def _compute_von_mises_coefficients(moments: Floats) -> Floats:
    angle, kappa = _estimate_von_mises_parameters(moments)
    constant = -np.log(2 * pi * i0e(kappa)) - kappa
    return np.array([constant, kappa * np.cos(angle), kappa * np.sin(angle)])
