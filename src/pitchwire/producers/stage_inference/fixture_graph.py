"""Analyses the pairing graph of a list of fixtures. Every list is in kick-off order."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import combinations
from statistics import median

from pitchwire.football.competition.fixtures import count_matches_by_team, get_kickoff_ordinal
from pitchwire.records import Fixture

Fixtures = list[Fixture]
MIN_COMPLETE_SHARE = 0.9
"""A league that is over may still lack a few matches."""


def get_pairing(fixture: Fixture) -> frozenset[str]:
    """Return the teams of `fixture` as an unordered pair."""
    return frozenset((fixture.home, fixture.away))


def split_by_predicate(
    fixtures: Iterable[Fixture], predicate: Callable[[Fixture], bool]
) -> tuple[Fixtures, Fixtures]:
    """Return the `fixtures` that satisfy `predicate`, and the others."""
    passed: Fixtures = []
    others: Fixtures = []
    for fixture in fixtures:
        (passed if predicate(fixture) else others).append(fixture)
    return passed, others


def sort_by_kickoff(fixtures: Iterable[Fixture]) -> Fixtures:
    """Return `fixtures` sorted by kick-off and then by match id."""
    return sorted(fixtures, key=lambda fixture: (fixture.kickoff, fixture.match))


def split_first_meetings(fixtures: Fixtures, legs: int) -> tuple[Fixtures, Fixtures]:
    """Split `fixtures` into each pair's first `legs` meetings, and the others."""
    meeting_counts = Counter[frozenset[str]]()

    def is_within(fixture: Fixture) -> bool:
        meeting_counts[teams := get_pairing(fixture)] += 1
        return meeting_counts[teams] <= legs

    return split_by_predicate(fixtures, is_within)


def split_by_quota(fixtures: Fixtures, quotas: Mapping[str, int]) -> tuple[Fixtures, Fixtures]:
    """Split `fixtures` into those within a team's `quotas`, and those where both are past it."""
    remaining = Counter(quotas)

    def is_within(fixture: Fixture) -> bool:
        remaining.subtract((fixture.home, fixture.away))
        return max(remaining[fixture.home], remaining[fixture.away]) >= 0

    return split_by_predicate(fixtures, is_within)


def count_completed_legs(fixtures: Fixtures) -> int:
    """Return how often nearly every pair of teams in `fixtures` has met."""
    team_count = len(count_matches_by_team(fixtures))
    meetings = sorted(Counter(map(get_pairing, fixtures)).values(), reverse=True)
    pair_count = team_count * (team_count - 1) // 2
    required_count = pair_count - int(pair_count * (1 - MIN_COMPLETE_SHARE) / 2)
    return meetings[required_count - 1] if 0 < required_count <= len(meetings) else 0


def find_connected_components(fixtures: Fixtures) -> list[Fixtures]:
    """Group `fixtures` by set of teams that play only one another, the earliest first."""
    component_by_team: dict[str, set[str]] = {}
    for fixture in fixtures:
        _merge_components(component_by_team, fixture)
    components = defaultdict(list)
    for fixture in fixtures:
        components[id(component_by_team[fixture.home])].append(fixture)
    return list(components.values())


def _merge_components(component_by_team: dict[str, set[str]], fixture: Fixture) -> None:
    target, source = (
        component_by_team.setdefault(team, {team}) for team in (fixture.home, fixture.away)
    )
    if target is not source:
        target, source = sorted((target, source), key=len, reverse=True)
        target |= source
        component_by_team |= dict.fromkeys(source, target)


def find_opening_round_robins(fixtures: Fixtures) -> tuple[list[Fixtures], Fixtures]:
    """Return the round-robins, complete or not, that open `fixtures`, and the later matches."""
    component_by_team: dict[str, set[str]] = {}
    meeting_counts = Counter[frozenset[str]]()

    def has_left_a_table(team: str, opponent: str) -> bool:
        component = component_by_team.get(team, ())
        is_external = len(component) > 2 and opponent not in component
        return is_external and all(
            frozenset(pairing) in meeting_counts for pairing in combinations(component, 2)
        )

    for index, fixture in enumerate(fixtures):
        home = fixture.home
        away = fixture.away
        if has_left_a_table(home, away) and has_left_a_table(away, home):
            opening = fixtures[:index]
            later = fixtures[index:]
            break
        _merge_components(component_by_team, fixture)
        meeting_counts[get_pairing(fixture)] += 1
    else:
        opening = fixtures
        later = []
    tables = []
    for table in find_connected_components(opening):
        legs = count_completed_legs(table)
        within, beyond = split_first_meetings(table, legs) if legs else (table, [])
        # If every team has played again, another leg is under way.
        if len(count_matches_by_team(beyond)) == len(count_matches_by_team(table)):
            within = table
            beyond = []
        tables.append(within)
        later += beyond
    return tables, sort_by_kickoff(later)


def is_round_robin(fixtures: Fixtures) -> bool:
    """Return whether `fixtures` has three or more teams, of which nearly every pair has met."""
    return len(count_matches_by_team(fixtures)) > 2 and count_completed_legs(fixtures) > 0


def can_be_knockout(fixtures: Fixtures) -> bool:
    """Return whether the pairings of `fixtures` are consistent with a knock-out.

    Each tie eliminates a team, so there are fewer ties than teams, but for a third-place match.
    """
    return len(set(map(get_pairing, fixtures))) <= len(count_matches_by_team(fixtures)) and not any(
        map(is_round_robin, find_connected_components(fixtures))
    )


def find_external_teams(fixtures: Fixtures) -> set[str]:
    """Return the teams with few `fixtures`, all after the others have had time to meet."""
    match_counts = count_matches_by_team(fixtures)
    seen = set[str]()
    external_teams = set[str]()
    threshold = median(match_counts.values()) / 2 if match_counts else 0
    for index, fixture in enumerate(fixtures):
        for team in (fixture.home, fixture.away):
            if team not in seen:
                is_late = len(seen) > 3 and 2 * index >= len(seen) * (len(seen) - 1)
                (external_teams if is_late and match_counts[team] < threshold else seen).add(team)
    return external_teams


def is_after_league(fixture: Fixture, league: Fixtures, team_count: int) -> bool:
    """Return whether `league` ends before `fixture`, except for a few games in hand."""
    in_hand = team_count // 4
    day = get_kickoff_ordinal(fixture)
    return len(league) > in_hand and get_kickoff_ordinal(league[-1 - in_hand]) < day
