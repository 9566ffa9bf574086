"""The style processor."""

from collections.abc import Iterator

from pitchwire.analytics.style.baseline import BaselineHistory
from pitchwire.analytics.style.vectors import MatchVectors, RunningVectors
from pitchwire.football.competition.definition import CompetitionFacts
from pitchwire.football.match import Change, Match
from pitchwire.processors.base import Dependency, Processor
from pitchwire.processors.match_summaries import FollowedSummaries, MatchSummaries
from pitchwire.processors.settings import Settings
from pitchwire.processors.style.deviation import DeviationTracker
from pitchwire.processors.style.team_styles import compute_team_views
from pitchwire.processors.style.views import MatchStyle, TeamStyle


class Style(Processor):
    """Computes the style of each match that has actions, and of each team."""

    views = (MatchStyle, TeamStyle)
    wakes_on = Change.TICK | Change.STATUS
    depends_on = Dependency.ALL_MATCHES | Dependency.FOLLOWED_MATCHES
    summary_settings = ("model",)
    summaries: MatchSummaries[str, MatchVectors]
    followed_summaries: FollowedSummaries[MatchVectors]

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._model = settings.model
        self._history = BaselineHistory(self._model, (), self.learned_state)
        self._competition = ""
        self._history_version = 0
        self._team_views: tuple[int, list[TeamStyle]] = 0, []
        """With the version of the history that they are from, as ranking players is slow."""

    def summarize_match(self, match: Match) -> MatchVectors | None:
        if not (match.is_played and len(match.columns)):
            return None
        return MatchVectors.from_match(match, self._update_running_vectors(match))

    def match_views(self, match: Match) -> Iterator[MatchStyle | None]:
        if not (len(match.columns) and match.ticks):
            return
        trackers = match.memo(self, list[DeviationTracker])
        while not trackers:
            self._sync_history()
            if self._history.run_calibration_step(match.fixture):
                yield None
            else:
                trackers.append(DeviationTracker(match.fixture, self._history))
        # A shot also triggers this call, but the view changes only by the minute.
        yield match.cache.get(
            self,
            (len(match.ticks), len(match.lineups.substitutions), *match.lineups.sheets),
            lambda: trackers[0].build_view(match, self._update_running_vectors(match)),
        )

    def season_views(self, facts: CompetitionFacts) -> Iterator[TeamStyle | None]:
        self._sync_history()
        if (version := self._history_version) != self._team_views[0]:
            self._team_views = version, (yield from compute_team_views(self._model, self._history))
        for view in self._team_views[1]:
            yield view
            yield None

    def _sync_history(self) -> None:
        for match_id, summary in (changes := self.summaries.pop_changes()).items():
            if summary:
                self._competition = summary.fixture.competition
                self._history.put(summary)
            else:
                self._history.drop(self._competition, match_id)
        self._history_version += bool(changes)
        for key, summary in self.followed_summaries.pop_changes().items():
            self._history.remove_history_match(*key)
            if summary:
                self._history.add_history_match(summary)

    def _update_running_vectors(self, match: Match) -> RunningVectors:
        return match.memo(RunningVectors, lambda: RunningVectors(self._model.style.scorer)).advance(
            match
        )
