"""A reader for each format, and the helpers that they share.

A reader is a module with the two functions of `Reader`, named by an entry point of the group
`pitchwire.readers`. Ours are in pyproject.toml; an installed package adds its own the same way.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from pitchwire.producers.listing import Listing, Notes
from pitchwire.producers.options import Options
from pitchwire.records import SeasonRecord


class Reader(Protocol):
    """Reads one format. It is imported only when a file is offered to it."""

    def claims(self, path: Path, head: bytes, options: Options) -> bool:
        """Return whether `path` is in this format. `head` is its start, from `files.read_head`."""

    def read(
        self, paths: list[Path], options: Options, notes: Notes
    ) -> Iterable[Listing | SeasonRecord]:
        """Read all the claimed `paths` together, since one file may describe the others."""
