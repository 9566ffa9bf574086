"""Teams' tactics, discovered from their phases."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from msgspec import to_builtins
from msgspec.structs import asdict

from pitchwire.analytics.model import Model
from pitchwire.analytics.tactics.catalogue import Catalogue, Tactic
from pitchwire.analytics.tactics.clustering import (
    Clustering,
    PhaseSample,
    discover_tactics,
)
from pitchwire.analytics.tactics.descriptions import describe_pattern
from pitchwire.analytics.tactics.playbook import SidePlay, find_top_players
from pitchwire.analytics.tactics.tactics_settings import TacticsSettings
from pitchwire.errors import InsufficientDataError
from pitchwire.football.selection import SELECT_ALL, Selection
from pitchwire.processors.model import load_model
from pitchwire.producers.pool import Source
from pitchwire.queries.tactics import query_side_plays
from pitchwire.reports.html.tactics import TacticPhases, render_tactics_report
from pitchwire.studies.matches import Progress, select_matches
from pitchwire.studies.phases import (
    NO_EVENTS_MESSAGE,
    PHASE_COLUMNS,
    build_provenance,
    iter_file_sides,
    iter_phase_rows,
)
from pitchwire.table import Row, Table


class _TeamClusters(NamedTuple):
    side_plays: list[SidePlay]
    sample: PhaseSample
    clustering: Clustering

    def list_tactic_phases(self, top: int) -> list[TacticPhases]:
        rows = [
            row
            for side_play in self.side_plays
            for row in iter_phase_rows(side_play.fixture, side_play.sample.phases)
        ]
        return [
            TacticPhases([rows[member] for member in members], self.sample.paths.take(members))
            for members in self.clustering.members[:top]
        ]


@dataclass
class TacticsStudy:
    """The tables hold each team's top clusters; the catalogue holds them all."""

    catalogue: Catalogue
    _teams: dict[str, _TeamClusters]
    _provenance: Row

    @property
    def clusters(self) -> Table:
        """A row for each tactic, with its best pattern and the players who carry it."""
        rows = [
            {"team": team, "rank": rank, **asdict(tactic), **_format_pattern_columns(tactic)}
            | {"players": self._list_involved_players(team, rank)}
            for team, rank, tactic in self._iter_top_tactics()
        ]
        return self._create_table(
            rows, ("name", "phases", "shots", "goals", "xg", "players", "pattern")
        )

    @property
    def patterns(self) -> Table:
        """A row for each pattern, best first within its tactic."""
        rows = [
            {
                "team": team,
                "rank": rank,
                "pattern": describe_pattern(pattern.steps),
                **to_builtins(pattern),
            }
            for team, rank, tactic in self._iter_top_tactics()
            for pattern in tactic.patterns
        ]
        return self._create_table(rows, ("phases", "support", "score", "pattern"))

    @property
    def phases(self) -> Table:
        """A row for each of a tactic's phases, by match and clock. `team` is who had the ball."""
        rows = [
            {"studied": team, "rank": rank, **row}
            for team, tactics in self._phases.items()
            for rank, tactic_phases in enumerate(tactics, 1)
            for row in tactic_phases.rows
        ]
        return Table(rows, self._format_title(), ("rank", *PHASE_COLUMNS), self._provenance)

    def report(self) -> str:
        """Return an HTML page with each tactic's pitch, patterns and phases."""
        return render_tactics_report(self.catalogue, self._phases, self._format_title())

    @cached_property
    def _phases(self) -> dict[str, list[TacticPhases]]:
        top = self.catalogue.settings.top
        return {name: team.list_tactic_phases(top) for name, team in self._teams.items()}

    def _list_involved_players(self, team: str, rank: int) -> list[str]:
        side_plays, _, clustering = self._teams[team]
        is_in_possession = not self.catalogue.settings.conceded
        return (
            [
                carrier.player
                for carrier in find_top_players(side_plays, clustering.members[rank - 1])
            ]
            if is_in_possession
            else []
        )

    def _iter_top_tactics(self) -> Iterable[tuple[str, int, Tactic]]:
        for team, repertoire in self.catalogue.teams.items():
            for rank, tactic in enumerate(repertoire.tactics[: self.catalogue.settings.top], 1):
                yield team, rank, tactic

    def _create_table(self, rows: list[Row], visible_columns: tuple[str, ...]) -> Table:
        leading = ("team", "rank") if len(self._teams) > 1 else ("rank",)
        return Table(rows, self._format_title(), (*leading, *visible_columns), self._provenance)

    def _format_title(self) -> str:
        teams = self.catalogue.teams
        settings = self.catalogue.settings
        counts = [repertoire.phases for repertoire in teams.values()]
        subject = next(iter(teams)) if len(teams) == 1 else f"{len(teams)} teams"
        clusters = sum(len(repertoire.tactics) for repertoire in teams.values())
        ranking = " + ".join(
            name if weight == 1 else f"{weight:g} × {name}"
            for name, weight in settings.rank.items()
        )
        unit = "phases conceded" if settings.conceded else "phases"
        title = f"{subject}: {sum(counts):,} {unit} in {clusters:,} clusters, ranked by {ranking}."
        if max(counts) > settings.linked:
            title += (
                f" {settings.linked:,} phases a team were linked; the rest joined the "
                "nearest cluster."
            )
        return title


def tactics(
    source: Source,
    team: str | Iterable[str] = (),
    *,
    model: Model | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> TacticsStudy:
    """Discover the tactics of `team` (a name or several; by default all) in `source`.

    `model` replaces the default xT and xG model, and `progress` is called with the completed and
    total steps. `settings` are the fields of `Selection` and `TacticsSettings`. Raises
    `PitchwireError` if a requested team has no usable phase.
    """
    selection = Selection(
        **{name: settings.pop(name) for name in vars(SELECT_ALL) & settings.keys()}
    )
    method = TacticsSettings(**settings)
    model = model or load_model()
    selected = select_matches(source, selection)
    if not selected.sides:
        raise InsufficientDataError(NO_EVENTS_MESSAGE)
    requested_teams = set(map(selected.resolve_team, [team] if isinstance(team, str) else team))
    selected = selected.filter_teams(requested_teams)
    report_progress = progress or (lambda done, total: None)
    match_count = len(selected.sides)
    step_count = match_count + len(selected.teams)
    sides = iter_file_sides(
        selected, model, lambda done, _: report_progress(done, step_count), requested_teams
    )
    plays_by_team = query_side_plays(sides, method)
    if (
        teams_without_phases := sorted(requested_teams - plays_by_team.keys())
    ) or not plays_by_team:
        team_names = ", ".join(teams_without_phases) or "any team"
        raise InsufficientDataError(f"no phase of three actions with positions for {team_names}")
    teams = {}
    for name in sorted(plays_by_team):
        sample = PhaseSample.from_samples([side_play.sample for side_play in plays_by_team[name]])
        teams[name] = _TeamClusters(
            plays_by_team[name], sample, discover_tactics(sample, len(plays_by_team[name]), method)
        )
        report_progress(match_count + len(teams), step_count)
    provenance = build_provenance(model, selected.selection) | to_builtins(method)
    return TacticsStudy(_build_catalogue(teams, method), teams, provenance)


def _build_catalogue(teams: dict[str, _TeamClusters], settings: TacticsSettings) -> Catalogue:
    fixtures = [side_play.fixture for team in teams.values() for side_play in team.side_plays]
    return Catalogue(
        format="pitchwire-tactics",
        competitions=sorted({fixture.competition for fixture in fixtures}),
        first_kickoff=min(fixture.kickoff for fixture in fixtures),
        last_kickoff=max(fixture.kickoff for fixture in fixtures),
        settings=settings,
        teams={name: team.clustering.repertoire for name, team in teams.items()},
    )


def _format_pattern_columns(tactic: Tactic) -> Row:
    descriptions = [describe_pattern(pattern.steps) for pattern in tactic.patterns]
    return {"pattern": descriptions[0] if descriptions else None, "patterns": descriptions}
