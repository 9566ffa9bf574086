"""Played matches in kick-off order, and their prefix sums."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from pitchwire.analytics.style.player_baselines import Squad
from pitchwire.analytics.style.vectors import MatchVectors
from pitchwire.arrays import Floats
from pitchwire.football.match import BASELINE_GAP_SECONDS
from pitchwire.records import Fixture


def normalize_shares(vectors: Floats) -> Floats:
    """Scale `vectors` to sum to 1 on the last axis. A zero vector stays zero."""
    scaled: Floats = vectors / np.maximum(vectors.sum(axis=-1, keepdims=True), 1e-12)
    return scaled


class TeamProfile(NamedTuple):
    """The summed vectors of a team's matches."""

    vector: Floats
    matches: int
    conceded: Mapping[str, Floats]
    """What each opponent did against it."""
    players: Squad

    @property
    def per_match(self) -> Floats:
        return self.vector / max(self.matches, 1)

    @property
    def actions_per_match(self) -> float:
        return float(self.vector.sum()) / max(self.matches, 1)

    @property
    def conceded_per_match(self) -> float:
        return sum(float(vector.sum()) for vector in self.conceded.values()) / max(self.matches, 1)

    def with_match(self, summary: MatchVectors, side: int) -> "TeamProfile":
        """Return this profile with `side` of `summary` added."""
        totals = summary.compute_totals()
        opponent = summary.teams[1 - side]
        conceded = {**self.conceded, opponent: totals[1 - side] + self.conceded.get(opponent, 0)}
        players = dict(self.players)
        for player, vector in zip(summary.players, summary.vectors, strict=True):
            if player.side == side:
                players[player.key] = players.get(player.key, 0) + vector.astype(np.float64)
        return TeamProfile(self.vector + totals[side], self.matches + 1, conceded, players)


class StyleHistory:
    """A competition's match summaries, summed in kick-off order whatever their arrival order.

    Each sum is extended incrementally, and recomputed only after a change to an earlier match. A
    `count` of None means every match.
    """

    def __init__(self, prototype_count: int, summaries: Iterable[MatchVectors] = ()) -> None:
        self.summaries: list[MatchVectors] = []
        self._by_match: dict[tuple[str, str], MatchVectors] = {}
        self._appearances: Counter[str] = Counter()
        self._league_prefix_sums = [np.zeros(prototype_count)]
        self._empty_profile = TeamProfile(np.zeros(prototype_count), 0, {}, {})
        # By team: its profile, the index of its last summary, and the number of summaries scanned.
        self._profiles: dict[str, tuple[TeamProfile, int, int]] = {}
        for summary in summaries:
            self.put(summary)

    @property
    def teams(self) -> list[str]:
        return sorted(+self._appearances)

    def put(self, summary: MatchVectors) -> bool:
        """Add or replace `summary`, and return whether anything changed."""
        key = summary.fixture.competition, summary.fixture.match
        if key in self._by_match and self._by_match[key].digest == summary.digest:
            return False
        self.drop(*key)
        index = bisect_left(self.summaries, _get_sort_key(summary), key=_get_sort_key)
        self.summaries.insert(index, summary)
        self._by_match[key] = summary
        self._appearances.update(summary.teams)
        self._invalidate_from(index)
        return True

    def drop(self, competition: str, match: str) -> bool:
        """Remove `match` of `competition`, and return whether it was present."""
        if summary := self._by_match.pop((competition, match), None):
            index = bisect_left(self.summaries, _get_sort_key(summary), key=_get_sort_key)
            del self.summaries[index]
            self._appearances.subtract(summary.teams)
            self._invalidate_from(index)
        return summary is not None

    def list_team_summaries(self, team: str) -> list[MatchVectors]:
        """Return the summaries of the matches of `team`."""
        return [summary for summary in self.summaries if team in summary.teams]

    def list_team_vectors(self, team: str) -> list[Floats]:
        """Return the vector of `team` in each of its matches."""
        return [
            summary.compute_totals()[summary.teams.index(team)]
            for summary in self.list_team_summaries(team)
        ]

    def count_before(self, fixture: Fixture) -> int:
        """Return the number of matches at least BASELINE_GAP_SECONDS before `fixture`."""
        return bisect_right(
            self.summaries, fixture.kickoff.timestamp() - BASELINE_GAP_SECONDS, key=_get_kickoff
        )

    def sum_league(self, count: int | None = None) -> Floats:
        """Return the sum of all teams' vectors in the first `count` matches."""
        count = len(self.summaries) if count is None else count
        for summary in self.summaries[len(self._league_prefix_sums) - 1 : count]:
            self._league_prefix_sums.append(
                self._league_prefix_sums[-1] + summary.compute_totals().sum(axis=0)
            )
        return self._league_prefix_sums[count]

    def compute_league_average(self) -> Floats:
        """Return the average vector of one team in one match."""
        return self.sum_league() / max(2 * len(self.summaries), 1)

    def compute_profile(self, team: str, count: int | None = None) -> TeamProfile:
        """Return the profile of `team` in the first `count` matches."""
        count = len(self.summaries) if count is None else count
        initial_entry = self._empty_profile, -1, 0
        profile, last_index, scanned_count = self._profiles.get(team) or initial_entry
        if last_index >= count:
            profile = self._empty_profile
            last_index = -1
            scanned_count = 0
        for index in range(scanned_count, count):
            if team in (teams := self.summaries[index].teams):
                profile = profile.with_match(self.summaries[index], teams.index(team))
                last_index = index
        self._profiles[team] = profile, last_index, max(scanned_count, count)
        return profile

    def list_squads(self, count: int) -> list[Squad]:
        """Return every team's squad in the first `count` matches."""
        return [self.compute_profile(team, count).players for team in self.teams]

    def compute_defence(
        self, team: str, full_history: "StyleHistory | None" = None
    ) -> tuple[Floats, Floats]:
        """Return opponents' vectors per match against `team`, and against other teams.

        Each opponent counts as often as it met `team`. One with no other match is excluded. Their
        other matches are taken from `full_history`, if it is given.
        """
        full_history = full_history or self
        selected_meetings, all_meetings = (
            Counter(name for summary in history.list_team_summaries(team) for name in summary.teams)
            for history in (self, full_history)
        )
        sums = np.zeros((2, len(self._empty_profile.vector)))
        matches = 0
        for opponent, against in self.compute_profile(team).conceded.items():
            opponent_profile = full_history.compute_profile(opponent)
            meeting_count = selected_meetings[opponent]
            if other_match_count := opponent_profile.matches - all_meetings[opponent]:
                elsewhere = np.maximum(
                    opponent_profile.vector - full_history.compute_profile(team).conceded[opponent],
                    0,
                )
                sums += against, elsewhere * (meeting_count / other_match_count)
                matches += meeting_count
        return sums[0] / max(matches, 1), sums[1] / max(matches, 1)

    def sum_conceded(self, team: str, count: int | None) -> Floats:
        """Return opponents' actions against `team`, and their expected ones at equal volume.

        It covers the first `count` matches. Each opponent has the same weight in both rows, and one
        with no other match is excluded.
        """
        conceded = self.compute_profile(team, count).conceded
        size = len(self._empty_profile.vector)
        against = np.reshape(list(conceded.values()), (-1, size))
        overall = np.reshape(
            [self.compute_profile(opponent, count).vector for opponent in conceded], (-1, size)
        )
        elsewhere = np.maximum(overall - against, 0)
        has_other_matches = elsewhere.sum(axis=1) > 0.5
        expected = against[has_other_matches].sum(axis=1) @ normalize_shares(
            elsewhere[has_other_matches]
        )
        return np.array([against[has_other_matches].sum(axis=0), expected])

    def _invalidate_from(self, index: int) -> None:
        del self._league_prefix_sums[index + 1 :]
        self._profiles = {
            team: (profile, last_index, min(scanned_count, index))
            for team, (profile, last_index, scanned_count) in self._profiles.items()
            if last_index < index
        }


def _get_kickoff(summary: MatchVectors) -> float:
    return summary.fixture.kickoff.timestamp()


def _get_sort_key(summary: MatchVectors) -> tuple[float, str, str]:
    return _get_kickoff(summary), summary.fixture.competition, summary.fixture.match
