"""A cache of what a model has learnt from many matches, which the engine stores."""

from typing import Any, TypeVar

from pitchwire.packing import compress_value, compute_digest, encode_value, unpack_value

T = TypeVar("T")
_DIGEST_BYTES = 8


class LearnedState:
    """Holds one value for each name, with a hash of the inputs from which it was learnt.

    A value is returned only for equal inputs, so it never needs to be invalidated.
    """

    def __init__(self) -> None:
        self._fingerprint = ""
        self._values: dict[str, bytes] = {}
        self.unsaved: dict[str, bytes] = {}
        """By name, the values that the engine has yet to store."""

    def get(self, name: str, inputs: object, value_type: type[T]) -> T | None:
        """Return the `value_type` that was put under `name` with equal `inputs`, or None."""
        stored = self._values.get(name)
        if stored is None or not stored.startswith(self._hash_inputs(inputs)):
            return None
        value: T = unpack_value(stored[_DIGEST_BYTES:], value_type)
        return value

    def put(self, name: str, inputs: object, value: Any) -> None:
        """Store `value` under `name`. `inputs` must identify all the data that it depends on."""
        stored = self._hash_inputs(inputs) + compress_value(encode_value(value))
        self._values[name] = self.unsaved[name] = stored

    def load(self, fingerprint: str, stored: dict[str, bytes]) -> None:
        """For the engine: use the `stored` values that the code with `fingerprint` made."""
        self._fingerprint = fingerprint
        self._values = stored

    def _hash_inputs(self, inputs: object) -> bytes:
        return compute_digest(encode_value((self._fingerprint, inputs))).to_bytes(_DIGEST_BYTES)
