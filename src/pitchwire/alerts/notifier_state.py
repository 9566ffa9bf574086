"""The notifier's persistent state: what has been notified, and each chat's queue."""

from pathlib import Path

import msgspec
from msgspec import Struct

from pitchwire.atomic_write import write_atomically
from pitchwire.errors import InvalidInputError, UnsupportedVersionError

STATE_VERSION = 2


class NotifiedIncident(Struct):
    """A goal or a red card that must not be notified again."""

    kind: str
    side: str
    elapsed: float
    words: str
    epoch: str
    """The store epoch in which it was last seen. A store being rebuilt withdraws nothing."""
    timed: bool = True
    by_hand: bool = False
    id: str = ""
    player: str | None = None
    player_id: str | None = None


class NotifiedMatch(Struct):
    """A match that was seen in play."""

    ended: float | None = None
    incidents: dict[str, NotifiedIncident] = {}
    alerts: dict[str, int] = {}
    """The number of style alerts of each side."""
    briefed: bool = False


class Notice(Struct):
    """A queued message, with its creation time."""

    at: float
    text: str
    delivered: list[str] = []
    """The hashes of the address's targets that already have it."""


class _Header(Struct):
    version: int


class NotifierState(_Header):
    """The state file's contents. `owed` has a queue of pending notices for each chat."""

    owed: list[list[Notice]]
    matches: dict[str, NotifiedMatch] = {}

    @classmethod
    def load(cls, path: Path) -> "NotifierState":
        """Return the state in `path`.

        Raises InvalidInputError if it is corrupt, or UnsupportedVersionError if it is too new.
        """
        text = path.read_bytes()
        try:
            if (version := msgspec.json.decode(text, type=_Header).version) > STATE_VERSION:
                raise UnsupportedVersionError(
                    f"{path}: unsupported state version {version}; upgrade pitchwire"
                )
            state = msgspec.json.decode(text, type=cls)
        except (msgspec.MsgspecError, UnicodeError) as error:
            raise InvalidInputError(
                f"{path}: corrupt state file ({error}); delete it to reset the state"
            ) from None
        if version == 1:
            state._migrate_from_version_1()
        return state

    def _migrate_from_version_1(self) -> None:
        """Version 1 stored an incident's id only in its key, "{kind} {side} {id}"."""
        for match in self.matches.values():
            for key, incident in match.incidents.items():
                incident.id = key.removeprefix(f"{incident.kind} {incident.side} ")
        self.version = 2

    def save(self, path: Path) -> None:
        """Write the state to `path` atomically."""
        with write_atomically(path) as file:
            file.write(msgspec.json.encode(self))
