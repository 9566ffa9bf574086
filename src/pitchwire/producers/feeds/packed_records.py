"""An append-only list of records, compressed in blocks: a match may have 500,000 quotes."""

from collections.abc import Iterator

from pitchwire.records import Record
from pitchwire.state.store import Chunk

_BLOCK_SIZE = 1_000


class PackedRecords:
    """Iteration yields the records in the order in which they were appended."""

    def __init__(self) -> None:
        self._blocks: list[Chunk] = []
        self._tail: list[Record] = []

    def append(self, record: Record) -> None:
        """Append `record`, compressing the current block if it is full."""
        self._tail.append(record)
        if len(self._tail) == _BLOCK_SIZE:
            self._blocks.append(Chunk.from_records(self._tail, 0))
            self._tail = []

    def __iter__(self) -> Iterator[Record]:
        for block in self._blocks:
            yield from block.records
        yield from self._tail
