"""The embedded runner: the engine and its store in the gateway's own process."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from pitchwire.engine import Engine, EngineGroup, ProcessorRegistry
from pitchwire.records import Record
from pitchwire.state.batch import WriteBatch
from pitchwire.state.receipt import Receipt
from pitchwire.state.sqlite import SqliteStore
from pitchwire.state.store import StoredUpdate, StoreUnavailableError
from pitchwire.streams.task_scheduler import TaskScheduler
from pitchwire.wire import Rejection

log = logging.getLogger("pitchwire")

_HISTORY_POLL_INTERVAL = 0.25
"""Seconds between polls of the history sources."""
_MAX_PAUSE_SECONDS = 0.05
_MAX_BATCH_RECORDS = 5_000
_MAX_BATCH_COMPETITIONS = 100


class EmbeddedRunner:
    """Applies records, commits each write batch, and then passes its updates to `publish`."""

    def __init__(
        self,
        registry: ProcessorRegistry,
        store: SqliteStore,
        publish: Callable[[list[StoredUpdate]], None],
    ) -> None:
        self._registry = registry
        self._store = store
        self._publish = publish
        self._engine: Engine | None = None
        self._group = EngineGroup()
        self._scheduler = TaskScheduler(self._group.tasks)
        self._next_poll_at = 0.0

    async def ingest(
        self, records: Sequence[Record], unreadable: Sequence[Rejection] = ()
    ) -> WriteBatch:
        """Commit `records` and the rejections in `unreadable`, and return the write batch."""
        self._scheduler.start_batch()
        with self._use_engine() as engine:
            write_batch = engine.apply(records)
            write_batch.rejected[:0] = unreadable
            self._commit(write_batch)
        self._scheduler.finish_batch(len(records))
        return write_batch

    async def post(self, records: Sequence[Record], unreadable: Sequence[Rejection]) -> Receipt:
        """Ingest `records` in batches, yielding to the event loop between them.

        Return a receipt.
        """
        receipt = Receipt(rejected=list(unreadable))
        if unreadable:
            await self.ingest((), unreadable)
        for index, batch in enumerate(_split_into_batches(records)):
            if index:  # Long enough for a request to go to a thread and back.
                await asyncio.sleep(0.005)
            receipt += Receipt.from_write_batch(batch, await self.ingest(batch))
        return receipt

    async def drop(self, competition: str) -> None:
        """Delete `competition` from the store and the engine."""
        with self._use_engine() as engine:
            self._publish(self._store.drop(competition))
            engine.remove_competition(competition)

    def run_priority_tasks(self) -> None:
        """Compute the timelines and the forecast, which are deferred during a backlog."""
        with self._use_engine() as engine:
            while engine.has_priority_task:
                self._commit(engine.run_next_task())

    async def run_background_tasks(self) -> None:
        """Run background tasks between batches, until cancelled."""
        while True:
            try:
                with self._use_engine() as engine:
                    self._run_due_tasks(engine)
                await self._scheduler.pause(_MAX_PAUSE_SECONDS)
            except Exception as error:
                log.error("%s", error, exc_info=not isinstance(error, StoreUnavailableError))
                await asyncio.sleep(1)

    def _run_due_tasks(self, engine: Engine) -> None:
        if time.monotonic() >= self._next_poll_at:
            self._next_poll_at = time.monotonic() + _HISTORY_POLL_INTERVAL
            self._scheduler.start_batch()
            engine.poll_history_sources()
        for task in self._scheduler.iter_due_tasks():
            self._commit(engine.run_next_task(task))

    @contextmanager
    def _use_engine(self) -> Iterator[Engine]:
        """Discard the engine after any exception, as it may hold records that the store lacks."""
        if self._engine is None:
            pending_progress = self._store.load_pending_progress(self._registry.fingerprint)
            history_cursors = self._store.read_history_cursors()
            self._engine = Engine(
                self._registry, self._store, pending_progress, history_cursors, self._group
            )
        try:
            yield self._engine
        except BaseException:
            self._engine.close()
            self._engine = None
            raise

    def _commit(self, write_batch: WriteBatch) -> None:
        if not write_batch.is_empty:
            self._publish(self._store.write(write_batch))


def _split_into_batches(records: Sequence[Record]) -> Iterator[Sequence[Record]]:
    start = 0
    competitions = set[str]()
    for end, record in enumerate(records, 1):
        competitions.add(record.competition)
        is_full = end - start == _MAX_BATCH_RECORDS or len(competitions) == _MAX_BATCH_COMPETITIONS
        if is_full or end == len(records):
            yield records[start:end]
            start = end
            competitions = set()
