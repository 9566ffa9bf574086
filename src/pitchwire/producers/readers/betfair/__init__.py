"""Betfair's exchange stream, recorded or live: `op: mcm` messages, one a line."""

import re
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import IO

from xopen import xopen

from pitchwire.producers.listing import Listing, Notes
from pitchwire.producers.options import Options
from pitchwire.producers.readers import files
from pitchwire.producers.readers.betfair.exchange_market import BetfairMarket, MarketUpdate
from pitchwire.producers.readers.betfair.stream import NO_MARKET, MarketStream, SkipCallback
from pitchwire.records import MatchRecord

MAX_LINE_LENGTH = 32 * 2**20
"""In characters. An image of 200 markets has under one million."""

_MESSAGE = re.compile(
    rb'^[ \t]*\{.*("op"\s*:\s*"(mcm|connection|status)"|"mc"\s*:\s*\[)', re.MULTILINE
)
_MEMBER = re.compile(rb"(BASIC|ADVANCED|PRO)/|\b1\.\d+(\.bz2)?\0")
"""In a historical download, a plan's directory or a market's file."""
_PUBLISHED = re.compile(rb'"pt"\s*:\s*(\d{1,15})')


def claims(path: Path, head: bytes, options: Options) -> bool:
    """Return whether any line of `head` is a stream message, as the first may be truncated."""
    return bool(_MESSAGE.search(head) or (files.is_tar(head) and _MEMBER.search(head)))


def read(paths: list[Path], options: Options, notes: Notes) -> Iterator[Listing]:
    """Yield a listing for each match, reading `paths` as one stream: a recording may be split."""
    stream = MarketStream(partial(notes.warn, paths[0]))
    history: defaultdict[BetfairMarket, list[tuple[MarketUpdate, SkipCallback]]] = defaultdict(list)
    for path in sorted(paths, key=_read_first_publish_time):
        stream.warn = partial(notes.warn, path)
        with notes.capture_failures():
            for location, line in _iter_lines(path):
                skip = partial(notes.skip, path, location)
                for market, update in stream.iter_updates(line, skip):
                    if any(update):
                        history[market].append((update, skip))
    markets = stream.list_primary_markets()
    _warn_of_gaps(markets, paths[0], notes)
    for market in markets:
        yield Listing(market.fixture, _collect_records(history[market]))


def _collect_records(history: list[tuple[MarketUpdate, SkipCallback]]) -> list[MatchRecord]:
    """Return the latest record of each identity. Errors are reported only for these markets."""
    for update, skip in history:
        if update.error:
            skip(update.error)
    return list(
        {record.identity: record for update, _ in history for record in update.records}.values()
    )


def _read_first_publish_time(path: Path) -> int:
    regex_match = _PUBLISHED.search(files.read_head(path))
    return int(regex_match[1]) if regex_match else 0


def _iter_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Yield each line's location and text. A historical download is a tar of compressed streams."""
    if not files.is_tar(files.read_head(path)):
        with files.open_json_lines(path) as text:
            yield from _iter_numbered_lines(text, "line")
        return
    with files.opened(path) as file:
        try:
            with tarfile.open(fileobj=file, mode="r|") as archive:
                for entry in archive:
                    is_hidden = Path(entry.name).name.startswith(".")
                    if entry.isfile() and not is_hidden and (packed := archive.extractfile(entry)):
                        content: IO[bytes] = BytesIO(files.read_all(packed))
                        with xopen(content, "rt", threads=0) as text:
                            yield from _iter_numbered_lines(text, f"{entry.name}, line")
        except tarfile.TarError as error:
            raise ValueError(f"the archive is corrupt: {error}") from error


def _iter_numbered_lines(text: IO[str], unit: str) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(iter(partial(text.readline, MAX_LINE_LENGTH + 1), ""), 1):
        if len(line) > MAX_LINE_LENGTH:
            raise ValueError(f"a line exceeds the limit of {MAX_LINE_LENGTH} characters")
        yield f"{unit} {number}", line


def _warn_of_gaps(markets: list[BetfairMarket], path: Path, notes: Notes) -> None:
    if not markets:
        notes.warn(path, NO_MARKET)
    elif any(market.definition.outcomes[0].name is None for market in markets):
        notes.warn(path, "the stream has no team names; using Betfair's selection ids")
