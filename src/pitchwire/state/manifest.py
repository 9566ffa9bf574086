"""What a store holds at one instant, from which a consistent snapshot is read."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field

from pitchwire.state.inputs import Drop, TopicLayout
from pitchwire.state.store import Chunk, Store


@dataclass(frozen=True)
class Manifest:
    """The lengths of a store's append-only lists, read atomically."""

    epoch: str
    chunk_counts: Mapping[str, Mapping[str, int]]
    """By competition, then by match."""
    change_counts: Mapping[str, int]
    """The length of each competition's change log."""
    layout: TopicLayout | None = None
    offsets: Mapping[tuple[str, int], int] = field(default_factory=dict)
    """The next Kafka offset to be stored, by topic and partition."""
    drops: Mapping[str, Drop] = field(default_factory=dict)


@dataclass
class Backlog:
    """Records that Kafka has acknowledged, and that a manifest does not include."""

    chunks: dict[str, dict[str, list[Chunk]]] = field(default_factory=dict)
    """By competition, then by match."""
    dropped: set[str] = field(default_factory=set)
    """The competitions whose stored records are cancelled by a pending drop."""
    warning: str | None = None
    """Why records may be missing from `chunks`, if they may."""


class SnapshotStore(Store):
    """A store from which a consistent snapshot can be read while it is being written to."""

    @abstractmethod
    def read_manifest(self) -> Manifest:
        """Return the current manifest."""

    @abstractmethod
    def read_settings(self, prefix: str) -> dict[str, bytes]:
        """Return the settings whose names start with `prefix`, read atomically."""

    def read_backlog(self, manifest: Manifest) -> Backlog:
        """Return the acknowledged records that `manifest` does not include."""
        return Backlog()
