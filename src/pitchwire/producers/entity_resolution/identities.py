"""Names teams from their ids and the user's aliases, so that the engine renames none."""

from collections.abc import Callable

from msgspec.structs import replace

from pitchwire.football.competition.team_names import TeamNames
from pitchwire.producers.entity_resolution.season_draft import SeasonListings
from pitchwire.producers.listing import Notes


def resolve_team_names(
    source: SeasonListings, find_alias: Callable[[str], str | None], notes: Notes
) -> None:
    """Rename the teams of `source` by their ids, and then by `find_alias`.

    An alias for any spelling of a team, or for its name with its id, applies to the team.
    """
    spellings = set()
    if any(listing.fixture.home_id or listing.fixture.away_id for listing in source.listings):
        names = TeamNames(source.fixtures)
        for listing in source.listings:
            original = listing.fixture
            named = names.rename_teams(listing.fixture)
            spellings |= {(original.home, named.home), (original.away, named.away)}
            listing.fixture = named
        source.spellings |= {old: new for old, new in sorted(spellings) if old != new}
    if source.pinned_names:
        name_team_pairs = [*sorted(spellings), *((team, team) for team in source.teams)]
        alias_by_team = {
            team: canonical_name
            for name, team in name_team_pairs
            if (canonical_name := find_alias(name))
        }
        source.rename_teams(alias_by_team, notes)


def drop_stale_ids(season: SeasonListings) -> None:
    """Remove from `season` the team ids by which the engine would split a joined team again."""
    identified = [
        listing for listing in season.listings if listing.fixture.home_id or listing.fixture.away_id
    ]
    names = TeamNames(listing.fixture for listing in identified)
    for listing in identified:
        fixture = listing.fixture
        named = names.rename_teams(listing.fixture)
        if named is not fixture:
            home_id = fixture.home_id if named.home == fixture.home else None
            away_id = fixture.away_id if named.away == fixture.away else None
            listing.fixture = replace(fixture, home_id=home_id, away_id=away_id)
