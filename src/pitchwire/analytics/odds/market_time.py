"""The current time in a market. The engine has no clock, and any bookmaker's may be wrong."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime, timedelta
from operator import attrgetter
from typing import NamedTuple

from pitchwire.football.quotes import LATEST, BookmakerQuotes, MatchQuotes
from pitchwire.records import Odds

_MAX_GAP = timedelta(minutes=23)
"""Longer than half-time, and shorter than any time zone error."""
_get_time = attrgetter("at")


class MarketTime(NamedTuple):
    """The instant that quotes are aged against, and the latest timestamp that is accepted."""

    now: datetime
    horizon: datetime = LATEST
    """A record after it is dated ahead."""
    shifted: frozenset[str] = frozenset()
    """The bookmakers whose clocks are wrong, so that their earlier records are misdated too."""


def estimate_market_time(
    quotes: MatchQuotes, kickoff: datetime, clock: datetime | None, stale_after: timedelta
) -> MarketTime:
    """Return the time that the match's records prove to have come.

    `clock` is the instant that the match clock has reached. A bookmaker proves only the time that
    it has spent quoting, so a jump in its timestamps proves nothing, however many make it. Later
    records are accepted only if no other record is current at the proven time.
    """
    latest = {
        name: last.at
        for name, book in quotes.books.items()
        if book.inplay and (last := book.find_latest_quote())
    }
    if not latest:
        return MarketTime(clock or LATEST)
    now = clock or min(latest.values())
    if max(latest.values()) > now + stale_after:
        proven = [
            _compute_proven_time(quotes.books[name].inplay, quotes, kickoff, stale_after)
            for name in latest
        ]
        now = max([*proven, clock] if clock else proven)
        ahead = [at for at in latest.values() if at > now + stale_after]
        if ahead and not _is_confirmed(now, latest, quotes, clock, stale_after):
            now = min(ahead)
    accepted = sorted(at for at in latest.values() if at <= now + stale_after)
    # The latest bookmaker alone does not age the others, until it leads by `stale_after`.
    others = [*accepted[:-1], *([clock] if clock else [])]
    is_close = others and accepted and accepted[-1] <= max(others) + stale_after
    now = max(others) if is_close else max([now, *accepted])
    horizon = now + stale_after
    shifted = (name for name, at in latest.items() if at > horizon + _MAX_GAP)
    return MarketTime(
        now,
        horizon,
        frozenset(name for name in shifted if _is_shifted(quotes.books[name], horizon)),
    )


def _compute_proven_time(
    inplay: Sequence[Odds], quotes: MatchQuotes, kickoff: datetime, stale_after: timedelta
) -> datetime:
    """Return the time of the last of one bookmaker's `inplay` quotes, less its unproven gaps."""
    unproven = timedelta()
    if inplay[0].at - quotes.first_in_play > _MAX_GAP:
        unproven += inplay[0].at - min(kickoff, quotes.first_in_play)
    index = 0
    while index < len(inplay) - 1:
        next_index = bisect_right(inplay, inplay[index].at + _MAX_GAP, key=_get_time) - 1
        if next_index == index:
            next_index += 1
            unproven += inplay[next_index].at - inplay[index].at
        index = next_index
    # A shorter gap is proven once the bookmaker has gone on quoting for `stale_after`.
    index = bisect_right(inplay, inplay[-1].at - stale_after, key=_get_time)
    gap = inplay[min(index, len(inplay) - 1)].at - (
        inplay[index - 1].at if index else quotes.first_in_play
    )
    if stale_after < gap <= _MAX_GAP:
        unproven += gap
    return inplay[-1].at - unproven


def _is_confirmed(
    now: datetime,
    latest: dict[str, datetime],
    quotes: MatchQuotes,
    clock: datetime | None,
    stale_after: timedelta,
) -> bool:
    """Return whether the records at `now` outweigh those after it. `latest` is by bookmaker."""
    horizon = now + stale_after
    current_count = sum(now - stale_after <= at <= horizon for at in latest.values())
    ahead = {name: at for name, at in latest.items() if at > horizon}
    if clock and clock >= now - stale_after:
        books = (quotes.books[name] for name in ahead)
        previous = (
            book.find_latest_quote(horizon) for book in books if not _is_shifted(book, horizon)
        )
        return current_count > 0 or any(
            quote and quote.at >= now - stale_after for quote in previous
        )
    # With no clock, a short gap may be the other bookmakers' outage, so the majority decides.
    is_short_gap = min(ahead.values()) <= now + _MAX_GAP
    return current_count > (len(ahead) if is_short_gap else 0)


def _is_shifted(book: BookmakerQuotes, horizon: datetime) -> bool:
    """Return whether `book` has a long run of quotes after `horizon`, not a few misdated ones."""
    first = bisect_right(book.inplay, horizon, key=_get_time)
    run = book.inplay[first : first + 2]
    is_run = len(run) == 2 and run[1].at - run[0].at <= _MAX_GAP
    return is_run and book.inplay[-1].at - run[0].at > _MAX_GAP
