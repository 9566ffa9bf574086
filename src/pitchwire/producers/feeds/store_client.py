"""A feed's client for reading back the stored records and reporting the feed's status."""

from collections.abc import Mapping
from typing import Protocol, TypeVar

import httpx
import msgspec

from pitchwire.errors import ServiceUnavailableError
from pitchwire.state.feed_status import FeedStatus
from pitchwire.state.sync import Cursor, SyncRequest, SyncResponse

T = TypeVar("T")


class StoreClient(Protocol):
    """Each runner has an implementation. A call raises PitchwireError if it fails."""

    def read_records(self, competition: str, cursors: Mapping[str, Cursor]) -> SyncResponse:
        """Return the records of `competition` that were stored after each match's cursor."""

    def report_status(self, status: FeedStatus) -> None:
        """Deliver `status` to the Status page."""

    def close(self) -> None: ...


class GatewayStoreClient:
    """The `StoreClient` for the gateway at `url`, whose write token is `token`."""

    def __init__(self, url: str, token: str | None = None) -> None:
        self._url = url.rstrip("/")
        self._headers = {"authorization": f"Bearer {token}"} if token else {}
        self._http = httpx.Client(timeout=httpx.Timeout(30, connect=5))

    def read_records(self, competition: str, cursors: Mapping[str, Cursor]) -> SyncResponse:
        return self._post("/api/feeds/sync", SyncRequest(competition, dict(cursors)), SyncResponse)

    def report_status(self, status: FeedStatus) -> None:
        self._post("/api/feeds/status", status, FeedStatus)

    def close(self) -> None:
        self._http.close()

    def _post(self, path: str, body: object, response_type: type[T]) -> T:
        try:
            content = msgspec.json.encode(body)
            response = self._http.post(self._url + path, content=content, headers=self._headers)
            if response.status_code != httpx.codes.OK:
                raise ServiceUnavailableError(f"POST {path}: HTTP {response.status_code}")
            return msgspec.json.decode(response.content, type=response_type)
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            # The error's text may quote the URL or the token.
            raise ServiceUnavailableError(f"POST {path}: {type(error).__name__}") from None
