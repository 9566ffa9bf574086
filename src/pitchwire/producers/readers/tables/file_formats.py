"""Delimited text, workbooks and Parquet, each read by its library into rows of text."""

import csv
import io
from datetime import datetime, time
from pathlib import Path

from pitchwire.errors import InvalidInputError
from pitchwire.producers.readers import files

MAX_CELLS = 20_000_000
"""The limit for a workbook or Parquet file, which can expand far beyond its file size."""

_WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_PARQUET_MAGIC = b"PAR1"

Rows = list[list[str]]


def parse_delimited(path: Path, text: str, delimiter: str) -> Rows:
    """Split `text` into rows at `delimiter`.

    Raises InvalidInputError, naming `path`, if malformed.
    """
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    rows: Rows = []
    line_number = 0
    try:
        for row in reader:
            if reader.line_num > line_number + 1:
                # A cell may hold a line break, but not the separators of whole further rows.
                if sum(cell.count(delimiter) for cell in row) >= 2 * len(row):
                    raise csv.Error("a quotation mark is never closed")
                row = list(map(_format_cell, row))
            line_number = reader.line_num
            rows.append(row)
    except csv.Error as error:
        raise InvalidInputError(f"{path}: row {len(rows) + 1}: {error}") from error
    return rows


def is_binary(path: Path, head: bytes) -> bool:
    """Return whether `path` is Parquet or a workbook.

    `head` must agree, as some programs export text under a workbook's suffix.
    """
    is_workbook = files.strip_compression_suffix(path).suffix.lower() in _WORKBOOK_SUFFIXES
    return head.startswith(_PARQUET_MAGIC) or (
        is_workbook and head.startswith((b"PK", b"\xd0\xcf"))
    )


def parse_binary(path: Path, data: bytes) -> list[Rows]:
    """Return the tables in the Parquet or workbook `data`.

    Raises InvalidInputError, naming `path`.
    """
    return (
        [_parse_parquet(path, data)]
        if data.startswith(_PARQUET_MAGIC)
        else _parse_workbook(path, data)
    )


def _parse_workbook(path: Path, data: bytes) -> list[Rows]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [
            book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
        ]
    except CalamineError as error:
        raise InvalidInputError(f"{path}: not a readable workbook ({error})") from error
    _check_size(path, sum((end[0] + 1) * (end[1] + 1) for sheet in sheets if (end := sheet.end)))
    tables = (sheet.to_python(skip_empty_area=False) for sheet in sheets)
    return [[list(map(_format_cell, row)) for row in table] for table in tables]


def _parse_parquet(path: Path, data: bytes) -> Rows:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
        _check_size(path, file.metadata.num_rows * file.metadata.num_columns)
        rows = [list(map(_format_cell, file.schema_arrow.names))]
        for batch in file.iter_batches():
            columns = (map(_format_cell, column.to_pylist()) for column in batch.columns)
            rows += map(list, zip(*columns, strict=True))
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise InvalidInputError(f"{path}: not readable as Parquet ({error})") from error
    return rows


def _check_size(path: Path, cell_count: int) -> None:
    if cell_count > MAX_CELLS:
        raise InvalidInputError(
            f"{path}: the table has {cell_count:,} cells (maximum {MAX_CELLS:,})"
        )


def _format_cell(value: object) -> str:
    """Format a typed cell as one line of text that parses back to `value`."""
    match value:
        case None:
            return ""
        case float() if value.is_integer():
            return str(int(value))
        case datetime() if value.time() == time.min and not value.tzinfo:
            return str(value.date())
    return str(value).replace("\n", " ")
