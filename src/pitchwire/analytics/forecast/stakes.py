"""A match's stakes: the simulation's prize probabilities, conditioned on its result."""

from collections.abc import Container, Iterator

import numpy as np

from pitchwire.analytics.forecast.random_sampling import GoalCounts
from pitchwire.analytics.forecast.simulation import SeasonSimulation
from pitchwire.analytics.forecast.types import MatchStakes, SideStakes, Stake
from pitchwire.analytics.stepwise import Work
from pitchwire.arrays import Floats, Indices
from pitchwire.records import Fixture

_MIN_RUNS = 50
_MIN_G_STATISTIC = 18.4
"""Twice the log-likelihood ratio that an independent prize exceeds with p = 0.0001."""
_MAX_STAKES = 12
_MATCHES_PER_STEP = 4
"""At most 4, as their 81 combinations of results are counted in one pass, as int8."""


def compute_stakes(simulation: SeasonSimulation, closed: Container[str]) -> Work[list[MatchStakes]]:
    """Compute the stakes of the live and next matches of `simulation` in steps, largest first.

    `closed` matches are over with no known score. They are simulated, but not reported.
    """
    stakes = []
    entries = [*_iter_live_or_next(simulation, closed)]
    for start in range(0, len(entries), _MATCHES_PER_STEP):
        yield
        group = entries[start : start + _MATCHES_PER_STEP]
        counts_by_match = _count_runs_by_result(simulation, [goals for _, goals, _ in group])
        for (fixture, _, in_table), counts in zip(group, counts_by_match, strict=True):
            stakes.append(_compute_match_stakes(simulation, fixture, counts, in_table))
    return sorted(
        stakes,
        key=lambda match_stakes: (-match_stakes.bits, match_stakes.kickoff, match_stakes.match),
    )


def _iter_live_or_next(
    simulation: SeasonSimulation, closed: Container[str]
) -> Iterator[tuple[Fixture, GoalCounts, bool]]:
    """Yield live matches, and those next for both teams unless either has played since."""
    in_play = simulation.season.in_play
    latest = simulation.season.last_played
    seen_teams: set[str] = set()
    for entry in sorted(
        simulation.iter_simulated_fixtures(),
        key=lambda item: (item[0].match not in in_play, item[0].kickoff, item[0].match),
    ):
        fixture = entry[0]
        teams = fixture.home, fixture.away
        if fixture.match in in_play:
            yield entry
        elif seen_teams.issuperset(teams):
            continue
        else:
            is_overtaken = any(team in latest and latest[team] > fixture.kickoff for team in teams)
            if is_overtaken or fixture.match in closed or fixture.status == "postponed":
                continue
            if seen_teams.isdisjoint(teams):
                yield entry
        seen_teams.update(teams)


def _count_runs_by_result(
    simulation: SeasonSimulation, matches: list[GoalCounts]
) -> list[list[Indices]]:
    """For each of `matches` and each stage, count the runs as results × teams × levels."""
    cases = np.zeros(simulation.run_count, np.int8)
    for goals in matches:
        cases = 3 * cases + (1 - np.sign(goals[0] - goals[1]))
    counts_by_match: list[list[Indices]] = [[] for _ in matches]
    for outcomes in simulation.stage_outcomes:
        counts = outcomes.count_runs(cases, 3 ** len(matches))
        for match_counts in counts_by_match:
            # The first match is the leading digit. Summing it out leaves the others' cases.
            counts = counts.reshape(3, -1, *counts.shape[1:])
            match_counts.append(counts.sum(axis=1))
            counts = counts.sum(axis=0)
    return counts_by_match


def _compute_match_stakes(
    simulation: SeasonSimulation, fixture: Fixture, stage_counts: list[Indices], in_table: bool
) -> MatchStakes:
    result_counts = stage_counts[0][:, 0].sum(axis=1)
    has_enough_runs = (result_counts >= _MIN_RUNS).tolist()
    stakes = []
    sides = []
    for outcomes, counts in zip(simulation.stage_outcomes, stage_counts, strict=True):
        win_counts = np.vecdot(outcomes.wins[:, :, None], counts.transpose(1, 0, 2))
        bits = _compute_mutual_information(win_counts, result_counts)
        conditional = (win_counts / np.maximum(result_counts, 1)).round(4)
        is_significant = bits * 2 * np.log(2) * simulation.run_count > _MIN_G_STATISTIC
        for (prize, team), probabilities, stake_bits in zip(
            np.argwhere(is_significant).tolist(),
            conditional[is_significant].tolist(),
            bits[is_significant].tolist(),
            strict=True,
        ):
            name = outcomes.prizes[prize].name
            by_result = [
                probability if is_reliable else None
                for probability, is_reliable in zip(probabilities, has_enough_runs, strict=True)
            ]
            current_probability = simulation.prize_probabilities[name][team]
            values = current_probability, by_result, round(stake_bits, 4)
            stakes.append(
                Stake(simulation.teams[team], name, *values, outcomes.prizes[prize].label)
            )
        if in_table and simulation.final_table and outcomes is simulation.stage_outcomes[0]:
            for name in fixture.home, fixture.away:
                team = simulation.sampler.team_indices[name]
                positions = (
                    counts[:, team, : simulation.final_table.sizes[team]]
                    / np.maximum(result_counts, 1)[:, None]
                )
                rows = zip(positions.round(4).tolist(), has_enough_runs, strict=True)
                sides.append(
                    SideStakes(name, [row if is_reliable else None for row, is_reliable in rows])
                )
    stakes.sort(key=lambda stake: -stake.bits)
    state = simulation.season.in_play.get(fixture.match)
    return MatchStakes(
        fixture.match,
        fixture.kickoff,
        fixture.home,
        fixture.away,
        score=state.goals if state else None,
        basis="prices" if simulation.sampler.is_priced(fixture) else "ratings",
        results=(result_counts / simulation.run_count).tolist(),
        bits=round(sum(stake.bits for stake in stakes), 4),
        stakes=stakes[:_MAX_STAKES],
        sides=sides,
    )


def _compute_mutual_information(win_counts: Floats, result_counts: Indices) -> Floats:
    """Return the mutual information of the result and each prize, in bits."""
    total = result_counts.sum()
    joint = np.array([win_counts, result_counts - win_counts]) / total
    independent = joint.sum(axis=-1, keepdims=True) * result_counts / total
    ratio = np.divide(joint, independent, out=np.ones_like(joint), where=joint > 0)
    bits: Floats = (joint * np.log2(ratio)).sum(axis=(0, -1))
    return bits
