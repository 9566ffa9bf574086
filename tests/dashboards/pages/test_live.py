"""The pages on a gateway that receives records during each test."""

import time
import wave
from urllib.parse import quote

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from harness.samples import (
    load_real_matches,
    make_action,
    make_clock,
    make_deletion,
    make_fixture,
    make_goal,
    make_odds,
    make_result,
    replace_competition,
)
from harness.services import wait_until
from harness.stack import GatewayProcess
from pitchwire.producers.pool import Pool
from pitchwire.records import Action, Fixture, Suspension
from pitchwire.studies.clips import LEAD_IN, LEAD_OUT
from tests.support.browser import (
    LEAGUE_GRAPHICS,
    PHONE,
    SCREEN,
    assert_no_overflow,
    locate_card,
    open_page,
    post_branding,
    put_on_air,
    wait_until_loaded,
)
from tests.support.league_scenarios import build_third_team_fixture
from tests.support.plugins import install_plugin

pytestmark = pytest.mark.browser

MARKUP = '<img src=x onerror="document.title=1">/*%?#'
FORMULA = "=1+1"
SVG = b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="9"/></svg>'


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    with GatewayProcess(tmp_path_factory.mktemp("live"), "serve") as server:
        yield server


def post_records(gateway, competition, *records):
    assert gateway.post(replace_competition(records, competition))["rejected"] == []


def test_pages_show_empty_state_and_update_when_records_arrive(chromium, gateway):
    with open_page(chromium, f"{gateway.url}/#/matchday/new") as page:
        expect(page.locator(".empty")).to_have_text("There is no competition called new.")
        post_records(gateway, "new", make_fixture(simulated=True))
        expect(locate_card(page, "Fixtures and results")).to_contain_text("Hill")
        expect(page.locator("h1")).to_contain_text("Simulated")
        for path in ("match/new/m1", "league/new", "team/new/Hill"):
            page.goto(f"{gateway.url}/#/{path}")
            expect(wait_until_loaded(page).locator("main")).to_contain_text("Simulated")
        errors_by_path = {
            "match/new/m9": "no such match",
            "%zz": "no such page",
            "match": "no such match",
        }
        for path, expected_text in errors_by_path.items():
            page.goto(f"{gateway.url}/#/{path}")
            expect(page.locator("main")).to_contain_text(expected_text)


def test_match_page_shows_plugin_card_and_reports_plugin_failure(chromium, tmp_path):
    poison_action = make_action(80, player="Gremlin")
    failure_metric = 'failing{competition="c",processor="Goals"} 1'
    with GatewayProcess(tmp_path, "serve", env=install_plugin(tmp_path)) as gateway:
        post_records(gateway, "c", make_fixture(), make_action(1), make_goal(70, player=MARKUP))
        with open_page(chromium, f"{gateway.url}/#/match/c/m1") as page:
            count_card = locate_card(page, "Goal count")
            expect(count_card.get_by_role("row").first).to_have_text("Goals1")
            expect(count_card).to_contain_text(MARKUP)
            expect(count_card).to_contain_text("How many <b>goals</b> there have been.")
            post_records(gateway, "c", poison_action)
            expect(page.get_by_role("alert")).to_contain_text("Goals is failing")
            assert failure_metric in gateway.http.get("/metrics").text
            post_records(gateway, "c", make_deletion(poison_action))
            expect(page.get_by_role("alert")).to_be_empty()
            assert failure_metric not in gateway.http.get("/metrics").text
            page.goto(f"{gateway.url}/#/match/c/m1?at=1:30")
            expect(count_card.get_by_role("row").first).to_have_text("Goals0")


@pytest.mark.kafka
@pytest.mark.slow
def test_gateway_reports_fingerprint_mismatch_with_worker(chromium, stack):
    worker = stack.start_worker("--alpha", "0.25")
    gateway = stack.start_gateway()
    with open_page(chromium, gateway.url) as page:
        expect(page.get_by_role("alert")).to_contain_text("this gateway has the fingerprint")
        assert "pitchwire_fingerprint_mismatches 1" in gateway.http.get("/metrics").text
        wait_until(lambda: "this gateway has the fingerprint" in gateway.read_output())
        worker.stop()
        stack.start_worker()
        stack.wait_for_workers(1)
        expect(page.get_by_role("alert")).to_be_empty()


def test_probability_chart_marks_market_suspension_and_correction(chromium, gateway):
    quotes = [
        make_odds(minutes, stage="inplay", home=2 + minutes / 10) for minutes in (0.5, 1.5, 3.5)
    ]
    suspension = Suspension(competition="", match="m1", bookmaker="A", at=make_odds(2.5).at)
    post_records(
        gateway,
        "var",
        make_fixture(),
        make_odds(),
        *quotes,
        suspension,
        make_goal(70),
        make_clock(250),
    )
    with open_page(chromium, f"{gateway.url}/#/match/var/m1") as page:
        chart = locate_card(page, "Win probability")
        expect(page.locator(".score")).to_have_text("1–0")
        expect(chart.locator(".line.market")).to_have_count(3)
        expect(chart.locator(".suspension")).to_have_count(1)
        post_records(gateway, "var", make_deletion(make_goal(70)))
        expect(page.locator(".score")).to_have_text("0–0")
        expect(chart.locator(".incident")).to_have_class("incident correction")
        expect(page.locator(".metadata")).to_contain_text("Goal for Hill (2′) withdrawn")  # noqa: RUF001


def test_match_page_marks_inactive_feed_as_stale(chromium, gateway):
    post_records(gateway, "inactive", make_fixture(), make_clock(70))

    def mock_later_server_time(route):
        route.fulfill(json={"now": time.time() + 185, "replay": None})

    with open_page(chromium, f"{gateway.url}/#/match/inactive/m1") as page:
        expect(page.locator(".metadata")).to_contain_text("Feed")
        page.route("**/api/replay", mock_later_server_time)
        expect(page.locator(".metadata")).to_contain_text("Stale: 3 min")


def test_pages_and_overlay_label_own_goal(chromium, gateway):
    own_goal = make_action(
        64, side="away", type="bad_touch", result="owngoal", x=3.0, player="L. Dunk"
    )
    post_records(gateway, "own", make_fixture(), make_action(58), own_goal)
    put_on_air(gateway, "own", "m1")
    with open_page(chromium, f"{gateway.url}/#/match/own/m1") as page:
        expect(locate_card(page, "Live phase")).to_contain_text("Own goal by L. Dunk")
        expect(page.locator(".phases")).to_contain_text("Own goal")
        page.goto(f"{gateway.url}/#/graphics")
        expect(page.get_by_label("Phase to replay")).to_contain_text("Own goal by L. Dunk, Hill")
        page.goto(f"{gateway.url}/overlay")
        expect(page.locator(".phase-replay")).to_contain_text("Own goal2")


def test_match_page_charts_real_betfair_market(chromium, gateway, data):
    post_records(gateway, "betfair", *Pool(data / "betfair/football-basic-sample.bz2").records())
    with open_page(chromium, f"{gateway.url}/#/match/betfair/28202626", PHONE) as page:
        chart = locate_card(page, "Win probability")
        for expected_text in "Middlesbrough", "Man City", "Market", "Minutes since kick-off":
            expect(chart).to_contain_text(expected_text)
        expect(chart.locator(".suspension")).to_have_count(4)
        assert chart.locator(".line.home").last.get_attribute("d").count("L") > 90
        expect(locate_card(page, "Odds entropy").locator(".line")).to_have_count(1)
        assert_no_overflow(wait_until_loaded(page))


def test_dashboard_keeps_write_token_out_of_urls_and_local_storage(chromium, tmp_path):
    read_token = "the-read-token-here"
    write_token = "the-write-token-here"
    with GatewayProcess(
        tmp_path, "serve", "--read-token", read_token, "--write-token", write_token
    ) as gateway:
        assert gateway.http.get("/api/access").status_code == 401
        with open_page(chromium, f"{gateway.url}/?token={write_token}#/graphics") as page:
            wait_until_loaded(page).reload()
            page.get_by_label("Take in Score bug").click()
            expect(page.get_by_label("Take out Score bug")).to_be_visible()
            assert page.url == f"{gateway.url}/#/graphics"
            assert write_token not in page.content() + page.evaluate("JSON.stringify(localStorage)")
            expect(page.locator(".page-head")).to_contain_text(f"/overlay?token={read_token}")
            for name in "JSON", "CSV":
                url = page.get_by_role("link", name=name).first.get_attribute("href")
                gateway.http.get(url).raise_for_status()
            gateway.http.headers["authorization"] = f"Bearer {write_token}"
            post_records(
                gateway,
                "c",
                make_fixture(),
                make_fixture(match="m0"),
                make_result(1, 0, match="m0"),
            )
            page.goto(f"{gateway.url}/#/match/c/m1")
            scout_url = f"{gateway.url}/api/report/scout?competition=c&team=Vale&versus=Hill"
            expect(page.get_by_text("Scout Vale")).to_have_attribute(
                "href", f"{scout_url}&token={read_token}"
            )
            page.evaluate("sessionStorage.clear()")  # As in a new tab.
            page.reload()
            expect(wait_until_loaded(page).locator(".connection")).to_have_text("Connected")


@pytest.fixture
def media_file(tmp_path):
    """150 seconds of silent audio, which seeks and plays as a video does."""
    path = tmp_path / "match.wav"
    with wave.open(str(path), "wb") as wave_file:
        wave_file.setparams((1, 1, 8000, 0, "NONE", ""))
        wave_file.writeframes(b"\x80" * 8000 * 150)
    return path


def test_scorer_link_plays_goal_phase(chromium, gateway, media_file):
    post_records(
        gateway,
        "scorer",
        make_fixture(),
        make_action(38),
        make_goal(40.04, player="Adams"),
        make_clock(130),
    )
    with open_page(chromium, f"{gateway.url}/#/match/scorer/m1") as page:
        video = page.locator("video")
        page.get_by_label("Open video").set_input_files(media_file)
        expect(video).to_have_js_property("duration", 150)
        page.get_by_role("button", name="Mark 1st half").click()
        page.locator(".hero").get_by_role("link", name="Adams").click()
        expect(locate_card(page, "Phase at this moment")).to_contain_text("Goal by Adams")
        page.wait_for_function("() => document.querySelector('video').played.length")
        assert video.evaluate("video => video.played.start(0)") == pytest.approx(38 - LEAD_IN)


def test_video_offset_persists_and_shot_plays_from_lead_in(chromium, gateway, tmp_path, media_file):
    post_records(
        gateway,
        "video",
        make_fixture(),
        make_action(38),
        make_goal(40),
        make_action(70, side="away"),
        make_clock(130),
    )
    invalid_video = tmp_path / "notes.mp4"
    invalid_video.write_text("Not a video")
    with open_page(chromium, f"{gateway.url}/#/match/video/m1") as page:
        methods = set()
        video = page.locator("video")
        page.on("request", lambda request: methods.add(request.method))
        page.get_by_label("Open video").set_input_files(invalid_video)
        expect(page.get_by_role("alert")).to_contain_text("cannot play notes.mp4")
        page.get_by_label("Open video").set_input_files(media_file)
        expect(video).to_have_js_property("duration", 150)
        video.evaluate("video => video.currentTime = 65.5")
        page.get_by_role("button", name="Mark 1st half").click()
        page.reload()
        page.get_by_label("Open video").set_input_files(media_file)
        expect(locate_card(page, "Video")).to_contain_text("--offset 1=1:05.5")
        expect(video).to_have_js_property("duration", 150)
        locate_card(page, "Shots").locator(".scored").click()
        expect(locate_card(page, "Phase at 1′")).to_contain_text("Goal")  # noqa: RUF001
        page.wait_for_function("() => document.querySelector('video').played.length")
        assert video.evaluate("v => v.played.start(0)") == pytest.approx(65.5 + 38 - LEAD_IN)
        video.evaluate("(video, at) => video.currentTime = at", 65.5 + 40 + LEAD_OUT - 0.2)
        expect(video).to_have_js_property("paused", True)
        expect(video).to_have_js_property("ended", False)
    assert methods == {"GET"}


def test_search_finds_teams_players_and_matches(chromium, gateway):
    records = make_action(5, player="M. Ødegaard"), make_clock(70), make_result(0, 0)
    post_records(gateway, "find", make_fixture(home="Málaga", away="Bodø/Glimt"), *records)
    wait_until(lambda: gateway.fetch_views("team/find/*/numbers"))
    assert gateway.get("/api/search", q=" */ ") == {"teams": [], "players": [], "matches": []}

    with open_page(chromium, f"{gateway.url}/#/matchday/find", PHONE) as page:
        search_box = page.get_by_label("Search")
        result_names = page.get_by_role("listbox").locator(".name")
        wait_until_loaded(page).keyboard.type("/MALA")
        expect(result_names).to_have_text(["Málaga", "Málaga 0–0 Bodø/Glimt"])
        assert_no_overflow(page)
        search_box.press("ArrowDown")
        search_box.press("Enter")
        expect(page.locator(".score")).to_have_text("0–0")
        search_box.fill("martin odeg")
        search_box.press("Enter")  # Without waiting for the list.
        expect(page.locator("h1")).to_have_text("M. Ødegaard")
        search_box.fill("bodo v malaga")
        expect(result_names).to_have_text(["Málaga 0–0 Bodø/Glimt"])
        search_box.fill("glimt")
        result_names.get_by_text("Bodø/Glimt", exact=True).click()
        expect(page.locator("h1")).to_have_text("Bodø/Glimt")
        search_box.fill(MARKUP)
        expect(page.get_by_role("search")).to_contain_text("Nothing has that name")


def test_search_rejects_query_over_length_limit(gateway):
    assert gateway.http.get("/api/search", params={"q": "a" * 101}).status_code == 400


def test_page_resumes_without_snapshot_after_websocket_closes(chromium, gateway):
    post_records(gateway, "drop", make_fixture(), make_clock(70))
    with open_page(chromium, "about:blank") as page:
        received = []
        page.add_init_script("WebSocket = class extends WebSocket { s = (window.socket = this) }")
        page.on(
            "websocket",
            lambda socket: socket.on("framereceived", lambda text: received.append(text)),
        )
        page.goto(f"{gateway.url}/#/match/drop/m1")
        wait_until_loaded(page).evaluate("socket.close()")
        received.clear()
        post_records(gateway, "drop", make_goal(80))
        expect(page.locator(".score")).to_have_text("1–0")
    assert any('"resumed":true' in text for text in received)
    assert not any('"snapshot"' in text for text in received)


def test_pages_and_overlays_escape_markup_in_names(chromium, gateway, data):
    def inject_markup(record):
        if isinstance(record, Fixture):
            return replace(record, home=MARKUP, away=FORMULA)
        return replace(record, player=MARKUP) if isinstance(record, Action) else record

    records = [inject_markup(record) for record in load_real_matches(1)[0]]
    post_records(gateway, MARKUP, *records, build_third_team_fixture(home=MARKUP))
    match = records[0].match
    encoded_name = quote(MARKUP, safe="")
    put_on_air(gateway, MARKUP, match)
    post_branding(gateway, MARKUP, short="<img src=x>").raise_for_status()
    path_templates = [
        "matchday/{0}",
        "match/{0}/{1}",
        "league/{0}",
        "team/{0}/{0}",
        "player/{0}/{0}/{0}",
    ]
    for path in [*path_templates, "graphics"]:
        with open_page(chromium, f"{gateway.url}/#/{path.format(encoded_name, match)}") as page:
            expect(wait_until_loaded(page).locator("main")).to_contain_text(MARKUP)
            expect(page.locator("main img")).to_have_count(0)
    with open_page(chromium, f"{gateway.url}/overlay", SCREEN) as page:
        for graphic in LEAGUE_GRAPHICS:
            expect(page.locator(f".{graphic}.in")).to_contain_text("<img src=x")
        expect(page.locator(".table")).to_contain_text(FORMULA)
        expect(page.locator("img")).to_have_count(0)


def test_console_controls_graphics_branding_delay_and_freeze(chromium, gateway):
    long_name = "Borussia Mönchengladbach 1900"
    post_records(
        gateway, "desk", make_fixture(), make_odds(), make_action(5), make_clock(2710, added=3)
    )
    put_on_air(gateway, "desk", "none", shown=[])
    with open_page(chromium, f"{gateway.url}/#/graphics?competition=desk") as page:
        preview_frame, on_air_frame = (
            page.frame_locator(f"[title='{name}']") for name in ("Preview", "On air")
        )
        page.get_by_label("Match to preview").select_option("m1")
        page.get_by_label("Take the match").click()
        expect(preview_frame.locator(".score-bug.in .added")).to_have_text("+3")
        expect(on_air_frame.locator(".graphic.in")).to_have_count(0)
        page.get_by_label("Take in Score bug").click()
        page.get_by_label("Take in Win probability").click()
        expect(on_air_frame.locator(".graphic.in")).to_have_count(2)
        expect(on_air_frame.locator(".clock")).not_to_have_text(
            on_air_frame.locator(".clock").inner_text()
        )

        page.get_by_label("Name of Hill", exact=True).fill(long_name)
        page.keyboard.press("Enter")
        name = on_air_frame.locator(".names .home")
        expect(name).to_have_text(long_name)
        assert name.evaluate("(text) => text.scrollWidth <= text.clientWidth")
        crest = {"name": "crest.svg", "mimeType": "image/svg+xml", "buffer": SVG}
        page.get_by_label("Crest of Hill").set_input_files(crest)
        expect(on_air_frame.locator(".score-bug .crest")).to_be_visible()
        page.get_by_label("Colour of Vale").fill("#112233")
        expect(on_air_frame.locator(".away .kit")).to_have_css(
            "background-color", "rgb(17, 34, 51)"
        )
        page.get_by_role("button", name="Light").click()
        expect(on_air_frame.locator(".stage.light")).to_have_count(1)

        page.get_by_label("Delay in seconds").fill("1")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Freeze").click()
        expect(locate_card(page, "On air").locator(".tag")).to_have_text(["Frozen", "1 s delay"])
        page.get_by_role("button", name="All out").click()
        expect(on_air_frame.locator(".score-bug")).to_be_hidden()


def test_reloaded_overlay_respects_delay(chromium, gateway):
    post_records(gateway, "late", make_fixture(), make_odds(), make_clock(70))
    put_on_air(gateway, "late", "m1", delay=3)
    with open_page(chromium, f"{gateway.url}/overlay", SCREEN) as page:
        expect(page.locator(".goals")).to_have_text("00")
        sent_at = time.time()
        post_records(gateway, "late", make_goal(80))
        page.reload()
        expect(page.locator(".goals")).to_have_text("10")
        assert time.time() - sent_at >= 3
