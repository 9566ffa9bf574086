"""Exports a study's table to a file, with its provenance."""

import csv
import io
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from os import PathLike
from pathlib import Path

import msgspec

from pitchwire.atomic_write import write_atomically
from pitchwire.errors import InvalidArgumentError
from pitchwire.spreadsheet import escape_cell
from pitchwire.table import Row, Table

FORMAT_VERSION = 1
"""The version of the exports' layout."""


def export(table: Table, path: str | PathLike[str]) -> None:
    """Write `table` to `path` as JSON Lines, CSV or Parquet, according to the suffix.

    `made_with` holds the pitchwire version and the table's model and settings. It is a field of
    each row in JSON Lines and CSV, and a key of the file's metadata in Parquet. Raises
    `PitchwireError` if the suffix is unsupported or the write fails.
    """
    path = Path(path)
    if not (write := _WRITERS.get(path.suffix.lower())):
        raise InvalidArgumentError(f"{path}: an export's name must end in {', '.join(_WRITERS)}")
    made_with = {"pitchwire": version("pitchwire"), "format": FORMAT_VERSION, **table.made_with}
    content = write(table, made_with)
    try:
        with write_atomically(path) as file:
            file.write(content)
    except OSError as error:
        raise InvalidArgumentError(f"{path}: {error.strerror}") from error


def _encode_json_lines(table: Table, made_with: Row) -> bytes:
    return msgspec.json.Encoder().encode_lines(row | {"made_with": made_with} for row in table)


def _encode_csv(table: Table, made_with: Row) -> bytes:
    table = Table([*map(_add_goal_columns, table)])
    text = io.StringIO()
    columns = table.columns
    provenance_json = _encode_json(made_with)
    writer = csv.writer(text)
    writer.writerow(map(escape_cell, [*columns, "made_with"]))
    writer.writerows(
        [*(escape_cell(row.get(column)) for column in columns), provenance_json] for row in table
    )
    return text.getvalue().encode("utf-8-sig")  # Excel misreads accents without a BOM.


def _add_goal_columns(row: Row) -> Row:
    """Add `home_goals` and `away_goals` after `score`, as a spreadsheet cannot sum a pair."""
    expanded_row = {}
    for name, value in row.items():
        expanded_row[name] = value
        if name == "score" and isinstance(value, list | tuple | None):
            expanded_row["home_goals"], expanded_row["away_goals"] = value or (None, None)
    return expanded_row


def _encode_parquet(table: Table, made_with: Row) -> bytes:
    import pyarrow
    import pyarrow.parquet

    def build_column(name: str) -> object:
        """Build the array of column `name`, as JSON text if it has no single Parquet type."""
        values = [row.get(name) for row in table]
        with suppress(pyarrow.ArrowException, OverflowError):
            if "struct<>" not in str((array := pyarrow.array(values)).type):  # has no Parquet form
                return array
        return pyarrow.array([None if value is None else _encode_json(value) for value in values])

    columns = {name: build_column(name) for name in table.columns}
    file = io.BytesIO()
    pyarrow.parquet.write_table(
        pyarrow.table(columns, metadata={"made_with": _encode_json(made_with)}), file
    )
    return file.getvalue()


def _encode_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


_WRITERS: dict[str, Callable[[Table, Row], bytes]] = {
    ".jsonl": _encode_json_lines,
    ".csv": _encode_csv,
    ".parquet": _encode_parquet,
}
