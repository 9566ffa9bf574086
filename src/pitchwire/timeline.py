"""An append-only list of rows, which encodes each row once."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")

_encode_json = msgspec.json.Encoder().encode


class Timeline(Sequence[T]):
    """A view's list that only grows. Its rows must not change once they have been added.

    >>> timeline = Timeline([1, 2])
    >>> bytes(timeline.encode())
    b'[1,2]'
    >>> timeline.extend([3])
    >>> bytes(timeline.encode())
    b'[1,2,3]'
    """

    __slots__ = ("_encoded", "_encoded_count", "_rows")

    def __init__(self, rows: Iterable[T] = ()) -> None:
        self._rows = list(rows)
        self._encoded = b"[]"
        self._encoded_count = 0

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        return self._rows[index]

    def __iter__(self) -> Iterator[T]:
        return iter(self._rows)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | Timeline) and self._rows == list(other)

    __hash__ = None  # type: ignore[assignment]

    def extend(self, rows: Iterable[T]) -> None:
        """Append `rows`."""
        self._rows += rows

    def encode(self) -> msgspec.Raw:
        """Return the rows as a JSON array."""
        if new_rows := self._rows[self._encoded_count :]:
            encoded = _encode_json(new_rows)
            if self._encoded_count:
                encoded = b",".join((memoryview(self._encoded)[:-1], encoded[1:]))
            self._encoded = encoded
            self._encoded_count += len(new_rows)
        return msgspec.Raw(self._encoded)
