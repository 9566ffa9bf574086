"""A few simulated matches, split between a league and its dependent competitions."""

from datetime import timedelta
from functools import cache

from msgspec.structs import replace

from harness.samples import list_live_records
from pitchwire.producers.simulator import simulate_league
from pitchwire.records import Action, Competition, Fixture, Odds, Period, Suspension

TEAM = "Amber Valley"
LEAGUE = "land-2025-26"
NEXT_SEASON = "land-2026-27"
CUP = Competition(competition="cup", cup=True, country="Land", season="2025/26")


@cache
def _load_team_matches():
    listings = [
        listing
        for listing in simulate_league()[1]
        if TEAM in (listing.fixture.home, listing.fixture.away)
    ]
    return [list_live_records(listing) for listing in listings[:6]]


def make_team_records(competition, *match_indices, days=0, action_stride=3, **fields):
    """Return the team's weekly matches at `match_indices`, without odds.

    `fields` override those of each fixture.
    """
    records = []
    kickoff_offset = timedelta(days)
    for index, record in (
        indexed_record
        for match_index in match_indices
        for indexed_record in enumerate(_load_team_matches()[match_index])
    ):
        if isinstance(record, Fixture):
            record = replace(record, kickoff=record.kickoff + kickoff_offset, **fields)
        elif isinstance(record, Odds | Suspension | Period) or (
            isinstance(record, Action) and index % action_stride and not record.scorer
        ):
            continue
        records.append(replace(record, competition=competition))
    return records


def get_team_side(views, match, view_name):
    """Return the side of the match view `view_name` that belongs to `TEAM`."""
    fixture = match[0]
    view = views[f"match/{fixture.competition}/{fixture.match}/{view_name}"]
    return view["home" if fixture.home == TEAM else "away"]
