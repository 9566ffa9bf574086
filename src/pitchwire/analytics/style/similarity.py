"""The similarity of two players' styles.

The paper ranks by the Manhattan distance between shares. This does better, in three steps that are
learnt from the candidate players alone.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg.lapack import dtrtri

from pitchwire.analytics.stepwise import Work
from pitchwire.analytics.style.action_types import KINDS
from pitchwire.analytics.style.parameters import Mixtures
from pitchwire.analytics.style.style_history import normalize_shares
from pitchwire.arrays import Floats

_DIRECTION_WEIGHT = 2
_DIRECTION_PRIOR = 10
_WHITENING = 10
"""A direction that varies this many times the average, from match to match, counts for half."""
_NEIGHBOUR_COUNT = 10
_PLAYERS_PER_STEP = 24


class PlayerSimilarity:
    """Compares any player's vector with those of some candidates. Create it with `fit`."""

    _whitening_matrix: Floats
    _candidate_embeddings: Floats
    _hubness: Floats

    def __init__(self, mixtures: Mixtures, totals: Floats) -> None:
        sizes = [len(location.directions) or 1 for kind in KINDS for location in mixtures[kind]]
        self._sizes = np.array(sizes)
        self._starts = np.cumsum(sizes) - sizes
        average = normalize_shares(totals.sum(axis=0)) + 1e-7
        location_shares = self._sum_by_location(average)
        self._prior = (_DIRECTION_PRIOR * average / location_shares).astype(np.float32)
        self._weights = (_DIRECTION_WEIGHT**2 * location_shares).astype(np.float32)
        self._centre = self._extract_features(totals).mean(axis=0)

    @classmethod
    def fit(cls, mixtures: Mixtures, candidates: Sequence[Floats]) -> Work["PlayerSimilarity"]:
        """Fit in steps to `candidates`: two or more arrays of matches × prototypes."""
        totals = np.array([matches.sum(axis=0, dtype=np.float64) for matches in candidates])
        self = cls(mixtures, totals)
        self._whitening_matrix = yield from self._fit_whitening(candidates)
        yield
        self._candidate_embeddings = self._embed(totals)
        cosines = self._candidate_embeddings @ self._candidate_embeddings.T
        self._hubness = np.sort(cosines, axis=1)[:, -_NEIGHBOUR_COUNT - 1 : -1].mean(axis=1)
        return self

    def compute_cosines(self, vectors: Floats) -> Floats:
        """Return `vectors` × candidates: 1 for the same style, 0 for unrelated ones."""
        return self._embed(vectors) @ self._candidate_embeddings.T

    def compute_scores(self, vectors: Floats) -> Floats:
        """Return the ranking scores of `vectors`: cosines less half of each candidate's hubness.

        A player typical of a role is close to everyone in it. This is the local scaling of Conneau
        et al. (2018), on one side only.
        """
        scores: Floats = self.compute_cosines(vectors) - self._hubness / 2
        return scores

    def _sum_by_location(self, vectors: Floats) -> Floats:
        """Return, for each prototype, the sum over all directions from its location."""
        return np.add.reduceat(vectors, self._starts, axis=-1).repeat(self._sizes, axis=-1)

    def _extract_features(self, vectors: Floats) -> Floats:
        """Return root shares and direction shares by location, which persist across roles."""
        direction_shares = (vectors + self._prior) / (
            self._sum_by_location(vectors) + _DIRECTION_PRIOR
        )
        return np.sqrt(np.hstack([normalize_shares(vectors), direction_shares * self._weights]))

    def _fit_whitening(self, candidates: Sequence[Floats]) -> Work[Floats]:
        """Fit a matrix that damps within-player variation, estimated by leave-one-out."""
        scatter = 1e-12 * np.eye(len(self._centre))
        # A product for each player would be slow, and one for them all would take much memory.
        for start in range(0, len(candidates), _PLAYERS_PER_STEP):
            shifts = np.vstack(
                [
                    *map(
                        self._compute_jackknife_shifts,
                        candidates[start : start + _PLAYERS_PER_STEP],
                    )
                ]
            )
            scatter += shifts.T @ shifts
            yield
        damping = scatter / (scatter.diagonal().mean() * _WHITENING) + np.eye(len(scatter))
        root = np.linalg.cholesky(damping)
        yield
        inverse: Floats = dtrtri(root, lower=True)[0]
        return inverse.T

    def _compute_jackknife_shifts(self, matches: Floats) -> Floats:
        total = matches.sum(axis=0, keepdims=True)
        rest = np.maximum(total - matches, 0)
        differences = self._extract_features(total) - self._extract_features(rest)
        shifts: Floats = differences * np.sqrt(rest.sum(axis=1, keepdims=True))
        return shifts

    def _embed(self, vectors: Floats) -> Floats:
        points = (self._extract_features(vectors) - self._centre) @ self._whitening_matrix
        unit: Floats = points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12)
        return unit
