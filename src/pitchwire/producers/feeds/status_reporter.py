"""Reports a feed's source errors to the Status page."""

import time
from contextlib import suppress

from pitchwire.errors import PitchwireError
from pitchwire.producers.feeds.store_client import StoreClient
from pitchwire.state.feed_status import MAX_ERROR_LENGTH, FeedStatus

_REPEAT_SECONDS = 60


class StatusReporter:
    """Holds the status of the feed `name`. `flush` does the I/O, so polling never waits for it."""

    def __init__(self, name: str, client: StoreClient) -> None:
        self._name = _sanitize(name)[:200]
        self._client = client
        self._status: FeedStatus | None = None
        self._reported: FeedStatus | None = None
        self._reported_at = 0.0

    def set_error(self, error: str | None) -> None:
        """Set the source's `error`, which must hold no secret, or clear it with None."""
        self._status = FeedStatus(self._name, error and _sanitize(error)[:MAX_ERROR_LENGTH])

    def flush(self) -> None:
        """Report a changed status. An error is repeated, in case the store has been replaced."""
        if (status := self._status) is None:
            return
        is_due = status.error and time.monotonic() - self._reported_at > _REPEAT_SECONDS
        if status != self._reported or is_due:
            with suppress(PitchwireError):  # The next call retries.
                self._client.report_status(status)
                self._reported = status
                self._reported_at = time.monotonic()


def _sanitize(text: str) -> str:
    """File names may hold surrogates, which JSON cannot encode."""
    return text.encode(errors="replace").decode()
