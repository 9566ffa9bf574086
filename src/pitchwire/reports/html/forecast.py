"""The forecast report: each team's probabilities, their history, and the next matches' stakes."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Protocol

import htpy as h
from htpy import Node
from plotly import graph_objects as go

from pitchwire.analytics.forecast.types import ForecastPrize
from pitchwire.processors.forecast.formatting import (
    format_percentage,
    format_prize_probability,
    format_team_probabilities,
    round_position_percentages,
)
from pitchwire.processors.forecast.views import (
    ForecastHistory,
    SeasonForecast,
    SeasonStakes,
    TeamForecast,
    format_probability,
)
from pitchwire.reports.html.page import (
    DECREASE_COLOUR,
    INCREASE_COLOUR,
    PALETTE,
    SortableCell,
    escape_label,
    render_figure,
    render_grid,
    render_page,
    render_section,
    render_table,
)

_MIN_CONTENDER_PROBABILITY = 0.15
_MIN_LINES = 4
_MAX_STAKES_PER_MATCH = 4
_LEGEND_BELOW = {"orientation": "h", "x": 0, "y": -0.2, "yanchor": "top"}


class ForecastViews(Protocol):
    """One competition's views."""

    @property
    def forecast(self) -> SeasonForecast: ...
    @property
    def stakes(self) -> SeasonStakes | None: ...
    @property
    def history(self) -> ForecastHistory | None: ...


def render_forecast_report(competitions: Sequence[ForecastViews]) -> str:
    """Return the forecasts of `competitions` as an HTML document."""
    names = [competition.forecast.competition for competition in competitions]
    is_single = len(names) == 1
    sections = [
        render_section(title if is_single else f"{name}: {title}", explanation, content)
        for name, competition in zip(names, competitions, strict=True)
        for title, explanation, content in _iter_sections(competition)
    ]
    summary = "A model plays out the rest of the season many times, and a chance is its share of "
    summary += "those runs. Only arithmetic makes a thing certain, or rules it out (-)."
    if simulated := [
        competition.forecast.competition
        for competition in competitions
        if competition.forecast.simulated
    ]:
        summary += f" There are simulated matches in {', '.join(simulated)}."
    return render_page(
        f"Forecast: {names[0] if is_single else f'{len(names)} seasons'}", summary, *sections
    )


def _iter_sections(views: ForecastViews) -> Iterator[tuple[str, str, Node]]:
    forecast = views.forecast
    history = views.history
    if forecast.finished or not forecast.basis:
        yield "How it ended", "Nothing is left to play.", _render_probability_table(forecast)
    else:
        yield "How it will end", forecast.basis.words, _render_probability_table(forecast)
        if forecast.basis.to_play:
            explanation = "The chance of each place, in percent. A blank is under 1%."
            yield "Final places", explanation, _render_position_grid(forecast)
    if views.stakes and any(match.stakes for match in views.stakes.matches):
        explanation = "The chances that each match in play or next to come would move most. "
        explanation += "Bits are what its result tells of the prize."
        yield "What is at stake", explanation, _render_stakes_table(forecast, views.stakes)
    if history:
        explanation = "Each point is the forecast as it could have been made that day, from "
        explanation += f"{history.runs:,} runs. The lines are the main contenders."
        yield (
            "The races",
            explanation,
            render_grid(*(_render_race_chart(history, prize) for prize in forecast.prizes)),
        )
        if forecast.title_entropy is not None or forecast.relegation_entropy is not None:
            explanation = "The entropy of who comes first, and of which teams go down: "
            explanation += "0 bits once it is settled, 1 for two level rivals, 2 for four."
            yield "How open it is", explanation, _render_entropy_chart(history)


def _create_probability_cell(probability: float | None) -> SortableCell | None:
    return (
        None
        if probability is None
        else SortableCell(probability, format_probability(probability, None))
    )


def _create_prize_cell(forecast: SeasonForecast, team: TeamForecast, prize: str) -> SortableCell:
    return SortableCell(team.prizes[prize], format_prize_probability(forecast, team, prize))


def _render_probability_table(forecast: SeasonForecast) -> Node:
    def build_row(team: TeamForecast) -> dict[str, object]:
        points = None if team.points is None else round(team.points)
        span = None if forecast.finished else team.points_range
        return {
            "Group": team.group,
            "Team": team.team,
            "Points": points,
            "90% range": span and SortableCell(span[0], "{} to {}".format(*span)),
        }

    rows = [build_row(team) for team in forecast.teams]
    visible_headings = [
        heading for heading in rows[0] if any(team_row[heading] is not None for team_row in rows)
    ]
    prizes = [prize.name for prize in forecast.prizes]
    cells = (
        [team_row[heading] for heading in visible_headings]
        + [_create_prize_cell(forecast, team, name) for name in prizes]
        for team, team_row in zip(forecast.teams, rows, strict=True)
    )
    labels = [prize.label for prize in forecast.prizes]
    return h.div(class_="whole")[render_table([*visible_headings, *labels], cells)]


def _render_position_grid(forecast: SeasonForecast) -> Node:
    def render_cell(probability: float, percentage: int) -> Node:
        text = format_percentage(percentage).rstrip("%") if percentage else ""
        # Most probabilities are small, so the square root spreads them over the shades.
        text_style = "; color: #fff" if probability > 0.5 else ""
        return h.td(
            style=f"background: {DECREASE_COLOUR}{round(255 * probability**0.5):02x}{text_style}"
        )[text]

    grids = []
    ranked_teams = (team for team in forecast.teams if team.positions)
    for group, members in groupby(ranked_teams, lambda row: row.group):
        teams = list(members)
        numbers = (
            h.th(scope="col")[position] for position in range(1, len(teams[0].positions) + 1)
        )
        head = h.thead[h.tr[h.th(scope="col")[group or "Team"], *numbers]]
        rows = (
            h.tr[
                h.td[team.team],
                *map(render_cell, team.positions, round_position_percentages(forecast, team)),
            ]
            for team in teams
        )
        grids.append(h.div(class_="scroll")[h.table[head, h.tbody[*rows]]])
    return h.div(class_="whole places")[render_grid(*grids)]


def _render_stakes_table(forecast: SeasonForecast, stakes: SeasonStakes) -> Node:
    teams_by_name = {team.team: team for team in forecast.teams}
    rows = (
        [
            *(f"{match.home} v {match.away}", stake.team, stake.prize_label),
            _create_prize_cell(forecast, teams_by_name[stake.team], stake.prize),
            *map(_create_probability_cell, stake.given),
            stake.bits,
        ]
        for match in stakes.matches
        for stake in match.stakes[:_MAX_STAKES_PER_MATCH]
    )
    return render_table(
        ["Match", "Team", "Prize", "Now", "Home win", "Draw", "Away win", "Bits"], rows
    )


def _render_race_chart(history: ForecastHistory, prize: ForecastPrize) -> Node:
    points = [point for point in history.rounds if prize.name in point.prizes]
    probabilities = zip(*(point.prizes[prize.name] for point in points), strict=True)
    lines = sorted(
        zip(history.teams, probabilities, strict=False),
        key=lambda series: -max(series[1]) - series[1][-1],
    )
    lines[_MIN_LINES:] = [
        series for series in lines[_MIN_LINES:] if max(series[1]) >= _MIN_CONTENDER_PROBABILITY
    ]
    texts_by_point = [format_team_probabilities(point.prizes[prize.name]) for point in points]
    plot = go.Figure()
    for team, team_probabilities in lines[: len(PALETTE)]:
        plot.add_scatter(
            x=[point.on for point in points],
            y=team_probabilities,
            name=escape_label(team),
            mode="lines",
            text=[escape_label(texts[history.teams.index(team)]) for texts in texts_by_point],
            hovertemplate="%{text}",
        )
    plot.update_layout(title=escape_label(prize.label), legend=_LEGEND_BELOW, hovermode="x unified")
    return render_figure(plot.update_yaxes(range=[-0.02, 1.02], tickformat=".0%"), height=400)


def _render_entropy_chart(history: ForecastHistory) -> Node:
    plot = go.Figure()
    days = [point.on for point in history.rounds]
    races = (
        ("Title race", [point.title_entropy for point in history.rounds], DECREASE_COLOUR),
        (
            "Relegation fight",
            [point.relegation_entropy for point in history.rounds],
            INCREASE_COLOUR,
        ),
    )
    for name, bits, colour in races:
        if any(value is not None for value in bits):
            plot.add_scatter(x=days, y=bits, name=name, mode="lines", line_color=colour)
    plot.update_layout(legend=_LEGEND_BELOW, showlegend=True, hovermode="x unified")
    return render_figure(
        plot.update_yaxes(title="Bits", rangemode="tozero", hoverformat=".2f"), 340
    )
