"""Recognises a command that is sent twice, by a double click or an HTTP retry."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from pitchwire.dashboards.overrides.command_errors import (
    IdempotencyKeyReusedError,
    InvalidCommandError,
)

DOUBLE_CLICK_WINDOW = 1.0
"""Seconds within which the same request without a key is a duplicate."""
_MAX_KEY_LENGTH = 200
_REPEATABLE_COMMANDS = frozenset({"clock/nudge", "undo"})
"""Operators repeat these quickly on purpose, so only a key marks one as a duplicate."""


class RequestIdentity(NamedTuple):
    """The values that distinguish a request from its duplicates."""

    digest: str
    """Of the command's name and fields."""
    key: str | None = None
    """The client's `Idempotency-Key`."""
    is_repeatable: bool = False


class LoggedRequest(Struct, frozen=True):
    """A request that the journal has applied."""

    digest: str
    key: str | None
    at: float
    """POSIX seconds."""


def identify_request(
    command: str, fields: Mapping[str, Any], headers: Mapping[str, str]
) -> RequestIdentity:
    """Return the identity of a request for `command`.

    Raises InvalidCommandError if its key is too long.
    """
    key = headers.get("idempotency-key") or None
    if key and len(key) > _MAX_KEY_LENGTH:
        message = f"`Idempotency-Key` has {len(key)} characters; the limit is {_MAX_KEY_LENGTH}"
        raise InvalidCommandError(message)
    digest = sha256(msgspec.json.encode([command, fields], order="sorted")).hexdigest()[:16]
    return RequestIdentity(digest, key, command in _REPEATABLE_COMMANDS)


def is_duplicate(identity: RequestIdentity, log: Sequence[LoggedRequest], now: float) -> bool:
    """Return whether the request is in `log`.

    Raises IdempotencyKeyReusedError if another request has used its key.
    """
    if identity.key:
        original = next((request for request in log if request.key == identity.key), None)
        if original and original.digest != identity.digest:
            message = f"`Idempotency-Key` {identity.key!r} was used for a different request"
            raise IdempotencyKeyReusedError(message)
        return original is not None
    return not identity.is_repeatable and any(
        request.digest == identity.digest and abs(now - request.at) < DOUBLE_CLICK_WINDOW
        for request in log[-1:]
    )
