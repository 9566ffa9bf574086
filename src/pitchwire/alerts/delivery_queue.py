"""Delivers one address's queue of notices, in order and once for each of its targets."""

import asyncio
import logging
import random
import time
from collections.abc import Callable
from itertools import takewhile

from pitchwire.alerts.chats import Chat
from pitchwire.alerts.notifier_state import Notice

MAX_NOTICE_AGE_SECONDS = 30 * 60.0
"""An older notice is discarded."""
_POLL_SECONDS = 0.1
_SEND_INTERVAL = 1.0
_MAX_BACKOFF = 30.0
_MAX_JITTER = 0.5
_log = logging.getLogger(__name__)


class Outbox:
    """Sends `queue` to `chat`, and calls `save` after each change to the queue.

    A notice stays queued until every target has it. A target that fails is skipped until its
    backoff ends, so the others get new notices at once, and it gets its backlog in order.
    """

    def __init__(self, chat: Chat, queue: list[Notice], save: Callable[[], None]) -> None:
        self._chat = chat
        self._queue = queue
        self._save = save
        self._backoff = _SEND_INTERVAL
        self._retry_at = 0.0
        self._failed_targets: set[str] = set()
        self._deferred_count = 0
        """The number of notices at the head of the queue that only failed targets still lack."""

    async def run(self) -> None:
        """Deliver until cancelled."""
        while True:
            self._expire_notices()
            if time.monotonic() >= self._retry_at and self._deferred_count == len(self._queue):
                self._failed_targets.clear()
                self._deferred_count = 0
            if self._deferred_count == len(self._queue):
                await asyncio.sleep(_POLL_SECONDS)
                continue
            sending = asyncio.create_task(self._send_batch())
            # Cancellation awaits the response, or the next run would resend the message.
            try:
                delay = await asyncio.shield(sending)
            finally:
                await sending
            await asyncio.sleep(delay)

    def _expire_notices(self) -> None:
        if count := sum(time.time() - notice.at > MAX_NOTICE_AGE_SECONDS for notice in self._queue):
            _log.warning("%s: discarded %d expired notices", self._chat.name, count)
            del self._queue[:count]
            self._deferred_count = max(self._deferred_count - count, 0)

    async def _send_batch(self) -> float:
        """Send the next message, and return the delay before another."""
        start = self._deferred_count
        delivered = set(self._queue[start].delivered)
        notices = list(
            takewhile(lambda notice: set(notice.delivered) == delivered, self._queue[start:])
        )
        text, count = self._chat.join_texts([notice.text for notice in notices])
        result = await self._chat.send(text, delivered | self._failed_targets)
        for notice in notices[:count]:
            notice.delivered = sorted(delivered | result.delivered)
        if not result.is_success:
            self._backoff = min(2 * self._backoff, _MAX_BACKOFF)
            delay = self._backoff + random.uniform(0, _MAX_JITTER)
            self._retry_at = time.monotonic() + delay
            self._failed_targets |= result.failed
            message = "%s: delivery failed; retrying in %d s"
            _log.warning(message, self._chat.name, delay)
            if not (result.failed or result.delivered or result.skipped):
                return delay  # The whole address failed, such as at its login.
        if result.is_success and result.skipped <= delivered:
            del self._queue[start : start + count]
            if not self._queue:
                self._backoff = _SEND_INTERVAL
        elif not result.failed:
            # Otherwise the batch is repeated at once, as a service may stop at a failed target.
            self._deferred_count += count
        self._save()
        return _SEND_INTERVAL if result.delivered or not (result.skipped or result.failed) else 0
