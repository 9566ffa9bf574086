"""Selects and loads matches from files, for the studies that need no stream."""

from collections.abc import Callable, Collection, Iterator
from copy import copy
from dataclasses import replace
from operator import attrgetter
from typing import Any, NamedTuple

from pitchwire.errors import InsufficientDataError
from pitchwire.football.match import Match
from pitchwire.football.selection import Selection
from pitchwire.producers.listing import UNDATED, Listing
from pitchwire.producers.pool import Pool, Source, as_pool
from pitchwire.queries.match_loader import MatchLoader, has_been_played
from pitchwire.records import SIDES, Deduction, Fixture
from pitchwire.studies.lookup import find_by_name

Progress = Callable[[int, int], None]
"""A callback that takes the completed and total step counts."""


class SelectedMatches(NamedTuple):
    """The result of applying a `Selection` to a pool."""

    pool: Pool
    """Without the matches that `before` rules out."""
    selection: Selection
    """With its opponent's name as the files have it."""
    sides: dict[Fixture, list[int]]
    """The selected matches, each with the sides for which it is selected."""

    def filter_teams(self, teams: Collection[str]) -> "SelectedMatches":
        """Return the matches of `teams`, or all if it is empty.

        Raises `PitchwireError` if one of `teams` has no match.
        """
        sides = {
            fixture: team_sides
            for fixture, match_sides in self.sides.items()
            if (
                team_sides := [
                    side
                    for side in match_sides
                    if not teams or fixture.get_team(SIDES[side]) in teams
                ]
            )
        }
        filtered = self._replace(sides=sides)
        if self.sides and (missing_teams := sorted(set(teams) - filtered.teams)):
            cause = (
                f"{self.selection} leaves" if self.selection.active_filters else "these files hold"
            )
            raise InsufficientDataError(f"{cause} no match of {', '.join(missing_teams)} to study")
        return filtered

    @property
    def teams(self) -> set[str]:
        return {
            fixture.get_team(SIDES[side])
            for fixture, match_sides in self.sides.items()
            for side in match_sides
        }

    def resolve_team(self, name: str) -> str:
        """Return the pool's spelling of team `name`. Raises `PitchwireError` unless one matches."""
        return _resolve_team(name, self.pool)


def select_matches(
    source: Source,
    selection: Selection,
    is_eligible: Callable[[Listing], object] | None = attrgetter("events"),
    *,
    rounds: bool = False,
) -> SelectedMatches:
    """Apply `selection` to the matches of `source` that pass `is_eligible` (default: has events).

    With None every fixture is eligible, though a team's `last` matches are still played ones.
    `rounds` enables round inference. Raises `PitchwireError` if no match is selected, or a required
    date is missing.
    """
    is_eligible = is_eligible or (has_been_played if selection.last else bool)
    pool = as_pool(source, rounds=rounds, before=selection.before)
    needs_dates = selection.before or selection.since or selection.last
    if needs_dates and any(
        listing.fixture.kickoff == UNDATED for listing in _iter_active_listings(pool)
    ):
        raise InsufficientDataError(
            f"{selection}: some matches have no date; include their match list"
        )
    if selection.before:  # A pool read without `before` has the later matches.
        pool = copy(pool)
        pool.listings = [
            listing
            for listing in pool.listings
            if not selection.is_past_cutoff(listing.fixture.kickoff)
        ]
        pool.season_records = [
            record
            for record in pool.season_records
            if not (
                isinstance(record, Deduction) and record.on and str(record.on) >= selection.before
            )
        ]
    if selection.opponent and pool.listings:
        selection = replace(selection, opponent=_resolve_team(selection.opponent, pool))
    sides = selection.select_sides(
        listing.fixture for listing in _iter_active_listings(pool) if is_eligible(listing)
    )
    if selection.active_filters and not sides:
        raise InsufficientDataError(f"{selection} leaves no match to study")
    return SelectedMatches(pool, selection, sides)


def create_match_selection(filters: dict[str, Any]) -> Selection:
    """Return the `Selection` of `filters`, for a study that needs both sides of each match.

    Raises `PitchwireError` if `filters` has `venue` or `state`.
    """
    selection = Selection(**filters)
    selection.reject_filters(
        ["venue", "state"], "here, as both sides of each match are studied together"
    )
    return selection


def select_by_date(source: Source, filters: dict[str, Any], *, rounds: bool) -> Pool:
    """Return the pool of `source` within the dates in `filters`, for a study of league tables.

    A match counts for both teams or neither, so any other filter raises `PitchwireError`.
    """
    selection = Selection(**filters)
    selection.reject_filters(["last", "venue", "opponent", "state"], "to a league's table")
    if not selection.active_filters:
        return as_pool(source, rounds=rounds)
    selected = select_matches(source, selection, None, rounds=rounds)
    pool = copy(selected.pool)
    pool.listings = [listing for listing in pool.listings if listing.fixture in selected.sides]
    return pool


def _iter_active_listings(pool: Pool) -> Iterator[Listing]:
    return (listing for listing in pool.listings if not listing.fixture.deleted)


def _resolve_team(name: str, pool: Pool) -> str:
    teams = {
        listing.fixture.get_team(side) for listing in _iter_active_listings(pool) for side in SIDES
    }
    return find_by_name("team", name, {team: team for team in teams})


def iter_matches(
    source: Source,
    progress: Progress | None = None,
    is_selected: Callable[[Fixture], bool] = lambda fixture: True,
) -> Iterator[Match]:
    """Yield the matches of `source` that pass `is_selected`, loaded lazily in kick-off order."""
    pool = as_pool(source)
    listings = pool.listings
    loader = MatchLoader(pool)
    for completed_count, listing in enumerate(listings, 1):
        if is_selected(listing.fixture) and (match := loader.load(listing)):
            yield match
        if progress:
            progress(completed_count, len(listings))
