"""A match's sources of goals and cards, other than its effective actions."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from pitchwire.football.effective_records import EffectiveRecords, Override
from pitchwire.football.score import is_incident
from pitchwire.records import Action, Card, Goal, Record, Result, RunningScore

Report = Goal | Card | RunningScore
"""A record of the score that has no position on the pitch."""

_FIRST_TIMESTAMP_REVISION = 10**12
"""Gateways and feeds use milliseconds since 1970 as revisions. A smaller one is a counter."""


@dataclass
class ScoreSources:
    """The records that reconciliation weighs against the actions, grouped by role."""

    incidents: list[Goal | Card] = field(default_factory=list)
    """The feeds' `goal` and `card` records, and the operator's revisions of them."""
    running_scores: list[RunningScore] = field(default_factory=list)
    withdrawn_goals: list[Action | Goal] = field(default_factory=list)
    overrides: list[Override] = field(default_factory=list)
    """The operator's records of goals, cards, running scores and the result."""
    result: Result | None = None
    """The official result: the feed's, unless an override that is still valid replaces it."""
    feed_result: Result | None = None

    @classmethod
    def from_records(cls, effective: EffectiveRecords, others: Iterable[Record]) -> "ScoreSources":
        """Group `effective`. `others` are its records that are not actions."""
        sources = cls(withdrawn_goals=list(effective.withdrawn_goals))
        sources.add_feed_records(others)
        for override in filter(_is_score_override, effective.overrides):
            sources._add_override(override)
        return sources

    @property
    def is_empty(self) -> bool:
        """Whether the actions and the result are the only sources."""
        return not (self.incidents or self.running_scores or self.overrides)

    def add_feed_records(self, records: Iterable[Record]) -> None:
        """Add the feeds' reports and result from `records`, and ignore the rest."""
        for record in records:
            if record.by_hand:
                continue
            if isinstance(record, Goal | Card):
                self.incidents.append(record)
            elif isinstance(record, RunningScore):
                self.running_scores.append(record)
            elif isinstance(record, Result):
                self.result = self.feed_result = record

    def _add_override(self, override: Override) -> None:
        record, feed_record = override
        self.overrides.append(override)
        if isinstance(record, Result):
            self.feed_result = feed_record if isinstance(feed_record, Result) else None
            if self.feed_result and _is_obsolete(record, self.feed_result):
                self.result = self.feed_result
            else:
                self.result = None if record.deleted else record
        elif isinstance(record, Goal | Card) and feed_record and not record.deleted:
            self.incidents.append(record)


def get_result_score(result: Result) -> tuple[int, int]:
    """Return the home and away goals of `result`, in the form of a record's `against`."""
    return result.home_goals, result.away_goals


def _is_score_override(override: Override) -> bool:
    if isinstance(override.record, Action):
        return any(isinstance(record, Action) and is_incident(record) for record in override)
    return isinstance(override.record, Report | Result)


def _is_obsolete(manual_result: Result, feed_result: Result) -> bool:
    """Return whether the feed has revised its result since the operator overrode it."""
    if manual_result.against:
        return manual_result.against != get_result_score(feed_result)
    return _FIRST_TIMESTAMP_REVISION <= manual_result.revision < feed_result.revision
