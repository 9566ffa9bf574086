"""Applies revisions and deletions to a listing, by the ledger's rule."""

from collections.abc import Iterable
from typing import TypeVar

from pitchwire.football.reconciliation.sources import Report
from pitchwire.producers.listing import Listing
from pitchwire.records import Fixture, MatchRecord, Odds, Record, Result, Suspension
from pitchwire.state.ledger import is_goal, is_manual, should_supersede

R = TypeVar("R", bound=Record)


def set_records(listing: Listing, records: list[MatchRecord]) -> None:
    """Give `listing` the winning revision of each of `records`.

    Studies trust its fixture and facts, so deleted records are stored with its events.
    """
    latest = select_latest_revisions(records)
    event_records = _list_superseded(records, latest)
    listing.may_have_overrides = True
    listing.fixture = next(
        (record for record in latest if isinstance(record, Fixture)), listing.fixture
    )
    listing.facts = []
    for record in latest:
        is_effective = not (record.deleted or listing.fixture.deleted)
        if is_effective and isinstance(record, Result | Odds | Suspension | Report):
            listing.facts.append(record)
        elif not isinstance(record, Fixture):
            event_records.append(record)
    if event_records:
        load_events = listing.events
        listing.events = lambda: [*(load_events() if load_events else ()), *event_records]


def _list_superseded(records: list[MatchRecord], latest: list[MatchRecord]) -> list[MatchRecord]:
    """Return the feed's reports and goals that lost to an override or a deletion.

    Reconciliation needs them, to tell what the operator corrected and what a feed withdrew.
    """
    winners = {record.identity: record for record in latest}
    return [
        record
        for record in records
        if (isinstance(record, Report | Result) or is_goal(record))
        and not is_manual(record)
        and (winner := winners[record.identity]) is not record
        and (winner.by_hand or (is_goal(record) and not is_goal(winner)))
    ]


def select_latest_revisions(records: Iterable[R]) -> list[R]:
    """Return the winning revision of each identity in `records`, deletions included."""
    from_feeds: dict[object, R] = {}
    manual: dict[object, R] = {}
    for record in records:
        key = record.competition, record.identity
        latest = manual if is_manual(record) else from_feeds
        if key not in latest or should_supersede(record, latest[key]):
            latest[key] = record
    overrides = {key: record for key, record in manual.items() if not record.lifted}
    return list((from_feeds | overrides).values())
