"""Tables of results or of actions, as delimited text, workbooks or Parquet."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from pitchwire.errors import InvalidInputError, format_parameter
from pitchwire.producers.listing import Listing, Notes
from pitchwire.producers.options import OptionError, Options
from pitchwire.producers.readers import files
from pitchwire.producers.readers.tables import actions, file_formats, result_rows
from pitchwire.producers.readers.tables.layouts import RowCondition
from pitchwire.producers.readers.tables.text_table import (
    TextTable,
    detect_delimiter,
    normalize_heading,
    read_tables,
)
from pitchwire.records import SeasonRecord

_LAYOUTS = [actions.LAYOUT, result_rows.LAYOUT]
NO_HEADER = (
    "no header names the columns of results (date, home, away) or of actions "
    "(period, seconds, team, type, result); map fields to your headings with "
    f"{format_parameter('columns')} (FIELD=HEADING)"
)


def check_options(options: Options) -> None:
    """Raise OptionError if `options` has a malformed `where` or an unknown column field.

    This is checked whether or not a table is read.
    """
    for expression in options.where:
        RowCondition.parse(expression)
    fields = dict.fromkeys(field for layout in _LAYOUTS for field in layout.synonyms)
    if unknown := sorted(options.columns.keys() - fields):
        raise OptionError(
            f"{format_parameter('columns', unknown[0])}: no such field; the fields are "
            f"{', '.join(fields)}"
        )


def claims(path: Path, head: bytes, options: Options) -> bool:
    """Return whether `path` is a workbook, a Parquet file, or text with a known header."""
    if file_formats.is_binary(path, head):
        return True
    is_markup = head.lstrip().startswith((b"{", b"[", b"<"))
    return not is_markup and bool(
        detect_delimiter(files.decode_text(head), partial(_is_header, options))
    )


def read(paths: list[Path], options: Options, notes: Notes) -> Iterator[Listing | SeasonRecord]:
    """Yield the listings and season records of the tables in `paths`.

    Raises OptionError if no table has a heading given in `options.columns`.
    """
    conditions = list(map(RowCondition.parse, options.where))
    for path in paths:
        with notes.capture_failures():
            if not (tables := read_tables(path, partial(_is_header, options))):
                raise InvalidInputError(f"{path}: {NO_HEADER}")
            notes.tables[path] = {name for table in tables for name in table.headings}
            yield from [
                item for table in tables for item in _read_table(table, conditions, options, notes)
            ]
    # A misspelt heading would otherwise leave a field empty.
    for column in options.columns.values() if notes.tables else ():
        if not any(normalize_heading(column) in headings for headings in notes.tables.values()):
            raise OptionError(f"{format_parameter('columns')}: no table has a column {column!r}")


def _is_header(options: Options, headings: list[str]) -> bool:
    return any(layout.has_required_fields(headings, options.columns) for layout in _LAYOUTS)


def _read_table(
    table: TextTable, conditions: list[RowCondition], options: Options, notes: Notes
) -> list[Listing | SeasonRecord]:
    for condition in conditions:
        table = condition.filter(table)
    if not table:
        return []
    if overflowing := table.find_overflowing_rows():
        cause = "rows with more cells than the header"
        notes.skip(table.path, table.describe_row(min(overflowing)), cause, len(overflowing))
        table = table.select_rows([row for row in range(len(table)) if row not in overflowing])
    layout = next(
        candidate
        for candidate in _LAYOUTS
        if candidate.has_required_fields(table.headings, options.columns)
    )
    table = replace(table, fields=layout.locate(table.headings, options.columns))
    reader = actions if layout is actions.LAYOUT else result_rows
    if not (items := list(reader.read(table, options, notes))):
        notes.fail(table.path, "none of its rows could be read")
    return items
