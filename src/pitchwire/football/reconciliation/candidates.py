"""A candidate is one goal or card, with every source's report of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from pitchwire.football.clock import get_moment
from pitchwire.football.reconciliation.timeline import Moment
from pitchwire.records import (
    OTHER_SIDE,
    SHOOTOUT,
    SIDES,
    Action,
    ActionResult,
    Card,
    Goal,
    Record,
    Side,
)

Source = Literal["actions", "records", "running_score", "manual"]


@dataclass(eq=False)
class Candidate:
    """A goal, a card or a scored kick that at least one source has reported."""

    action: Action
    """The action itself, or a synthetic one if `source` is not "actions"."""
    source: Source
    """The most detailed source that has it."""
    record: Action | Goal | Card | None
    """The record of `source`. A manual deletion of it removes this candidate."""
    timed: bool = True
    ids: set[str] = field(default_factory=set)
    """The id in each source that has it."""
    manual_record: Goal | Card | None = None
    """The operator's record that added it."""
    removals: list[Record] = field(default_factory=list)
    """The operator's records that removed it."""
    is_withdrawn: bool = False
    """Its own feed has deleted it."""
    is_overruled: bool = False
    """The feed of actions has evidence against it, or the result has no room for it."""

    def __post_init__(self) -> None:
        self.ids.add(self.action.id)

    @property
    def side(self) -> Side:
        """The side that a goal counts for, or that a card is shown to."""
        return self.action.scorer or self.action.side

    @property
    def is_goal(self) -> bool:
        """Whether it counts in the score, which a kick in a shoot-out does not."""
        return bool(self.action.scorer) and self.action.period != SHOOTOUT

    @property
    def is_visible(self) -> bool:
        return not (self.removals or self.is_withdrawn or self.is_overruled)


def create_candidate(record: Action | Goal | Card, source: Source = "records") -> Candidate:
    """Return the candidate of `record`. `source` is ignored for an action."""
    if isinstance(record, Action):
        return Candidate(record, "actions", record)
    action = create_synthetic_action(record, (record.period or 1, record.seconds or 0.0))
    return Candidate(action, source, record, timed=record.seconds is not None)


def create_synthetic_action(record: Goal | Card, moment: Moment) -> Action:
    """Return an action at `moment` that has the same effect on the score as `record`."""
    action = Action(
        competition=record.competition,
        match=record.match,
        id=record.id,
        by_hand=record.by_hand,
        period=moment[0],
        seconds=moment[1],
        order=record.order,
        side=record.side,
        type="shot",
        result="success",
        player=record.player,
        player_id=record.player_id,
    )
    if isinstance(record, Card):
        colour: ActionResult = "red_card" if record.colour == "red" else "yellow_card"
        return replace(action, type="foul", result=colour, bench=record.bench)
    if record.penalty:
        action = replace(action, type="shot_penalty")
    if record.own_goal:
        action = replace(action, side=OTHER_SIDE[record.side], result="owngoal")
    return action


def get_sort_key(record: Action | Goal | Card) -> tuple[int, int, float, str, str]:
    """Return a total order of records, in which `order` precedes the time that some lack."""
    return record.order, record.period or 0, record.seconds or 0, record.id, type(record).__name__


def estimate_missing_times(
    candidates: Sequence[Candidate], first_seen: Mapping[Side, Sequence[Moment]]
) -> None:
    """Give each untimed candidate its predecessor's time, or the time that a running score had it.

    `candidates` are `goal` and `card` records in the order of `get_sort_key`. `first_seen` holds,
    for each side, the moment at which the running score gained each goal.
    """
    current: Moment = 1, 0.0
    remaining = {side: iter(first_seen.get(side, ())) for side in SIDES}
    for index, candidate in enumerate(candidates):
        seen = next(remaining[candidate.side], None) if candidate.is_goal else None
        if candidate.timed:
            current = get_moment(candidate.action)
            continue
        period = candidate.record.period if candidate.record else None
        if period and period != current[0]:
            current = period, 0.0
        if seen and period in (None, seen[0]):
            later = (get_moment(other.action) for other in candidates[index:] if other.timed)
            current = max(current, min(seen, next(later, seen)))
        candidate.action = replace(candidate.action, period=current[0], seconds=current[1])
