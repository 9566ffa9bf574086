"""Style vectors restricted to the matches and intervals of a selection."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from pitchwire.analytics.style.style_history import StyleHistory, TeamProfile
from pitchwire.analytics.style.vectors import MatchVectors
from pitchwire.arrays import Floats


class SideVectors(NamedTuple):
    """One side's part of a match. `summary` holds only that side's players."""

    summary: MatchVectors
    side: int
    share: float
    """The fraction of the match that it covers."""

    @classmethod
    def from_summary(cls, summary: MatchVectors, side: int, share: float) -> "SideVectors":
        """Restrict `summary`, which covers the fraction `share` of its match, to `side`."""
        player_codes = [
            code
            for code, player in enumerate(summary.players)
            if player.side == side and summary.minutes[code]
        ]
        players = tuple(summary.players[code] for code in player_codes)
        minutes = tuple(summary.minutes[code] for code in player_codes)
        summary = summary._replace(
            players=players, minutes=minutes, vectors=summary.vectors[player_codes]
        )
        return cls(summary, side, share)


class SelectedHistory(StyleHistory):
    """A read-only history of a selection. Per-match values are scaled to a full match."""

    def __init__(self, full_history: StyleHistory, selected: Iterable[SideVectors]) -> None:
        """`selected` is in kick-off order. `full_history` gives opponents' other matches."""
        super().__init__(len(full_history.sum_league()))
        self._full_history = full_history
        self._selected_by_team: defaultdict[str, list[SideVectors]] = defaultdict(list)
        for side_vectors in selected:
            if side_vectors.share:
                self._selected_by_team[
                    team := side_vectors.summary.teams[side_vectors.side]
                ].append(side_vectors)
                self._appearances[team] += 1
                self.summaries.append(side_vectors.summary)
        self._profile_by_team = {
            team: self._sum_profile(team_vectors)
            for team, team_vectors in self._selected_by_team.items()
        }

    def list_team_summaries(self, team: str) -> list[MatchVectors]:
        return [side_vectors.summary for side_vectors in self._selected_by_team[team]]

    def compute_profile(self, team: str, count: int | None = None) -> TeamProfile:
        return self._profile_by_team[team]

    def compute_league_average(self) -> Floats:
        total: Floats = sum(
            (profile.vector for profile in self._profile_by_team.values()),
            self._empty_profile.vector,
        )
        return total / max(len(self.summaries), 1)

    def compute_defence(
        self, team: str, full_history: StyleHistory | None = None
    ) -> tuple[Floats, Floats]:
        return super().compute_defence(team, self._full_history)

    def _sum_profile(self, selected: list[SideVectors]) -> TeamProfile:
        profile = self._empty_profile
        scale = len(selected) / sum(side_vectors.share for side_vectors in selected)
        for summary, side, _ in selected:
            profile = profile.with_match(summary.omit_players(), side)
        conceded = {opponent: vector * scale for opponent, vector in profile.conceded.items()}
        return profile._replace(vector=profile.vector * scale, conceded=conceded)
