"""The projection of the four measures from a season simulation. This loads numba."""

from collections import Counter
from itertools import chain, repeat

import numpy as np

from pitchwire.analytics.forecast.random_sampling import NOT_PLAYED, compute_random_key
from pitchwire.analytics.forecast.simulation import SeasonSimulation
from pitchwire.analytics.league.curves import measure_runs
from pitchwire.analytics.league.measures import EntropyMethod
from pitchwire.arrays import Floats

PROJECTION_RUN_COUNT = 300
_QUANTILES = 0.5, 0.05, 0.95


def project_measures(
    simulation: SeasonSimulation, method: EntropyMethod, last_round: int, length: int
) -> Floats:
    """Return (median, 5%, 95%) × MEASURES × the rounds from after `last_round` to `length`."""
    team_indices = simulation.sampler.team_indices
    played = [match for match in simulation.season.matches if match.round and match.entry.goals]
    # An earlier tournament of the season may have had other teams.
    for match in played:
        for team in match.entry.fixture.home, match.entry.fixture.away:
            team_indices = (
                team_indices if team in team_indices else team_indices | {team: len(team_indices)}
            )
    teams = [
        (team_indices[match.entry.fixture.home], team_indices[match.entry.fixture.away])
        for match in played
    ]
    scores = np.array([match.entry.goals for match in played], np.int64).reshape(-1, 2, 1)
    pairs = np.concatenate(
        [
            np.array(teams, np.int64).reshape(-1, 2),
            *(simulation.sampler.to_team_indices(table.matches) for table in simulation.tables),
        ]
    )
    goals = np.concatenate(
        [
            scores.repeat(simulation.run_count, axis=2),
            *(np.maximum(table.goals, 0) for table in simulation.tables),
        ]
    )
    rounds = np.array([match.round for match in played] + _assign_rounds(simulation, length))
    steps = np.clip(rounds, last_round + 1, length) - last_round - 1
    values = measure_runs(pairs, goals, steps, len(team_indices), length - last_round, method)
    bands: Floats = np.quantile(values, _QUANTILES, axis=0).transpose(0, 2, 1)
    return bands


def _assign_rounds(simulation: SeasonSimulation, length: int) -> list[int]:
    """Return each remaining match's round. Unlisted ones fill vacancies, first legs first."""
    match_counts = Counter(match.round for match in simulation.season.matches)
    matches_per_round = len(simulation.table_teams) // 2
    vacancies = [
        *chain.from_iterable(
            repeat(number, matches_per_round - match_counts[number])
            for number in range(1, length + 1)
        ),
        length,
    ]
    matches = [
        (table_index, match, goals)
        for table_index, table in enumerate(simulation.tables)
        for match, goals in zip(table.matches, table.goals, strict=True)
    ]
    rounds = [match.listed.round if match.listed else 0 for _, match, _ in matches]
    unassigned = sorted(
        (stage, match.leg, compute_random_key(match.home, match.away), index)
        for index, (stage, match, _) in enumerate(matches)
        if not rounds[index]
    )
    filled = 0.0
    for *_, index in unassigned:
        rounds[index] = vacancies[min(int(filled), len(vacancies) - 1)]
        filled += float((matches[index][2][0] != NOT_PLAYED).mean())
    return rounds
