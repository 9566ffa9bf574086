"""StatsBomb's match lists: who played, when, and the score."""

from datetime import UTC, date, datetime, time
from typing import Annotated
from zoneinfo import ZoneInfo

from msgspec import Meta, Struct

from pitchwire.name_normalization import normalize_name
from pitchwire.producers.leagues import resolve_competition
from pitchwire.producers.readers.dates import check_years
from pitchwire.producers.readers.event_data import (
    Id,
    OptionalName,
    normalize_stage_name,
    parse_round,
)
from pitchwire.producers.stage_inference.labels import normalize_group_name
from pitchwire.record_normalization import parse_fixture_status
from pitchwire.records import Competition, Fixture, Goals
from pitchwire.stages import Name

_COMMON_NAMES = {9: "Bundesliga", 43: "World Cup", 55: "Euro"}
_KICKOFF_ZONES = {3_990_000: "UTC", 3_800_000: "Africa/Cairo", 0: "Europe/Berlin"}
"""Time zones by first match id.

The lists give no zone: it depends on when a match was entered, which its id shows, and not on when
or where it was played.
"""

_ShortText = Annotated[str, Meta(min_length=1, max_length=80)]


class _Competition(Struct, frozen=True):
    competition_id: int
    competition_name: _ShortText
    country_name: OptionalName = None


class _SeasonName(Struct, frozen=True):
    season_name: _ShortText


class _Country(Struct):
    id: int | None = None


class _Home(Struct, rename={key: f"home_team_{key}" for key in ("id", "name", "group")}):
    id: Id
    name: Name
    group: OptionalName = None
    country: _Country | None = None


class _Away(Struct, rename={key: f"away_team_{key}" for key in ("id", "name", "group")}):
    id: Id
    name: Name
    group: OptionalName = None


class _Stadium(Struct):
    country: _Country | None = None


class _Stage(Struct, frozen=True):
    name: str = "Regular Season"


class StatsBombMatch(Struct):
    """A match in a match list."""

    match_id: Id
    match_date: date
    competition: _Competition
    season: _SeasonName
    home_team: _Home
    away_team: _Away
    kick_off: time | None = None
    home_score: Goals | None = None
    away_score: Goals | None = None
    match_week: int | None = None
    competition_stage: _Stage = _Stage()
    stadium: _Stadium | None = None
    match_status: str | None = None
    play_status: str | None = None

    @property
    def stage(self) -> str | None:
        return normalize_stage_name(self.competition_stage.name)

    @property
    def is_table_match(self) -> bool:
        return "group" in (self.stage or "group").casefold()

    @property
    def kickoff(self) -> datetime:
        zone = next(
            (
                zone_name
                for first_id, zone_name in _KICKOFF_ZONES.items()
                if self.match_id >= first_id
            ),
            "UTC",
        )
        local = datetime.combine(self.match_date, self.kick_off or time(16), ZoneInfo(zone))
        check_years(local)
        return local.astimezone(UTC)

    def to_fixture(self, competition: Competition) -> Fixture:
        """Return the match's fixture in `competition`."""
        home = self.home_team
        away = self.away_team
        called_off = parse_fixture_status(self.play_status) != "scheduled"
        host = self.stadium and self.stadium.country
        return Fixture(
            competition=competition.competition,
            match=str(self.match_id),
            kickoff=self.kickoff,
            home=normalize_name(home.name) or home.name,
            away=normalize_name(away.name) or away.name,
            round=parse_round(self.match_week, competition),
            source="StatsBomb",
            stage=self.stage,
            group=normalize_group_name(home.group or away.group)
            if self.stage and self.is_table_match
            else None,
            # Not in a league, where a club may be at home across a border.
            neutral=bool(competition.cup and host and home.country and host != home.country),
            home_id=str(home.id),
            away_id=str(away.id),
            status=parse_fixture_status(self.play_status if called_off else self.match_status),
        )


def infer_competition(matches: list[StatsBombMatch]) -> Competition:
    """Return the competition of one season's `matches`."""
    listed_competition = matches[0].competition
    cup = all(match.stage for match in matches)
    name = _COMMON_NAMES.get(listed_competition.competition_id, listed_competition.competition_name)
    country = None if cup else listed_competition.country_name
    return resolve_competition(name, matches[0].season.season_name, country=country, cup=cup)
