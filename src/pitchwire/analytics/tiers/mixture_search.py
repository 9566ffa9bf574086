"""The search among Gaussian mixtures of points and goals, by expectation-maximisation.

scikit-learn has no shared diagonal covariance, which the study's search includes. In two
dimensions both steps are one matrix product with the points' moments, for all starts at once.
"""

from collections.abc import Iterable
from itertools import product
from math import log, pi
from typing import NamedTuple

import numpy as np

from pitchwire.analytics.tiers.model import Covariance, Tier
from pitchwire.arrays import Floats

COMPONENT_COUNTS = range(1, 6)
REGULARISATIONS = (0.01, 0.1)
_START_COUNT = 12


class MixtureForm(NamedTuple):
    """One of the kinds of mixture that the search tries."""

    k: int
    full: bool
    """Whether points and goals may be correlated within a tier."""
    shared: bool
    """Whether all tiers have one covariance."""
    regularisation: float

    @property
    def parameters_per_tier(self) -> int:
        """The number of free parameters of each tier, apart from its weight."""
        return 2 if self.shared else 4 + self.full

    @property
    def parameter_count(self) -> int:
        return self.k * (self.parameters_per_tier + 1) - 1 + self.shared * (2 + self.full)


class FittedMixture(NamedTuple):
    """The best fit of one form, with the criteria that choose among forms."""

    form: MixtureForm
    tiers: tuple[Tier, ...]
    log_likelihood: float
    aic: float
    bic: float
    collapsed: bool
    """A tier has fewer teams than parameters, or is no team's likeliest: an artefact of the fit."""


def search_mixtures(teams: Floats, sizes: Iterable[int] = COMPONENT_COUNTS) -> list[FittedMixture]:
    """Fit every form of each of `sizes` to `teams` × (points, goals), given in any order."""
    teams = teams[np.lexsort(teams.T)]
    candidates = []
    for k in sizes:
        starts = _initialize_starts(teams, k)
        for full, shared, ridge in product((False, True), (True, False), REGULARISATIONS):
            candidates.append(_fit_mixture(teams, MixtureForm(k, full, shared, ridge), starts))
    return candidates


def _initialize_starts(teams: Floats, k: int) -> Floats:
    """Return starts × tiers × teams, by k-means from evenly spaced and from random teams."""
    rng = np.random.default_rng(0)
    seed_indices = rng.integers(len(teams), size=(_START_COUNT, k))
    seed_indices[0] = np.argsort(teams[:, 0], stable=True)[
        (2 * np.arange(k) + 1) * len(teams) // (2 * k)
    ]
    centres = teams[seed_indices]
    for _ in range(8):
        nearest = ((centres**2).sum(axis=2)[..., None] - 2 * centres @ teams.T).argmin(axis=1)
        members = (nearest[:, None] == np.arange(k)[:, None]).astype(float)
        centres = members @ teams / np.maximum(members.sum(axis=2), 1)[..., None]
    return np.array(list({start.tobytes(): start for start in members}.values()))


def _fit_mixture(teams: Floats, form: MixtureForm, starts: Floats) -> FittedMixture:
    """Run 30 EM steps from each of `starts`, and then the best one to convergence."""
    centre = teams.mean(axis=0)
    x, y = (teams - centre).T
    moments = np.array([np.ones_like(x), x, y, x * x, y * y, x * y])
    members, likelihoods = _run_em(moments, form, starts, steps=30)
    best = np.lexsort((likelihoods, ~_is_collapsed(form, members)))[-1]
    members, _ = _run_em(moments, form, members[best, None], steps=1000)
    parameters = _run_m_step(moments, form, members)
    likelihood = float(_run_e_step(moments, parameters)[1][0])
    tiers = [
        Tier(weight, points + float(centre[0]), goals + float(centre[1]), Covariance(*spread))
        for weight, points, goals, *spread in parameters[:, 0].T.tolist()
    ]
    return FittedMixture(
        form,
        tuple(sorted(tiers, key=lambda tier: -tier.points)),
        likelihood,
        aic=2 * form.parameter_count - 2 * likelihood,
        bic=log(len(teams)) * form.parameter_count - 2 * likelihood,
        collapsed=bool(_is_collapsed(form, members)[0]),
    )


def _is_collapsed(form: MixtureForm, members: Floats) -> np.typing.NDArray[np.bool_]:
    likeliest = members == members.max(axis=1, keepdims=True)
    empty = ~likeliest.any(axis=2).all(axis=1)
    return np.asarray(empty | (members.sum(axis=2).min(axis=1).round() < form.parameters_per_tier))


def _run_em(
    moments: Floats, form: MixtureForm, members: Floats, steps: int
) -> tuple[Floats, Floats]:
    previous_likelihoods = np.full(len(members), -np.inf)
    for _ in range(steps):
        members, likelihoods = _run_e_step(moments, _run_m_step(moments, form, members))
        # A looser bound stops on a plateau, short of the best fit to the study's own sample.
        if np.abs(likelihoods - previous_likelihoods).max() < 1e-8 * moments.shape[1]:
            break
        previous_likelihoods = likelihoods
    return members, likelihoods


def _run_m_step(moments: Floats, form: MixtureForm, members: Floats) -> Floats:
    """Return (weight, two means, two variances, covariance) × starts × tiers."""
    sums = (members @ moments.T).transpose(2, 0, 1)
    sizes = sums[0] + 1e-12
    weight = sizes / sizes.sum(axis=1, keepdims=True)
    x, y, xx, yy, xy = sums[1:] / sizes
    spread = np.array([xx - x * x, yy - y * y, (xy - x * y) * form.full])
    if form.shared:
        spread[:] = (spread * weight).sum(axis=2, keepdims=True)
    spread[:2] += form.regularisation
    return np.array([weight, x, y, *spread])


def _run_e_step(moments: Floats, parameters: Floats) -> tuple[Floats, Floats]:
    """Return the teams' memberships and the log-likelihood, for each start."""
    weight, x, y, xx, yy, xy = parameters
    determinant = xx * yy - xy * xy
    along_x = (yy * x - xy * y) / determinant
    along_y = (xx * y - xy * x) / determinant
    constant = np.log(weight / (2 * pi * np.sqrt(determinant))) - (x * along_x + y * along_y) / 2
    terms = np.array(
        [constant, along_x, along_y, -yy / determinant / 2, -xx / determinant / 2, xy / determinant]
    )
    logs = terms.transpose(1, 2, 0) @ moments
    peak = logs.max(axis=1, keepdims=True)
    density = np.exp(logs - peak)
    total = density.sum(axis=1, keepdims=True)
    return density / total, (np.log(total) + peak).sum(axis=(1, 2))
