"""Infers the date order and the decimal mark from entire columns.

Neither is ever guessed. If the cells are ambiguous, an error names the first such cell.
"""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from functools import lru_cache
from math import inf

import numpy as np

from pitchwire.arrays import Floats
from pitchwire.errors import PitchwireError, format_parameter
from pitchwire.producers.options import DateOrder
from pitchwire.producers.readers.dates import parse_date
from pitchwire.producers.readers.number_parsing import parse_number
from pitchwire.producers.readers.tables.text_table import TextTable

_LONG_BREAK = timedelta(45)
_NUMERIC_DATE = re.compile(r"(?:[^\W\d]+[\s,.]+)?(\d\d?)\W+(\d\d?)\W+(\d{4}|\d\d)\b")
_DECIMAL_OR_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_LAST_MARK = re.compile(r"([.,])\d+$")


def parse_date_column(
    table: TextTable, order: DateOrder | None, *, usually_day_first: bool = False
) -> list[date | None]:
    """Return each row's `date` in `table`, parsed in `order` or else in the inferred order.

    Raises InvalidInputError if the order is ambiguous or inconsistent.
    """
    order = order or _infer_date_order(table, usually_day_first)
    return [parse_date(cell, order) for cell in table["date"]]


def _infer_date_order(table: TextTable, usually_day_first: bool) -> DateOrder:
    def make_error(text: str, cause: str) -> PitchwireError:
        return table.make_error(table["date"].index(text), f"{text!r} {cause}")

    cells = list(dict.fromkeys(table["date"]))
    example_by_order = {_classify_date_order(text): text for text in reversed(cells)}
    if "dmy" in example_by_order and "mdy" in example_by_order:
        cause = (
            f"has the month first, but {example_by_order['dmy']!r} the day; correct one, or pass "
            f"{format_parameter('dates')}"
        )
        raise make_error(example_by_order["mdy"], cause)
    order: DateOrder = "mdy" if "mdy" in example_by_order else "dmy"
    if "either" in example_by_order and order not in example_by_order:
        is_plausible = usually_day_first and _measure_span(cells, "dmy") <= _measure_span(
            cells, "mdy"
        )
        if not is_plausible:
            cause = (
                "could have the day or the month first; pass "
                f"{format_parameter('dates', 'dmy')} or {format_parameter('dates', 'mdy')}"
            )
            raise make_error(example_by_order["either"], cause)
    if 360 < (span := _measure_span(cells, order)) < inf and 5 * _measure_span(cells, "ymd") < span:
        raise make_error(
            cells[0], f"seems to have the year first; pass {format_parameter('dates', 'ymd')}"
        )
    if swapped := _find_swapped_date(
        {day: cell for cell in cells if (day := parse_date(cell, order))}
    ):
        cause = (
            "seems to have its day and month swapped; correct the file, or pass "
            f"{format_parameter('dates')}"
        )
        raise make_error(swapped, cause)
    return order


@lru_cache(maxsize=2**14)
def _classify_date_order(text: str) -> str | None:
    """Return the day and month order that `text` implies, "either", or None if it has no bearing.

    >>> [
    ...     _classify_date_order(text)
    ...     for text in ("13/02/18", "2/13/18", "01/02/18", "02/02/18", "2018-02-01")
    ... ]
    ['dmy', 'mdy', 'either', None, None]
    """
    if not (parts := _NUMERIC_DATE.match(text)):
        return None
    first = int(parts[1])
    second = int(parts[2])
    if first == second or min(first, second) > 12 or max(first, second) > 31:
        return None
    return "dmy" if first > 12 else "mdy" if second > 12 else "either"


def _find_swapped_date(days: dict[date, str]) -> str | None:
    """Find a date whose day and month were swapped by a program that expected the other order.

    Such a program swaps them only where both are at most 12.
    """
    unambiguous_days = [day for day in days if day.day > 12]
    if len(unambiguous_days) < 3:
        return None
    first = min(unambiguous_days) - _LONG_BREAK
    last = max(unambiguous_days) + _LONG_BREAK
    outside = [day for day in days if not first <= day <= last]
    swapped_back = (date(day.year, day.day, day.month) for day in days if day.day <= 12)
    is_swapped = len(outside) > 1 and all(first <= day <= last for day in swapped_back)
    return days[outside[0]] if is_swapped else None


def _measure_span(cells: list[str], order: DateOrder) -> float:
    """Return the days spanned by `cells` in `order`, or infinity if too few of them parse."""
    days = [day for cell in cells if (day := parse_date(cell, order))]
    return (max(days) - min(days)).days if len(days) > 0.9 * len(cells) else inf


def parse_decimal_columns(table: TextTable, columns: Sequence[int]) -> Floats:
    """Return `columns` of `table` as rows × columns, with NaN where a cell has no number.

    Raises InvalidInputError if a comma could mark either decimals or thousands.
    """
    cells = table.get_cells(columns)
    distinct_cells = dict.fromkeys(cells)
    decimal_mark = "."
    if with_comma := [cell for cell in distinct_cells if "," in cell]:
        unambiguous = (cell for cell in distinct_cells if not _DECIMAL_OR_THOUSANDS.fullmatch(cell))
        decimal_marks = {
            regex_match[1] for cell in unambiguous if (regex_match := _LAST_MARK.search(cell))
        }
        ambiguous = next(filter(_DECIMAL_OR_THOUSANDS.fullmatch, with_comma), None)
        if ambiguous and len(decimal_marks) != 1:
            cause = f"the comma in {ambiguous!r} could mark decimals or thousands; use a point"
            raise table.make_error(cells.index(ambiguous) // len(columns), cause)
        decimal_mark = "," if decimal_marks == {","} else "."
    values = {cell: parse_number(cell, decimal_mark) for cell in distinct_cells}
    return np.fromiter(map(values.__getitem__, cells), float).reshape(-1, len(columns))
