"""Requests to The Odds API v4: retries, the quota, and a key that appears in no message."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from math import isfinite
from time import sleep
from urllib.parse import quote, quote_plus

import httpx
import msgspec
from tenacity import RetryCallState, Retrying, retry_if_exception

from pitchwire.errors import RequestRejectedError
from pitchwire.producers.feeds.delivery import BACKOFF, Warn, describe_retry, get_attempt_error
from pitchwire.producers.readers.dates import check_years
from pitchwire.producers.readers.odds_api import OddsEvent

URL = "https://api.the-odds-api.com"

_MAX_INITIAL_ATTEMPTS = 3


class _ErrorResponse(msgspec.Struct):
    message: str = ""
    error_code: str = ""


class _RequestError(Exception):
    """A failed request, which may be retried after `wait` seconds unless that is None."""

    def __init__(self, cause: str, wait: float | None = 0, detail: str = "") -> None:
        """`cause` is shown on the Status page. `detail`, which may quote a URL, is only logged."""
        super().__init__(f"{cause}: {detail}" if detail else cause)
        self.cause = cause
        self.wait = wait


def _is_retryable(error: BaseException) -> bool:
    return isinstance(error, _RequestError) and error.wait is not None


def _compute_retry_delay(state: RetryCallState) -> float:
    """Return the backoff delay, or the server's `Retry-After` if that is longer."""
    error = get_attempt_error(state)
    retry_after = error.wait if isinstance(error, _RequestError) else None
    return max(BACKOFF(state), retry_after or 0)


@dataclass
class OddsApiClient:
    """One sport's odds, events and scores."""

    sport: str
    key: str = field(repr=False)
    warn: Warn
    regions: str = "uk"
    reserve: int = 0
    """Credits to leave unspent."""
    url: str = URL
    wait: Callable[[float], None] = sleep
    clock: Callable[[], datetime] = lambda: datetime.now(UTC)
    set_error: Callable[[str | None], None] = lambda error: None
    """Receives the cause while any endpoint is failing, and None once all of them work."""

    def __post_init__(self) -> None:
        # The key is part of the address, which httpx would log.
        logging.getLogger("httpx").setLevel(logging.WARNING)
        self._certificates = httpx.create_ssl_context()
        self._is_verified = False
        self._remaining_credits: float | None = None
        self._odds_cost: float = self.regions.count(",") + 1
        self._skew = timedelta()
        self._errors: dict[str, str] = {}

    def get_server_time(self) -> datetime:
        """Return the current time on the API's clock, which `last_update` is measured on."""
        return self.clock() + self._skew

    def fetch_odds(self, interval: float) -> list[OddsEvent]:
        """Return the events with odds, retrying.

        A malformed response delays by `interval` seconds.

        Raises RequestRejectedError if the failure is permanent.
        """
        query = {"regions": self.regions, "markets": "h2h", "oddsFormat": "decimal"}
        retrying = Retrying(
            retry=retry_if_exception(_is_retryable),
            stop=lambda state: (
                state.attempt_number >= _MAX_INITIAL_ATTEMPTS and not self._is_verified
            ),
            wait=_compute_retry_delay,
            sleep=self.wait,
            before_sleep=lambda state: self.warn(self._format_message(describe_retry(state))),
            reraise=True,
        )
        try:
            events, cost = retrying(self._request, "odds", query, interval)
        except _RequestError as error:
            raise RequestRejectedError(self._format_message(str(error))) from None
        self._odds_cost = cost or self._odds_cost
        return events

    def fetch_events(self) -> list[OddsEvent] | None:
        """Return the live and upcoming matches without odds, or None on failure.

        It costs no credit.
        """
        return self._try_request("events", {})

    def fetch_scores(self, days_from: int) -> list[OddsEvent] | None:
        """Return the matches in play and those completed in the last `days_from` days, 0 to 3.

        It costs one credit, or two if `days_from` is above 0. Returns None if the request fails.
        """
        query = {"daysFrom": str(days_from)} if days_from else {}
        return (
            self._try_request("scores", query) if self._can_afford(2 if days_from else 1) else None
        )

    def check_quota(self) -> None:
        """Raise RequestRejectedError if another request for odds would spend reserved credits."""
        if not self._can_afford(self._odds_cost):
            cause = (
                f"{self._remaining_credits:g} credits are left, a request costs {self._odds_cost:g}"
            )
            self.set_error(f"stopped: {cause}")
            raise RequestRejectedError(
                self._format_message(f"{cause}, and the reserve is {self.reserve}; stopping")
            )

    def _can_afford(self, cost: float) -> bool:
        return self._remaining_credits is None or self._remaining_credits - cost >= self.reserve

    def _try_request(self, endpoint: str, query: dict[str, str]) -> list[OddsEvent] | None:
        """Return None on failure: the odds do not depend on it, and it is soon requested again."""
        try:
            return self._request(endpoint, query, 0)[0]
        except _RequestError as error:
            self.warn(self._format_message(f"the {endpoint} request failed: {error}"))
            return None

    def _request(
        self, endpoint: str, query: dict[str, str], interval: float
    ) -> tuple[list[OddsEvent], float | None]:
        """Return the events and their cost, and update the reported error."""
        try:
            result = self._fetch(endpoint, query, interval)
        except _RequestError as error:
            self._errors[endpoint] = f"/{endpoint}: {self._mask_key(error.cause)}"
            raise
        else:
            self._errors.pop(endpoint, None)
            if endpoint == "odds":  # It replaces `events`, which may not be requested for hours.
                self._errors.pop("events", None)
            return result
        finally:
            self.set_error("; ".join(self._errors.values()) or None)

    def _fetch(
        self, endpoint: str, query: dict[str, str], interval: float
    ) -> tuple[list[OddsEvent], float | None]:
        address = f"{self.url.rstrip('/')}/v4/sports/{quote(self.sport, safe='')}/{endpoint}"
        query = {**query, "apiKey": self.key}
        try:
            response = httpx.get(address, params=query, timeout=20, verify=self._certificates)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise _RequestError(type(error).__name__, detail=str(error)) from None
        if response.status_code != httpx.codes.OK:
            raise self._parse_error(response)
        self._update_from_headers(response.headers)
        try:
            events = msgspec.json.decode(response.content, type=list[OddsEvent], strict=False)
        except (ValueError, RecursionError) as error:
            # The request may have cost a credit, so the next waits the whole interval.
            raise _RequestError(
                f"the response is not a list of {endpoint}", interval, str(error)
            ) from None
        self._is_verified = True
        return events, _parse_numeric_header(response.headers, "x-requests-last")

    def _update_from_headers(self, headers: httpx.Headers) -> None:
        if (remaining := _parse_numeric_header(headers, "x-requests-remaining")) is not None:
            self._remaining_credits = remaining
        with suppress(ValueError, OverflowError):
            server_time = parsedate_to_datetime(headers.get("date", ""))
            check_years(server_time)
            self._skew = server_time.replace(tzinfo=server_time.tzinfo or UTC) - self.clock()

    def _parse_error(self, response: httpx.Response) -> _RequestError:
        body = _ErrorResponse()
        status = response.status_code
        with suppress(ValueError, RecursionError):
            body = msgspec.json.decode(response.content, type=_ErrorResponse)
        cause = f"HTTP {status} {body.error_code}".rstrip()
        if status == httpx.codes.TOO_MANY_REQUESTS and body.error_code != "OUT_OF_USAGE_CREDITS":
            self._is_verified = True
            retry_after = min(_parse_numeric_header(response.headers, "retry-after") or 0, 3600)
            return _RequestError(cause, retry_after, body.message)
        return _RequestError(cause, 0 if response.is_server_error else None, body.message)

    def _format_message(self, cause: str) -> str:
        """Return a user-facing line for `cause`, with the key masked."""
        return self._mask_key(f"The Odds API: {cause}")[:400]

    def _mask_key(self, text: str) -> str:
        return text.replace(self.key, "***").replace(quote_plus(self.key), "***")


def _parse_numeric_header(headers: httpx.Headers, name: str) -> float | None:
    try:
        number = float(headers[name])
    except (KeyError, ValueError):
        return None
    return number if isfinite(number) else None
