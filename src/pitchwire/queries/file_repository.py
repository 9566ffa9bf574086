"""The matches of files, read on demand."""

from collections import defaultdict
from typing import Any

from pitchwire.analytics.learned_state import LearnedState
from pitchwire.analytics.model import Model
from pitchwire.analytics.xg_calibration import ShotTotals, XgLevel, needs_calibration
from pitchwire.football.match import BASELINE_GAP_SECONDS, Match
from pitchwire.producers.pool import Pool
from pitchwire.queries.match_loader import MatchLoader, has_been_played
from pitchwire.queries.repository import MatchRepository
from pitchwire.records import Fixture


class FileRepository(MatchRepository):
    """The matches of `pool`, valued by `model`. Only the last one that was read stays in memory.

    A match is read only if a query selects it, or if a later match needs it to calibrate its xG.
    With `include_unfinished`, the events of a match that has not ended are counted too. Queries
    that use no xG can turn off `calibrate_xg`.
    """

    def __init__(
        self,
        pool: Pool,
        model: Model,
        *,
        include_unfinished: bool = False,
        calibrate_xg: bool = True,
    ) -> None:
        self.model = model
        self.learned_state = LearnedState()
        self._include_unfinished = include_unfinished
        self._calibrate_xg = calibrate_xg
        self._loader = MatchLoader(pool)
        self._listings = {
            listing.fixture: listing for listing in pool.listings if not listing.fixture.deleted
        }
        self._xg_levels: defaultdict[str, XgLevel] = defaultdict(XgLevel)
        """By competition."""
        self._unread_fixtures = dict.fromkeys(self.list_event_fixtures())
        """Those whose shots are not yet part of the xG level."""
        self._final_scores: dict[Fixture, list[int] | None] = {}
        """For each match that has been read."""
        self._fixtures_with_actions: set[Fixture] = set()
        self._result_caches: defaultdict[Fixture, dict[object, Any]] = defaultdict(dict)
        self._last_loaded: tuple[Fixture, Match | None] | None = None

    def list_played_fixtures(self) -> list[Fixture]:
        return [fixture for fixture, listing in self._listings.items() if has_been_played(listing)]

    def list_event_fixtures(self) -> list[Fixture]:
        return [fixture for fixture, listing in self._listings.items() if listing.events]

    def load_match(self, fixture: Fixture) -> Match | None:
        if not self._last_loaded or self._last_loaded[0] != fixture:
            match = self._read_match(fixture)
            if match and self._calibrate_xg and needs_calibration(match, self.model):
                match.xg_level = self._compute_xg_level(fixture)
            self._last_loaded = fixture, match
        return self._last_loaded[1]

    def read_final_score(self, fixture: Fixture) -> list[int] | None:
        if fixture not in self._final_scores:
            self._read_match(fixture)
        return self._final_scores[fixture]

    def has_play(self, fixture: Fixture) -> bool:
        if fixture not in self._final_scores:
            self.load_match(fixture)
        return fixture in self._fixtures_with_actions and (
            self._include_unfinished or self._final_scores[fixture] is not None
        )

    def get_result_cache(self, fixture: Fixture) -> dict[object, Any]:
        return self._result_caches[fixture]

    def _read_match(self, fixture: Fixture) -> Match | None:
        match = self._loader.load(self._listings[fixture])
        self._unread_fixtures.pop(fixture, None)
        self._final_scores[fixture] = match.goals if match and match.is_played else None
        if match and len(match.columns):
            self._fixtures_with_actions.add(fixture)
            totals = ShotTotals.from_match(match, self.model)
            self._xg_levels[fixture.competition].set_totals(fixture.match, totals)
        return match

    def _compute_xg_level(self, fixture: Fixture) -> float:
        cutoff = fixture.kickoff.timestamp() - BASELINE_GAP_SECONDS
        for other in list(self._unread_fixtures):
            if other.kickoff.timestamp() > cutoff:
                break
            if (other.competition, other.source) == (fixture.competition, fixture.source):
                self._read_match(other)
        return self._xg_levels[fixture.competition].compute_level(fixture)
