"""Mirrors the last complete version of each file in a directory that a provider rewrites."""

import time
import zipfile
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import msgspec

from pitchwire.atomic_write import write_atomically
from pitchwire.errors import PitchwireError
from pitchwire.producers.feeds.file_index import FileIndex, index_file
from pitchwire.producers.options import Options
from pitchwire.producers.readers import files

_TEMPORARY_SUFFIXES = (
    ".tmp",
    ".temp",
    ".part",
    ".partial",
    ".filepart",
    ".crdownload",
    ".swp",
    "~",
)
RETENTION_SECONDS = 86_400
"""The retention of a removed file's copy, once no present file needs it."""
SETTLE_SECONDS = 10
"""The time for which a shortened line-based file must stay unchanged to count as complete."""


@dataclass
class _CopyMetadata:
    """The metadata of one file's copy. The times are Unix times."""

    created_at: float
    updated_at: float
    needed_at: float
    index: FileIndex | None = None


class DirectoryMirror:
    """Copies of a directory's complete files, so that readers meet none that is half written.

    Many writers remove a file before rewriting it, or deliver a line-up only once. So a removed
    file's copy stays in `copies` while a present file has one of its matches, unless a newer file
    supersedes it. Otherwise it waits in a directory that is not read, until it expires.
    """

    def __init__(self, source: Path, state_directory: Path, options: Options | None) -> None:
        self.source = source
        self.copies = state_directory / "files"
        self.incomplete_files: dict[Path, str] = {}
        """The reason why each pending file is considered incomplete."""
        self.present: set[Path] = set()
        """The relative paths of the copies whose files are in `source`."""
        self.is_listable = True
        self._idle_directory = state_directory / "removed"
        self._options = options
        self._versions: dict[Path, tuple[int, int]] = {}
        self._changed_at: dict[Path, float] = {}
        self._is_first_refresh = True
        self._metadata: dict[Path, _CopyMetadata] = {}
        for directory in (self._idle_directory, self.copies):
            directory.mkdir(parents=True, exist_ok=True)
            for path in files.find_files([directory]):
                mtime = path.stat().st_mtime
                self._metadata[path.relative_to(directory)] = _CopyMetadata(mtime, mtime, mtime)

    def refresh(self) -> bool:
        """Copy each complete file that has changed, prune, and return whether `copies` changed."""
        try:
            versions = {
                path: ((status := path.stat()).st_mtime_ns, status.st_size)
                for path in files.find_files([self.source])
                if not path.name.lower().endswith(_TEMPORARY_SUFFIXES)
            }
        except (OSError, PitchwireError):
            self.is_listable = False  # Or a file vanished while it was listed.
            return False
        self.is_listable = True
        now = time.time()
        changed = [path for path in versions if self._versions.get(path) != versions[path]]
        self._changed_at = {path: self._changed_at.get(path, now) for path in versions}
        for path in changed:
            self._changed_at[path] = versions[path][0] / 1e9 if self._is_first_refresh else now
        self._versions = versions
        self.incomplete_files = {
            path: text for path, text in self.incomplete_files.items() if path in versions
        }
        # In order of modification, so that the copies' own times have the same order.
        pending = sorted(
            {*changed, *self.incomplete_files}, key=lambda path: (versions[path][0], path)
        )
        has_changed = sum(map(self._copy_file, pending)) > 0
        present = set(map(self._get_name, versions)) & self._metadata.keys()
        for name in present:
            self._metadata[name].needed_at = now
        if has_changed or present != self.present or self._is_first_refresh:
            self.present = present
            has_changed |= self._prune_removed(now)
        self._is_first_refresh = False
        return has_changed

    def _copy_file(self, path: Path) -> bool:
        name = self._get_name(path)
        previous = self._locate(name)
        is_settled = time.time() - self._changed_at[path] > SETTLE_SECONDS
        try:
            with files.opened(path) as file:
                content = files.read_all(file)
                is_compared = previous.is_file() and not is_settled
                check_complete(content, previous.read_bytes() if is_compared else b"")
        except PitchwireError as error:
            self.incomplete_files[path] = str(error)
            return False
        self.incomplete_files.pop(path, None)
        with write_atomically(self.copies / name) as file:
            file.write(content)
        (self._idle_directory / name).unlink(missing_ok=True)
        now = time.time()
        created_at = self._metadata[name].created_at if name in self._metadata else now
        self._metadata[name] = _CopyMetadata(created_at, now, now)
        return True

    def _prune_removed(self, now: float) -> bool:
        """Return whether a copy was deleted from `copies` because a newer file supersedes it."""
        if not (removed := self._metadata.keys() - self.present):
            return False
        present = {name: self._get_index(name) for name in self.present}
        present_match_ids = {match for index in present.values() for match in index.match_ids}
        # A file that is not readable alone may depend on any removed one.
        has_dependent_file = not all(index.match_ids for index in present.values())
        has_changed = False
        for name in removed:
            copy = self._metadata[name]
            index = self._get_index(name)
            is_superseded = any(
                self._metadata[other].created_at >= copy.updated_at and index.keys & candidate.keys
                for other, candidate in present.items()
            )
            is_needed = bool(index.match_ids & present_match_ids)
            if is_needed:
                copy.needed_at = now
            if is_superseded or now - copy.needed_at > RETENTION_SECONDS:
                self._locate(name).unlink(missing_ok=True)
                del self._metadata[name]
                has_changed |= is_superseded
            else:
                is_read = is_needed or has_dependent_file or not index.match_ids
                target = (self.copies if is_read else self._idle_directory) / name
                target.parent.mkdir(parents=True, exist_ok=True)
                self._locate(name).replace(target)
        return has_changed

    def is_about_removed_file(self, message: str) -> bool:
        """Return whether a reader's `message` names only a copy whose file has been removed."""
        removed = self._metadata.keys() - self.present
        return any(message.startswith(f"{self.copies / name}: ") for name in removed)

    def _get_index(self, name: Path) -> FileIndex:
        copy = self._metadata[name]
        copy.index = copy.index or index_file(self._locate(name), self._options)
        return copy.index

    def _get_name(self, path: Path) -> Path:
        return files.strip_compression_suffix(path.relative_to(self.source))

    def _locate(self, name: Path) -> Path:
        idle_path = self._idle_directory / name
        return idle_path if idle_path.is_file() else self.copies / name


def check_complete(content: bytes, previous: bytes) -> None:
    """Raise ValueError or ParseError if `content` appears truncated, given `previous`."""
    text = files.as_utf8(content).strip()
    if not text:
        raise ValueError("the file is empty")
    if content.startswith(b"PK\x03\x04"):
        if not zipfile.is_zipfile(BytesIO(content)):
            raise ValueError("the workbook is incomplete")
    elif text.startswith(b"<"):
        files.parse_xml(content)
    elif text.startswith((b"[", b"{")):
        msgspec.json.Decoder(msgspec.Raw).decode_lines(text)
    if not text.startswith((b"<", b"[")) and _is_truncated(text, files.as_utf8(previous).strip()):
        raise ValueError("the file appears truncated, compared with its previous version")


def _is_truncated(text: bytes, previous: bytes) -> bool:
    r"""Compare with the `previous` version, since rows and JSON Lines have no terminator.

    >>> _is_truncated(b"a\nb", b"a\nb\nc"), _is_truncated(b"a\nc", b"a\nb\nc")
    (True, False)
    """
    last_line = text.rpartition(b"\n")[2]
    lines = previous.splitlines()
    return (
        bool(lines) and last_line != lines[-1] and any(line.startswith(last_line) for line in lines)
    )
