"""At the season's end, the style views and pages match the output of the `style` command."""

import re
import time

import pytest
from playwright.sync_api import expect

from harness.services import wait_until
from harness.stack import GatewayProcess
from pitchwire.studies.style import style
from pitchwire.wire import encode_lines
from tests.support.browser import locate_card, open_page, wait_until_loaded
from tests.support.namesakes import make_namesake_records

pytestmark = [pytest.mark.browser, pytest.mark.slow]

LEAGUE = "england-2017-18"


@pytest.fixture(scope="module")
def styles(season):
    return style(season[:2])


@pytest.fixture(scope="module")
def gateway(season, tmp_path_factory):
    directory = tmp_path_factory.mktemp("styles")
    namesakes_path = directory / "namesakes.jsonl"
    namesakes_path.write_bytes(encode_lines(make_namesake_records()))
    with GatewayProcess(
        directory, "replay", *season[:2], namesakes_path, "--speed", "max"
    ) as server:

        def count_team_matches(competition):
            time.sleep(0.5)  # The views are large, and fetching them slows the replay.
            return sum(
                view["matches"]
                for view in server.fetch_views(f"team/{competition}/*/style").values()
            )

        wait_until(
            lambda: count_team_matches("league") == 4 and count_team_matches(LEAGUE) == 760, 300
        )
        yield server


@pytest.fixture(scope="module")
def team_views(gateway):
    return {view["team"]: view for view in gateway.fetch_views(f"team/{LEAGUE}/*/style").values()}


def assert_signature_matches(signature, table):
    rows = [row for row in table if abs(row["difference"]) >= 0.15]
    for entries, sign in (signature["more"], 1), (signature["less"], -1):
        expected = [row for row in rows if row["lean"] * sign > 0][:5]
        assert [(entry["name"], entry["count"], entry["usual"]) for entry in entries] == [
            (row["name"], round(row["count"], 4), round(row["usual"], 4)) for row in expected
        ]


def test_team_style_views_match_command_output(styles, team_views):
    for row in styles.teams():
        view = team_views[row["team"]]
        team = row["team"]
        assert view["matches"] == row["matches"]
        assert view["actions_per_match"] == pytest.approx(row["actions_per_match"], abs=0.505)
        assert view["signature"]["more"][0]["name"] == row["more"]
        assert_signature_matches(view["signature"], styles.team(team))
        assert_signature_matches(view["defence"]["signature"], styles.defence(team))
        for neighbour in view["nearest"]:
            comparison = styles.compare_teams(team, neighbour["team"])
            assert neighbour["distance"] == round(comparison.made_with["distance"], 4)


@pytest.mark.parametrize(
    ("team", "name"),
    [("Chelsea", "E. Hazard"), ("Arsenal", "A. Sánchez"), ("Manchester City", "Ederson")],
)
def test_player_style_views_match_command_output(styles, team_views, team, name):
    (view,) = [
        player_view for player_view in team_views[team]["players"] if player_view["player"] == name
    ]
    query = f"{name} {team}"
    total_count = sum(row["count"] for row in styles.player(query))
    assert view["actions_per_90"] == pytest.approx(total_count, abs=0.005)
    assert [
        (neighbour["player"], neighbour["team"], neighbour["score"])
        for neighbour in view["nearest"]
    ] == [
        (row["player"], row["team"], round(row["score"], 4))
        for row in styles.similar(query).rows[:3]
    ]


def test_style_difference_texts_are_distinct_and_match_counts(gateway):
    texts = []
    for view in gateway.fetch_views(f"match/{LEAGUE}/*/style").values():
        texts += [alert["text"].split(": ", 1)[1] for alert in view["alerts"]]
        for side in view["home"], view["away"]:
            parts = side["so_far"], side["recent"], side["forcing"], *side["players"]
            texts += [part["text"] for part in parts if part["text"]]
    assert len(texts) > 100
    for text in texts:
        differences = re.findall(r"(more|fewer) (.+?) \((\d+), usually (under )?([\d.]+)", text)
        assert len({name for _, name, *_ in differences}) == text.count(";") + 1, text
        for direction, _, count, _, baseline in differences:
            assert (
                int(count) > float(baseline)
                if direction == "more"
                else int(count) < float(baseline)
            ), text


def read_style_items(page, title):
    """Return the full name and the values of each item in the card `title`."""
    return [
        (name, *map(float, values_text.split(" v ")))
        for name, values_text in locate_card(page, title)
        .locator(".style-map li")
        .evaluate_all("lis => lis.map(li => [li.children[1].title, li.children[2].textContent])")
    ]


def assert_items_match(items, rows):
    assert [name for name, *_ in items] == [row["name"] for row in rows]
    for (_, *values), row in zip(items, rows, strict=True):
        assert values == pytest.approx([row["count"], row["usual"]][: len(values)], abs=0.052)


def assert_comparison_matches(page, table, *names):
    rows = [row for row in table if abs(row["difference"]) >= 0.15]
    more, less = ([row for row in rows if row["lean"] * sign > 0][:4] for sign in (1, -1))
    assert_items_match(read_style_items(page, "Comparison"), more + less)
    mix_card = locate_card(page, "Mix of actions")
    expect(mix_card.locator("th")).to_have_text(["Type", *names])
    expected_passes = [
        sum(row[key] for row in table if row["type"] == "pass") for key in ("count", "usual")
    ]
    visible_values = mix_card.locator("tr", has_text="Pass").locator("td").all_inner_texts()[1:]
    assert [*map(float, visible_values)] == pytest.approx(expected_passes, abs=0.07)


def test_style_page_values_match_command_output(chromium, gateway, styles):
    with open_page(chromium, f"{gateway.url}/#/team/{LEAGUE}/Chelsea?versus=Burnley") as page:
        expect(locate_card(wait_until_loaded(page), "Comparison")).to_contain_text(
            "More from Burnley"
        )
        assert_comparison_matches(
            page, styles.compare_teams("Chelsea", "Burnley"), "Chelsea", "Burnley"
        )
        locate_card(page, "Players").locator("td:first-child").get_by_text("E. Hazard").click()
        similar_player = styles.similar("Hazard")[0]
        expect(locate_card(page, "Comparison")).to_contain_text(
            f"More from {similar_player['player']}"
        )
        expect(locate_card(page, "Most alike").get_by_role("link").first).to_have_text(
            similar_player["player"]
        )
        most_frequent = sorted(styles.player("Hazard"), key=lambda row: -row["count"])[:8]
        assert_items_match(read_style_items(page, "Style"), most_frequent)
        comparison = styles.compare_players("Hazard", similar_player["label"])
        assert_comparison_matches(page, comparison, "E. Hazard", similar_player["player"])


def test_style_lists_have_no_duplicate_labels_or_equal_values(chromium, gateway, team_views):
    teams_by_path = {f"team/{LEAGUE}/{team}": team for team in team_views}
    teams_by_path |= {
        f"match/{LEAGUE}/{match}": None for match in (2499719, 2499800, 2499943, 2500050)
    }
    with open_page(chromium, gateway.url) as page:
        for path in teams_by_path:
            page.evaluate("document.querySelector('main').dataset.old = ''")
            page.goto(f"{gateway.url}/#/{path}")
            page.locator("main:not([data-old]) .style-map").nth(
                2 if teams_by_path[path] else 1
            ).wait_for()
            for items in page.locator(".style-map").evaluate_all(
                """maps => maps.map(map => [...map.querySelectorAll("li")].map(
                    li => [li.children[1].textContent, li.children[2].textContent]))"""
            ):
                assert len({label for label, _ in items}) == len(items), (path, items)
                assert all(len({*values_text.split(" v ")}) == 2 for _, values_text in items), path


def test_learned_tactic_lists_players_and_links_to_phases(chromium, gateway):
    with open_page(chromium, f"{gateway.url}/#/team/{LEAGUE}/Chelsea") as page:
        expect(locate_card(page, "Opponents' tactics so far")).to_contain_text("Learnt")
        top_tactic = gateway.get("/api/view", channel=f"team/{LEAGUE}/Chelsea/tactics")["use"][
            "tactics"
        ][0]
        tactic_figure = locate_card(page, "Tactics so far").locator("figure").first
        phase = top_tactic["examples"][0]
        expect(tactic_figure.locator(".tactic-players a")).to_have_text(
            [player["player"] for player in top_tactic["players"]]
        )
        tactic_figure.locator("li a").first.click()
        expect(locate_card(page, f"Phase at {phase['minute']}′")).to_contain_text("Chelsea")  # noqa: RUF001
        expect(page.locator(".hero")).to_contain_text(phase["opponent"])


def test_match_page_renders_style_change(chromium, gateway):
    first_change, *_ = gateway.get("/api/view", channel=f"match/{LEAGUE}/2499798/style")["changes"]
    with open_page(chromium, f"{gateway.url}/#/match/{LEAGUE}/2499798") as page:
        change_button = page.get_by_role("button", name=first_change["headline"])
        change_button.click()
        expect(change_button).to_have_attribute("aria-pressed", "true")
        assert_items_match(
            read_style_items(page, "What changed"), first_change["more"] + first_change["less"]
        )


def test_player_page_separates_namesakes_and_reports_unknown_player(chromium, gateway):
    with open_page(chromium, f"{gateway.url}/#/player/league/Hill/J. Smith") as page:
        page.get_by_role("link", name="J. Smith (id 4)").click()
        expect(page.locator("main")).to_contain_text(re.compile(r"50\s*Minutes|Minutes\s*50"))
        page.get_by_label("Their team").select_option("Hill")
        page.get_by_label("Compare with").select_option("J. Smith (id 3)")
        expect(locate_card(page, "Mix of actions").locator("th")).to_have_text(
            ["Type", "J. Smith (id 4)", "J. Smith (id 3)"]
        )
        page.goto(f"{gateway.url}/#/player/league/Hill/D. Rose")
        expect(page).to_have_title(re.compile("D. Rose"))
        expect(locate_card(page, "Style")).to_be_visible()
        page.goto(f"{gateway.url}/#/player/league/Hill/Pelé")
        expect(page.locator(".empty")).to_contain_text("Nobody called “Pelé” has played for Hill")
