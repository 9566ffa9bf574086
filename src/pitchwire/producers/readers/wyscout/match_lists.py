"""Wyscout's match lists: who played, when, the score and the line-ups."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated

from msgspec import Meta, Struct

from pitchwire.name_normalization import normalize_name
from pitchwire.producers.leagues import resolve_competition, resolve_top_division
from pitchwire.producers.readers.dates import check_years
from pitchwire.producers.readers.event_data import (
    Id,
    Minute,
    parse_result_status,
    parse_round,
)
from pitchwire.producers.readers.score_parsing import FinalScore
from pitchwire.producers.stage_inference.labels import normalize_group_name
from pitchwire.record_normalization import parse_fixture_status
from pitchwire.records import Competition, Fixture, Goals, Result, Side

_LEAGUES = {364: "England", 412: "France", 426: "Germany", 524: "Italy", 795: "Spain"}
CUPS = {28: "World Cup", 102: "Euro"}
_LABEL = re.compile(r"(.{1,200}?) [-–] (.{1,200}), (\d{1,2}) ?[-–] ?(\d{1,2})")


class _SquadMember(Struct, gc=False, rename="camel"):
    player_id: Id
    shirt_number: int | None = None
    red_cards: str | int = "0"
    """The minute of the card, or 0."""


class _Substitution(Struct, gc=False, rename="camel"):
    player_in: Id
    player_out: Id
    minute: Minute


class WyscoutFormation(Struct, gc=False):
    """A side's team sheet and substitutions."""

    lineup: list[_SquadMember] = []
    bench: list[_SquadMember] = []
    substitutions: list[_Substitution] | str | None = None


class _Team(Struct, gc=False, rename={"team_id": "teamId", "full": "scoreET", "kicks": "scoreP"}):
    team_id: Id
    side: Side
    score: Goals
    full: Goals = 0
    """The score after extra time, normal time included; 0 if there was none."""
    kicks: Goals = 0
    formation: WyscoutFormation | None = None


class WyscoutV2Match(Struct, gc=False, rename="camel"):
    """A match in a match list. The API's list of a season has a `matchId`, and no `teamsData`."""

    label: str
    dateutc: datetime
    wy_id: Id = 0
    match_id: Id = 0
    teams_data: dict[str, _Team] = {}
    competition_id: Id = 0
    season_id: Id = 0
    gameweek: Annotated[int, Meta(ge=0, le=200)] = 0
    round_id: int = 0
    group_name: Annotated[str, Meta(max_length=200)] | None = None
    status: str = "Played"
    duration: str = "Regular"
    winner: int | None = None

    def __post_init__(self) -> None:
        self.wy_id = self.wy_id or self.match_id
        self.label = normalize_name(decode_name_escapes(self.label))
        check_years(self.dateutc)
        self.dateutc = self.dateutc.replace(tzinfo=self.dateutc.tzinfo or UTC).astimezone(UTC)
        if not _LABEL.match(self.label):
            raise ValueError(f"the label {self.label!r:.60} is not like 'Home - Away, 1 - 0'")
        if not self.wy_id and not self.teams_data:
            raise ValueError("a match needs a wyId")
        if sorted(team.side for team in self.teams_data.values()) not in ([], ["away", "home"]):
            raise ValueError("a match needs a home side and an away side")

    @property
    def sides(self) -> dict[int, Side]:
        return {team.team_id: team.side for team in self.teams_data.values()}

    @property
    def is_played(self) -> bool:
        return parse_result_status(self.status) == "played"

    @property
    def team_names(self) -> list[str]:
        """The names of the home and away teams."""
        return list(_LABEL.findall(self.label)[0][:2])

    def to_fixture(self, competition: Competition, stage: str | None) -> Fixture:
        """Return the match's fixture in `competition` and `stage`."""
        ids = {side: str(team) for team, side in self.sides.items()}
        home, away = self.team_names
        return Fixture(
            competition=competition.competition,
            match=str(self.wy_id),
            kickoff=self.dateutc,
            home=home,
            away=away,
            round=parse_round(self.gameweek, competition),
            source="Wyscout",
            stage=stage,
            group=normalize_group_name(self.group_name),
            home_id=ids.get("home"),
            away_id=ids.get("away"),
            status=parse_fixture_status(self.status),
        )

    def to_result(self, fixture: Fixture) -> Result | None:
        """Return the result of `fixture`, or None if it has none yet."""
        if not (status := parse_result_status(self.status)):
            return None
        if not self.teams_data:
            score = _LABEL.findall(self.label)[0][2:]
            return FinalScore(int(score[0]), int(score[1]), status).to_result(fixture)
        away, home = sorted(self.teams_data.values(), key=lambda team: team.side)
        goals = max(home.score, home.full), max(away.score, away.full)
        shootout = (home.kicks, away.kicks) if self.duration == "Penalties" else None
        return FinalScore(*goals, status, shootout).to_result(fixture)


def infer_competition(matches: list[WyscoutV2Match]) -> Competition:
    """Return the competition of one season's `matches`, whose list gives only a numeric id."""
    first = min(matches, key=lambda match: match.dateutc)
    competition_id = first.competition_id
    year = first.dateutc.year
    if name := CUPS.get(competition_id):
        return resolve_competition(name, str(year), cup=True)
    if country := _LEAGUES.get(competition_id):
        # Counting back to its start keeps a season that ran into August, as in 2020, in one piece.
        return resolve_top_division(country, first.dateutc - timedelta(weeks=first.gameweek))
    # A league may end in play-offs, which have no gameweek either.
    cup_match_count = sum(bool(match.group_name or not match.gameweek) for match in matches)
    cup = 2 * cup_match_count >= len(matches)
    return Competition(competition=f"wyscout-{competition_id}-{first.season_id}", cup=cup)


def decode_name_escapes(name: str) -> str:
    r"""Decode the Unicode escapes in `name`: the public data set escapes its names twice.

    >>> decode_name_escapes("Atl\\u00e9tico Madrid")
    'Atlético Madrid'
    """
    if "\\" not in name:
        return name
    return re.sub(
        r"\\u(?![dD][89a-fA-F])([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), name
    )
