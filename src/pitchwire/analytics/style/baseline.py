"""Two teams' style baselines at kick-off, and the percentile scale of deviations."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from pitchwire.analytics.learned_state import LearnedState
from pitchwire.analytics.model import Model
from pitchwire.analytics.style.calibration import (
    DeviationRegression,
    Deviations,
    SpanCalibration,
    compute_evidence,
)
from pitchwire.analytics.style.followed import (
    MAX_CONCURRENT_AGE,
    MAX_LAST_SEASON_AGE,
    FollowedSeason,
    FollowedSeasons,
    collect_squads,
    sum_team_history,
)
from pitchwire.analytics.style.player_baselines import Squads, compute_baseline_vectors
from pitchwire.analytics.style.style_history import StyleHistory, normalize_shares
from pitchwire.analytics.style.vectors import CHECKPOINT_MINUTES, MatchVectors
from pitchwire.analytics.types import HistorySource
from pitchwire.arrays import Floats
from pitchwire.football.competition.followed_seasons import TeamIdentity
from pitchwire.football.match import BASELINE_GAP_SECONDS
from pitchwire.football.players import Player
from pitchwire.records import Fixture

PriorSource = Literal[
    "last_season", "earlier_season", "other_provider", "model_profile", "league", "model"
]

SO_FAR_SPAN, RECENT_SPAN, PLAYER_SPAN = range(3)
FULL_TIME = np.array([90.0])
MIN_CALIBRATION_MATCHES = 10
_MATCHES_PER_STEP = 8
"""Also the interval at which the evidence is stored."""
_MAX_CACHED_EVIDENCE = 32
_EVIDENCE_DECAY = 0.99
"""The decay of a match's evidence per later match: it halves in seven league rounds."""
_TEAM_PRIOR_ACTIONS = 4000
_LEAGUE_PRIOR_ACTIONS = 1500
"""The weight of a prior profile, in a team's own actions. A match has about 1,100."""
_RATIO_PSEUDO_COUNT = 6
"""Actions added to each prototype in a team's ratio to its league, so rare ones stay near 1."""


class _ModelWeights(NamedTuple):
    """The weight of the model relative to the competition's own matches."""

    league_actions: int
    calibration_matches: int
    burn_in_matches: int
    """Before this many matches, a deviation reflects the provider and not the team."""


_SAME_PROVIDER = _ModelWeights(20_000, 30, 0)
_OTHER_PROVIDER = _ModelWeights(200, 2, 4)


class TeamBaseline(NamedTuple):
    """A team's baseline shares: its own profile, blended with a prior."""

    shares: Floats
    actions: float
    matches: int
    """The matches of its own profile: in this competition and in `concurrent_sources`."""
    concurrent_sources: list[HistorySource]
    prior_sources: list[HistorySource]
    """The history sources of the prior, if any."""
    prior_source: PriorSource
    prior_share: float
    """The fraction of `shares` that comes from the prior."""


class PlayerBaselines(NamedTuple):
    """The baselines of a match's players."""

    shares: Floats
    centres: Floats
    """The square roots of `shares`."""
    actions: Floats
    """0 for a player with too few earlier actions."""

    def compute_deviations(self, vectors: Floats) -> Deviations:
        """Compare the players' `vectors` with these. One with no baseline gets no percentile."""
        no_contrasts = self.centres[:0]
        actions, columns = Deviations.from_vectors(
            vectors[None], self.centres, no_contrasts, self.actions, FULL_TIME
        )
        return Deviations(actions[0] * (self.actions > 0), columns[0])


@dataclass
class MatchBaseline:
    """Both sides' baselines, and the axes along which a deviation counts twice."""

    sides: tuple[TeamBaseline, ...]
    contrasts: Floats
    current_squads: Squads
    past_squads: Squads

    def __post_init__(self) -> None:
        self._centres = np.sqrt([side.shares for side in self.sides])
        self._actions = np.array([side.actions for side in self.sides])

    def compute_deviations(self, vectors: Floats, minutes: Floats) -> Deviations:
        """Return the deviations of `vectors` (moments × sides × prototypes) at `minutes`."""
        return Deviations.from_vectors(
            vectors, self._centres, self.contrasts, self._actions, minutes
        )

    def compute_player_baselines(self, players: Sequence[Player]) -> PlayerBaselines:
        """Return the baselines of `players`."""
        vectors = compute_baseline_vectors(
            players, self.current_squads, self.past_squads, len(self.sides[0].shares)
        )
        shares = normalize_shares(vectors)
        return PlayerBaselines(shares, np.sqrt(shares), vectors.sum(axis=1))


class PercentileScale(NamedTuple):
    """Converts deviations to percentiles of the earlier matches."""

    curves: tuple[SpanCalibration, ...]
    regressions: list[DeviationRegression]
    match_count: int
    is_ready: bool
    """Whether it has enough matches of this provider to give percentiles."""

    def compute_percentiles(self, span: int, deviations: Deviations) -> Floats:
        """Return the percentiles of `deviations` for the index `span`; NaN where undefined."""
        if not self.is_ready:
            return np.full_like(deviations.actions, np.nan)
        return self.curves[span].compute_percentiles(deviations, self.regressions[span])


class _Evidence(NamedTuple):
    """The decayed sums of the regression over some first matches, and how many contributed."""

    sums: Floats
    match_count: int


class BaselineHistory(StyleHistory):
    """A competition's history, supplemented by its history sources and by the model."""

    def __init__(
        self,
        model: Model,
        summaries: Iterable[MatchVectors] = (),
        learned_state: LearnedState | None = None,
        name: str = "",
    ) -> None:
        """`learned_state` stores the calibration's evidence, under a key that contains `name`."""
        self.model = model
        self._learned_state = learned_state = learned_state or LearnedState()
        self._name = name
        self._model_league = normalize_shares(np.array(model.style.league))
        self.contrasts = np.reshape(model.style.contrasts, (-1, len(self._model_league)))
        self._curves = model.style.calibration.curves
        self._model_sums = np.array([curve.evidence for curve in self._curves])
        self._evidence = {0: _Evidence(np.zeros_like(self._model_sums), 0)}
        """By the number of matches that it covers."""
        self._followed = FollowedSeasons(partial(BaselineHistory, model, (), learned_state))
        super().__init__(len(self._model_league), summaries)

    def add_history_match(self, summary: MatchVectors) -> None:
        """Add or replace `summary`, a match of a history source."""
        self._followed.put(summary)
        self._discard_evidence_after(0)

    def remove_history_match(self, competition: str, match: str) -> None:
        """Remove `match` of the history source `competition`."""
        self._followed.drop(competition, match)
        self._discard_evidence_after(0)

    def compute_baseline(self, fixture: Fixture) -> MatchBaseline:
        """Return both teams' baselines at the kick-off of `fixture`."""
        count = self.count_before(fixture)
        seasons = [*self._followed.iter_before(fixture)]
        league = (
            self.sum_league(count)
            + self._select_model_weights(fixture).league_actions * self._model_league
        )
        for season in seasons:
            if season.is_same_provider:
                source_league = season.history.sum_league(season.match_count)
                league += (
                    source_league
                    if season.is_concurrent
                    else _SAME_PROVIDER.league_actions * normalize_shares(source_league)
                )
        teams = TeamIdentity.from_fixture(fixture)
        current_squads = collect_squads(teams, [season for season in seasons if season.is_pooled])
        current_squads.all_squads.extend(self.list_squads(count))
        for side, team in zip(current_squads.sides, teams, strict=True):
            side.append(self.compute_profile(team.name, count).players)
        past_squads = collect_squads(
            teams,
            [source for source in seasons if source.is_same_provider and not source.is_concurrent],
        )
        sides = tuple(self._compute_team_baseline(fixture, team, league, seasons) for team in teams)
        return MatchBaseline(sides, self.contrasts, current_squads, past_squads)

    def compute_conceded_shares(self, fixture: Fixture, team: TeamIdentity) -> Floats:
        """Return the actual and expected shares that `team` has conceded before `fixture`.

        Its matches in concurrent competitions count too.
        """
        conceded = self.sum_conceded(team.name, self.count_before(fixture))
        for season in self._followed.iter_before(fixture):
            for name in season.list_team_keys(team) if season.is_pooled else ():
                conceded += season.history.sum_conceded(name, season.match_count)
        return normalize_shares(conceded)

    def build_percentile_scale(self, fixture: Fixture, count: int) -> PercentileScale:
        """Build a scale from the model, same-provider history and the first `count` matches."""
        sums, own_match_count = self._compute_evidence(count)
        match_count = own_match_count
        for season in self._followed.iter_before(fixture):
            if season.is_same_provider:
                source_sums, source_match_count = season.history._compute_evidence(
                    season.match_count
                )
                sums = sums + _EVIDENCE_DECAY**own_match_count * source_sums
                match_count = match_count + source_match_count
        model_match_count = min(
            self._select_model_weights(fixture).calibration_matches,
            len(self.model.fitted_on.matches),
        )
        regressions = [
            *map(DeviationRegression.from_sums, sums + model_match_count * self._model_sums)
        ]
        return PercentileScale(
            self._curves,
            regressions,
            match_count,
            match_count + model_match_count >= MIN_CALIBRATION_MATCHES,
        )

    def run_calibration_step(self, fixture: Fixture) -> bool:
        """Precompute some evidence for the scale of `fixture`. Return whether more remains."""
        seasons = (
            season for season in self._followed.iter_before(fixture) if season.is_same_provider
        )
        targets = [
            *((season.history, season.match_count) for season in seasons),
            (self, self.count_before(fixture)),
        ]
        starts = [(history._find_evidence(count), count, history) for history, count in targets]
        pending = [(start, count, history) for start, count, history in starts if start < count]
        if not pending:
            return False
        start, count, history = pending[0]
        stop = min(start + _MATCHES_PER_STEP, count)
        history._extend_evidence(start, stop)
        return stop < count or len(pending) > 1

    def compute_match_deviations(self, summary: MatchVectors) -> list[Floats]:
        """Return the regression columns of each span for `summary`, against its baseline."""
        baseline = self.compute_baseline(summary.fixture)
        so_far, quarters = summary.compute_checkpoints()
        minutes = CHECKPOINT_MINUTES[: len(so_far)]
        players = baseline.compute_player_baselines(summary.players).compute_deviations(
            summary.vectors.astype(np.float64)
        )
        spans = (
            baseline.compute_deviations(so_far, minutes),
            baseline.compute_deviations(quarters, minutes[1:]),
            players,
        )
        return [deviations.select_measurable() for deviations in spans]

    def _compute_evidence(self, count: int) -> _Evidence:
        """Return the evidence of the first `count` matches, each against its own baseline."""
        self._extend_evidence(self._find_evidence(count), count)
        return self._evidence[count]

    def _find_evidence(self, max_count: int) -> int:
        """Return the highest count up to `max_count` whose evidence is in memory or stored."""
        count = max_count
        while count not in self._evidence:
            if not count % _MATCHES_PER_STEP and (
                stored := self._learned_state.get(*self._build_evidence_key(count), _Evidence)
            ):
                self._evidence[count] = stored
            else:
                count -= 1
        return count

    def _extend_evidence(self, start: int, stop: int) -> None:
        evidence = self._evidence[start]
        for count, summary in enumerate(self.summaries[start:stop], start + 1):
            if (
                self._count_provider_matches(summary.fixture)
                >= self._select_model_weights(summary.fixture).burn_in_matches
            ):
                sums = np.array([*map(compute_evidence, self.compute_match_deviations(summary))])
                evidence = _Evidence(
                    _EVIDENCE_DECAY * evidence.sums + sums, evidence.match_count + 1
                )
            self._evidence[count] = evidence
            if not count % _MATCHES_PER_STEP:
                self._learned_state.put(*self._build_evidence_key(count), evidence)
            # An older one is recomputed from the stored one before it. A season's would take 7 MB.
            if count > _MAX_CACHED_EVIDENCE:
                self._evidence.pop(count - _MAX_CACHED_EVIDENCE, None)

    def _build_evidence_key(self, count: int) -> tuple[str, object]:
        """Return the name and the inputs of the stored evidence of the first `count` matches."""
        digests = [summary.digest for summary in self.summaries[:count]]
        return f"evidence/{self._name}/{count}", (digests, self._followed.list_digests())

    def _count_provider_matches(self, fixture: Fixture) -> int:
        """Return the number of earlier matches from the provider of `fixture`."""
        followed = self._followed.iter_before(fixture)
        return self.count_before(fixture) + sum(
            season.match_count for season in followed if season.is_same_provider
        )

    def _compute_team_baseline(
        self,
        fixture: Fixture,
        team: TeamIdentity,
        league: Floats,
        seasons: Sequence[FollowedSeason["BaselineHistory"]],
    ) -> TeamBaseline:
        profile = self.compute_profile(team.name, self.count_before(fixture))
        concurrent_sources, concurrent_vector, _ = sum_team_history(
            team, [season for season in seasons if season.is_pooled]
        )
        prior_seasons = [
            season for season in seasons if not season.is_pooled and season.list_profiles(team)
        ]
        prior_sources, actual, expected = sum_team_history(team, prior_seasons)
        prior_source: PriorSource = "league" if self._count_provider_matches(fixture) else "model"
        model_age = fixture.kickoff - self.model.fitted_on.last_kickoff
        prior_actions = float(_LEAGUE_PRIOR_ACTIONS)
        if prior_sources:
            recent = all(season.age <= MAX_LAST_SEASON_AGE for season in prior_seasons)
            past_source: PriorSource = "last_season" if recent else "earlier_season"
            prior_source = (
                "other_provider"
                if any(source.is_concurrent for source in prior_seasons)
                else past_source
            )
            league = league * (actual + _RATIO_PSEUDO_COUNT) / (expected + _RATIO_PSEUDO_COUNT)
            prior_actions = min(prior_actions + actual.sum(), _TEAM_PRIOR_ACTIONS)
        elif (
            model_age.total_seconds() >= BASELINE_GAP_SECONDS
            and model_age <= MAX_LAST_SEASON_AGE
            and team.name in self.model.style.teams
        ):
            # A model does not say which of several seasons a team's profile is from.
            is_single_past_season = (
                model_age > MAX_CONCURRENT_AGE and len(self.model.fitted_on.competitions) == 1
            )
            prior_source = "last_season" if is_single_past_season else "model_profile"
            prior_actions = _TEAM_PRIOR_ACTIONS
            league = league * self.model.style.teams[team.name]
        own_vector = profile.vector + concurrent_vector
        matches = profile.matches + sum(source.matches for source in concurrent_sources)
        blend = own_vector + prior_actions * normalize_shares(league)
        sources = concurrent_sources, prior_sources, prior_source
        return TeamBaseline(
            normalize_shares(blend),
            float(own_vector.sum()),
            matches,
            *sources,
            float(prior_actions / blend.sum()),
        )

    def _select_model_weights(self, fixture: Fixture) -> _ModelWeights:
        is_same_provider = self.model.fitted_on.sources == (fixture.source,)
        return _SAME_PROVIDER if is_same_provider else _OTHER_PROVIDER

    def _invalidate_from(self, index: int) -> None:
        super()._invalidate_from(index)
        self._discard_evidence_after(index)

    def _discard_evidence_after(self, count: int) -> None:
        if len(self._evidence) > 1:
            self._evidence = {key: value for key, value in self._evidence.items() if key <= count}
