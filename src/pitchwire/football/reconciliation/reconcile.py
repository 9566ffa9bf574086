"""The rule that decides a match's goals and cards.

Every source's reports become candidates, and the reports of one incident are merged. A candidate
is visible unless there is evidence against it: its feed withdrew it, the feed of actions covers
its time without it, or the operator removed it. An official result then decides the score, apart
from the overrides that were made against that result.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from pitchwire.football.clock import get_moment
from pitchwire.football.lineups import Lineups
from pitchwire.football.reconciliation.candidates import (
    Candidate,
    create_candidate,
    create_synthetic_action,
    estimate_missing_times,
    get_sort_key,
)
from pitchwire.football.reconciliation.official_result import apply_result, correct_result
from pitchwire.football.reconciliation.pairing import (
    ESTIMATED_MANUAL_WINDOW,
    FEED_WINDOW,
    MANUAL_WINDOW,
    pair_incidents,
)
from pitchwire.football.reconciliation.running_goals import (
    find_running_goals,
    get_side_goals,
    merge_running_goals,
)
from pitchwire.football.reconciliation.sources import ScoreSources, get_result_score
from pitchwire.football.reconciliation.timeline import Moment, Timeline
from pitchwire.records import SHOOTOUT, SIDES, Action, Card, Goal, Record, RunningScore, Side

_MINUTE = 60.0
_COVERAGE_MARGIN = 90.0
"""Seconds of play after a record's time, which many feeds round down to the minute."""


class RunningGoalPosition(NamedTuple):
    """Identifies a goal that only a running score has."""

    at: datetime
    """The time of a running score."""
    number: int
    """The goal's position among its side's goals in that score, from 1."""


@dataclass(frozen=True)
class Reconciliation:
    """The changes that the other sources make to the goals and cards of the actions."""

    candidates: Sequence[Candidate] = ()
    """The visible goals, cards and scored kicks."""
    synthetic_actions: list[Action] = field(default_factory=list)
    """The actions of `candidates` that are not among the match's own."""
    is_contested: bool = False
    """Whether further actions can change the outcome, because the sources disagree."""
    is_overridden: bool = False
    """Whether an override changes the score."""
    corrected_result: list[int] | None = None
    """The official result's goals, after the overrides that were made against it."""
    running_goal_positions: dict[str, RunningGoalPosition] = field(default_factory=dict)
    """By candidate id."""

    def find_candidate(self, action: Action) -> Candidate | None:
        """Return the candidate that `action`, from the match's score, represents."""
        return next(
            (candidate for candidate in self.candidates if candidate.action == action), None
        )


def reconcile_incidents(
    actions: Sequence[Action],
    sources: ScoreSources,
    scores: Sequence[RunningScore],
    timeline: Timeline,
    lineups: Lineups,
    *,
    is_result_deferred: bool = False,
) -> Reconciliation:
    """Weigh `sources` against `actions`, the goals, cards and kicks among the match's actions.

    `scores` are the feeds' running scores whose timestamps are accepted, in time order. If
    `is_result_deferred`, the result does not decide anything yet. No argument is modified.
    """
    played = [create_candidate(action) for action in actions if _is_goal_or_card(action)]
    reported = [create_candidate(record) for record in sources.incidents]
    reported += _list_excluded_candidates(sources)
    reported.sort(key=_get_record_key)
    played += [candidate for candidate in reported if candidate.source == "actions"]
    records = [candidate for candidate in reported if candidate.source == "records"]

    candidates = played + _merge_records(records, played, timeline, lineups)
    overrides = [override.record for override in sources.overrides]
    first_seen: dict[Side, list[Moment]] = {}
    positions: dict[str, RunningGoalPosition] = {}
    for side in SIDES if scores else ():
        recorded = _select_goals(candidates, side)
        goals = find_running_goals(side, scores, overrides, recorded, timeline)
        candidates += merge_running_goals(goals, recorded, timeline)
        first_seen[side] = [get_moment(goal.candidate.action) for goal in goals]
        for number, goal in enumerate(goals, 1):
            positions[goal.candidate.action.id] = RunningGoalPosition(scores[-1].at, number)
    estimate_missing_times(
        [candidate for candidate in records if not candidate.is_withdrawn], first_seen
    )
    candidates += _merge_manual_records(sources, candidates, timeline, lineups)
    candidates += _fill_manual_score(overrides, candidates, timeline)

    corrected_result = correct_result(sources)
    if sources.result and corrected_result and not is_result_deferred:
        apply_result(sources.result, corrected_result, candidates, timeline.has_actions)
        is_overridden = tuple(corrected_result) != get_result_score(sources.result)
    else:
        is_overridden = any(map(_is_overridden_goal, candidates))
    visible = [candidate for candidate in candidates if candidate.is_visible]
    effective = set(actions)
    return Reconciliation(
        candidates=visible,
        synthetic_actions=[
            candidate.action for candidate in visible if candidate.action not in effective
        ],
        is_contested=len(scores) < len(sources.running_scores)
        or any(candidate.source != "actions" for candidate in candidates),
        is_overridden=is_overridden,
        corrected_result=corrected_result,
        running_goal_positions=positions,
    )


def _select_goals(candidates: Sequence[Candidate], side: Side) -> list[Candidate]:
    return [candidate for candidate in candidates if candidate.is_goal and candidate.side == side]


def _is_goal_or_card(action: Action) -> bool:
    is_card = action.result in ("yellow_card", "red_card") and action.period != SHOOTOUT
    return is_card or action.scorer is not None


def _is_overridden_goal(candidate: Candidate) -> bool:
    is_added = candidate.source == "manual" or candidate.action.by_hand
    is_removed = bool(candidate.removals) and not (candidate.is_withdrawn or candidate.is_overruled)
    return candidate.is_goal and (is_added or is_removed)


def _get_record_key(candidate: Candidate) -> tuple[object, ...]:
    return *get_sort_key(candidate.record or candidate.action), candidate.is_withdrawn


def _list_excluded_candidates(sources: ScoreSources) -> Iterator[Candidate]:
    """Yield what a feed withdrew or the operator removed: it also excludes other reports of it."""
    for record in sources.withdrawn_goals:
        candidate = create_candidate(record)
        candidate.is_withdrawn = True
        yield candidate
    for override, feed_record in sources.overrides:
        if isinstance(override, Action) and isinstance(feed_record, Action):
            is_changed = feed_record.scorer and feed_record.scorer != override.scorer
            is_removed = _is_goal_or_card(feed_record) and (override.deleted or bool(is_changed))
        else:
            is_removed = override.deleted
        if is_removed and isinstance(feed_record, Action | Goal | Card):
            candidate = create_candidate(feed_record)
            candidate.removals.append(override)
            yield candidate


def _merge_records(
    records: Sequence[Candidate], played: Sequence[Candidate], timeline: Timeline, lineups: Lineups
) -> list[Candidate]:
    """Merge the `goal` and `card` records into the `played` incidents, and return the others."""
    listed = [record for record in records if not record.is_withdrawn]
    pairs = dict(pair_incidents(listed, played, FEED_WINDOW, timeline, lineups))
    unmerged = []
    unconfirmed = [
        candidate
        for candidate in played
        if candidate.is_visible and candidate not in pairs.values()
    ]
    for record in records:
        target = pairs.get(record)
        if target and not target.is_withdrawn:
            target.ids |= record.ids
            continue
        unmerged.append(record)
        if record.timed and not record.action.by_hand:
            record.is_overruled = bool(target) or _is_contradicted(record, unconfirmed, timeline)
    return unmerged


def _is_contradicted(
    record: Candidate, unconfirmed: Sequence[Candidate], timeline: Timeline
) -> bool:
    """Return whether the actions cover the time of `record`, which is not among them."""
    offset = timeline.get_offset(*get_moment(record.action))
    # Two feeds may credit one goal to different players, and no side scores twice in a minute.
    has_other_scorer = record.is_goal and any(
        other.is_goal
        and other.side == record.side
        and abs(timeline.get_offset(*get_moment(other.action)) - offset) < _MINUTE
        for other in unconfirmed
    )
    return has_other_scorer or timeline.is_covered(offset - _MINUTE, offset + _COVERAGE_MARGIN)


def _merge_manual_records(
    sources: ScoreSources, candidates: Sequence[Candidate], timeline: Timeline, lineups: Lineups
) -> list[Candidate]:
    """Merge the operator's goals and cards into the feeds' `candidates`, and return the others."""
    manual = []
    for record, feed_record in sources.overrides:
        if isinstance(record, Goal | Card) and not (record.deleted or feed_record):
            manual.append(create_candidate(record, "manual"))
            manual[-1].manual_record = record
    manual.sort(key=_get_record_key)
    estimate_missing_times(manual, {})
    visible = [candidate for candidate in candidates if candidate.is_visible]
    window = ESTIMATED_MANUAL_WINDOW if timeline.is_estimated else MANUAL_WINDOW
    pairs = dict(pair_incidents(manual, visible, window, timeline, lineups))
    for report, target in pairs.items():
        target.ids |= report.ids
        target.manual_record = report.manual_record
        if target.source != "actions":
            _copy_missing_details(report, target)
    return [report for report in manual if report not in pairs]


def _copy_missing_details(report: Candidate, target: Candidate) -> None:
    details = report.action
    if not (target.action.player or target.action.result == "owngoal"):
        target.action = replace(target.action, player=details.player, player_id=details.player_id)
    if report.timed and not target.timed:
        target.action = replace(target.action, period=details.period, seconds=details.seconds)
        target.timed = True


def _fill_manual_score(
    overrides: Sequence[Record], candidates: Sequence[Candidate], timeline: Timeline
) -> list[Candidate]:
    """Return the goals that the latest running score in `overrides` has, and `candidates` lack."""
    scores = [
        record for record in overrides if isinstance(record, RunningScore) and not record.deleted
    ]
    if not scores:
        return []
    score = max(scores, key=lambda record: record.at)
    scored_at = min(timeline.get_moment(score.at), timeline.latest_moment)
    added = []
    for side in SIDES:
        goals = _select_goals(candidates, side)
        # A score that removes a goal of this side says nothing about the side's other goals.
        if any(goal.removals for goal in goals):
            continue
        visible_count = sum(goal.is_visible for goal in goals)
        for number in range(visible_count + 1, get_side_goals(score, side) + 1):
            goal = Goal(
                competition=score.competition,
                match=score.match,
                id=f"{side} manual goal {number}",
                by_hand=True,
                side=side,
                order=number,
            )
            action = create_synthetic_action(goal, scored_at)
            added.append(Candidate(action, "manual", None, timed=False))
    return added
