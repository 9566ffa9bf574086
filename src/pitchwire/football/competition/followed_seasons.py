"""A competition's history sources, and how its teams are identified in them."""

import re
from typing import NamedTuple
from unicodedata import normalize

from pitchwire.football.match import Match
from pitchwire.records import Competition, Fixture

_SEASON = re.compile(r"(.*?)(?<!\d)((?:18|19|20|21)\d\d)(?:([-/])(\d\d|\d{4}))?")
_DIVISION = re.compile(r"(.*?)(?:-([1-9]))?-?")


class FollowedMatch(NamedTuple):
    """A played match of one of this competition's history sources."""

    match: Match
    divisions_below: int | None
    """The number of divisions below this competition: negative if above, and None if unknown."""

    @property
    def key(self) -> tuple[str, str]:
        return self.match.fixture.competition, self.match.id


class TeamIdentity(NamedTuple):
    """A team as one fixture gives it."""

    name: str
    source: str | None
    id: str | None

    @classmethod
    def from_fixture(cls, fixture: Fixture) -> tuple["TeamIdentity", "TeamIdentity"]:
        """Return the home and the away team of `fixture`."""
        return (
            cls(fixture.home, fixture.source, fixture.home_id),
            cls(fixture.away, fixture.source, fixture.away_id),
        )

    def is_same_team(self, other: "TeamIdentity") -> bool:
        """Compare with `other` by id if one source gives both an id, and otherwise by name."""
        if self.id and other.id and self.source == other.source:
            return self.id == other.id
        return self.name == other.name


def resolve_history_sources(rules: Competition) -> dict[str, int | None]:
    """Return the history sources under `rules`, each with how many divisions below it is.

    >>> resolve_history_sources(
    ...     Competition(competition="england-2018-19", follows=("england-2-2017-18",))
    ... )
    {'england-2-2017-18': 1}
    >>> resolve_history_sources(
    ...     Competition(competition="fa-cup", cup=True, country="England", season="2017/18")
    ... )
    {'england-2016-17': 0, 'england-2017-18': 0}
    """
    source_names = _list_default_sources(rules) if rules.follows is None else rules.follows
    leagues = {
        name: _parse_division(name) for name in sorted(source_names) if name != rules.competition
    }
    if rules.cup:
        return {name: division - 1 for name, (_, division) in leagues.items()}
    pyramid, own_division = _parse_division(rules.competition)
    # Beside its own last season, a league of another name is one that teams went up or down from.
    unrelated_offset = None if (pyramid, own_division) in leagues.values() else 0
    return {
        name: division - own_division if source_pyramid == pyramid else unrelated_offset
        for name, (source_pyramid, division) in leagues.items()
    }


def derive_previous_season(competition: str) -> str | None:
    """Return the id of the season before `competition`, or None if its id has no year.

    >>> [derive_previous_season(name) for name in ("england-2000-01", "brazil-2024", "friendlies")]
    ['england-1999-00', 'brazil-2023', None]
    """
    if not (parts := _SEASON.fullmatch(competition)):
        return None
    stem, year, dash, end = parts.groups("")
    return f"{stem}{int(year) - 1}{dash}{year[-len(end) :] if end else ''}"


def is_top_division(competition: str) -> bool:
    """Return whether the id `competition` names a top division. A cup counts as one."""
    return _parse_division(competition)[1] == 1


def _list_default_sources(rules: Competition) -> list[str]:
    season = _SEASON.fullmatch(rules.season or "")
    if not (rules.cup and rules.country and season):
        return [name] if (name := derive_previous_season(rules.competition)) else []
    country = normalize("NFKD", rules.country.casefold()).encode("ascii", "ignore").decode()
    league = "-".join(filter(None, [*country.split(), season[2], (season[4] or "")[-2:]]))
    return [league, *filter(None, [derive_previous_season(league)])]


def _parse_division(competition: str) -> tuple[str, int]:
    """`england-2-2017-18` is the second division of `england`."""
    season = _SEASON.fullmatch(competition)
    parts = season and _DIVISION.fullmatch(season[1])
    return (parts[1], int(parts[2] or 1)) if parts else (competition, 1)
