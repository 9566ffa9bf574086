"""The incremental read with which a feed compares its records against the store's."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Annotated

from msgspec import Meta, Struct

from pitchwire.records import WHOLE_SEASON, Record
from pitchwire.stages import Name
from pitchwire.state.store import Chunk, Store

MAX_MATCHES = 25
"""The number of matches in one request."""


class Cursor(Struct, frozen=True):
    """A position in one match's log of chunks. The default is the start of any log."""

    chunk_count: Annotated[int, Meta(ge=0, le=2**40)] = 0
    last_written_at: float = 0.0
    """The timestamp of the last chunk read. It differs if the log was replaced."""


class SyncRequest(Struct):
    """Requests the records that were stored after each match's cursor."""

    competition: Name
    cursors: Annotated[dict[str, Cursor], Meta(max_length=MAX_MATCHES)] = {}


class MatchRecords(Struct):
    """One match's records after a cursor, in the order of storage."""

    cursor: Cursor
    records: list[Record]
    is_reset: bool = False
    """The request's cursor was invalid, so `records` is the whole log."""


class SyncResponse(Struct):
    """The stored state of one competition."""

    match_ids: list[str]
    """Every stored match, requested or not."""
    dropped_at: float | None
    """The Unix time of the competition's latest drop, if any."""
    matches: dict[str, MatchRecords]


def read_after_cursor(
    read_chunks: Callable[[int], Sequence[Chunk]], cursor: Cursor
) -> MatchRecords:
    """Return the records after `cursor`, or all of them if the log has been replaced.

    `read_chunks` returns a match's chunks from the given index onwards.
    """
    start_index = cursor.chunk_count
    chunks = read_chunks(max(start_index - 1, 0))
    if start_index:
        if not chunks or chunks[0].at != cursor.last_written_at:
            complete = read_after_cursor(read_chunks, Cursor())
            return MatchRecords(complete.cursor, complete.records, is_reset=True)
        chunks = chunks[1:]
    if chunks:
        cursor = Cursor(start_index + len(chunks), chunks[-1].at)
    return MatchRecords(cursor, [record for chunk in chunks for record in chunk.records])


def read_store(store: Store, competition: str, cursors: Mapping[str, Cursor]) -> SyncResponse:
    """Return what `store` holds of `competition` after each match's cursor."""
    matches = {
        match: read_after_cursor(partial(store.read_chunks, competition, match), cursor)
        for match, cursor in cursors.items()
    }
    match_ids = list(store.list_matches(competition))
    # Read last, so that a concurrent drop is never mistaken for data loss.
    changes = store.read_changes(competition)
    drop_times = (change.at for change in changes if change.match == WHOLE_SEASON)
    return SyncResponse(match_ids, max(drop_times, default=None), matches)
