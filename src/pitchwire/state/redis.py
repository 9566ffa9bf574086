"""The store that workers and gateways share. Workers write to it through `fencing`."""

import secrets
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from hashlib import sha1
from importlib.resources import files
from itertools import chain
from typing import Any, Concatenate, NamedTuple, ParamSpec, Protocol, TypeVar
from urllib.parse import urlsplit

import msgspec
import redis
from isal import isal_zlib
from redis.backoff import NoBackoff
from redis.retry import Retry

from pitchwire import channels
from pitchwire.errors import InvalidArgumentError, format_parameter
from pitchwire.redaction import register_url_secrets
from pitchwire.state.batch import HistoryCursor, PlayedChange, StoredSummary
from pitchwire.state.inputs import Drop, TopicLayout
from pitchwire.state.manifest import Backlog, Manifest, SnapshotStore
from pitchwire.state.receipt import Receipt
from pitchwire.state.store import (
    FORMAT_VERSION,
    MAX_RETAINED_REJECTIONS,
    Chunk,
    Head,
    StoredUpdate,
    StoreUnavailableError,
    WorkerReport,
    check_format,
)
from pitchwire.wire import Rejection

CONNECTION_OPTIONS: dict[str, Any] = {
    "socket_timeout": 10,
    "socket_connect_timeout": 3,
    "protocol": 2,
}
DROP_PREFIX = "drops/1/"
"""Of the settings that hold a copy of each competition's drop."""
_WORKER_TTL_SECONDS = 10
_EXPORT_POSITION_SETTING = "copied-to-kafka"
_MAX_UNCOMPRESSED_BYTES = 2048
_ZLIB_PREFIX = b"z"
"""Marks a compressed view, as no JSON starts so."""
_HSET_ALLOW_OOM_SCRIPT = (
    "#!lua flags=allow-oom\nreturn redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])"
)
"""Lets workers write their reports, which must succeed when Redis is out of memory."""
_WRITE_PROBE_SCRIPT = "#!lua\nreturn 1"
"""Redis refuses a script that declares no flags whenever it would refuse a write."""

P = ParamSpec("P")
T = TypeVar("T")


def read_lua_script(name: str) -> str:
    """Return the source of the packaged Lua script `name`."""
    return (files(__package__) / f"{name}.lua").read_text("utf-8")


class VersionedSetting(NamedTuple):
    """A setting's value, and a version that rises with each write. Release 0.2.0's have 0."""

    version: int
    value: bytes


class _HasAddress(Protocol):
    address: str


S = TypeVar("S", bound=_HasAddress)


def translate_redis_errors(
    method: Callable[Concatenate[S, P], T],
) -> Callable[Concatenate[S, P], T]:
    """Decorate `method` to raise StoreUnavailableError, naming the server, for any Redis error."""

    @wraps(method)
    def call_method(owner: S, /, *arguments: P.args, **options: P.kwargs) -> T:
        try:
            return method(owner, *arguments, **options)
        except redis.RedisError as error:
            raise StoreUnavailableError(describe_redis_error(owner.address, error)) from error

    return call_method


class RedisStore(SnapshotStore):
    """The keys of one namespace. It also holds the log of updates, and the workers' reports."""

    def __init__(self, url: str, namespace: str = "pitchwire") -> None:
        self.url = url
        self.prefix = f"{namespace}:"
        register_url_secrets(url)
        try:
            # A retry could repeat a write, or hide a restart, so failures go to the caller.
            self.client: Any = redis.Redis.from_url(
                url, retry=Retry(NoBackoff(), 0), **CONNECTION_OPTIONS
            )
        except ValueError:
            raise InvalidArgumentError(
                f"invalid Redis URL in {format_parameter('redis')} (expected a URL such as "
                "redis://localhost:6379)"
            ) from None
        self.address = urlsplit(url).netloc.rpartition("@")[2]
        """For messages: it holds no password."""
        self._head_script = self.client.register_script(read_lua_script("head"))
        self._hset_script = self.client.register_script(_HSET_ALLOW_OOM_SCRIPT)
        self._swap_script = self.client.register_script(read_lua_script("swap"))
        self._settings_key = f"{self.prefix}settings"
        self._versions_key = f"{self.prefix}setting-versions"

    @translate_redis_errors
    def add_rejections(self, rejections: Sequence[Rejection]) -> None:
        """Store the `rejections` that a gateway made before the records reached a worker."""
        key = f"{self.prefix}rejections"
        pipeline = self.client.pipeline()
        pipeline.hincrby(f"{self.prefix}head", "rejected", len(rejections))
        pipeline.lpush(key, *map(msgspec.json.encode, rejections))
        pipeline.ltrim(key, 0, MAX_RETAINED_REJECTIONS - 1).execute()

    @translate_redis_errors
    def read_head(self) -> Head:
        """Return the head, starting a new epoch if Redis has restarted.

        A restart may lose writes and reuse sequence numbers.
        Redis clears its script cache on restart, so a script containing the epoch detects one.
        `INFO` would too, but hosted services may forbid it.
        """
        key = f"{self.prefix}head"
        format_version, epoch, seq = self.client.hmget(key, "format", "epoch", "seq")
        check_format(int(format_version or FORMAT_VERSION), f"Redis at {self.address}")
        if (
            not epoch
            or not self.client.script_exists(sha1(_build_epoch_script(epoch)).hexdigest())[0]
        ):
            new_epoch = secrets.token_hex(6).encode()
            self.client.script_load(_build_epoch_script(new_epoch))
            _, epoch, seq = self._head_script([key], [FORMAT_VERSION, epoch or "", new_epoch])
        return Head(epoch.decode(), int(seq))

    @translate_redis_errors
    def read_eviction_policy(self) -> str | None:
        """Return Redis's `maxmemory-policy`, or None if this user may not read it."""
        try:
            return str(self.client.info("memory")["maxmemory_policy"])
        except (redis.ResponseError, KeyError):
            return None

    @translate_redis_errors
    def check_writable(self) -> str | None:
        try:
            self.client.eval(_WRITE_PROBE_SCRIPT, 0)
        except redis.ResponseError as error:
            return describe_redis_error(self.address, error)
        worker_errors = (report.trouble for report in self.read_worker_reports().values())
        return next(filter(None, worker_errors), None) or check_eviction_policy(
            self.read_eviction_policy()
        )

    @translate_redis_errors
    def wait_for_receipt(self, name: str, timeout: float) -> Receipt | None:
        """Return the next part of the receipt `name`, or None after `timeout` seconds."""
        reply = self.client.blpop([f"{self.prefix}receipt:{name}"], max(timeout, 0.01))
        return msgspec.json.decode(reply[1], type=Receipt) if reply else None

    @translate_redis_errors
    def read_updates_after(self, seq: int, limit: int) -> list[tuple[str, StoredUpdate]]:
        """Return up to `limit` retained updates after `seq`, each with its epoch."""
        entries = self.client.xrange(f"{self.prefix}updates", f"{seq + 1}-0", count=limit)
        return [parse_stream_entry(*entry) for entry in entries]

    def read_export_position(self) -> Head:
        """Return the position up to which updates have been copied to Kafka."""
        stored = self.read_setting(_EXPORT_POSITION_SETTING)
        return msgspec.json.decode(stored, type=Head) if stored else Head("", 0)

    def save_export_position(self, head: Head) -> None:
        """Record that updates up to `head` have been copied to Kafka."""
        self.save_setting(_EXPORT_POSITION_SETTING, msgspec.json.encode(head))

    @translate_redis_errors
    def save_worker_report(self, worker: str, report: WorkerReport) -> None:
        """Save `report` as the heartbeat of `worker`."""
        self._hset_script([f"{self.prefix}workers"], [worker, msgspec.json.encode(report)])

    @translate_redis_errors
    def read_worker_reports(self) -> dict[str, WorkerReport]:
        """Return the latest report of each live worker, and delete the expired ones."""
        key = f"{self.prefix}workers"
        reports = {}
        for worker, text in self.client.hgetall(key).items():
            report = msgspec.json.decode(text, type=WorkerReport)
            if time.time() - report.at < _WORKER_TTL_SECONDS:
                reports[worker.decode()] = report
            else:
                self.client.hdel(key, worker)
        return reports

    @translate_redis_errors
    def list_competitions(self) -> list[str]:
        return sorted(name.decode() for name in self.client.smembers(f"{self.prefix}competitions"))

    @translate_redis_errors
    def list_matches(self, competition: str) -> dict[str, int]:
        counts = self.client.hgetall(f"{self.prefix}matches:{competition}")
        return {match.decode(): int(count) for match, count in counts.items()}

    @translate_redis_errors
    def read_chunks(self, competition: str, match: str, start: int = 0) -> list[Chunk]:
        return list(
            map(Chunk, self.client.lrange(self.format_records_key(competition, match), start, -1))
        )

    @translate_redis_errors
    def read_changes(self, competition: str, start: int = 0) -> list[PlayedChange]:
        entries = self.client.lrange(f"{self.prefix}changes:{competition}", start, -1)
        return [msgspec.json.decode(entry, type=PlayedChange) for entry in entries]

    @translate_redis_errors
    def read_summaries(self, competition: str) -> dict[str, StoredSummary]:
        stored = self.client.hgetall(f"{self.prefix}summaries:{competition}")
        chunk_counts = self.list_matches(competition)
        summaries = {}
        for match, value in _decode_keys(stored.items()).items():
            chunk_count, stored_at, data = value.split(b" ", 2)
            if int(chunk_count) == chunk_counts.get(match):
                summaries[match] = StoredSummary(int(chunk_count), float(stored_at), data)
        return summaries

    @translate_redis_errors
    def read_learned_state(self, competition: str) -> dict[str, bytes]:
        return _decode_keys(self.client.hgetall(f"{self.prefix}learned:{competition}").items())

    @translate_redis_errors
    def read_history_cursors(self) -> dict[str, HistoryCursor]:
        stored = self.client.hgetall(f"{self.prefix}watches").items()
        return {
            name.decode(): msgspec.json.decode(cursor, type=HistoryCursor)
            for name, cursor in stored
        }

    @translate_redis_errors
    def list_channels(self, competition: str) -> list[str]:
        return [name.decode() for name in self.client.hkeys(f"{self.prefix}views:{competition}")]

    @translate_redis_errors
    def read_views(self, names: Sequence[str]) -> list[StoredUpdate]:
        pipeline = self.client.pipeline(transaction=False)
        updates = []
        for name in names:
            pipeline.hget(f"{self.prefix}views:{channels.parse_competition(name)}", name)
        for name, stored in zip(names, pipeline.execute(), strict=True):
            if stored:
                seq, stored_at, view = stored.split(b" ", 2)
                updates.append(
                    StoredUpdate(int(seq), float(stored_at), name, _decompress_view(view))
                )
        return updates

    @translate_redis_errors
    def read_rejections(self, limit: int) -> tuple[int, list[Rejection]]:
        # A full Redis refuses a transaction, even one that only reads.
        pipeline = self.client.pipeline(transaction=False).hget(f"{self.prefix}head", "rejected")
        total, latest = pipeline.lrange(f"{self.prefix}rejections", 0, limit).execute()
        return int(total or 0), [msgspec.json.decode(x, type=Rejection) for x in latest[:limit]]

    @translate_redis_errors
    def read_setting(self, name: str) -> bytes | None:
        value: bytes | None = self.client.hget(self._settings_key, name)
        return value

    @translate_redis_errors
    def list_setting_names(self) -> list[str]:
        return [name.decode() for name in self.client.hkeys(self._settings_key)]

    @translate_redis_errors
    def read_settings(self, prefix: str) -> dict[str, bytes]:
        settings = _decode_keys(self.client.hgetall(self._settings_key).items())
        return {name: value for name, value in settings.items() if name.startswith(prefix)}

    def save_setting(self, name: str, value: bytes) -> None:
        self.swap_settings({}, {name: value})

    def swap_settings(
        self, expected: Mapping[str, bytes | None], values: Mapping[str, bytes]
    ) -> bool:
        return self.swap_versioned_settings(expected, values) is not None

    @translate_redis_errors
    def swap_versioned_settings(
        self, expected: Mapping[str, bytes | None], values: Mapping[str, bytes]
    ) -> dict[str, VersionedSetting] | None:
        """Save and return `values` if the `expected` settings are unchanged; else return None."""
        pairs = [*((name, old or b"") for name, old in expected.items()), *values.items()]
        arguments: list[Any] = [len(expected), *chain(*pairs)]
        versions = self._swap_script([self._settings_key, self._versions_key], arguments)
        if versions is None:
            return None
        return {
            name: VersionedSetting(int(version), values[name])
            for name, version in zip(values, versions, strict=True)
        }

    @translate_redis_errors
    def read_setting_versions(self) -> dict[str, int]:
        """Return the version of each setting."""
        versions = self.client.hgetall(self._versions_key)
        return {name: int(versions.get(name.encode(), 0)) for name in self.list_setting_names()}

    @translate_redis_errors
    def read_versioned_settings(self, names: Iterable[str]) -> dict[str, VersionedSetting]:
        """Return those of the settings in `names` that exist."""
        settings = {}
        for name in names:
            # The version first: after a concurrent write it is too low, and so is superseded.
            version = int(self.client.hget(self._versions_key, name) or 0)
            if (value := self.client.hget(self._settings_key, name)) is not None:
                settings[name] = VersionedSetting(version, value)
        return settings

    @translate_redis_errors
    def restore_settings(self, settings: Mapping[str, VersionedSetting]) -> None:
        """Save each of `settings` that Redis lacks, or holds in an older version."""
        if arguments := [part for name, setting in settings.items() for part in (name, *setting)]:
            self.client.eval(read_lua_script("restore"), 0, self.prefix, DROP_PREFIX, *arguments)

    @translate_redis_errors
    def copy_drops_to_settings(self) -> None:
        """Save each new drop as a setting, from which `restore_settings` can restore it."""
        drops = _decode_keys(self.client.hgetall(f"{self.prefix}drops").items())
        names = [DROP_PREFIX + competition for competition in drops]
        copies = self.client.hmget(self._settings_key, names) if names else []
        for name, ends, copy in zip(names, drops.values(), copies, strict=True):
            if ends != copy:
                self.swap_settings({name: copy}, {name: ends})

    @translate_redis_errors
    def read_manifest(self) -> Manifest:
        self.read_head()  # Creates the epoch if Redis is empty, and renews it after a restart.
        epoch, layout, drops, competitions, partitions = self.client.eval(
            read_lua_script("manifest"), 0, self.prefix
        )
        return Manifest(
            epoch=(epoch or b"").decode(),
            chunk_counts={
                name.decode(): {match: int(count) for match, count in _parse_hash(counts).items()}
                for name, counts, _ in competitions
            },
            change_counts={name.decode(): change_count for name, _, change_count in competitions},
            layout=layout and msgspec.json.decode(layout, type=TopicLayout),
            offsets={
                (topic, partition): int(offset)
                for partition, fields in enumerate(partitions)
                for topic, offset in _parse_hash(fields).items()
                if topic != "token"
            },
            drops={
                name: Drop(name, msgspec.json.decode(ends))
                for name, ends in _parse_hash(drops).items()
            },
        )

    def read_backlog(self, manifest: Manifest) -> Backlog:
        """Return no records, with a warning unless the workers report that none is waiting."""
        reports = self.read_worker_reports().values()
        if reports and not any(report.lag for report in reports):
            return Backlog()
        cause = "the workers are behind" if reports else "no worker is running"
        return Backlog(
            warning=f"{cause}, and this gateway cannot read the records waiting in Kafka"
        )

    @translate_redis_errors
    def measure_size(self, competition: str) -> int:
        pipeline = self.client.pipeline(transaction=False)
        for match in self.list_matches(competition):
            pipeline.memory_usage(self.format_records_key(competition, match), samples=0)
        for kind in ("views", "summaries", "learned"):
            pipeline.memory_usage(f"{self.prefix}{kind}:{competition}", samples=0)
        return sum(filter(None, pipeline.execute()))

    def format_records_key(self, competition: str, match: str) -> str:
        """Return the key of the list of chunks of `match` in `competition`."""
        return f"{self.prefix}records:{channels.join_channel(competition, match)}"


def _decode_keys(pairs: Iterable[tuple[bytes, bytes]]) -> dict[str, bytes]:
    return {key.decode(): value for key, value in pairs}


def _parse_hash(reply: list[bytes]) -> dict[str, bytes]:
    """Convert a script's HGETALL `reply`, in which keys and values alternate."""
    return _decode_keys(zip(reply[::2], reply[1::2], strict=True))


def _build_epoch_script(epoch: bytes) -> bytes:
    return b"return '%b'" % epoch


def describe_redis_error(address: str, error: redis.RedisError) -> str:
    """Return a one-line message for `error` from the Redis at `address`."""
    if isinstance(error, redis.OutOfMemoryError):
        return (
            f"Redis at {address} is full: raise its maxmemory, or `pitchwire store drop` a season"
        )
    return f"Redis at {address}: {error}"


def check_eviction_policy(policy: str | None) -> str | None:
    """Return an error message if `policy` can evict records. `volatile` policies cannot."""
    if policy and policy.startswith("allkeys"):
        return f"Redis's maxmemory-policy is {policy}, which would lose records: set noeviction"
    return None


def compress_view(view: bytes | None) -> bytes:
    """Return `view`, compressed if large: Redis stores and logs it twice, and stalls on copies."""
    if view and len(view) > _MAX_UNCOMPRESSED_BYTES:
        return _ZLIB_PREFIX + isal_zlib.compress(view, 1)
    return view or b""


def _decompress_view(stored: bytes) -> bytes | None:
    return isal_zlib.decompress(stored[1:]) if stored.startswith(_ZLIB_PREFIX) else stored or None


def parse_stream_entry(entry_id: bytes, fields: Mapping[bytes, bytes]) -> tuple[str, StoredUpdate]:
    """Return the epoch and the update in `entry_id` and `fields` of the `updates` stream."""
    seq = int(entry_id[:-2])
    stored_at = float(fields[b"at"])
    channel = fields[b"channel"].decode()
    update = StoredUpdate(
        seq, stored_at, channel, _decompress_view(fields[b"view"]), fields[b"correction"] == b"1"
    )
    return fields[b"epoch"].decode(), update
