"""The played matches of a competition's history sources, and a team's data in them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from msgspec.structs import replace

from pitchwire.analytics.style.player_baselines import Squads
from pitchwire.analytics.style.style_history import StyleHistory, TeamProfile, normalize_shares
from pitchwire.analytics.style.vectors import MatchVectors
from pitchwire.analytics.types import HistorySource
from pitchwire.arrays import Floats
from pitchwire.football.competition.followed_seasons import TeamIdentity
from pitchwire.records import Fixture

H = TypeVar("H", bound=StyleHistory)

MAX_CONCURRENT_AGE = timedelta(days=60)
"""A competition inactive for longer is a past season: coaches and squads have changed."""
MAX_LAST_SEASON_AGE = timedelta(days=400)
"""From the end of one season, this reaches the end of the next but not the start of a third."""


class FollowedSeason(NamedTuple, Generic[H]):
    """One provider's matches of a history source, as of a fixture's kick-off."""

    competition: str
    history: H
    match_count: int
    """The number of its matches that the fixture may depend on."""
    teams: set[TeamIdentity]
    is_same_provider: bool
    age: timedelta
    """The time from the latest of those matches to the fixture."""

    @property
    def is_concurrent(self) -> bool:
        return self.age <= MAX_CONCURRENT_AGE

    @property
    def is_pooled(self) -> bool:
        """Whether its matches count as if they were the competition's own."""
        return self.is_same_provider and self.is_concurrent

    def list_team_keys(self, team: TeamIdentity) -> list[str]:
        """Return the keys of `team` in `history`."""
        return sorted(_build_team_key(other) for other in self.teams if team.is_same_team(other))

    def list_profiles(self, team: TeamIdentity) -> list[TeamProfile]:
        """Return the non-empty profiles of `team`."""
        profiles = (
            self.history.compute_profile(name, self.match_count)
            for name in self.list_team_keys(team)
        )
        return [profile for profile in profiles if profile.matches]


class FollowedSeasons(Generic[H]):
    """A history for each competition and provider, as providers log the same play differently."""

    def __init__(self, create_history: Callable[[str], H]) -> None:
        self._create_history = create_history
        self._seasons: dict[tuple[str, str], tuple[H, set[TeamIdentity]]] = {}

    def put(self, summary: MatchVectors) -> None:
        """Add or replace `summary` in the history of its competition and provider."""
        key = summary.fixture.competition, summary.fixture.source or ""
        if key not in self._seasons:
            self._seasons[key] = self._create_history("/".join(key)), set()
        history, teams = self._seasons[key]
        home, away = TeamIdentity.from_fixture(summary.fixture)
        teams.update((home, away))
        history.put(
            summary._replace(
                fixture=replace(
                    summary.fixture, home=_build_team_key(home), away=_build_team_key(away)
                )
            )
        )

    def drop(self, competition: str, match: str) -> None:
        """Remove `match` of `competition`, if present."""
        for history, _ in self._seasons.values():
            history.drop(competition, match)

    def list_digests(self) -> list[int]:
        """Return the digests of all the summaries, in a fixed order."""
        seasons = (self._seasons[key] for key in sorted(self._seasons))
        return [summary.digest for history, _ in seasons for summary in history.summaries]

    def iter_before(self, fixture: Fixture) -> Iterator[FollowedSeason[H]]:
        """Yield each season that has matches at least BASELINE_GAP_SECONDS before `fixture`."""
        for (competition, source), (history, teams) in sorted(self._seasons.items()):
            if count := history.count_before(fixture):
                age = fixture.kickoff - history.summaries[count - 1].fixture.kickoff
                is_same_provider = source == (fixture.source or "")
                yield FollowedSeason(competition, history, count, teams, is_same_provider, age)


def sum_team_history(
    team: TeamIdentity, seasons: Sequence[FollowedSeason[H]]
) -> tuple[list[HistorySource], Floats, Floats]:
    """Return the sources of `team` in `seasons`, its vector, and an equal-sized average one."""
    matches: Counter[str] = Counter()
    actual = expected = np.zeros(1)
    for season in seasons:
        for profile in season.list_profiles(team):
            matches[season.competition] += profile.matches
            league = normalize_shares(season.history.sum_league(season.match_count))
            actual = actual + profile.vector
            expected = expected + profile.vector.sum() * league
    return [HistorySource(*item) for item in matches.items()], actual, expected


def collect_squads(
    teams: tuple[TeamIdentity, TeamIdentity], seasons: Sequence[FollowedSeason[H]]
) -> Squads:
    """Return the squads of both `teams`, and all squads, in `seasons`."""
    home, away = (
        [profile.players for season in seasons for profile in season.list_profiles(team)]
        for team in teams
    )
    all_squads = [
        squad for season in seasons for squad in season.history.list_squads(season.match_count)
    ]
    return Squads((home, away), all_squads)


def _build_team_key(team: TeamIdentity) -> str:
    """Return a key that distinguishes teams of the same name."""
    return f"{team.name}\n{team.id}" if team.id else team.name
