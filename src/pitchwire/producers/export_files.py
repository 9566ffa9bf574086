"""Reads, verifies and saves the files of `store export`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from pitchwire import wire
from pitchwire.errors import InvalidArgumentError, InvalidInputError
from pitchwire.producers.readers import files
from pitchwire.state.export_format import ExportVerifier, InvalidExportError

MAX_LINE_LENGTH = 4 * 2**20
"""Characters. The longest valid line is a setting that holds a crest, of about 400,000."""

_EXPORT_SUFFIXES = (".jsonl", ".ndjson")
_SQLITE_SIDECAR = re.compile(r"\.db-(wal|shm|journal)\Z")


def read_export_lines(path: Path) -> Iterator[bytes]:
    """Yield each line of `path` in UTF-8, whatever its compression, encoding and line endings.

    Raises:
        PitchwireError: If `path` cannot be read, or a line is longer than MAX_LINE_LENGTH.
    """
    if path.exists() and not path.is_file():
        raise InvalidInputError(f"{path}: not a regular file")
    with files.open_json_lines(path, errors="surrogateescape") as text:
        for line_number, line in enumerate(iter(lambda: text.readline(MAX_LINE_LENGTH + 1), ""), 1):
            if len(line) > MAX_LINE_LENGTH:
                raise ValueError(f"line {line_number} is longer than {MAX_LINE_LENGTH} characters")
            yield line.encode(errors="surrogateescape")


def verify_export_file(path: Path) -> ExportVerifier:
    """Read all of `path`, and return the verifier with its counts and warnings.

    Raises:
        PitchwireError: If the export is truncated or modified, or the file holds no record.
    """
    verifier = ExportVerifier()
    has_valid_line = False
    try:
        for line in read_export_lines(path):
            verifier.add_bytes(line)
            has_valid_line = has_valid_line or _is_record_or_setting(line)
        verifier.finish()
    except InvalidExportError as error:
        raise InvalidExportError(f"{path}: {error}") from None
    if not (has_valid_line or verifier.is_verified):
        raise InvalidInputError(f"{path}: not an export: none of its lines is a record")
    return verifier


def check_export_target(path: Path) -> None:
    """Raise InvalidArgumentError if an export to `path` would overwrite another kind of file."""
    if _SQLITE_SIDECAR.search(path.name) or (path.exists() and not _is_replaceable(path)):
        raise InvalidArgumentError(
            f"{path}: not an export, so it is not replaced; choose another path"
        )


def _is_replaceable(path: Path) -> bool:
    if not path.is_file():
        return False
    if files.strip_compression_suffix(path).suffix.lower() in _EXPORT_SUFFIXES:
        return True
    first_line = next(read_export_lines(path), None)
    return not first_line or wire.is_export_marker(first_line) or _is_record_or_setting(first_line)


def _is_record_or_setting(line: bytes) -> bool:
    with suppress(ValueError, msgspec.MsgspecError):
        return bool(wire.SETTING_LINE.match(line) or wire.decode_record(line))
    return False
