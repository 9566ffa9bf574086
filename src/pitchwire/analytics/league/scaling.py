"""Multidimensional scaling: rounds as points whose distances follow their divergences.

scikit-learn's MDS finds the same maps, but takes 0.8 s to import and three times as long for each.
A live map needs about 30 of them after each round, and blocks its worker meanwhile.
"""

from math import sqrt
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.linalg import orthogonal_procrustes

from pitchwire.arrays import Floats


class RoundMap(NamedTuple):
    """A point for each round."""

    points: Floats
    stress: float
    """√(Σ (distance − divergence)² / Σ divergence²): 0 is a perfect map."""

    @property
    def distances(self) -> Floats:
        distances: Floats = np.linalg.norm(self.points[:, None] - self.points, axis=2)
        return distances

    @property
    def canonical_points(self) -> Floats:
        """The points, rotated to an orientation that is comparable between seasons.

        A path scaled by MDS approximates cosines of the distance along it: half a wave on the first
        axis, a full one on the second, and so on.
        """
        travelled = np.cumsum([0, *np.diagonal(self.distances, 1)])
        waves = np.arange(1, self.points.shape[1] + 1)
        cosines = -np.cos(np.pi * np.outer(travelled / travelled[-1], waves)) / waves**2
        return _align_points(self.points, cosines - cosines.mean(axis=0))


def compute_stable_map(divergences: Floats) -> RoundMap | None:
    """Return the 3-D map of `divergences`, oriented not to jump when a round is added.

    It is aligned with the map of its first 12, 16, 20… rounds, which is oriented in the same way.
    Successive maps thus share an anchor without keeping any state.
    """
    if not (round_map := embed_rounds(divergences)):
        return None
    previous_count = len(divergences) - 1
    # A few rounds lie almost in a plane, and cannot tell a much longer path from its mirror image.
    anchor_count = previous_count if previous_count < 12 else previous_count - previous_count % 4
    anchor = compute_stable_map(divergences[:anchor_count, :anchor_count])
    return round_map._replace(
        points=_align_points(round_map.points, anchor.points)
        if anchor
        else round_map.canonical_points
    )


def embed_rounds(divergences: Floats, dimensions: int = 3) -> RoundMap | None:
    """Embed `divergences` by deterministic metric MDS; None if the rounds do not differ.

    A negative divergence, which a high α can give, counts as 0.
    """
    targets = np.maximum(divergences, 0)
    if targets.max(initial=0) < 1e-12:
        return None
    points = _solve_classical_mds(targets, dimensions)
    squared_error = _run_smacof(targets, points)
    return RoundMap(points, sqrt(squared_error / (np.sum(targets**2) / 2)))


def _solve_classical_mds(targets: Floats, dimensions: int) -> Floats:
    """Return Torgerson's solution, from the leading eigenvectors."""
    squares = targets**2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    eigenvalues, eigenvectors = np.linalg.eigh(-centred / 2)
    leading = (eigenvectors * np.sqrt(np.maximum(eigenvalues, 0)))[:, ::-1][:, :dimensions]
    points = np.zeros((len(targets), dimensions))
    points[:, : leading.shape[1]] = leading
    return points


@njit(cache=True)
def _run_smacof(targets: Floats, points: Floats) -> float:
    """Run SMACOF on `points` in place, and return the sum of squared errors over all pairs."""
    count, dimensions = points.shape
    transformed = points.copy()
    previous_error = np.inf
    for _ in range(500):
        # Any step up to twice the usual one still lowers the error, and fewer are needed.
        points += 1.8 * (transformed - points)
        transformed[:] = 0.0
        squared_error = 0.0
        for i in range(count):
            for j in range(i):
                square = 0.0
                for axis in range(dimensions):
                    square += (points[i, axis] - points[j, axis]) ** 2
                distance = sqrt(square)
                squared_error += (distance - targets[i, j]) ** 2
                ratio = targets[i, j] / (distance * count) if distance > 1e-12 else 0.0
                for axis in range(dimensions):
                    step = ratio * (points[i, axis] - points[j, axis])
                    transformed[i, axis] += step
                    transformed[j, axis] -= step
        if squared_error > previous_error * (1 - 1e-5):
            break
        previous_error = squared_error
    return squared_error


def _align_points(points: Floats, target: Floats) -> Floats:
    """Rotate and translate `points` so that their prefix best fits `target` (Procrustes)."""
    shared = points[: len(target)]
    rotation, _ = orthogonal_procrustes(shared - shared.mean(axis=0), target)
    aligned: Floats = (points - shared.mean(axis=0)) @ rotation + target.mean(axis=0)
    return aligned
