"""Infers where a league ends, among matches that their source does not label."""

from collections import Counter
from typing import NamedTuple

from msgspec.structs import replace

from pitchwire.football.competition.fixtures import count_matches_by_team, get_kickoff_ordinal
from pitchwire.producers.stage_inference import fixture_graph, splits
from pitchwire.producers.stage_inference.fixture_graph import Fixtures
from pitchwire.producers.stage_inference.season_rules import SeasonRules
from pitchwire.producers.stage_inference.splits import LeagueSplit
from pitchwire.records import Result
from pitchwire.stages import MAX_ROUNDS, Stage


class LeaguePartition(NamedTuple):
    """A league's regular matches, and the split and play-offs that follow them."""

    stage: Stage
    fixtures: Fixtures
    split: LeagueSplit | None = None
    playoffs: Fixtures = []  # noqa: RUF012


def split_league_fixtures(
    fixtures: Fixtures, rules: SeasonRules, results: dict[str, Result], is_over: bool
) -> LeaguePartition:
    """Partition `fixtures` into league, split and play-offs, by `rules` or else by inference.

    `is_over` means that the league is known to have no more matches.
    """
    external_teams = fixture_graph.find_external_teams(fixtures)
    internal_fixtures, external_fixtures = fixture_graph.split_by_predicate(
        fixtures,
        lambda fixture: (
            bool(fixture.round) or external_teams.isdisjoint((fixture.home, fixture.away))
        ),
    )
    partition = (
        _split_by_rules(internal_fixtures, rules, results) if rules.has_known_schedule else None
    )
    if not partition:
        partition = _infer_partition(internal_fixtures, replace(rules.table, assumed=True), results)
        is_over = is_over or bool(partition.split or partition.playoffs or external_fixtures)
        partition = partition._replace(
            stage=with_schedule(partition.stage, partition.fixtures, is_over)
        )
    later = partition.split.later if partition.split else []
    return partition._replace(
        playoffs=fixture_graph.sort_by_kickoff(partition.playoffs + later + external_fixtures)
    )


def _split_by_rules(
    fixtures: Fixtures, rules: SeasonRules, results: dict[str, Result]
) -> LeaguePartition | None:
    """Partition `fixtures` by `rules`, or return None if they do not conform."""
    stage = rules.table
    teams = count_matches_by_team(fixtures)
    if stage.rounds:
        league, rest = fixture_graph.split_by_quota(fixtures, dict.fromkeys(teams, stage.rounds))
    else:
        league, rest = fixture_graph.split_first_meetings(fixtures, stage.legs)
        expected_count = stage.legs * len(teams) * (len(teams) - 1) / 2
        is_over = len(league) >= fixture_graph.MIN_COMPLETE_SHARE * expected_count
        rest, repeats = fixture_graph.split_by_predicate(
            rest,
            lambda fixture: is_over and fixture_graph.is_after_league(fixture, league, len(teams)),
        )
        if 2 * len(repeats) >= len(teams) > 0:
            return None
        league = fixture_graph.sort_by_kickoff(league + repeats)
    points = splits.compute_points(league, results, stage)
    if rules.split and rest:
        split = splits.fit_declared_split(rules.split, rest, points)
        return split and LeaguePartition(stage, league, split)
    is_a_table = len(count_matches_by_team(rest)) == len(
        teams
    ) and not fixture_graph.can_be_knockout(rest)
    if rest and (is_a_table or splits.infer_split(stage, rest, points)):
        return None
    numbered, playoffs = fixture_graph.split_by_predicate(rest, lambda fixture: bool(fixture.round))
    return LeaguePartition(stage, league + numbered, None, playoffs)


def _infer_partition(
    fixtures: Fixtures, stage: Stage, results: dict[str, Result]
) -> LeaguePartition:
    teams = count_matches_by_team(fixtures)
    legs = fixture_graph.count_completed_legs(fixtures)
    league, rest = fixture_graph.split_first_meetings(fixtures, legs)
    if legs and rest and fixture_graph.is_after_league(rest[0], league, len(teams)):
        points = splits.compute_points(league, results, stage)
        if split := splits.infer_split(stage, rest, points):
            return LeaguePartition(stage, league, split)
    min_match_count = min(teams.values(), default=0)
    league, rest = fixture_graph.split_by_quota(fixtures, dict.fromkeys(teams, min_match_count))
    if rest and _is_playoff_phase(rest, league, legs):
        return LeaguePartition(stage, league, None, rest)
    return LeaguePartition(stage, fixtures)


def _is_playoff_phase(rest: Fixtures, league: Fixtures, legs: int) -> bool:
    """Return whether `rest` follows the league for some teams, and is not a half-played round."""
    extra_match_counts = count_matches_by_team(rest)
    team_count = len(count_matches_by_team(league))
    hostings = Counter((fixture.home, fixture.away) for fixture in league + rest)
    is_double_round_robin = max(hostings.values()) == 1
    if (
        is_double_round_robin
        or get_kickoff_ordinal(rest[0]) <= get_kickoff_ordinal(league[-1])
        or any(fixture.round for fixture in rest)
    ):
        return False
    ended_level = legs > 1 and 2 * len(league) == legs * team_count * (team_count - 1)
    if team_count - len(extra_match_counts) < max(2, team_count / 4):
        return (
            ended_level and max(extra_match_counts.values()) > min(extra_match_counts.values()) + 1
        )
    if legs > 1 and splits.count_max_meetings(league) == legs + 1:  # Another leg is under way.
        return False
    is_long = 4 * len(league) >= team_count * (team_count - 1)
    return ended_level or (is_long and max(extra_match_counts.values()) > 1)


def with_schedule(stage: Stage, fixtures: Fixtures, is_over: bool) -> Stage:
    """Return `stage` with the `legs` or `rounds` that `fixtures` imply, by default two legs."""
    match_counts = set(count_matches_by_team(fixtures).values())
    min_meetings = fixture_graph.count_completed_legs(fixtures)
    max_meetings = splits.count_max_meetings(fixtures)
    is_uneven = max_meetings - min_meetings > 1 or (is_over and max_meetings > min_meetings)
    could_be_double = len({(fixture.home, fixture.away) for fixture in fixtures}) == len(fixtures)
    if could_be_double and not is_over:
        return replace(stage, legs=2, rounds=None)
    if is_uneven and len(match_counts) == 1 and max(match_counts) <= MAX_ROUNDS:
        return replace(stage, legs=max(min_meetings, 1), rounds=max(match_counts))
    # One match too many does not make another leg.
    is_stray = (
        len(fixture_graph.split_first_meetings(fixtures, min_meetings)[1])
        < len(count_matches_by_team(fixtures)) // 2
    )
    return replace(
        stage,
        legs=min(min_meetings, max_meetings) if min_meetings and is_stray else max_meetings,
        rounds=None,
    )
