from math import isnan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.samples import make_action, make_fixture, make_goal, make_result
from pitchwire.analytics.style.action_types import KINDS
from pitchwire.analytics.style.atoms import extract_atoms
from pitchwire.records import ACTION_RESULTS, ACTION_TYPES, SIDES
from pitchwire.state.ledger import load_match

PASS_END_COORDINATES = {"x": 60.0, "y": 35.0}


def build_columns(*actions):
    return load_match([make_fixture(), *actions, make_result(0, 0)]).columns


def list_atom_kinds(*actions):
    return [list(KINDS)[kind] for kind in extract_atoms(build_columns(*actions))["kind"]]


@pytest.mark.parametrize(
    ("next_action", "expected"),
    [
        (make_action(2, **PASS_END_COORDINATES), ["receival", "pass"]),
        (make_action(2, x=70.0), ["receival", "dribble", "pass"]),
        (make_action(30, x=70.0), ["receival", "pass"]),
        (make_action(2, side="away"), ["interception", "pass"]),
        (make_action(2, side="away", type="clearance"), ["clearance"]),
        (make_action(20, side="away", type="throw_in"), ["out", "throw_in"]),
        (make_action(20, type="freekick_short"), ["freekick"]),
        (make_action(2, period=2, x=70.0), ["pass"]),
        (make_goal(2), ["receival", "dribble", "shot", "goal"]),
        (make_action(2, type="foul", result="red_card"), ["foul", "card"]),
        (make_action(2, type="non_action"), []),
        (make_goal(2, period=5), []),
    ],
)
def test_atoms_after_pass_depend_on_next_action(next_action, expected):
    assert list_atom_kinds(make_action(1), next_action) == ["pass", *expected]


def test_offside_pass_has_no_receival():
    assert list_atom_kinds(make_action(1, result="offside"), make_action(2)) == [
        "pass",
        "offside",
        "pass",
    ]


def test_failed_tackle_keeps_pass_receival():
    duel = make_action(2, side="away", type="tackle", result="fail")
    assert list_atom_kinds(make_action(1), duel, make_action(3, **PASS_END_COORDINATES)) == [
        "pass",
        "tackle",
        "receival",
        "pass",
    ]


def test_interception_uses_winning_side_and_its_coordinates():
    interception = extract_atoms(
        build_columns(make_action(1, player="A"), make_action(2, side="away", player="B"))
    )[1]
    assert interception.item()[1:3] == (1, 1)
    assert (interception["x"], interception["y"]) == (45, 33)


def test_only_moving_atom_has_direction():
    left = make_action(1, end_x=50.0, end_y=40.0)
    stationary = make_action(20, end_x=50.0, end_y=30.0)
    unknown = make_action(40, end_x=None, end_y=None)
    atoms = extract_atoms(build_columns(left, stationary, unknown))
    assert (atoms["cos"][0], atoms["sin"][0]) == (0, 1)
    assert all(map(isnan, atoms["cos"][1:]))


coordinates = st.none() | st.floats(0, 68)
fields = st.fixed_dictionaries(
    {
        "type": st.sampled_from(ACTION_TYPES),
        "result": st.sampled_from(ACTION_RESULTS),
        "side": st.sampled_from(SIDES),
        **dict.fromkeys(("x", "y", "end_x", "end_y"), coordinates),
    }
)


@given(st.lists(fields, min_size=1, max_size=30), st.integers(0, 30))
def test_atoms_of_split_range_equal_atoms_of_full_range(rows, split_index):
    match_columns = build_columns(*(make_action(second, **row) for second, row in enumerate(rows)))
    split_index = min(split_index, len(match_columns))
    halves = np.concatenate(
        [extract_atoms(match_columns, 0, split_index), extract_atoms(match_columns, split_index)]
    )
    assert halves.tobytes() == extract_atoms(match_columns).tobytes()
