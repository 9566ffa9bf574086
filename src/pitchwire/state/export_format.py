"""The start and end markers that make an export verifiable.

The end marker holds the number and the SHA-256 of the lines between the two. Each line is hashed
without its surrounding whitespace and with one LF, and blank lines are ignored, so that an editor
can save the file with other line endings.
"""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from hashlib import sha256

import msgspec
from msgspec import Struct

from pitchwire.errors import InvalidInputError, PitchwireError
from pitchwire.wire import SETTING_LINE, is_export_marker

EXPORT_VERSION = 1


class InvalidExportError(InvalidInputError):
    """An export is truncated, modified, or of an unsupported version."""


class _Start(Struct, tag="export_start", tag_field="kind", omit_defaults=True):
    version: int
    created_at: str = ""
    warning: str | None = None


class _End(Struct, tag="export_end", tag_field="kind", omit_defaults=True):
    line_count: int | None = None
    sha256: str | None = None
    error: str | None = None


_decode_marker = msgspec.json.Decoder(_Start | _End).decode


def add_markers(blocks: Iterable[bytes], warning: str | None = None) -> Iterator[bytes]:
    """Yield `blocks` of JSON Lines between a start marker with `warning` and an end marker.

    Raises:
        PitchwireError: If `blocks` raises it, after yielding an end marker that holds the error.
    """
    created_at = datetime.now(UTC).isoformat(timespec="seconds")
    yield _encode_marker(_Start(EXPORT_VERSION, created_at, warning))
    digest = sha256()
    line_count = 0
    try:
        for block in blocks:
            digest.update(block)
            line_count += block.count(b"\n")
            yield block
    except PitchwireError as error:
        yield _encode_marker(_End(error=str(error)))
        raise
    yield _encode_marker(_End(line_count, digest.hexdigest()))


def verify_markers(content: bytes) -> None:
    """Verify each export in the JSON Lines `content`. Lines outside markers are not checked.

    Raises:
        InvalidExportError: If an export in `content` is truncated or modified.
    """
    if b'"export_' in content:
        verifier = ExportVerifier()
        verifier.add_bytes(content.removeprefix(BOM_UTF8).replace(b"\r", b"\n"))
        verifier.finish()


def _encode_marker(marker: _Start | _End) -> bytes:
    return msgspec.json.encode(marker) + b"\n"


class ExportVerifier:
    """Verifies an export, or several concatenated. Call `add_bytes` for each part, then `finish`.

    Both raise InvalidExportError. A file with no markers, as version 0.2.0 wrote, passes with
    `is_verified` false.
    """

    def __init__(self) -> None:
        self.record_count = 0
        self.setting_count = 0
        self.warnings: list[str] = []
        """Those that the exporting gateway wrote into the start markers."""
        self._verified_count: int | None = None
        self._is_open = False
        self._digest = sha256()
        self._line_count = 0
        self._partial_line = b""

    @property
    def is_verified(self) -> bool:
        """Whether a checksum covers every line."""
        return self._verified_count == self.record_count + self.setting_count

    def add_bytes(self, data: bytes) -> None:
        """Process the next `data` of the export, which may end within a line."""
        *lines, self._partial_line = (self._partial_line + data).split(b"\n")
        for line in filter(None, map(bytes.strip, lines)):
            if is_export_marker(line):
                self._add_marker(line)
                continue
            self._digest.update(line + b"\n")
            self._line_count += 1
            if SETTING_LINE.match(line):
                self.setting_count += 1
            else:
                self.record_count += 1

    def finish(self) -> None:
        """Process the last line, and check that the export has ended."""
        self.add_bytes(b"\n")
        self._check_closed()

    def _check_closed(self) -> None:
        if self._is_open:
            raise InvalidExportError(
                f"the export is truncated: no end marker follows its {self._line_count} lines"
            )

    def _add_marker(self, line: bytes) -> None:
        try:
            marker = _decode_marker(line)
        except (ValueError, RecursionError, msgspec.MsgspecError) as error:
            raise InvalidExportError(f"invalid export marker: {error}") from None
        if isinstance(marker, _Start):
            self._check_closed()
            if marker.version != EXPORT_VERSION:
                raise InvalidExportError(
                    f"unsupported export version {marker.version} (expected {EXPORT_VERSION})"
                )
            self.warnings += [marker.warning] if marker.warning else []
        else:
            self._check_end(marker)
            self._verified_count = (self._verified_count or 0) + self._line_count
        self._is_open = isinstance(marker, _Start)
        self._digest = sha256()
        self._line_count = 0

    def _check_end(self, marker: _End) -> None:
        if marker.error:
            raise InvalidExportError(f"the export is incomplete: {marker.error}")
        if marker.line_count != self._line_count:
            raise InvalidExportError(
                f"the export is incomplete or modified: it has {self._line_count} lines "
                f"(expected {marker.line_count})"
            )
        if marker.sha256 != self._digest.hexdigest():
            raise InvalidExportError("the export is corrupt or modified: its SHA-256 differs")
