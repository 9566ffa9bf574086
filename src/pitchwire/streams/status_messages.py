"""A feed's status as a Kafka message: a header, and an empty value that holds no record."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import msgspec

from pitchwire.state.feed_status import FeedStatus, save_feed_status
from pitchwire.state.store import Store

FEED_STATUS_HEADER = "pitchwire-feed-status"
FEED_STATUS_PARTITION = 0
"""Of the events topic. A single partition keeps a feed's reports in order."""


def save_feed_statuses(store: Store, messages: Iterable[Any]) -> None:
    """Save the statuses among Kafka `messages`. Raises StoreUnavailableError if `store` does."""
    for message in messages:
        for name, value in message.headers or ():
            if name == FEED_STATUS_HEADER:
                # A malformed header must not stop the partition.
                with suppress(ValueError, RecursionError):
                    status = msgspec.json.decode(value or b"", type=FeedStatus)
                    save_feed_status(store, status, message.timestamp / 1000)
