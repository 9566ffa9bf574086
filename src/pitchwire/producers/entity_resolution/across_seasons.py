"""Gives a club one name across its seasons, and in the records that refer to it."""

from collections import defaultdict
from itertools import combinations

from pitchwire.errors import format_parameter
from pitchwire.name_similarity import extract_core_words, is_similar_name
from pitchwire.producers.entity_resolution.season_draft import SeasonListings
from pitchwire.producers.leagues import split_competition_id
from pitchwire.producers.listing import Notes


def normalize_club_names(seasons: list[SeasonListings], notes: Notes) -> None:
    """Give each club of a country one name in all `seasons`.

    That is its name in events or native records, or else its latest.
    """
    seasons_by_country = defaultdict(list)
    for season in seasons:
        country = season.rules.country if season.rules else None
        seasons_by_country[country or split_competition_id(season.competition)[0]].append(season)
    for country, group in seasons_by_country.items():
        if len(group) > 1:
            group.sort(
                key=lambda season: (season.is_records, not season.is_results, season.competition)
            )
            _merge_club_names(group[::-1], notes)
            _report_similar_names(country, group, notes)


def _merge_club_names(seasons: list[SeasonListings], notes: Notes) -> None:
    """Merge names that have the same core words, or that any season has matched as one club."""
    name_by_core: dict[tuple[str, ...], str] = {}
    for season in seasons:
        teams = season.teams
        spellings = [*season.spellings.items(), *((team, team) for team in teams)]
        spellings = [(old, team) for old, team in spellings if team not in season.pinned_names]
        names = {
            team: name_by_core[extract_core_words(old)]
            for old, team in spellings
            if extract_core_words(old) in name_by_core
        }
        names = {old: new for old, new in names.items() if new not in teams}
        if len(set(names.values())) == len(names) and not season.is_records:
            season.rename_teams(names, notes)
        for old, team in spellings:
            name_by_core.setdefault(extract_core_words(old), names.get(team, team))


def _report_similar_names(country: str, seasons: list[SeasonListings], notes: Notes) -> None:
    """Warn of similar names in seasons from different sources: no shared fixture can match them."""
    sources = [{listing.fixture.source for listing in season.listings} for season in seasons]
    if set.intersection(*sources):
        return
    sources_by_team: dict[str, set[str | None]] = defaultdict(set)
    for season, season_sources in zip(seasons, sources, strict=True):
        for team in season.teams:
            if team not in season.pinned_names:
                sources_by_team[team] |= season_sources
    pairs = [
        f"{name} / {other_name}"
        for name, other_name in combinations(sorted(sources_by_team), 2)
        if not sources_by_team[name] & sources_by_team[other_name]
        and is_similar_name(name, other_name)
    ]
    if pairs:
        notes.warnings.append(
            f"{country}: these names in different seasons may be one club, and stay separate "
            f"unless {format_parameter('aliases')} joins them: {'; '.join(pairs)}"
        )


def find_team(season: SeasonListings, name: str) -> str | None:
    """Return the name in `season` of the club once spelt `name`, or None if none is unique."""
    teams = season.teams
    spellings = season.spellings | {team: team for team in teams}
    candidates = {
        team
        for old, team in spellings.items()
        if extract_core_words(old) == extract_core_words(name)
    }
    return spellings.get(name) or (candidates.pop() if len(candidates) == 1 else None)
