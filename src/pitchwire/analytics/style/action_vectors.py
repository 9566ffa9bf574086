"""An action's vector: P(location) × P(direction | location) for each prototype. It sums to 1."""

from math import cos, exp, isnan, log, nan, sin

import numpy as np
from numba import njit

from pitchwire.analytics.style.action_types import KIND_CODES, KINDS
from pitchwire.analytics.style.atoms import Atoms
from pitchwire.analytics.style.parameters import Direction, Location, Mixtures
from pitchwire.arrays import Floats, Indices

_MIN_RELATIVE_LOG_DENSITY = -18.0
"""A location whose log density is this far under the best holds less than 2e-8: it is skipped."""
_UNIFORM_DIRECTION = (Direction(1, 0, 0),)
# The rows of the kernel's table. Up to _YY its columns are locations; after that, prototypes.
_PRIOR, _PEAK, _X, _Y, _XX, _XY, _YY, _SHARE, _SCALE, _COS, _SIN = range(11)
_KIND_COUNT = len(KINDS)


class PrototypeScorer:
    """Assigns atomic actions to a model's prototypes by their responsibilities."""

    def __init__(self, mixtures: Mixtures) -> None:
        locations = [location for kind in KINDS for location in mixtures[kind]]
        directions = [
            direction
            for location in locations
            for direction in location.directions or _UNIFORM_DIRECTION
        ]
        self.prototype_count = len(directions)
        self._table = np.zeros((_SIN + 1, self.prototype_count))
        self._table[:_SHARE, : len(locations)] = np.transpose(
            [*map(_compute_quadratic_terms, locations)]
        )
        weight, angle, kappa = np.transpose(
            [
                (direction.weight, direction.angle, direction.concentration)
                for direction in directions
            ]
        )
        direction_terms = kappa * np.cos(angle), kappa * np.sin(angle)
        self._table[_SHARE:] = weight, np.log(weight / np.i0(kappa)), *direction_terms
        # Each kind's first location, and after those each location's first prototype.
        self._starts = np.concatenate(
            [
                np.cumsum([0, *(len(mixtures[kind]) for kind in KINDS)], dtype=np.intp),
                np.cumsum(
                    [0, *(len(location.directions) or 1 for location in locations)], dtype=np.intp
                ),
            ]
        )

    def score_action(self, kind: str, x: float, y: float, angle: float = nan) -> Floats:
        """Return the vector of one action of `kind`. A NaN location or `angle` uses the priors."""
        vector = np.zeros(self.prototype_count)
        _score_atom(
            self._table, self._starts, KIND_CODES[kind], x, y, cos(angle), sin(angle), vector
        )
        return vector

    def accumulate(
        self, atoms: Atoms, rows: Indices, sums: Floats, other_rows: Indices, other_sums: Floats
    ) -> None:
        """Add the vector of each of `atoms` to `sums[rows]` and to `other_sums[other_rows]`.

        Atoms are added one by one, so the sums are bit-identical however they are batched.
        """
        _accumulate_vectors(self._table, self._starts, atoms, rows, sums, other_rows, other_sums)


def _compute_quadratic_terms(location: Location) -> tuple[float, ...]:
    determinant = location.determinant
    prior = log(location.weight)
    xx = -location.yy / 2
    xy = location.xy
    yy = -location.xx / 2
    peak = prior - log(determinant) / 2
    return prior, peak, location.x, location.y, *(term / determinant for term in (xx, xy, yy))


@njit(cache=True, error_model="numpy")
def _accumulate_vectors(
    table: Floats, starts: Indices, atoms: Atoms,
    rows: Indices, sums: Floats, other_rows: Indices, other_sums: Floats,
) -> None:  # fmt: skip
    vector = np.empty(table.shape[1])
    for index in range(len(atoms)):
        atom = atoms[index]
        first, stop = _score_atom(
            table, starts, atom["kind"], atom["x"], atom["y"], atom["cos"], atom["sin"], vector
        )
        row = rows[index]
        other_row = other_rows[index]
        # Unsigned, so that no index needs a test for counting from the end, and the loop is SIMD.
        for prototype in range(np.uintp(first), np.uintp(stop)):
            sums[row, prototype] += vector[prototype]
            other_sums[other_row, prototype] += vector[prototype]


@njit(cache=True, error_model="numpy")
def _score_atom(
    table: Floats, starts: Indices, kind: int,
    x: float, y: float, cosine: float, sine: float, vector: Floats,
) -> tuple[int, int]:  # fmt: skip
    """Fill the span of `vector` that belongs to `kind`, and return that span."""
    locations = range(np.uintp(starts[kind]), np.uintp(starts[kind + 1]))
    prototype_starts_offset = _KIND_COUNT + 1
    best = -np.inf
    total = 0.0
    lacks_location = isnan(x + y)
    for location in locations:
        dx = x - table[_X, location]
        dy = y - table[_Y, location]
        quadratic_form = dx * (dx * table[_XX, location] + dy * table[_XY, location])
        density = table[_PEAK, location] + quadratic_form + dy * dy * table[_YY, location]
        density = table[_PRIOR, location] if lacks_location else density
        vector[np.uintp(starts[np.uintp(prototype_starts_offset) + location])] = density
        best = max(best, density)
    for location in locations:
        start_index = np.uintp(prototype_starts_offset) + location
        first = np.uintp(starts[start_index])
        stop = np.uintp(starts[start_index + np.uintp(1)])
        if vector[first] - best < _MIN_RELATIVE_LOG_DENSITY:
            for prototype in range(first, stop):
                vector[prototype] = 0.0
            continue
        share = exp(vector[first] - best)
        total += share
        if stop - first == 1:
            vector[first] = share
            continue
        direction_total = 0.0
        for prototype in range(first, stop):
            alignment = table[_COS, prototype] * cosine + table[_SIN, prototype] * sine
            direction_density = (
                table[_SHARE, prototype]
                if isnan(alignment)
                else exp(table[_SCALE, prototype] + alignment)
            )
            vector[prototype] = direction_density
            direction_total += direction_density
        share /= direction_total
        for prototype in range(first, stop):
            vector[prototype] *= share
    span = (
        starts[prototype_starts_offset + starts[kind]],
        starts[prototype_starts_offset + starts[kind + 1]],
    )
    scale = 1 / total
    for prototype in range(np.uintp(span[0]), np.uintp(span[1])):
        vector[prototype] *= scale
    return span
