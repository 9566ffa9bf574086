"""The operator console, driven in a browser."""

import re

import pytest
from playwright.sync_api import expect

from harness.samples import (
    make_action,
    make_clock,
    make_fixture,
    make_goal,
    make_odds,
    make_result,
    replace_competition,
)
from harness.stack import GatewayProcess
from tests.support.browser import (
    assert_no_overflow,
    locate_card,
    open_page,
    put_on_air,
    set_graphics_state,
    wait_until_loaded,
)

pytestmark = pytest.mark.browser

READ_TOKEN = "the-read-token-here"
WRITE_TOKEN = "the-write-token-here"
CONSOLE_VIEWPORT = (1280, 800)


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    token_flags = "--read-token", READ_TOKEN, "--write-token", WRITE_TOKEN
    with GatewayProcess(tmp_path_factory.mktemp("desk"), "serve", *token_flags) as server:
        server.http.headers["authorization"] = f"Bearer {WRITE_TOKEN}"
        yield server


def open_console(chromium, gateway, token=WRITE_TOKEN, **options):
    return open_page(
        chromium, f"{gateway.url}/?token={token}#/graphics", CONSOLE_VIEWPORT, **options
    )


def locate_button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def locate_in_score_bug(page, selector):
    return page.frame_locator("[title='On air']").locator(f".score-bug.in {selector}")


def submit_field(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def test_console_runs_manual_match_from_kickoff_to_full_time(chromium, gateway):
    set_graphics_state(gateway, on_air=None, shown=[])
    with open_console(chromium, gateway) as page:
        goals = locate_in_score_bug(page, ".goals")
        clock_display = locate_in_score_bug(page, ".clock")
        locate_button(page, "New match").click()
        page.get_by_label("Home team").fill("Hill <b>")
        page.get_by_label("Away team").fill("Vale/Dale")
        submit_field(page, "Its competition", "Sunday league")
        expect(locate_card(page, "Preview")).to_contain_text("Hill <b> v Vale/Dale")
        locate_button(page, "Take the match").click()
        locate_button(page, "Take in Score bug").click()
        locate_button(page, "Kick off").click()
        expect(clock_display).to_have_text(re.compile(r"00:(?!00)"))

        page.get_by_label("Player of Hill").fill("Ann")
        locate_button(page, "Goal for Hill <b>").dblclick()
        expect(goals).to_have_text("10")
        page.keyboard.press("a")
        expect(goals).to_have_text("11")
        page.keyboard.press("z")
        expect(goals).to_have_text("10")
        submit_field(page, "Time to set", "44:58")
        expect(clock_display).to_have_text(re.compile(r"45:"))
        submit_field(page, "Added minutes", "2")
        expect(locate_in_score_bug(page, ".added")).to_have_text("+2")
        locate_button(page, "Half-time").click()
        expect(clock_display).to_have_text("HT")

        locate_button(page, "Start 2nd half").dblclick(delay=150)
        next_period_button = locate_button(page, "Start extra time 1")
        assert next_period_button.evaluate("(button) => button.scrollWidth <= button.clientWidth")
        locate_button(page, "Stop").click()
        expect(locate_button(page, "Resume")).to_be_visible()
        submit_field(page, "Time to set", "89:50")
        expect(clock_display).to_have_text("89:50")
        locate_button(page, "10 s on").click()
        expect(clock_display).to_have_text("90:00")
        for key in "a", "h", "Shift+R":
            page.keyboard.press(key)
        expect(page.get_by_label("Take away: Red card, Vale/Dale")).to_be_visible()
        expect(goals).to_have_text("21")
        locate_button(page, "Full time").click()
        expect(clock_display).to_have_text("FT")
        assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
        assert_no_overflow(page)
    rows = gateway.get("/api/view", channel="league/Sunday league/table")["rows"]
    assert [(row["team"], row["points"], row["scored"]) for row in rows] == [
        ("Hill <b>", 3, 2),
        ("Vale/Dale", 0, 1),
    ]
    (summary,) = gateway.fetch_views("match/Sunday league/*/summary").values()
    assert summary["status"] == "finished"


def test_console_overrides_false_goal_and_wrong_clock_of_feed(chromium, gateway):
    def post_feed_records(*records):
        gateway.post(replace_competition(records, "wrong"))

    post_feed_records(
        make_fixture(), make_odds(), make_action(5), make_goal(600, player="Ann"), make_clock(2400)
    )
    put_on_air(gateway, "wrong", "m1", shown=["score-bug"])
    with open_console(chromium, gateway) as page:
        goals = locate_in_score_bug(page, ".goals")
        clock_display = locate_in_score_bug(page, ".clock")
        expect(goals).to_have_text("10")
        expect(clock_display).to_have_text(re.compile("40:"))
        page.get_by_label("Take away: Goal, Hill, Ann").click()
        submit_field(page, "Time to set", "12:00")
        expect(goals).to_have_text("00")
        expect(clock_display).to_have_text(re.compile("12:"))
        expect(page.get_by_label("Match clock")).to_have_text(re.compile("12:"))
        locate_button(page, "Goal for Vale").click()
        expect(goals).to_have_text("01")

        # The feed resends its goal and its clock, and reports the other goal late.
        late_goal = make_goal(715, side="away", player="Bea")
        post_feed_records(make_goal(600, player="Ann", revision=9), make_clock(2500), late_goal)
        expect(page.get_by_label("Take away: Goal, Vale, Bea")).to_be_visible()
        expect(goals).to_have_text("01")
        expect(clock_display).to_have_text(re.compile("1[23]:"))
        locate_button(page, "Follow the feed").click()
        expect(clock_display).to_have_text(re.compile("4[12]:"))
        expect(locate_card(page, "By hand")).to_contain_text("Taken away: goal for Hill, Ann, 11")
        locate_button(page, "Accept: Actions 1–1").click()
        expect(goals).to_have_text("11")
        expect(page.get_by_label("Sources")).to_have_text("No feed has another score.")

        post_feed_records(make_result(1, 1))
        expect(clock_display).to_have_text("FT")
        page.get_by_label("Take away: Goal, Hill, Ann").click()
        expect(goals).to_have_text("01")
        assert gateway.get("/api/view", channel="league/wrong/table")["rows"][0]["points"] == 3
        locate_button(page, "Lift all").click()
        expect(goals).to_have_text("11")


def test_console_moves_and_renames_match_on_air_and_clears_stale_error(chromium, gateway):
    fields = {"competition": "typo", "match": "m1", "home": "Hil", "away": "Vale"}
    gateway.http.post("/api/desk/match", json=fields).raise_for_status()
    put_on_air(gateway, "typo", "m1", shown=["score-bug"])
    with open_console(chromium, gateway, expected_status=409) as page:
        locate_button(page, "Goal for Hil").click()
        expect(page.get_by_role("alert")).to_contain_text("has not kicked off")
        locate_button(page, "Kick off").click()
        expect(page.get_by_text("has not kicked off")).to_have_count(0, timeout=2000)
        locate_button(page, "Goal for Hil").click()
        locate_button(page, "Edit").click()
        page.get_by_label("Rename home").fill("Mill")
        submit_field(page, "Move to", "Cup")
        expect(locate_card(page, "On air").locator("header")).to_contain_text("Mill v Vale")
        expect(locate_in_score_bug(page, ".goals")).to_have_text("10")
    assert gateway.get("/api/graphics")["on_air"] == {"competition": "Cup", "match": "m1"}
    assert not gateway.fetch_views("match/typo/**")


def test_console_previews_match_and_reverts_unsaved_edits(chromium, gateway):
    gateway.post(
        replace_competition(
            [make_fixture(), make_fixture(match="m2", home="Dale"), make_action(5)], "two"
        )
    )
    put_on_air(gateway, "two", "m1", shown=["score-bug", "bracket"], frozen=True)
    with open_console(chromium, gateway, outage=True) as page:
        expect(page.locator(".take .reason")).to_contain_text("knock-out")
        expect(page.get_by_label("Match to preview")).to_have_value("m1")
        page.get_by_label("Match to preview").press("ArrowDown")
        expect(page.frame_locator("[title=Preview]").locator(".score-bug")).to_contain_text("DAL")
        assert gateway.get("/api/graphics")["on_air"]["match"] == "m1"

        page.route(
            re.compile("/api/graphics"),
            lambda route: (
                route.abort("connectionreset")
                if route.request.method == "POST"
                else route.continue_()
            ),
        )
        for label, input_text, expected_value in (
            ("Delay in seconds", "9", "0"),
            ("Name of Dale", "Dell", ""),
        ):
            submit_field(page, label, input_text)
            expect(page.get_by_label(label, exact=True)).to_have_value(expected_value)
        expect(page.get_by_role("alert")).to_contain_text("Not saved")
        page.unroute_all()

        submit_field(page, "Short name of Dale", "DLE")
        page.keyboard.press("Escape")
        page.keyboard.press("m")
        expect(locate_in_score_bug(page, "")).to_contain_text("DLE")
        expect(locate_card(page, "On air").locator("header")).to_have_text("On airDale v Vale")
        for dialog_action, expected_short_name in ("dismiss", "DLE"), ("accept", ""):
            page.once(
                "dialog",
                lambda dialog, dialog_action=dialog_action: getattr(dialog, dialog_action)(),
            )
            locate_button(page, "Reset Dale").click()
            expect(page.locator(".saving")).to_have_count(0)
            expect(page.get_by_label("Short name of Dale")).to_have_value(expected_short_name)
            assert gateway.get("/api/graphics/team", team="Dale")["short"] == expected_short_name


def test_console_with_read_token_enables_only_preview(chromium, gateway):
    gateway.post(replace_competition([make_fixture(), make_goal(5)], "read-only"))
    put_on_air(gateway, "read-only", "m1")
    with open_console(chromium, gateway, READ_TOKEN) as page:
        expect(wait_until_loaded(page).locator(".page-head")).to_contain_text("only watch")
        expect(page.get_by_label("Match clock")).to_be_visible()
        expect(page.get_by_label("Crest of Vale")).to_be_disabled()
        enabled_labels = page.locator(
            ".card :is(button, input, select):enabled:visible"
        ).evaluate_all("(nodes) => nodes.map((node) => node.ariaLabel ?? node.textContent)")
        assert [
            label for label in enabled_labels if not re.search("[Pp]review|^Competition$", label)
        ] == []


def test_command_endpoint_rejects_read_token(gateway):
    response = gateway.http.post(
        "/api/desk/undo", headers={"authorization": f"Bearer {READ_TOKEN}"}
    )
    assert response.status_code == 401
