"""Infers rounds for a league whose source has none, for both files and streams.

A round is a window of a few days in which most clubs play once. A match outside every such window
was rescheduled, and belongs to the round from which both its clubs are missing.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from math import inf

from msgspec.structs import replace

from pitchwire.football.competition.fixtures import count_matches_by_team, get_kickoff_ordinal
from pitchwire.football.competition.stage_rules import CompetitionFormat
from pitchwire.records import Fixture
from pitchwire.stages import MAX_ROUNDS, Stage

MAX_ROUND_DAYS = 5
MAX_CLUBS = 64
"""A list with more is not one league, and gets no inferred rounds."""
_MAX_AMBIGUOUS_WINDOWS = 3
_MAX_UNASSIGNED_FOR_SEARCH = 60
# The costs of a match that was postponed, was brought forward, or fits no round.
_POSTPONED_COST = 1
_ADVANCED_COST = 3
_NO_ROUND_COST = 6

Round = dict[str, int]
"""The match, by its index, that each club plays in a round."""


def assign_season_rounds(fixtures: Iterable[Fixture], format_: CompetitionFormat) -> dict[str, int]:
    """Return the round of each of `fixtures` by match id, numbered across the league's stages.

    Group and knock-out matches have none. Pass only the matches that count, in any order.
    """
    stages: defaultdict[Stage, list[Fixture]] = defaultdict(list)
    for fixture in sorted(
        fixtures, key=lambda entry: (entry.kickoff, entry.home, entry.away, entry.match)
    ):
        if (stage := format_.resolve_stage(fixture)) and stage.kind in ("league", "split"):
            stages[stage].append(fixture)
    rounds: dict[str, int] = {}
    for stage_fixtures in stages.values():
        offset = max(rounds.values(), default=0)
        official_rounds = [fixture.round for fixture in stage_fixtures if fixture.round]
        # The source may already number its rounds across stages.
        if official_rounds and min(official_rounds) > offset > 0:
            stage_fixtures = [
                replace(entry, round=entry.round and entry.round - offset)
                for entry in stage_fixtures
            ]
        rounds |= {
            fixture.match: offset + number
            for fixture, number in zip(
                stage_fixtures, _assign_stage_rounds(stage_fixtures), strict=True
            )
            if number and offset + number <= MAX_ROUNDS
        }
    return rounds


def _assign_stage_rounds(fixtures: list[Fixture]) -> list[int]:
    match_counts = count_matches_by_team(fixtures)
    is_too_large = len(match_counts) > MAX_CLUBS or max(match_counts.values()) > MAX_ROUNDS
    if is_too_large or all(fixture.round for fixture in fixtures):
        return [fixture.round or 0 for fixture in fixtures]
    return infer_rounds(fixtures)


def infer_rounds(fixtures: list[Fixture]) -> list[int]:
    """Return the round of each of `fixtures`, from 1. An official round is preserved."""
    match_counts = count_matches_by_team(fixtures)
    official_rounds: dict[int, Round] = defaultdict(dict)
    for match, fixture in enumerate(fixtures):
        if fixture.round:
            official_rounds[fixture.round] |= {fixture.home: match, fixture.away: match}
    windows = _segment_calendar(fixtures)
    full_window_count = sum(2 * len(window) > len(match_counts) for window in windows)
    round_count = max(
        len(official_rounds) + full_window_count, *match_counts.values(), *official_rounds
    )
    # If all teams have equally many matches, prefer any calendar that needs no extra round.
    is_balanced = len(set(match_counts.values())) == 1
    calendars = []
    for selected_windows in _iter_window_selections(windows, round_count - len(official_rounds)):
        rounds = [
            dict(official_rounds.get(number) or next(selected_windows, {}))
            for number in range(1, round_count + 1)
        ]
        cost = _assign_rescheduled(fixtures, rounds, may_exchange=not official_rounds)
        missing_count = sum((len(match_counts) - len(round_)) // 2 for round_ in rounds[:-1])
        calendars.append(
            (
                (is_balanced and len(rounds) > round_count, cost + _POSTPONED_COST * missing_count),
                rounds,
            )
        )
    _, rounds = min(calendars, key=lambda calendar: calendar[0])
    numbers = {
        match: number for number, round_ in enumerate(rounds, 1) for match in round_.values()
    }
    return [fixture.round or numbers[match] for match, fixture in enumerate(fixtures)]


def _iter_window_selections(windows: list[Round], round_count: int) -> Iterator[Iterator[Round]]:
    """The largest windows are rounds. The smallest may be rounds, or only rescheduled matches."""
    by_size = sorted(range(len(windows)), key=lambda index: -len(windows[index]))
    unassigned_count = sum(len(windows[index]) for index in by_size[round_count:]) // 2
    ambiguous_count = (
        min(_MAX_AMBIGUOUS_WINDOWS, round_count, len(windows))
        if unassigned_count <= _MAX_UNASSIGNED_FOR_SEARCH
        else 0
    )
    certain_count = min(round_count, len(windows)) - ambiguous_count
    for rest in combinations(
        by_size[certain_count : round_count + ambiguous_count], ambiguous_count
    ):
        yield (windows[index] for index in sorted([*by_size[:certain_count], *rest]))


def _segment_calendar(fixtures: list[Fixture]) -> list[Round]:
    """Split the calendar into the windows that maximize the sum of squared sizes."""
    matches_by_day = defaultdict(list)
    for match, fixture in enumerate(fixtures):
        if not fixture.round:
            matches_by_day[get_kickoff_ordinal(fixture)].append(match)
    days = sorted(matches_by_day)
    best: list[tuple[int, int, Round]] = [(0, 0, {})]
    for end, last_day in enumerate(days, 1):
        options = []
        for start in reversed(range(end)):
            if last_day - days[start] >= MAX_ROUND_DAYS:
                break
            busiest_first = sorted(
                (matches_by_day[ordinal] for ordinal in days[start:end]), key=len, reverse=True
            )
            window = _build_window(
                fixtures, [match for day_matches in busiest_first for match in day_matches]
            )
            options.append((best[start][0] + len(window) ** 2, start, window))
        best.append(max(options, key=lambda option: option[0]))
    windows = []
    end = len(days)
    while end:
        _, end, window = best[end]
        windows.append(window)
    return windows[::-1]


def _build_window(fixtures: list[Fixture], matches: list[int]) -> Round:
    window: Round = {}
    for match in matches:
        fixture = fixtures[match]
        if _can_add_fixture(window, fixture):
            window[fixture.home] = window[fixture.away] = match
    return window


def _can_add_fixture(round_: Round, fixture: Fixture) -> bool:
    return fixture.home not in round_ and fixture.away not in round_


def _assign_rescheduled(fixtures: list[Fixture], rounds: list[Round], may_exchange: bool) -> int:
    """Assign the remaining matches, most constrained first, to the nearest earlier open round.

    Return the cost of the resulting calendar.
    """
    assigned = {match for round_ in rounds for match in round_.values()}
    unassigned = [
        match
        for match, candidate in enumerate(fixtures)
        if match not in assigned and not candidate.round
    ]
    open_rounds_by_match = {
        match: _list_open_rounds(rounds, fixtures[match]) for match in unassigned
    }
    cost = 0
    while open_rounds_by_match:
        match = min(
            open_rounds_by_match, key=lambda match: len(open_rounds_by_match[match]) or len(rounds)
        )
        fixture = fixtures[match]
        if open_rounds := open_rounds_by_match.pop(match):
            index = min(
                open_rounds, key=lambda index: _compute_distance(fixtures, rounds[index], fixture)
            )
        elif not may_exchange or (index := _swap_to_free_round(fixtures, rounds, fixture)) < 0:
            index = len(rounds)
            rounds.append({})
        is_early, _ = _compute_distance(fixtures, rounds[index], fixture)
        cost += (
            _NO_ROUND_COST if not open_rounds else _ADVANCED_COST if is_early else _POSTPONED_COST
        )
        rounds[index] |= {fixture.home: match, fixture.away: match}
        for other in open_rounds_by_match:
            if not open_rounds or not _can_add_fixture(
                {fixture.home: 0, fixture.away: 0}, fixtures[other]
            ):
                open_rounds_by_match[other] = _list_open_rounds(rounds, fixtures[other])
    return cost


def _list_open_rounds(rounds: list[Round], fixture: Fixture) -> list[int]:
    return [index for index, round_ in enumerate(rounds) if _can_add_fixture(round_, fixture)]


def _compute_distance(
    fixtures: list[Fixture], round_: Round, fixture: Fixture
) -> tuple[bool, float]:
    """Return a sort key that prefers earlier rounds, as postponements are far more common."""
    delay = (
        get_kickoff_ordinal(fixture) - get_kickoff_ordinal(fixtures[next(iter(round_.values()))])
        if round_
        else -inf
    )
    return delay < 0, abs(delay)


def _swap_to_free_round(fixtures: list[Fixture], rounds: list[Round], fixture: Fixture) -> int:
    """Free a round for both clubs by the shortest exchange between two rounds; −1 if none can."""
    exchanges = [
        (chain, target, other)
        for free, busy in ((fixture.home, fixture.away), (fixture.away, fixture.home))
        for target in range(len(rounds))
        if free not in rounds[target]
        for other in range(len(rounds))
        if busy not in rounds[other]
        and free not in (chain := _find_kempe_chain(fixtures, busy, rounds[target], rounds[other]))
    ]
    if not exchanges:
        return -1
    chain, target, other = min(exchanges, key=lambda exchange: len(exchange[0]))
    leaving = {team: rounds[target].pop(team) for team in chain if team in rounds[target]}
    rounds[target] |= {team: rounds[other].pop(team) for team in chain if team in rounds[other]}
    rounds[other] |= leaving
    return target


def _find_kempe_chain(
    fixtures: list[Fixture], team: str, current_round: Round, other_round: Round
) -> list[str]:
    """Return the clubs whose matches must change rounds if that of `team` does."""
    chain = [team]
    while team in current_round:
        fixture = fixtures[current_round[team]]
        team = fixture.away if team == fixture.home else fixture.home
        chain.append(team)
        current_round, other_round = other_round, current_round
    return chain
