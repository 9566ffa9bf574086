"""The file in which `feed odds-api` keeps the matches whose results it has yet to send."""

from pathlib import Path
from typing import Literal

import msgspec

from pitchwire.atomic_write import write_atomically
from pitchwire.producers.feeds.odds_api import TrackedMatch
from pitchwire.producers.readers import files


class _State(msgspec.Struct):
    format: Literal["pitchwire-odds-api-1"]
    matches: list[TrackedMatch]


class PendingResults:
    """The state file at `path`. The API unlists a finished match, so a restart depends on it."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def exists(self) -> bool:
        """Return whether an earlier run has saved its matches."""
        return self._path.exists()

    def load(self) -> list[TrackedMatch]:
        """Return the saved matches. Raises PitchwireError for a corrupt or newer file."""
        return files.load_json(self._path, _State).matches if self.exists() else []

    def save(self, matches: list[TrackedMatch]) -> None:
        """Replace the saved matches with `matches`."""
        with write_atomically(self._path) as file:
            file.write(msgspec.json.encode(_State("pitchwire-odds-api-1", matches)))
