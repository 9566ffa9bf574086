"""A sample write batch, and functions that write to and read from either store."""

from harness.samples import make_action, make_fixture
from pitchwire.state.batch import ViewProgress, ViewUpdate, WriteBatch
from pitchwire.state.export_snapshot import Snapshot
from pitchwire.state.fencing import FencedWriter
from pitchwire.state.inputs import TopicLayout
from pitchwire.wire import Rejection, encode_record

SUMMARY_CHANNEL = "match/a%2Fb/m1/summary"
TABLE_CHANNEL = "league/a%2Fb/table"
LAYOUT = TopicLayout(2, {"events": "e1", "odds": "o1"})
WRITE_BATCH = WriteBatch(
    {("a/b", "m1"): [make_fixture(), make_action(1)]},
    [
        ViewUpdate("a/b", SUMMARY_CHANNEL, b'{"score": [0, 0]}'),
        ViewUpdate("a/b", TABLE_CHANNEL, b"[]"),
    ],
    [Rejection("first", "x"), Rejection("second", "y")],
    {"a/b": ViewProgress.PAST_UP_TO_DATE},
)


def accept_any_competition(competition):
    return True


def create_write_function(store):
    fenced_writer = FencedWriter(store, "fingerprint-a", LAYOUT)
    lease = fenced_writer.acquire_lease(0, accept_any_competition)

    def write_batch(batch):
        fenced_writer.write(lease, batch, {})
        assert fenced_writer.flush() == {}

    return write_batch


def read_stored_records(store):
    """Return the records of every match of every competition in `store`."""
    return [
        record
        for competition in store.list_competitions()
        for match_id in store.list_matches(competition)
        for record in store.read_records(competition, match_id)
    ]


def read_snapshot(store):
    """Return the sorted, encoded records of a snapshot of `store`, asserting it has no warning."""
    snapshot = Snapshot(store)
    assert snapshot.warning is None
    matches = (match for name in snapshot.competitions for match in snapshot.read_records(name))
    return sorted(encode_record(record) for match in matches for record in match)
