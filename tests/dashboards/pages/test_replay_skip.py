"""The confirmation of a replay's skip."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect

from harness.samples import KICKOFF, make_action, make_fixture, make_result
from harness.stack import GatewayProcess
from pitchwire.wire import encode_lines
from tests.support.browser import open_page, wait_until_loaded

pytestmark = [pytest.mark.browser, pytest.mark.slow]


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    directory = tmp_path_factory.mktemp("skip")
    records = []
    for index, team in enumerate(["Ayr", "Bury", "Crewe", "Derby", "Exeter"]):
        kickoff = KICKOFF + timedelta(days=index)
        records.append(
            make_fixture(match=f"m{index}", home=team, away=f"{team} B", kickoff=kickoff)
        )
        records += [make_action(seconds, match=f"m{index}") for seconds in range(5, 2700, 60)]
        records.append(make_result(0, 0, match=f"m{index}"))
    (directory / "matches.jsonl").write_bytes(encode_lines(records))
    with GatewayProcess(directory, "replay", directory / "matches.jsonl") as server:
        yield server


def wait_for_layout(page):
    """A tile grows as its views arrive, which moves the buttons below it."""
    expect(wait_until_loaded(page).locator(".tile .chances")).to_be_visible()


@pytest.mark.parametrize(("team", "delay_ms"), [("Bury", 0), ("Crewe", 100)])
def test_double_click_on_skip_sends_one_request(chromium, gateway, team, delay_ms):
    with open_page(chromium, f"{gateway.url}/#/matchday") as page:
        wait_for_layout(page)
        requests = []
        page.on("request", lambda request: requests.append(request.method))
        page.get_by_label(f"Skip to {team} v").dblclick(delay=delay_ms)
        expect(page.get_by_role("alert")).to_contain_text(f"Skip to {team} v")
        button = page.get_by_role("button", name="Skip", exact=True)
        if delay_ms:
            button.dblclick(delay=delay_ms)
        else:
            button.evaluate("button => { button.click(); button.click(); }")
        expect(page.locator(".tile")).to_contain_text([team])
        expect(page.get_by_role("alert")).to_be_empty()
        assert (requests.count("POST"), page.url) == (1, f"{gateway.url}/#/matchday")


def test_skip_confirmation_closes_when_match_kicks_off(chromium, gateway):
    with open_page(chromium, f"{gateway.url}/#/matchday") as page:
        wait_for_layout(page)
        page.get_by_label("Skip to Derby v").click()
        expect(page.get_by_role("alert")).to_contain_text("Skip to Derby v")
        gateway.http.post("/api/replay", json={"match": "m3"}).raise_for_status()
        expect(page.get_by_role("alert")).to_be_empty()
    response = gateway.http.post("/api/replay", json={"match": "m3"})
    assert response.status_code == 409
    assert response.json()["error"] == "Derby v Derby B has already kicked off"
