"""A worker's writes to Redis: atomic, and fenced by a token for each partition."""

import itertools
import logging
import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from math import inf

import msgspec
import redis

from pitchwire.state.batch import BEFORE_ANY_KICKOFF, HistoryCursor, ViewProgress, WriteBatch
from pitchwire.state.inputs import Drop, TopicLayout
from pitchwire.state.receipt import Receipt
from pitchwire.state.redis import (
    RedisStore,
    compress_view,
    describe_redis_error,
    read_lua_script,
    translate_redis_errors,
)
from pitchwire.state.script_arguments import (
    ChangeEntry,
    ChunkTarget,
    DropPlan,
    UpdateHeader,
    WritePlan,
)
from pitchwire.state.store import MAX_RETAINED_REJECTIONS, Chunk, StoreUnavailableError

log = logging.getLogger("pitchwire")

MAX_RETAINED_UPDATES = 10_000
RECEIPT_TTL_SECONDS = 10
"""Longer than any sender's timeout."""
_OOM_ERROR_TTL_SECONDS = 5
_LAYOUT_CHANGED_MESSAGE = "the input topics have changed meanwhile"


@translate_redis_errors
def save_layout(store: RedisStore, layout: TopicLayout) -> None:
    """Save `layout` in `store`.

    A change revokes all leases, and resets recreated topics' offsets.
    """
    store.read_head()
    for topic in store.client.eval(
        read_lua_script("layout"), 0, store.prefix, _encode_layout(layout)
    ):
        log.warning(
            "%s has been made again, and is read from its start. What it held before is now only "
            "in Redis, as far as it had been read",
            topic.decode(),
        )


@translate_redis_errors
def drop_competition(store: RedisStore, layout: TopicLayout, drop: Drop, partition: int) -> None:
    """Delete the competition of `drop` from `store`, and revoke the lease on its `partition`."""
    log_ids = {topic: layout.format_log_id(topic, partition) for topic in layout.ids}
    script_arguments = DropPlan(
        prefix=store.prefix,
        layout=_encode_layout(layout),
        competition=drop.competition,
        records_prefix=store.format_records_key(drop.competition, ""),
        partition=partition,
        end_offsets=drop.ends,
        partition_end_offsets={topic: drop.ends.get(log, 0) for topic, log in log_ids.items()},
        timestamp=f"{time.time():.6f}",
        kickoff=BEFORE_ANY_KICKOFF,
        max_updates=MAX_RETAINED_UPDATES,
    )
    if not store.client.eval(read_lua_script("drop"), 0, msgspec.msgpack.encode(script_arguments)):
        raise StoreUnavailableError(_LAYOUT_CHANGED_MESSAGE)


def _encode_layout(layout: TopicLayout) -> str:
    return msgspec.json.encode(layout, order="sorted").decode()


class PartitionLease:
    """A partition's fencing token, and the state from which its owner resumes."""

    def __init__(self, partition: int) -> None:
        self.partition = partition
        self.offsets: dict[str, int] = {}
        self.pending_progress: dict[str, ViewProgress] = {}
        """Its competitions with background tasks left, or with views of another fingerprint."""
        self.history_cursors: dict[str, HistoryCursor] = {}
        self.drops: dict[str, Drop] = {}
        """The drops of all competitions, as a partition may have to forward any record."""
        self._tokens = map(f"{secrets.token_hex(8)}:{{}}".format, itertools.count())
        self.token = next(self._tokens)

    def rotate_token(self) -> tuple[str, str]:
        """Return the token that Redis must hold for the next write, and its replacement."""
        expected = self.token
        self.token = next(self._tokens)
        return expected, self.token


class FencedWriter:
    """Acquires partition leases and commits write batches, tagged with the `fingerprint`.

    Writes are queued until `send`, and pipelined, so call `flush` before relying on what Redis
    holds. Each is conditional on the previous one: if one is lost or rejected, so are later ones.
    """

    def __init__(self, store: RedisStore, fingerprint: str, layout: TopicLayout) -> None:
        self.layout = layout
        # Stale views get an empty fingerprint, which matches no registry.
        self._fingerprint_by_progress = {
            ViewProgress.STALE: "",
            ViewProgress.PAST_UP_TO_DATE: f"{fingerprint}, in part",
            ViewProgress.UP_TO_DATE: fingerprint,
        }
        self._store = store
        self.address = store.address
        self._write_script_sha = ""
        self._connection = store.client.connection_pool.make_connection()
        self._in_flight: list[PartitionLease] = []
        self._unsent_commands: list[tuple[object, ...]] = []
        self._send_error: redis.RedisError | None = None
        self._last_oom_error = "", -inf

    @property
    def recent_error(self) -> str | None:
        """A recent out-of-memory error.

        A nearly full Redis accepts small writes, so probes miss it.
        """
        message, occurred_at = self._last_oom_error
        return message if time.monotonic() - occurred_at < _OOM_ERROR_TTL_SECONDS else None

    @translate_redis_errors
    def acquire_lease(self, partition: int, is_owned: Callable[[str], bool]) -> PartitionLease:
        """Return a lease on `partition`, which fences out every earlier lease.

        `is_owned` tests whether a competition belongs to the partition.
        Raises StoreUnavailableError if Redis fails or the layout has changed.
        """
        store = self._store
        lease = PartitionLease(partition)
        save_layout(store, self.layout)
        self._write_script_sha = store.client.script_load(read_lua_script("write"))
        key = self._format_partition_key(lease)
        pipeline = store.client.pipeline().hset(key, "token", lease.token).hgetall(key)
        pipeline.hget(f"{store.prefix}head", "layout").hgetall(f"{store.prefix}fingerprints")
        _, stored, layout, fingerprints, drops = pipeline.hgetall(f"{store.prefix}drops").execute()
        if layout != _encode_layout(self.layout).encode():
            raise StoreUnavailableError(_LAYOUT_CHANGED_MESSAGE)
        lease.offsets = {k.decode(): int(v) for k, v in stored.items() if k != b"token"}
        lease.drops = {
            k.decode(): Drop(k.decode(), msgspec.json.decode(v)) for k, v in drops.items()
        }
        progress_by_fingerprint = {
            fingerprint.encode(): progress
            for progress, fingerprint in self._fingerprint_by_progress.items()
        }
        lease.pending_progress = {
            name: progress
            for name in filter(is_owned, store.list_competitions())
            if (
                progress := progress_by_fingerprint.get(
                    fingerprints.get(name.encode()), ViewProgress.STALE
                )
            )
            != ViewProgress.UP_TO_DATE
        }
        lease.history_cursors = {
            name: cursor for name, cursor in store.read_history_cursors().items() if is_owned(name)
        }
        return lease

    @translate_redis_errors
    def is_lease_valid(self, lease: PartitionLease) -> bool:
        """Return whether Redis still holds the token of `lease`."""
        return bool(
            self._store.client.hget(self._format_partition_key(lease), "token")
            == lease.token.encode()
        )

    def drop(self, lease: PartitionLease, drop: Drop) -> None:
        """Apply `drop` to the store, which revokes `lease`."""
        drop_competition(self._store, self.layout, drop, lease.partition)

    def write(
        self,
        lease: PartitionLease,
        write_batch: WriteBatch,
        offsets: Mapping[str, int],
        receipts: Sequence[tuple[str, Receipt]] = (),
    ) -> None:
        """Queue `write_batch`, `offsets` and `receipts` as one atomic write under `lease`."""
        now = time.time()
        store = self._store
        token, next_token = lease.rotate_token()
        script_arguments = WritePlan(
            prefix=store.prefix,
            partition=lease.partition,
            token=token,
            next_token=next_token,
            timestamp=f"{now:.6f}",
            max_updates=MAX_RETAINED_UPDATES,
            max_rejections=MAX_RETAINED_REJECTIONS,
            offsets=[part for topic, offset in offsets.items() for part in (topic, str(offset))],
            fingerprints={
                name: self._fingerprint_by_progress[progress]
                for name, progress in write_batch.progress.items()
            },
            chunks=[
                ChunkTarget(*key, store.format_records_key(*key)) for key in write_batch.accepted
            ],
            summaries=list(write_batch.summaries),
            learned_state=list(write_batch.learned_state),
            updates=[
                UpdateHeader(update.competition, update.channel, int(update.correction))
                for update in write_batch.updates
            ],
            rejection_count=len(write_batch.rejected),
            changes=[
                ChangeEntry(name, msgspec.json.encode(change._replace(at=now)).decode())
                for name, change in write_batch.changes
            ],
            watches={
                name: msgspec.json.encode(cursor).decode()
                for name, cursor in write_batch.history_cursors.items()
            },
            receipt_ids=[name for name, _ in receipts],
            receipt_ttl=RECEIPT_TTL_SECONDS,
        )
        values = [
            msgspec.msgpack.encode(script_arguments),
            *(Chunk.from_records(records, now) for records in write_batch.accepted.values()),
            *write_batch.summaries.values(),
            *write_batch.learned_state.values(),
            *(compress_view(update.view) for update in write_batch.updates),
            *map(msgspec.json.encode, write_batch.rejected),
            *(msgspec.json.encode(receipt) for _, receipt in receipts),
        ]
        lease.offsets.update(offsets)
        self._in_flight.append(lease)
        self._unsent_commands.append(("EVALSHA", self._write_script_sha, 0, *values))

    def send(self) -> None:
        """Send the queued writes together, as a system call costs more than a small write."""
        commands = self._unsent_commands
        self._unsent_commands = []
        try:
            if commands and not self._send_error:
                self._connection.send_packed_command(self._connection.pack_commands(commands))
        except redis.RedisError as error:
            self._send_error = error

    def flush(self) -> dict[PartitionLease, str]:
        """Wait for every write. Return the lost leases, each with its error message."""
        self.send()
        in_flight = self._in_flight
        self._in_flight = []
        try:
            if self._send_error:
                raise self._send_error
            fenced = [lease for lease in in_flight if not self._connection.read_response()]
        except redis.RedisError as error:
            self._connection.disconnect()
            self._send_error = None
            message = describe_redis_error(self.address, error)
            if isinstance(error, redis.OutOfMemoryError):
                self._last_oom_error = message, time.monotonic()
            return dict.fromkeys(in_flight, message)
        return {lease: f"partition {lease.partition} has changed in Redis" for lease in fenced}

    def _format_partition_key(self, lease: PartitionLease) -> str:
        return f"{self._store.prefix}partition:{lease.partition}"
