"""The league report: the figures of Lopes and Machado, for one season or many overlaid."""

from collections.abc import Mapping
from itertools import compress, groupby
from operator import itemgetter
from typing import Any

import htpy as h
import numpy as np
from htpy import Node
from plotly import graph_objects as go
from plotly.colors import sample_colorscale

from pitchwire.analytics.league.measures import MEASURES
from pitchwire.analytics.league.types import Round
from pitchwire.processors.league.dynamics import DIVERGENCE_KINDS, SWEEP_ALPHAS, SeasonDynamics
from pitchwire.reports.html.page import (
    DECREASE_COLOUR,
    INCREASE_COLOUR,
    PALETTE,
    escape_label,
    render_figure,
    render_grid,
    render_page,
    render_section,
    render_table,
)
from pitchwire.table import Table

_MEASURE_LABELS = dict(
    zip(
        MEASURES,
        ["Entropy", "Mutual information", "Fractional entropy", "Fractional mutual information"],
        strict=True,
    )
)
_DIVERGENCE_LABELS = dict(
    zip(DIVERGENCE_KINDS, ["Jensen-Shannon divergence", "Fractional divergence"], strict=True)
)
_DIMENSIONS = range(1, 7)
Trace = dict[str, Any]
Rounds = Mapping[str, list[Round]]


def render_league_report(
    heading: str,
    rounds: Rounds,
    fits: Table,
    standings: Table,
    seasons: Mapping[str, SeasonDynamics],
) -> str:
    """Return an HTML document of `rounds`, `fits`, `standings` and the dynamics of `seasons`.

    With no `seasons`, as for a cup's groups, it has only the standings.
    """
    if not seasons:
        title = ", ".join(dict.fromkeys(row["competition"] for row in standings))
        return render_page(
            f"Tables: {title}", "Groups have no league entropy.", _render_standings(standings)
        )
    figures = _LeagueCharts(rounds, seasons)
    names = list(seasons)
    title = names[0] if len(names) == 1 else f"{len(names)} seasons, {names[0]} to {names[-1]}"
    sections = [figures.render_curves(), figures.render_phase_planes()]
    if figures.latest_season:
        sections += [
            figures.render_sweep(),
            figures.render_divergences(),
            figures.render_maps(),
            figures.render_map_diagnostics(),
        ]
    sections.append(figures.render_fits(fits))
    if len(names) == 1:
        sections.append(_render_standings(standings))
    return render_page(f"League dynamics: {title}", _format_summary(heading, rounds), *sections)


def _render_standings(standings: Table) -> Node:
    """Render a table for each group, or each part of a split, in the order of the rows."""
    group_key = itemgetter("competition", "stage", "group")
    varying = [len(set(names)) > 1 for names in zip(*map(group_key, standings), strict=True)]
    hidden = {"competition", "provisional", "stage", "group", "rules_assumed"}
    hidden |= set(standings.columns) - set(standings.shown or standings.columns)
    content: list[Node] = []
    for names, rows in groupby(standings, group_key):
        heading = " · ".join(name for name in compress(names, varying) if name)
        content += [h.h3[heading]] if heading else []
        content.append(_render_rows(Table(list(rows)), *hidden))
    return render_section("Table", f"{standings.title}.", *content)


def _format_summary(heading: str, rounds: Rounds) -> str:
    summary = f"{heading}. A round's state is the matrix of all goals so far between teams."
    inferred = [name for name, rows in rounds.items() if any(row.inferred for row in rows)]
    provisional = [name for name, rows in rounds.items() if any(row.provisional for row in rows)]
    for flagged_seasons, meaning in (
        (inferred, "Rounds are inferred"),
        (provisional, "Matches are to come"),
    ):
        if flagged_seasons:
            season_list = (
                ", ".join(flagged_seasons)
                if len(flagged_seasons) < 4
                else f"{len(flagged_seasons)} of the seasons"
            )
            summary += f" {meaning} in {season_list}."
    return f"{summary} After Lopes and Machado, Entropy 21(2):187, 2019."


class _LeagueCharts:
    def __init__(self, rounds: Rounds, seasons: Mapping[str, SeasonDynamics]) -> None:
        self._seasons = seasons
        self._is_single_season = len(seasons) == 1
        self._rounds = rounds
        self._colours = dict(zip(seasons, _select_colours(len(seasons)), strict=False))
        long_enough = [name for name, season in seasons.items() if len(season.rounds) > 1]
        self.latest_season = long_enough[-1] if long_enough else ""
        """The season of the figures that cannot be overlaid."""

    def render_curves(self) -> Node:
        plots = (
            _render_plot(
                self._build_curve_traces(measure), _MEASURE_LABELS[measure], "Round", "Nats"
            )
            for measure in MEASURES
        )
        explanation = "Entropy grows as goals spread over more pairs of teams. "
        explanation += (
            "Lines are fits of a · b^r · r^c."
            if self._is_single_season
            else "Each line is a season."
        )
        return render_section(
            "Round by round", explanation, self._render_legend(), render_grid(*plots)
        )

    def render_phase_planes(self) -> Node:
        plots = (
            _render_plot(
                [self._build_path_trace(name, x, y) for name in self._rounds],
                "",
                _MEASURE_LABELS[x],
                _MEASURE_LABELS[y],
            )
            for x, y in (MEASURES[:2], MEASURES[2:])
        )
        explanation = "Mutual information against entropy, a point for each round."
        return render_section("Phase plane", explanation, render_grid(*plots))

    def render_sweep(self) -> Node:
        season = self._seasons[self.latest_season]
        values = season.compute_alpha_sweep(SWEEP_ALPHAS)
        round_indices = sorted(
            {0, *(len(season.rounds) * quarter // 4 - 1 for quarter in range(1, 5))} - {-1}
        )
        plots = (
            _render_plot(
                [
                    {
                        "x": SWEEP_ALPHAS,
                        "y": values[:, round_index, column],
                        "name": f"Round {season.rounds[round_index]}",
                    }
                    | {"mode": "lines", "line_color": colour}
                    for round_index, colour in zip(
                        round_indices, _sample_colour_scale(len(round_indices)), strict=True
                    )
                ],
                _MEASURE_LABELS[measure],
                "α",
                "Nats",
                showlegend=True,
                yaxis_range=_compute_sweep_range(values[:, round_indices, column]),
            )
            for column, measure in enumerate(MEASURES[2:])
        )
        explanation = (
            f"The fractional order α in {self.latest_season}. At 0 the measures are Shannon's."
        )
        return render_section("The α sweep", explanation, render_grid(*plots))

    def render_divergences(self) -> Node:
        season = self._seasons[self.latest_season]
        axes = {"x": season.rounds, "y": season.rounds}
        plots = (
            _render_plot(
                [axes | {"type": "heatmap", "z": z, "colorscale": "Blues"}],
                _DIVERGENCE_LABELS[kind],
                "Round",
                "Round",
            )
            for kind, z in season.divergences.items()
        )
        return render_section(
            "Between rounds",
            f"How far apart the states of {self.latest_season} are.",
            render_grid(*plots),
        )

    def render_maps(self) -> Node:
        plots = (
            _render_3d_plot(
                self._build_map_traces(kind), _DIVERGENCE_LABELS[kind], "xyz", to_scale=True
            )
            for kind in DIVERGENCE_KINDS
        )
        explanation = (
            "Multidimensional scaling: rounds that are alike lie close together. Drag to turn."
        )
        return render_section("Maps", explanation, self._render_legend(), render_grid(*plots))

    def render_map_diagnostics(self) -> Node:
        shepards = (
            _render_plot(
                self._build_shepard_traces(kind),
                _DIVERGENCE_LABELS[kind],
                "Divergence",
                "Distance on the map",
            )
            for kind in DIVERGENCE_KINDS
        )
        stresses = (
            _render_plot(self._build_stress_traces(kind), "", "Dimensions", "Stress", xaxis_dtick=1)
            for kind in DIVERGENCE_KINDS
        )
        explanation = (
            f"Shepard plots of {self.latest_season}, where a perfect map lies on the diagonal; "
            "and the stress that is left with each number of dimensions."
        )
        return render_section(
            "How true the maps are", explanation, render_grid(*shepards, *stresses)
        )

    def render_fits(self, fits: Table) -> Node:
        explanation = "Least squares on the rounds that have been played out."
        if self._is_single_season:
            return render_section(
                "Fits of a · b^r · r^c", explanation, _render_rows(fits, "competition")
            )
        loci = (
            _render_3d_plot(self._build_locus_traces(measure), _MEASURE_LABELS[measure], "abc")
            for measure in MEASURES
        )
        explanation += " Each point is a season."
        return render_section(
            "The locus of a, b and c",
            explanation,
            self._render_legend(),
            render_grid(*loci),
            _render_rows(fits),
        )

    def _render_legend(self) -> Node:
        entries = (
            h.span(style="white-space: nowrap")[h.span(style=f"color: {colour}")["● "], name]
            for name, colour in self._colours.items()
        )
        style = "display: flex; flex-wrap: wrap; gap: 0 16px; margin-bottom: 12px; font-size: 13px"
        return None if self._is_single_season else h.div(style=style)[*entries]

    def _create_trace(self, name: str, mode: str, **data: object) -> Trace:
        colour = self._colours[name]
        styles = {"line": {"color": colour, "width": 1.3}, "marker": {"color": colour, "size": 6}}
        return {"name": escape_label(name), "mode": mode, **styles, **data}

    def _build_path_trace(self, name: str, x: str, y: str) -> Trace:
        rows = self._rounds[name]
        points = {"x": [getattr(row, x) for row in rows], "y": [getattr(row, y) for row in rows]}
        single_season_mode = "markers" if x == "round" else "lines+markers"
        hover = [f"Round {row.round}" for row in rows]
        return self._create_trace(
            name,
            single_season_mode if self._is_single_season else "lines",
            hovertext=hover,
            **points,
        )

    def _build_curve_traces(self, measure: str) -> list[Trace]:
        traces = [self._build_path_trace(name, "round", measure) for name in self._rounds]
        for name, season in self._seasons.items():
            if self._is_single_season and (trend := season.trends[measure]):
                first = season.rounds[0]
                last = season.rounds[-1]
                rounds = np.linspace(first, last, 4 * (last - first) + 1)
                line = {"color": INCREASE_COLOUR, "width": 1.5}
                traces.append(
                    self._create_trace(name, "lines", x=rounds, y=trend.evaluate(rounds), line=line)
                )
        return traces

    def _build_map_traces(self, kind: str) -> list[Trace]:
        traces = []
        for name, season in self._seasons.items():
            if embedding := season.maps[kind]:
                rounds = season.rounds
                last = season.rounds[-1]
                labelled_rounds = {1, 2, 3, 5, 10, 20, last} if self._is_single_season else ()
                traces.append(
                    self._create_trace(name, "lines+markers+text", type="scatter3d")
                    | dict(zip("xyz", embedding.canonical_points.T, strict=True))
                    | {
                        "text": [
                            str(number) if number in labelled_rounds else "" for number in rounds
                        ]
                    }
                    | {"hovertext": [f"Round {number}" for number in rounds]}
                    | {
                        "marker": {
                            "color": self._colours[name],
                            "size": 3 if self._is_single_season else 2,
                        }
                    }
                )
        return traces

    def _build_shepard_traces(self, kind: str) -> list[Trace]:
        season = self._seasons[self.latest_season]
        if not (embedding := season.maps[kind]):
            return []
        pairs = np.triu_indices(len(season.rounds), 1)
        divergences = season.divergences[kind][pairs]
        diagonal = [0, embedding.distances.max()]
        marker_style = {"color": DECREASE_COLOUR, "size": 4, "opacity": 0.5}
        return [
            {
                "x": diagonal,
                "y": diagonal,
                "mode": "lines",
                "line_color": "#9aa5b1",
                "hoverinfo": "skip",
            },
            self._create_trace(
                self.latest_season,
                "markers",
                x=divergences,
                y=embedding.distances[pairs],
                marker=marker_style,
            ),
        ]

    def _build_stress_traces(self, kind: str) -> list[Trace]:
        mode = "lines+markers" if self._is_single_season else "lines"
        return [
            self._create_trace(
                name, mode, x=list(_DIMENSIONS), y=season.compute_stresses(kind, _DIMENSIONS)
            )
            for name, season in self._seasons.items()
        ]

    def _build_locus_traces(self, measure: str) -> list[Trace]:
        return [
            self._create_trace(
                name, "markers", type="scatter3d", x=[trend.a], y=[trend.b], z=[trend.c]
            )
            for name, season in self._seasons.items()
            if (trend := season.trends[measure])
        ]


def _select_colours(count: int) -> list[str]:
    return list(PALETTE) if count <= 5 else _sample_colour_scale(count)


def _sample_colour_scale(count: int) -> list[str]:
    return list(sample_colorscale("Viridis", np.linspace(0, 0.9, count).tolist()))


def _compute_sweep_range(values: np.typing.NDArray[np.float64]) -> list[float]:
    """Return a y range that clips the negative entropy near α = 1, which would flatten the rest."""
    top = float(np.abs(values.max())) or 1.0
    return [max(float(values.min()), -top / 2) - top / 20, top * 1.05]


def _render_plot(traces: list[Trace], title: str, x: str, y: str, **layout: object) -> Node:
    plot = go.Figure(traces).update_layout(
        {"showlegend": False, "xaxis_title": x, "yaxis_title": y, **layout},
        title=_build_title(title),
    )
    return render_figure(plot, height=360)


def _render_3d_plot(traces: list[Trace], title: str, axes: str, to_scale: bool = False) -> Node:
    """Render `traces` in 3-D. With `to_scale` the axes have equal spans, preserving distances."""
    ranges: list[list[float] | None] = [None] * 3
    if to_scale and traces:
        points = np.hstack([[trace[axis] for axis in "xyz"] for trace in traces])
        low = points.min(axis=1)
        high = points.max(axis=1)
        half_span = 0.55 * (high - low).max()
        ranges = [[middle - half_span, middle + half_span] for middle in (low + high) / 2]
    scene: dict[str, object] = {
        f"{axis}axis": {"title": name, "nticks": 5, "range": span}
        for axis, name, span in zip("xyz", axes, ranges, strict=True)
    }
    camera = {"eye": {"x": 0.8, "y": -1.7, "z": 0.8}, "center": {"z": -0.2}}
    scene |= {"aspectmode": "cube", "camera": camera}
    plot = go.Figure(traces).update_layout(showlegend=False, title=_build_title(title), scene=scene)
    return render_figure(plot, height=460)


def _build_title(text: str) -> dict[str, object]:
    return {"text": text, "font": {"size": 14}}


def _render_rows(rows: Table, *hidden: str) -> Node:
    columns = [column for column in rows.columns if column not in hidden]
    cells = ([_format_cell(row[column]) for column in columns] for row in rows)
    return render_table(
        [
            column.replace("_", " ").capitalize() if len(column) > 1 else column
            for column in columns
        ],
        cells,
    )


def _format_cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return _MEASURE_LABELS.get(value, value) if isinstance(value, str) else value
