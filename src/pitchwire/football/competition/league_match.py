"""A match as a table counts it, and the rule that detects duplicate entries."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from pitchwire.football.match import Match
from pitchwire.records import Fixture, Result
from pitchwire.stages import Stage

MatchProgress = Literal["void", "postponed", "scheduled", "live", "finished"]
_PROGRESS_RANK: dict[MatchProgress, int] = {
    "void": 0,
    "postponed": 1,
    "scheduled": 2,
    "live": 3,
    "finished": 4,
}
_PROGRESS_BY_FIXTURE_STATUS: dict[str, MatchProgress] = {
    "scheduled": "scheduled",
    "postponed": "postponed",
    "cancelled": "void",
}
_SECONDS_PER_DAY = 24 * 3600


class LeagueMatch(NamedTuple):
    """A match, reduced to the fields that a table uses."""

    fixture: Fixture
    progress: MatchProgress = "scheduled"
    """An abandoned or a cancelled match is `void`."""
    goals: tuple[int, int] | None = None
    """None unless the match is live or finished."""
    misconduct: tuple[int, int] = (0, 0)
    """Fair-play points."""

    @classmethod
    def from_match(cls, match: Match) -> "LeagueMatch":
        """Return the table entry of `match`."""
        # Not `match.status` alone: a market that has turned in-play is no reason to award a point.
        # Nor is the last score of a feed that timed out.
        if not match.clock.period or match.status == "closed":
            return cls.from_fixture(match.fixture, match.result)
        if match.status == "abandoned":
            return cls(match.fixture, "void")
        progress: MatchProgress = "finished" if match.has_final_score else "live"
        home_goals, away_goals = match.goals
        return cls(
            match.fixture,
            progress,
            (home_goals, away_goals),
            match.score.compute_fair_play_points(),
        )

    @classmethod
    def from_fixture(cls, fixture: Fixture, result: Result | None) -> "LeagueMatch":
        """Return the entry of a match that is not in play, from its `fixture` and `result`."""
        if result is None:
            return cls(fixture, _PROGRESS_BY_FIXTURE_STATUS[fixture.status])
        if result.status == "abandoned":
            return cls(fixture, "void")
        return cls(fixture, "finished", (result.home_goals, result.away_goals))

    @property
    def is_round_inferred(self) -> bool:
        """Whether it has no official round."""
        return self.fixture.round_inferred or not self.fixture.round

    @property
    def is_remaining(self) -> bool:
        return self.progress not in ("finished", "void")

    def is_duplicate_of(self, other: "LeagueMatch") -> bool:
        """Return whether `other`, with the same stage, home and away team, is the same match."""
        fixture = self.fixture
        other_fixture = other.fixture
        if not (self.is_round_inferred or other.is_round_inferred):
            return fixture.round == other_fixture.round
        return abs((fixture.kickoff - other_fixture.kickoff).total_seconds()) < _SECONDS_PER_DAY


class CountedMatch(NamedTuple):
    """A match with its stage and round."""

    entry: LeagueMatch
    stage: Stage
    round: int
    """Numbered consecutively across the season's stages; 0 for a match that is in no round."""


def deduplicate_meetings(meetings: Collection[LeagueMatch]) -> list[LeagueMatch]:
    """Return one entry per match in `meetings`, as a results file and a feed may both list it.

    The most advanced entry wins; then the one with an official round, then the later one.
    """
    if len(meetings) < 2:
        return list(meetings)
    distinct_entries: list[LeagueMatch] = []
    for entry in sorted(meetings, key=_get_precedence, reverse=True):
        if not any(map(entry.is_duplicate_of, distinct_entries)):
            distinct_entries.append(entry)
    return distinct_entries


def _get_precedence(entry: LeagueMatch) -> tuple[object, ...]:
    return (
        _PROGRESS_RANK[entry.progress],
        not entry.is_round_inferred,
        entry.fixture.kickoff,
        entry.fixture.match,
    )


def describe_conflicts(
    meetings: Collection[LeagueMatch], counted_entries: Collection[LeagueMatch]
) -> list[str]:
    """Return a line for each result in `meetings` that differs from its counted duplicate."""
    return [
        f"{counted.fixture.home} v {counted.fixture.away} has two results: "
        f"{_format_result(counted)} counts, and {_format_result(other)} does not"
        for other in meetings
        if other.progress == "finished" and other not in counted_entries
        for counted in counted_entries
        if counted.goals != other.goals and counted.is_duplicate_of(other)
    ]


def _format_result(entry: LeagueMatch) -> str:
    return f"{'-'.join(map(str, entry.goals or ()))} ({entry.fixture.match})"
