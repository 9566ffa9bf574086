"""Closes the matches whose feeds have died, as the engine has no clock to notice that."""

from datetime import UTC, datetime

from pitchwire.dashboards.overrides.match_state import MatchAddress
from pitchwire.records import Timeout
from pitchwire.revisions import generate_revision
from pitchwire.state.ledger import load_match
from pitchwire.state.store import Store

INACTIVITY_TIMEOUT = 2 * 3600.0
"""Seconds without any record, after which a match in play is closed until it resumes."""


def create_timeout(store: Store, address: MatchAddress, now: float) -> Timeout | None:
    """Return the `timeout` record of the match in play at `address`, if it is due at `now`."""
    chunk_count = store.list_matches(address.competition).get(address.match, 0)
    latest_chunks = store.read_chunks(*address, max(chunk_count - 1, 0))
    if not latest_chunks or now - latest_chunks[-1].at < INACTIVITY_TIMEOUT:
        return None
    match = load_match(store.read_records(*address))
    if not (match and match.clock.period):
        return None
    period, seconds = match.clock.latest_moment
    at = datetime.fromtimestamp(now, UTC)
    fields = address._asdict()
    return Timeout(at=at, period=period, seconds=seconds, revision=generate_revision(), **fields)
