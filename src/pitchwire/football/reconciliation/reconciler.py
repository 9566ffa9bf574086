"""Holds a growing match's sources, and prepares the arguments of the pure reconciliation."""

from collections.abc import Sequence
from math import inf

from pitchwire.football.clock import PERIOD_START_MINUTES, MatchClock, get_moment
from pitchwire.football.lineups import Lineups
from pitchwire.football.reconciliation.reconcile import Reconciliation, reconcile_incidents
from pitchwire.football.reconciliation.score_timestamps import drop_misdated_scores
from pitchwire.football.reconciliation.source_scores import SourceScore, list_source_scores
from pitchwire.football.reconciliation.sources import ScoreSources
from pitchwire.football.reconciliation.timeline import ActionRuns, Timeline
from pitchwire.football.timekeeping import Timing, estimate_timings
from pitchwire.records import Action, Clock, Fixture, Result, RunningScore

_MIN_CLOCK_ACTIONS = 10
"""Fewer actions are isolated records, such as corners, and not a feed that keeps the clock."""
_MAX_CLOCK_LAG = 10
"""Minutes by which isolated actions may trail the estimate and still give the clock."""


class ScoreReconciler:
    """In each method, `actions` are all the match's actions, and `incidents` its notable ones."""

    def __init__(self, sources: ScoreSources, clock: MatchClock, lineups: Lineups) -> None:
        self.sources = sources
        self._clock = clock
        self._lineups = lineups
        self._runs = ActionRuns()
        self._accepted_scores: list[RunningScore] = []

    @staticmethod
    def has_clock(actions: Sequence[Action]) -> bool:
        """Return whether there are enough `actions` for the clock never to be an estimate."""
        return len(actions) >= _MIN_CLOCK_ACTIONS

    def estimate_timings(self, fixture: Fixture, actions: Sequence[Action]) -> list[Timing]:
        """Return the timings that the running scores imply, unless `actions` keep the clock."""
        overrides = (override.record for override in self.sources.overrides)
        has_reports = self.sources.incidents or self.sources.running_scores
        # Removing a match's only goal must not take it back to before its kick-off.
        if not (has_reports or any(not isinstance(record, Result) for record in overrides)):
            return []
        if self.has_clock(actions):
            return []
        scores = drop_misdated_scores(self.sources.running_scores)
        timings = estimate_timings(fixture, scores[-1].at if scores else None)
        estimate = max(
            (_get_minute(timing) for timing in timings if type(timing) is Clock), default=0
        )
        is_lagging = all(_get_minute(action) + _MAX_CLOCK_LAG < estimate for action in actions)
        return timings if is_lagging else []

    def reconcile(
        self, actions: Sequence[Action], incidents: Sequence[Action], is_result_deferred: bool
    ) -> Reconciliation:
        """Return the reconciliation of the sources as they are now."""
        if self.sources.is_empty:
            return Reconciliation()
        self._runs.update(actions)
        timeline = Timeline(self._clock, self._runs)
        play_reached = -inf
        if self.has_clock(actions):
            play_reached = timeline.get_instant(*get_moment(actions[-1]))
        self._accepted_scores = drop_misdated_scores(self.sources.running_scores, play_reached)
        return reconcile_incidents(
            incidents,
            self.sources,
            self._accepted_scores,
            timeline,
            self._lineups,
            is_result_deferred=is_result_deferred,
        )

    def list_source_scores(
        self, actions: Sequence[Action], incidents: Sequence[Action]
    ) -> list[SourceScore]:
        """Return each source's own score, with the running score of the last `reconcile`."""
        return list_source_scores(
            incidents if actions else None, self.sources, self._accepted_scores, self._clock.kickoff
        )


def _get_minute(record: Action | Clock) -> float:
    return PERIOD_START_MINUTES[record.period] + record.seconds / 60
