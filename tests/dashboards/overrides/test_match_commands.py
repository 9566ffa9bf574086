"""Duplicate requests, accepting a feed's score, early results, and a manual match's lifecycle."""

import time
import uuid
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from harness.samples import (
    MATCH_KEY_FIELDS,
    make_clock,
    make_fixture,
    make_goal,
    make_reported_goal,
    make_result,
    make_running_score,
    replace_competition,
)
from harness.services import wait_until
from harness.stack import GatewayProcess
from pitchwire.dashboards.overrides.accept import AcceptFeedScore
from pitchwire.dashboards.overrides.clock_commands import EndMatch, SetClock, StartClock
from pitchwire.dashboards.overrides.feed_timeouts import INACTIVITY_TIMEOUT, create_timeout
from pitchwire.dashboards.overrides.idempotency import LoggedRequest, RequestIdentity, is_duplicate
from pitchwire.dashboards.overrides.incident_commands import AddCard, AddGoal, RemoveIncident
from pitchwire.dashboards.overrides.journal import Undo
from pitchwire.dashboards.overrides.match_state import MatchAddress
from pitchwire.revisions import generate_revision
from tests.support.browser import put_on_air
from tests.support.scores import InProcessConsole, list_passes


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    with GatewayProcess(tmp_path_factory.mktemp("commands"), "serve") as server:
        yield server


def post_command(gateway, name, key=None, **fields):
    headers = {"Idempotency-Key": key or uuid.uuid4().hex}
    return gateway.http.post(f"/api/desk/{name}", json=fields, headers=headers)


def start_match(gateway, competition):
    """Create a match, put it on air and start it at 1-0."""
    post_command(gateway, "match", competition=competition, match="m1", home="Hill", away="Vale")
    put_on_air(gateway, competition, "m1")
    post_command(gateway, "clock/start")
    assert post_command(gateway, "goal", side="home").json()["score"] == [1, 0]


def test_request_with_used_key_is_applied_once_even_after_other_commands(gateway):
    start_match(gateway, "retry")
    first_response = post_command(gateway, "clock/next", key="next").json()
    post_command(gateway, "goal", side="away")
    retry_response = post_command(gateway, "clock/next", key="next").json()
    assert first_response["duplicate"] is False
    assert retry_response["duplicate"] is True
    assert retry_response["clock"]["period"] == 2
    assert post_command(gateway, "goal", key="next", side="home").status_code == 422


@pytest.mark.parametrize(
    ("identity", "seconds_later", "expected"),
    [
        (RequestIdentity("goal"), 0.4, True),
        (RequestIdentity("goal"), 1.5, False),
        (RequestIdentity("card"), 0.4, False),
        (RequestIdentity("goal", "new key"), 0.4, False),
        (RequestIdentity("goal", is_repeatable=True), 0.4, False),
    ],
)
def test_request_without_key_is_duplicate_only_within_window(identity, seconds_later, expected):
    assert is_duplicate(identity, [LoggedRequest("goal", None, 0)], seconds_later) == expected


def test_new_match_reuses_spelling_of_competition_and_teams(gateway):
    post_command(gateway, "match", competition="Sunday League ", home="Hill", away="Vale")
    post_command(gateway, "match", competition="sunday  league", home=" vale", away="Dale")
    overview = gateway.get("/api/view", channel="competition/Sunday League")
    assert (overview["teams"], overview["matches"]) == (["Dale", "Hill", "Vale"], {"scheduled": 2})


def test_removed_match_leaves_air_and_is_created_again_without_score(gateway):
    start_match(gateway, "recreated")
    post_command(gateway, "lift", word="fixture")
    assert gateway.get("/api/graphics")["on_air"] is None
    fields = {"competition": "recreated", "match": "m1", "home": "Hill", "away": "Vale"}
    state = post_command(gateway, "match", **fields).json()
    assert (state["score"], state["clock"]["period"], state["undo"]) == ([0, 0], 0, None)


def test_undo_restores_removed_match_with_its_score(gateway):
    start_match(gateway, "undone")
    post_command(gateway, "lift", word="fixture")
    assert post_command(gateway, "undo", competition="undone", match="m1").json()["score"] == [1, 0]


def test_move_is_idempotent_and_keeps_score(gateway):
    start_match(gateway, "source")
    for _ in range(2):
        state = post_command(gateway, "edit", competition="source", match="m1", to="target").json()
        assert (state["competition"], state["score"]) == ("target", [1, 0])
    assert not gateway.fetch_views("match/source/**")


def test_feed_match_can_be_renamed_but_not_moved(gateway):
    gateway.post([make_fixture(competition="feed", home_id="1")])
    address = {"competition": "feed", "match": "m1"}
    assert post_command(gateway, "edit", to="other", **address).status_code == 409
    assert post_command(gateway, "edit", home="Vale", **address).status_code == 400
    post_command(gateway, "edit", home="H", **address)
    assert gateway.get("/api/view", channel="match/feed/m1/summary")["home"] == "H"


@pytest.mark.parametrize(
    ("override", "expected"),
    [
        (make_result(0, 2), [0, 2]),
        (make_running_score(200, 0, 2), [0, 2]),
        (make_goal(100, deleted=True), [0, 1]),
        (make_reported_goal(2000), [2, 1]),
        (make_reported_goal(100), [1, 1]),
        (make_reported_goal(2000, side="away"), [1, 1]),
    ],
)
def test_posted_override_corrects_stored_result_until_it_is_revised(gateway, override, expected):
    address = {"competition": uuid.uuid4().hex, "match": "m1"}
    gateway.post(
        replace_competition(
            [make_fixture(), make_goal(100), make_result(1, 1)], address["competition"]
        )
    )
    gateway.post([replace(override, by_hand=True, **address)])
    assert gateway.get("/api/desk", **address)["score"] == expected
    gateway.post([make_result(3, 3, revision=1, **address)])
    assert gateway.get("/api/desk", **address)["score"] == [3, 3]


def test_accept_revokes_score_overrides_and_keeps_cards():
    console = InProcessConsole(make_goal(100), make_running_score(3, 1, 0))
    console.execute(RemoveIncident(side="home"), AddGoal("away"), AddCard("away", "red"))
    match = console.execute(AcceptFeedScore())
    assert [incident.kind for incident in match.score.incidents] == ["goal", "red_card"]
    assert console.execute(Undo()).goals == [0, 1]


def test_accept_takes_score_of_overruled_source():
    console = InProcessConsole(
        *list_passes(0, 20), make_goal(1201, side="away"), make_running_score(11, 2, 0)
    )
    assert console.execute().goals == [0, 1]
    assert console.execute(AcceptFeedScore("running_score")).goals == [2, 0]
    assert console.execute(AcceptFeedScore("actions")).goals == [0, 1]


def test_early_result_waits_for_operator_and_keeps_later_goals():
    console = InProcessConsole()
    console.execute(StartClock(), SetClock(1800))
    console.write_records(make_result(0, 0))
    match = console.execute(AddGoal("home"), SetClock(2800, 2))
    assert (match.status, match.goals) == ("live", [1, 0])
    match = console.execute(EndMatch())
    assert (match.status, match.goals) == ("finished", [1, 0])


def test_accept_of_early_result_ends_match():
    console = InProcessConsole()
    console.execute(StartClock(), AddGoal("away"))
    console.write_records(make_result(2, 0))
    match = console.execute(AcceptFeedScore("result"))
    assert (match.status, match.goals) == ("finished", [2, 0])


def test_resume_discards_result_until_feed_revises_it():
    console = InProcessConsole(make_clock(2700, period=2), make_result(0, 0))
    assert console.execute(StartClock()).status == "live"
    console.write_records(make_result(1, 0, revision=1))
    assert (console.execute().status, console.execute().goals) == ("finished", [1, 0])


def test_ticker_keeps_early_result_deferred_in_added_time(gateway):
    set_at = datetime.now(UTC) - timedelta(minutes=16)
    clock_record = make_clock(1800, period=2, at=set_at, by_hand=True, revision=generate_revision())
    gateway.post(replace_competition([make_fixture(), clock_record, make_result(0, 0)], "early"))
    wait_until(lambda: gateway.get("/api/view", channel="match/early/m1/live")["seconds"] >= 2760)
    assert gateway.get("/api/view", channel="match/early/m1/live")["status"] == "live"


def test_timeout_closes_inactive_match_until_operator_resumes(monkeypatch):
    console = InProcessConsole(make_goal(100))
    expiry = time.time() + INACTIVITY_TIMEOUT
    assert create_timeout(console.store, MatchAddress(**MATCH_KEY_FIELDS), expiry - 60) is None
    console.write_records(create_timeout(console.store, MatchAddress(**MATCH_KEY_FIELDS), expiry))
    assert console.execute().status == "closed"
    monkeypatch.setattr(time, "time", lambda: expiry + 60)
    assert console.execute(SetClock(600), StartClock()).status == "live"
