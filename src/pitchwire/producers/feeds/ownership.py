"""Infers which stored records a feed sent itself, when its state does not list them.

A record does not name its sender, and several feeds may share a match. So a feed takes over a
record only on evidence that its own state is incomplete, and only of a type that its source sends.
"""

from collections.abc import Iterable, Sequence

from pitchwire.producers.feeds.sent_records import RecordsByIdentity
from pitchwire.records import (
    Action,
    Card,
    Clock,
    Fixture,
    Goal,
    Lineup,
    Odds,
    Record,
    Result,
    RunningScore,
    Suspension,
)
from pitchwire.state.ledger import is_manual

_MIN_TIMESTAMP_REVISION = 10**12
"""`generate_revision` returns milliseconds since 1970. A lower revision is another sender's."""
_SCORE_TYPES = {Goal, Card, RunningScore, Clock, Result}


def select_lost_records(
    stored: Iterable[Record], saved: RecordsByIdentity, current: Sequence[Record]
) -> list[Record]:
    """Return the feed's records in `stored` that its `saved` state of one match lacks.

    The state is lost or outdated if a record of the `current` delivery is stored at a revision
    above any saved one. Otherwise the result is empty.
    """
    candidates = list(filter(_is_from_feed, stored))
    saved_revision = max((record.revision for record in saved.values()), default=0)
    delivered = {record.identity: record for record in current}
    if not any(
        record.revision > saved_revision
        and record.identity in delivered
        and _get_source(record) == _get_source(delivered[record.identity])
        for record in candidates
    ):
        return []
    types = _get_types([*saved.values(), *current])
    if not types & {Action, Lineup}:
        types |= _SCORE_TYPES  # The withdrawn goal may have been the only one.
    return [record for record in candidates if type(record) in types]


def select_orphans(stored: Iterable[Record], saved: RecordsByIdentity) -> list[Record]:
    """Return the records in `stored` that an import has restored from before the `saved` state.

    This applies only to a provider's match, whose id no other source uses.
    """
    if not (Fixture in saved and _get_source(saved[Fixture])):
        return []
    types = _get_types(saved.values())
    if RunningScore in types:
        types |= _SCORE_TYPES
    first_revision = min(record.revision for record in saved.values())
    return [
        record
        for record in filter(_is_from_feed, stored)
        if record.revision < first_revision
        and type(record) in types
        and record.identity not in saved
    ]


def select_provider_records(stored: Sequence[Record], source: str) -> list[Record]:
    """Return the feed's records in `stored`, which is one match, if its fixture has `source`."""
    candidates = list(filter(_is_from_feed, stored))
    if not any(_get_source(record) == source for record in candidates):
        return []
    return [record for record in candidates if type(record) in _SCORE_TYPES | {Fixture}]


def _is_from_feed(record: Record) -> bool:
    return record.revision >= _MIN_TIMESTAMP_REVISION and not is_manual(record)


def _get_source(record: Record) -> str | None:
    return record.source if type(record) is Fixture else None


def _get_types(records: Iterable[Record]) -> set[type]:
    return {type(record) for record in records} - {Odds, Suspension}
