"""Fitting and scoring SoccerMix, against scikit-learn's GaussianMixture."""

import numpy as np
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from sklearn.mixture import GaussianMixture

from harness.measure import SEASON_PATHS, make_comparison, measure_seconds
from pitchwire.analytics.style.action_types import KIND_CODES
from pitchwire.analytics.style.atoms import extract_atoms
from pitchwire.analytics.style.mixtures import fit_locations
from pitchwire.analytics.style.prototype_discovery import (
    prepare_training_locations,
    sample_training_atoms,
)
from pitchwire.processors.model import load_model
from pitchwire.studies.fit import fit
from pitchwire.studies.matches import iter_matches

PAPER_FIT_SECONDS = 30 * 60.0
PASSES_PER_MATCH = 1000


def run():
    atoms = np.concatenate(
        [extract_atoms(match.columns) for match in iter_matches(SEASON_PATHS[:2])]
    )
    style = load_model().style
    points_by_kind = {
        kind: sample_points(atoms, kind) for kind, mixture in style.mixtures.items() if mixture[1:]
    }
    counts = {kind: len(style.mixtures[kind]) for kind in points_by_kind}
    ours = {}
    theirs = {}
    default_fits = {}

    def fit_ours():
        for kind, count in counts.items():
            rng = np.random.default_rng(0)
            ours[kind] = fit_locations(*points_by_kind[kind].T, range(count, count + 1), rng)

    def fit_theirs():
        for kind, count in counts.items():
            theirs[kind] = GaussianMixture(count, tol=1e-4, max_iter=500, random_state=0)
            theirs[kind].fit(points_by_kind[kind])

    def fit_at_defaults():
        for kind, count in counts.items():
            default_fits[kind] = GaussianMixture(count, random_state=0).fit(points_by_kind[kind])

    times = (measure_seconds(fit_ours, 3), measure_seconds(fit_theirs))
    at_defaults = measure_seconds(fit_at_defaults)
    action_count = sum(map(len, points_by_kind.values()))
    yield make_comparison(
        "fit",
        *times,
        "s for every type's locations, at the shipped model's counts",
        likelihood=sum(
            compute_log_likelihood(ours[kind], points_by_kind[kind]) for kind in points_by_kind
        )
        / action_count,
        peer_likelihood=sum(
            theirs[kind].score_samples(points_by_kind[kind]).sum() for kind in points_by_kind
        )
        / action_count,
        season_seconds=measure_seconds(lambda: fit(SEASON_PATHS[:2])),
        paper_season_seconds=PAPER_FIT_SECONDS,
    )
    yield make_comparison(
        "fit_at_defaults",
        times[0],
        at_defaults,
        "s, with the peer at its default tolerance",
        peer_likelihood=sum(
            default_fits[kind].score_samples(points_by_kind[kind]).sum() for kind in points_by_kind
        )
        / action_count,
    )
    passes = atoms[(atoms["kind"] == KIND_CODES["pass"]) & ~np.isnan(atoms["x"] + atoms["y"])]
    yield compare_scoring(style.scorer, theirs["pass"], passes[:PASSES_PER_MATCH])


def sample_points(atoms, kind):
    rng = np.random.default_rng(0)
    return np.column_stack(
        prepare_training_locations(sample_training_atoms(atoms, KIND_CODES[kind], rng), rng)[1:]
    )


def compute_log_likelihood(locations, points):
    log_densities = [
        np.log(component.weight)
        + multivariate_normal(
            [component.x, component.y], [[component.xx, component.xy], [component.xy, component.yy]]
        ).logpdf(points)
        for component in locations
    ]
    return float(logsumexp(log_densities, axis=0).sum())


def compare_scoring(scorer, peer, passes):
    """Compare scoring `passes`. pitchwire scores directions too; the peer, only locations."""
    rows = np.arange(len(passes))
    points = np.column_stack([passes["x"], passes["y"]])

    def run_pitchwire():
        vectors = np.zeros((len(passes), scorer.prototype_count))
        total = np.zeros((1, scorer.prototype_count))
        scorer.accumulate(passes, rows, vectors, 0 * rows, total)

    def measure_microseconds_per_action(function):
        return measure_seconds(function, repeats=50) / len(passes) * 1e6

    return make_comparison(
        "score",
        measure_microseconds_per_action(run_pitchwire),
        measure_microseconds_per_action(lambda: peer.predict_proba(points)),
        "µs an action",
    )
