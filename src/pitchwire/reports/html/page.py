"""The HTML builders that all reports share. Strings are escaped unless they are `Markup`."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib.metadata import version
from importlib.resources import files
from typing import Any, NamedTuple

import htpy as h
from htpy import Node
from markupsafe import Markup

INCREASE_COLOUR = "#d55e00"
DECREASE_COLOUR = "#0072b2"
PALETTE = (
    DECREASE_COLOUR,
    INCREASE_COLOUR,
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#555555",
    "#b8a800",
)
"""After Okabe and Ito: distinct to colour-blind readers."""


class SortableCell(NamedTuple):
    """A table cell that displays `text` and sorts by `number`."""

    number: float
    text: str


def render_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Node:
    """Return a table of `rows` that sorts by whichever of `headings` is clicked."""
    head = h.tr[*(h.th(scope="col")[h.button[heading]] for heading in headings)]
    body = (h.tr[*map(_render_cell, row)] for row in rows)
    return h.div(class_="scroll")[h.table[h.thead[head], h.tbody[*body]]]


def _render_cell(value: object) -> Node:
    if isinstance(value, SortableCell):
        return h.td(data_number=str(value.number))[value.text]
    if isinstance(value, int | float):
        return h.td(data_number=str(value))[
            f"{value:.3f}" if isinstance(value, float) else str(value)
        ]
    return h.td["–" if value is None else str(value)]


def escape_label(text: str) -> str:
    """Escape the user's `text` for a plotly figure, which would interpret tags as markup."""
    return escape(text, quote=False)


def render_figure(plot: Any, height: int = 420) -> Node:
    """Return the plotly figure `plot` in the reports' style, `height` pixels high."""
    plot.update_layout(
        template="plotly_white",
        colorway=PALETTE,
        height=height,
        font={"family": "Inter, system-ui, sans-serif"},
        margin={"l": 60, "r": 20, "t": 40, "b": 50},
    )
    # By default plotly offers a button that uploads the figure's data to its own site.
    config = {"displaylogo": False, "responsive": True, "showSendToCloud": False}
    return Markup(plot.to_html(full_html=False, include_plotlyjs=False, config=config))


def render_section(title: str, explanation: str, *content: Node) -> Node:
    """Return a section with `title`, `explanation` and `content`."""
    return h.section[h.h2[title], h.p(class_="note")[explanation], *content]


def render_grid(*cells: Node) -> Node:
    """Return `cells` side by side, as many per row as fit."""
    return h.div(class_="grid")[*cells]


def render_page(title: str, summary: str, *sections: Node) -> str:
    """Return a document of `title`, `summary` and `sections`, embedding plotly if it is needed."""
    assets = files(__package__)
    footer = h.footer[f"Made with pitchwire {version('pitchwire')}"]
    body = Markup(h.main[h.h1[title], h.p(class_="lead")[summary], *sections, footer])
    head = [h.style[Markup((assets / "report.css").read_text("utf-8"))]]
    if 'class="plotly-graph-div"' in body:
        from plotly.offline import get_plotlyjs

        head.append(h.script[Markup(get_plotlyjs())])
    sort_script = h.script(type="module")[Markup((assets / "sort.js").read_text("utf-8"))]
    return render_document(title, head, h.body[body, sort_script])


def render_document(title: str, head: Node, body: h.Element) -> str:
    """Return the HTML document with `title`, the extra `head` elements, and `body`."""
    metadata = (
        h.meta(charset="utf-8"),
        h.meta(name="viewport", content="width=device-width, initial-scale=1"),
        h.link(rel="icon", href="data:,"),
    )
    # A plain str, as Markup would escape whatever a caller joins to it or replaces in it.
    return "".join(h.html(lang="en")[h.head[metadata, h.title[title], head], body].iter_chunks())
