"""The predictability report: the four views of Yue's study (2016), and its open questions."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from operator import itemgetter
from statistics import fmean
from typing import Any, TypeVar

import plotly.graph_objects as go
from htpy import Node
from plotly.colors import sample_colorscale

from pitchwire.reports.html.europe import Tile, render_tile_map
from pitchwire.reports.html.page import (
    DECREASE_COLOUR,
    INCREASE_COLOUR,
    escape_label,
    render_figure,
    render_grid,
    render_page,
    render_section,
    render_table,
)
from pitchwire.table import Row, Table

K = TypeVar("K", bound=Hashable)

_ENTROPY_LABEL = "Entropy (bits)"
_SHADES = ["rgb(0,72,120)", "rgb(205,230,245)"]
_DOMINANT_TEAMS = ("None", "One", "Two", "Three or more")


def render_odds_report(seasons: Table, teams: Table, ranks: Table, champions: Table) -> str:
    """Return an HTML document of the `seasons`, `teams`, `ranks` and `champions` tables."""
    priced = [season for season in seasons if season["entropy"] is not None]
    leagues = _group_rows(priced, _format_league)
    summary = (
        f"{seasons.title}: {sum(season['priced_matches'] for season in priced):,} priced matches. "
        "Entropy runs from 0, when the bookmakers are sure of the result, to 1.585, when a home "
        "win, a draw and an away win are equally likely."
    )
    views = [
        _render_map_section(leagues),
        _render_trend_section(leagues),
        _render_teams_section(teams),
        _render_seasons_section(priced),
    ]
    questions = (
        [
            _render_ranks_section(ranks),
            _render_champions_section(champions),
            _render_dominance_section(champions),
        ]
        if champions
        else []
    )
    return render_page("How predictable is football?", summary, *views, *questions)


def _group_rows(rows: Iterable[Row], key: Callable[[Row], K]) -> dict[K, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return dict(groups)


def _format_league(row: Row) -> str:
    return f"{row['country']}, {row['league']}" if row["country"] else str(row["league"])


def _format_season(row: Row) -> str:
    return str(row["season"] or row["competition"])


def _compute_mean(rows: Iterable[Row], column: str = "entropy") -> float | None:
    values = [row[column] for row in rows if row[column] is not None]
    return fmean(values) if values else None


def _render_map_section(leagues: dict[str, list[Row]]) -> Node:
    """Render the leagues' mean entropy over their common seasons, as it drifts over the years."""
    common_seasons = set.intersection(
        *(set(map(_format_season, rows)) for rows in leagues.values())
    )
    compared = {
        name: [row for row in rows if _format_season(row) in common_seasons or not common_seasons]
        for name, rows in leagues.items()
    }
    means = {name: fmean(row["entropy"] for row in rows) for name, rows in compared.items()}
    span = "each league's own seasons"
    if common_seasons:
        span = " to ".join(sorted({min(common_seasons), max(common_seasons)}))
        span += ", which every league here has" * (len(leagues) > 1)
    table_rows = [(name, means[name]) for name in sorted(means, key=means.__getitem__)]
    return render_section(
        "The leagues",
        f"Mean entropy over {span}. Darker is more predictable; a country shows its top league.",
        render_grid(
            render_tile_map(dict(_iter_tiles(compared, means))),
            render_table(["League", _ENTROPY_LABEL], table_rows),
        ),
    )


def _iter_tiles(
    leagues: dict[str, list[Row]], means: dict[str, float]
) -> Iterator[tuple[str, Tile]]:
    low = min(means.values())
    high = max(means.values())
    # A top league has the shortest name, `england-…` against `england-2-…`, and so comes last.
    for name, (first, *_) in sorted(
        leagues.items(), key=lambda item: -len(item[1][0]["competition"])
    ):
        shade = (means[name] - low) / (high - low) if high > low else 0.0
        fill = sample_colorscale(_SHADES, [shade])[0]
        text_colour = "#fff" if shade < 0.45 else "#17212b"
        yield (
            first["country"] or first["league"],
            Tile(f"{means[name]:.3f}", fill, text_colour, name),
        )


def _render_trend_section(leagues: dict[str, list[Row]]) -> Node:
    plot = go.Figure()
    for name, rows in leagues.items():
        seasons = [escape_label(_format_season(row)) for row in rows]
        bits = [row["entropy"] for row in rows]
        plot.add_scatter(x=seasons, y=bits, name=escape_label(name), mode="lines+markers")
    plot.update_xaxes(type="category", categoryorder="category ascending", tickangle=-45)
    plot.update_yaxes(title=_ENTROPY_LABEL, hoverformat=".3f")
    return render_section(
        "Season by season", "A falling line is a more predictable league.", render_figure(plot)
    )


def _render_teams_section(teams: Table) -> Node:
    priced = [team for team in teams if team["entropy"] is not None]
    seasons = _group_rows(
        priced, lambda team: f"{_format_league(team)} {team['season'] or ''}".strip()
    )
    choices = [
        {"label": escape_label(name), "method": "restyle", "args": [_build_scatter_data(rows)]}
        for name, rows in seasons.items()
    ]
    names = list(seasons)
    first = max(names, key=lambda name: _format_season(seasons[name][0]))
    coordinates = {axis: values[0] for axis, values in _build_scatter_data(seasons[first]).items()}
    plot = go.Figure(go.Scatter(**coordinates, mode="markers", marker_size=11, name=""))
    menu = {"buttons": choices, "active": names.index(first), "x": 0, "y": 1.09, "xanchor": "left"}
    plot.update_layout(updatemenus=[menu])
    plot.update_xaxes(title=_ENTROPY_LABEL, hoverformat=".3f")
    plot.update_yaxes(type="category", dtick=1, automargin=True)
    height = 140 + 20 * min(max(map(len, seasons.values())), 40)
    explanation = "Choose a league and a season. The least predictable team is at the top."
    return render_section("The teams", explanation, render_figure(plot, height))


def _build_scatter_data(teams: list[Row]) -> dict[str, list[Any]]:
    return {
        "x": [[team["entropy"] for team in reversed(teams)]],
        "y": [[escape_label(team["team"]) for team in reversed(teams)]],
    }


def _render_seasons_section(seasons: list[Row]) -> Node:
    rows = (
        (
            _format_league(season),
            _format_season(season),
            season["priced_matches"],
            season["entropy"],
        )
        for season in seasons
    )
    headings = ["League", "Season", "Priced matches", _ENTROPY_LABEL]
    return render_section(
        "Every season", "Click a heading to sort by it.", render_table(headings, rows)
    )


def _render_ranks_section(ranks: Table) -> Node:
    by_position = dict(sorted(_group_rows(ranks, itemgetter("position")).items()))
    means = {
        position: fmean(team["entropy"] for team in teams)
        for position, teams in by_position.items()
    }
    plot = go.Figure()
    plot.add_scatter(
        x=[team["position"] for team in ranks],
        y=[team["entropy"] for team in ranks],
        text=[escape_label(f"{team['team']}, {_format_season(team)}") for team in ranks],
        name="A team's season",
        mode="markers",
        marker={"color": DECREASE_COLOUR, "opacity": max(0.18, min(1, 100 / len(ranks)))},
    )
    plot.add_scatter(x=list(means), y=list(means.values()), name="Mean", line_color=INCREASE_COLOUR)
    plot.update_xaxes(title="Final position", dtick=1, range=[0.5, max(means) + 0.5])
    plot.update_yaxes(title=_ENTROPY_LABEL, hoverformat=".3f")
    lowest = min(means, key=means.__getitem__)
    highest = max(means, key=means.__getitem__)
    finding = (
        f"Entropy is lowest at position {lowest} ({means[lowest]:.3f} bits) and highest at "
        f"position {highest} ({means[highest]:.3f}). Only complete seasons count, and positions "
        "follow from the results and any deductions in the files."
    )
    return render_section("Does entropy follow the final rank?", finding, render_figure(plot))


def _render_champions_section(champions: Table) -> Node:
    most_predictable_count = sum(season["champion_rank"] == 1 for season in champions)
    outlier = max(champions, key=lambda season: (season["champion_rank"], season["entropy"]))
    finding = (
        f"The champion was its league's most predictable team in {most_predictable_count} of "
        f"{len(champions)} seasons. The furthest from that was {outlier['champion']} in "
        f"{_format_season(outlier)}: number {outlier['champion_rank']} of {outlier['teams']}."
    )
    columns = itemgetter("champion", "champion_entropy", "champion_rank", "dominant_teams")
    ordered = sorted(champions, key=itemgetter("champion_rank"), reverse=True)
    rows = (
        (_format_league(season), _format_season(season), *columns(season)) for season in ordered
    )
    headings = [
        "League",
        "Season",
        "Champion",
        _ENTROPY_LABEL,
        "Predictability rank",
        "Dominant teams",
    ]
    return render_section("Where do champions lie?", finding, render_table(headings, rows))


def _render_dominance_section(champions: Table) -> Node:
    groups = sorted(_group_rows(champions, lambda season: min(season["dominant_teams"], 3)).items())
    columns = ("entropy", "entropy_of_the_rest", "champion_entropy")
    rows = [
        (
            _DOMINANT_TEAMS[count],
            len(seasons),
            *(_compute_mean(seasons, column) for column in columns),
        )
        for count, seasons in groups
    ]
    headings = ["Dominant teams", "Seasons", "All matches", "Among the rest", "The champion's"]
    return render_section(
        "One dominant team, or several?",
        "Mean entropy in bits. A team dominates if its chance of winning averages 60% or more.",
        render_table(headings, rows),
    )
