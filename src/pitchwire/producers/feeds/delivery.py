"""Retries with backoff, with which a feed survives an outage."""

from collections.abc import Callable, Sequence

from tenacity import RetryCallState, Retrying, retry_if_exception, wait_exponential, wait_random

from pitchwire.errors import PitchwireError
from pitchwire.producers.gateway_client import GatewayRejectedError
from pitchwire.producers.sink import Sink
from pitchwire.records import Record

Warn = Callable[[str], None]

BACKOFF = wait_exponential(multiplier=0.5, max=30) + wait_random(0, 0.5)
"""The delay between attempts, in seconds: exponential, with jitter."""


def get_attempt_error(state: RetryCallState) -> BaseException | None:
    """Return the exception that the last attempt of `state` raised, if any."""
    return state.outcome.exception() if state.outcome else None


def describe_retry(state: RetryCallState) -> str:
    """Return a warning with the error of the last attempt of `state` and the delay after it."""
    return f"{get_attempt_error(state)}; retrying in {state.upcoming_sleep:.1f} s"


class RetryingSink(Sink):
    """Retries through a sink's outages, once a first send has verified its address."""

    def __init__(self, sink: Sink, warn: Warn) -> None:
        self._sink = sink
        self._warn = warn
        self.is_verified = False
        """A request to the destination has succeeded, so a later failure is an outage."""

    def send(self, records: Sequence[Record]) -> None:
        """Send `records` with backoff. Raises PitchwireError if rejected, or not yet verified."""
        if not records:
            return
        retrying = Retrying(
            retry=retry_if_exception(self._is_outage),
            wait=BACKOFF,
            before_sleep=lambda state: self._warn(describe_retry(state)),
        )
        retrying(self._sink.send, records)
        self.is_verified = True

    def _is_outage(self, error: BaseException) -> bool:
        is_transient = isinstance(error, PitchwireError) and not isinstance(
            error, GatewayRejectedError
        )
        return is_transient and self.is_verified

    def close(self) -> None:
        self._sink.close()
