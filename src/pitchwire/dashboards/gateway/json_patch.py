"""Computes the RFC 6902 JSON Patch between two encoded views.

Only the containers that differ are parsed, one level at a time, and new values are copied from the
encoded view.
"""

from functools import lru_cache

import msgspec

_MIN_CONTAINER_BYTES = 96
"""A smaller container is replaced whole, as two operations would be longer."""
_MAX_DEPTH = 16
_OPEN_BRACE, _OPEN_BRACKET = b"{["

_decode_object = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_decode_array = msgspec.json.Decoder(list[msgspec.Raw]).decode


def compute_patch(old: bytes, new: bytes) -> bytes:
    """Return a JSON Patch that turns the JSON document `old` into `new`.

    >>> print(
    ...     compute_patch(b'{"a":[%b1]}' % (b"0," * 50), b'{"a":[%b1,2]}' % (b"0," * 50)).decode()
    ... )
    [{"op":"add","path":"/a/-","value":2}]
    """
    return b"[%b]" % b",".join(_diff_values(old, new, b"", b"replace", 0) if old != new else ())


def _diff_values(old: bytes, new: bytes, path: bytes, operation: bytes, depth: int) -> list[bytes]:
    """Return the operations for values that differ: on their parts, unless that is longer."""
    replacement = _encode_operation(operation, path, new)
    if len(new) < _MIN_CONTAINER_BYTES or old[0] != new[0] or depth > _MAX_DEPTH:
        return [replacement]
    if new[0] == _OPEN_BRACE:
        operations = _diff_objects(old, new, path, depth + 1)
    elif new[0] == _OPEN_BRACKET:
        operations = _diff_arrays(old, new, path, depth + 1)
    else:
        return [replacement]
    is_shorter = sum(map(len, operations)) + len(operations) <= len(replacement)
    return operations if is_shorter else [replacement]


def _diff_objects(old: bytes, new: bytes, path: bytes, depth: int) -> list[bytes]:
    old_members = _decode_object(old)
    operations = []
    for name, value in _decode_object(new).items():
        if (previous := old_members.pop(name, None)) is None:
            operations.append(_encode_operation(b"add", path + _encode_segment(name), value))
        elif previous != value:
            # On an existing member `add` replaces it, in fewer bytes.
            member_path = path + _encode_segment(name)
            operations += _diff_values(bytes(previous), bytes(value), member_path, b"add", depth)
    return operations + [_encode_removal(path + _encode_segment(name)) for name in old_members]


def _diff_arrays(old: bytes, new: bytes, path: bytes, depth: int) -> list[bytes]:
    if new.startswith(old[:-1] + b","):  # A timeline has grown, so its old rows need no parsing.
        rows = _decode_array(b"[" + new[len(old) :])
        return [_encode_operation(b"add", path + b"/-", row) for row in rows]
    old_items = _decode_array(old)
    new_items = _decode_array(new)
    operations = []
    inserted_count = 0
    for index, item in enumerate(new_items):
        old_index = index - inserted_count
        previous = old_items[old_index] if old_index < len(old_items) else None
        if previous == item:
            continue
        item_path = b"%b/%d" % (path, index)
        can_insert = len(old_items) + inserted_count < len(new_items)
        if previous is None or (can_insert and _is_other_row(bytes(previous), bytes(item))):
            operations.append(_encode_operation(b"add", item_path, item))
            inserted_count += 1
        else:
            operations += _diff_values(bytes(previous), bytes(item), item_path, b"replace", depth)
    removal = _encode_removal(b"%b/%d" % (path, len(new_items)))
    return operations + [removal] * (len(old_items) - len(new_items))


def _is_other_row(old: bytes, new: bytes) -> bool:
    """Return whether `new` is an object whose first member, usually its key, differs in `old`."""
    return new[0] == _OPEN_BRACE and old.partition(b",")[0] != new.partition(b",")[0]


@lru_cache(maxsize=4096)
def _encode_segment(name: str) -> bytes:
    """Return the part of a JSON Pointer that selects `name`, as the inside of a JSON string."""
    return b"/" + msgspec.json.encode(name.replace("~", "~0").replace("/", "~1"))[1:-1]


def _encode_operation(operation: bytes, path: bytes, value: bytes | msgspec.Raw) -> bytes:
    return b'{"op":"%b","path":"%b","value":%b}' % (operation, path, value)


def _encode_removal(path: bytes) -> bytes:
    return b'{"op":"remove","path":"%b"}' % path
