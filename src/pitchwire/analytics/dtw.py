"""Dynamic time warping between the paths of phases.

A distance is the root of the least sum of squared gaps along any alignment, in metres. The cells
of one alignment depend on each other, so it cannot be vectorised; instead one path is aligned
with LANES others at once. That wastes least when neighbours are of like length.
"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray

from pitchwire.arrays import Indices
from pitchwire.records import PITCH_LENGTH, PITCH_WIDTH

Warp = Literal["joint", "separate"]
"""One alignment in two dimensions, or DTW(x) + DTW(y)."""
Reals = NDArray[np.floating[Any]]

LANES = 32


class Paths(NamedTuple):
    """Concatenated paths: path i is `points[bounds[i]:bounds[i + 1]]`."""

    points: NDArray[np.float64]
    bounds: Indices

    @classmethod
    def from_arrays(cls, paths: Sequence[ArrayLike]) -> "Paths":
        """Concatenate `paths`, each a sequence of (x, y)."""
        arrays = [np.asarray(path, np.float64).reshape(-1, 2) for path in paths]
        return cls(
            np.concatenate([np.empty((0, 2)), *arrays]),
            _compute_bounds([len(array) for array in arrays]),
        )

    @classmethod
    def from_parts(cls, parts: Sequence["Paths"]) -> "Paths":
        """Concatenate `parts`."""
        lengths = np.concatenate([part.lengths for part in parts])
        return cls(np.concatenate([part.points for part in parts]), _compute_bounds(lengths))

    @property
    def lengths(self) -> Indices:
        return self.bounds[1:] - self.bounds[:-1]

    def get_path(self, index: int) -> NDArray[np.float64]:
        """Return the points of the path at `index`."""
        return self.points[self.bounds[index] : self.bounds[index + 1]]

    def take(self, indices: Indices) -> "Paths":
        """Return the paths at `indices`."""
        lengths = self.lengths[indices]
        bounds = _compute_bounds(lengths)
        rows = np.repeat(self.bounds[indices] - bounds[:-1], lengths) + np.arange(bounds[-1])
        return Paths(self.points[rows], bounds)


def compute_pairwise_distances(paths: Paths, warp: Warp = "joint") -> NDArray[np.float32]:
    """Return all distances among `paths` as float32, in scipy's condensed order.

    It is fastest if `paths` is sorted by length.

    >>> compute_pairwise_distances(
    ...     Paths.from_arrays([[(0, 0), (3, 4)], [(0, 0), (0, 0), (3, 4)], [(0, 0)]])
    ... ).tolist()
    [0.0, 5.0, 5.0]
    """
    count = len(paths.lengths)
    distances = np.zeros(count * (count - 1) // 2, np.float32)
    # Measured from the centre spot, coordinates lose a bit less to rounding.
    centred = (paths.points - (PITCH_LENGTH / 2, PITCH_WIDTH / 2)).astype(np.float32)
    for points in _project_points(centred, warp):
        _add_pairwise_distances(points, paths.bounds, distances)
    return distances


class PathIndex:
    """Paths that many others are compared with, sorted by length once."""

    def __init__(self, paths: Paths, warp: Warp) -> None:
        self._warp = warp
        self._order = paths.lengths.argsort()
        points, self._bounds = paths.take(self._order)
        self._projections = _project_points(points, warp)

    def compute_distances(self, paths: Paths) -> NDArray[np.float64]:
        """Return float64 distances as `paths` × indexed paths; infinite where a path is empty."""
        distances = np.zeros((len(paths.bounds) - 1, len(self._order)))
        projections = zip(_project_points(paths.points, self._warp), self._projections, strict=True)
        for points, other_points in projections:
            _add_cross_distances(
                points, paths.bounds, other_points, self._bounds, self._order, distances
            )
        return distances


def compute_cross_distances(
    paths: Paths, others: Paths, warp: Warp = "joint"
) -> NDArray[np.float64]:
    """Return float64 distances as `paths` × `others`; infinite where a path is empty."""
    return PathIndex(others, warp).compute_distances(paths)


def compute_distance_sums(paths: Paths, group_bounds: Indices, warp: Warp) -> NDArray[np.float64]:
    """Return each path's total distance to those of its group; `group_bounds` index `paths`."""
    sums = np.zeros(len(paths.bounds) - 1)
    for points in _project_points(paths.points, warp):
        _add_distance_sums(points, paths.bounds, group_bounds, sums)
    return sums


def _compute_bounds(lengths: ArrayLike) -> Indices:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def _project_points(points: Reals, warp: Warp) -> list[Reals]:
    return [points] if warp == "joint" else [points * axis for axis in np.eye(2, dtype=np.int8)]


@njit(cache=True)
def _add_pairwise_distances(points: Reals, bounds: Indices, distances: Reals) -> None:
    count = len(bounds) - 1
    for first in range(0, count, LANES):
        xs, ys, ends, cost_rows = _pack_lanes(points, bounds[first : first + LANES + 1])
        for path_index in range(first + len(ends) - 1):
            costs = _align_lanes(
                points[bounds[path_index] : bounds[path_index + 1]], xs, ys, cost_rows
            )
            row = path_index * count - path_index * (path_index + 3) // 2 - 1 + first
            for lane in range(max(path_index + 1 - first, 0), len(ends)):
                distances[np.uint64(row + lane)] += np.sqrt(costs[ends[lane]])


@njit(cache=True)
def _add_cross_distances(
    points: Reals, bounds: Indices,
    others: Reals, other_bounds: Indices, columns: Indices, distances: Reals,
) -> None:  # fmt: skip
    """`columns` gives the column of `distances` for each of `others`."""
    for first in range(0, len(other_bounds) - 1, LANES):
        xs, ys, ends, cost_rows = _pack_lanes(others, other_bounds[first : first + LANES + 1])
        for path_index in range(len(bounds) - 1):
            costs = _align_lanes(
                points[bounds[path_index] : bounds[path_index + 1]], xs, ys, cost_rows
            )
            for lane in range(len(ends)):
                distances[path_index, columns[first + lane]] += np.sqrt(costs[ends[lane]])


@njit(cache=True)
def _add_distance_sums(points: Reals, bounds: Indices, group_bounds: Indices, sums: Reals) -> None:
    for group in range(len(group_bounds) - 1):
        first = group_bounds[group]
        stop = group_bounds[group + 1]
        distances = np.zeros((stop - first, stop - first))
        path_bounds = bounds[first : stop + 1]
        columns = np.arange(stop - first)
        _add_cross_distances(points, path_bounds, points, path_bounds, columns, distances)
        sums[first:stop] += distances.sum(axis=1)


@njit(cache=True)
def _pack_lanes(points: Reals, bounds: Indices) -> tuple[Reals, Reals, NDArray[np.uint64], Reals]:
    """Interleave up to LANES paths: point j of each is in [j × LANES, (j + 1) × LANES).

    Also returns the index of each path's result in a row of costs, and a buffer for two such rows.
    """
    lengths = bounds[1:] - bounds[:-1]
    xs = np.zeros(lengths.max() * LANES, points.dtype)
    ys = np.zeros_like(xs)
    for lane, length in enumerate(lengths):
        for step in range(length):
            xs[step * LANES + lane] = points[bounds[lane] + step, 0]
            ys[step * LANES + lane] = points[bounds[lane] + step, 1]
    ends = (lengths * LANES + np.arange(len(lengths))).astype(np.uint64)
    return xs, ys, ends, np.empty((2, len(xs) + LANES), points.dtype)


@njit(cache=True)
def _align_lanes(path: Reals, xs: Reals, ys: Reals, cost_rows: Reals) -> Reals:
    """Return the last row of each lane's cost matrix. The first LANES cells are its border."""
    above: Reals = cost_rows[0]
    row: Reals = cost_rows[1]
    above[:LANES] = 0
    above[LANES:] = np.inf
    for step in range(len(path)):
        x = path[step, 0]
        y = path[step, 1]
        row[:LANES] = np.inf
        for cell in range(len(xs)):
            dx = xs[cell] - x
            dy = ys[cell] - y
            row[cell + LANES] = dx * dx + dy * dy + min(above[cell], above[cell + LANES], row[cell])
        above, row = row, above
    return above
