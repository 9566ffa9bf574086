"""Tiers from files: the mixture search, each team's membership, and the study's comparison."""

from collections.abc import Iterator
from functools import cached_property
from operator import attrgetter
from typing import Any, Literal, NamedTuple

import numpy as np

from pitchwire.analytics.league.measures import EntropyMethod
from pitchwire.analytics.tiers.alternatives import (
    NETWORKS,
    Groups,
    classify_by_network,
    classify_by_thresholds,
)
from pitchwire.analytics.tiers.mixture_search import (
    COMPONENT_COUNTS,
    FittedMixture,
    search_mixtures,
)
from pitchwire.analytics.tiers.model import TierModel, scale_standings
from pitchwire.arrays import Floats
from pitchwire.errors import InsufficientDataError, InvalidArgumentError
from pitchwire.producers.leagues import split_competition_id
from pitchwire.producers.pool import Source
from pitchwire.studies.matches import Progress, select_by_date
from pitchwire.studies.seasons import StudiedLeague, load_league_seasons
from pitchwire.table import Row, Table

Sample = Literal["all", "published"]
Criterion = Literal["bic", "aic"]

_MIN_TEAMS = 6
_MAX_TIERS = 10
_MIN_TEAMS_FOR_SEARCH = 120
"""With fewer teams, neither the number of tiers nor their covariances can be estimated."""
_DEFAULT_TIER_COUNT = 3


class _TeamSeason(NamedTuple):
    competition: str
    team: str
    position: int
    played: int
    points: int
    scored: int
    scaled_points: float
    scaled_goals: float
    group: int | None
    """1, 2 or 3 for the top, middle and bottom three; None for the other teams."""
    projection: bool
    """The season is not over, so the scaled figures carry its rates forward."""


def tiers(
    source: Source,
    *,
    sample: Sample = "all",
    criterion: Criterion | None = None,
    k: int | None = None,
    progress: Progress | None = None,
    **selection: Any,
) -> "TierStudy":
    """Fit tiers to the pooled teams of every league season in `source`.

    `sample` is "all", or "published" for each season's top, middle and bottom three. `criterion`
    ("bic" or "aic") selects the mixture, and `k` fixes the number of tiers, from 1 to 10.
    `progress` is called with the completed and total match counts, and `selection` limits the
    dates. Raises `PitchwireError` if an argument is invalid or there are too few teams.
    """
    if sample not in ("all", "published") or criterion not in ("bic", "aic", None):
        raise InvalidArgumentError(
            f"sample must be 'all' or 'published', and criterion 'bic' or 'aic', not {sample!r} "
            f"and {criterion!r}"
        )
    if k is not None and not 1 <= k <= _MAX_TIERS:
        raise InvalidArgumentError(f"k must be from 1 to {_MAX_TIERS}, not {k}")
    league_seasons = load_league_seasons(
        select_by_date(source, selection, rounds=False), EntropyMethod(), progress=progress
    )
    return TierStudy(league_seasons, sample, criterion, k)


class TierStudy:
    """The mixture selected for some seasons' teams. Each table is computed on first access."""

    def __init__(
        self,
        league_seasons: list[StudiedLeague],
        sample: Sample,
        criterion: Criterion | None,
        k: int | None,
    ) -> None:
        self._seasons = league_seasons
        self._sample = sample
        self._criterion = criterion or "bic"
        all_teams = (team for season in league_seasons for team in _iter_team_seasons(season))
        self._teams = [team for team in all_teams if sample == "all" or team.group]
        if len(self._teams) < _MIN_TEAMS:
            cause = "; the published sample needs leagues of 9 or more" * (sample == "published")
            raise InsufficientDataError(
                f"tiers need {_MIN_TEAMS} teams, not {len(self._teams)}{cause}"
            )
        self._is_small_sample = not criterion and len(self._teams) < _MIN_TEAMS_FOR_SEARCH
        self._candidates = search_mixtures(
            _extract_features(self._teams), [k] if k else COMPONENT_COUNTS
        )
        if not (best_mixture := self._select_best_mixture(self._candidates)):
            raise InsufficientDataError(f"{len(self._teams)} teams are too few for {k} tiers")
        self.chosen = best_mixture

    @cached_property
    def model(self) -> TierModel:
        """The chosen mixture, which the live table can use."""
        return self._build_model(self.chosen)

    @cached_property
    def teams(self) -> Table:
        """Each team's tier, 1 being the best, and its membership of every tier."""
        memberships = self.model.predict_membership(*_extract_features(self._teams).T).tolist()
        rows = [
            team._asdict()
            | {"tier": membership.index(max(membership)) + 1, "membership": membership}
            for team, membership in zip(self._teams, memberships, strict=True)
        ]
        visible_columns = ("competition", "position", "team", "played", "points", "scored")
        optional_columns = ("projection",) * any(team.projection for team in self._teams)
        return Table(
            rows,
            self.summary,
            (*visible_columns, "tier", "membership", *optional_columns),
            self._provenance,
        )

    @cached_property
    def search(self) -> Table:
        """Every mixture that was tried: the chosen one, and then the others from the best."""
        ranked = sorted(self._candidates, key=attrgetter("collapsed", self._criterion))
        ranked.sort(key=lambda mixture: mixture is not self.chosen)
        rows = [
            _build_form_columns(mixture)
            | {"parameters": mixture.form.parameter_count, "log_likelihood": mixture.log_likelihood}
            | {"aic": mixture.aic, "bic": mixture.bic, "collapsed": mixture.collapsed}
            | {"chosen": mixture is self.chosen}
            for mixture in ranked
        ]
        return Table(
            rows, f"{self.summary}. {self._describe_selection()}", made_with=self._provenance
        )

    @cached_property
    def comparison(self) -> Table:
        """How many of the top, middle and bottom three each method puts in another group."""
        teams = [team for team in self._teams if team.group]
        if not teams:
            raise InsufficientDataError("the comparison needs leagues of 9 teams or more")
        groups = np.array([team.group for team in teams])
        roles = self._assign_data_splits(teams)
        rows = [
            {"method": method, "teams": len(teams), "errors": int((predicted != groups).sum())}
            | {"test_teams": int((roles == "test").sum())}
            | {"test_errors": int((predicted != groups)[roles == "test"].sum())}
            | {
                "misplaced": [
                    _format_team_label(teams[index])
                    for index in np.flatnonzero(predicted != groups)
                ]
            }
            for method, predicted in self._predict_groups(_extract_features(teams), groups, roles)
        ]
        title = "Top, middle and bottom three: the networks' errors include their training teams"
        if "training" not in roles:
            title = "Top, middle and bottom three (the networks need seasons of three years)"
        return Table(rows, title, tuple(rows[0])[:-1], self._provenance)

    @property
    def summary(self) -> str:
        """A one-line description of the selected mixture."""
        form = _build_form_columns(self.chosen)
        searched = len({mixture.form.k for mixture in self._candidates}) > 1
        method = "by default" if self._is_small_sample else f"by {self._criterion.upper()}"
        return (
            f"k = {form['k']} {method if searched else 'as given'} on {len(self._teams)} teams: "
            f"{form['covariance']}, {'shared' if form['shared'] else 'unshared'} covariance, "
            f"regularisation {form['regularisation']}"
        )

    def report(self) -> str:
        """Return an HTML page with the ellipses, the search and the comparison."""
        from pitchwire.reports.html.tiers import render_tiers_report

        comparable = any(team.group for team in self._teams)
        return render_tiers_report(
            self.model,
            self.teams,
            self.search,
            self._describe_selection(),
            self.comparison if comparable else None,
        )

    @property
    def _provenance(self) -> Row:
        return {
            "sample": self._sample,
            "criterion": self._criterion,
            **_build_form_columns(self.chosen),
        }

    def _select_best_mixture(self, candidates: list[FittedMixture]) -> FittedMixture | None:
        valid_mixtures = [mixture for mixture in candidates if not mixture.collapsed]
        if self._is_small_sample:
            simple_mixtures = (
                mixture
                for mixture in valid_mixtures
                if mixture.form.shared and not mixture.form.full
            )
            return min(
                simple_mixtures,
                key=lambda mixture: (abs(mixture.form.k - _DEFAULT_TIER_COUNT), mixture.bic),
                default=None,
            )
        # A single tier would not distinguish any teams.
        tiered = [mixture for mixture in valid_mixtures if mixture.form.k > 1]
        return min(tiered or valid_mixtures, key=attrgetter(self._criterion), default=None)

    def _describe_selection(self) -> str:
        """Return why `_select_best_mixture` chose `chosen` over each mixture that scores lower."""
        get_score = attrgetter(self._criterion)
        criterion = self._criterion.upper()
        lower = [
            mixture for mixture in self._candidates if get_score(mixture) < get_score(self.chosen)
        ]
        sentences = [
            f"The chosen mixture has the lowest {criterion}"
            + (" of those that are eligible." if lower else ".")
        ]
        if self._is_small_sample:
            sentences.append(self._describe_small_sample_rule())
        elif any(mixture.form.k == 1 and not mixture.collapsed for mixture in lower):
            sentences.append("A single tier scores lower, but it would not distinguish any teams.")
        if any(mixture.collapsed for mixture in lower):
            sentences.append(
                "A collapsed mixture scores lower, but that is an artefact of its fit."
            )
        return " ".join(sentences)

    def _describe_small_sample_rule(self) -> str:
        text = (
            f"With under {_MIN_TEAMS_FOR_SEARCH} teams and no criterion given, only mixtures with "
            "one shared, diagonal covariance are eligible"
        )
        if len({mixture.form.k for mixture in self._candidates}) == 1:
            return f"{text}."
        text += f", and only with {_DEFAULT_TIER_COUNT} tiers"
        if self.chosen.form.k != _DEFAULT_TIER_COUNT:
            text += f"; those collapsed, and {self.chosen.form.k} is the nearest that did not"
        return f"{text}."

    def _build_model(self, candidate: FittedMixture) -> TierModel:
        names = tuple(season.competition for season in self._seasons)
        sample_label = "all teams" if self._sample == "all" else "the top, middle and bottom three"
        years = sorted(map(_get_start_year, self._seasons))
        span = " to ".join(map(str, dict.fromkeys([years[0], years[-1]])))
        seasons_label = (
            names[0] if len(names) == 1 else f"{len(names)} league seasons that began in {span}"
        )
        sources = sorted(
            {source for season in self._seasons for source in season.sources if source}
        )
        credit = f"; results from {', '.join(sources)}" if sources else ""
        return TierModel(1, f"{sample_label} of {seasons_label}{credit}", names, candidate.tiers)

    def _predict_groups(
        self, features: Floats, groups: Groups, roles: np.typing.NDArray[np.str_]
    ) -> Iterator[tuple[str, Groups]]:
        three_tier_mixtures = [mixture for mixture in self._candidates if mixture.form.k == 3]
        if best_mixture := self._select_best_mixture(
            three_tier_mixtures or search_mixtures(_extract_features(self._teams), [3])
        ):
            yield (
                "mixture, k = 3",
                self._build_model(best_mixture).predict_membership(*features.T).argmax(axis=1) + 1,
            )
        if "training" in roles:
            masks = roles == "training", roles == "validation"
            for name, layers in NETWORKS.items():
                yield name, classify_by_network(layers, features, groups, *masks)
        yield "thresholds, 40 and 60 points", classify_by_thresholds(features[:, 0])

    def _assign_data_splits(self, teams: list[_TeamSeason]) -> np.typing.NDArray[np.str_]:
        """Split as the study does: first year test, last year validation, the rest training."""
        start_years = {season.competition: _get_start_year(season) for season in self._seasons}
        years = [start_years[team.competition] for team in teams]
        roles = {max(years): "validation"} | {min(years): "test"}
        return np.array([roles.get(year, "training") for year in years])


def _iter_team_seasons(season: StudiedLeague) -> Iterator[_TeamSeason]:
    table = season.compute_standings()
    length = season.league.length
    is_complete = season.league.is_complete
    for row, (points, goals) in zip(table, scale_standings(table, length).T.tolist(), strict=True):
        if row.played:
            values = row.team, row.position, row.played, row.points, row.scored, points, goals
            yield _TeamSeason(
                season.competition,
                *values,
                classify_position(row.position, len(table)),
                not is_complete,
            )


def classify_position(position: int, team_count: int) -> int | None:
    """Return 1, 2 or 3 if `position` is in the top, middle or bottom three of `team_count`.

    >>> [position for position in range(1, 19) if classify_position(position, 18) == 2]
    [8, 9, 10]
    """
    if team_count < 9:
        return None
    centres = {1: 2, 2: (team_count + 1) // 2, 3: team_count - 1}
    return next((number for number, centre in centres.items() if abs(position - centre) <= 1), None)


def _extract_features(teams: list[_TeamSeason]) -> Floats:
    return np.array([(team.scaled_points, team.scaled_goals) for team in teams])


def _get_start_year(season: StudiedLeague) -> int:
    if label := split_competition_id(season.competition)[1]:
        return int(label[:4])
    return min(counted_match.entry.fixture.kickoff for counted_match in season.league.entries).year


def _format_team_label(team: _TeamSeason) -> str:
    return f"{team.team} ({team.competition})"


def _build_form_columns(candidate: FittedMixture) -> Row:
    k, full, shared, regularisation = candidate.form
    covariance = "full" if full else "diagonal"
    return {"k": k, "covariance": covariance, "shared": shared, "regularisation": regularisation}
