"""Styles on pitches, as in SoccerMix: an ellipse for a location, an arrow for a direction."""

from collections.abc import Sequence

import htpy as h
from htpy import Node
from msgspec import convert

from pitchwire.analytics.style.drivers import AVERAGE_PRECISION, Contrast
from pitchwire.reports.html.page import (
    DECREASE_COLOUR,
    INCREASE_COLOUR,
    render_grid,
    render_page,
    render_section,
    render_table,
)
from pitchwire.reports.html.pitch import render_pitch
from pitchwire.table import Row, Table

_PANELS = {
    "Passes": ("pass",),
    "Carries and take-ons": ("dribble", "take_on"),
    "Balls received": ("receival",),
    "Crosses, shots and offsides": ("cross", "shot", "shot_penalty", "goal", "offside"),
    "Interceptions and tackles": ("interception", "tackle"),
    "Clearances and goalkeeping": ("clearance", "keeper_save", "keeper_claim"),
    "Restarts": ("throw_in", "freekick", "corner", "goalkick"),
    "Fouls and lost balls": ("foul", "card", "bad_touch", "out", "owngoal"),
}
_MAX_HEADLINES = 8
_MIN_RELATIVE_STRENGTH = 0.15
"""Differences under this share of the largest are not drawn."""


def render_contrast_page(contrast: Table) -> str:
    """Return an HTML document of the prototype table `contrast`, sorted by significance."""
    provenance = contrast.made_with
    rows = convert(contrast.rows, list[Contrast])
    max_lean = abs(rows[0].lean)
    reference = provenance["reference"]
    min_difference = AVERAGE_PRECISION.min_difference
    more = [row for row in rows if row.difference >= min_difference][:_MAX_HEADLINES]
    less = [row for row in rows if row.difference <= -min_difference][:_MAX_HEADLINES]
    panels = (
        _render_contrast_pitch(title, [row for row in rows if row.type in types], max_lean)
        for title, types in _PANELS.items()
        if any(row.type in types for row in rows)
    )
    headings = (
        "Prototype",
        provenance["subject"],
        reference[0].upper() + reference[1:],
        "Difference",
    )
    table_rows = ([row.name, row.count, row.usual, row.difference] for row in rows)
    return render_page(
        f"{provenance['subject']}, compared with {provenance['reference']}",
        _format_summary(provenance),
        render_section(
            "The largest differences",
            f"Actions per {provenance['per']}: {provenance['subject']} v {reference}. "
            "Play runs to the right. An ellipse spans one standard deviation of a "
            "prototype's places, and an arrow is its direction.",
            render_grid(
                _render_headline("More", more, max_lean), _render_headline("Less", less, max_lean)
            ),
        ),
        render_section(
            "By type of action",
            "Stronger colour is a larger difference.",
            _render_legend(),
            render_grid(*panels),
        ),
        render_section(
            "The figures", f"Actions per {provenance['per']}.", render_table(headings, table_rows)
        ),
    )


def render_gallery_page(ranking: Table, profiles: Sequence[Table]) -> str:
    """Return an HTML document of a `ranking` of teams or players, and some of their `profiles`."""
    profile_rows = [
        convert(profile.rows[: 3 * _MAX_HEADLINES], list[Contrast]) for profile in profiles
    ]
    max_lean = max(abs(rows[0].lean) for rows in profile_rows)
    pitches = (
        _render_contrast_pitch(profile.made_with["subject"], rows, max_lean)
        for profile, rows in zip(profiles, profile_rows, strict=True)
    )
    columns = ranking.shown or ranking.columns
    headings = [column.replace("_", " ").capitalize() for column in columns]
    rows = render_table(headings, ([row[column] for column in columns] for row in ranking))
    explanation = f"Each against {profiles[0].made_with['reference']}, attacking to the right."
    return render_page(
        ranking.title,
        f"The prototypes were fitted on {ranking.made_with['model']}.",
        render_section("Ranking", "Click a heading to sort.", rows),
        render_section("Profiles", explanation, _render_legend(), render_grid(*pitches)),
    )


def _format_summary(provenance: Row) -> str:
    percentile = provenance["percentile"]
    percentile_text = (
        "" if percentile is None else f", which is at percentile {percentile} of what history shows"
    )
    return (
        "The Hellinger distance between the two styles is "
        f"{provenance['distance']:.3f}{percentile_text}. "
        f"The matches are from {', '.join(provenance['competitions'])}. "
        f"The prototypes were fitted on {provenance['model']}."
    )


def _render_legend() -> Node:
    swatches = (("● more  ", INCREASE_COLOUR), ("● less", DECREASE_COLOUR))
    return h.p[*(h.b(style=f"color:{colour};white-space:pre")[text] for text, colour in swatches)]


def _render_headline(title: str, rows: list[Contrast], max_lean: float) -> Node:
    items = (
        h.li[f"{row.name}: ", h.b[f"{row.count:.1f}"], f"\xa0v\xa0{row.usual:.1f}"] for row in rows
    )
    marks = [_render_prototype(row, max_lean) for row in reversed(rows)]
    numbers = [_render_rank_label(rank, row) for rank, row in enumerate(rows, 1)]
    return h.div[render_pitch(title, *marks, *numbers), h.ol[*items]]


def _render_contrast_pitch(caption: str, rows: list[Contrast], max_lean: float) -> Node:
    visible = [
        row
        for row in rows
        if abs(row.lean) > _MIN_RELATIVE_STRENGTH * max_lean
        and abs(row.difference) >= AVERAGE_PRECISION.min_difference
    ]
    return render_pitch(caption, *(_render_prototype(row, max_lean) for row in reversed(visible)))


def _render_prototype(row: Contrast, max_lean: float) -> Node:
    colour = INCREASE_COLOUR if row.lean > 0 else DECREASE_COLOUR
    strength = abs(row.lean) / max_lean
    rotation = f"rotate({row.tilt})"
    shapes = [h.ellipse(rx=str(row.rx), ry=str(row.ry), transform=rotation, stroke_width="0.2")]
    if row.direction is not None:
        arrow = f"M0 0H{4 + 5 * strength:.1f}m-1.6 -1.1l1.6 1.1l-1.6 1.1"
        rotation = f"rotate({row.direction})"
        width = f"{0.3 + 0.5 * strength:.2f}"
        shapes.append(h.path(d=arrow, transform=rotation, fill="none", stroke_width=width))
    return h.g(
        transform=f"translate({row.x} {row.y})",
        fill=colour,
        fill_opacity=f"{0.4 * strength:.2f}",
        stroke=colour,
        stroke_opacity=f"{0.25 + 0.75 * strength:.2f}",
        stroke_linecap="round",
        stroke_linejoin="round",
    )[h.title[f"{row.name}: {row.count:.1f} against {row.usual:.1f}"], *shapes]


def _render_rank_label(rank: int, row: Contrast) -> Node:
    """Render `rank` at the arrow's tip if there is one, as prototypes may share a centre."""
    transform = f"translate({row.x} {row.y})"
    angle = row.direction
    if angle is not None:
        transform += f" rotate({angle}) translate(10.5) rotate({-angle})"
    return h.text(
        transform=f"{transform} scale(1 -1)",
        font_size="2.8",
        font_weight=600,
        text_anchor="middle",
        dominant_baseline="central",
    )[rank]
