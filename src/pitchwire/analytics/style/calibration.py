"""Converts a distance from the baseline to a percentile of historical matches.

Matches are overdispersed, and more so as they go on, so a test of sampling noise is invalid.
Instead the log distance is regressed on the number of actions, the minute and the size of the
baseline; the residual is divided by its spread near that number of actions; and the model's
quantiles convert that to a percentile. The regression needs only sums of products, so a
competition's own matches can be added to the model's. That adapts it to another provider.
"""

from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta, Struct

from pitchwire.arrays import Floats

MIN_ACTIONS = 15
"""Fewer atomic actions get no percentile."""
PERCENTILE_LEVELS = np.array(
    [0, 1, 5, 10, 20, 30, 40, 50, 60, 70, 80, 85, 90, 93, 95, 97, 98, 99, 99.5, 100]
)
_KNOTS = np.arange(-4.0, 4.0)
"""In doublings from 200 actions."""
_COLUMN_COUNT = 10
_SHAPE = (len(_KNOTS), _COLUMN_COUNT, _COLUMN_COUNT)
_RIDGE = 0.01 * np.eye(_COLUMN_COUNT - 1)

_BoundedFloats = tuple[Annotated[float, Meta(ge=-1e9, le=1e9)], ...]


class Deviations(NamedTuple):
    """The distances of some style vectors from their baselines, with the regressors."""

    actions: Floats
    columns: Floats
    """On the last axis: 1, the size in doublings, the other regressors, and the log distance."""

    @classmethod
    def from_vectors(
        cls,
        vectors: Floats,
        centres: Floats,
        contrasts: Floats,
        baseline_actions: Floats,
        minutes: Floats,
    ) -> "Deviations":
        """Measure `vectors` by squared Hellinger distance, plus its parts along `contrasts`.

        `vectors` are moments × baselines × prototypes, with `minutes` for each moment. For each
        baseline, `centres` holds the square roots of its shares, and `baseline_actions` counts the
        team's or player's own actions in it.
        """
        from pitchwire.analytics.style import deviation_kernels  # numba is slow to import

        return cls(
            *deviation_kernels.measure_deviations(
                vectors, centres, contrasts, baseline_actions, minutes
            )
        )

    def select_measurable(self) -> Floats:
        """Return the `columns` of the deviations that have at least MIN_ACTIONS actions."""
        return self.columns[self.actions >= MIN_ACTIONS]


def compute_evidence(columns: Floats) -> Floats:
    """Return the sums of products of `columns`, split between the two nearest knots."""
    size = np.minimum(np.maximum(columns[:, 1], _KNOTS[0]), _KNOTS[-1])
    knot_weights = np.maximum(1 - abs(size - _KNOTS[:, None]), 0)
    sums: Floats = (knot_weights[:, None] * columns.T) @ columns
    return sums


class DeviationRegression(NamedTuple):
    """The fitted regression of the log distance."""

    residual_weights: Floats
    """Its dot product with a deviation's columns is the residual."""
    spread: Floats

    @classmethod
    def from_sums(cls, sums: Floats) -> "DeviationRegression":
        """Solve the ridge regression whose sums of products, by knot, are `sums`."""
        pooled = sums.sum(axis=0)
        residual = np.append(-np.linalg.solve(pooled[:-1, :-1] + _RIDGE, pooled[-1, :-1]), 1)
        squares = np.maximum(sums @ residual @ residual, 0)
        weight = sums[:, 0, 0]
        # Shrink each knot towards the pooled variance, with the weight of five observations.
        pooled_variance = (squares.sum() + 0.04) / (weight.sum() + 1)
        return cls(residual, np.sqrt((squares + 5 * pooled_variance) / (weight + 5)))

    def compute_scores(self, columns: Floats) -> Floats:
        """Return the standardised residuals of `columns`, flattened."""
        from pitchwire.analytics.style import deviation_kernels

        scores: Floats = deviation_kernels.standardise_residuals(
            columns.reshape(-1, _COLUMN_COUNT), self.residual_weights, _KNOTS, self.spread
        )
        return scores


class SpanCalibration(Struct, frozen=True, dict=True):
    """The calibration of one kind of span: a match so far, 15 minutes, or a player's match."""

    sums: _BoundedFloats
    """The `evidence` of an average match, flattened."""
    quantiles: _BoundedFloats
    """Of the standardised residuals, at PERCENTILE_LEVELS."""

    def __post_init__(self) -> None:
        if len(self.sums) != np.prod(_SHAPE) or len(self.quantiles) != len(PERCENTILE_LEVELS):
            raise ValueError("a calibration has the wrong size")
        unordered = sorted(self.quantiles) != list(self.quantiles)
        if unordered or np.linalg.eigvalsh(self.evidence).min() < -1e-4:
            raise ValueError("a calibration has unsorted quantiles or a negative eigenvalue")

    @classmethod
    def fit(cls, columns: Floats, match_count: int) -> "SpanCalibration":
        """Fit `columns` of `match_count` matches. Added normal samples stabilise sparse data."""
        sums = compute_evidence(columns)
        scores = [
            *DeviationRegression.from_sums(sums).compute_scores(columns),
            *np.random.default_rng(0).normal(size=50),
        ]
        quantiles = np.percentile(scores, PERCENTILE_LEVELS)
        quantiles[-1] += 2  # Headroom above the largest deviation.
        return cls(_round_for_storage(sums / match_count), _round_for_storage(quantiles))

    @classmethod
    def create_empty(cls) -> "SpanCalibration":
        """Return a calibration fitted to no data."""
        return cls.fit(np.empty((0, _COLUMN_COUNT)), 1)

    @property
    def evidence(self) -> Floats:
        return np.reshape(self.sums, _SHAPE)

    def compute_percentiles(
        self, deviations: Deviations, regression: DeviationRegression
    ) -> Floats:
        """Return the percentiles of `deviations` under `regression`; NaN with too few actions."""
        from pitchwire.analytics.style import deviation_kernels

        actions, columns = deviations
        percentiles: Floats = deviation_kernels.convert_to_percentiles(
            regression.compute_scores(columns),
            *(actions.ravel(), MIN_ACTIONS, self._quantile_array, PERCENTILE_LEVELS),
        )
        return percentiles.reshape(actions.shape)

    @cached_property
    def _quantile_array(self) -> Floats:
        return np.array(self.quantiles, np.float64)


class Calibration(Struct, frozen=True):
    """A calibration for each kind of span."""

    so_far: SpanCalibration
    recent: SpanCalibration
    player: SpanCalibration

    @property
    def curves(self) -> tuple[SpanCalibration, SpanCalibration, SpanCalibration]:
        return self.so_far, self.recent, self.player


def _round_for_storage(values: Floats) -> tuple[float, ...]:
    return tuple(values.round(6).ravel().tolist())
