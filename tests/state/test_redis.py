"""The Redis store and its fenced writer."""

import uuid

import pytest
import redis as redis_py

from harness.services import find_free_port
from pitchwire.errors import PitchwireError
from pitchwire.state import fencing
from pitchwire.state.batch import ViewProgress, WriteBatch
from pitchwire.state.fencing import FencedWriter
from pitchwire.state.inputs import TopicLayout
from pitchwire.state.redis import RedisStore
from pitchwire.state.store import StoreUnavailableError
from tests.support.stores import (
    LAYOUT,
    WRITE_BATCH,
    accept_any_competition,
    create_write_function,
)


@pytest.fixture
def redis_store(redis):
    return RedisStore(redis, uuid.uuid4().hex)


@pytest.mark.kafka
@pytest.mark.faults
def test_writes_with_stale_lease_are_fenced(redis_store):
    fenced_writer = FencedWriter(redis_store, "fingerprint-a", LAYOUT)
    stale_lease = fenced_writer.acquire_lease(0, accept_any_competition)
    fenced_writer.write(
        stale_lease, WriteBatch(progress={"c": ViewProgress.PAST_UP_TO_DATE}), {"events": 7}
    )
    assert fenced_writer.flush() == {}
    current_lease = fenced_writer.acquire_lease(0, accept_any_competition)
    fenced_writer.write(stale_lease, WRITE_BATCH, {"events": 99})
    fenced_writer.write(stale_lease, WRITE_BATCH, {"events": 100})
    assert fenced_writer.flush() == {stale_lease: "partition 0 has changed in Redis"}
    assert (redis_store.read_head().seq, redis_store.list_matches("a/b")) == (0, {})
    assert fenced_writer.is_lease_valid(stale_lease) is False
    assert fenced_writer.is_lease_valid(current_lease) is True
    assert current_lease.offsets == {"events": 7}
    assert current_lease.pending_progress == {"c": ViewProgress.PAST_UP_TO_DATE}


@pytest.mark.kafka
def test_lease_lists_competitions_with_other_fingerprint(redis_store):
    write = create_write_function(redis_store)
    write(WriteBatch(progress={"c": ViewProgress.UP_TO_DATE, "d": ViewProgress.UP_TO_DATE}))
    same_writer = FencedWriter(redis_store, "fingerprint-a", LAYOUT)
    assert same_writer.acquire_lease(0, accept_any_competition).pending_progress == {}
    other_writer = FencedWriter(redis_store, "fingerprint-b", LAYOUT)
    assert other_writer.acquire_lease(0, "d".__eq__).pending_progress == {"d": ViewProgress.STALE}


@pytest.mark.kafka
def test_new_layout_revokes_leases_and_new_topic_resets_offsets(redis_store):
    old_writer = FencedWriter(redis_store, "fingerprint-a", LAYOUT)
    stale_lease = old_writer.acquire_lease(1, accept_any_competition)
    old_writer.write(stale_lease, WriteBatch(), {"events": 7, "odds": 5})
    assert old_writer.flush() == {}
    new_writer = FencedWriter(
        redis_store, "fingerprint-a", TopicLayout(3, {"events": "e2", "odds": "o1"})
    )
    new_writer.acquire_lease(2, accept_any_competition)
    assert not old_writer.is_lease_valid(stale_lease)
    assert new_writer.acquire_lease(1, accept_any_competition).offsets == {"odds": 5}


@pytest.mark.kafka
def test_redis_update_log_is_bounded(redis_store, monkeypatch):
    monkeypatch.setattr(fencing, "MAX_RETAINED_UPDATES", 100)
    create_write_function(redis_store)(WriteBatch(updates=WRITE_BATCH.updates * 500))
    retained_updates = redis_store.read_updates_after(0, 1000)
    assert 100 <= len(retained_updates) <= 200  # Redis trims a block at a time.
    assert retained_updates[-1][1].seq == 1000


@pytest.mark.kafka
def test_redis_rejects_newer_format(redis_store, redis):
    redis_py.from_url(redis, protocol=2).hset(f"{redis_store.prefix}head", "format", 2)
    with pytest.raises(PitchwireError, match="unsupported store format 2"):
        redis_store.read_head()


def test_redis_connection_error_redacts_password():
    port = find_free_port()
    with pytest.raises(StoreUnavailableError, match=f"Redis at 127.0.0.1:{port}") as failure:
        RedisStore(f"redis://user:hunter2@127.0.0.1:{port}").read_head()
    assert "hunter2" not in str(failure.value)
