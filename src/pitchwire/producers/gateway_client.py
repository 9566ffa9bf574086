"""The HTTP client of a running gateway, for commands that feed it or manage its store."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from pitchwire.errors import (
    InvalidArgumentError,
    RequestRejectedError,
    ServiceUnavailableError,
)
from pitchwire.redaction import register_secret, register_url_secrets
from pitchwire.state.export_format import ExportVerifier
from pitchwire.state.receipt import Receipt
from pitchwire.wire import MAX_MESSAGE_LINES, is_export_marker

_MAX_REQUEST_BYTES = 2**20
"""An embedded gateway blocks while it ingests a request."""
_MAX_REPORTED_REASONS = 5
_NON_RETRYABLE_STATUSES = (400, 401, 403, 409, 413)
"""404 is retried: a proxy may return it while the gateway behind it restarts."""


class GatewayRejectedError(RequestRejectedError):
    """The gateway rejected the request, and a retry would fail too."""


class GatewayClient:
    """An HTTP client whose calls raise PitchwireError with the gateway's message. Close it."""

    def __init__(self, url: str, token: str | None = None) -> None:
        import httpx

        register_secret(token)
        register_url_secrets(url)
        token = (token or "").strip()
        if not (token.isascii() and token.isprintable()):
            raise InvalidArgumentError(
                "the gateway's token must consist of printable ASCII characters"
            )
        headers = {"authorization": f"Bearer {token}"} if token else {}
        self._url = url.rstrip("/")
        self._http = httpx.Client(headers=headers, timeout=httpx.Timeout(150, connect=5))

    def post(self, lines: Iterable[bytes]) -> Receipt:
        """Post newline-terminated record `lines`, and return the combined receipt.

        A rejection's `line` is its line number within all of `lines`.
        """
        receipt = Receipt()
        for start_index, request_lines in _split_requests(lines):
            with self._open_request(
                "POST", "/api/records", content=b"".join(request_lines)
            ) as response:
                request_receipt = msgspec.json.decode(response.read(), type=Receipt)
            request_receipt.rejected = [
                msgspec.structs.replace(
                    rejection, line=rejection.line and rejection.line + start_index
                )
                for rejection in request_receipt.rejected
            ]
            receipt += request_receipt
        return receipt

    def list_competitions(self) -> list[dict[str, Any]]:
        """Return a summary of each competition in the gateway's store."""
        with self._open_request("GET", "/api/store") as response:
            return msgspec.json.decode(response.read(), type=list[dict[str, Any]])

    def export(
        self, competitions: Iterable[str], verifier: ExportVerifier | None = None
    ) -> Iterator[bytes]:
        """Yield the bytes of an export of `competitions`, or of all if it is empty.

        Pass a `verifier` to read its counts and warnings afterwards.

        Raises:
            PitchwireError: If the request fails, or the export is incomplete.
        """
        verifier = verifier or ExportVerifier()
        params = {"competition": list(competitions)}
        with self._open_request("GET", "/api/store/export", params=params) as response:
            for data in response.iter_bytes():
                yield data
                verifier.add_bytes(data)
        verifier.finish()

    def drop(self, competition: str) -> dict[str, Any]:
        """Delete `competition` from the store, and return the gateway's response."""
        params = {"competition": competition, "confirm": competition}
        with self._open_request("POST", "/api/store/drop", params=params) as response:
            return msgspec.json.decode(response.read(), type=dict[str, Any])

    def close(self) -> None:
        """Close the HTTP connections."""
        self._http.close()

    @contextmanager
    def _open_request(self, method: str, path: str, **options: Any) -> Iterator[Any]:
        import httpx

        url = self._url + path
        try:
            with self._http.stream(method, url, **options) as response:
                # A 422 response holds a normal receipt, in which every record is rejected.
                if (status := response.status_code) not in (200, 422):
                    error = (
                        GatewayRejectedError
                        if status in _NON_RETRYABLE_STATUSES
                        else ServiceUnavailableError
                    )
                    raise error(f"{url}: {status} {_parse_error_message(response.read())}")
                yield response
        except (httpx.HTTPError, httpx.InvalidURL, msgspec.MsgspecError) as error:
            raise ServiceUnavailableError(f"{url}: {error}") from None


def describe_rejections(receipt: Receipt) -> Iterator[str]:
    """Yield a line for each reason why `receipt` rejected or superseded records.

    Each line identifies the first such record.
    """
    for verdict, rejections in (("refused", receipt.rejected), ("outranked", receipt.outranked)):
        counts = Counter(rejection.reason for rejection in rejections)
        first_by_reason = {rejection.reason: rejection for rejection in reversed(rejections)}
        for reason, count in counts.most_common(_MAX_REPORTED_REASONS):
            first = first_by_reason[reason]
            location = f"line {first.line}" if first.line else first.excerpt[:120]
            yield f"{count} {verdict}: {reason} ({location})"
        if remaining_count := sum(
            count for _, count in counts.most_common()[_MAX_REPORTED_REASONS:]
        ):
            yield f"{remaining_count} more {verdict}"


def _parse_error_message(body: bytes) -> str:
    try:
        return msgspec.json.decode(body, type=dict[str, str])["error"]
    except (msgspec.MsgspecError, KeyError):
        return body[:200].decode(errors="replace")


def _split_requests(lines: Iterable[bytes]) -> Iterator[tuple[int, list[bytes]]]:
    """Yield the lines of each request that has content, after the number of preceding lines."""
    request_lines: list[bytes] = []
    size = 0
    start_index = 0
    for index, line in enumerate(lines):
        if size + len(line) > _MAX_REQUEST_BYTES or len(request_lines) == MAX_MESSAGE_LINES:
            if any(map(bytes.strip, request_lines)):
                yield start_index, request_lines
            request_lines = []
            size = 0
            start_index = index
        # A blank line in place of a marker keeps the line numbers of rejections right.
        request_lines.append(b"\n" if is_export_marker(line) else line)
        size += len(line)
    if any(map(bytes.strip, request_lines)):
        yield start_index, request_lines
