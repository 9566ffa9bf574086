"""The effect of each console command on a match, using only a store."""

import asyncio
import time
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from harness.samples import (
    KICKOFF,
    MATCH_KEY_FIELDS,
    make_action,
    make_card,
    make_clock,
    make_goal,
    make_odds,
    make_reported_goal,
    make_result,
    make_running_score,
)
from pitchwire.dashboards.gateway.ticker import advance_to_minute
from pitchwire.dashboards.overrides.active_overrides import RevokeOverrides, list_overrides
from pitchwire.dashboards.overrides.clock_commands import (
    EndMatch,
    EndPeriod,
    NudgeClock,
    SetAddedTime,
    SetClock,
    StartClock,
    StartNextPeriod,
    StopClock,
)
from pitchwire.dashboards.overrides.command_errors import CommandConflictError
from pitchwire.dashboards.overrides.incident_commands import AddCard, AddGoal, RemoveIncident
from pitchwire.dashboards.overrides.journal import Undo
from pitchwire.dashboards.overrides.match_state import MatchAddress
from pitchwire.errors import PitchwireError
from pitchwire.records import Lineup, SquadMember
from tests.support.scores import InProcessConsole

OVERRIDE_FIELDS = {"by_hand": True, "revision": 1}
FEEDS = {
    "actions": [
        make_action(5),
        make_goal(100),
        make_goal(200, side="away"),
        make_goal(300),
        make_card(310),
        make_action(400),
    ],
    "goals": [
        make_reported_goal(100),
        make_reported_goal(None),
        make_card(50),
        make_running_score(9, 2, 0),
    ],
    "scores": [make_running_score(3, 1, 0), make_running_score(9, 2, 1)],
    "finished": [
        make_goal(100),
        make_goal(200),
        make_clock(2800, period=2, ended=True),
        make_result(2, 0),
    ],
    "result": [make_result(2, 1)],
    "manual result": [make_goal(100), make_result(2, 1, **OVERRIDE_FIELDS)],
    "result with fewer goals": [
        make_goal(100),
        make_goal(200),
        make_goal(300, side="away"),
        make_result(1, 0),
    ],
    "awarded": [make_result(3, 0, status="awarded")],
    "manual score": [make_running_score(3, 1, 0), make_running_score(5, 1, 2, **OVERRIDE_FIELDS)],
    "delayed scores": [make_goal(100), make_running_score(40, 0, 0), make_running_score(41, 1, 1)],
    "early result": [
        make_goal(100),
        make_clock(200, stopped=True, **OVERRIDE_FIELDS),
        make_result(0, 1),
    ],
    "clock only": [make_clock(60, stopped=True, **OVERRIDE_FIELDS)],
}


class CommandHarness(InProcessConsole):
    def try_execute(self, command):
        """Execute `command`, and return False if it raises `CommandConflictError`."""
        try:
            return bool(self.execute(command))
        except CommandConflictError:
            return False

    def get_overrides(self):
        return {replace(override, revision=0) for override in self.load_state().active_overrides}


_SIDES = st.sampled_from(["home", "away"])
_SCORING_COMMANDS = st.one_of(
    st.builds(AddGoal, _SIDES),
    st.builds(RemoveIncident, st.none(), _SIDES, st.sampled_from(["goal", "card"])),
    st.builds(AddCard, _SIDES, st.sampled_from(["yellow", "red"])),
)
_OTHER_COMMANDS = st.one_of(
    st.sampled_from(
        [
            StartClock(),
            StopClock(),
            EndPeriod(),
            StartNextPeriod(),
            EndMatch(),
            SetAddedTime(3),
            NudgeClock(-70),
        ]
    ),
    st.builds(SetClock, st.integers(0, 7200), st.integers(1, 5)),
    st.builds(
        RevokeOverrides, st.sampled_from(["all", "goal", "action", "clock", "score", "result"])
    ),
)


@pytest.mark.parametrize("feed", FEEDS)
@settings(max_examples=15)
@given(st.lists(_SCORING_COMMANDS, max_size=8))
def test_scoring_command_changes_score_by_one_goal_for_any_feed(feed, commands):
    console = CommandHarness(*FEEDS[feed])
    expected = dict(zip(("home", "away"), console.execute().goals, strict=True))
    for command in commands:
        goal_change = (
            1
            if type(command) is AddGoal
            else -(type(command) is RemoveIncident and command.kind == "goal")
        )
        if not console.try_execute(command):
            assert (type(command), goal_change * expected[command.side]) == (RemoveIncident, 0)
        expected[command.side] = max(expected[command.side] + goal_change, 0)
        assert console.execute().goals == list(expected.values())


@settings(max_examples=40)
@given(st.sampled_from(list(FEEDS)), st.lists(_SCORING_COMMANDS | _OTHER_COMMANDS, max_size=8))
def test_undo_reverts_every_command_in_reverse_order(feed, commands):
    console = CommandHarness(*FEEDS[feed])
    history = []
    for command in commands:
        previous_overrides = console.get_overrides()
        previous_chunk_counts = console.store.list_matches("league")
        console.try_execute(command)
        assert len({override.id for override in list_overrides(console.load_state())}) == len(
            console.get_overrides()
        )
        if console.store.list_matches("league") != previous_chunk_counts:
            history.append(previous_overrides)
    for expected_overrides in reversed(history):
        console.execute(Undo())
        assert console.get_overrides() == expected_overrides
    with pytest.raises(CommandConflictError, match="no command to undo"):
        console.execute(Undo())


def test_goal_confirmed_by_feed_counts_once_and_one_command_removes_it():
    console = CommandHarness(make_goal(380), make_action(400))
    assert console.execute(AddGoal("home")).goals == [2, 0]
    console.write_records(make_goal(399))
    assert console.execute().goals == [2, 0]
    assert [
        incident.action.id for incident in console.execute(RemoveIncident("a399")).score.incidents
    ] == ["a380"]
    console.write_records(make_result(2, 0))
    assert console.execute().goals == [2, 0]
    assert console.execute(RemoveIncident("a399")).goals == [1, 0]
    assert console.execute(RevokeOverrides("all")).goals == [2, 0]


def test_removing_goal_excluded_by_result_keeps_score():
    match = CommandHarness(*FEEDS["result with fewer goals"]).execute(RemoveIncident("a200"))
    assert (match.goals, len(match.score.incidents)) == ([1, 0], 2)


def test_revoking_one_override_updates_score():
    console = CommandHarness(make_goal(100))
    assert console.execute(
        RemoveIncident(side="home"), AddGoal("away"), RevokeOverrides("goal")
    ).goals == [0, 0]
    assert console.execute(RevokeOverrides("action/a100")).goals == [1, 0]
    assert console.get_overrides() == set()


def test_command_resolves_player_in_lineup_by_name_or_number():
    squad_member = SquadMember(player="Ann", player_id="p1", number=9)
    console = CommandHarness(
        make_action(5), Lineup(**MATCH_KEY_FIELDS, side="home", starters=(squad_member,))
    )
    cards = AddCard("home", "yellow", "9"), AddCard("home", "yellow", " Ann ")
    incidents = console.execute(StopClock(), *cards, AddGoal("away", "9")).score.incidents
    assert [
        (incident.kind, incident.action.player, incident.action.player_id) for incident in incidents
    ] == [
        ("yellow_card", "Ann", "p1"),
        ("red_card", "Ann", "p1"),
        ("goal", "9", None),
    ]


def test_goal_is_timed_beyond_the_visible_clock_of_a_stalled_feed(monkeypatch):
    console = CommandHarness(make_action(100))
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 1000)
    console.write_records(make_odds(20, stage="inplay"))
    assert console.load_state().clock.seconds == 400
    assert console.execute(AddGoal("home")).score.counted_actions[0].seconds == pytest.approx(
        1100, abs=10
    )
    assert console.load_state(later=50).command_clock.seconds == pytest.approx(1150, abs=10)


def test_manual_goal_does_not_advance_estimated_clock(monkeypatch):
    console = CommandHarness(make_running_score(10, 0, 0))
    monkeypatch.setattr(time, "time", lambda: KICKOFF.timestamp() + 640)
    assert console.execute(AddGoal("home")).score.counted_actions[0].seconds == 640
    assert console.load_state().clock.seconds == 640


def test_clock_commands_reopen_period_and_override_false_result():
    console = CommandHarness(make_action(5), make_clock(2700, added=4), make_result(0, 0))

    def execute_commands(*commands):
        match = console.execute(*commands)
        return match.status, match.clock.period, match.clock.added_minutes

    assert execute_commands(StartClock()) == ("live", 1, 4)
    assert execute_commands(SetAddedTime(0)) == ("live", 1, 0)
    assert execute_commands(SetAddedTime(2), NudgeClock(5), EndPeriod()) == ("break", 1, 2)
    assert execute_commands(StartNextPeriod()) == ("live", 2, None)
    assert execute_commands(EndMatch()) == ("finished", 2, None)
    assert execute_commands(SetClock(600, 1)) == ("live", 1, 2)
    assert console.load_state(later=30).clock.seconds == 600
    assert execute_commands(RevokeOverrides("all"))[0] == "finished"


def test_shootout_goals_are_counted_separately():
    console = CommandHarness(make_goal(5))
    kicks = AddGoal("home"), AddGoal("home"), AddGoal("away"), RemoveIncident(side="home")
    match = console.execute(SetClock(0, 5), *kicks, EndMatch())
    assert (match.goals, match.shootout, match.status) == ([1, 0], [1, 1], "finished")


def test_command_that_fails_to_send_is_rolled_back():
    console = CommandHarness(make_action(5))
    console.execute(AddGoal("away"))
    console.error = PitchwireError("no broker")
    for command in AddGoal("home"), Undo():
        with pytest.raises(PitchwireError):
            console.execute(command)
    console.error = None
    assert console.execute(StopClock()).goals == [0, 1]
    assert console.execute(Undo(), Undo()).goals == [0, 0]


def test_command_interrupted_by_crash_is_sent_at_next_start():
    console = CommandHarness(make_action(5))
    console.error = asyncio.CancelledError()
    with pytest.raises(asyncio.CancelledError):
        console.execute(AddGoal("home"))
    console.error = None
    assert console.command_log.load_stored_state(MatchAddress(**MATCH_KEY_FIELDS))[2] == 1
    asyncio.run(console.command_log.send_unconfirmed())
    assert console.execute().goals == [1, 0]


@given(st.integers(0, 7_200_000), st.lists(st.integers(0, 9000), min_size=1, max_size=4))
def test_ticks_agree_when_some_are_missed_and_never_supersede_command(
    clock_milliseconds, tick_offsets
):
    set_at = datetime.now(UTC)
    initial_clock = ticked_clock = make_clock(
        clock_milliseconds / 1000, at=set_at, by_hand=True, revision=2**50
    )
    for offset in sorted(tick_offsets):
        ticked_clock = (
            advance_to_minute(ticked_clock, set_at.timestamp() + offset + 0.0005) or ticked_clock
        )
    assert ticked_clock == (
        advance_to_minute(initial_clock, set_at.timestamp() + max(tick_offsets) + 0.0005)
        or initial_clock
    )
    assert min(initial_clock.seconds + max(tick_offsets), 7200) - 60 < ticked_clock.seconds <= 7200
    console = CommandHarness(initial_clock)
    console.execute(StopClock())
    console.write_records(ticked_clock)
    assert not console.load_state().clock.running
