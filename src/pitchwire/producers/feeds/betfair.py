"""Betfair's exchange stream, from a file that may be growing or from a pipe."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from io import BufferedIOBase
from pathlib import Path
from typing import cast

from pitchwire.errors import InvalidInputError
from pitchwire.producers.feeds.delivery import Warn
from pitchwire.producers.listing import Notes
from pitchwire.producers.readers import files
from pitchwire.producers.readers.betfair import MAX_LINE_LENGTH
from pitchwire.producers.readers.betfair.stream import NO_MARKET, MarketStream
from pitchwire.records import MatchRecord

STANDARD_INPUT = Path("-")
_CHUNK_BYTES = 2**20


def read_chunks(path: Path, follow: bool) -> Iterator[bytes]:
    """Yield the bytes of `path` unbuffered, so that live lines are not delayed.

    If `follow`, tail the file indefinitely.
    """
    if path == STANDARD_INPUT:
        yield from _read_available(sys.stdin.buffer)
        return
    with files.opened(path) as file:
        yield from _read_available(file)
        while follow:
            time.sleep(0.05)
            if path.stat().st_size < file.tell() and path == files.strip_compression_suffix(path):
                file.seek(0)  # The recorder truncated the file.
                yield b"\n"
            yield from _read_available(file)


def parse_batches(
    source: Iterable[bytes],
    path: Path,
    notes: Notes,
    warn: Warn,
    set_error: Callable[[str | None], None] = lambda error: None,
) -> Iterator[list[MatchRecord]]:
    """Yield the records in the complete lines of each chunk of `source`.

    After each chunk, `set_error` receives the stream's error, or None if it has none. Raises
    InvalidInputError if the stream ends in a failure, or has no market.
    """
    line_number = 0
    stream = MarketStream(lambda line: warn(f"{path}: {line}"))

    def skip_line(cause: str) -> None:
        notes.skip(path, f"line {line_number}", cause)

    for lines in _split_complete_lines(source, path):
        records = []
        for line in lines:
            line_number += 1
            records += stream.parse_line(line.removeprefix(b"\xef\xbb\xbf"), skip_line)
        set_error(stream.get_error())
        yield records
    if stream.failure:
        raise InvalidInputError(f"{path}: the stream ended after {stream.failure}")
    if not stream.list_primary_markets():
        raise InvalidInputError(f"{path}: {NO_MARKET}")


def _read_available(file: object) -> Iterator[bytes]:
    return iter(partial(cast(BufferedIOBase, file).read1, _CHUNK_BYTES), b"")


def _split_complete_lines(source: Iterable[bytes], path: Path) -> Iterator[list[bytes]]:
    partial_line = b""
    for chunk in source:
        *lines, partial_line = (partial_line + chunk).split(b"\n")
        if len(partial_line) > MAX_LINE_LENGTH:
            raise InvalidInputError(f"{path}: a line exceeds the limit of {MAX_LINE_LENGTH} bytes")
        yield lines
    yield [partial_line]
