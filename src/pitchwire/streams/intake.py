"""The write path of a gateway on Redis: through Kafka, and so through the workers."""

import asyncio
import secrets
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from pitchwire.records import Record
from pitchwire.state.fencing import drop_competition, save_layout
from pitchwire.state.receipt import Receipt
from pitchwire.state.redis import RedisStore
from pitchwire.state.store import StoreUnavailableError
from pitchwire.streams.publisher import Publisher
from pitchwire.streams.topics import compute_partition
from pitchwire.wire import Rejection

RECEIPT_TIMEOUT_SECONDS = 2.0
"""The timeout for the workers' receipts."""
_MAX_SENDER_THREADS = 32


class KafkaIntake:
    """Publishes posted records to Kafka, and waits briefly for the workers' receipts."""

    def __init__(self, publisher: Publisher, store: RedisStore) -> None:
        self._publisher = publisher
        self._store = store
        # A dedicated pool, so that senders blocked on a broker do not delay the graphics.
        self._executor = ThreadPoolExecutor(_MAX_SENDER_THREADS, "intake")

    async def post(self, records: Sequence[Record], unreadable: Sequence[Rejection]) -> Receipt:
        """Publish `records`, store the rejections in `unreadable`, and return the receipt."""
        return await asyncio.wrap_future(self._executor.submit(self._post, records, unreadable))

    async def drop(self, competition: str) -> None:
        """Drop `competition` from Kafka and Redis."""
        await asyncio.wrap_future(self._executor.submit(self._drop, competition))

    def _post(self, records: Sequence[Record], unreadable: Sequence[Rejection]) -> Receipt:
        receipt_id = secrets.token_hex(8)
        received = Receipt()
        self._publisher.send(records, receipt_id)
        deadline = time.monotonic() + RECEIPT_TIMEOUT_SECONDS
        with suppress(StoreUnavailableError):  # Kafka has the records; they count as pending.
            if unreadable:
                self._store.add_rejections(unreadable)
            has_healthy_worker = any(
                not report.trouble for report in self._store.read_worker_reports().values()
            )
            while has_healthy_worker and len(received) < len(records):
                if (
                    part := self._store.wait_for_receipt(receipt_id, deadline - time.monotonic())
                ) is None:
                    break
                received += part
        pending = max(len(records) - len(received), 0)
        return Receipt(pending=pending, rejected=list(unreadable)) + received

    def _drop(self, competition: str) -> None:
        """Publish the tombstone first, so that a worker completes the drop if this fails.

        Redis is also updated here, as a full Redis keeps workers from reaching the tombstone.
        """
        layout, drop = self._publisher.drop(competition)
        save_layout(self._store, layout)
        drop_competition(
            self._store, layout, drop, compute_partition(competition, layout.partitions)
        )
