"""The input of the match builder."""

from collections.abc import Sequence
from typing import NamedTuple

from pitchwire.records import Action, Goal, Record


class Override(NamedTuple):
    """A manual record that has not been revoked. It may be a deletion."""

    record: Record
    feed_record: Record | None
    """The feed's record of the same identity, unless there is none or the feed has deleted it."""


class EffectiveRecords(NamedTuple):
    """A match's records after revisions and deletions are resolved, in any order."""

    records: Sequence[Record]
    """The winning revision of each identity, manual or not, without deletions."""
    overrides: Sequence[Override] = ()
    withdrawn_goals: Sequence[Action | Goal] = ()
    """The last revision of each goal that its feed has since deleted or revised to a non-goal."""
