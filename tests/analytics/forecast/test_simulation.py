"""Each simulation run is ranked as the standings would rank it, under any rules."""

from datetime import timedelta
from typing import get_args
from unittest.mock import patch

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from pitchwire.analytics.forecast.random_sampling import NOT_PLAYED
from pitchwire.analytics.forecast.sampler import MatchSampler
from pitchwire.analytics.forecast.season_state import RemainingStages, SeasonSnapshot
from pitchwire.analytics.forecast.simulation import simulate_season
from pitchwire.analytics.pricing.model import InPlayModel
from pitchwire.analytics.pricing.ratings import RatingEstimator
from pitchwire.analytics.stepwise import run_to_completion
from pitchwire.football.competition.definition import CompetitionFacts
from pitchwire.football.competition.league_match import CountedMatch, LeagueMatch
from pitchwire.football.competition.standings import Standings
from pitchwire.records import Competition, Deduction, Fixture
from pitchwire.stages import Carry, Criterion, Group, Stage
from tests.support.leagues import FIRST_KICKOFF, make_round_robin

RUN_COUNT = 25
criteria = st.lists(st.sampled_from(get_args(Criterion)), min_size=1, max_size=6).map(tuple)
carries = st.sampled_from(get_args(Carry))


@st.composite
def generate_season(draw):
    """Generate a league, with or without a split, or two groups. Low scores make teams tie."""
    kind = draw(st.sampled_from(["league", "split", "groups"]))
    legs = draw(st.integers(1, 3))
    teams = draw(st.integers(4, 6))
    rules = {"legs": legs, "win": draw(st.integers(1, 3)), "tiebreaks": draw(criteria)}
    stages = [Stage(name="First", kind="groups" if kind == "groups" else "league", **rules)]
    if kind == "split":
        top = Group(name="Top", size=2, carry=draw(st.none() | carries), legs=2)
        groups = (top, Group(name="Rest", size=teams - 2))[: draw(st.integers(1, 2))]
        stages += [
            Stage(
                name="Split",
                kind="split",
                legs=1,
                groups=groups,
                carry=draw(carries),
                tiebreaks=draw(criteria),
            )
        ]
    fixtures = [record for record in make_round_robin(teams, legs) if type(record) is Fixture]
    if kind == "groups":
        fixtures = [
            replace(
                match_fixture,
                match=group_name + match_fixture.match,
                home=group_name + match_fixture.home,
                away=group_name + match_fixture.away,
                group=group_name,
            )
            for match_fixture in fixtures
            for group_name in "BA"
        ]
    # Two rounds include every team, even if one has a bye.
    listed_count = draw(
        st.integers(sum(match_fixture.round <= 2 for match_fixture in fixtures), len(fixtures))
    )
    played_count = draw(st.integers(0, listed_count))
    rng = draw(st.randoms(use_true_random=True))
    matches = []
    for index, fixture in enumerate(fixtures[:listed_count]):
        entry = LeagueMatch(replace(fixture, neutral=rng.random() < 0.1))
        if index < played_count:
            score, cards = ((rng.randrange(2), rng.randrange(2)) for _ in range(2))
            entry = LeagueMatch(entry.fixture, "finished", score, cards)
        matches.append(CountedMatch(entry, stages[0], fixture.round))
    deduction = Deduction(
        competition="c",
        team=fixtures[0].home,
        points=draw(st.integers(0, 3)),
        on=FIRST_KICKOFF.date(),
    )
    facts = CompetitionFacts(Competition(competition="c", stages=tuple(stages)), (deduction,))
    return SeasonSnapshot.from_matches(facts, matches, [], {})


def simulate(season, run_count):
    stages = RemainingStages.from_season(season)
    estimator = RatingEstimator(InPlayModel.load())
    return run_to_completion(simulate_season(season, stages, estimator, run_count))


def simulate_without_lots(season):
    """Simulate `season` without random tiebreaks, so that tied teams are in name order."""
    with patch.object(MatchSampler, "sample_lots", lambda *_: np.zeros(RUN_COUNT, np.float32)):
        return simulate(season, RUN_COUNT)


def compute_official_table(simulation, run_index):
    standings = Standings()
    for counted_match in simulation.season.matches:
        if counted_match.entry.goals:
            standings.apply_delta(counted_match, 1)
    for stage_number, table in enumerate(simulation.tables, 1):
        for number, (match, goals) in enumerate(zip(table.matches, table.goals, strict=True)):
            if goals[0, run_index] != NOT_PLAYED:
                fixture = Fixture(
                    competition="c",
                    match=f"{stage_number}-{number}",
                    kickoff=FIRST_KICKOFF + timedelta(weeks=100 * stage_number),
                    home=match.home,
                    away=match.away,
                    neutral=match.neutral,
                    group=table.groups[simulation.teams.index(match.home)],
                )
                entry = LeagueMatch(fixture, "finished", tuple(goals[:, run_index].tolist()))
                standings.apply_delta(CountedMatch(entry, table.source.stage, 0), 1)
    return standings.compute_rows(simulation.season.facts.deductions)


@settings(max_examples=120)
@given(generate_season())
def test_simulated_ranks_equal_official_table(season):
    simulation = simulate_without_lots(season)
    final_table = simulation.final_table
    first_stage = season.facts.rules.stages[0]
    for run_index in range(RUN_COUNT):
        rows = sorted(compute_official_table(simulation, run_index), key=lambda row: row.team)
        assert [row.position - 1 for row in rows] == final_table.positions[:, run_index].tolist()
        assert [row.points for row in rows] == final_table.points[:, run_index].tolist()
    match_counts = simulation.tables[0].tally.played
    assert (match_counts == first_stage.legs * (simulation.tables[0].sizes[0] - 1)).all()


@given(generate_season())
def test_simulated_ranks_stay_within_possible_bounds(season):
    simulation = simulate(season, 500)
    for table in simulation.tables:
        best, worst = table.position_bounds.T
        assert (best <= table.positions.min(axis=1)).all()
        assert (worst >= table.positions.max(axis=1)).all()
