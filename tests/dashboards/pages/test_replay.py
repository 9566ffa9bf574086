"""Every page and overlay on a replay of real matches."""

import json
from contextlib import ExitStack
from itertools import combinations
from pathlib import Path

import pytest
from playwright.sync_api import expect

from harness.samples import load_real_records
from harness.services import wait_until
from harness.stack import GatewayProcess
from pitchwire.studies.tactics import tactics
from pitchwire.wire import encode_lines
from tests.support.browser import (
    LAPTOP,
    LEAGUE_GRAPHICS,
    PHONE,
    SCREEN,
    TABLET,
    assert_no_overflow,
    locate_card,
    open_page,
    put_on_air,
    set_graphics_state,
    wait_until_loaded,
)

pytestmark = [pytest.mark.browser, pytest.mark.slow]

LEAGUE = "england-2017-18"
OPENING_MATCH = "2499719"
"""Arsenal 4-3 Leicester City."""
PAGES = {
    "matchday": "",
    "match": f"match/{LEAGUE}/{OPENING_MATCH}",
    "league": f"league/{LEAGUE}",
    "team": f"team/{LEAGUE}/Arsenal",
    "player": f"player/{LEAGUE}/Arsenal/G. Xhaka",
    "graphics": "graphics",
}


def list_live_matches(gateway):
    return [
        summary
        for summary in gateway.fetch_views("match/*/*/summary").values()
        if summary["status"] == "live"
    ]


def skip_to_round_five(gateway):
    """Pause the replay some minutes into round 5's three o'clock matches."""
    gateway.http.post("/api/replay", json={"match": "2499762"}).raise_for_status()
    wait_until(
        lambda: (
            sum(summary["periods"].get("1", 0) > 300 for summary in list_live_matches(gateway)) >= 5
        )
    )
    gateway.http.post("/api/replay", json={"paused": True}).raise_for_status()


@pytest.fixture(scope="module")
def gateway(data, tmp_path_factory):
    directory = tmp_path_factory.mktemp("replay")
    matches_path = directory / "matches.jsonl"
    catalogue_path = directory / "tactics.json"
    matches_path.write_bytes(encode_lines(load_real_records(70)))
    tactics(matches_path).catalogue.save(catalogue_path)
    with GatewayProcess(
        directory, "replay", matches_path, "--speed", 200, "--catalogue", catalogue_path
    ) as server:
        skip_to_round_five(server)
        put_on_air(server, LEAGUE, OPENING_MATCH)
        yield server


def open_named_page(chromium, gateway, name, query="", **options):
    return open_page(chromium, f"{gateway.url}/#/{PAGES[name]}{query}", **options)


@pytest.mark.parametrize("viewport", [LAPTOP, TABLET, PHONE], ids=["laptop", "tablet", "phone"])
def test_every_page_renders_without_overflow(chromium, gateway, viewport):
    with open_page(chromium, gateway.url, viewport) as page:
        for name, path in PAGES.items():
            page.goto(f"{gateway.url}/#/{path}")
            expect(page.locator("nav [aria-current]")).to_have_count(1)
            page.evaluate("new Promise(requestAnimationFrame)")
            wait_until_loaded(page)
            if name not in ("matchday", "graphics"):
                expect(page.locator(".empty")).to_have_count(0)
                assert page.locator(".card").count() == page.locator("button.icon").count()
            assert_no_overflow(page)
            text = page.locator("main").inner_text()
            assert not any(
                placeholder in text for placeholder in ("undefined", "NaN", "null", "[object")
            ), name


def test_matchday_ranks_live_matches_and_subscribes_only_to_them(chromium, gateway):
    with open_page(chromium, "about:blank") as page:
        sent_frames = []
        page.on(
            "websocket",
            lambda socket: socket.on("framesent", lambda text: sent_frames.append(text)),
        )
        page.goto(gateway.url)
        ranking = gateway.get("/api/view", channel=f"league/{LEAGUE}/watch")["matches"]
        home_names = page.locator(".tile .team:has(.home) .name")
        expect(home_names).to_have_text([match["home"] for match in ranking])
        page.get_by_role("button", name="Kick-off").click()
        expect(home_names).to_have_text(
            [match["home"] for match in sorted(ranking, key=lambda match: match["match"])]
        )
    channel_paths = [
        channel.split("/") for text in sent_frames for channel in json.loads(text)["channels"]
    ]
    subscribed_matches = {
        parts[2] for parts in channel_paths if parts[0] == "match" and parts[3] != "summary"
    }
    assert subscribed_matches == {match["match"] for match in ranking}


def test_as_of_slider_responds_to_keyboard_and_persists_in_url(chromium, gateway):
    with open_named_page(chromium, gateway, "match") as page:
        expect(page.locator(".score")).to_have_text("4–3")
        page.get_by_label("Look back").press("Home")
        expect(page.locator(".score")).to_have_text("0–0")
        for _ in range(10):
            page.keyboard.press("ArrowRight")
        expect(page.locator(".score")).to_have_text("1–1")
        assert page.url.endswith("at=1%3A600")
        page.reload()
        expect(page.locator(".centre .stage")).to_have_text("10:00")
        expect(locate_card(page, "Win probability").locator(".incident.goal")).to_have_count(2)
        page.get_by_role("button", name="Full time").click()
        expect(locate_card(page, "Win probability").locator(".incident.goal")).to_have_count(7)


def test_scorer_link_opens_as_of_page_with_consistent_cards(chromium, gateway):
    with open_named_page(chromium, gateway, "match") as page:
        page.get_by_role("link", name="A. Ramsey 83").click()
        expect(page.locator(".score")).to_have_text("3–3")
        percentages = (
            locate_card(page, "In numbers").locator(".chances").first.locator("b").all_inner_texts()
        )
        assert sum(int(percentage.rstrip("%")) for percentage in percentages) == 100
        expect(locate_card(page, "Win probability").locator("figcaption b")).to_have_text(
            percentages
        )
        expect(locate_card(page, "Shots").locator(".scored")).to_have_count(6)
        expect(locate_card(page, "Shots")).to_contain_text("Model's xG")
        expect(page.locator(".phases button").first).to_contain_text("83′Goal")  # noqa: RUF001
        expect(locate_card(page, "Phase at this moment")).to_contain_text("Goal by A. Ramsey")
        # The count includes added time.
        expect(locate_card(page, "Momentum").locator(".bar")).to_have_count(83 + 3)


def read_column(table, heading):
    column_number = table.locator("th").all_text_contents().index(heading) + 1
    return table.locator(f"td:nth-child({column_number})").all_text_contents()


def open_report(page, link_text):
    with page.expect_popup() as popup:
        page.get_by_role("link", name=link_text, exact=True).click()
    return popup.value.locator("body")


def test_statistics_pass_network_and_debrief_use_as_of_time(chromium, gateway):
    with open_named_page(chromium, gateway, "match", "?sort=goals") as page:
        network = locate_card(page, "Arsenal: pass network")
        players = locate_card(page, "Arsenal: players")
        substitutions = locate_card(page, "Momentum").locator(".substitution")
        expect(substitutions).to_have_count(6)
        expect(network).to_contain_text("Giroud")
        assert read_column(players, "G")[:5] == ["1", "1", "1", "1", "0"]
        expect(open_report(page, "Half-time brief")).to_contain_text("2–2")
        page.get_by_role("link", name="J. Vardy 56").click()
        expect(substitutions).to_have_count(0)
        expect(network.locator(".node")).to_have_count(11)
        expect(network).not_to_contain_text("Giroud")
        assert sorted(read_column(players, "G")) == ["0"] * 9 + ["1"] * 2
        shot_counts = [
            locate_card(page, "Shots").locator(f".{side}").count() for side in ("home", "away")
        ]
        comparison_row = locate_card(page, "Side by side").locator(".stat-comparison").first
        expect(comparison_row).to_have_text("{}Shots{}".format(*shot_counts))
        expect(open_report(page, page.get_by_text("Debrief at").inner_text())).to_contain_text(
            "2–3"
        )


def test_team_page_filters_persist_in_url_and_restrict_matches(chromium, gateway):
    with open_named_page(chromium, gateway, "team") as page:
        page.get_by_label("Venue").select_option("home")
        page.get_by_label("Before").fill("2017-08-20")
        page.reload()
        expect(locate_card(page, "Matches").locator(".result")).to_have_text(["4–3"])
        opening_match_view = gateway.get(
            "/api/view", channel=f"match/{LEAGUE}/{OPENING_MATCH}/numbers"
        )
        shots = [f"{opening_match_view[side]['totals']['shots']:.1f}" for side in ("home", "away")]
        expect(locate_card(page, "Numbers").locator("td")).to_contain_text(["Shots", *shots])
        assert len(read_column(locate_card(page, "Players"), "G")) == 14
        examples = locate_card(page, "Tactics so far").first.locator("li .name")
        expect(examples.first).to_be_visible()
        assert set(examples.all_inner_texts()) == {"v Leicester City"}
        expect(open_report(page, "Scouting report")).to_contain_text("Leicester City")
        page.get_by_role("button", name="Clear").click()
        expect(locate_card(page, "Matches")).to_contain_text("Stoke City")


def test_report_on_last_matches_links_each_move_to_its_phase(chromium, gateway):
    with open_named_page(chromium, gateway, "team") as page:
        page.get_by_label("How many").fill("4")
        page.get_by_label("How many").press("Enter")
        expect(page.get_by_role("status").filter(has_text="4 matches")).to_be_visible()
        name = locate_card(page, "Tactics so far").first.locator("figcaption b").first.inner_text()
        report = open_report(page, "Scouting report")
        expect(report).to_contain_text(f"(1) {name}:")
        link = report.get_by_role("link").first
        with report.page.expect_popup() as popup:
            link.click()
        card = popup.value.locator(".phase-card")
        expect(card).to_contain_text(name)
        expect(card).to_contain_text(link.inner_text().removeprefix("0"))


def test_selected_phase_is_rendered_with_its_tactic(chromium, gateway):
    phase_log = gateway.get("/api/view", channel=f"match/{LEAGUE}/{OPENING_MATCH}/phases")
    shot_rows = [
        row_index
        for row_index, outcome in enumerate(phase_log["outcome"])
        if outcome in ("shot", "goal")
    ][::-1]
    button_index, row = next(
        (button_index, row_index)
        for button_index, row_index in enumerate(shot_rows)
        if button_index and phase_log["tactic"][row_index]
    )
    with open_named_page(chromium, gateway, "match", "?phases=shots") as page:
        page.locator(".phases button").nth(button_index).click()
        phase_card = locate_card(page, f"Phase at {phase_log['minute'][row]}′")  # noqa: RUF001
        expect(phase_card).to_contain_text(f"{phase_log['actions'][row]} actions")
        expect(phase_card.locator(".tag")).to_contain_text("move")
        assert f"phase={phase_log['number'][row]}" in page.url


def test_league_page_downloads_table_shows_bands_and_rotates_map(chromium, gateway):
    with open_named_page(chromium, gateway, "league") as page:
        with page.expect_download() as download:
            page.get_by_label("Download Table as it stands").click()
        table = json.loads(Path(download.value.path()).read_text("utf-8"))
        assert table == gateway.get("/api/view", channel=f"league/{LEAGUE}/table")
        expect(page.locator(".band")).to_have_count(2)
        initial_path = page.locator(".scatter-plot .trajectory").get_attribute("d")
        page.locator(".scatter-plot").press("ArrowLeft")
        expect(page.locator(".scatter-plot .trajectory")).not_to_have_attribute("d", initial_path)


def test_team_and_player_pages_show_comparisons(chromium, gateway):
    with open_named_page(chromium, gateway, "team") as page:
        page.get_by_label("Compare with").select_option("Burnley")
        expect(locate_card(page, "Comparison")).to_contain_text("More from Burnley")
        page.get_by_role("button", name="Defence").click()
        expect(locate_card(page, "Comparison")).to_contain_text("More from Burnley's opponents")
        locate_card(page, "Players").get_by_role("link", name="G. Xhaka").first.click()
        expect(locate_card(page, "Comparison")).to_contain_text("More from G. Xhaka")
        expect(locate_card(page, "Per 90 minutes")).to_contain_text("midfielders")


def test_overlays_are_transparent_disjoint_and_inside_safe_area(chromium, gateway):
    with open_page(chromium, f"{gateway.url}/overlay", SCREEN) as page:
        expect(page.locator(".graphic.in")).to_have_count(len(LEAGUE_GRAPHICS))
        for element in ("html", "body", ".stage"):
            expect(page.locator(element)).to_have_css("background-color", "rgba(0, 0, 0, 0)")
        boxes = [graphic.bounding_box() for graphic in page.locator(".graphic.in").all()]
        expect(page.locator(".score-bug")).to_have_text("FTARS43LEI")
        expect(page.locator(".phase-replay")).to_contain_text("The chance90+5")
    spans = [
        [(box[axis], box[axis] + box[size]) for axis, size in (("x", "width"), ("y", "height"))]
        for box in boxes
    ]
    assert all(x[0] >= 96 and x[1] <= 1824 and y[0] >= 54 and y[1] <= 1026.01 for x, y in spans)
    for first_spans, second_spans in combinations(spans, 2):
        assert any(
            first[1] <= second[0] or second[1] <= first[0]
            for first, second in zip(first_spans, second_spans, strict=True)
        )


def test_page_controls_replay_speed_and_skip(chromium, gateway):
    with open_named_page(chromium, gateway, "matchday") as page:
        page.get_by_role("button", name="15×").click()
        page.get_by_role("button", name="Play", exact=True).click()
        expect(page.get_by_role("button", name="Pause")).to_be_visible()
        assert gateway.get("/api/replay")["replay"]["speed"] == 15
        page.get_by_label("Skip to a round").press("ArrowDown")
        page.keyboard.press("ArrowDown")
        expect(page.get_by_role("alert")).to_contain_text("Round 6 (23 Sep")
        expect(page.get_by_role("alert")).to_contain_text("cannot be undone")
        assert 5 in gateway.get("/api/replay")["replay"]["rounds_ahead"]
        page.get_by_role("button", name="Skip", exact=True).click()
        expect(page.locator(".tile")).to_contain_text(["West Ham United"])
        page.get_by_label("Skip to Stoke City v Chelsea").click()
        expect(page.get_by_role("button", name="Skip", exact=True)).to_be_focused()
        page.keyboard.press("Enter")
        expect(page.locator(".tile", has_text="Stoke City")).to_be_visible()


@pytest.mark.slow
def test_pages_and_overlays_recover_after_gateway_restart(chromium, gateway):
    gateway.http.post("/api/replay", json={"round": 7, "paused": True}).raise_for_status()
    wait_until(lambda: not gateway.get("/api/replay")["replay"]["skipping"])
    with ExitStack() as stack:
        pages = {
            name: wait_until_loaded(
                stack.enter_context(open_named_page(chromium, gateway, name, outage=True))
            )
            for name in PAGES
        }
        urls = {name: f"{gateway.url}/overlay/{name}" for name in LEAGUE_GRAPHICS}
        overlays = {
            name: stack.enter_context(open_page(chromium, url, (640, 360), outage=True))
            for name, url in urls.items()
        }
        graphics = [page.locator(f".{name}.in") for name, page in overlays.items()]
        initial_texts = [graphic.text_content() for graphic in graphics]
        gateway.kill()
        for page in pages.values():
            expect(page.get_by_role("alert")).to_contain_text("out of reach")
        expect(pages["match"].locator(".score")).to_have_text("4–3")
        assert [graphic.text_content() for graphic in graphics[:-2]] == initial_texts[:-2]

        gateway.start()  # With a match on air, the replay resumes its position.
        wait_until(
            lambda: (
                list_live_matches(gateway) and not gateway.get("/api/replay")["replay"]["skipping"]
            )
        )
        gateway.http.post("/api/replay", json={"paused": True}).raise_for_status()
        assert 6 not in gateway.get("/api/replay")["replay"]["rounds_ahead"]
        for page in pages.values():
            expect(page.locator(".connection")).to_have_text("Connected")
            wait_until_loaded(page)
        expect(pages["matchday"].locator(".tile")).to_have_count(len(list_live_matches(gateway)))
        set_graphics_state(gateway, theme="light")
        for page in overlays.values():
            expect(page.locator(".stage.light")).to_have_count(1)
        for graphic, text in zip(graphics[:-2], initial_texts, strict=False):
            expect(graphic).to_have_text(text)
