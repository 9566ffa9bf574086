"""The status page, and a cross-origin request with a token, in a real browser."""

import time

import pytest
from playwright.sync_api import expect

from harness.samples import make_action, make_clock, make_fixture, make_result
from harness.services import ManagedProcess, wait_until
from harness.stack import PITCHWIRE_COMMAND, GatewayProcess
from pitchwire.dashboards.gateway.status import _measure_age
from pitchwire.producers.listing import Listing
from pitchwire.producers.replay.playback import Replay
from tests.support.browser import (
    PHONE,
    assert_no_overflow,
    locate_card,
    open_page,
    wait_until_loaded,
)
from tests.support.providers import make_odds_game, serve_http

pytestmark = pytest.mark.browser
READ_TOKEN = "read-" + "r" * 16
WRITE_TOKEN = "write-" + "w" * 16


@pytest.mark.kafka
@pytest.mark.slow
def test_status_page_shows_workers_feeds_and_rejected_records(chromium, stack):
    gateway = stack.start_gateway()
    with open_page(chromium, f"{gateway.url}/#/status", PHONE) as page:
        expect(page.get_by_role("alert")).to_contain_text("no worker is running")
        stack.start_worker()
        stack.wait_for_workers(1)
        gateway.post([make_fixture(home="<b>Hill</b>"), make_action(1)])
        gateway.http.post("/api/records", json={"kind": "<img src=x>", "player": "x" * 200})
        expect(locate_card(page, "Workers")).to_contain_text("12")
        expect(locate_card(page, "Feeds")).to_contain_text("<b>Hill</b> v Vale")
        expect(locate_card(page, "Rejected records")).to_contain_text("Invalid value '<img src=x>'")
        expect(page.get_by_role("alert")).to_be_empty()
        assert_no_overflow(wait_until_loaded(page))
        check_source_error_is_shown(page, gateway, stack.directory, stack.kafka_flags)


def check_source_error_is_shown(page, gateway, directory, destination_flags):
    responses = [(200, [make_odds_game()], {})]
    with serve_http(lambda path, body: responses[-1]) as url:
        flags = "--api-url", url, "--interval", "0.2", "--idle", "0.2", "--state", directory
        command = [*PITCHWIRE_COMMAND, "feed", "odds-api", *flags, *destination_flags]
        with ManagedProcess(
            command, directory / "feed.log", env={"PITCHWIRE_API_KEY": "SECRET-KEY"}
        ):
            wait_until(lambda: gateway.fetch_views("match/*/g1/summary"))
            responses.append((503, {"error_code": "<b>SECRET-KEY", "message": "SECRET-KEY"}, {}))
            errors_card = locate_card(page, "Failing sources")
            expect(errors_card).to_contain_text("The Odds API soccer_epl", timeout=30_000)
            expect(errors_card).to_contain_text("/odds: HTTP 503 <b>***")
            assert "SECRET" not in gateway.http.get("/api/status").text
            assert_no_overflow(wait_until_loaded(page))
            responses.pop()
            expect(errors_card).to_have_count(0, timeout=30_000)


def test_status_page_shows_break_and_source_error_on_embedded_runner(chromium, tmp_path):
    with GatewayProcess(tmp_path, "serve") as gateway:
        gateway.post([make_fixture(), make_action(1), make_clock(2700, ended=True)])
        with open_page(chromium, f"{gateway.url}/#/status") as page:
            expect(locate_card(page, "Feeds")).to_contain_text("At a break")
            check_source_error_is_shown(page, gateway, tmp_path, ["--gateway", gateway.url])


@pytest.mark.parametrize(
    ("match_status", "elapsed", "replay_state", "expected_age"),
    [
        ("live", 900, None, 900),
        ("break", 900, None, None),
        ("break", 2000, None, 2000),
        ("live", 900, "paused", None),
        ("live", 900, "resumed", 0),
        ("break", 2000, "resumed", None),
    ],
)
def test_measure_age_excludes_pauses(match_status, elapsed, replay_state, expected_age):
    replay = None
    if replay_state:
        replay = Replay([Listing(make_fixture(), [make_result(1, 0)])], [], 1)
        replay.paused = True
        replay.paused = replay_state == "paused"
    age = _measure_age(match_status, time.time() - elapsed, replay)
    assert age == pytest.approx(expected_age, abs=60)


def test_gateway_accepts_bearer_token_from_another_origin(chromium, tmp_path):
    env = {"PITCHWIRE_READ_TOKEN": READ_TOKEN, "PITCHWIRE_WRITE_TOKEN": WRITE_TOKEN}
    fetch_status_script = """([url, token]) =>
        fetch(url, { headers: { Authorization: `Bearer ${token}` } }).then((r) => r.status)"""
    with GatewayProcess(tmp_path, "serve", env=env) as gateway:
        page = chromium.new_context(bypass_csp=True).new_page()
        page.goto(f"http://localhost:{gateway.port}/healthz")
        url = f"{gateway.url}/api/store"
        assert [
            page.evaluate(fetch_status_script, [url, token]) for token in (READ_TOKEN, "wrong")
        ] == [200, 401]
