from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pitchwire.football.incident_diff import diff_incidents, is_different_player
from pitchwire.processors.summary.views import SummaryIncident


def build_incident(id, elapsed, player=None, **fields):
    defaults = {"kind": "goal", "side": "home", "own_goal": False, "penalty": False}
    defaults |= {"period": 1, "seconds": elapsed * 60, "minute": str(elapsed)}
    defaults |= {"player_id": None, "bench": False}
    return SummaryIncident(id=id, elapsed=elapsed, player=player, **defaults | fields)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (build_incident("a", 10, "Kane"), build_incident("a", 40, "Son")),
        (build_incident("a", 10), build_incident("b", 12, "Kane")),
        (build_incident("a", 10, "Kane"), build_incident("b", 17, "Harry Kane")),
        (build_incident("a", 10, by_hand=True), build_incident("b", 20, "Kane")),
        (build_incident("a", 10, by_hand=True), build_incident("b", 25, by_hand=True)),
        (build_incident("a", 50, timed=False), build_incident("b", 10, "Kane")),
    ],
)
def test_diff_incidents_reports_revision(old, new):
    diff = diff_incidents([old], [new])
    assert (diff.added, diff.withdrawn, diff.revised) == ([], [], [(old, new)])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (build_incident("a", 10), build_incident("b", 13)),
        (build_incident("a", 10, by_hand=True), build_incident("b", 21)),
        (build_incident("a", 10, "Kane", by_hand=True), build_incident("b", 10, "Son")),
        (build_incident("a", 10, "Kane", timed=False), build_incident("b", 10, "Son")),
        (build_incident("a", 10), build_incident("a", 10, side="away")),
        (build_incident("a", 10, kind="red_card"), build_incident("a", 10, kind="yellow_card")),
    ],
)
def test_diff_incidents_reports_withdrawal_and_addition(old, new):
    diff = diff_incidents([old], [new])
    assert (diff.added, diff.withdrawn, diff.revised) == ([new], [old], [])


def test_diff_incidents_maximizes_pair_count():
    previous = [build_incident("a", 10), build_incident("b", 12)]
    current = [build_incident("c", 12), build_incident("d", 14)]
    assert diff_incidents(previous, current).revised == list(zip(previous, current, strict=True))


def test_diff_incidents_pairs_renumbered_anonymous_goals():
    named_goal = build_incident("a", 10, "Kane")
    previous = [named_goal, build_incident("home goal 2", 30, timed=False)]
    current = [build_incident("home goal 1", 10, timed=False)]
    assert diff_incidents(previous, current).withdrawn == [named_goal]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (("H. Kane", "1"), ("Harry Kane", "other provider"), False),
        (("MÜLLER", None), ("Thomas Muller", None), False),
        (("Pepe", "1"), ("Kepler Ferreira", "1"), False),
        ((None, None), ("Kane", "1"), False),
        (("G. Neville", None), ("Phil Neville", None), True),
        (("Hill 1", None), ("Hill 11", None), True),
        (("?", None), ("Kane", None), True),
        ((None, "1"), (None, "2"), True),
    ],
)
def test_is_different_player_compares_names_and_ids(first, second, expected):
    incidents = [build_incident("a", 1, name, player_id=id) for name, id in (first, second)]
    assert is_different_player(*incidents) is is_different_player(*incidents[::-1]) is expected


INCIDENT_LISTS = st.lists(
    st.builds(
        build_incident,
        st.sampled_from("abcdef"),
        st.integers(0, 20),
        st.sampled_from([None, "Kane", "Son"]),
        side=st.sampled_from(["home", "away"]),
        timed=st.booleans(),
        by_hand=st.booleans(),
    ),
    max_size=6,
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(INCIDENT_LISTS, INCIDENT_LISTS)
def test_diff_incidents_applied_to_previous_gives_current(previous, current):
    diff = diff_incidents(previous, current)
    counts = Counter([*previous, *diff.added, *(new for _, new in diff.revised)])
    counts.subtract([*diff.withdrawn, *(old for old, _ in diff.revised)])
    assert counts == Counter(current)
    assert len(diff_incidents(current, previous).withdrawn) == len(diff.added)
    for old, new in diff.revised:
        assert old.id == new.id or {old.player, new.player} != {"Kane", "Son"}
