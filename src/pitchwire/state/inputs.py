"""Positions in the input topics, as stored in Redis."""

from collections.abc import Mapping
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from pitchwire.stages import Name


class TopicLayout(Struct, frozen=True):
    """The input topics' ids, which scope offsets, and partition count, which decides owners."""

    partitions: int
    ids: Mapping[str, str]
    """Kafka's topic id, by name. A recreated topic gets a new one."""

    def format_log_id(self, topic: str, partition: int) -> str:
        """Return an id for `partition` of `topic` that changes if the topic is recreated."""
        return f"{self.ids[topic]}/{topic}/{partition}"


class Origin(NamedTuple):
    """Where a message was first published."""

    log: str
    offset: int


class Drop(Struct, frozen=True, tag="drop", tag_field="kind"):
    """A tombstone for all of a competition's records that the input topics held at a drop.

    It lists end offsets, as topics and partitions have no order between them.
    """

    competition: Name
    ends: Mapping[str, Annotated[int, Meta(ge=0, le=10**13)]]
    """By `TopicLayout.format_log_id`. The bound is what Redis's Lua formats exactly."""

    def is_cancelling(self, origin: Origin) -> bool:
        """Return whether the message at `origin` precedes this drop."""
        return origin.offset < self.ends.get(origin.log, 0)

    def is_superset_of(self, other: "Drop") -> bool:
        """Return whether this drop cancels everything that `other` does."""
        return all(end <= self.ends.get(log, -1) for log, end in other.ends.items())
