"""The tactics processor: classifies finished phases, and compares usage with baselines."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from pitchwire.analytics.learned_state import LearnedState
from pitchwire.analytics.stepwise import StepwiseJob, Work
from pitchwire.analytics.tactics.catalogue import Catalogue
from pitchwire.analytics.tactics.learning import TacticsLearner, select_training_matches
from pitchwire.analytics.tactics.playbook import Playbook, SidePlay
from pitchwire.analytics.tactics.tactics_settings import TacticsSettings
from pitchwire.football.competition.definition import CompetitionFacts
from pitchwire.football.match import Change, Match
from pitchwire.football.players import list_players
from pitchwire.processors.base import Dependency, Processor
from pitchwire.processors.match_summaries import MatchSummaries, SummaryEntry
from pitchwire.processors.settings import Settings
from pitchwire.processors.tactics.phase_tracker import PhaseTracker
from pitchwire.processors.tactics.team_tactics import (
    TacticsSummary,
    build_catalogue_label,
    build_learnt_label,
    compute_team_tactics,
    select_plays,
)
from pitchwire.processors.tactics.views import (
    CatalogueLabel,
    MatchPhases,
    MatchTactics,
    TeamTactics,
)
from pitchwire.processors.view import View
from pitchwire.records import Fixture


class _Playbooks(NamedTuple):
    """Each side's playbook for its own tactics, followed by each side's for those conceded."""

    label: CatalogueLabel | None
    books: list[Playbook | None]


class Tactics(Processor):
    """Computes each match's phases, each team's totals, and the tactics used."""

    views = (MatchPhases, MatchTactics, TeamTactics)
    wakes_on = Change.TICK | Change.STATUS
    depends_on = Dependency.TEAM_MATCHES
    summary_settings = ("model", "catalogue")
    summaries: MatchSummaries[str, TacticsSummary]

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._model = settings.model
        self._catalogue = (catalogue := settings.catalogue)
        self._is_learning = not catalogue
        self._tactics_settings = catalogue.settings if catalogue else TacticsSettings()
        teams = catalogue.teams if catalogue else {}
        self._catalogue_playbooks = {
            team: Playbook(repertoire, self._tactics_settings) for team, repertoire in teams.items()
        }
        self._learners: dict[str, TacticsLearner] = {}
        """By team, `conceded` and the number of matches up to the last training match."""
        self._learners_by_fixture: dict[Fixture, list[TacticsLearner | None]] = {}
        self._learners_version = 0
        """The version of the summaries for which `_learners_by_fixture` holds."""
        self._team_jobs: dict[str, tuple[list[int | None], StepwiseJob[TeamTactics]]] = {}
        """By team, the digests of its summaries, and the job that computes its view from them."""
        self._team_jobs_version = 0
        """The version of the summaries for which `_team_jobs` holds."""

    def summarize_match(self, match: Match) -> TacticsSummary | None:
        if not (match.is_played and len(match.columns)):
            return None
        valued_actions = self.evaluate_actions(match)
        # Records that follow the whistle, such as each player's minutes, change none of this.
        return match.memo(
            (TacticsSummary, valued_actions, list_players(match), match.fixture),
            lambda: TacticsSummary.from_match(
                match, valued_actions, settings=self._tactics_settings
            ),
        )

    def match_views(self, match: Match) -> Iterator[View | None]:
        if not len(match.columns):
            return
        learners = self._list_learners(match.fixture)
        if pending := [learner for learner in learners if learner and not learner.playbook]:
            # The phases do not wait for their tactics, which take seconds to learn.
            yield from self._list_match_views(match, _Playbooks(None, [None] * len(learners)))
            for learner in pending:
                while not learner.playbook:
                    yield None
                    learner.run_step()
        yield from self._list_match_views(match, self._select_playbooks(match.fixture, learners))

    def season_views(self, facts: CompetitionFacts) -> Iterator[TeamTactics | None]:
        for job in self._list_team_jobs():
            while job.step():
                yield None
            yield job.result
            yield None

    def _list_match_views(self, match: Match, playbooks: _Playbooks) -> list[View]:
        valued_actions = self.evaluate_actions(match)
        label, books = playbooks

        def build_views() -> list[View]:
            tracker = match.cache.get(
                PhaseTracker, (books, match.xg_level), lambda: PhaseTracker(books)
            )
            tracker.advance(valued_actions)
            model = self._model.fitted_on.build_label(match.fixture)
            phases = MatchPhases(model, label, valued_actions.xg_source, **tracker.columns)
            return [phases, MatchTactics(label, *tracker.list_usages())] if label else [phases]

        return match.cache.get(self, (valued_actions, playbooks), build_views)

    def _list_team_jobs(self) -> list[StepwiseJob[TeamTactics]]:
        """Return the job of each team's view. It is replaced when the team's summaries change."""
        if self._team_jobs_version != self.summaries.version:
            entries = self.summaries.list_played_entries()
            teams = sorted({team for entry in entries for team in _get_teams(entry.fixture)})
            self._team_jobs = {team: self._ensure_team_job(team) for team in teams}
            self._team_jobs_version = self.summaries.version
        return [job for _, job in self._team_jobs.values()]

    def _ensure_team_job(self, team: str) -> tuple[list[int | None], StepwiseJob[TeamTactics]]:
        entries = self.summaries.list_played_entries(team)
        digests = [entry.digest for entry in entries]
        if team in self._team_jobs and self._team_jobs[team][0] == digests:
            return self._team_jobs[team]
        return digests, StepwiseJob(
            partial(_compute_team_view, team, entries, self._catalogue, self.learned_state)
        )

    def _ensure_learner(
        self, team: str, conceded: bool, summaries: list[TacticsSummary]
    ) -> TacticsLearner | None:
        """Return the learner of `team`, or its opponents' if `conceded`, after `summaries`."""
        plays = select_plays(team, summaries, conceded)
        if not (self._is_learning and (indices := select_training_matches(range(len(plays))))):
            return None
        prefix = f"{'conceded' if conceded else 'used'}/{team}"
        name = f"{prefix}/{indices[-1] + 1}"
        plays = [plays[index] for index in indices]
        learner = self._learners.get(name)
        if not learner or _list_digests(learner.plays) != _list_digests(plays):
            self._evict_learners(prefix)
            learner = self._learners[name] = TacticsLearner(
                plays, conceded, self.learned_state, name
            )
        return learner

    def _evict_learners(self, prefix: str) -> None:
        """Delete the finished learners under `prefix`, as `learned_state` has their results."""
        self._learners = {
            name: learner
            for name, learner in self._learners.items()
            if not (learner.playbook and name.rpartition("/")[0] == prefix)
        }

    def _list_learners(self, fixture: Fixture) -> list[TacticsLearner | None]:
        if self._learners_version != self.summaries.version:
            self._learners_by_fixture.clear()
            self._learners_version = self.summaries.version
        if fixture not in self._learners_by_fixture:
            earlier = {
                team: self.summaries.list_before(fixture, team) for team in _get_teams(fixture)
            }
            self._learners_by_fixture[fixture] = [
                self._ensure_learner(team, conceded, earlier[team])
                for conceded in (False, True)
                for team in _get_teams(fixture)
            ]
        return self._learners_by_fixture[fixture]

    def _select_playbooks(
        self, fixture: Fixture, learners: list[TacticsLearner | None]
    ) -> _Playbooks:
        """Return the catalogue's playbooks, or else those of `learners`, which have finished."""
        if catalogue := self._catalogue:
            books = [*map(self._catalogue_playbooks.get, _get_teams(fixture)), None, None]
            return _Playbooks(build_catalogue_label(catalogue, fixture), books)
        if not (active_learners := [learner for learner in learners if learner]):
            return _Playbooks(None, [None] * len(learners))
        label = build_learnt_label(
            [learner.plays[index].fixture for learner in active_learners for index in (0, -1)]
        )
        return _Playbooks(label, [learner.playbook if learner else None for learner in learners])


def _compute_team_view(
    team: str,
    entries: list[SummaryEntry[TacticsSummary]],
    catalogue: Catalogue | None,
    learned_state: LearnedState,
) -> Work[TeamTactics]:
    summaries = [entry.value for entry in entries]
    yield
    return (yield from compute_team_tactics(team, summaries, catalogue, learned_state))


def _get_teams(fixture: Fixture) -> tuple[str, str]:
    return fixture.home, fixture.away


def _list_digests(plays: Sequence[SidePlay]) -> list[int]:
    return [play.digest for play in plays]
