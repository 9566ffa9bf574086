"""Calibration of xG for providers other than those that the model was fitted on.

Providers differ in how they define and locate a shot, by as much as a third in xG.
"""

from math import fsum
from typing import NamedTuple

from pitchwire.analytics.model import Model
from pitchwire.analytics.threat import extract_shots
from pitchwire.football.match import BASELINE_GAP_SECONDS, Match
from pitchwire.records import Fixture

_PRIOR_GOALS = 15.0
"""The prior's weight: the level has a prior mean of 1 and a standard deviation of 0.25."""


class ShotTotals(NamedTuple):
    """A played match's goals and uncalibrated xG, from located shots other than penalties."""

    kickoff: float
    source: str | None
    goals: int
    xg: float

    @classmethod
    def from_match(cls, match: Match, model: Model) -> "ShotTotals | None":
        """Return the totals of `match`, or None unless it is played and needs calibration."""
        if not (match.is_played and needs_calibration(match, model)):
            return None
        located_shots = [
            shot
            for shot in extract_shots(match.columns)
            if shot.has_location and not shot.is_penalty
        ]
        goals = sum(shot.is_goal for shot in located_shots)
        xg = fsum(map(model.threat.predict_xg, located_shots))
        return cls(match.kickoff, match.fixture.source, goals, xg)


def needs_calibration(match: Match, model: Model) -> bool:
    """Return whether `match` has a shot with no xG, from a provider that is new to `model`."""
    if not match.points or match.fixture.source in model.fitted_on.sources:
        return False
    return any(match.actions[shot.row].xg is None for shot in extract_shots(match.columns))


class XgLevel:
    """The ratio of goals to model xG in a provider's earlier matches of a competition."""

    def __init__(self) -> None:
        self._totals_by_match: dict[str, ShotTotals] = {}
        self._levels: dict[tuple[float, str | None], float] = {}
        """A cache, by kick-off and provider."""

    def set_totals(self, match_id: str, totals: ShotTotals | None) -> bool:
        """Set or delete the `totals` of `match_id`, and return whether they changed."""
        if self._totals_by_match.get(match_id) == totals:
            return False
        if totals:
            self._totals_by_match[match_id] = totals
        else:
            del self._totals_by_match[match_id]
        self._levels.clear()
        return True

    def compute_level(self, fixture: Fixture) -> float:
        """Return the xG multiplier for `fixture`, from matches BASELINE_GAP_SECONDS earlier."""
        if not self._totals_by_match:
            return 1.0
        cutoff = fixture.kickoff.timestamp() - BASELINE_GAP_SECONDS
        if (key := (cutoff, fixture.source)) not in self._levels:
            earlier = [
                totals
                for totals in self._totals_by_match.values()
                if totals.kickoff <= cutoff and totals.source == fixture.source
            ]
            goals = sum(totals.goals for totals in earlier)
            xg = fsum(totals.xg for totals in earlier)
            self._levels[key] = (goals + _PRIOR_GOALS) / (xg + _PRIOR_GOALS)
        return self._levels[key]
