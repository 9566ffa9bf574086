"""The tiers report: the teams among their ellipses, the search, and the rival methods."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import numpy as np
from htpy import Node
from plotly import graph_objects as go

from pitchwire.analytics.tiers.model import STANDARD_SEASON_MATCHES, Tier, TierModel
from pitchwire.reports.html.page import (
    PALETTE,
    escape_label,
    render_figure,
    render_grid,
    render_page,
    render_section,
    render_table,
)
from pitchwire.table import Table

_LEGEND_ABOVE = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"}
"""A legend inside a plot could cover a point."""
_RADII = np.sqrt(-2 * np.log([0.5, 0.05]))
"""Of the ellipses that hold 50% and 95% of a Gaussian in the plane."""


def render_tiers_report(
    model: TierModel, teams: Table, search: Table, selection_reason: str, comparison: Table | None
) -> str:
    """Return an HTML document of `model`, its `teams`, the `search` and any `comparison`.

    `selection_reason` says why the search chose `model`.
    """
    scatter_caption = (
        f"Scaled to {STANDARD_SEASON_MATCHES} matches. The ellipses hold 50% and 95% of each tier."
    )
    if any(row["projection"] for row in teams):
        scatter_caption += " A hollow point is a projection from an unfinished season."
    sections = [
        render_section("Points and goals", scatter_caption, _render_tier_scatter(model, teams)),
        render_section(
            "The search",
            f"Lower is better. {selection_reason} A mixture has collapsed, and cannot be chosen or "
            "drawn here, if a tier has fewer teams than parameters, or is no team's likeliest.",
            render_grid(
                _render_criterion_chart(search, "bic"), _render_criterion_chart(search, "aic")
            ),
            _render_search_table(search),
        ),
        *([_render_comparison_section(comparison)] if comparison else []),
        render_section(
            "Teams", "Each team's membership of each tier.", _render_teams_table(model, teams)
        ),
    ]
    return render_page("Team tiers", f"{teams.title}. Fitted on {model.description}.", *sections)


def _render_tier_scatter(model: TierModel, teams: Table) -> Node:
    plot = go.Figure()
    for number, (tier, name, colour) in enumerate(zip(model.tiers, model.names, cycle(PALETTE)), 1):
        rows = [row for row in teams if row["tier"] == number]
        symbols = ["circle-open" if row["projection"] else "circle" for row in rows]
        plot.add_traces([ring | {"line_color": colour} for ring in _iter_ellipse_traces(tier)])
        plot.add_scatter(
            x=[row["scaled_points"] for row in rows],
            y=[row["scaled_goals"] for row in rows],
            hovertext=[escape_label(f"{row['team']}, {row['competition']}") for row in rows],
            name=name.capitalize(),
            mode="markers",
            marker={"color": colour, "size": 7, "opacity": 0.8, "symbol": symbols},
        )
    return render_figure(
        plot.update_layout(xaxis_title="Points", yaxis_title="Goals scored", legend=_LEGEND_ABOVE),
        height=540,
    )


def _iter_ellipse_traces(tier: Tier) -> Iterator[dict[str, Any]]:
    spread = tier.spread
    angles = np.linspace(0, 2 * np.pi, 91)
    shape = np.linalg.cholesky([[spread.points, spread.both], [spread.both, spread.goals]])
    x, y = shape @ np.array([np.cos(angles), np.sin(angles)])
    for radius in _RADII:
        outline = {"x": tier.points + radius * x, "y": tier.goals + radius * y, "fill": "toself"}
        yield outline | {"mode": "lines", "opacity": 0.2, "showlegend": False, "hoverinfo": "skip"}


def _render_criterion_chart(search: Table, criterion: str) -> Node:
    plot = go.Figure()
    for covariance in "full", "diagonal":
        for shared in False, True:
            rows = [
                row for row in search if (row["covariance"], row["shared"]) == (covariance, shared)
            ]
            sizes = sorted({row["k"] for row in rows})
            scores_by_size = (
                [row[criterion] for row in rows if row["k"] == k and not row["collapsed"]]
                for k in sizes
            )
            name = f"{covariance}, {'shared' if shared else 'unshared'}"
            plot.add_scatter(
                x=sizes, y=[min(scores, default=None) for scores in scores_by_size], name=name
            )
    plot.update_layout(xaxis={"title": "Tiers", "dtick": 1}, yaxis_title=criterion.upper())
    return render_figure(plot.update_layout(legend=_LEGEND_ABOVE), height=340)


def _render_search_table(search: Table) -> Node:
    headings = [
        "k",
        "Covariance",
        "Shared",
        "Regularisation",
        "Parameters",
        "AIC",
        "BIC",
        "Verdict",
    ]
    rows = (
        [
            *(row["k"], row["covariance"], "yes" if row["shared"] else "no"),
            *(row["regularisation"], row["parameters"], row["aic"], row["bic"]),
            "chosen" if row["chosen"] else "collapsed" if row["collapsed"] else "",
        ]
        for row in search
    )
    return render_table(headings, rows)


def _render_comparison_section(comparison: Table) -> Node:
    rows = (
        [
            row["method"].capitalize(),
            row["errors"],
            row["test_errors"],
            ", ".join(row["misplaced"][:8]) + " and more" * (row["errors"] > 8),
        ]
        for row in comparison
    )
    team_count = comparison[0]["teams"]
    test_count = comparison[0]["test_teams"]
    explanation = (
        f"{comparison.title}. Of the {team_count} teams, the first year's {test_count} "
        "are the test."
    )
    return render_section(
        "Against other methods",
        explanation,
        render_table(["Method", "Errors", "Test", "Misplaced"], rows),
    )


def _render_teams_table(model: TierModel, teams: Table) -> Node:
    columns = ["competition", "position", "team", "played", "points", "scored", "tier"]
    rows = ([*(row[column] for column in columns), *row["membership"]] for row in teams)
    return render_table([name.capitalize() for name in (*columns, *model.names)], rows)
