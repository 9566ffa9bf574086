"""Finds and opens input files, plain or compressed."""

import io
import json
import lzma
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, BinaryIO, TypeVar
from xml.etree.ElementTree import Element, ParseError, fromstring

import msgspec
from charset_normalizer import from_bytes
from isal import isal_zlib
from xopen import xopen, zstd  # type: ignore[attr-defined]  # it picks the module by version

from pitchwire.errors import InvalidInputError

HEAD_BYTES = 8 * 2**10
MAX_FILE_BYTES = 128 * 2**20
"""The maximum size decoded at once. The largest match files hold about 10 MiB."""

_COMPRESSION_SUFFIXES = {".gz", ".bz2", ".xz", ".zst"}
_DECOMPRESSION_ERRORS = (EOFError, zlib.error, isal_zlib.error, lzma.LZMAError, zstd.ZstdError)
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]

T = TypeVar("T")


def find_files(paths: Iterable[Path]) -> dict[Path, bool]:
    """Map each file under `paths` to whether it was given explicitly, not via a directory.

    Raises InvalidInputError if a path is neither a regular file nor a directory.
    """
    is_explicit_by_path: dict[Path, bool] = {}
    for path in paths:
        if path.is_dir():
            is_explicit_by_path |= {
                file: is_explicit_by_path.get(file, False) for file in _walk_directory(path)
            }
        elif path.is_file():
            is_explicit_by_path[path] = True
        else:
            cause = (
                "not a regular file; save it first"
                if path.exists()
                else "no such file or directory"
            )
            raise InvalidInputError(f"{path}: {cause}")
    return is_explicit_by_path


def _walk_directory(directory: Path) -> Iterator[Path]:
    for path in sorted(directory.iterdir()):
        if path.name.startswith((".", "~$", "__MACOSX")):  # hidden, or a spreadsheet's lock
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not directory.resolve().is_relative_to(path.resolve()):
            yield from _walk_directory(path)


def strip_compression_suffix(path: Path) -> Path:
    """Return `path` without its compression suffix.

    >>> strip_compression_suffix(Path("E0.csv.gz")).name
    'E0.csv'
    """
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSION_SUFFIXES else path


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """Open `path` for binary reading, decompressing it if necessary.

    A read or decode error in the block is raised as an InvalidInputError that names the file.
    """
    try:
        with xopen(path, "rb", threads=0) as file:
            yield file
    except (OSError, ValueError, RecursionError, ParseError, *_DECOMPRESSION_ERRORS) as error:  # type: ignore[misc]
        raise InvalidInputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


@contextmanager
def open_json_lines(path: Path, errors: str = "strict") -> Iterator[io.TextIOWrapper]:
    """Open the JSON Lines file `path` as a text stream, since it may not fit in memory."""
    with opened(path) as file:
        encoding = json.detect_encoding(file.read(4))
    with opened(path) as file:
        yield io.TextIOWrapper(file, encoding, errors)


def read_head(path: Path) -> bytes:
    """Return the first 8 KiB of `path`, decompressed, as UTF-8 with no byte order mark."""
    with opened(path) as file:
        return as_utf8(file.read(HEAD_BYTES))


def is_tar(head: bytes) -> bool:
    """Return whether `head` is the start of a tar archive."""
    return head[257:262] == b"ustar"


def read_all(file: IO[bytes], limit: int = MAX_FILE_BYTES, hint: str = "") -> bytes:
    """Return all of `file`. Raises ValueError, ending in `hint`, if it exceeds `limit` bytes.

    It reads in chunks, as requesting `limit` bytes from a decompressor would allocate them all.
    """
    chunks = []
    size = 0
    while chunk := file.read(2**19):
        chunks.append(chunk)
        if (size := size + len(chunk)) > limit:
            raise ValueError(
                f"the file exceeds the limit of {limit // 2**20} MiB for its format{hint}"
            )
    return b"".join(chunks)


def load_json(path: Path, target_type: type[T]) -> T:
    """Decode the JSON file `path` as `target_type`. Raises InvalidInputError if it is invalid."""
    with opened(path) as file:
        return msgspec.json.decode(as_utf8(read_all(file)), type=target_type, strict=False)


def parse_xml(content: bytes) -> Element:
    """Return the root of `content`. Raises ParseError, or ValueError for an unknown encoding."""
    try:
        return fromstring(content)
    except LookupError as error:
        raise ValueError(str(error)) from error


def as_utf8(text: bytes) -> bytes:
    """Return the JSON `text` as UTF-8, without the byte order mark that Windows tools add.

    >>> as_utf8("[1]".encode("utf-16"))
    b'[1]'
    """
    encoding = json.detect_encoding(text)
    return text if encoding == "utf-8" else text.decode(encoding, "replace").encode()


def decode_text(data: bytes) -> str:
    """Decode `data` in its detected encoding, or return "" if it is not text."""
    return str(from_bytes(data, steps=1, chunk_size=64, cp_isolation=_ENCODINGS).best() or "")
