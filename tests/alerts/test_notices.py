"""The notifications for a match, and the saved state that prevents their repetition."""

import pytest
from msgspec.structs import replace

from harness.samples import (
    make_action,
    make_fixture,
    make_goal,
    make_reported_goal,
    make_running_score,
)
from pitchwire.alerts import notices
from pitchwire.alerts.notifier_state import NotifiedMatch, NotifierState
from pitchwire.processors.settings import Settings
from pitchwire.processors.style.views import MatchStyle, StyleAlert, StylePoint
from pitchwire.processors.summary.processors import Scoreboard
from pitchwire.state.ledger import load_match


def build_summary(*records):
    return next(Scoreboard(Settings()).match_views(load_match([make_fixture(), *records])))


def collect_lines(match_state, *records, epoch=""):
    return notices.collect_incident_lines(match_state, build_summary(*records), epoch)


def test_revised_goal_is_not_notified_again():
    match_state = NotifiedMatch()
    assert len(collect_lines(match_state, make_goal(100))) == 1
    assert collect_lines(match_state, make_goal(103, player="Another")) == []


def test_goal_restored_in_new_epoch_is_notified_only_when_withdrawn():
    match_state = NotifiedMatch()
    revised_goal = make_goal(103, player="Another")
    collect_lines(match_state, make_goal(100), epoch="first")
    collect_lines(match_state, revised_goal, epoch="first")
    assert collect_lines(match_state, make_action(5), epoch="refilled") == []
    assert collect_lines(match_state, revised_goal, epoch="refilled") == []
    (line,) = collect_lines(match_state, make_action(5), epoch="refilled")
    assert line.startswith("Goal withdrawn: Hill, 2' (Another)")


@pytest.mark.parametrize(
    "feed_record", [make_goal(240), make_reported_goal(900), make_running_score(25, 1, 0)]
)
def test_manual_goal_is_not_notified_again_when_feed_confirms_it(feed_record):
    match_state = NotifiedMatch()
    manual_goal = make_reported_goal(600, id="desk", by_hand=True, revision=1)
    assert collect_lines(match_state, manual_goal) == [
        "Goal: Hill, 11' (entered by hand). Hill 1-0 Vale"
    ]
    assert collect_lines(match_state, manual_goal, feed_record) == []
    assert collect_lines(match_state, feed_record) == []


def test_untimed_goal_is_notified_once_without_minute():
    match_state = NotifiedMatch()
    score_record = make_running_score(50, 1, 0)
    assert collect_lines(match_state, score_record) == ["Goal: Hill. Hill 1-0 Vale"]
    assert collect_lines(match_state, score_record, make_reported_goal(600)) == []


def test_half_time_on_estimated_clock_is_marked_approximate():
    score_record = make_running_score(50, 1, 0)
    assert notices.format_half_time(build_summary(score_record)) == "About half-time: Hill 1-0 Vale"


def test_goal_replaced_by_another_players_goal_is_withdrawn_and_notified():
    match_state = NotifiedMatch()
    collect_lines(match_state, make_goal(100, player="Adams"))
    assert collect_lines(match_state, make_goal(130, player="Baker")) == [
        "Goal withdrawn: Hill, 2' (Adams). It is now Hill 1-0 Vale",
        "Goal: Hill, 3' (Baker). Hill 1-0 Vale",
    ]


def test_style_alert_is_notified_once_and_only_while_recent():
    def collect_notifications(current_minute, *minutes):
        alert = StyleAlert([], [], 0, 1, "", "home", "Hill", "recent", 99.9, "", "Unusual.")
        alerts = [replace(alert, elapsed=minute, minute=str(minute)) for minute in minutes]
        style = MatchStyle(
            "", None, None, None, None, alerts, [StylePoint(current_minute, 1, "", [], [])], []
        )
        return notices.collect_style_alerts(match_state, build_summary(make_action(5)), style)

    match_state = NotifiedMatch()
    assert collect_notifications(40, 12) == []
    assert collect_notifications(41, 12, 41) == ["Style alert, 41': Unusual. Hill 0-0 Vale"]
    assert collect_notifications(43, 12, 42) == []


def test_state_load_migrates_version_1_without_repeating_incidents(tmp_path):
    path = tmp_path / "state.json"
    path.write_text(
        """{"version":1,"owed":[[{"at":1.0,"text":"Pending"}]],"matches":{"match/league/m1":{
        "ended":null,"incidents":{"goal home first goal":{"kind":"goal","side":"home",
        "elapsed":1.67,"words":"Hill, 2' (Adams)","epoch":"e","timed":true,"by_hand":false}},
        "alerts":{},"briefed":true}}}"""
    )
    NotifierState.load(path).save(path)
    state = NotifierState.load(path)
    assert (state.version, state.owed[0][0].text) == (2, "Pending")
    match_state = state.matches["match/league/m1"]
    retimed = make_goal(900, id="first goal", player="Adams")
    assert collect_lines(match_state, retimed, epoch="e") == []
    assert collect_lines(match_state, make_action(5), epoch="e") == [
        "Goal withdrawn: Hill, 16' (Adams). It is now Hill 0-0 Vale"
    ]
