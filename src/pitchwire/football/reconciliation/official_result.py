"""Applies an official result to the score, and decides when it takes effect."""

from collections.abc import Sequence

from pitchwire.football.clock import REGULATION_MINUTES, get_moment
from pitchwire.football.reconciliation.candidates import Candidate, create_candidate
from pitchwire.football.reconciliation.sources import ScoreSources, get_result_score
from pitchwire.football.reconciliation.timeline import Moment
from pitchwire.records import SHOOTOUT, SIDES, Action, Clock, Goal, Result, RunningScore

_CLOCK_TOLERANCE = 60.0
"""Seconds by which a clock may be short of a period's regulation length at its whistle."""
_MAX_ADDED_TIME = 30 * 60.0
"""A manual clock that runs this far past the end of its period has been left running."""
_DROP_ORDER = "manual", "running_score", "records"


def is_premature(result: Result, setting: Clock, feed_reached: Moment) -> bool:
    """Return whether `result` must wait, because the operator's clock `setting` is still in play.

    `feed_reached` is the latest time of the feeds' actions and clock records, which confirm a
    result once they reach the end of the match.
    """
    if result.by_hand or result.status != "played" or setting.final:
        return False
    is_left_running = setting.seconds >= REGULATION_MINUTES[setting.period] * 60 + _MAX_ADDED_TIME
    if is_left_running or setting.period == SHOOTOUT:
        return False
    last_period = 2 if setting.period <= 2 else 4
    regulation = REGULATION_MINUTES[last_period] * 60.0
    end_of_play = last_period, regulation - _CLOCK_TOLERANCE
    if feed_reached >= end_of_play or (setting.ended and setting.period == last_period):
        return False
    return setting.against == get_result_score(result) or get_moment(setting) < end_of_play


def correct_result(sources: ScoreSources) -> list[int] | None:
    """Return the goals of `sources.result` after the overrides that were made against it."""
    if sources.result is None:
        return None
    official = get_result_score(sources.result)
    scores = [
        record
        for record, _ in sources.overrides
        if isinstance(record, RunningScore) and record.against == official and not record.deleted
    ]
    latest = max(scores, key=lambda score: score.at) if scores else sources.result
    goals = [latest.home_goals, latest.away_goals]
    for override, feed_record in sources.overrides:
        # A deletion may give only the identity, and a revision of a feed's goal replaces it.
        if override.against == official:
            removed = feed_record or (override if override.deleted else None)
            added = None if override.deleted else override
            for record, change in (removed, -1), (added, 1):
                if isinstance(record, Action | Goal) and (goal := create_candidate(record)).is_goal:
                    goals[SIDES.index(goal.side)] += change
    return [max(count, 0) for count in goals]


def apply_result(
    result: Result, goals: Sequence[int], candidates: Sequence[Candidate], has_actions: bool
) -> None:
    """Hide or restore the disputed `candidates`, so that each side's count approaches `goals`.

    The goals of the most detailed feed always stay: a result does not say which of them is false.
    """
    if result.status != "played":
        return
    official = get_result_score(result)
    droppable_sources = _DROP_ORDER if has_actions else _DROP_ORDER[:-1]
    for side, expected_count in zip(SIDES, goals, strict=True):
        side_goals = [
            candidate for candidate in candidates if candidate.is_goal and candidate.side == side
        ]
        surplus = sum(goal.is_visible for goal in side_goals) - expected_count
        droppable = [
            goal
            for source in droppable_sources
            for goal in reversed(side_goals)
            if goal.source == source
            and goal.is_visible
            and not (goal.manual_record and goal.manual_record.against == official)
        ]
        for goal in droppable[: max(surplus, 0)]:
            goal.is_overruled = True
        restorable = [
            goal
            for goal in side_goals
            if not (goal.is_visible or goal.is_withdrawn)
            and all(removal.against != official for removal in goal.removals)
        ]
        for goal in restorable[: max(-surplus, 0)]:
            goal.is_overruled = False
            goal.removals = []
