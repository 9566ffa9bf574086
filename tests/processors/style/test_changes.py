import pytest

from harness.samples import MATCH_KEY_FIELDS
from pitchwire import testing
from pitchwire.engine import ProcessorRegistry
from pitchwire.processors.style.processor import Style
from pitchwire.records import Substitution
from tests.support.action_factories import make_action_fields, make_match_records

SUBSTITUTION = Substitution(
    **MATCH_KEY_FIELDS, id="s", period=1, seconds=1230, side="home", off="A", on="B"
)


def make_wing_passes(later_wing, interval=12, until=2400):
    """Return home passes on the right wing for twenty minutes, and then at y = `later_wing`."""
    times_and_ys = (
        (seconds, 8 if seconds < 1230 else later_wing) for seconds in range(0, until, interval)
    )
    return make_match_records(
        [
            make_action_fields(seconds, 40 + seconds % 30, y, 50 + seconds % 30, y)
            for seconds, y in times_and_ys
        ],
        until=until,
    )


def compute_style_changes(match_records):
    return testing.final_views(ProcessorRegistry([Style]), match_records)["match/league/m1/style"][
        "changes"
    ]


def test_style_change_is_reported_for_late_arriving_substitution():
    runner = testing.MemoryRunner(ProcessorRegistry([Style])).apply(make_wing_passes(60))
    assert runner.final()["match/league/m1/style"]["changes"] == []
    (change,) = runner.apply([SUBSTITUTION]).final()["match/league/m1/style"]["changes"]
    assert change["headline"] == "Reds played differently after B replaced A (21')"
    assert change["more"][0]["y"] > 34 > change["less"][0]["y"]


@pytest.mark.parametrize(
    "pass_arguments",
    [(8,), (60, 60), (60, 12, 1700)],
    ids=["same wing", "too few actions", "too soon"],
)
def test_style_change_is_not_reported_without_evidence(pass_arguments):
    assert compute_style_changes([SUBSTITUTION, *make_wing_passes(*pass_arguments)]) == []


@pytest.mark.parametrize(
    ("cause", "action"),
    [("goal", {"type": "shot"}), ("red_card", {"type": "foul", "result": "red_card"})],
)
def test_style_change_is_reported_after_opponent_goal_or_red_card(cause, action):
    incident = make_match_records([make_action_fields(1231, 95, 34, side="away", **action)])[1]
    (change,) = compute_style_changes(
        [*make_wing_passes(60)[:1], *make_wing_passes(60)[2:], incident]
    )
    assert (change["cause"], change["team"]) == (cause, "Reds")
