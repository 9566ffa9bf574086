"""Parses Betfair's exchange stream into market changes, and tracks the stream's status."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Annotated

import msgspec
from msgspec import Meta, Raw, Struct

from pitchwire.producers.readers.betfair.exchange_market import (
    BetfairMarket,
    MarketDefinition,
    MarketUpdate,
    RunnerChange,
)
from pitchwire.records import Fixture, MatchRecord

COMPETITION = "betfair"
"""The stream names no league."""
NO_MARKET = "the stream holds no football Match Odds market"

_NO_DEFINITION = (
    "cannot read the prices of a market with no definition; subscribe with "
    "EX_MARKET_DEF in `fields`, and record the stream from its initial image"
)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DELAYED_STATUS = 503
_SLOW_CONFLATION_MS = 60_000

SkipCallback = Callable[[str], None]
"""Receives the reason why part of a line was skipped."""


class _MarketChange(Struct, rename="camel"):
    id: str
    img: bool | None = False
    market_definition: MarketDefinition | None = None
    # Most of a stream is the prices of other markets, which are never decoded.
    rc: Raw = Raw(b"null")


class _Message(Struct, rename="camel"):
    op: str
    pt: Annotated[int, Meta(ge=0, le=7 * 10**12)] = 0
    """Milliseconds since 1970, up to a year that a record can hold."""
    mc: list[_MarketChange] | None = None
    status: int | None = None
    conflate_ms: int | None = None
    status_code: str | None = None
    error_code: str | None = None
    error_message: str | None = None
    connection_closed: bool | None = None


_decode_message = msgspec.json.Decoder(_Message, strict=False).decode
_decode_runners = msgspec.json.Decoder(list[RunnerChange] | None, strict=False).decode


class MarketStream:
    """Converts a stream's lines to records, for football's Match Odds markets only.

    `warn` is called immediately for problems with the stream itself.
    """

    def __init__(self, warn: Callable[[str], None]) -> None:
        self.warn = warn
        self.failure: str | None = None
        """The last failure that Betfair reported, unless changes have arrived since."""
        self._error_code = ""
        self._is_delayed = self._has_warned_undefined = False
        self._published_at = _EPOCH
        self._defined_ids: set[str] = set()
        self._markets: dict[str, BetfairMarket] = {}
        self._by_match: defaultdict[str, list[BetfairMarket]] = defaultdict(list)
        self._announced: dict[str, Fixture] = {}

    def get_error(self) -> str | None:
        """Return why prices are not current, without Betfair's message, which may quote a key."""
        if self.failure:
            return f"FAILURE {self._error_code}".rstrip()
        return "the data is delayed (status 503)" if self._is_delayed else None

    def parse_line(self, line: bytes | str, skip: SkipCallback) -> list[MatchRecord]:
        """Return the records in the next `line`, each match's from its most quoted market so far.

        A fixture precedes its quotes, and is repeated as a revision if its kick-off moves.
        """
        records: list[MatchRecord] = []
        for market, update in self.iter_updates(line, skip):
            fixture = market.fixture
            if market is self._get_primary_market(fixture.match):
                if self._announced.get(fixture.match) != fixture:
                    self._announced[fixture.match] = fixture
                    revision = market.definition.version
                    records.append(msgspec.structs.replace(fixture, revision=revision))
                records += update.records
                if update.error:
                    skip(update.error)
        return records

    def iter_updates(
        self, line: bytes | str, skip: SkipCallback
    ) -> Iterator[tuple[BetfairMarket, MarketUpdate]]:
        """Yield each market that the next `line` changes, with its update. Errors go to `skip`."""
        try:
            message = _decode_message(line)
        except (ValueError, RecursionError) as error:
            if line.strip():
                skip(f"not a stream message: {_format_error(error)}")
            return
        at = _EPOCH + timedelta(milliseconds=message.pt)
        self._published_at = max(self._published_at, at)
        if self._update_status(message):
            yield from (
                (tracked, tracked.handle_interruption(self._published_at))
                for tracked in self._markets.values()
            )
        for change in message.mc or ():
            try:
                if market := self._resolve_market(change, at):
                    runners = _decode_runners(change.rc) or []
                    image = bool(change.img)
                    definition = change.market_definition
                    yield market, market.apply(image, definition, runners, self._is_delayed)
                elif change.id not in self._defined_ids:
                    self._skip_undefined(skip)
            except ValueError as error:
                skip(f"a market's change is malformed: {_format_error(error)}")

    def list_primary_markets(self) -> list[BetfairMarket]:
        """Return the most quoted market of each match."""
        return [self._get_primary_market(match) for match in self._by_match]

    def _update_status(self, message: _Message) -> bool:
        """Update the stream's status, and return whether its prices have just become stale."""
        if message.status_code == "FAILURE":
            cause = ": ".join(filter(None, [message.error_code, message.error_message]))
            cause = " ".join(cause.split()) or "no cause"
            self.failure = f"Betfair reports a failure: {cause}"[:300]
            self._error_code = message.error_code or ""
            self.warn(self.failure)
            return message.connection_closed is not False
        if message.op != "mcm":
            return False
        if (message.conflate_ms or 0) >= _SLOW_CONFLATION_MS:
            self.warn("Betfair sends changes a minute or more apart, as it does to a delayed key")
        was_delayed = self._is_delayed
        self._is_delayed = message.status == _DELAYED_STATUS
        self.failure = None
        if self._is_delayed and not was_delayed:
            self.warn("Betfair's data is delayed (status 503); quotes are suspended")
        elif was_delayed and not self._is_delayed:
            self.warn("Betfair's data is up to date again")
        return self._is_delayed and not was_delayed

    def _skip_undefined(self, skip: SkipCallback) -> None:
        skip("a change to a market with no definition")
        if not self._has_warned_undefined:
            self._has_warned_undefined = True
            self.warn(_NO_DEFINITION)

    def _get_primary_market(self, match: str) -> BetfairMarket:
        return max(self._by_match[match], key=lambda market: market.quote_count)

    def _resolve_market(self, change: _MarketChange, at: datetime) -> BetfairMarket | None:
        market = self._markets.get(change.id)
        definition = change.market_definition
        if definition:
            self._defined_ids.add(change.id)
        if market is None and definition and definition.is_football_result:
            market = self._markets[change.id] = BetfairMarket(definition, COMPETITION, at)
            self._by_match[market.fixture.match].append(market)
        # Betfair's archives hold each market twice: in its own file, and in its event's.
        if market is None or at < market.updated_at:
            return None
        market.updated_at = at
        return market


def _format_error(error: Exception) -> str:
    """Return the message without its position, so that identical errors are counted together."""
    return re.sub(r" \(byte \d+\)|\[\d+\]", "", str(error))
