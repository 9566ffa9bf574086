"""One name for each team of a competition, where its fixtures give the teams' ids."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from pitchwire.records import Fixture

_Team = tuple[str | None, str]
"""A source, and its id for the team."""


class TeamNames:
    """A team with several spellings takes the longest. Namesakes get their ids in brackets."""

    def __init__(self, fixtures: Iterable[Fixture] = ()) -> None:
        self._spellings: defaultdict[_Team, set[str]] = defaultdict(set)
        for fixture in fixtures:
            for team, name in _list_teams_with_ids(fixture):
                self._spellings[team].add(name)
        self._names = {team: max(sorted(names), key=len) for team, names in self._spellings.items()}
        teams_by_name: defaultdict[tuple[str | None, str], list[_Team]] = defaultdict(list)
        for team, name in self._names.items():
            teams_by_name[team[0], name].append(team)
        for (_, name), teams in teams_by_name.items():
            if len(teams) > 1:
                self._names |= {team: f"{name[:90]} ({team[1][:100]})" for team in teams}

    def has_spellings(self, fixture: Fixture) -> bool:
        """Return whether the names in `fixture` are known, so that adding it would change none."""
        return all(
            name in self._spellings.get(team, ()) for team, name in _list_teams_with_ids(fixture)
        )

    def rename_teams(self, fixture: Fixture) -> Fixture:
        """Return `fixture` with canonical team names; the same object if they are unchanged."""
        home = self._names.get((fixture.source, fixture.home_id or ""), fixture.home)
        away = self._names.get((fixture.source, fixture.away_id or ""), fixture.away)
        if home == away or (home, away) == (fixture.home, fixture.away):
            return fixture
        return replace(fixture, home=home, away=away)


def _list_teams_with_ids(fixture: Fixture) -> list[tuple[_Team, str]]:
    sides = (fixture.home_id, fixture.home), (fixture.away_id, fixture.away)
    return [((fixture.source, team_id), name) for team_id, name in sides if team_id]
