"""An in-memory destination for the feeds' unit tests. `tests/cli/test_feed.py` uses real ones."""

import time
from collections import defaultdict

from pitchwire.producers.feeds.delivery import RetryingSink
from pitchwire.producers.feeds.session import FeedSession
from pitchwire.producers.feeds.status_reporter import StatusReporter
from pitchwire.producers.feeds.store_reconciler import Reconciler
from pitchwire.state.ledger import Ledger
from pitchwire.state.store import Chunk
from pitchwire.state.sync import SyncResponse, read_after_cursor
from tests.support.providers import CollectingSink


class MemoryDestination(CollectingSink):
    """A sink and a store client. `records` lists everything sent, whatever the store has lost."""

    def __init__(self):
        super().__init__()
        self.chunks = defaultdict(list)
        self.dropped_at = None
        self.statuses = []

    def send(self, records):
        super().send(records)
        self.store_records(records)

    def store_records(self, records):
        records_by_key = defaultdict(list)
        for record in records:
            records_by_key[record.competition, record.match].append(record)
        for key, batch in records_by_key.items():
            self.chunks[key].append(Chunk.from_records(batch, time.time()))

    def export_records(self):
        return [
            record
            for chunks in self.chunks.values()
            for chunk in chunks
            for record in chunk.records
        ]

    def restore_backup(self, records):
        self.chunks.clear()
        self.store_records(records)

    def drop_all(self):
        self.chunks.clear()
        self.dropped_at = time.time()

    def list_effective_records(self, record_type):
        return [
            record
            for chunks in self.chunks.values()
            for record in Ledger(
                stored_record for chunk in chunks for stored_record in chunk.records
            ).list_effective_records()
            if type(record) is record_type
        ]

    def read_records(self, competition, cursors):
        def read_match(match):
            chunks = self.chunks.get((competition, match), [])
            return read_after_cursor(lambda start: chunks[start:], cursors[match])

        match_ids = [match for name, match in self.chunks if name == competition]
        return SyncResponse(
            match_ids, self.dropped_at, {match: read_match(match) for match in cursors}
        )

    def report_status(self, status):
        self.statuses.append(status)

    def create_session(self, warn, state_directory=None):
        """Return a session with no threads: the test calls `reconcile` and `flush`."""
        reconciler = Reconciler(RetryingSink(self, warn), self, warn, state_directory)
        return FeedSession(reconciler, StatusReporter("test", self))
