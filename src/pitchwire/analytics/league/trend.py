"""The paper's trend line, f(r) = a · b^r · r^c, fitted by least squares."""

from typing import NamedTuple

import numpy as np

from pitchwire.arrays import Floats

MIN_ROUNDS = 4
"""Three parameters would pass through any three points."""


class Trend(NamedTuple):
    """A fitted line, and the share of the variance that it explains."""

    a: float
    b: float
    c: float
    r_squared: float

    def evaluate(self, rounds: Floats) -> list[float | None]:
        """Return the line's values at `rounds`; None where they are not finite."""
        with np.errstate(all="ignore"):
            values = self.a * self.b**rounds * rounds**self.c
        return [value if abs(value) < np.inf else None for value in values.tolist()]


def fit_trend(rounds: Floats, values: Floats) -> Trend | None:
    """Fit the trend to `values` at `rounds`; None for too few rounds or a flat curve.

    >>> rounds = np.arange(1.0, 9)
    >>> np.round(fit_trend(rounds, 2 * 0.9**rounds * rounds**0.5), 6)
    array([2. , 0.9, 0.5, 1. ])
    """
    if len(rounds) < MIN_ROUNDS or np.ptp(values) < 1e-9:
        return None
    terms = np.column_stack([rounds, np.log(rounds)])
    with np.errstate(all="ignore"):
        a, ln_b, c = _solve_least_squares(terms, values)
        error = np.sum((values - a * np.exp(terms @ [ln_b, c])) ** 2)
        trend = Trend(*map(float, (a, np.exp(ln_b), c, 1 - error / (np.var(values) * len(values)))))
    return trend if np.isfinite(trend).all() else None


def _estimate_initial_parameters(terms: Floats, values: Floats) -> Floats:
    """Fit the logarithms linearly if `values` keeps one sign; otherwise start at the mean."""
    if not ((values > 1e-9).all() or (values < -1e-9).all()):
        return np.array([values.mean(), 0, 0])
    design = np.column_stack([np.ones(len(values)), terms])
    ln_a, ln_b, c = np.linalg.lstsq(design, np.log(np.abs(values)))[0]
    return np.array([np.sign(values[0]) * np.exp(ln_a), ln_b, c])


def _solve_least_squares(terms: Floats, values: Floats) -> Floats:
    """Return (a, ln b, c). SciPy's optimisers take 0.1 s to import, so they load lazily."""
    from scipy.optimize import leastsq

    def compute_residuals(parameters: Floats) -> Floats:
        return np.asarray(parameters[0] * np.exp(terms @ parameters[1:]) - values)

    def compute_jacobian(parameters: Floats) -> Floats:
        shape: Floats = np.exp(terms @ parameters[1:])[:, None]
        return shape * np.column_stack([np.ones(len(values)), parameters[0] * terms])

    start = _estimate_initial_parameters(terms, values)
    solution: Floats = leastsq(
        compute_residuals, start, Dfun=compute_jacobian, ftol=1e-13, xtol=0, full_output=True
    )[0]
    return solution
