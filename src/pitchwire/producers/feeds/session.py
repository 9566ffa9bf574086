"""The lifecycle that all feeds share: connections, periodic reconciliation and status reports."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread
from typing import NamedTuple

from pitchwire.errors import PitchwireError
from pitchwire.producers.feeds.delivery import RetryingSink, Warn
from pitchwire.producers.feeds.status_reporter import StatusReporter
from pitchwire.producers.feeds.store_client import StoreClient
from pitchwire.producers.feeds.store_reconciler import Reconciler
from pitchwire.producers.sink import Sink

_RECONCILE_SECONDS = 3
_STATUS_SECONDS = 1
_JOIN_TIMEOUT_SECONDS = 5


class FeedSession(NamedTuple):
    """The destination of a running feed's records and of its source's errors."""

    reconciler: Reconciler
    status: StatusReporter


@contextmanager
def open_session(
    name: str, sink: Sink, client: StoreClient, warn: Warn, state_directory: Path | None = None
) -> Iterator[FeedSession]:
    """Yield a session for the feed that the Status page calls `name`.

    A feed blocks on its source for up to hours, so reconciliation and status reports each run in a
    thread. `state_directory` holds the records that a source of whole matches has sent.
    """
    reconciler = Reconciler(RetryingSink(sink, warn), client, warn, state_directory)
    status = StatusReporter(name, client)
    stop = Event()

    def run_periodically(task: Callable[[], None], interval: float) -> None:
        while not stop.wait(interval):
            try:
                task()
            except (PitchwireError, OSError) as error:
                warn(str(error))

    tasks = (reconciler.reconcile, _RECONCILE_SECONDS), (status.flush, _STATUS_SECONDS)
    threads = [Thread(target=run_periodically, args=task, daemon=True) for task in tasks]
    for thread in threads:
        thread.start()
    try:
        yield FeedSession(reconciler, status)
    finally:
        stop.set()
        for thread in threads:
            thread.join(_JOIN_TIMEOUT_SECONDS)
        status.flush()
