"""Corrections, conflicting sources and missing results on the match and matchday pages."""

import json

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from harness.samples import (
    make_action,
    make_clock,
    make_deletion,
    make_fixture,
    make_goal,
    replace_competition,
)
from harness.stack import GatewayProcess
from tests.support.browser import PHONE, assert_no_overflow, locate_card, open_page

pytestmark = pytest.mark.browser

WITHDRAWAL_TEXT = "Goal for Hill (Adams, 2′) withdrawn"  # noqa: RUF001
OVERTURNED_GOAL = make_goal(70, player="Adams")


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    with GatewayProcess(tmp_path_factory.mktemp("score_changes"), "serve") as server:
        yield server


def post_batches(gateway, competition, *batches):
    for batch in batches:
        assert gateway.post(replace_competition(batch, competition))["rejected"] == []


def override_summaries(page, **fields):
    """Set `fields` in each summary that the page's websocket receives."""

    def rewrite_frame(text):
        message = json.loads(text)
        if message.get("channel", "").endswith("/summary") and message.get("data"):
            message["data"] |= fields
        return json.dumps(message)

    def connect_socket(socket):
        socket.connect_to_server().on_message(lambda text: socket.send(rewrite_frame(text)))

    page.route_web_socket("**/ws", connect_socket)


def test_match_page_keeps_withdrawal_after_scorer_changes(chromium, gateway):
    goals = [make_goal(seconds) for seconds in (200, 300, 400, 500)]
    revised_goals = [replace(record, revision=1, player="Baker") for record in goals]
    post_batches(
        gateway, "names", [make_fixture(), OVERTURNED_GOAL], [make_deletion(OVERTURNED_GOAL)]
    )
    post_batches(gateway, "names", goals, revised_goals)
    with open_page(chromium, f"{gateway.url}/#/match/names/m1") as page:
        tags = page.locator(".metadata .tag.warning")
        expect(tags).to_have_text([WITHDRAWAL_TEXT])
        post_batches(
            gateway, "names", [replace(record, revision=2, player="Cole") for record in goals]
        )
        expect(tags).to_contain_text([WITHDRAWAL_TEXT, *["corrected"] * 3])
        expect(tags).to_have_count(4)


def test_as_of_view_omits_later_corrections(chromium, gateway):
    first_batch = [make_fixture(), make_action(5), OVERTURNED_GOAL, make_action(200)]
    post_batches(gateway, "past", first_batch, [make_deletion(OVERTURNED_GOAL)], [make_clock(600)])
    with open_page(chromium, f"{gateway.url}/#/match/past/m1?at=1:300") as page:
        expect(page.locator(".centre .stage")).to_have_text("05:00")
        expect(page.locator(".metadata")).to_contain_text(WITHDRAWAL_TEXT)
        page.goto(f"{gateway.url}/#/match/past/m1?at=1:120")
        expect(page.locator(".centre .stage")).to_have_text("02:00")
        expect(page.locator(".metadata")).not_to_contain_text("withdrawn")
        expect(page.locator(".incident.correction")).to_have_count(0)


def test_tile_reports_overturned_goal_until_restored(chromium, gateway):
    post_batches(
        gateway, "tiles", [make_fixture(home="<b>Moor</b>"), make_action(5), OVERTURNED_GOAL]
    )
    with open_page(chromium, f"{gateway.url}/#/matchday/tiles", PHONE) as page:
        tile = page.locator(".tile", has_text="Moor")
        expect(tile.locator(".team b")).to_have_text(["1", "0"])
        post_batches(gateway, "tiles", [make_deletion(OVERTURNED_GOAL)])
        expect(tile).to_contain_text("Goal overturned: <b>Moor</b> · 2′")  # noqa: RUF001
        assert_no_overflow(page)
        post_batches(gateway, "tiles", [replace(OVERTURNED_GOAL, revision=2)])
        expect(tile).not_to_contain_text("overturned")
        tile.click()
        expect(page.locator(".metadata")).to_contain_text("withdrawn, then restored")


def test_match_page_lists_conflicting_sources(chromium, gateway):
    post_batches(gateway, "sources", [make_fixture(), make_goal(70)])
    sources = [{"source": "actions", "score": [1, 0]}, {"source": "running_score", "score": [2, 0]}]
    with open_page(chromium, "about:blank", PHONE) as page:
        override_summaries(page, sources=sources)
        page.goto(f"{gateway.url}/#/match/sources/m1")
        expect(page.locator(".score-note")).to_have_text(
            "Not every source has this score: 1–0 by the events, 2–0 by the running score."
        )
        assert_no_overflow(page)


def test_pages_mark_closed_match_score_as_no_result(chromium, gateway):
    post_batches(gateway, "closed", [make_fixture(), make_goal(70), make_clock(600)])
    with open_page(chromium, "about:blank", PHONE) as page:
        override_summaries(page, status="closed")
        page.goto(f"{gateway.url}/#/match/closed/m1")
        expect(page.locator(".centre > *")).to_have_text(["1–0", "No result"])
        expect(page.locator(".hero")).not_to_contain_text("Full time")
        expect(page).to_have_title("Hill 1–0 Vale (no result) · pitchwire")
        page.goto(f"{gateway.url}/#/matchday/closed")
        expect(locate_card(page, "Fixtures and results").locator("li")).to_contain_text(
            "1–0ValeNo result"
        )
        assert_no_overflow(page)
