"""Filters a team's matches, and the intervals within them, for a study."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from pitchwire.errors import InvalidArgumentError, format_parameter
from pitchwire.football.match import Match
from pitchwire.records import SIDES, Fixture, Side

GameState = Literal["leading", "level", "trailing"]
_SIGNS = {"leading": 1, "level": 0, "trailing": -1}


class StateIntervals(NamedTuple):
    """The parts of a match in which one side was leading, level or trailing."""

    rows: NDArray[np.bool_]
    """A mask over the actions. A goal belongs to the interval that it ends."""
    times: list[tuple[float, float]]
    """From and to, in minutes elapsed."""

    def compute_overlap(self, start: float, end: float) -> float:
        """Return the fraction of the minutes from `start` to `end` that these intervals cover."""
        if end <= start:
            return float(any(since <= start < to for since, to in self.times))
        overlap = sum(max(min(end, to) - max(start, since), 0) for since, to in self.times)
        return overlap / (end - start)


@dataclass(frozen=True)
class Selection:
    """The selection flags. The last four are taken from each team's own point of view."""

    before: str | None = None
    """Only matches before this day, as YYYY-MM-DD. Later ones touch nothing."""
    since: str | None = None
    """Only matches on or after this day."""
    last: int | None = None
    """Only each team's last N matches, of those that the other flags leave."""
    venue: Side | None = None
    """Only each team's matches at home, or away. A neutral ground is neither."""
    opponent: str | None = None
    """Only matches against this team."""
    state: GameState | None = None
    """Only the play while the team was leading, level or trailing."""

    def __post_init__(self) -> None:
        for name in ("before", "since"):
            if (day := getattr(self, name)) is not None:
                object.__setattr__(self, name, parse_date(name, day).isoformat())
        if self.before and self.since and self.since >= self.before:
            raise InvalidArgumentError(
                f"{format_parameter('since', self.since)} is not before "
                f"{format_parameter('before', self.before)}"
            )
        if self.last is not None and not (isinstance(self.last, int) and self.last > 0):
            raise InvalidArgumentError(
                f"{format_parameter('last')} must be an integer of at least 1, not {self.last!r}"
            )
        for name, allowed in (("venue", SIDES), ("state", get_args(GameState))):
            if (value := getattr(self, name)) not in (None, *allowed):
                raise InvalidArgumentError(
                    f"{format_parameter(name)} must be one of {', '.join(allowed)}, not {value!r}"
                )

    @property
    def active_filters(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def __str__(self) -> str:
        return " ".join(
            format_parameter(name, value) for name, value in self.active_filters.items()
        )

    def reject_filters(self, flags: Iterable[str], context: str) -> None:
        """Raise InvalidArgumentError, ending with `context`, if any of `flags` is set."""
        for flag in flags:
            if flag in self.active_filters:
                raise InvalidArgumentError(f"{format_parameter(flag)} does not apply {context}")

    def is_past_cutoff(self, kickoff: datetime) -> bool:
        """Return whether `kickoff` is on or after the day `before`."""
        return self.before is not None and _format_utc_date(kickoff) >= self.before

    def is_in_date_range(self, fixture: Fixture) -> bool:
        """Return whether `fixture` kicks off between `since` and `before`."""
        is_early = self.since is not None and _format_utc_date(fixture.kickoff) < self.since
        return not (is_early or self.is_past_cutoff(fixture.kickoff))

    def select_sides(self, played: Iterable[Fixture]) -> dict[Fixture, list[int]]:
        """Return the selected fixtures of `played` in kick-off order, with their selected sides."""
        fixtures = sorted(played, key=lambda entry: (entry.kickoff, entry.competition, entry.match))
        by_team: defaultdict[str, list[tuple[Fixture, int]]] = defaultdict(list)
        for fixture in fixtures:
            for side, name in enumerate(SIDES):
                if self._is_side_selected(fixture, side):
                    by_team[fixture.get_team(name)].append((fixture, side))
        selected_pairs = {
            pair for team_matches in by_team.values() for pair in team_matches[-(self.last or 0) :]
        }
        sides_by_fixture = {
            entry: [side for side in (0, 1) if (entry, side) in selected_pairs]
            for entry in fixtures
        }
        return {fixture: sides for fixture, sides in sides_by_fixture.items() if sides}

    def find_intervals(self, match: Match, side: int) -> StateIntervals | None:
        """Return the intervals of `match` in which `side` was in `state`; None if it is unset."""
        if self.state is None:
            return None
        goals = [incident for incident in match.score.incidents if incident.kind == "goal"]
        leads = np.cumsum([0, *(1 if goal.side == SIDES[side] else -1 for goal in goals)])
        is_selected = np.sign(leads) == _SIGNS[self.state]
        stops = [
            0,
            *(match.count_actions_through(goal.action) for goal in goals),
            len(match.actions),
        ]
        boundaries = [0, *(match.clock.describe_time(goal.action)[-1] for goal in goals), np.inf]
        times = [
            (boundaries[index], boundaries[index + 1]) for index in np.flatnonzero(is_selected)
        ]
        return StateIntervals(np.repeat(is_selected, np.diff(stops)), times)

    def _is_side_selected(self, fixture: Fixture, side: int) -> bool:
        return (
            self.is_in_date_range(fixture)
            and (self.venue is None or (self.venue == SIDES[side] and not fixture.neutral))
            and self.opponent in (None, fixture.get_team(SIDES[1 - side]))
        )


SELECT_ALL = Selection()


def _format_utc_date(kickoff: datetime) -> str:
    return kickoff.astimezone(UTC).date().isoformat()


def parse_date(flag: str, day: object) -> date:
    """Return `day` as a date. Raises InvalidArgumentError, naming `flag`, if it is invalid."""
    try:
        return date.fromisoformat(str(day.date() if isinstance(day, datetime) else day))
    except ValueError:
        raise InvalidArgumentError(
            f"{format_parameter(flag)} must be a date as YYYY-MM-DD, not {day!r}"
        ) from None
