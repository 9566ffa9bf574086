"""Finds the prototypes in a body of atomic actions."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter
from scipy.special import softmax

from pitchwire.analytics.style.action_types import KINDS
from pitchwire.analytics.style.atoms import Atoms
from pitchwire.analytics.style.mixtures import fit_directions, fit_locations
from pitchwire.analytics.style.parameters import Location
from pitchwire.arrays import Floats
from pitchwire.records import PITCH_LENGTH, PITCH_WIDTH

SAMPLE_SIZE = 60_000
"""Actions of each type. BIC finds ever more components in ever more data, down to the provider's
rounding; a fixed sample keeps the prototypes few enough to name, however large the archive."""
MAX_LOCATIONS = 40
MAX_DIRECTIONS = 6
_MIN_COMPONENT_ACTIONS = 30
"""The minimum number of actions per mixture component."""
_JITTER_METRES = 1.0
_OUTLIER_DENSITY_RATIO = 0.01
"""An outlier has this share of the typical action's neighbours, or less."""
_FULL_PITCH = Location(1, PITCH_LENGTH / 2, PITCH_WIDTH / 2, 400, 0, 200)
_OWN_GOALMOUTH = Location(1, 5, PITCH_WIDTH / 2, 16, 0, 25)
_PENALTY_SPOT = Location(1, PITCH_LENGTH - 11, PITCH_WIDTH / 2, 1, 0, 1)
_DEFAULT_LOCATIONS = {"shot_penalty": _PENALTY_SPOT} | dict.fromkeys(
    ("keeper_save", "keeper_claim", "owngoal"), _OWN_GOALMOUTH
)
"""A type with too few locations to fit gets one prototype, so every action can be scored."""


def discover_prototypes(atoms: Atoms, seed: int) -> Iterator[tuple[str, tuple[Location, ...]]]:
    """Yield each action type and its mixture, fitted to `atoms` with `seed`."""
    for code, kind in enumerate(KINDS):
        rng = np.random.default_rng([seed, code])
        sample = sample_training_atoms(atoms, code, rng)
        has_enough = len(sample) >= _MIN_COMPONENT_ACTIONS
        yield (
            kind,
            _fit_mixture(sample, rng)
            if has_enough
            else (_DEFAULT_LOCATIONS.get(kind, _FULL_PITCH),),
        )


def sample_training_atoms(atoms: Atoms, kind: int, rng: Generator) -> Atoms:
    """Return up to SAMPLE_SIZE random `atoms` of `kind` that have a location."""
    of_kind = atoms[atoms["kind"] == kind]
    located_indices = np.flatnonzero(~np.isnan(of_kind["x"] + of_kind["y"]))
    sample: Atoms = of_kind[rng.permutation(located_indices)[:SAMPLE_SIZE]]
    return sample


def prepare_training_locations(atoms: Atoms, rng: Generator) -> tuple[Atoms, Floats, Floats]:
    """Return `atoms` without outliers, and their x and y jittered to hide the provider's grid."""
    x, y = rng.normal([atoms["x"], atoms["y"]], _JITTER_METRES)
    is_inlier = _mask_inliers(x, y)
    return atoms[is_inlier], x[is_inlier], y[is_inlier]


def _mask_inliers(x: Floats, y: Floats) -> NDArray[np.bool_]:
    """Return a mask of the points that have enough neighbours in a square of 15 m."""
    cells = tuple(((axis - axis.min()) // 3).astype(np.intp) for axis in (x, y))
    cell_counts = np.zeros([axis.max() + 1 for axis in cells])
    np.add.at(cell_counts, cells, 1)
    neighbours: Floats = uniform_filter(cell_counts, 5, mode="constant")[cells]
    return neighbours > _OUTLIER_DENSITY_RATIO * np.median(neighbours)


def _fit_mixture(atoms: Atoms, rng: Generator) -> tuple[Location, ...]:
    atoms, x, y = prepare_training_locations(atoms, rng)
    locations = fit_locations(x, y, _list_component_counts(len(x), MAX_LOCATIONS), rng)
    locations.sort(key=lambda location: (location.x, location.y))
    has_direction = ~np.isnan(atoms["cos"])
    angles = np.arctan2(atoms["sin"], atoms["cos"])[has_direction]
    # Coordinates are rounded, so short moves have few distinct angles: jitter those too.
    angles = np.angle(np.exp(1j * rng.normal(angles, np.radians(5))))
    responsibilities = softmax(
        [
            _compute_log_density(location, x[has_direction], y[has_direction])
            for location in locations
        ],
        axis=0,
    )
    return tuple(
        _add_directions(location, angles, weights, rng)
        for location, weights in zip(locations, responsibilities, strict=True)
    )


def _add_directions(
    location: Location, angles: Floats, weights: Floats, rng: Generator
) -> Location:
    if weights.sum() < _MIN_COMPONENT_ACTIONS:
        return location
    directions = fit_directions(
        angles, weights, _list_component_counts(weights.sum(), MAX_DIRECTIONS), rng
    )
    return replace(location, directions=tuple(directions))


def _list_component_counts(action_count: float, max_count: int) -> range:
    return range(1, int(np.clip(action_count // _MIN_COMPONENT_ACTIONS, 1, max_count)) + 1)


def _compute_log_density(location: Location, x: Floats, y: Floats) -> Floats:
    dx = x - location.x
    dy = y - location.y
    quadratic_form = location.yy * dx * dx - 2 * location.xy * dx * dy + location.xx * dy * dy
    peak = float(np.log(location.weight / np.sqrt(location.determinant)))
    return peak - quadratic_form / (2 * location.determinant)
