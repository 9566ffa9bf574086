"""The teams, players and matches of a style study, by name."""

from collections.abc import Sequence

from pitchwire.analytics.style.careers import Career, build_careers
from pitchwire.analytics.style.vectors import MatchVectors
from pitchwire.studies.lookup import PlayerNames, find_by_name, find_player


class Roster:
    """Resolves a partial name to a team, a player or a match."""

    def __init__(
        self, summaries: Sequence[MatchVectors], selected_summaries: Sequence[MatchVectors]
    ) -> None:
        """Index `summaries`, in kick-off order. Players come from `selected_summaries` only."""
        self._summaries = summaries
        self.careers = build_careers(selected_summaries)

    def find_team(self, name: str) -> str:
        """Return the team that `name` identifies.

        Raises `PitchwireError` unless exactly one does.
        """
        return find_by_name(
            "team", name, {team: team for summary in self._summaries for team in summary.teams}
        )

    def find_career(self, name: str) -> Career:
        """Return the career of the player `name`. Raises `PitchwireError` unless one matches."""
        players = {
            career.label: PlayerNames(career.id, career.names, career.full_names, career.teams)
            for career in self.careers
        }
        label = find_player(name, players)
        return next(career for career in self.careers if career.label == label)

    def find_match(self, team: str, name: str) -> MatchVectors:
        """Return the match of `team` that `name` identifies.

        Raises `PitchwireError` unless one does.
        """
        team_matches = [summary for summary in self._summaries if team in summary.teams]
        if exact := [summary for summary in team_matches if summary.fixture.match == name]:
            return exact[0]
        return find_by_name(
            f"match of {team}",
            name,
            {_format_match_label(team, summary): summary for summary in team_matches},
        )


def _format_match_label(team: str, summary: MatchVectors) -> str:
    side = summary.teams.index(team)
    fixture = summary.fixture
    venue = "away" if side else "home"
    return f"{summary.teams[1 - side]} {venue} {fixture.kickoff.date()} {fixture.match}"
