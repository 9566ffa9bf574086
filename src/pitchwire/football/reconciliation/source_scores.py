"""The score that each feed gives on its own."""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from pitchwire.football.reconciliation.candidates import create_candidate
from pitchwire.football.reconciliation.sources import ScoreSources, get_result_score
from pitchwire.records import SIDES, Action, Goal, RunningScore

SourceName = Literal["actions", "goals", "running_score", "result"]


class SourceScore(Struct, frozen=True):
    """One source's score, without the operator's overrides."""

    source: SourceName
    """`goals` stands for the `goal` records."""
    score: list[int]
    """Home and away goals."""


def list_source_scores(
    actions: Sequence[Action] | None,
    sources: ScoreSources,
    scores: Sequence[RunningScore],
    kickoff: float,
) -> list[SourceScore]:
    """Return the score of each source that the match has.

    `actions` are the goals and cards among the actions, or None if the match has no action.
    `scores` are the accepted running scores in time order. `kickoff` is in POSIX seconds.
    """
    overridden = [override.feed_record for override in sources.overrides]
    feed_records = [
        record
        for record in (*(actions or ()), *sources.incidents, *overridden)
        if record and not record.by_hand
    ]
    source_scores = []
    if actions is not None:
        feed_actions = (record for record in feed_records if isinstance(record, Action))
        source_scores.append(SourceScore("actions", _count_goals(feed_actions)))
    if any(isinstance(record, Goal) for record in (*feed_records, *sources.withdrawn_goals)):
        feed_goals = (record for record in feed_records if isinstance(record, Goal))
        source_scores.append(SourceScore("goals", _count_goals(feed_goals)))
    result = sources.feed_result and list(get_result_score(sources.feed_result))
    if scores:
        latest = [scores[-1].home_goals, scores[-1].away_goals]
        # A feed's result succeeds its running scores, and its 0-0 at kick-off only opens the match.
        is_succeeded = result and latest[0] <= result[0] and latest[1] <= result[1]
        if not is_succeeded and (scores[-1].at.timestamp() > kickoff or any(latest)):
            source_scores.append(SourceScore("running_score", latest))
    if result:
        source_scores.append(SourceScore("result", result))
    return source_scores


def _count_goals(records: Iterable[Action | Goal]) -> list[int]:
    sides = [goal.side for goal in map(create_candidate, records) if goal.is_goal]
    return [sides.count(side) for side in SIDES]
