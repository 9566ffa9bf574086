"""A cache of the latest value of each of a few computations."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Memo:
    """Holds one value for each name, with the inputs from which it was computed."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, tuple[object, Any]] = {}

    def get(self, name: Hashable, inputs: object, compute: Callable[[], T]) -> T:
        """Return the value of `name` if it has equal `inputs`, or else replace it by `compute`."""
        if (entry := self._entries.get(name)) is None or entry[0] != inputs:
            entry = self._entries[name] = inputs, compute()
        value: T = entry[1]
        return value

    def clear(self) -> None:
        """Remove every value."""
        self._entries.clear()
