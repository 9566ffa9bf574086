"""A table's remaining matches: those with fixtures, and those that its format implies."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from pitchwire.analytics.forecast.season_state import TableStage
from pitchwire.football.competition.league_match import CountedMatch


class MatchToPlay(NamedTuple):
    """A match of a table that is in play or still to come."""

    home: str
    away: str
    neutral: bool
    hosted_count: int
    """How often the home side has been host to the other before, in this stage."""
    leg: int
    """How often the two have met before, in this stage."""
    listed: CountedMatch | None


class RemainingSchedule:
    """One stage's remaining matches. The `complete_` methods add those with no fixture."""

    def __init__(self, table: TableStage, earlier: Iterable[TableStage]) -> None:
        self.matches: list[MatchToPlay] = []
        self._hosted: Counter[tuple[str, str]] = Counter()
        fixtures = (match.entry.fixture for stage in earlier for match in stage.matches)
        self._hosted_earlier = Counter((fixture.home, fixture.away) for fixture in fixtures)
        self._home_surplus: defaultdict[str, int] = defaultdict(int)
        self._neutral = 2 * sum(match.entry.fixture.neutral for match in table.matches) > len(
            table.matches
        )
        for match in table.matches:
            fixture = match.entry.fixture
            if match.entry.is_remaining:
                self._add(fixture.home, fixture.away, fixture.neutral, match)
            # An abandoned match is taken to be played again, and a cancelled one is not.
            elif match.entry.goals or fixture.status == "cancelled":
                self._record_meeting(fixture.home, fixture.away)

    def complete_legs(self, pairs: list[tuple[str, str, int]]) -> None:
        """Add matches until each (team, team, legs) of `pairs` has met `legs` times.

        It adds one leg at a time, so that an odd leg distributes home matches evenly.
        """
        for leg in range(max((legs for *_, legs in pairs), default=0)):
            for team, opponent, legs in pairs:
                if self._count_meetings(team, opponent) <= leg < legs:
                    self._schedule_match(team, opponent)

    def complete_rounds(self, teams: list[str], rounds: int) -> None:
        """Add matches until each of `teams` has `rounds`, against its least-met opponents."""
        missing_counts = dict.fromkeys(teams, rounds)
        for pairing, count in self._hosted.items():
            for team in pairing:
                missing_counts[team] -= count
        while len(incomplete_teams := [team for team in teams if missing_counts[team] > 0]) > 1:
            neediest_team = max(incomplete_teams, key=missing_counts.__getitem__)
            incomplete_teams.remove(neediest_team)
            opponent = min(
                incomplete_teams,
                key=lambda team: (self._count_meetings(neediest_team, team), -missing_counts[team]),
            )
            self._schedule_match(neediest_team, opponent)
            missing_counts[neediest_team] -= 1
            missing_counts[opponent] -= 1

    def _count_meetings(self, team: str, opponent: str) -> int:
        return self._hosted.get((team, opponent), 0) + self._hosted.get((opponent, team), 0)

    def _schedule_match(self, team: str, opponent: str) -> None:
        def get_hosting_priority(pairing: tuple[str, str]) -> tuple[int, int, int]:
            hosted = self._hosted.get(pairing, 0)
            earlier = self._hosted_earlier.get(pairing, 0)
            return hosted, earlier, self._home_surplus[pairing[0]]

        self._add(
            *min((team, opponent), (opponent, team), key=get_hosting_priority), self._neutral, None
        )

    def _add(self, home: str, away: str, neutral: bool, listed: CountedMatch | None) -> None:
        hosting = self._hosted.get((home, away), 0)
        leg = self._count_meetings(home, away)
        self.matches.append(MatchToPlay(home, away, neutral, hosting, leg, listed))
        self._record_meeting(home, away)

    def _record_meeting(self, home: str, away: str) -> None:
        self._hosted[home, away] = self._hosted.get((home, away), 0) + 1
        self._home_surplus[home] += 1
        self._home_surplus[away] -= 1


def list_first_stage_matches(table: TableStage) -> list[MatchToPlay]:
    """Return the remaining matches of `table`, a league or a group stage."""
    remaining = RemainingSchedule(table, ())
    stage = table.stage
    teams = sorted(table.tallies.teams)
    if table.closed:
        return remaining.matches
    if stage.rounds and stage.kind != "groups":
        remaining.complete_rounds(teams, stage.rounds)
    else:
        remaining.complete_legs([*_iter_pairs(table, teams)])
    return remaining.matches


def _iter_pairs(table: TableStage, teams: list[str]) -> Iterator[tuple[str, str, int]]:
    stage = table.stage
    tallies = table.tallies
    groups = tallies.groups if stage.kind == "groups" else {}
    for team, opponent in combinations(teams, 2):
        is_fully_listed = (
            stage.rounds
            and min(tallies.teams[name].fixtures for name in (team, opponent)) >= stage.rounds
        )
        if groups.get(team) == groups.get(opponent) and not is_fully_listed:
            yield team, opponent, stage.legs
