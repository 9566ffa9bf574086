"""A table of text: optional title rows, a header, and then data rows."""

import csv
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from itertools import chain, repeat
from operator import itemgetter
from pathlib import Path
from typing import TypeVar
from unicodedata import normalize

from pitchwire.errors import InvalidInputError
from pitchwire.producers.readers import files
from pitchwire.producers.readers.tables import file_formats

MAX_BYTES = 256 * 2**20
MAX_CELL_LENGTH = 500
"""The characters of a cell that are parsed. Some patterns take time quadratic in this."""
MAX_TITLE_ROWS = 30
"""The number of leading rows that are searched for the header."""

_SEPARATORS = ",;\t|"
_BLANK = " \t\r\xa0\x1a"

T = TypeVar("T")
HeaderPredicate = Callable[[list[str]], bool]
"""Distinguishes a header, given as normalized headings, from the rows above it."""


@lru_cache(maxsize=2**12)
def normalize_heading(text: str) -> str:
    """Return `text` in lower case, without spaces, underscores or hyphens.

    >>> (
    ...     normalize_heading(" Home Team"),
    ...     normalize_heading("home_team"),
    ...     normalize_heading("B365>2.5"),
    ... )
    ('hometeam', 'hometeam', 'b365>2.5')
    """
    return re.sub(r"[\s_\-\ufeff\u200b]", "", normalize("NFKC", text).casefold())


@dataclass
class TextTable:
    """The rows under a header. `table[field]` is a field's cells, empty if it has no column."""

    path: Path
    header: list[str]
    rows: list[list[str]]
    """Each is at least as long as the header."""
    row_numbers: list[int]
    """The number of each row in the file, for messages."""
    fields: Mapping[str, int] = field(default_factory=dict)
    """The column of each field, once the table's layout is known."""

    @classmethod
    def from_rows(cls, path: Path, rows: list[list[str]], header_index: int = 0) -> "TextTable":
        """Return the table in `rows` after `header_index`, less empty rows and repeated headers."""
        header = rows[header_index]
        numbers = [
            number
            for number, row in enumerate(rows[header_index + 1 :], header_index + 2)
            if row != header and "".join(row).strip(_BLANK)
        ]
        data_rows = [rows[number - 1] for number in numbers]
        for row in data_rows:
            if len(row) < len(header):
                row += [""] * (len(header) - len(row))
        return cls(path, [name.strip() for name in header], data_rows, numbers)

    @property
    def headings(self) -> list[str]:
        return list(map(normalize_heading, self.header))

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, field: str) -> bool:
        return field in self.fields

    def __getitem__(self, field: str) -> list[str]:
        return self.get_cells([self.fields[field]]) if field in self else [""] * len(self)

    def get_column(self, name: str) -> list[str]:
        """Return the cells under the normalized heading `name`."""
        return self.get_cells([self.headings.index(name)])

    def get_cells(self, columns: Sequence[int]) -> list[str]:
        """Return the stripped cells of `columns`, in row-major order."""
        selected = map(itemgetter(*columns), self.rows)
        return list(map(str.strip, chain.from_iterable(selected) if len(columns) > 1 else selected))

    def parse_fields(self, parse: Callable[..., T], *fields: str) -> list[T]:
        """Return `parse` of each row's `fields`. It is called once for each distinct input."""
        present_fields = [field for field in fields if field in self]
        if not present_fields:
            return [parse(*[""] * len(fields))] * len(self)
        columns = (self[field] if field in present_fields else repeat("") for field in fields)
        return list(
            map(cache(lambda *cells: parse(*(cell[:MAX_CELL_LENGTH] for cell in cells))), *columns)
        )

    def select_rows(self, rows: Sequence[int]) -> "TextTable":
        """Return a table with only the rows at the indexes `rows`."""
        numbers = [self.row_numbers[row] for row in rows]
        return replace(self, rows=[self.rows[row] for row in rows], row_numbers=numbers)

    def find_overflowing_rows(self) -> set[int]:
        """Return the indexes of rows with text beyond the header, as from an unquoted separator."""
        width = len(self.header)
        longer = ((index, row) for index, row in enumerate(self.rows) if len(row) > width)
        return {index for index, row in longer if "".join(row[width:]).strip(_BLANK)}

    def describe_row(self, row: int) -> str:
        """Return the location in the file of the index `row`, such as "row 12"."""
        return f"row {self.row_numbers[row]}"

    def make_error(self, row: int, cause: str) -> InvalidInputError:
        """Return an error for `cause` that names the file and `row`."""
        return InvalidInputError(f"{self.path}: {self.describe_row(row)}: {cause}")


def detect_delimiter(text: str, is_header: HeaderPredicate) -> str | None:
    """Return the delimiter with which an early row of `text` satisfies `is_header`, or None."""
    for line in text[: files.HEAD_BYTES].splitlines()[:MAX_TITLE_ROWS]:
        for delimiter in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if is_header(list(map(normalize_heading, cells))):
                return delimiter
    return None


def read_tables(path: Path, is_header: HeaderPredicate) -> list[TextTable]:
    """Return the tables in `path` with a row that satisfies `is_header`.

    A workbook may hold several.
    """
    with files.opened(path) as file:
        data = files.read_all(file, MAX_BYTES, hint="; split it")
    if file_formats.is_binary(path, data):
        sheets = file_formats.parse_binary(path, data)
    else:
        text = files.decode_text(data)
        delimiter = detect_delimiter(text, is_header)
        sheets = [file_formats.parse_delimited(path, text, delimiter)] if delimiter else []
    tables = []
    for rows in sheets:
        for header_index, row in enumerate(rows[:MAX_TITLE_ROWS]):
            if is_header(list(map(normalize_heading, row))):
                tables.append(TextTable.from_rows(path, rows, header_index))
                break
    return tables
