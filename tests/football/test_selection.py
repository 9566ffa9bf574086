from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.samples import KICKOFF, make_action, make_fixture, make_goal, make_result
from pitchwire.errors import PitchwireError
from pitchwire.football.selection import Selection
from pitchwire.state.ledger import load_match

FIXTURES = [
    make_fixture(
        match=str(day), kickoff=KICKOFF + timedelta(day), home=home, away=away, neutral=day == 3
    )
    for day, (home, away) in enumerate(["AB", "CA", "BC", "AC", "AB"])
]


@pytest.mark.parametrize(
    ("options", "expected_match_ids"),
    [
        ({}, "0134"),
        ({"before": date(2024, 8, 20)}, "01"),
        ({"since": "2024-08-20"}, "34"),
        ({"venue": "home"}, "04"),
        ({"opponent": "C"}, "13"),
        ({"last": 2, "before": "2024-08-21"}, "13"),
        ({"last": 1, "venue": "away"}, "1"),
    ],
)
def test_selection_filters_matches_per_team(options, expected_match_ids):
    sides_by_fixture = Selection(**options).select_sides(reversed(FIXTURES))
    match_ids = [
        selected_fixture.match
        for selected_fixture, sides in sides_by_fixture.items()
        if "A" in ((selected_fixture.home, selected_fixture.away)[side] for side in sides)
    ]
    assert "".join(match_ids) == expected_match_ids


@pytest.mark.parametrize(
    "options",
    [
        {"before": "14/01/2018"},
        {"last": 0},
        {"venue": "neutral"},
        {"state": "winning"},
        {"since": "2018-01-02", "before": "2018-01-02"},
    ],
)
def test_selection_error_names_invalid_option(options):
    with pytest.raises(PitchwireError, match=f"`{next(iter(options))}"):
        Selection(**options)


@given(st.lists(st.sampled_from(["home", "away", None]), min_size=1, max_size=12))
def test_game_states_partition_actions_by_preceding_score(scorers):
    actions = [
        make_goal(60 * index, side=side) if side else make_action(60 * index)
        for index, side in enumerate(scorers, 1)
    ]
    match = load_match([make_fixture(), *actions, make_result(0, 0)])
    leads = [
        scorers[:index].count("away") - scorers[:index].count("home")
        for index in range(len(scorers))
    ]
    total_share = 0
    for state, sign in (("leading", 1), ("level", 0), ("trailing", -1)):
        intervals = Selection(state=state).find_intervals(match, 1)
        assert intervals.rows.tolist() == [(lead > 0) - (lead < 0) == sign for lead in leads]
        total_share += intervals.compute_overlap(0, len(scorers))
    assert total_share == pytest.approx(1)
