"""Serializes typed values that hold numpy arrays, for the store's caches."""

from functools import cache
from hashlib import blake2b
from typing import Any

import msgspec
import numpy as np
from isal import isal_zlib
from numpy.lib.format import descr_to_dtype, dtype_to_descr

_DIGEST_BYTES = 8


def encode_value(value: object) -> bytes:
    """Return `value` as MessagePack. Raises TypeError if msgspec does not support its type."""
    # Through `to_builtins`, as MessagePack's own timestamps would lose a datetime's UTC offset.
    builtins = msgspec.to_builtins(value, builtin_types=(bytes,), enc_hook=_encode_array)
    return msgspec.msgpack.encode(builtins)


def compress_value(encoded: bytes) -> bytes:
    """Return the stored form of `encoded`, a result of `encode_value`."""
    return isal_zlib.compress(encoded, 1)


def unpack_value(packed: bytes, value_type: Any) -> Any:
    """Return the `value_type` in `packed`, a result of `compress_value`.

    >>> packed = compress_value(encode_value({"x": np.arange(3)}))
    >>> unpack_value(packed, dict[str, np.ndarray])
    {'x': array([0, 1, 2])}
    """
    return create_decoder(value_type).decode(isal_zlib.decompress(packed))


def compute_digest(encoded: bytes) -> int:
    """Return a 64-bit hash of `encoded` that is the same in every process."""
    return int.from_bytes(blake2b(encoded, digest_size=_DIGEST_BYTES).digest())


@cache
def create_decoder(value_type: Any) -> "msgspec.msgpack.Decoder[Any]":
    """Return the decoder of `value_type`. Raises TypeError if msgspec does not support it."""
    return msgspec.msgpack.Decoder(value_type, dec_hook=_decode_array)


def _encode_array(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return _encode_dtype(value.dtype), value.shape, value.tobytes()
    raise TypeError(f"cannot store a value of type {type(value).__name__}")


def _decode_array(_: type, fields: Any) -> object:
    dtype, shape, data = fields
    # A copy, as numba would compile each kernel again for a read-only array.
    return np.frombuffer(data, _decode_dtype(dtype)).reshape(shape).copy()


@cache
def _encode_dtype(dtype: np.dtype[Any]) -> bytes:
    return msgspec.json.encode(dtype_to_descr(dtype))


@cache
def _decode_dtype(encoded: bytes) -> np.dtype[Any]:
    return descr_to_dtype(msgspec.json.decode(encoded))
