"""The figures of a scouting report: a team's, its peers' and its rival's."""

from typing import NamedTuple

from pitchwire.analytics.statistics.match_counts import MatchCounts
from pitchwire.analytics.statistics.match_details import MatchDetails
from pitchwire.analytics.statistics.splits import Tally, build_tally
from pitchwire.analytics.tactics.types import TacticsUsed
from pitchwire.football.selection import Selection
from pitchwire.processors.numbers.views import TeamNumbers
from pitchwire.queries.numbers import (
    query_tallies,
    query_team_numbers,
    read_details,
    read_statistics,
)
from pitchwire.queries.repository import MatchRepository, SelectedSide
from pitchwire.queries.tactics import query_own_tactics, read_phases
from pitchwire.records import SIDES


class ScoutedSide(NamedTuple):
    """The scouted team's part in one match."""

    side: int
    counts: MatchCounts
    tally: Tally
    details: MatchDetails


class ScoutingFigures(NamedTuple):
    """A team's figures in a selection."""

    sides: list[ScoutedSide]
    """Its selected play, in kick-off order."""
    full_sides: list[ScoutedSide]
    """The same matches in full, whatever the selected game state."""
    numbers: TeamNumbers
    tactics: TacticsUsed | None
    tallies: dict[str, Tally]
    """By team, for the scouted team and its peers."""
    peer_side_count: int
    """The number of sides in `tallies`."""
    rival_tally: Tally | None


def query_scouting_figures(
    repository: MatchRepository, team: str, rival: str | None, selection: Selection
) -> ScoutingFigures | None:
    """Return the figures of `team` and `rival` for `selection`, or None if `team` has no play.

    The peers of `team` are the teams in its competitions in `repository`, under the same selection.
    """
    competitions = {
        fixture.competition
        for fixture, sides in selection.select_sides(repository.list_event_fixtures()).items()
        if any(fixture.get_team(SIDES[side]) == team for side in sides)
    }
    peer_sides = []
    team_sides = []
    scouted_sides = []
    full_sides = []
    for side in repository.iter_selected_sides(
        selection, is_included=lambda fixture: fixture.competition in competitions
    ):
        if read_statistics(side).counts.share:
            peer_sides.append(side)
            if side.team == team:
                team_sides.append(side)
                scouted_sides.append(_read_scouted_side(side))
                full_sides.append(_read_scouted_side(side._replace(state=None)))
                read_phases(side)  # Cached while the match is loaded.
    if not team_sides:
        return None
    rival_tally = None
    if rival:
        rival_sides = repository.iter_selected_sides(selection.adapt_to_rival(team, rival), [rival])
        rival_tally = query_tallies(rival_sides).get(rival)
    (numbers,) = (view for view in query_team_numbers(peer_sides) if view.team == team)
    return ScoutingFigures(
        scouted_sides,
        full_sides,
        numbers,
        query_own_tactics(team_sides),
        query_tallies(peer_sides),
        len(peer_sides),
        rival_tally,
    )


def _read_scouted_side(side: SelectedSide) -> ScoutedSide:
    statistics = read_statistics(side)
    return ScoutedSide(side.side, statistics.counts, build_tally([statistics]), read_details(side))
