"""Turns a side's running scores into single goals, which are then weighed like any other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import itemgetter

from pitchwire.football.assignment import pair_by_cost
from pitchwire.football.clock import get_moment
from pitchwire.football.reconciliation.candidates import Candidate, create_synthetic_action
from pitchwire.football.reconciliation.pairing import WITHDRAWN_COST
from pitchwire.football.reconciliation.timeline import Timeline
from pitchwire.records import Goal, Record, RunningScore, Side

_FEED_LATENCY = 180.0
"""Seconds by which a running score may lag behind a goal."""
_PAIRING_WINDOW = 600.0
"""The maximum seconds between a recorded goal and the interval of a score's increment."""
_MAX_CLOCK_ERROR = 1500.0
"""Seconds by which a score may appear to precede its goal, if the periods' starts are guessed."""
_MINUTE = 60.0


@dataclass(eq=False)
class RunningGoal:
    """One increment of a side's running score."""

    candidate: Candidate
    first_score: RunningScore
    earliest_offset: float
    latest_offset: float
    """With `earliest_offset`, the interval in which the goal was scored."""
    recorded: Candidate | None = None
    """The goal near that interval in the actions or the `goal` records."""

    @property
    def is_visible(self) -> bool:
        return self.candidate.is_visible and (not self.recorded or self.recorded.is_visible)


def get_side_goals(score: RunningScore, side: Side) -> int:
    return score.home_goals if side == "home" else score.away_goals


def find_running_goals(
    side: Side,
    scores: Sequence[RunningScore],
    overrides: Sequence[Record],
    recorded: Sequence[Candidate],
    timeline: Timeline,
) -> list[RunningGoal]:
    """Return the goals of `side` in the last of `scores`, which are in time order.

    `recorded` are that side's goals in the actions and the `goal` records, visible or not.
    Those of `overrides` that concern a running score mark the goals that they remove, and the
    recorded goals that are the same incident.
    """
    increments = list(_list_increments(side, scores, timeline))
    for goal, candidate in pair_by_cost(
        increments, recorded, lambda goal, candidate: _compute_cost(goal, candidate, timeline)
    ):
        goal.recorded = candidate
    for goal in increments:
        if not goal.recorded and timeline.is_covered(goal.earliest_offset, goal.latest_offset):
            goal.candidate.is_overruled = True
    remaining = _replay_scores(side, scores, overrides, iter(increments))
    for goal in increments:
        # An action's goal stays: only a deletion of that action takes it out of the play.
        record = goal.recorded
        if (
            record
            and record.source == "records"
            and _is_before_goal(record, goal, _MINUTE, timeline)
        ):
            record.removals += [
                removal for removal in goal.candidate.removals if isinstance(removal, Goal)
            ]
    return remaining


def merge_running_goals(
    goals: Sequence[RunningGoal], recorded: Sequence[Candidate], timeline: Timeline
) -> list[Candidate]:
    """Merge `goals` into the `recorded` goals that explain them, and return the others."""

    def compute_cost(goal: RunningGoal, candidate: Candidate) -> float | None:
        # A score is cumulative, so it includes any earlier goal, however wrong the clocks are.
        is_dated = candidate.source == "actions" and goal.latest_offset > 0
        if is_dated and not _is_before_goal(candidate, goal, _MAX_CLOCK_ERROR, timeline):
            return None
        return float(goal.recorded is not candidate)

    visible_goals = [goal for goal in goals if goal.is_visible]
    visible_recorded = [candidate for candidate in recorded if candidate.is_visible]
    explanations = dict(pair_by_cost(visible_goals, visible_recorded, compute_cost))
    unexplained = []
    for goal in goals:
        explanation = explanations.get(goal) if goal.is_visible else goal.recorded
        if explanation and not explanation.is_withdrawn:
            explanation.ids |= goal.candidate.ids
        else:
            goal.candidate.is_overruled |= explanation is not None
            unexplained.append(goal.candidate)
    return unexplained


def _list_increments(
    side: Side, scores: Sequence[RunningScore], timeline: Timeline
) -> Iterator[RunningGoal]:
    serial_number = 0
    for previous, score in zip([None, *scores], scores, strict=False):
        previous_count = get_side_goals(previous, side) if previous else 0
        for number in range(previous_count + 1, get_side_goals(score, side) + 1):
            serial_number += 1
            goal = Goal(
                competition=score.competition,
                match=score.match,
                id=f"{side} goal {serial_number}",
                side=side,
                order=number,
            )
            seen = timeline.get_moment(score.at)
            # A guessed time must not move the clock past what the other records have reached.
            action = create_synthetic_action(goal, min(seen, timeline.latest_moment))
            unseen = timeline.get_moment(previous.at) if previous else (1, 0.0)
            yield RunningGoal(
                Candidate(action, "running_score", None, timed=False),
                score,
                timeline.get_offset(*unseen) - _FEED_LATENCY,
                timeline.get_offset(*seen),
            )


def _compute_cost(goal: RunningGoal, candidate: Candidate, timeline: Timeline) -> float | None:
    if not candidate.timed:
        return None if candidate.is_withdrawn else 2 * _PAIRING_WINDOW
    offset = timeline.get_offset(*get_moment(candidate.action))
    if max(goal.earliest_offset - offset, offset - goal.latest_offset) > _PAIRING_WINDOW:
        return None
    return abs(goal.latest_offset - offset) + WITHDRAWN_COST * candidate.is_withdrawn


def _is_before_goal(
    candidate: Candidate, goal: RunningGoal, margin: float, timeline: Timeline
) -> bool:
    offset = timeline.get_offset(*get_moment(candidate.action))
    return candidate.timed and offset <= goal.latest_offset + margin


def _replay_scores(
    side: Side,
    scores: Sequence[RunningScore],
    overrides: Sequence[Record],
    increments: Iterator[RunningGoal],
) -> list[RunningGoal]:
    """Track which increments each score still holds, and apply the overrides at their times."""
    events: list[tuple[datetime, RunningScore | Goal]] = [(score.at, score) for score in scores]
    for record in overrides:
        is_score = isinstance(record, RunningScore) and not record.deleted
        is_removal = isinstance(record, Goal) and record.deleted and record.side == side
        if isinstance(record, RunningScore | Goal) and record.at and (is_score or is_removal):
            events.append((record.at, record))
    current: list[RunningGoal] = []
    for _, record in sorted(events, key=itemgetter(0)):
        if isinstance(record, Goal):
            for goal in current[max(record.order - 1, 0) : record.order]:
                goal.candidate.removals.append(record)
        elif record.by_hand:
            visible = [goal for goal in current if goal.is_visible]
            for goal in visible[get_side_goals(record, side) :]:
                goal.candidate.removals.append(record)
        else:
            while len(current) < get_side_goals(record, side):
                current.append(next(increments))
            while len(current) > get_side_goals(record, side):
                current.remove(min(reversed(current), key=_rank_credibility))
    return current


def _rank_credibility(goal: RunningGoal) -> int:
    """A score that falls does not say which goal it lost, so it loses the least credible."""
    recorded = goal.recorded
    # A feed that lists its goals would have deleted the record of the one that it lost.
    is_listed = recorded and recorded.source == "records" and not recorded.is_withdrawn
    if not goal.is_visible:
        return 2 if is_listed else 0
    return 3 if recorded else 1
