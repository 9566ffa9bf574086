"""A fitted mixture of tiers, and a team's membership of each by points and goals."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct

from pitchwire.analytics.model_file import ModelFile
from pitchwire.arrays import Floats, Indices
from pitchwire.football.competition.standings import Standing

STANDARD_SEASON_MATCHES = 38
"""Points and goals are scaled to a season this long, as leagues differ in size."""


def scale_standings(rows: Sequence[Standing], season_length: int) -> Floats:
    """Return (points, goals scored) × teams of `rows`, scaled to a standard season."""
    totals = [(row.won, row.drawn, row.scored, row.deducted, row.played or 1) for row in rows]
    won, drawn, scored, deducted, played = np.array(totals).T
    return np.array(scale_totals(won, drawn, scored, deducted, played, season_length))


def scale_totals(
    won: Floats,
    drawn: Floats,
    scored: Floats,
    deducted: Floats,
    played: Floats,
    season_length: Floats | int,
) -> tuple[Floats, Floats]:
    """Return points and goals scored, scaled from `played` matches to a standard season.

    A win counts three in every era, and nothing is halved at a split. A deduction is made once, so
    it is scaled by `season_length` and not by `played`.
    """
    earned = STANDARD_SEASON_MATCHES * (3 * won + drawn) / played
    return (
        earned - STANDARD_SEASON_MATCHES * deducted / season_length,
        STANDARD_SEASON_MATCHES * scored / played,
    )


class Covariance(Struct, frozen=True):
    """The covariance of points and goals scored."""

    points: float
    goals: float
    both: float

    @classmethod
    def from_matrix(cls, matrix: Floats) -> "Covariance":
        """Build it from a 2 × 2 `matrix` of (points, goals)."""
        return cls(float(matrix[0, 0]), float(matrix[1, 1]), float(matrix[0, 1]))

    def __post_init__(self) -> None:
        if min(self.points, self.goals) <= 0 or self.both * self.both >= self.points * self.goals:
            raise ValueError("a covariance must be positive definite")


class Tier(Struct, frozen=True):
    """One Gaussian of the mixture."""

    weight: Annotated[float, Meta(gt=0, le=1)]
    points: float
    goals: float
    spread: Covariance


class TierModel(ModelFile, frozen=True):
    """A mixture of tiers, as `pitchwire tiers --save` writes it."""

    noun = "a tier model"
    shipped = "tiers.json"
    indent = 2

    version: Literal[1]
    description: str
    """What it was fitted on, with the data's credit."""
    competitions: tuple[str, ...]
    tiers: Annotated[tuple[Tier, ...], Meta(min_length=1)]
    """Best first."""

    @property
    def names(self) -> list[str]:
        if len(self.tiers) == 3:
            return ["top", "middle", "bottom"]
        return [f"tier {number}" for number in range(1, len(self.tiers) + 1)]

    def predict_membership(self, points: Floats, goals: Floats) -> Floats:
        """Return teams × tiers probabilities, for `points` and `goals` of a standard season."""
        logs = self._compute_log_densities(points, goals)
        density = np.exp(logs - logs.max(axis=0))
        shares: Floats = (density / density.sum(axis=0)).T
        return shares

    def predict_tier(self, points: Floats, goals: Floats) -> Indices:
        """Return each team's most probable tier, from 0, for its `points` and `goals`."""
        tiers: Indices = self._compute_log_densities(points, goals).argmax(axis=0)
        return tiers

    def _compute_log_densities(self, points: Floats, goals: Floats) -> Floats:
        weight, mean_points, mean_goals, xx, yy, xy = self._columns
        x = points - mean_points
        y = goals - mean_goals
        determinant = xx * yy - xy * xy
        distance = (yy * x * x - 2 * xy * x * y + xx * y * y) / determinant
        logs: Floats = np.log(weight / np.sqrt(determinant)) - distance / 2
        return logs

    @cached_property
    def _columns(self) -> Floats:
        rows = [
            (tier.weight, tier.points, tier.goals, *msgspec.structs.astuple(tier.spread))
            for tier in self.tiers
        ]
        return np.array(rows).T[:, :, None]
