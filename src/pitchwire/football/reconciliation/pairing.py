"""Finds the reports in two sources that are the same goal or card."""

from collections.abc import Sequence

from pitchwire.football.assignment import pair_by_cost
from pitchwire.football.clock import get_moment
from pitchwire.football.incident_diff import MANUAL_MATCH_WINDOW_MINUTES, is_different_player
from pitchwire.football.lineups import Lineups
from pitchwire.football.reconciliation.candidates import Candidate
from pitchwire.football.reconciliation.timeline import Timeline
from pitchwire.football.score import Score
from pitchwire.records import SHOOTOUT

FEED_WINDOW = 5 * 60.0
"""The maximum seconds between two feeds' times of one incident."""
MANUAL_WINDOW = MANUAL_MATCH_WINDOW_MINUTES * 60.0
ESTIMATED_MANUAL_WINDOW = 2 * MANUAL_WINDOW
"""A manual record is timed by the visible clock, and an estimate misses a delayed kick-off."""
WITHDRAWN_COST = 120.0
"""Seconds added to a pair's cost, so that a goal that was sent again beats its old copy."""


def pair_incidents(
    reports: Sequence[Candidate],
    targets: Sequence[Candidate],
    window: float,
    timeline: Timeline,
    lineups: Lineups,
) -> list[tuple[Candidate, Candidate]]:
    """Return the pairs of one of `reports` and one of `targets` that are the same incident.

    They have the same kind and side, their players do not differ, and they are at most `window`
    seconds apart unless one has no time. `lineups` is needed to find the second yellow cards.
    """
    if not reports:
        return []
    visible_actions = [target.action for target in targets if target.is_visible]
    kinds = Score.from_actions(visible_actions, lineups).classify_actions()

    def compute_cost(report: Candidate, target: Candidate) -> float | None:
        if not _is_compatible(report, target, kinds.get(target.action)):
            return None
        offsets = [
            timeline.get_offset(*get_moment(candidate.action)) for candidate in (report, target)
        ]
        distance = abs(offsets[0] - offsets[1])
        if not (report.timed and target.timed) or report.action.period == SHOOTOUT:
            # A withdrawal is evidence only against a goal that is known to be close to it.
            return None if target.is_withdrawn else window
        return distance + WITHDRAWN_COST * target.is_withdrawn if distance <= window else None

    # A red card that only repeats a second yellow is no incident of its own.
    distinct = [target for target in targets if target.action in kinds or not target.is_visible]
    return pair_by_cost(reports, distinct, compute_cost)


def _is_compatible(report: Candidate, target: Candidate, target_kind: str | None) -> bool:
    first = report.action
    second = target.action
    if first.scorer:
        is_same_kind = first.scorer == second.scorer
    else:
        is_same_kind = first.side == second.side and first.result in (second.result, target_kind)
    excluded_ids = report.manual_record.besides if report.manual_record else ()
    return (
        is_same_kind
        and (first.period == SHOOTOUT) == (second.period == SHOOTOUT)
        and not is_different_player(first, second)
        and target.ids.isdisjoint(excluded_ids)
    )
