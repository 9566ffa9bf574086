import uuid

import pytest

from harness.samples import make_action, make_deletion, make_fixture, make_goal
from pitchwire.state.batch import ViewProgress, WriteBatch
from pitchwire.state.export_snapshot import Snapshot
from pitchwire.state.fencing import drop_competition
from pitchwire.state.inputs import Drop
from pitchwire.state.redis import RedisStore
from pitchwire.state.sqlite import SqliteStore
from pitchwire.state.store import StoreUnavailableError
from tests.support.stores import LAYOUT, create_write_function

RECORDS = [make_fixture(home="Köln"), make_action(1), make_goal(70)]


@pytest.fixture(params=["sqlite", pytest.param("redis", marks=pytest.mark.kafka)])
def store(request):
    if request.param == "sqlite":
        return SqliteStore()
    return RedisStore(request.getfixturevalue("redis"), uuid.uuid4().hex)


def write_records(store, *records):
    write = store.write if isinstance(store, SqliteStore) else create_write_function(store)
    for record in records:
        accepted = {(record.competition, record.match): [record]}
        write(WriteBatch(accepted, progress={record.competition: ViewProgress.UP_TO_DATE}))


def drop_league(store):
    if isinstance(store, SqliteStore):
        store.drop("league")
    else:
        drop_competition(store, LAYOUT, Drop("league", {uuid.uuid4().hex: 1}), 0)


def test_snapshot_excludes_later_writes(store):
    write_records(store, *RECORDS)
    snapshot = Snapshot(store)
    write_records(
        store,
        make_deletion(make_goal(70)),
        make_fixture(match="m2"),
        make_fixture(competition="cup"),
    )
    assert snapshot.competitions == ["league"]
    assert list(snapshot.read_records("league")) == [RECORDS]


@pytest.mark.parametrize(
    "later_records", [[], [make_fixture(), make_action(2), make_action(3), make_action(4)]]
)
def test_snapshot_raises_after_concurrent_drop(store, later_records):
    write_records(store, *RECORDS)
    snapshot = Snapshot(store)
    drop_league(store)
    write_records(store, *later_records)
    with pytest.raises(StoreUnavailableError, match="'league' was dropped during the export"):
        list(snapshot.read_records("league"))


def test_snapshot_ignores_earlier_drop(store):
    write_records(store, make_fixture())
    drop_league(store)
    write_records(store, *RECORDS)
    assert list(Snapshot(store).read_records("league")) == [RECORDS]


@pytest.mark.kafka
def test_snapshot_raises_after_redis_is_emptied_and_refilled(redis):
    store = RedisStore(redis, uuid.uuid4().hex)
    write_records(store, make_fixture())
    snapshot = Snapshot(store)
    store.client.delete(*store.client.keys(f"{store.prefix}*"))
    write_records(store, *RECORDS)
    with pytest.raises(StoreUnavailableError, match="emptied during the export"):
        list(snapshot.read_records("league"))
