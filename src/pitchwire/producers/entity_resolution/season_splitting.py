"""Splits by date the seasons that their sources list under one competition name."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from msgspec import structs

from pitchwire.football.competition.fixtures import get_kickoff_ordinal
from pitchwire.producers.calendars import DatedMatch, infer_season_labels
from pitchwire.producers.entity_resolution.fixture_merging import describe_origin
from pitchwire.producers.entity_resolution.season_draft import SeasonListings
from pitchwire.producers.leagues import (
    LeagueDefinition,
    find_competition_league,
    split_competition_id,
)
from pitchwire.producers.listing import UNDATED, Listing, Notes

MAX_SEASON_DAYS = 380


def split_overlong_seasons(sources: list[SeasonListings], notes: Notes) -> list[SeasonListings]:
    """Return `sources`, with any competition that spans several seasons split.

    Native records are not split, nor is a provider's cup, which may be an arbitrary list.
    """
    by_name = defaultdict(list)
    seasons = []
    for source in sources:
        if source.is_records or (source.is_cup and not source.is_results) or not source.days:
            seasons.append(source)
        else:
            by_name[source.competition].append(source)
    for name, named_sources in by_name.items():
        span = max(named_source.days.stop for named_source in named_sources) - min(
            named_source.days.start for named_source in named_sources
        )
        seasons += (
            _split_by_season(name, named_sources, notes)
            if span > MAX_SEASON_DAYS
            else named_sources
        )
    return seasons


def _split_by_season(
    name: str, sources: list[SeasonListings], notes: Notes
) -> Iterator[SeasonListings]:
    league = find_competition_league(name) or LeagueDefinition(split_competition_id(name)[0], name)
    dated_listings = [
        listing
        for source in sources
        for listing in source.listings
        if listing.fixture.kickoff != UNDATED
    ]
    labels = dict(
        zip(
            map(id, dated_listings),
            infer_season_labels(list(map(_to_dated_match, dated_listings)), league),
            strict=True,
        )
    )
    sizes = Counter(labels.values())
    team_count = max(len(source.teams) for source in sources)
    seasons = sorted(label for label, size in sizes.items() if size >= team_count // 2)
    outliers = [listing for listing in dated_listings if labels[id(listing)] not in seasons]
    if seasons and outliers:
        outlier = min(outliers, key=lambda listing: get_kickoff_ordinal(listing.fixture))
        notes.warnings.append(
            f"{name}: the date {outlier.fixture.kickoff.date()} ({describe_origin(outlier)}) is "
            "outside the season, and may be mistyped; the match still counts"
        )
    if len(seasons) < 2:
        yield from sources
        return
    notes.warnings.append(
        f"{name}: its matches span {len(seasons)} seasons, and are split into "
        + ", ".join(f"{league.slug}-{label}" for label in seasons)
    )
    modal_label = sizes.most_common(1)[0][0]
    for source in sources:
        parts = defaultdict(list)
        for listing in source.listings:
            label = labels.get(id(listing))
            parts[label if label in seasons else modal_label].append(listing)
        for label, listings in parts.items():
            competition_id = f"{league.slug}-{label}"
            rules = source.rules and structs.replace(
                source.rules, competition=competition_id, season=label.replace("-", "/")
            )
            part = replace(
                source, listings=listings, rules=rules, sources=set(source.sources), former_names=[]
            )
            part.rename(competition_id)
            part.former_names = []
            yield part


def _to_dated_match(listing: Listing) -> DatedMatch:
    fixture = listing.fixture
    return DatedMatch(
        fixture.kickoff.date(), fixture.home, fixture.away, fixture.round, fixture.stage
    )
