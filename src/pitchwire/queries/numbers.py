"""Teams' and players' statistics in a selection of matches."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from pitchwire.analytics.model import Model
from pitchwire.analytics.statistics.action_counts import ActionCounts
from pitchwire.analytics.statistics.match_counts import MatchCounts
from pitchwire.analytics.statistics.match_details import MatchDetails
from pitchwire.analytics.statistics.splits import ActionMeasures, MatchSplits, Tally, build_tally
from pitchwire.analytics.valuation import ValuedActions
from pitchwire.football.match import Match
from pitchwire.football.selection import StateIntervals
from pitchwire.processors.numbers.season_totals import compute_team_numbers
from pitchwire.processors.numbers.summary import NumbersSummary
from pitchwire.processors.numbers.views import TeamNumbers
from pitchwire.queries.repository import SelectedSide


class SideStatistics(NamedTuple):
    """The counts and splits of a match, over the selected play of one `side`."""

    counts: MatchCounts
    splits: MatchSplits
    side: int


def query_team_numbers(
    sides: Iterable[SelectedSide], min_minutes: float | None = None
) -> list[TeamNumbers]:
    """Return the statistics of each team in `sides`, as its channel computes them.

    The league's average is that of `sides`, and percentiles are among their players who have
    `min_minutes`.
    """
    return compute_team_numbers(((read_counts(side), side.side) for side in sides), min_minutes)


def query_tallies(sides: Iterable[SelectedSide]) -> dict[str, Tally]:
    """Return the summed statistics and splits of each team that has play in `sides`."""
    statistics_by_team = defaultdict(list)
    for side in sides:
        if (statistics := read_statistics(side)).counts.share:
            statistics_by_team[side.team].append(statistics)
    return {team: build_tally(statistics) for team, statistics in statistics_by_team.items()}


def read_counts(side: SelectedSide) -> MatchCounts:
    """Return the counts of the play of `side`."""
    summary = side.find_summary(NumbersSummary)
    return summary.counts if summary else side.compute(_count_match)


def read_statistics(side: SelectedSide) -> SideStatistics:
    """Return the counts and splits of the play of `side`."""
    summary = side.find_summary(NumbersSummary)
    splits = summary.splits if summary else side.compute(_sum_splits)
    return SideStatistics(read_counts(side), splits, side.side)


def read_details(side: SelectedSide) -> MatchDetails:
    """Return the shots and the players' roles in the play of `side`."""
    summary = side.find_summary(NumbersSummary)
    return summary.details if summary else side.compute(_collect_details)


def _count_actions(match: Match, valued_actions: ValuedActions) -> ActionCounts:
    return match.memo(
        (ActionCounts, valued_actions), lambda: ActionCounts.from_match(match, valued_actions)
    )


def _measure_actions(match: Match, valued_actions: ValuedActions) -> ActionMeasures:
    counts = _count_actions(match, valued_actions)
    return match.memo(
        (ActionMeasures, valued_actions),
        lambda: ActionMeasures.from_match(match, valued_actions, counts),
    )


def _count_match(match: Match, model: Model, intervals: StateIntervals | None) -> MatchCounts:
    valued_actions = ValuedActions.from_match(match, model.threat)
    counts = _count_actions(match, valued_actions)
    return MatchCounts.from_match(match, valued_actions, intervals, counts)


def _sum_splits(match: Match, model: Model, intervals: StateIntervals | None) -> MatchSplits:
    valued_actions = ValuedActions.from_match(match, model.threat)
    return MatchSplits.from_match(match, _measure_actions(match, valued_actions), intervals)


def _collect_details(match: Match, model: Model, intervals: StateIntervals | None) -> MatchDetails:
    valued_actions = ValuedActions.from_match(match, model.threat)
    measures = _measure_actions(match, valued_actions)
    return MatchDetails.from_match(match, valued_actions, measures, intervals)
