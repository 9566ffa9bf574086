"""A coach's report as a page with no script, so that it opens anywhere and prints well."""

from collections.abc import Callable
from importlib.metadata import version
from importlib.resources import files

import htpy as h
from htpy import Node
from markupsafe import Markup

from pitchwire.reports.content.report import (
    Exhibit,
    Grid,
    MoveExample,
    MoveExamples,
    Report,
    Section,
)
from pitchwire.reports.html.charts import render_svg_exhibit
from pitchwire.reports.html.page import render_document

UrlBuilder = Callable[[MoveExample], str]


def render_briefing_page(report: Report, build_url: UrlBuilder | None = None) -> str:
    """Return `report` as a self-contained HTML document, whose moves link to `build_url`."""
    style = Markup((files(__package__) / "briefing.css").read_text("utf-8"))
    header = h.header[h.h1[report.title], h.p[report.subtitle]]
    caveats = [h.p(class_="gaps")[" ".join(report.gaps)]] if report.gaps else []
    footer = h.footer[" ".join([*report.notes, f"Made with pitchwire {version('pitchwire')}."])]
    sections = (_render_section(section, build_url) for section in report.sections)
    body = h.body[header, *caveats, *sections, footer]
    return render_document(report.title, h.style[style], body)


def _render_section(section: Section, build_url: UrlBuilder | None) -> Node:
    """Render the sentences and the main exhibit of `section`, then its other rows."""
    points = [h.li[sentence.text] for sentence in section.sentences]
    top: list[Node] = [h.ul[*points]] if points else []
    exhibits = [[_render_exhibit(exhibit, build_url) for exhibit in row] for row in section.rows]
    if section.beside and exhibits:
        top += exhibits.pop(0)
    rows = (h.div(class_="row")[*row] for row in (top, *exhibits) if row)
    return h.section[h.h2[section.title], *rows]


def _render_move_examples(exhibit: MoveExamples, build_url: UrlBuilder | None) -> Node:
    rows = []
    for example in exhibit.examples:
        clock: Node = example.clock
        if build_url:
            clock = h.a(href=build_url(example), target="_blank")[clock]
        outcome = f"{example.outcome}, {example.xg:.2f} xG" if example.xg else example.outcome
        match = f"{example.opponent} ({example.venue})", h.br, h.small[example.date]
        rows.append(h.tr[h.td[*match], h.td[clock], h.td[outcome.replace("_", " ")]])
    head = h.tr[*(h.th[heading] for heading in (exhibit.caption, "Clock", "Outcome"))]
    return h.div(class_="grid")[h.table[h.thead[head], h.tbody[*rows]]]


def _render_exhibit(exhibit: Exhibit, build_url: UrlBuilder | None) -> Node:
    if isinstance(exhibit, MoveExamples):
        return _render_move_examples(exhibit, build_url)
    if not isinstance(exhibit, Grid):
        return render_svg_exhibit(exhibit)
    css_classes = [
        "words" if index < exhibit.text_column_count else "figure"
        for index in range(len(exhibit.headings))
    ]
    css_classes = [
        f"{css_class} usual" if heading == "usual" else css_class
        for css_class, heading in zip(css_classes, exhibit.headings, strict=True)
    ]
    head, *body = (
        h.tr[
            *(
                cell_element(class_=css_class)[cell]
                for cell, css_class in zip(row, css_classes, strict=True)
            )
        ]
        for cell_element, row in ((h.th, exhibit.headings), *((h.td, row) for row in exhibit.rows))
    )
    return h.div(class_="grid")[h.table[h.thead[head], h.tbody[*body]]]
