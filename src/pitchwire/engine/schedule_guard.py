"""Contains the errors of a competition's schedule."""

from collections.abc import Callable
from typing import TypeVar

from pitchwire.engine.error_registry import ErrorRegistry, Operation
from pitchwire.engine.error_view import SCHEDULE
from pitchwire.football.competition.schedule import Schedule, ScheduleEntry
from pitchwire.football.match import Match
from pitchwire.records import WHOLE_SEASON, Competition

T = TypeVar("T")


class GuardedSchedule:
    """A `Schedule` whose errors go to `errors`. Matches then keep the contexts that they had."""

    def __init__(self, rules: Competition, errors: ErrorRegistry) -> None:
        self._schedule = Schedule(Competition(competition=rules.competition))
        self._errors = errors
        self.get_context = self._schedule.get_context
        self.set_rules(rules)

    def set_rules(self, rules: Competition) -> None:
        """Use `rules` from the next `update_contexts`."""
        self._call_guarded(WHOLE_SEASON, "set_rules", lambda: self._schedule.set_rules(rules))

    def put_match(self, match: Match) -> None:
        """Add or update `match`."""
        self._call_guarded(
            match.id, "enter", lambda: self._schedule.put_entry(ScheduleEntry.from_match(match))
        )

    def put_entry(self, entry: ScheduleEntry) -> None:
        """Add or update the match of `entry`."""
        self._call_guarded(entry.fixture.match, "enter", lambda: self._schedule.put_entry(entry))

    def remove_match(self, match_id: str) -> None:
        """Remove `match_id`, if it is present."""
        self._call_guarded(match_id, "enter", lambda: self._schedule.remove_match(match_id))

    def update_contexts(self) -> list[str]:
        """Return the ids of the matches whose context has changed."""
        return self._call_guarded(WHOLE_SEASON, "update", self._schedule.update) or []

    def _call_guarded(self, match_id: str, method: str, function: Callable[[], T]) -> T | None:
        return self._errors.call_guarded(Operation(SCHEDULE, match_id, method), function)
