"""The forecast graphic's rows: the most relevant prize or position for each team on air."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pitchwire.analytics.forecast.types import MatchStakes
from pitchwire.dashboards.graphics.branding import Branding
from pitchwire.dashboards.graphics.rows import GraphicRow
from pitchwire.dashboards.graphics.scene import Scene
from pitchwire.football.competition.standings import format_ordinal
from pitchwire.processors.forecast.formatting import format_prize_probability
from pitchwire.processors.forecast.views import SeasonForecast, TeamForecast, format_probability
from pitchwire.processors.summary.views import Summary
from pitchwire.records import SIDES

_MIN_PROBABILITY_MARGIN = 0.03
"""A probability is omitted if the result moves it by less, or it is closer than this to 0 or 1."""


class ForecastRow(GraphicRow):
    """A team's probability of a prize or position, as text: now, and after each result."""

    side: str
    team: str
    prize: str
    chance: float
    now: str
    if_win: str
    if_draw: str
    if_loss: str
    points: int | None


class _Objective(NamedTuple):
    name: str
    probability: float
    certain: bool | None = None
    conditional_probabilities: Sequence[float | None] = (None, None, None)
    """After a home win, a draw and an away win."""

    @property
    def swing(self) -> float:
        probabilities = [
            probability for probability in self.conditional_probabilities if probability is not None
        ]
        return max(probabilities, default=0) - min(probabilities, default=0)

    @property
    def uncertainty(self) -> float:
        return min(self.probability, 1 - self.probability)


def build_forecast_rows(
    scene: Scene, match: Summary, brandings: list[Branding]
) -> list[ForecastRow]:
    """Return a row for each team of `match` that has an objective in the forecast of `scene`."""
    if not (forecast := scene.forecast):
        return []
    teams = {team_forecast.team: team_forecast for team_forecast in forecast.teams}
    rows = []
    labels = {prize.name: prize.label for prize in forecast.prizes}
    stake_matches = scene.stakes.matches if scene.stakes else []
    stakes = next(
        (match_stakes for match_stakes in stake_matches if match_stakes.match == match.match), None
    )
    for side, name, branding in zip(SIDES, (match.home, match.away), brandings, strict=True):
        if (team := teams.get(name)) and (objective := _select_objective(forecast, team, stakes)):
            conditional_labels = [
                "" if probability is None else format_probability(probability, None)
                for probability in objective.conditional_probabilities
            ]
            win, draw, loss = conditional_labels if side == "home" else conditional_labels[::-1]
            now = _format_current_probability(forecast, team, objective)
            points = None if team.points is None else round(team.points)
            values = (
                labels.get(objective.name) or objective.name,
                round(objective.probability, 4),
                now,
                win,
                draw,
                loss,
                points,
            )
            rows.append(ForecastRow(side, branding.name, *values, simulated=forecast.simulated))
    return rows


def _format_current_probability(
    forecast: SeasonForecast, team: TeamForecast, objective: _Objective
) -> str:
    if objective.certain is False:
        return "out"
    if objective.name in team.prizes:
        return format_prize_probability(forecast, team, objective.name)
    return format_probability(objective.probability, objective.certain)


def _select_objective(
    forecast: SeasonForecast, team: TeamForecast, stakes: MatchStakes | None
) -> _Objective | None:
    """Select what the result affects most, or else what is most uncertain, or else the outcome."""
    stake_objectives = [
        _Objective(stake.prize, stake.now, None, stake.given)
        for stake in (stakes.stakes if stakes else ())
        if stake.team == team.team
    ]
    position_objectives = list(_iter_position_objectives(team, stakes))
    names = [prize.name for prize in forecast.prizes]
    prizes = [_Objective(name, team.prizes[name], team.certain.get(name)) for name in names]
    if stakes and not stakes.sides:  # The win probability shows who advances.
        stake_objectives = [
            objective for objective in stake_objectives if objective.name == names[-1]
        ] or stake_objectives
    for objectives in stake_objectives, position_objectives:
        if candidates := [
            objective for objective in objectives if objective.swing >= _MIN_PROBABILITY_MARGIN
        ]:
            return max(candidates, key=lambda objective: objective.swing)
    for objectives in prizes, position_objectives:
        if candidates := [
            objective
            for objective in objectives
            if objective.uncertainty >= _MIN_PROBABILITY_MARGIN
        ]:
            return max(candidates, key=lambda objective: objective.uncertainty)
    rounds = [
        objective
        for objective, prize in zip(prizes, forecast.prizes, strict=True)
        if not prize.places
    ]
    if rounds and rounds[0].certain:
        return next((objective for objective in rounds if not objective.certain), rounds[-1])
    return next(
        (objective for objective in [*prizes, *position_objectives] if objective.probability > 0.5),
        None,
    )


def _iter_position_objectives(
    team: TeamForecast, stakes: MatchStakes | None
) -> Iterator[_Objective]:
    """Yield the objective of finishing in or above each position that `team` can reach."""
    if not team.possible:
        return
    best, worst = team.possible
    sides = {
        side_stakes.team: side_stakes.positions for side_stakes in (stakes.sides if stakes else ())
    }
    conditional_positions = sides.get(team.team, [None, None, None])
    for position in range(best, worst + 1):
        name = f"Finish {format_ordinal(position)}{' or higher' * (position > best)}"
        conditional_probabilities = [
            None if probabilities is None else sum(probabilities[:position])
            for probabilities in conditional_positions
        ]
        if position == worst:
            yield _Objective(name, 1.0, True)
        else:
            yield _Objective(name, sum(team.positions[:position]), None, conditional_probabilities)
