"""Teams' and players' style vectors in a selection of matches."""

from collections.abc import Callable
from typing import NamedTuple

from pitchwire.analytics.model import Model
from pitchwire.analytics.style.selected_styles import SideVectors
from pitchwire.analytics.style.vectors import MatchVectors, RunningVectors
from pitchwire.football.match import Match
from pitchwire.football.players import compute_stints
from pitchwire.football.selection import Selection, StateIntervals
from pitchwire.queries.repository import MatchRepository, SelectedSide


class SelectedVectors(NamedTuple):
    """The inputs of a `SelectedHistory`, in kick-off order."""

    matches: list[MatchVectors]
    """Every match between the selection's dates: a defence is compared with those too."""
    sides: list[SideVectors]


def query_style_vectors(
    repository: MatchRepository,
    selection: Selection,
    progress: Callable[[int, int], None] | None = None,
) -> SelectedVectors:
    """Return the vectors of `selection` in `repository`, calling `progress` after each match."""
    sides_by_fixture = selection.select_sides(repository.list_event_fixtures())
    date_range = Selection(selection.before, selection.since)
    vectors = SelectedVectors([], [])
    for side in repository.iter_selected_sides(date_range, progress=progress):
        if side.side == 0:
            vectors.matches.append(_read_vectors(side)[0])
        if side.side in sides_by_fixture.get(side.fixture, ()):
            vectors.sides.append(read_side_vectors(side._replace(state=selection.state)))
    return vectors


def read_side_vectors(side: SelectedSide) -> SideVectors:
    """Return the vectors of the play of `side`."""
    summary, share = _read_vectors(side)
    return SideVectors.from_summary(summary, side.side, share)


def _read_vectors(side: SelectedSide) -> tuple[MatchVectors, float]:
    """Return both teams' vectors during the play of `side`, and its fraction of the match."""
    summary = side.find_summary(MatchVectors)
    return (summary, 1.0) if summary else side.compute(_compute_vectors)


def _compute_vectors(
    match: Match, model: Model, intervals: StateIntervals | None
) -> tuple[MatchVectors, float]:
    running = RunningVectors(model.style.scorer, intervals).advance(match)
    summary = MatchVectors.from_match(match, running)
    if not intervals:
        return summary, 1.0
    minutes = tuple(stint.compute_minutes_in(intervals) for stint in compute_stints(match))
    share = intervals.compute_overlap(0, match.points[-1].elapsed)
    return summary._replace(minutes=minutes), share
