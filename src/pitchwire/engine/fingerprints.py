"""Hashes of the code and settings that a stored view or summary depends on."""

import re
import secrets
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path

_PACKAGE = "pitchwire"
_SOURCE_ROOT = Path(__file__).parents[2]
_PROCESS_SALT = secrets.token_bytes()
_IMPORT = re.compile(
    rb"(?:from|import) (pitchwire[\w.]*)(?: import (?:\(([^)]*)\)|([\w, ]+)))?",
)
"""A regular expression, as parsing every module would add half a second to each start."""


def compute_fingerprint(modules: Iterable[str], *values: bytes) -> str:
    """Return a hash of `values`, and of the source of `modules` and of ours that they import.

    For a module of another package, the source is that whole package. If it has no source file,
    as in a notebook, the hash is valid only in this process.
    """
    dependencies = [*map(_list_dependencies, modules)]
    digest = sha256(b"" if all(dependencies) else _PROCESS_SALT)
    paths = set[Path]().union(*dependencies)
    # Sorted by content, as the paths differ between machines.
    for value in (*sorted(map(_hash_file, paths)), *(sha256(value).digest() for value in values)):
        digest.update(value)
    return digest.hexdigest()[:12]


@cache
def _list_dependencies(module: str) -> set[Path]:
    package = module.partition(".")[0]
    pending = [*(_iter_module_files(module) if package == _PACKAGE else _list_files(package))]
    paths = set()
    while pending:
        if (path := pending.pop()) not in paths:
            paths.add(path)
            pending += _list_imported_files(path)
    return paths


def _list_files(package: str) -> list[Path]:
    module = sys.modules[package]
    paths = [path for root in getattr(module, "__path__", ()) for path in Path(root).rglob("*.py")]
    module_path = Path(getattr(module, "__file__", None) or "")
    return paths or ([module_path] if module_path.is_file() else [])


@cache
def _list_imported_files(path: Path) -> list[Path]:
    paths: list[Path] = []
    for module, *name_lists in _IMPORT.findall(path.read_bytes()):
        names = re.findall(r"\w+", b" ".join(name_lists).decode())
        paths += _iter_module_files(module.decode(), names)
    return paths


def _iter_module_files(module: str, names: Iterable[str] = ()) -> Iterator[Path]:
    """Yield the file of our `module`; for a package, also those of `names` that are modules."""
    files = _index_source_files()
    if module in files:
        yield files[module]
    yield from filter(None, (files.get(f"{module}.{name}") for name in names))


@cache
def _index_source_files() -> dict[str, Path]:
    files = {
        ".".join(path.relative_to(_SOURCE_ROOT).with_suffix("").parts): path
        for path in (_SOURCE_ROOT / _PACKAGE).rglob("*.py")
    }
    modules = {name.removesuffix(".__init__"): path for name, path in files.items()}
    # The top-level module only exports the studies, on which no view depends.
    del modules[_PACKAGE]
    return modules


@cache
def _hash_file(path: Path) -> bytes:
    return sha256(path.read_bytes().replace(b"\r\n", b"\n")).digest()
