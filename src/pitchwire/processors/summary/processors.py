"""The processors of the basic views, which need no model."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import astuple

from pitchwire.football.clock import format_minute
from pitchwire.football.competition.definition import CompetitionFacts
from pitchwire.football.match import Change, Match, Status
from pitchwire.football.score import Incident
from pitchwire.memo import Memo
from pitchwire.processors.base import Dependency, Processor
from pitchwire.processors.match_summaries import MatchSummaries
from pitchwire.processors.summary.views import (
    FIXTURE_FIELDS,
    CompetitionOverview,
    CurrentPhase,
    LiveState,
    MatchLineups,
    SheetPlayer,
    Summary,
    SummaryIncident,
    SummarySubstitution,
    TeamSheet,
    TieState,
)
from pitchwire.records import SIDES, Fixture, Lineup, Substitution


class Scoreboard(Processor):
    """Computes each match's `summary` view."""

    views = (Summary,)
    wakes_on = Change.TICK | Change.INCIDENT | Change.STATUS
    depends_on = Dependency.NOTHING

    def match_views(self, match: Match) -> Iterator[Summary]:
        yield build_summary_view(match)


def build_summary_view(match: Match) -> Summary:
    """Return the `summary` view of `match`."""
    fixture = match.fixture
    last_tick = match.ticks[-1] if match.ticks else None
    is_manual = match.reconciliation.is_overridden
    has_live_coverage = match.actions or is_manual or (match.clock.period and not match.result)
    counted = match.score.goals if has_live_coverage else None
    official = [match.result.home_goals, match.result.away_goals] if match.result else None
    incidents, substitutions = match.cache.get(
        Summary,
        (match.reconciliation, match.timed_event_key),
        lambda: (
            [_build_incident(match, incident) for incident in match.score.incidents],
            [_build_substitution(match, item) for item in match.lineups.substitutions],
        ),
    )
    return Summary(
        **{name: getattr(fixture, name) for name in FIXTURE_FIELDS},
        status=match.status,
        minute=last_tick
        and (
            last_tick.minute
            if last_tick.is_period_end
            else format_minute(last_tick.period, last_tick.seconds)
        ),
        periods={tick.period: tick.seconds for tick in match.ticks},
        score=_get_known_score(match),
        official=official,
        counted=counted,
        scores_differ=None not in (counted, official) and counted != official,
        awarded=match.result is not None and match.result.status == "awarded",
        shootout=match.shootout,
        tie=_build_tie_state(match),
        incidents=incidents,
        substitutions=substitutions,
        settled=match.market_outcome,
        clock=match.clock.source,
        by_hand=is_manual,
        sources=tuple(match.list_differing_scores()),
    )


def _get_known_score(match: Match) -> list[int] | None:
    return match.goals if match.result or match.clock.period else None


def _build_tie_state(match: Match) -> TieState | None:
    if not (tie := match.tie):
        return None
    aggregate = tie.compute_aggregate(match.goals) if tie.leg > 1 else None
    return TieState(tie.leg, tie.legs, aggregate, tie.away_goals, match.tie_winner)


def _build_incident(match: Match, incident: Incident) -> SummaryIncident:
    kind, side, action, bench = incident
    own_goal = action.result == "owngoal"
    penalty = action.type == "shot_penalty"
    leading_fields = kind, side, action.player, own_goal, penalty, action.id
    candidate = match.reconciliation.find_candidate(action)
    return SummaryIncident(
        *(*leading_fields, *match.clock.describe_time(action), action.player_id, bench),
        timed=candidate is None or candidate.timed,
        by_hand=action.by_hand or bool(candidate and candidate.manual_record),
    )


def _build_substitution(match: Match, substitution: Substitution) -> SummarySubstitution:
    player_fields = (
        substitution.side,
        substitution.off,
        substitution.on,
        substitution.off_id,
        substitution.on_id,
    )
    return SummarySubstitution(*player_fields, *match.clock.describe_time(substitution))


class TeamSheets(Processor):
    """Computes the `lineups` view of each match that has team sheets."""

    views = (MatchLineups,)
    wakes_on = Change.STATUS
    depends_on = Dependency.NOTHING

    def match_views(self, match: Match) -> Iterator[MatchLineups]:
        if sheets := match.lineups.sheets:
            yield MatchLineups(*(_build_team_sheet(sheets.get(side)) for side in SIDES))


def _build_team_sheet(lineup: Lineup | None) -> TeamSheet | None:
    if lineup is None:
        return None
    starters, bench = (
        [SheetPlayer(*astuple(member)) for member in members]
        for members in (lineup.starters, lineup.bench)
    )
    return TeamSheet(lineup.formation, starters, bench)


class Live(Processor):
    """Computes each match's `live` view."""

    views = (LiveState,)
    wakes_on = Change.PLAY | Change.STATUS
    depends_on = Dependency.NOTHING

    def match_views(self, match: Match) -> Iterator[LiveState]:
        clock = match.clock
        phases = match.phases
        period = match.clock.period
        clock_record = clock.manual_setting or clock.estimate
        yield LiveState(
            status=match.status,
            period=period,
            seconds=clock.seconds,
            minute=format_minute(period, clock.seconds) if period else None,
            added=clock.added_minutes,
            score=_get_known_score(match),
            actions=len(match.actions),
            phases=phases.listed.count(1),
            phase=CurrentPhase.from_actions(phases.current_number, phases.current)
            if phases.current
            else None,
            clock=clock.source,
            at=clock.reference_time,
            stopped=clock_record.stopped if clock_record else False,
        )


class Overview(Processor):
    """Computes the view of the `competition/{competition}` channel."""

    views = (CompetitionOverview,)
    wakes_on = Change.STATUS
    depends_on = Dependency.NOTHING
    summary_settings = ()
    summaries: MatchSummaries[str, tuple[Fixture, Status]]

    def summarize_match(self, match: Match) -> tuple[Fixture, Status]:
        return match.fixture, match.status

    def season_views(self, facts: CompetitionFacts) -> Iterator[CompetitionOverview]:
        inputs = facts, self.summaries.version
        if overview := self._memo.get(None, inputs, lambda: self._build_overview(facts)):
            yield overview

    @cached_property
    def _memo(self) -> Memo:
        return Memo()

    def _build_overview(self, facts: CompetitionFacts) -> CompetitionOverview | None:
        rules = facts.rules
        summaries = list(self.summaries.values())
        fixtures = [fixture for fixture, _ in summaries]
        if not (fixtures or facts.waiting):
            return None
        statuses = Counter(status for _, status in summaries)
        return CompetitionOverview(
            competition=facts.competition,
            name=rules.name or facts.competition,
            country=rules.country,
            season=rules.season,
            cup=rules.cup,
            simulated=any(fixture.simulated for fixture in fixtures),
            teams=sorted(
                {fixture.home for fixture in fixtures} | {fixture.away for fixture in fixtures}
            ),
            matches=dict(sorted(statuses.items())),
            waiting_for_fixture=facts.waiting,
        )
