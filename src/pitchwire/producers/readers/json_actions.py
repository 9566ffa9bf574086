"""A table of actions saved as JSON, in any of the layouts that pandas writes with its headings."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from pitchwire.producers.listing import Listing, Notes
from pitchwire.producers.options import Options
from pitchwire.producers.readers import files
from pitchwire.producers.readers.tables import actions
from pitchwire.producers.readers.tables.layouts import RowCondition
from pitchwire.producers.readers.tables.text_table import TextTable, normalize_heading

_HEADER = re.compile(rb'\[?\s*\{[^{}]*\}|\{\s*"columns"\s*:[^]]*\]|\{\s*"schema"\s*:[^]]*\]')
"""The first row, which holds no object, or the list of headings that comes before the rows."""
_FIRST_COLUMN = re.compile(rb'\{\s*"(game_id|action_id|period_id)"\s*:\s*(\{\s*"\d+"\s*:|\[)')
"""The head of a column-oriented table contains only its first heading."""
_NAN = re.compile(rb"\bNaN(?=\s*[,}\]])")
"""Python's `json` module writes a frame's missing values as NaN."""


def claims(path: Path, head: bytes, options: Options) -> bool:
    """Return whether `head` starts a JSON table of actions."""
    head = head.lstrip()
    if _FIRST_COLUMN.match(head):
        return True
    header = _HEADER.match(head)
    quoted_strings = re.findall(r'"([^"]*)"', header[0].decode(errors="replace")) if header else []
    return actions.LAYOUT.has_required_fields(
        list(map(normalize_heading, quoted_strings)), options.columns
    )


def read(paths: list[Path], options: Options, notes: Notes) -> Iterator[Listing]:
    """Yield a listing for each match in the tables at `paths`."""
    for path in paths:
        with notes.capture_failures():
            table = TextTable.from_rows(path, _read_cells(path))
            if not actions.LAYOUT.has_required_fields(table.headings, options.columns):
                notes.fail(path, f"actions need the columns {', '.join(actions.LAYOUT.required)}")
                continue
            notes.tables[path] = set(table.headings)
            for condition in map(RowCondition.parse, options.where):
                table = condition.filter(table)
            fields = actions.LAYOUT.locate(table.headings, options.columns)
            table = replace(
                table, fields=fields, row_numbers=[row - 1 for row in table.row_numbers]
            )
            listings = list(actions.read(table, options, notes)) if table else []
            if table and not listings:
                notes.fail(path, "none of its rows could be read")
            yield from listings


def _read_cells(path: Path) -> list[list[str]]:
    """Return the header row of `path`, followed by its data rows."""
    with files.opened(path) as file:
        text = _NAN.sub(b"null", files.as_utf8(files.read_all(file)))
        values = msgspec.json.Decoder().decode_lines(text)
        rows = _convert_to_rows(values[0] if len(values) == 1 else values)
    header = list(dict.fromkeys(key for row in rows for key in row))
    cells = ([row.get(key) for key in header] for row in rows)
    return [header, *(["" if cell is None else str(cell) for cell in row] for row in cells)]


def _convert_to_rows(document: Any) -> list[dict[str, Any]]:
    if isinstance(document, dict) and "columns" in document:
        header = msgspec.convert(document["columns"], list[str])
        rows = msgspec.convert(document.get("data"), list[list[Any]])
        return [dict(zip(header, row, strict=False)) for row in rows]
    if isinstance(document, dict) and "schema" not in document:
        by_label: dict[object, dict[str, Any]] = {}
        for name, column in msgspec.convert(
            document, dict[str, dict[str, Any] | list[Any]]
        ).items():
            for label, cell in column.items() if isinstance(column, dict) else enumerate(column):
                by_label.setdefault(label, {})[name] = cell
        return list(by_label.values())
    raw_rows = document.get("data") if isinstance(document, dict) else document
    return msgspec.convert(raw_rows, list[dict[str, Any]])
