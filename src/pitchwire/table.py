"""The result of a study: rows that print, export and turn into a DataFrame."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from html import escape
from typing import Any

Row = dict[str, Any]

_MAX_NOTEBOOK_ROWS = 30
_CONTROL_CHARACTERS = dict.fromkeys([*range(32), *range(127, 160)], " ")


@dataclass
class Table:
    """Rows of plain values.

    >>> Table([{"team": "Leicester", "entropy": 1.51}])[0]["team"]
    'Leicester'
    """

    rows: list[Row]
    title: str = ""
    shown: tuple[str, ...] = ()
    """The columns to print for people; all of them if empty."""
    made_with: Row = field(default_factory=dict)
    """The model and settings behind the figures, which exports carry."""

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row))

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> Row:
        return self.rows[index]

    def _repr_html_(self) -> str:
        """Return an HTML table of the first rows and the visible columns, for a notebook."""

        def render_row(tag: str, values: Iterable[object]) -> str:
            cells = (f"<{tag}>{escape(format_cell(value))}</{tag}>" for value in values)
            return f"<tr>{''.join(cells)}</tr>"

        columns = self.shown or self.columns
        visible_rows = self.rows[:_MAX_NOTEBOOK_ROWS]
        body = "".join(render_row("td", map(row.get, columns)) for row in visible_rows)
        caption = (
            f"{len(visible_rows)} of {len(self):,} rows, {len(columns)} of "
            f"{len(self.columns)} columns"
        )
        # The classes keep MathJax from reading a name between dollar signs as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(self.title)}</p><table>'
            f"<thead>{render_row('th', columns)}</thead><tbody>{body}</tbody></table>"
            f"<p>{caption}</p></div>"
        )

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """A notebook keeps this text beside the HTML, and would otherwise keep every row."""
        printer.text("\n".join(replace(self, rows=self.rows[:_MAX_NOTEBOOK_ROWS]).lines()))

    def lines(self) -> Iterator[str]:
        """Yield the title and the visible columns, aligned for a terminal."""
        from rich.cells import cell_len

        if self.title:
            yield from (format_cell(self.title), "")
        columns = []
        for name in self.shown or self.columns:
            values = [row.get(name) for row in self]
            cells = [name.replace("_", " "), *map(format_cell, values)]
            width = max(map(cell_len, cells))
            cells.insert(1, "-" * width)
            is_numeric = any(type(value) in (int, float) for value in values)
            paddings = [(cell, " " * (width - cell_len(cell))) for cell in cells]
            columns.append(
                [padding + cell if is_numeric else cell + padding for cell, padding in paddings]
            )
        yield from ("  ".join(line).rstrip() for line in zip(*columns, strict=True))

    def to_pandas(self) -> Any:
        """Return a DataFrame of the rows, with `made_with` in `attrs`. Needs the `pandas` extra."""
        import pandas

        frame = pandas.DataFrame(self.rows, columns=self.columns)
        frame.attrs = dict(self.made_with)
        return frame


def format_cell(value: object) -> str:
    """Return `value` as display text, without control characters."""
    match value:
        case None:
            return "-"
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.4f}"
        case [int(home), int(away)]:
            return f"{home}-{away}"
        case list() | tuple():
            return ", ".join(map(format_cell, value))
    return str(value).translate(_CONTROL_CHARACTERS)
