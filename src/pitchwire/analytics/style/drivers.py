"""The prototypes that account for a difference between two style vectors."""

from math import isnan, sqrt
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from pitchwire.analytics.style.model import StyleModel
from pitchwire.analytics.style.prototypes import Prototype
from pitchwire.arrays import Floats


class DisplayPrecision(NamedTuple):
    """The smallest difference that survives rounding for display, and the stored digits."""

    min_difference: float
    count_digits: int
    baseline_digits: int


COUNT_PRECISION = DisplayPrecision(0.6, 2, 1)
AVERAGE_PRECISION = DisplayPrecision(0.15, 4, 4)
"""One match's counts are read as whole numbers, and averages to a tenth. A live baseline
grows with every action, so a digit more would put each one in every patch."""
_NO_TENDENCY = np.empty(0)


class Driver(Prototype, frozen=True, gc=False):
    """A prototype with its observed and baseline counts."""

    count: float
    """The observed number of actions."""
    usual: float
    """The baseline number that `count` is compared with."""


class Contrast(Driver, frozen=True, gc=False):
    """A driver with its `difference`, and the difference of square roots as `lean`."""

    difference: float
    lean: float


class Drivers(Struct, frozen=True, gc=False):
    """The prototypes that are furthest above and below the baseline."""

    more: list[Driver]
    """Those above the baseline, strongest first."""
    less: list[Driver]
    """Those below the baseline, strongest first."""


def compute_root_difference(counts: Floats, baseline: Floats) -> Floats:
    """Return √`counts` − √`baseline`: signed Hellinger terms, of equal noise per prototype."""
    return np.sqrt(counts) - np.sqrt(baseline)


def compute_hellinger_distance(first: Floats, second: Floats) -> float:
    """Return the Hellinger distance between the shares of `first` and `second`, from 0 to 1."""
    overlap = np.sqrt(first * second).sum() / max(sqrt(first.sum() * second.sum()), 1e-12)
    return sqrt(max(1 - overlap, 0))


def find_drivers(
    model: StyleModel,
    counts: Floats,
    baseline: Floats,
    max_count: int,
    precision: DisplayPrecision = COUNT_PRECISION,
    scale: float = 1.0,
) -> Drivers:
    """Return the `max_count` prototypes furthest above and below `baseline` × `scale` in `counts`.

    They are ranked by the difference of square roots.
    """
    return find_agreeing_drivers(
        model, counts, baseline, scale, _NO_TENDENCY, max_count, precision
    )[0]


def find_agreeing_drivers(
    model: StyleModel,
    counts: Floats,
    baseline: Floats,
    scale: float,
    tendency: Floats,
    max_count: int,
    precision: DisplayPrecision = COUNT_PRECISION,
) -> tuple[Drivers, float | None]:
    """Return `find_drivers`, ranked by their agreement with `tendency`, and the cosine with it.

    If `tendency` or the difference is zero, the cosine is None and the ranking is the usual one.
    """
    from pitchwire.analytics.style import deviation_kernels  # numba is slow to import

    selected, cosine = deviation_kernels.select_drivers(
        counts, baseline, scale, tendency, precision.min_difference, max_count
    )
    fields = model.prototype_fields
    count_unit = 10**precision.count_digits
    baseline_unit = 10**precision.baseline_digits

    def build_driver(index: float, count: float, usual: float) -> Driver:
        values = (
            round(count * count_unit) / count_unit,
            round(usual * baseline_unit) / baseline_unit,
        )
        return Driver(*fields[int(index)] + values)

    more, less = [[build_driver(*row) for row in rows if row[0] >= 0] for rows in selected.tolist()]
    return Drivers(more, less), None if isnan(cosine) else cosine


def describe_drivers(
    model: StyleModel, top_drivers: Drivers, baseline_label: str = "usually"
) -> str:
    """Describe the two strongest excesses and the strongest deficit in `top_drivers`."""
    parts: list[str] = []
    for comparative, drivers in ("more", top_drivers.more[:2]), ("fewer", top_drivers.less[:1]):
        for driver in drivers:
            usual = "under 0.1" if driver.usual < 0.05 else f"{driver.usual:.1f}"
            counts = f"{driver.count:.0f}, {baseline_label} {usual}"
            suffix = "" if parts else " in as many actions"
            parts.append(f"{comparative} {model.plural_names[driver.id]} ({counts}{suffix})")
    return "; ".join(parts)
