"""The state store interface: records, latest views, rejections and operators' settings."""

import struct
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import msgspec
from isal import isal_zlib

from pitchwire import channels
from pitchwire.errors import ServiceUnavailableError, UnsupportedVersionError
from pitchwire.name_normalization import normalize_all_names
from pitchwire.records import Record
from pitchwire.state.batch import HistoryCursor, PlayedChange, StoredSummary
from pitchwire.wire import Rejection, encode_lines

FORMAT_VERSION = 1
"""The version of what the stores hold."""
MAX_RETAINED_REJECTIONS = 20_000

_TIMESTAMP = struct.Struct("<d")
_decode_lines = msgspec.json.Decoder(Record).decode_lines
_encode_json = msgspec.json.encode


class StoreUnavailableError(ServiceUnavailableError):
    """The store cannot be reached or written to. A later attempt may succeed."""


class Head(NamedTuple):
    """A position in the update log. Sequence numbers are comparable only within an epoch."""

    epoch: str
    seq: int


class StoredUpdate(NamedTuple):
    """An update with its sequence number and storage time."""

    seq: int
    at: float
    channel: str
    view: bytes | None
    correction: bool = False

    def encode_message(self, kind: str, epoch: str) -> bytes:
        """Return the subscribers' JSON message of type `kind`. The view is spliced in unparsed."""
        template = (
            b'{"type":"%b","channel":%b,"epoch":"%b","seq":%d,"at":%.6f,"correction":%b,"data":%b}'
        )
        correction = b"true" if self.correction else b"false"
        view = self.view or b"null"
        name = _encode_json(self.channel)
        return template % (kind.encode(), name, epoch.encode(), self.seq, self.at, correction, view)


class WorkerReport(msgspec.Struct, frozen=True):
    """A worker's heartbeat, with its metrics for the gateways to export."""

    at: float
    latency: float
    lag: int
    partitions: int
    fingerprint: str = "unknown"
    trouble: str | None = None
    """Why the store has lately refused its writes, or a partition's batch keeps failing."""
    timed_out_calls: tuple[str, ...] = ()
    """The processor calls that did not return, and are disabled until the worker restarts."""


class Chunk(bytes):
    """The records that one batch added to a match: the time of writing, then zlib JSON Lines."""

    @classmethod
    def from_records(cls, records: Sequence[Record], stored_at: float) -> "Chunk":
        """Return a chunk of `records`, with the Unix time `stored_at`."""
        return cls(_TIMESTAMP.pack(stored_at) + isal_zlib.compress(encode_lines(records), 1))

    @property
    def at(self) -> float:
        return float(_TIMESTAMP.unpack_from(self)[0])

    @property
    def records(self) -> list[Record]:
        """The decoded records, with normalized names."""
        return normalize_all_names(_decode_lines(isal_zlib.decompress(self[_TIMESTAMP.size :])))


class Store(ABC):
    """The thread-safe read interface of all stores. Each subclass has its own write path."""

    @abstractmethod
    def read_head(self) -> Head:
        """Return the position of the latest update."""

    @abstractmethod
    def list_competitions(self) -> list[str]:
        """Return the ids of the stored competitions, sorted."""

    @abstractmethod
    def list_matches(self, competition: str) -> dict[str, int]:
        """Return the match ids of `competition`, each with its chunk count."""

    @abstractmethod
    def read_chunks(self, competition: str, match: str, start: int = 0) -> list[Chunk]:
        """Return the chunks of `match` in `competition`, from index `start`."""

    @abstractmethod
    def read_changes(self, competition: str, start: int = 0) -> list[PlayedChange]:
        """Return the change log of `competition` from index `start`. Even a drop only appends."""

    @abstractmethod
    def read_summaries(self, competition: str) -> dict[str, StoredSummary]:
        """Return, by match, the summaries of `competition` that cover all their match's records."""

    @abstractmethod
    def read_learned_state(self, competition: str) -> dict[str, bytes]:
        """Return the learned state of `competition`, by name."""

    @abstractmethod
    def read_history_cursors(self) -> dict[str, HistoryCursor]:
        """Return the history cursor of each dependent competition."""

    @abstractmethod
    def list_channels(self, competition: str) -> list[str]:
        """Return the channels of `competition` that have a view."""

    @abstractmethod
    def read_views(self, names: Sequence[str]) -> list[StoredUpdate]:
        """Return the latest view of each channel in `names` that has one."""

    @abstractmethod
    def read_rejections(self, limit: int) -> tuple[int, list[Rejection]]:
        """Return the total rejection count, and the latest `limit` rejections, newest first."""

    @abstractmethod
    def read_setting(self, name: str) -> bytes | None:
        """Return the value of the setting `name`, or None."""

    @abstractmethod
    def list_setting_names(self) -> list[str]:
        """Return the names of all settings."""

    @abstractmethod
    def save_setting(self, name: str, value: bytes) -> None:
        """Set the setting `name` to `value`."""

    @abstractmethod
    def swap_settings(
        self, expected: Mapping[str, bytes | None], values: Mapping[str, bytes]
    ) -> bool:
        """Compare and set: save `values` and return True only if `expected` is still current."""

    @abstractmethod
    def measure_size(self, competition: str) -> int:
        """Return the size in bytes of the records, views and caches of `competition`."""

    @abstractmethod
    def check_writable(self) -> str | None:
        """Return why the store cannot safely be written to, or None if it can."""

    def read_records(self, competition: str, match: str) -> list[Record]:
        """Return the records of `match` in `competition`, in storage order."""
        return [
            record for chunk in self.read_chunks(competition, match) for record in chunk.records
        ]

    def read_competition_views(self, competition: str) -> dict[str, bytes]:
        """Return the views of `competition` as JSON, by channel."""
        return {
            update.channel: update.view
            for update in self.read_views(self.list_channels(competition))
            if update.view
        }

    def find_channels(self, patterns: Sequence[str]) -> list[str]:
        """Return the channels that match `patterns`. A literal one may have no view yet."""
        channel_names = [pattern for pattern in patterns if "*" not in pattern]
        wildcards = [pattern for pattern in patterns if "*" in pattern]
        competitions = {channels.parse_competition(pattern) for pattern in wildcards}
        for competition in (
            self.list_competitions() if competitions & {"", "*", "**"} else competitions
        ):
            names = sorted(self.list_channels(competition))
            channel_names += [
                name for name in names if any(channels.is_pattern_match(p, name) for p in wildcards)
            ]
        return list(dict.fromkeys(channel_names))


def check_format(version: int, store_name: str) -> None:
    """Raise PitchwireError, naming `store_name`, unless `version` is FORMAT_VERSION."""
    if version != FORMAT_VERSION:
        raise UnsupportedVersionError(
            f"{store_name}: unsupported store format {version} (expected format {FORMAT_VERSION})"
        )
