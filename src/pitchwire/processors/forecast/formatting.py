"""A forecast's probabilities as text. The pages' `forecast/probabilities.js` mirrors this."""

from collections.abc import Sequence

from pitchwire.percentages import round_percentages
from pitchwire.processors.forecast.views import SeasonForecast, TeamForecast, format_probability

_SUM_TOLERANCE = 0.005
"""The views round each probability, so the parts of one whole do not sum to exactly 1."""


def format_percentage(percentage: int) -> str:
    """Return the rounded `percentage` of an undecided outcome as text, never 0% or 100%."""
    return format_probability(percentage / 100, None)


def format_team_probabilities(probabilities: Sequence[float]) -> list[str]:
    """Format all teams' `probabilities` of one prize, summing to 100% if only one team wins it."""
    if _is_distribution(probabilities):
        return [*map(format_percentage, round_percentages(probabilities))]
    return [format_probability(probability, None) for probability in probabilities]


def format_prize_probability(forecast: SeasonForecast, team: TeamForecast, prize: str) -> str:
    """Format the probability that `team`, a row of `forecast`, wins the prize named `prize`."""
    if prize in team.certain:
        return format_probability(team.prizes[prize], team.certain[prize])
    texts = format_team_probabilities([row.prizes[prize] for row in forecast.teams])
    return texts[forecast.teams.index(team)]


def round_position_percentages(forecast: SeasonForecast, team: TeamForecast) -> list[int]:
    """Return the `positions` of `team`, a row of `forecast`, as percentages that sum to 100.

    First place is rounded across the team's group, so that it equals the title's percentage.
    """
    rivals = [row for row in forecast.teams if row.positions and row.group == team.group]
    first_place_probabilities = [row.positions[0] for row in rivals]
    if not _is_distribution(first_place_probabilities):
        return round_percentages(team.positions)
    first = round_percentages(first_place_probabilities)[rivals.index(team)]
    return [first, *round_percentages(team.positions[1:], total=100 - first)]


def _is_distribution(probabilities: Sequence[float]) -> bool:
    return abs(sum(probabilities) - 1) < _SUM_TOLERANCE
