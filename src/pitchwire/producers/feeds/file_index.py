"""Identifies what a file delivers, so that a renamed version is recognised as its successor."""

import re
from collections.abc import Hashable
from pathlib import Path
from typing import NamedTuple

from pitchwire.errors import PitchwireError
from pitchwire.producers.pool import Options, Pool

_VERSION_PATTERN = re.compile(r"\d+|live|final", re.IGNORECASE)


class FileIndex(NamedTuple):
    """The contents of one file, read in isolation."""

    match_ids: frozenset[str]
    """Empty for a file that is readable only with others, such as a list of players."""
    keys: frozenset[Hashable]
    """Two files that share a key are versions of one delivery."""


def index_file(path: Path, options: Options | None) -> FileIndex:
    """Return the index of the file at `path`, read with `options`."""
    try:
        listings = Pool(path, options).listings
    except PitchwireError:
        listings = []
    keys: set[Hashable] = set()
    for listing in listings:
        fixture = listing.fixture
        role = fixture.match, fixture.source, listing.provenance.kind, listing.events is not None
        if listing.provenance.kind == "records":
            # Files of records may be increments, which repeat no identity.
            keys |= {(*role, record.identity) for record in listing.records()}
        else:
            keys.add(role)
    if not listings:
        keys.add(_VERSION_PATTERN.sub("", path.name))
    return FileIndex(frozenset(listing.fixture.match for listing in listings), frozenset(keys))
