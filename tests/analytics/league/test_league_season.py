from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import astuple

from harness import samples
from pitchwire.analytics.league.league_season import LeagueSeason
from pitchwire.analytics.league.measures import EntropyMethod
from pitchwire.football.competition.definition import CompetitionFacts
from pitchwire.football.competition.league_match import LeagueMatch
from pitchwire.records import Competition
from tests.support.leagues import compute_reference_measures

FACTS = CompetitionFacts(Competition(competition="c", tiebreak="head_to_head"))


@st.composite
def generate_league_match(draw):
    home, away = draw(st.permutations("ABCDE"))[:2]
    progress = draw(st.sampled_from(["finished", "finished", "live", "scheduled", "void"]))
    goals = draw(st.tuples(st.integers(0, 4), st.integers(0, 4)))
    match, round_number, week = (draw(st.integers(0, maximum)) for maximum in (14, 6, 6))
    fixture = samples.make_fixture(
        match=f"m{match}",
        kickoff=samples.KICKOFF + timedelta(weeks=week),
        home=home,
        away=away,
        round=round_number or None,
        stage=draw(st.sampled_from([None, None, None, "Championship round", "Final"])),
    )
    return LeagueMatch(fixture, progress, goals if progress in ("live", "finished") else None)


def recompute_measures(counted_matches, last_round, method):
    goals = np.zeros((5, 5))
    for round_number in range(1, last_round + 1):
        for entry, _, match_round in counted_matches:
            if match_round == round_number and entry.goals:
                i = "ABCDE".index(entry.fixture.home)
                j = "ABCDE".index(entry.fixture.away)
                goals[i, j] += entry.goals[0]
                goals[(j, i) if method.cells == "scorer" else (i, j)] += entry.goals[1]
        yield compute_reference_measures(goals, method.alpha)


@settings(max_examples=100)
@given(
    st.lists(
        st.tuples(generate_league_match(), st.sampled_from([True, True, True, False])),
        min_size=8,
        max_size=40,
    ),
    st.builds(EntropyMethod, st.floats(0, 0.95), st.sampled_from(["scorer", "fixture"])),
)
def test_incremental_season_equals_recomputation_in_any_order(steps, method):
    season = LeagueSeason(method)
    current_entries = {}
    season.facts = FACTS
    for entry, is_upsert in steps:
        if is_upsert:
            season.add_match(entry)
            current_entries[entry.fixture.match] = entry
        else:
            season.remove_match(entry.fixture.match)
            current_entries.pop(entry.fixture.match, None)
        rows = season.build_rounds()
        season.build_table()
    for row, expected in zip(
        rows, recompute_measures(list(season.entries), len(rows), method), strict=True
    ):
        actual = np.array(astuple(row)[1:5], float)
        assert actual == pytest.approx(expected, rel=1e-9, abs=1e-9, nan_ok=True)
    rebuilt = LeagueSeason(method)
    rebuilt.facts = FACTS
    for entry in sorted(current_entries.values(), key=lambda entry: entry.fixture.match):
        rebuilt.add_match(entry)
    assert rebuilt.build_rounds() == rows
    assert rebuilt.build_table() == season.build_table()
    assert rebuilt.list_warnings() == season.list_warnings()
    assert np.array_equal(rebuilt.compute_finished_states(), season.compute_finished_states())
