"""The errors that feeds report about their sources, kept in a store for the Status page."""

import time
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from pitchwire.stages import Name
from pitchwire.state.store import Store

MAX_ERROR_LENGTH = 300
RETENTION_SECONDS = 86_400
"""How long the last error of a feed that has stopped reporting is kept."""

_SETTING_NAME = "feeds/1/errors"
_MAX_FEEDS = 200


class FeedStatus(Struct, frozen=True):
    """A feed's report on its source. Holders of the read token see it, so it has no secret."""

    feed: Name
    error: Annotated[str, Meta(max_length=MAX_ERROR_LENGTH)] | None = None
    """None while the source works."""


class FeedError(Struct, frozen=True):
    """A feed whose source is failing. The times are Unix times."""

    feed: str
    error: str
    since: float
    reported_at: float


def load_feed_errors(store: Store) -> list[FeedError]:
    """Return the unexpired errors in `store`, the most recently reported first."""
    return _decode_errors(store.read_setting(_SETTING_NAME))


def save_feed_status(store: Store, status: FeedStatus, reported_at: float) -> None:
    """Set or clear the error of `status.feed`. Raises StoreUnavailableError if `store` does."""
    while True:
        stored = store.read_setting(_SETTING_NAME)
        errors = {error.feed: error for error in _decode_errors(stored)}
        previous = errors.pop(status.feed, None)
        if status.error:
            since = previous.since if previous else reported_at
            errors[status.feed] = FeedError(status.feed, status.error, since, reported_at)
        elif not previous:
            return
        latest = sorted(errors.values(), key=lambda error: -error.reported_at)[:_MAX_FEEDS]
        value = msgspec.json.encode(latest)
        if store.swap_settings({_SETTING_NAME: stored}, {_SETTING_NAME: value}):
            return


def _decode_errors(stored: bytes | None) -> list[FeedError]:
    try:
        errors = msgspec.json.decode(stored or b"[]", type=list[FeedError])
    except (ValueError, RecursionError):
        return []  # Failing feeds repeat their reports, which replace a corrupt value.
    return [error for error in errors if time.time() - error.reported_at < RETENTION_SECONDS]
