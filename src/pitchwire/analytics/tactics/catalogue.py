"""Teams' tactics as a saved file, and the recognition of a phase as one of them."""

from datetime import date, datetime
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct
from numba import njit
from numpy.typing import NDArray

from pitchwire.analytics.dtw import PathIndex, Paths, Warp
from pitchwire.analytics.model_file import VERSION, ModelFile
from pitchwire.analytics.tactics.patterns import Pattern
from pitchwire.analytics.tactics.tactics_settings import TacticsSettings
from pitchwire.arrays import Floats
from pitchwire.football.match import BASELINE_GAP_SECONDS
from pitchwire.records import Instant, X, Y

UNRECOGNISED = 0

_NO_DATE = date(1970, 1, 1)


class Tactic(Struct, frozen=True, kw_only=True):
    """A cluster of phases. Measures of one phase are medians; the others are sums."""

    name: str
    wing: str
    path: Annotated[list[tuple[X, Y]], Meta(min_length=1)]
    """The path of the medoid phase."""
    reach: float
    """A phase further than this from the path is not an instance."""
    habit: Annotated[float, Meta(ge=0, le=1)] = 0.0
    """The share of the team's phases that recognition gives to this tactic."""
    score: float
    phases: int
    shots: int
    goals: int
    xg: float
    threat: float
    actions: float
    duration: float
    start_x: float
    patterns: tuple[Pattern, ...] = ()


class Repertoire(Struct, frozen=True, dict=True):
    """One team's tactics, best first: the first has rank 1."""

    matches: int
    phases: int
    tactics: Annotated[list[Tactic], Meta(min_length=1)]

    def classify(self, paths: Paths, warp: Warp) -> NDArray[np.intp]:
        """Return the rank of the tactic nearest each of `paths`, or UNRECOGNISED beyond reach."""
        if warp not in self._indexes:
            medoids = Paths.from_arrays([tactic.path for tactic in self.tactics])
            self._indexes[warp] = PathIndex(medoids, warp)
        ranks: NDArray[np.intp] = _select_ranks(
            self._indexes[warp].compute_distances(paths), self._reaches
        )
        return ranks

    @cached_property
    def _indexes(self) -> dict[Warp, PathIndex]:
        return {}

    @cached_property
    def _reaches(self) -> Floats:
        return np.array([tactic.reach for tactic in self.tactics], np.float64)


@njit(cache=True)
def _select_ranks(distances: Floats, reaches: Floats) -> NDArray[np.intp]:
    ranks = np.full(len(distances), UNRECOGNISED, np.intp)
    for row in range(len(distances)):
        nearest = distances[row].argmin()
        if distances[row, nearest] <= reaches[nearest]:
            ranks[row] = nearest + 1
    return ranks


class Catalogue(ModelFile, frozen=True, kw_only=True):
    """The tactics of some teams, as `pitchwire tactics --save` writes them."""

    noun = "a tactics catalogue"

    format: Literal["pitchwire-tactics"]
    version: int = VERSION
    competitions: list[str]
    first_kickoff: Instant
    last_kickoff: Instant
    settings: TacticsSettings
    teams: dict[str, Repertoire]

    def has_hindsight(self, kickoff: datetime) -> bool:
        """Return whether it includes a match that was not over at `kickoff`, or is undated."""
        is_undated = self.first_kickoff.date() == _NO_DATE
        return is_undated or (kickoff - self.last_kickoff).total_seconds() < BASELINE_GAP_SECONDS
