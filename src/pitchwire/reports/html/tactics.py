"""Each top cluster on a pitch, with its patterns and where to find its phases on video."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import htpy as h
from htpy import Node

from pitchwire.analytics.dtw import Paths
from pitchwire.analytics.tactics.catalogue import Catalogue, Tactic
from pitchwire.analytics.tactics.descriptions import describe_pattern, format_type_name
from pitchwire.reports.html.page import (
    DECREASE_COLOUR,
    INCREASE_COLOUR,
    render_grid,
    render_page,
    render_section,
    render_table,
)
from pitchwire.reports.html.pitch import render_pitch
from pitchwire.table import Row

_MAX_PATHS = 60
_FOREGROUND_COLOUR = "#17212b"
_HEADINGS = ("Date", "Match", "Period", "Clock", "Start", "Actions", "Seconds", "Outcome", "Threat")


class TacticPhases(NamedTuple):
    """A tactic's phases, as rows and as paths."""

    rows: list[Row]
    paths: Paths


def render_tactics_report(
    catalogue: Catalogue, phases_by_team: Mapping[str, Sequence[TacticPhases]], summary: str
) -> str:
    """Return an HTML page of `summary` and the tactics of `catalogue` in `phases_by_team`."""
    subject = next(iter(phases_by_team)) if len(phases_by_team) == 1 else "each team"
    title = (
        f"Tactics used against {subject}"
        if catalogue.settings.conceded
        else f"Tactics of {subject}"
    )
    dates = f"{catalogue.first_kickoff:%d %b %Y} to {catalogue.last_kickoff:%d %b %Y}"
    parts = [_render_navigation(phases_by_team)] if len(phases_by_team) > 1 else []
    for number, (team, team_phases) in enumerate(phases_by_team.items()):
        tactics = list(zip(catalogue.teams[team].tactics, team_phases, strict=False))
        if len(phases_by_team) > 1:
            parts.append(h.h1(id=f"team-{number}", style="margin-top:40px")[team])
        parts += [_render_tactic_section(rank, *pair) for rank, pair in enumerate(tactics, 1)]
    return render_page(title, f"{summary} Matches from {dates}.", *parts)


def _render_navigation(teams: Iterable[str]) -> Node:
    links = (h.a(href=f"#team-{number}")[team] for number, team in enumerate(teams))
    return h.nav(style="display:flex;flex-wrap:wrap;gap:4px 18px")[*links]


def _render_tactic_section(rank: int, tactic: Tactic, tactic_phases: TacticPhases) -> Node:
    statistics_text = (
        f"Phases {tactic.phases} · shots {tactic.shots} · goals {tactic.goals} · xG {tactic.xg:.1f}"
        f" · typically {tactic.actions:g} actions in {tactic.duration:.0f} s"
    )
    label = h.summary(style="cursor:pointer;margin:12px 0 0")["Every phase, by match and clock"]
    listing = h.details[label, render_table(_HEADINGS, map(_build_phase_row, tactic_phases.rows))]
    starts = _render_counts("How they start", (row["start_kind"] for row in tactic_phases.rows))
    outcomes = _render_counts("How they end", (row["outcome"] for row in tactic_phases.rows))
    picture = render_grid(
        _render_tactic_pitch(tactic, tactic_phases),
        h.div[_render_patterns(tactic), starts, outcomes],
    )
    return render_section(f"{rank}. {tactic.name}", statistics_text, picture, listing)


def _render_tactic_pitch(tactic: Tactic, tactic_phases: TacticPhases) -> Node:
    rows = tactic_phases.rows
    sample = range(0, len(rows), -(-len(rows) // _MAX_PATHS))
    has_shot = {index: rows[index]["outcome"] in ("goal", "shot") for index in sample}
    lines = [
        _render_polyline(
            tactic_phases.paths.get_path(index).tolist(),
            INCREASE_COLOUR if has_shot[index] else DECREASE_COLOUR,
            0.25,
            0.4,
        )
        for index in sorted(sample, key=has_shot.__getitem__)
    ]
    x, y = tactic.path[0]
    end_x, end_y = tactic.path[-1]
    ends = (
        h.circle(
            cx=str(x),
            cy=str(y),
            r="1.3",
            fill="#fff",
            stroke=_FOREGROUND_COLOUR,
            stroke_width="0.6",
        ),
        h.circle(cx=str(end_x), cy=str(end_y), r="1.3", fill=_FOREGROUND_COLOUR),
    )
    caption = "Attacking to the right. Black: the typical phase, ○ to ●. Orange: led to a shot."
    return render_pitch(
        caption, *lines, _render_polyline(tactic.path, _FOREGROUND_COLOUR, 0.8, 1), *ends
    )


def _render_polyline(
    path: Iterable[Sequence[float]], colour: str, width: float, opacity: float
) -> Node:
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in path)
    stroke = {"stroke": colour, "stroke_width": str(width), "stroke_opacity": str(opacity)}
    return h.polyline(points=points, fill="none", stroke_linejoin="round", **stroke)


def _render_patterns(tactic: Tactic) -> Node:
    if not tactic.patterns:
        return h.p(class_="note")["No pattern recurs in these phases."]
    items = []
    for pattern in tactic.patterns:
        support = f"In {pattern.phases} phases ({pattern.support:.0%}) · score {pattern.score:.2f}"
        description = describe_pattern(pattern.steps).capitalize()
        items.append(h.li[description, h.p(class_="note", style="margin-top:0")[support]])
    return h.div[h.strong["Patterns"], h.ol(style="padding-left:20px")[*items]]


def _render_counts(heading: str, kinds: Iterable[str]) -> Node:
    counts = " · ".join(
        f"{format_type_name(kind)} {count}" for kind, count in Counter(kinds).most_common()
    )
    return h.div[h.strong[heading], h.p(class_="note")[counts]]


def _build_phase_row(row: Row) -> list[object]:
    sides = (row["team"], row["opponent"])
    match = " v ".join(sides if row["side"] == "home" else reversed(sides))
    time_cells = (row["date"], match, row["period"], row["clock"])
    play_cells = (
        format_type_name(row["start_kind"]),
        row["actions"],
        round(row["duration"]),
        format_type_name(row["outcome"]),
    )
    return [*time_cells, *play_cells, row["threat"]]
