"""The arguments of `write.lua` and `drop.lua`, which are sent as MessagePack and never stored.

They are encoded as arrays, which Lua decodes faster than maps. So each script unpacks the fields
in the order in which they are declared here.
"""

from collections.abc import Mapping

from msgspec import Struct


class _LuaArray(Struct, array_like=True, gc=False):
    """A struct that Lua receives as a sequence."""


class ChunkTarget(_LuaArray):
    """The Redis list `key` to which a chunk of a match's records is appended."""

    competition: str
    match: str
    key: str


class UpdateHeader(_LuaArray):
    """An update without its view."""

    competition: str
    channel: str
    correction: int
    """1 or 0, as the update stream stores it."""


class ChangeEntry(_LuaArray):
    """An entry to append to a competition's change log."""

    competition: str
    change_json: str


class WritePlan(_LuaArray, kw_only=True):
    """The first argument of `write.lua`. The large values follow it, in its order."""

    prefix: str
    partition: int
    token: str
    next_token: str
    timestamp: str
    max_updates: int
    max_rejections: int
    offsets: list[str]
    """Topic and offset alternate, as HSET takes them."""
    fingerprints: dict[str, str]
    chunks: list[ChunkTarget]
    summaries: list[tuple[str, str]]
    """The competition and match of each."""
    learned_state: list[tuple[str, str]]
    """The competition and name of each."""
    updates: list[UpdateHeader]
    rejection_count: int
    changes: list[ChangeEntry]
    watches: dict[str, str]
    receipt_ids: list[str]
    receipt_ttl: int


class DropPlan(_LuaArray, kw_only=True):
    """The only argument of `drop.lua`."""

    prefix: str
    layout: str
    competition: str
    records_prefix: str
    partition: int
    end_offsets: Mapping[str, int]
    """By input log, for all partitions."""
    partition_end_offsets: dict[str, int]
    """By topic, for `partition`."""
    timestamp: str
    kickoff: float
    """The kickoff that the change log records for each dropped match."""
    max_updates: int
