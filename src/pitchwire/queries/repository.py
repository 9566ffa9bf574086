"""The interface through which a query reads matches, wherever they are stored."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from pitchwire.analytics.learned_state import LearnedState
from pitchwire.analytics.model import Model
from pitchwire.errors import NotFoundError
from pitchwire.football.match import Match
from pitchwire.football.selection import GameState, Selection, StateIntervals
from pitchwire.records import SIDES, Fixture

if TYPE_CHECKING:
    from pitchwire.analytics.tactics.catalogue import Catalogue

T = TypeVar("T")
MatchFunction = Callable[[Match, Model, StateIntervals | None], T]
"""A function of a match with actions, which counts only the play in the intervals, if given."""


class MatchRepository(ABC):
    """Matches as the engine builds them: in their context, and with their xG level.

    A match is identified by its fixture. Reading one may be slow, so a query should take all that
    it needs of a match before it goes on to the next.
    """

    model: Model
    catalogue: "Catalogue | None" = None
    """The tactics to recognise, in place of discovering them."""
    learned_state: LearnedState
    """A cache of the tactics that were discovered."""

    @abstractmethod
    def list_played_fixtures(self) -> list[Fixture]:
        """Return the matches that have been played, with or without events, in kick-off order."""

    @abstractmethod
    def list_event_fixtures(self) -> list[Fixture]:
        """Return the played matches that have events, in kick-off order."""

    @abstractmethod
    def load_match(self, fixture: Fixture) -> Match | None:
        """Return the match of `fixture`, played or not; None if it cannot be built."""

    @abstractmethod
    def read_final_score(self, fixture: Fixture) -> list[int] | None:
        """Return the goals of each side in `fixture`, or None if it was not played to an end."""

    @abstractmethod
    def has_play(self, fixture: Fixture) -> bool:
        """Return whether the events of `fixture`, one of `list_event_fixtures`, can be counted."""

    @abstractmethod
    def get_result_cache(self, fixture: Fixture) -> dict[object, Any]:
        """Return the cache of the results that were computed from the match of `fixture`."""

    def find_summary(self, fixture: Fixture, summary_type: type[T]) -> T | None:
        """Return a processor's summary of `fixture` with the type `summary_type`, if it has one."""
        return None

    def iter_selected_sides(
        self,
        selection: Selection,
        teams: Collection[str] = (),
        is_included: Callable[[Fixture], bool] = lambda fixture: True,
        progress: Callable[[int, int], None] | None = None,
    ) -> Iterator["SelectedSide"]:
        """Yield each side with events that `selection` selects, in kick-off order.

        The selection applies to every team alike, so a team's peers are the other teams in it.
        `teams`, unless it is empty, and `is_included` then filter the result. `progress` is called
        with the completed and total match counts.
        """
        sides_by_fixture = selection.select_sides(self.list_event_fixtures())
        selected = [
            [
                SelectedSide(self, fixture, side, selection.state)
                for side in sides
                if not teams or fixture.get_team(SIDES[side]) in teams
            ]
            for fixture, sides in sides_by_fixture.items()
            if is_included(fixture)
        ]
        selected = [match_sides for match_sides in selected if match_sides]
        for completed_count, match_sides in enumerate(selected, 1):
            if self.has_play(match_sides[0].fixture):
                yield from match_sides
            if progress:
                progress(completed_count, len(selected))


class SelectedSide(NamedTuple):
    """One team's part in a match with events: all of it, or its play in one game `state`."""

    repository: MatchRepository
    fixture: Fixture
    side: int
    state: GameState | None = None

    @property
    def team(self) -> str:
        return self.fixture.get_team(SIDES[self.side])

    def find_summary(self, summary_type: type[T]) -> T | None:
        """Return the match's summary of `summary_type`, if there is one and it covers this play."""
        return None if self.state else self.repository.find_summary(self.fixture, summary_type)

    def load_play(self) -> tuple[Match, StateIntervals | None]:
        """Return the match, and the intervals of `state` in it.

        Raises `PitchwireError` if its actions were deleted after it was selected.
        """
        match = self.repository.load_match(self.fixture)
        if not (match and len(match.columns)):
            raise NotFoundError(f"match {self.fixture.match!r} lost its actions during the query")
        return match, Selection(state=self.state).find_intervals(match, self.side)

    def compute(self, function: MatchFunction[T]) -> T:
        """Return the cached result of `function` for this play. Without a state, sides share it."""
        cache = self.repository.get_result_cache(self.fixture)
        if (key := (function, self.state, self.state and self.side)) not in cache:
            match, intervals = self.load_play()
            cache[key] = function(match, self.repository.model, intervals)
        result: T = cache[key]
        return result
