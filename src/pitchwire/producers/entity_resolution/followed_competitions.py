"""Links each season to the competitions that supply its teams' history."""

from msgspec.structs import replace

from pitchwire.producers.entity_resolution.season_draft import SeasonListings

_MAX_BREAK_DAYS = 250
_MAX_HISTORY_SOURCES = 32


def link_histories(seasons: list[SeasonListings]) -> None:
    """Set `follows` in each of `seasons` to its teams' previous, and for a cup concurrent, leagues.

    Native records are unchanged, so that reading a file of them is equivalent to posting them.
    """
    leagues = [
        (candidate, set(candidate.teams))
        for candidate in seasons
        if candidate.days and not candidate.is_cup
    ]
    for season in seasons if seasons[1:] else ():
        if season.rules and season.rules.follows is None and season.days and not season.is_records:
            teams = season.teams
            history_sources = sorted(
                league.competition
                for league, league_teams in leagues
                if _is_history_source(league, season) and not league_teams.isdisjoint(teams)
            )
            if history_sources:
                season.rules = replace(
                    season.rules, follows=tuple(history_sources[:_MAX_HISTORY_SOURCES])
                )


def _is_history_source(league: SeasonListings, season: SeasonListings) -> bool:
    countries = {candidate.rules.country for candidate in (league, season) if candidate.rules}
    countries.discard(None)
    if len(countries) > 1 and not season.is_cup:
        return False
    is_recent = league.days.stop > season.days.start - _MAX_BREAK_DAYS
    if season.is_cup:
        return is_recent and league.days.start < season.days.stop
    return is_recent and league.days.stop <= season.days.start
