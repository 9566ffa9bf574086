"""The decision between a live match and a past one that is being loaded."""

import msgspec
import pytest

from harness.samples import KICKOFF, make_fixture, make_goal
from pitchwire.alerts.load_filter import DEBOUNCE_SECONDS, UnverifiedMatch
from pitchwire.client import Update
from pitchwire.engine import ProcessorRegistry
from pitchwire.processors.summary.processors import Scoreboard
from pitchwire.processors.summary.views import Summary
from pitchwire.testing import final_views

CHANNEL = "match/league/m1/summary"
DAY_SECONDS = 86_400


def make_update(goal_seconds, seconds_since_kickoff):
    """Return the update and summary of a match whose last record is a goal."""
    records = [make_fixture(), make_goal(goal_seconds)]
    view = final_views(ProcessorRegistry([Scoreboard]), records)[CHANNEL]
    stored_at = KICKOFF.timestamp() + seconds_since_kickoff
    update = Update("update", CHANNEL, "epoch", seq=1, at=stored_at, correction=False, data=view)
    return update, msgspec.convert(view, Summary, str_keys=True)


def create_match(goal_seconds, seconds_since_kickoff):
    update, summary = make_update(goal_seconds, seconds_since_kickoff)
    return UnverifiedMatch(update, summary, jumped_at=update.at, received_at=0)


@pytest.mark.parametrize(
    ("goal_seconds", "seconds_since_kickoff", "expected"),
    [(1500, 1560, True), (60, DAY_SECONDS, True), (1500, 7200, False), (1500, DAY_SECONDS, False)],
    ids=["live", "start of replay", "import of today's match", "import of past match"],
)
def test_is_due_excludes_past_match_time(goal_seconds, seconds_since_kickoff, expected):
    match = create_match(goal_seconds, seconds_since_kickoff)
    assert not match.is_due(DEBOUNCE_SECONDS - 1)
    assert match.is_due(600) == expected


def test_jump_in_past_match_is_verified_only_by_pace_of_play():
    match = create_match(60, DAY_SECONDS)
    assert not match.advance(*make_update(1500, DAY_SECONDS + 1), now=1)
    assert not match.is_due(60)
    assert match.advance(*make_update(1560, DAY_SECONDS + 61), now=61)
