"""The season forecast from files: the same views that the live channels carry."""

from collections.abc import Iterator
from datetime import date
from functools import cached_property
from operator import itemgetter

import msgspec

from pitchwire.analytics.forecast.round_dates import list_round_ends
from pitchwire.analytics.forecast.season_state import SeasonSnapshot
from pitchwire.analytics.league.measures import EntropyMethod
from pitchwire.analytics.pricing.model import InPlayModel
from pitchwire.analytics.stepwise import run_to_completion
from pitchwire.analytics.tiers.model import TierModel
from pitchwire.errors import (
    InsufficientDataError,
    InvalidArgumentError,
    PitchwireError,
    format_parameter,
)
from pitchwire.football.selection import parse_date
from pitchwire.processors.forecast.forecaster import DEFAULT_RUN_COUNT, Forecaster
from pitchwire.processors.forecast.formatting import (
    format_prize_probability,
    format_team_probabilities,
)
from pitchwire.processors.forecast.views import (
    ForecastHistory,
    SeasonForecast,
    SeasonStakes,
    TeamForecast,
)
from pitchwire.producers.pool import Source, as_pool
from pitchwire.queries.forecast import query_forecaster
from pitchwire.records import Tiebreak
from pitchwire.studies.matches import Progress
from pitchwire.studies.seasons import Deductions, read_seasons
from pitchwire.table import Row, Table

_MAX_RUNS = 100_000
_RESULTS = ("home_win", "draw", "away_win")


class CompetitionForecast:
    """One competition's three forecast views. `history` is computed on first access."""

    def __init__(self, forecaster: Forecaster, season: SeasonSnapshot) -> None:
        self._forecaster = forecaster
        self._season = season
        views = run_to_completion(forecaster.compute_forecast(season))
        self.forecast: SeasonForecast = views[0]
        self.stakes: SeasonStakes | None = views[1]

    @cached_property
    def history(self) -> ForecastHistory | None:
        return self._forecaster.compute_history(self._season)


def forecast(
    source: Source,
    *,
    before: date | str | None = None,
    after_round: int | None = None,
    runs: int = DEFAULT_RUN_COUNT,
    tiebreak: Tiebreak | None = None,
    deductions: Deductions | None = None,
    inplay_model: InPlayModel | None = None,
    tier_model: TierModel | None = None,
    progress: Progress | None = None,
) -> "ForecastStudy":
    """Forecast every competition in `source`, using the competitions that each one follows.

    Either `before` (a date) or `after_round` (matches per team) excludes all later data. `runs` is
    the number of simulations, from 1 to 100,000. `inplay_model` and `tier_model` replace the
    default models. `tiebreak`, `deductions` and `progress` are as for `league`. Raises
    `PitchwireError` if an argument is invalid or no competition can be forecast.
    """
    if not 1 <= runs <= _MAX_RUNS:
        raise InvalidArgumentError(f"runs must be from 1 to {_MAX_RUNS:,}, not {runs}")
    if before is not None and after_round is not None:
        raise InvalidArgumentError(
            f"pass {format_parameter('before', str(before))} or "
            f"{format_parameter('after_round', after_round)}, not both"
        )
    day = None if before is None else parse_date("before", before)
    pool = as_pool(source)
    forecasts = []
    skip_reasons = []
    for season in read_seasons(pool, EntropyMethod(), tiebreak, deductions, progress):
        forecaster, known_season = query_forecaster(
            season.loader, season.league, runs, inplay_model, tier_model
        )
        try:
            cutoff_date = (
                day if after_round is None else _find_day_after_round(known_season, after_round)
            )
            competition_forecast = CompetitionForecast(
                forecaster, known_season.truncate_at(cutoff_date) if cutoff_date else known_season
            )
            cause = competition_forecast.forecast.unavailable
        except PitchwireError as error:
            cause = str(error)
        if cause:
            skip_reasons.append(f"{season.competition} has no forecast: {cause}")
        else:
            forecasts.append(competition_forecast)
            pool.notes.warnings += [
                f"{season.competition}: {warning}" for warning in season.league.list_warnings()
            ]
    if not forecasts:
        raise InsufficientDataError(
            skip_reasons[0] if skip_reasons else "the files hold no fixture"
        )
    pool.notes.warnings += skip_reasons
    return ForecastStudy(
        forecasts, {"runs": runs, "before": day and str(day), "after_round": after_round}
    )


def _find_day_after_round(season: SeasonSnapshot, round_number: int) -> date:
    ends = list_round_ends(season)
    if not ends or not 0 <= round_number <= ends[-1].round:
        raise InvalidArgumentError(
            f"round {round_number} is out of range: the rounds played are 0 to "
            f"{ends[-1].round if ends else 0}"
        )
    return next(end for end in ends if end.round >= round_number).next_day


class ForecastStudy:
    """The forecasts of some competitions, as tables. `competitions` has them as typed views."""

    def __init__(self, competitions: list[CompetitionForecast], made_with: Row) -> None:
        self.competitions = competitions
        self._provenance = made_with

    @cached_property
    def teams(self) -> Table:
        """Each team's expected points, and its probability of each position and prize."""
        rows = [
            {"competition": view.competition, **msgspec.to_builtins(team)}
            | {"title_entropy": view.title_entropy, "relegation_entropy": view.relegation_entropy}
            | {"simulated": view.simulated, "basis": view.basis and view.basis.words}
            | {"prize_labels": _get_prize_labels(view)}
            for view in (competition.forecast for competition in self.competitions)
            for team in view.teams
        ]
        return Table(rows, "How the season will end", made_with=self._provenance)

    @cached_property
    def stakes(self) -> Table:
        """For the live or next matches, each probability that the result would change."""
        rows = [
            {
                "competition": competition.forecast.competition,
                "match": match.match,
                "kickoff": match.kickoff.isoformat(),
            }
            | {
                "home": match.home,
                "away": match.away,
                "team": stake.team,
                "prize": stake.prize,
                "now": stake.now,
            }
            | dict(zip(_RESULTS, stake.given, strict=True))
            | {"bits": stake.bits, "match_bits": match.bits, "prize_label": stake.prize_label}
            for competition in self.competitions
            for match in (competition.stakes.matches if competition.stakes else ())
            for stake in match.stakes
        ]
        title = (
            "What is at stake"
            if rows
            else "Nothing is at stake in a listed match that is in play or next to come"
        )
        visible_columns = ("home", "away", "team", "prize_label", "now", *_RESULTS, "bits")
        return Table(rows, title, visible_columns if rows else (), self._provenance)

    @cached_property
    def history(self) -> Table:
        """Each team's probabilities after each round, from the data available at that time."""
        rows = [
            row
            for competition in self.competitions
            if competition.history
            for row in _iter_history_rows(competition.history)
        ]
        return Table(rows, "How the chances moved", made_with=self._provenance)

    def iter_history_display_tables(self) -> Iterator[Table]:
        """Yield a human-readable history table for each competition, with a column per prize."""
        for competition in self.competitions:
            labels = _get_prize_labels(competition.forecast)
            history = competition.history
            rows = list(_iter_formatted_history_rows(history, labels)) if history else []
            subtitle = "how the chances moved" if rows else "no round has been played"
            yield Table(
                sorted(rows, key=itemgetter("team")),
                f"{competition.forecast.competition}: {subtitle}",
            )

    def report(self) -> str:
        """Return an HTML page with the probabilities, positions, stakes and races."""
        from pitchwire.reports.html.forecast import render_forecast_report

        return render_forecast_report(self.competitions)

    def iter_display_tables(self) -> Iterator[Table]:
        """Yield a human-readable table of the current probabilities for each competition."""
        for view in (competition.forecast for competition in self.competitions):
            rows = [_format_team_row(view, team) for team in view.teams]
            visible_columns = tuple(
                key for key in rows[0] if any(row[key] is not None for row in rows)
            )
            races = {"title race": view.title_entropy, "relegation fight": view.relegation_entropy}
            entropy_labels = [
                f"{name} {value:.2f} bits" for name, value in races.items() if value is not None
            ]
            title = f"{view.competition}{', with simulated matches' * view.simulated}: "
            title += "It is over." if view.finished or not view.basis else view.basis.words
            if entropy_labels and not view.finished:
                title += f" Entropy: {', '.join(entropy_labels)}."
            yield Table(rows, title, visible_columns)


def _iter_history_rows(history: ForecastHistory) -> Iterator[Row]:
    for point in history.rounds:
        for index, team in enumerate(history.teams):
            yield {
                "competition": history.competition,
                "round": point.round,
                "on": str(point.on),
                "team": team,
                "points": point.points[index],
                "prizes": {
                    name: probabilities[index] for name, probabilities in point.prizes.items()
                },
                "title_entropy": point.title_entropy,
                "relegation_entropy": point.relegation_entropy,
            }


def _iter_formatted_history_rows(history: ForecastHistory, labels: dict[str, str]) -> Iterator[Row]:
    for point in history.rounds:
        texts_by_label = {
            labels.get(name, name): format_team_probabilities(probabilities)
            for name, probabilities in point.prizes.items()
        }
        for index, team in enumerate(history.teams):
            prizes = {label: texts[index] for label, texts in texts_by_label.items()}
            yield {"team": team, "round": point.round, "on": str(point.on)} | prizes


def _get_prize_labels(view: SeasonForecast) -> dict[str, str]:
    return {prize.name: prize.label for prize in view.prizes}


def _format_team_row(view: SeasonForecast, team: TeamForecast) -> Row:
    labels = _get_prize_labels(view)
    points = None if team.points is None else round(team.points)
    span = team.points_range and "{} to {}".format(*team.points_range)
    prizes = {labels[name]: format_prize_probability(view, team, name) for name in team.prizes}
    return {"group": team.group, "team": team.team, "points": points, "90% range": span} | prizes
