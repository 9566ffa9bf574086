"""Maps a table's headings to fields, and filters its rows by the user's conditions."""

import operator
import re
from collections.abc import Callable, Container, Mapping
from typing import Any, NamedTuple

from pitchwire.errors import format_parameter
from pitchwire.producers.options import OptionError
from pitchwire.producers.readers.tables.text_table import TextTable, normalize_heading

DATE = "date"
"""The pool applies conditions on this column, as date text does not sort chronologically."""
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<=": operator.le, ">=": operator.ge, "!=": operator.ne,
    "=": operator.eq, "<": operator.lt, ">": operator.gt,
}  # fmt: skip
_CONDITION = re.compile(rf"(.+?)({'|'.join(_COMPARISONS)})=?(.*)")


class TableLayout(NamedTuple):
    """The fields of one kind of table, and the headings under which they are found."""

    synonyms: dict[str, str]
    """The usual headings of each field, besides its own name, the likeliest first."""
    required: tuple[str, ...]

    def locate(self, headings: list[str], mapping: Mapping[str, str]) -> dict[str, int]:
        """Return the column index of each field in `headings`.

        The user's `mapping` has precedence.
        """
        index_by_heading = {name: index for index, name in reversed(list(enumerate(headings)))}
        field_headings = (
            (field, self._find_heading(field, index_by_heading, mapping)) for field in self.synonyms
        )
        return {field: index_by_heading[name] for field, name in field_headings if name}

    def has_required_fields(self, headings: list[str], mapping: Mapping[str, str]) -> bool:
        """Return whether `headings`, with the user's `mapping`, cover every required field."""
        return all(self._find_heading(field, headings, mapping) for field in self.required)

    def _find_heading(
        self, field: str, headings: Container[str], mapping: Mapping[str, str]
    ) -> str | None:
        names = (
            normalize_heading(mapping.get(field, field)),
            normalize_heading(field),
            *self.synonyms[field].split(),
        )
        return next((name for name in names if name in headings), None)


class RowCondition(NamedTuple):
    """A row filter. Runs of digits compare as numbers, and letter case is ignored.

    >>> (
    ...     RowCondition.parse("round<=10").evaluate("9"),
    ...     RowCondition.parse("season<2012").evaluate("2012-13"),
    ... )
    (True, False)
    """

    column: str
    comparison: str
    value: str

    @classmethod
    def parse(cls, expression: str) -> "RowCondition":
        """Parse an `expression` such as division=1. Raises OptionError if it is malformed."""
        if not (parts := _CONDITION.fullmatch(expression)):
            raise OptionError(
                f"{format_parameter('where', expression)}: expected a condition such as division=1"
            )
        return cls(normalize_heading(parts[1]), parts[2], parts[3])

    def evaluate(self, cell: str) -> bool:
        """Return whether `cell` satisfies the condition."""
        return _COMPARISONS[self.comparison](
            _to_natural_sort_key(cell), _to_natural_sort_key(self.value)
        )

    def filter(self, table: TextTable) -> TextTable:
        """Return the rows of `table` that meet the condition, or all if it lacks the column."""
        if self.column == DATE or self.column not in table.headings:
            return table
        cells = table.get_column(self.column)
        verdicts = {cell: self.evaluate(cell) for cell in set(cells)}
        return table.select_rows([row for row, cell in enumerate(cells) if verdicts[cell]])


def _to_natural_sort_key(text: str) -> list[str]:
    runs = re.findall(r"\d+|[^\W\d]+", re.sub(r"[.,]0+$", "", text.casefold()))
    return [run.zfill(20) if run.isdigit() else run for run in runs]
