"""A team's views for a selection of its matches."""

from msgspec import Struct

from pitchwire.analytics.stepwise import run_to_completion
from pitchwire.analytics.style.selected_styles import SelectedHistory
from pitchwire.analytics.style.style_history import StyleHistory
from pitchwire.football.selection import Selection
from pitchwire.processors.numbers.views import TeamNumbers
from pitchwire.processors.style.team_styles import compute_team_views
from pitchwire.processors.style.views import TeamStyle
from pitchwire.processors.tactics.views import TeamTactics
from pitchwire.queries.numbers import query_team_numbers, read_counts
from pitchwire.queries.repository import MatchRepository
from pitchwire.queries.style import query_style_vectors, read_side_vectors
from pitchwire.queries.tactics import query_team_tactics, read_phases


class SelectedTeamViews(Struct):
    """The team's views, as its channels would give them for these `matches` alone."""

    matches: list[str]
    numbers: TeamNumbers
    style: TeamStyle
    tactics: TeamTactics


def query_team_views(
    repository: MatchRepository, team: str, selection: Selection
) -> SelectedTeamViews | None:
    """Return the views of `team` for `selection` in `repository`, or None if it has no play."""
    if not any(repository.iter_selected_sides(selection, [team])):
        return None
    sides = []
    for side in repository.iter_selected_sides(selection):
        sides.append(side)
        if selection.state:  # No summary covers it, so cache the results while the match is loaded.
            read_counts(side)
            read_side_vectors(side)
            if side.team == team:
                read_phases(side)
    if not (
        team_sides := [side for side in sides if side.team == team and read_counts(side).share]
    ):
        return None
    (numbers,) = (view for view in query_team_numbers(sides) if view.team == team)
    vectors = query_style_vectors(repository, selection)
    full_history = StyleHistory(
        len(repository.model.style.prototypes),
        (summary.omit_players() for summary in vectors.matches),
    )
    history = SelectedHistory(full_history, vectors.sides)
    (style,) = run_to_completion(compute_team_views(repository.model, history, team))
    match_ids = [side.fixture.match for side in team_sides]
    return SelectedTeamViews(match_ids, numbers, style, query_team_tactics(team_sides))
