"""An open page recovers from corrections to the match and from gateway restarts."""

import time

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from harness.samples import (
    make_action,
    make_clock,
    make_deletion,
    make_fixture,
    make_goal,
    make_odds,
    make_result,
)
from harness.services import wait_until
from harness.stack import GatewayProcess
from pitchwire.wire import encode_lines
from tests.support.browser import locate_card, open_page

pytestmark = [pytest.mark.browser, pytest.mark.slow]

MINUTE_15_FRAGMENT = "#/match/league/m1?at=1:900"


@pytest.fixture(params=["embedded", pytest.param("redis", marks=pytest.mark.kafka)])
def gateway(request, tmp_path):
    if request.param == "redis":
        stack = request.getfixturevalue("stack")
        stack.start_worker()
        stack.wait_for_workers(1)
        yield stack.start_gateway()
    else:
        with GatewayProcess(tmp_path, "serve") as server:
            yield server


def assert_score_and_clock(page, score, clock_text):
    expect(page.locator(".score")).to_have_text(score)
    expect(page.locator(".centre .stage")).to_have_text(clock_text)
    expect(page.locator(".connection")).to_have_text("Connected")


def test_as_of_page_updates_after_new_records_corrections_and_restart(chromium, gateway):
    gateway.post([make_fixture(), make_odds(), make_action(5), make_clock(110)])
    with open_page(chromium, f"{gateway.url}/{MINUTE_15_FRAGMENT}", outage=True) as page:
        assert_score_and_clock(page, "0–0", "01:50")
        expect(page.locator(".slider")).to_contain_text("Waiting for 15:00")
        gateway.post(
            [make_goal(600), make_action(899, player="Early"), make_goal(1000), make_clock(1200)]
        )
        assert_score_and_clock(page, "1–0", "15:00")

        gateway.post([make_deletion(make_goal(600))])
        assert_score_and_clock(page, "0–0", "15:00")
        gateway.post([make_goal(700, side="away", result="fail")])  # Late, and no goal or card.
        expect(locate_card(page, "Shots").locator(".attempt")).to_have_count(1)
        gateway.post([replace(make_action(899, player="Renamed"), revision=1)])
        expect(locate_card(page, "Phase at this moment")).to_contain_text("Renamed")

        gateway.kill()
        expect(page.locator(".connection")).to_have_text("Disconnected")
        gateway.start().post([make_goal(800, side="away")])
        assert_score_and_clock(page, "0–1", "15:00")


def create_replay_gateway(directory):
    actions = [make_action(seconds) for seconds in range(5, 2700, 10)]
    path = directory / "match.jsonl"
    path.write_bytes(
        encode_lines([make_fixture(), make_odds(), *actions, make_goal(600), make_result(1, 0)])
    )
    return GatewayProcess(directory, "replay", path)


def post_replay_control(gateway, **control):
    return gateway.http.post("/api/replay", json=control).raise_for_status().json()["replay"]


@pytest.mark.slow
def test_restarted_replay_shows_notice_and_resumes_saved_position(chromium, tmp_path):
    with (
        create_replay_gateway(tmp_path) as gateway,
        open_page(chromium, f"{gateway.url}/{MINUTE_15_FRAGMENT}", outage=True) as page,
    ):
        post_replay_control(gateway, speed=200)
        assert_score_and_clock(page, "1–0", "15:00")
        paused_position = post_replay_control(gateway, paused=True)["position"]
        time.sleep(2.5)  # The position is saved once a second.
        for _ in range(2):  # The second restart must not lose it.
            gateway.kill()
            expect(page.locator(".connection")).to_have_text("Disconnected")
            gateway.start()
            expect(page.locator(".centre .stage")).to_contain_text("00:")
            expect(page.get_by_role("alert")).to_contain_text("This replay has started over")
        assert "restarting the replay" in gateway.read_output()
        post_replay_control(gateway, paused=True)
        page.get_by_role("button", name="Go back there").click()
        assert_score_and_clock(page, "1–0", "15:00")
        expect(page.get_by_role("alert")).to_be_empty()
        assert post_replay_control(gateway)["position"] == paused_position
        assert gateway.http.post("/api/replay", json={"resume": True}).status_code == 409


@pytest.mark.slow
def test_replay_pause_does_not_mark_match_stale(chromium, tmp_path):
    def mock_resume_after_pause(route):
        response = route.fetch().json()
        response["now"] += 180
        response["replay"]["playing_since"] += 180
        route.fulfill(json=response)

    with create_replay_gateway(tmp_path) as gateway:
        wait_until(
            lambda: [
                view for view in gateway.fetch_views("match/*/*/live").values() if view["actions"]
            ]
        )
        previous_playing_since = post_replay_control(gateway, paused=True, speed=0.01)[
            "playing_since"
        ]
        assert post_replay_control(gateway, paused=False)["playing_since"] > previous_playing_since
        with open_page(chromium, "about:blank") as page:
            page.route("**/api/replay", mock_resume_after_pause)
            page.goto(gateway.url)
            expect(page.get_by_role("button", name="Pause")).to_be_visible()
            expect(page.locator(".tile .age")).to_contain_text("Feed")
            page.unroute_all(behavior="wait")
