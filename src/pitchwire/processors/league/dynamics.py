"""The expensive measures of a season's finished rounds: trends, sweeps and maps."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from pitchwire.analytics.forecast.season_state import SeasonSnapshot
from pitchwire.analytics.league.curves import compute_measures
from pitchwire.analytics.league.league_season import LeagueSeason
from pitchwire.analytics.league.measures import MEASURES, compute_divergences
from pitchwire.analytics.league.projection import PROJECTION_RUN_COUNT, project_measures
from pitchwire.analytics.league.scaling import RoundMap, compute_stable_map, embed_rounds
from pitchwire.analytics.league.trend import MIN_ROUNDS, Trend, fit_trend
from pitchwire.arrays import Floats
from pitchwire.processors.forecast.forecaster import Forecaster

DIVERGENCE_KINDS = ("shannon", "fractional")
SWEEP_ALPHAS = tuple(step / 20 for step in range(20))


class SeasonDynamics:
    """A snapshot of a season's finished rounds, excluding those before the first goal."""

    def __init__(self, season: LeagueSeason) -> None:
        self.method = season.method
        self.length = season.length
        states = season.compute_finished_states()
        has_goals = states.any(axis=(1, 2))
        self.states = states[has_goals]
        self.rounds: list[int] = (np.flatnonzero(has_goals) + 1).tolist()
        self._trends: dict[str, Trend | None] = {}
        self._stable_maps: dict[str, RoundMap | None] = {}

    def is_equivalent(self, other: "SeasonDynamics") -> bool:
        """Return whether `other` has the same length, rounds and states."""
        has_same_rounds = (self.length, self.rounds) == (other.length, other.rounds)
        return has_same_rounds and np.array_equal(self.states, other.states)

    @cached_property
    def curves(self) -> dict[str, Floats]:
        """Each measure's value in each of `rounds`."""
        return dict(zip(MEASURES, compute_measures(self.states, self.method).T, strict=True))

    @property
    def trends(self) -> dict[str, Trend | None]:
        while self.fit_next_trend():
            pass
        return self._trends

    def fit_next_trend(self) -> bool:
        """Fit one missing entry of `trends`, and return whether one was missing."""
        for name in MEASURES[len(self._trends) :][:1]:
            self._trends[name] = fit_trend(np.array(self.rounds, float), self.curves[name])
            return True
        return False

    @cached_property
    def divergences(self) -> dict[str, Floats]:
        """Rounds × rounds, by kind."""
        return dict(
            zip(DIVERGENCE_KINDS, compute_divergences(self.states, self.method), strict=True)
        )

    @cached_property
    def maps(self) -> dict[str, RoundMap | None]:
        return {kind: embed_rounds(matrix) for kind, matrix in self.divergences.items()}

    @property
    def stable_maps(self) -> dict[str, RoundMap | None]:
        """The `maps`, oriented so that they do not jump as rounds are added."""
        while self.compute_next_map():
            pass
        return self._stable_maps

    def compute_next_map(self) -> bool:
        """Compute one missing entry of `stable_maps`, and return whether one was missing."""
        for kind in DIVERGENCE_KINDS[len(self._stable_maps) :][:1]:
            self._stable_maps[kind] = compute_stable_map(self.divergences[kind])
            return True
        return False

    @property
    def can_project(self) -> bool:
        return len(self.rounds) >= MIN_ROUNDS and self.rounds[-1] < self.length

    def project(self, forecaster: Forecaster, season: SeasonSnapshot) -> Floats:
        """Return (median, low, high) × MEASURES × future rounds, from finished matches only."""
        if self.can_project:
            simulation = forecaster.simulate(season.exclude_live_data(), PROJECTION_RUN_COUNT)
            if not isinstance(simulation, str):
                return project_measures(simulation, self.method, self.rounds[-1], self.length)
        return np.empty((3, len(MEASURES), 0))

    def compute_stresses(self, kind: str, dimensions: Iterable[int]) -> list[float | None]:
        """Return the stress of the map of `kind` in each of `dimensions`; None if there is none."""
        maps = (embed_rounds(self.divergences[kind], count) for count in dimensions)
        return [round_map.stress if round_map else None for round_map in maps]

    def compute_alpha_sweep(self, alphas: Iterable[float]) -> Floats:
        """Return `alphas` × rounds × (fractional entropy, fractional mutual information)."""
        return np.array(
            [
                compute_measures(self.states, replace(self.method, alpha=alpha))[:, 2:]
                for alpha in alphas
            ]
        )
