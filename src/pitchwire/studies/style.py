"""Profiles and comparisons of playing style, over whole matches."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import asdict, astuple

from pitchwire.analytics.model import Model
from pitchwire.analytics.style.baseline import FULL_TIME, SO_FAR_SPAN, BaselineHistory
from pitchwire.analytics.style.calibration import Deviations
from pitchwire.analytics.style.careers import compute_average_per_90
from pitchwire.analytics.style.drivers import (
    AVERAGE_PRECISION,
    Contrast,
    compute_hellinger_distance,
    compute_root_difference,
    find_drivers,
)
from pitchwire.analytics.style.neighbours import SimilarityRanker
from pitchwire.analytics.style.selected_styles import SelectedHistory, SideVectors
from pitchwire.analytics.style.style_history import normalize_shares
from pitchwire.analytics.style.vectors import MatchVectors
from pitchwire.arrays import Floats
from pitchwire.errors import InsufficientDataError, InvalidArgumentError, format_parameter
from pitchwire.football.selection import SELECT_ALL, Selection
from pitchwire.processors.model import load_model
from pitchwire.producers.pool import Source
from pitchwire.queries.file_repository import FileRepository
from pitchwire.queries.style import query_style_vectors
from pitchwire.reports.html.style import render_contrast_page, render_gallery_page
from pitchwire.studies.matches import Progress, select_matches
from pitchwire.studies.roster import Roster
from pitchwire.table import Row, Table


class _Profile(NamedTuple):
    label: str
    vector: Floats


def style(
    source: Source,
    *,
    model: Model | Path | str | None = None,
    progress: Progress | None = None,
    **selection: Any,
) -> "Styles":
    """Compute the style vectors of every match in `source` once, and return them for querying.

    `model` is a `Model` or its path. `progress` is called with the completed and total match
    counts, and `selection` filters the matches. Raises `PitchwireError` if no events are selected.
    """
    model = model if isinstance(model, Model) else load_model(model)
    selected = select_matches(source, Selection(**selection))
    repository = FileRepository(selected.pool, model, include_unfinished=True, calibrate_xg=False)
    summaries, sides = query_style_vectors(repository, selected.selection, progress)
    if not summaries:
        raise InsufficientDataError("these files contain no actions, and style needs event data")
    return Styles(
        model, summaries, selected.selection, sides if selected.selection.active_filters else ()
    )


class Styles:
    """Style queries. Most return a row per prototype, the most significant difference first.

    `count` and `usual` are actions per match, or per 90 minutes for a player; the table's
    `made_with` names the two subjects. Names may be partial and unaccented; an unknown or ambiguous
    one raises `PitchwireError`.
    """

    def __init__(
        self,
        model: Model,
        summaries: Sequence[MatchVectors],
        selection: Selection = SELECT_ALL,
        selected_sides: Sequence[SideVectors] = (),
    ) -> None:
        self.model = model
        self._selection = selection
        self._full_history = BaselineHistory(model, summaries)
        self._history = (
            SelectedHistory(self._full_history, selected_sides)
            if selected_sides
            else self._full_history
        )
        if not self._history.teams:
            raise InsufficientDataError(f"{selection} leaves no play to study")
        self._roster = Roster(self._full_history.summaries, self._history.summaries)

    def teams(self) -> Table:
        """Return a row per team, by its Hellinger distance from the league's average."""
        league = self._history.compute_league_average()
        rows = [
            self._build_overview_row(team, self._build_team_profile(team).vector, league)
            for team in self._history.teams
        ]
        rows.sort(key=lambda row: -row["distance"])
        return self._create_table(rows, "How far each team's style is from the league's")

    def team(self, name: str) -> Table:
        """Compare the team `name` with the average team."""
        league = _Profile("the league", self._history.compute_league_average())
        return self._compare_profiles(self._build_team_profile(name), league, "match")

    def player(self, name: str) -> Table:
        """Compare the player `name` with the average of all players."""
        player_profile = self._build_player_profile(name)
        average = _Profile("the average player", compute_average_per_90(self._roster.careers))
        return self._compare_profiles(player_profile, average, "90 minutes")

    def compare_teams(self, one: str, other: str) -> Table:
        """Compare the team `one` with the team `other`."""
        return self._compare_profiles(
            self._build_team_profile(one), self._build_team_profile(other), "match"
        )

    def compare_players(self, one: str, other: str) -> Table:
        """Compare the player `one` with the player `other`."""
        return self._compare_profiles(
            self._build_player_profile(one), self._build_player_profile(other), "90 minutes"
        )

    def match(self, team: str, match: str, against: str | None = None) -> Table:
        """Compare `team` in `match` with its other matches, or with the match `against`.

        A match is named by its id, its date or the opponent.
        """
        self._selection.reject_filters(["state"], "to a single match's style")
        team = self._roster.find_team(team)
        summary = self._roster.find_match(team, match)
        match_profile = _build_match_profile(team, summary)
        if against:
            self._selection.reject_filters(["last", "venue", "opponent"], "to two named matches")
            return self._compare_profiles(
                match_profile,
                _build_match_profile(team, self._roster.find_match(team, against)),
                "match",
            )
        other_summaries = [
            other_summary
            for other_summary in self._history.list_team_summaries(team)
            if other_summary.fixture != summary.fixture
        ]
        if not other_summaries:
            raise InsufficientDataError(
                f"{team} have no other match in these files to compare with"
            )
        other_counts = np.sum(
            [_build_match_profile(team, other_summary).vector for other_summary in other_summaries],
            axis=0,
        )
        deviations = Deviations.from_vectors(
            match_profile.vector[None, None],
            np.sqrt(normalize_shares(other_counts))[None],
            self._full_history.contrasts,
            other_counts.sum(keepdims=True),
            FULL_TIME,
        )
        percentile_scale = self._full_history.build_percentile_scale(
            summary.fixture, len(self._full_history.summaries)
        )
        percentile = round(percentile_scale.compute_percentiles(SO_FAR_SPAN, deviations).item(), 1)
        baseline = _Profile("their other matches", other_counts / len(other_summaries))
        return self._compare_profiles(
            match_profile, baseline, "match", None if np.isnan(percentile) else percentile
        )

    def defence(self, team: str) -> Table:
        """Compare the opponents' play against `team` with their play against everyone else."""
        return self._compare_profiles(*self._build_defence_profiles(team), "match")

    def compare_defences(self, one: str, other: str) -> Table:
        """Compare the opponents' play against the team `one` with that against the team `other`."""
        return self._compare_profiles(
            self._build_defence_profiles(one)[0], self._build_defence_profiles(other)[0], "match"
        )

    def defences(self) -> Table:
        """Return a row per team, by how far its opponents deviate from their style elsewhere."""
        counts_by_team = {team: self._history.compute_defence(team) for team in self._history.teams}
        rows = [
            self._build_overview_row(team, *pair)
            for team, pair in counts_by_team.items()
            if pair[0].any()
        ]
        if not rows:
            raise InsufficientDataError("no team's opponents have another match in these files")
        rows.sort(key=lambda row: -row["distance"])
        title = "How far each team moves its opponents from their style elsewhere"
        return self._create_table(rows, title, defensive=True)

    def similar(self, player: str, min_actions: int | None = None) -> Table:
        """Return the players with at least `min_actions` actions, by similarity to `player`.

        `min_actions` defaults to 500, or to the median player's count if that is less.
        """
        target = self._roster.find_career(player)
        similarity = SimilarityRanker(self.model.style.mixtures, self._roster.careers, min_actions)
        if not similarity.has_enough_actions(target):
            raise InsufficientDataError(
                f"{target.label} has only {target.actions} actions, too few to rank by "
                f"similarity; set {format_parameter('min_actions')} to rank anyway"
            )
        if not (ranking := next(similarity.iter_rankings([target]))):
            raise InsufficientDataError(
                f"fewer than three players have {similarity.min_actions} actions"
            )
        rows = [
            {
                "player": career.name,
                "team": career.team,
                "score": score,
                "similarity": cosine,
                "manhattan": float(
                    abs(normalize_shares(target.total) - normalize_shares(career.total)).sum()
                ),
                "actions": career.actions,
                "player_id": career.id,
                "label": career.label,
            }
            for career, score, cosine in ranking
        ]
        table = self._create_table(
            rows, f"The players most like {target.label}", subject=target.label
        )
        table.shown = ("player", "team", "score", "similarity", "manhattan", "actions")
        return table

    def report(self, table: Table) -> str:
        """Return an HTML page that plots `table`, all or part of a query's result, on pitches."""
        if "lean" in table[0]:
            return render_contrast_page(table)
        if "player" not in table[0]:
            profile = self.defence if "defensive" in table.made_with else self.team
            return render_gallery_page(table, [profile(row["team"]) for row in table])
        closest = [row["label"] for row in table.rows[:5]]
        return render_gallery_page(
            table, [*map(self.player, [table.made_with["subject"], *closest])]
        )

    def _find_selected_team(self, name: str) -> str:
        if (team := self._roster.find_team(name)) not in self._history.teams:
            raise InsufficientDataError(f"{self._selection} leaves no play of {team} to study")
        return team

    def _build_team_profile(self, name: str) -> _Profile:
        team = self._find_selected_team(name)
        return _Profile(team, self._history.compute_profile(team).per_match)

    def _build_defence_profiles(self, name: str) -> tuple[_Profile, _Profile]:
        against, elsewhere = self._history.compute_defence(team := self._find_selected_team(name))
        if not against.any():
            raise InsufficientDataError(
                f"the opponents of {team} have no other match in these files"
            )
        baseline = _Profile("the same teams elsewhere", elsewhere)
        return _Profile(f"Opponents of {team}", against), baseline

    def _build_player_profile(self, name: str) -> _Profile:
        career = self._roster.find_career(name)
        return _Profile(career.label, career.per_90)

    def _build_overview_row(self, team: str, counts: Floats, baseline: Floats) -> Row:
        top_drivers = find_drivers(self.model.style, counts, baseline, 1, AVERAGE_PRECISION)
        return {
            "team": team,
            "matches": self._history.compute_profile(team).matches,
            "actions_per_match": round(float(counts.sum())),
            "distance": compute_hellinger_distance(counts, baseline),
            "more": top_drivers.more[0].name if top_drivers.more else None,
            "less": top_drivers.less[0].name if top_drivers.less else None,
        }

    def _compare_profiles(
        self, subject: _Profile, reference: _Profile, per: str, percentile: float | None = None
    ) -> Table:
        if subject.label == reference.label:
            raise InvalidArgumentError(
                f"both names resolve to {subject.label}: the comparison needs two different names"
            )
        counts = subject.vector
        baseline = reference.vector
        leans = compute_root_difference(subject.vector, reference.vector)
        metrics = np.column_stack([counts, baseline, counts - baseline, leans]).tolist()
        rows = [
            asdict(Contrast(*astuple(self.model.style.prototypes[index]), *metrics[index]))
            for index in np.argsort(-abs(leans), kind="stable").tolist()
        ]
        title = f"{subject.label} against {reference.label}, in actions per {per}"
        if percentile is not None:
            title += f"; the deviation is at percentile {percentile}"
        metadata = {"subject": subject.label, "reference": reference.label, "per": per}
        table = self._create_table(
            rows,
            title,
            **metadata,
            distance=compute_hellinger_distance(counts, baseline),
            percentile=percentile,
        )
        table.shown = ("name", "count", "usual", "difference")
        return table

    def _create_table(self, rows: list[Row], title: str, **metadata: Any) -> Table:
        competitions = sorted({summary.fixture.competition for summary in self._history.summaries})
        title += f" (pooling {', '.join(competitions)})" if competitions[1:] else ""
        made_with = {"model": self.model.fitted_on.summary, "competitions": competitions}
        return Table(rows, title, made_with=made_with | self._selection.active_filters | metadata)


def _build_match_profile(team: str, summary: MatchVectors) -> _Profile:
    side = summary.teams.index(team)
    label = (
        f"{team} {'at' if side else 'v'} {summary.teams[1 - side]}, "
        f"{summary.fixture.kickoff.date()}"
    )
    return _Profile(label, summary.compute_totals()[side])
