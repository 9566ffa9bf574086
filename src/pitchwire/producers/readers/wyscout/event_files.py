"""Wyscout's event files: one for each match, or one for a whole season."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Generic, NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from pitchwire.errors import InvalidInputError, PitchwireError
from pitchwire.name_normalization import normalize_name
from pitchwire.producers.readers import files
from pitchwire.producers.readers.event_data import Id, OptionalName
from pitchwire.producers.readers.lineup_records import build_squad_member
from pitchwire.producers.readers.wyscout.events import LegacyWyscoutEvent, WyscoutEvent
from pitchwire.producers.readers.wyscout.match_lists import WyscoutV2Match, decode_name_escapes
from pitchwire.records import SquadMember

CHUNK_BYTES = 2 * 2**20

_E = TypeVar("_E", bound=WyscoutEvent)


class _Role(Struct, frozen=True, gc=False):
    name: OptionalName = None


class TeamOrPlayer(Struct, frozen=True, gc=False, rename="camel"):
    """An entry of a list of teams or players."""

    wy_id: Id
    name: OptionalName = None
    short_name: OptionalName = None
    first_name: OptionalName = None
    last_name: OptionalName = None
    role: _Role | None = None


class _TeamEntry(Struct, gc=False):
    team: TeamOrPlayer | None = None


class _PlayerEntry(Struct, gc=False):
    player: TeamOrPlayer | None = None


class WyscoutMatchFile(Struct, Generic[_E], gc=False):
    """One match's events, with its teams and squads where the file has them."""

    events: list[_E]
    match: WyscoutV2Match | None = None
    teams: dict[str, _TeamEntry] = {}
    players: dict[str, list[_PlayerEntry | None]] = {}

    def map_team_names(self) -> dict[int, str]:
        """Return the file's team names by id."""
        return map_names_by_id([entry.team for entry in self.teams.values() if entry.team])

    def build_members(self) -> dict[int, SquadMember]:
        """Return the file's players by id."""
        entries = [entry for squad in self.players.values() for entry in squad if entry]
        return map_members_by_id([entry.player for entry in entries if entry.player])


class EventSource(NamedTuple):
    """The location and the loader of a match's events."""

    path: Path
    read: Callable[[], WyscoutMatchFile[WyscoutEvent]]


def map_names_by_id(entries: list[TeamOrPlayer]) -> dict[int, str]:
    """Return the normalized name of each of `entries` by id."""
    return {
        entry.wy_id: normalize_name(decode_name_escapes(name)) or name
        for entry in entries
        if (name := entry.short_name or entry.name)
    }


def map_members_by_id(players: list[TeamOrPlayer]) -> dict[int, SquadMember]:
    """Return `players` as squad members by id."""
    return {player.wy_id: _build_member(player) for player in players if player.wy_id}


@lru_cache(maxsize=2**12)  # Each match's file lists its players again.
def _build_member(player: TeamOrPlayer) -> SquadMember:
    name = player.short_name or player.name
    full_name = f"{player.first_name or ''} {player.last_name or ''}"
    position = player.role.name if player.role else None
    return build_squad_member(
        decode_name_escapes(name or ""),
        str(player.wy_id),
        decode_name_escapes(full_name),
        position=position,
    )


def extend_head_to_event(path: Path, head: bytes) -> bytes:
    """Return `head`, with the first event of `path` added if squads precede the events."""
    if b'"eventSec"' in head or b'"wyId"' not in head or not head.lstrip().startswith(b"{"):
        return head
    with suppress(PitchwireError), files.opened(path) as file:
        text = files.as_utf8(file.read(CHUNK_BYTES))
        if (offset := text.find(b'"eventSec"')) >= 0:
            return head[:100] + text[max(offset - 2000, 0) : offset + 2000]
    return head


def index_event_file(path: Path, head: bytes) -> dict[int, EventSource]:
    """Return the event source of each match in `path`, by id.

    Raises InvalidInputError if the file is invalid.
    """
    is_legacy = b'"subEventId"' not in head
    if head.lstrip().startswith(b"["):
        return _split_by_match(path, LegacyWyscoutEvent if is_legacy else WyscoutEvent)
    id_match = re.search(rb'"matchId"\s*:\s*"?(\d{1,18})', head)
    if not id_match:
        raise InvalidInputError(f"{path}: the first event has no matchId")
    file_type: type = (
        WyscoutMatchFile[LegacyWyscoutEvent] if is_legacy else WyscoutMatchFile[WyscoutEvent]
    )
    return {int(id_match[1]): EventSource(path, partial(files.load_json, path, file_type))}


def _split_by_match(path: Path, event_type: type[WyscoutEvent]) -> dict[int, EventSource]:
    """Split a season's events into a temporary file for each match, a chunk at a time."""
    directory = TemporaryDirectory(prefix="pitchwire-")
    sources = {}
    with files.opened(path) as file:
        for events in _iter_event_chunks(file, event_type):
            by_match = defaultdict(list)
            for event in events:
                by_match[event.match_id].append(event)
            for match, match_events in by_match.items():
                with Path(directory.name, str(match)).open("ab") as part:
                    part.write(msgspec.json.Encoder().encode_lines(match_events))
                sources[match] = EventSource(
                    path, partial(_read_part, directory, match, event_type)
                )
    return sources


def _read_part(
    directory: TemporaryDirectory[str], match: int, event_type: type[WyscoutEvent]
) -> WyscoutMatchFile[WyscoutEvent]:
    # Each loader references the directory, which is removed with the last reference.
    events = msgspec.json.Decoder(event_type).decode_lines(
        Path(directory.name, str(match)).read_bytes()
    )
    return WyscoutMatchFile(events)


def _iter_event_chunks(
    file: IO[bytes], event_type: type[WyscoutEvent]
) -> Iterator[list[WyscoutEvent]]:
    decode = msgspec.json.Decoder(list[event_type], strict=False).decode  # type: ignore[valid-type]
    buffer = file.read(CHUNK_BYTES).partition(b"[")[2]
    event_count = 0
    try:
        while len(buffer) < files.MAX_FILE_BYTES and (chunk := file.read(CHUNK_BYTES)):
            split_offset = _find_last_event_start(buffer)
            events = decode(b"[%b]" % buffer[:split_offset].rstrip().removesuffix(b","))
            buffer = buffer[split_offset:] + chunk
            event_count += len(events)
            yield events
        yield decode(b"[" + buffer)
    except msgspec.DecodeError as error:
        raise ValueError(f"{error}, counting from event {event_count}") from error


def _find_last_event_start(text: bytes) -> int:
    """Return the offset of the last top-level object. No string in an event holds a brace.

    >>> _find_last_event_start(b'{"tags": [{}]}, {"tags": [{}, {')
    16
    """
    depth = text.count(b"{") - text.count(b"}")
    end = len(text)
    while (start := text.rfind(b"{", 0, end)) > 0:
        depth += text.count(b"}", start, end) - 1
        end = start
        if depth == 0:
            return start
    return 0
