"""A team's phases and tactics in a selection of matches."""

from collections import defaultdict
from collections.abc import Iterable

from pitchwire.analytics.model import Model
from pitchwire.analytics.stepwise import run_to_completion
from pitchwire.analytics.tactics.playbook import SidePlay
from pitchwire.analytics.tactics.tactics_settings import TacticsSettings
from pitchwire.analytics.tactics.types import TacticsUsed
from pitchwire.analytics.valuation import ValuedActions
from pitchwire.football.match import Match
from pitchwire.football.selection import StateIntervals
from pitchwire.processors.tactics.team_tactics import (
    TacticsSummary,
    compute_tactics_usage,
    compute_team_tactics,
)
from pitchwire.processors.tactics.views import TeamTactics
from pitchwire.queries.repository import SelectedSide


def query_team_tactics(sides: list[SelectedSide]) -> TeamTactics:
    """Return the tactics view of one team's `sides`, of which there must be one or more."""
    repository = sides[0].repository
    summaries = list(map(read_phases, sides))
    return run_to_completion(
        compute_team_tactics(
            sides[0].team, summaries, repository.catalogue, repository.learned_state
        )
    )


def query_own_tactics(sides: list[SelectedSide]) -> TacticsUsed | None:
    """Return the team's own tactics in `query_team_tactics(sides)`, without mining patterns."""
    repository = sides[0].repository
    summaries = list(map(read_phases, sides))
    return run_to_completion(
        compute_tactics_usage(
            sides[0].team,
            summaries,
            repository.catalogue,
            repository.learned_state,
            include_patterns=False,
        )
    )


def query_side_plays(
    sides: Iterable[SelectedSide], settings: TacticsSettings
) -> dict[str, list[SidePlay]]:
    """Return, by team, the non-empty plays in `sides` from which `settings` discovers tactics."""
    plays_by_team = defaultdict(list)
    for side in sides:
        match, intervals = side.load_play()
        valued_actions = ValuedActions.from_match(match, side.repository.model.threat)
        acting_side = side.side ^ settings.conceded
        play = SidePlay.from_match(match, valued_actions, acting_side, settings, intervals)
        if len(play.involved):
            plays_by_team[side.team].append(play)
    return plays_by_team


def read_phases(side: SelectedSide) -> TacticsSummary:
    """Return both teams' phases during the play of `side`."""
    return side.find_summary(TacticsSummary) or side.compute(_summarize_phases)


def _summarize_phases(
    match: Match, model: Model, intervals: StateIntervals | None
) -> TacticsSummary:
    valued_actions = ValuedActions.from_match(match, model.threat)
    return TacticsSummary.from_match(match, valued_actions, intervals)
