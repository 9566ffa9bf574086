"""Redacts the bodies of HTTP error responses, which can quote the request or a service's error."""

from typing import Any

import msgspec
from starlette.datastructures import MutableHeaders
from starlette.types import Message, Send

from pitchwire.redaction import redact_secrets


def redact_error_responses(send: Send) -> Send:
    """Return a wrapper of one request's `send` that redacts a response of status 400 or above."""
    error_start: Message | None = None
    error_body = bytearray()

    async def send_redacted(message: Message) -> None:
        nonlocal error_start
        if message["type"] == "http.response.start" and message["status"] >= 400:
            error_start = message
        elif error_start is None:
            await send(message)
        else:
            error_body.extend(message.get("body", b""))
            if not message.get("more_body"):
                body = _redact_body(error_body)
                MutableHeaders(scope=error_start)["content-length"] = str(len(body))
                await send(error_start)
                await send({"type": "http.response.body", "body": body})

    return send_redacted


def _redact_body(body: bytearray) -> bytes:
    """Redact JSON string by string, so that it stays valid and no escape hides a secret."""
    try:
        return msgspec.json.encode(_redact_strings(msgspec.json.decode(body)))
    except (ValueError, msgspec.DecodeError):
        return redact_secrets(body.decode(errors="replace")).encode()


def _redact_strings(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _redact_strings(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_redact_strings(item) for item in value]
    return redact_secrets(value) if isinstance(value, str) else value
