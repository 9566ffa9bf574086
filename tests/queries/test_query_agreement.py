"""Each shared question has one answer: by route, channel, report, command and Python call."""

import json
import re
from html import unescape
from urllib.parse import parse_qs, urlsplit

import pytest
from msgspec.structs import replace

import pitchwire
from harness.samples import load_real_season
from harness.stack import GatewayProcess, wait_for_views
from pitchwire import testing
from pitchwire.cli import app
from pitchwire.records import Fixture
from pitchwire.wire import encode_lines

LEAGUE = "england-2017-18"
TEAM = "Liverpool"
RIVAL = "Burnley"
TEAMS = {TEAM, RIVAL, "Watford", "Everton"}
SELECTIONS = {
    "all": {},
    "last_away": {"last": 2, "venue": "away"},
    "level": {"state": "level", "before": "2018-03-01"},
    "head_to_head": {"venue": "home", "opponent": RIVAL},
}


@pytest.fixture(scope="module")
def path(data, tmp_path_factory):
    """The 12 matches among TEAMS, from a provider whose xG needs calibration."""
    records = [
        replace(record, source="other") if isinstance(record, Fixture) else record
        for listing in load_real_season().listings
        if {listing.fixture.home, listing.fixture.away} <= TEAMS
        for record in listing.records()
    ]
    path = tmp_path_factory.mktemp("agreement") / "records.jsonl"
    path.write_bytes(encode_lines(records))
    return path


@pytest.fixture(scope="module")
def pool(path):
    return pitchwire.Pool(path)


@pytest.fixture(scope="module")
def gateway(pool, tmp_path_factory):
    with GatewayProcess(tmp_path_factory.mktemp("gateway"), "serve") as gateway:
        for listing in pool.listings:
            gateway.post(listing.records())
        yield gateway


@pytest.fixture
def run_command(path, capsys):
    def run_command(name, **flags):
        arguments = [f"--{flag}={value}" for flag, value in flags.items()]
        with pytest.raises(SystemExit, match="0"):
            app([*name.split(), str(path), *arguments, "--json"])
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run_command


def fetch_page(gateway, team=TEAM, **selection):
    return gateway.get("/api/team", competition=LEAGUE, team=team, **selection)


def fetch_report(gateway, **query):
    query |= {"competition": LEAGUE, "team": TEAM, "versus": RIVAL}
    return gateway.http.get("/api/report/scout", params=query).raise_for_status()


def parse_grid_row(html, label):
    """Return the report's figures for `label`: theirs, the average and ours."""
    row = re.search(rf">{label}</td>(.*?)</tr>", html)[1]
    return [float(cell) for cell in re.findall(r">([\d.]+)</td>", row)]


def list_tactic_figures(tactics):
    fields = ("rank", "name", "phases", "shots", "goals")
    return [[tactic[name] for name in fields] for tactic in tactics]


def test_team_route_without_selection_equals_channels(gateway):
    page = fetch_page(gateway)
    expected = {
        f"team/{LEAGUE}/{TEAM}/{name}": page[name] for name in ("numbers", "style", "tactics")
    }
    assert len(page["matches"]) == 6
    wait_for_views(lambda: gateway.fetch_views(f"team/{LEAGUE}/{TEAM}/*"), expected)


@pytest.mark.parametrize("selection", SELECTIONS.values(), ids=SELECTIONS)
def test_route_report_command_and_call_agree(gateway, pool, run_command, selection):
    page = fetch_page(gateway, **selection)
    html = fetch_report(gateway, **selection).text
    report = fetch_report(gateway, **selection, format="json").json()

    teams = pitchwire.teams(pool, **selection).rows
    assert run_command("teams", **selection) == teams
    (team_row,) = (row for row in teams if row["team"] == TEAM)
    assert page["numbers"]["totals"].items() <= team_row.items()

    players = pitchwire.players(pool, TEAM, **selection).rows
    assert run_command("players", team=TEAM, **selection) == players
    assert {row["player"]: (row["xg"], row["xg_percentile"]) for row in players} == {
        player["player"]: (player["totals"]["xg"], (player["percentiles"] or {}).get("xg"))
        for player in page["numbers"]["players"]
    }

    rival_selection = selection
    if "opponent" in selection:
        rival_selection = {"venue": "away", "opponent": TEAM}
    rival_page = fetch_page(gateway, RIVAL, **rival_selection)
    assert "opponent" not in selection or rival_page["matches"] == page["matches"]
    columns = page["numbers"]["per_match"], page["numbers"]["league"]
    columns += (rival_page["numbers"]["per_match"],)
    for label, name, tolerance in (("Passes", "passes", 0.501), ("xG", "xg", 0.0056)):
        expected = [column[name] for column in columns]
        assert parse_grid_row(html, label) == pytest.approx(expected, abs=tolerance)

    style = pitchwire.style(pool, **selection).team(TEAM)
    driver = page["style"]["signature"]["more"][0]
    for rows in (style, run_command("style profile", team=TEAM, **selection)):
        (row,) = (row for row in rows if row["id"] == driver["id"])
        expected = driver["count"], driver["usual"]
        assert (row["count"], row["usual"]) == pytest.approx(expected, abs=1e-3)

    tactics = page["tactics"]["use"]["tactics"]
    clusters = pitchwire.tactics(pool, TEAM, **selection).clusters
    for rows in (clusters, run_command("tactics", team=TEAM, **selection)):
        assert list_tactic_figures(rows) == list_tactic_figures(tactics)
        assert [row["patterns"] for row in rows] == [tactic["patterns"] for tactic in tactics]
    conceded = pitchwire.tactics(pool, TEAM, conceded=True, **selection).clusters
    page_conceded = page["tactics"]["conceded"]["tactics"]
    assert list_tactic_figures(conceded) == list_tactic_figures(page_conceded)
    shots = [tactic["shots"] for tactic in tactics]
    assert shots == sorted(shots, reverse=True)
    phases = [row for row in pitchwire.phases(pool, **selection) if row["team"] == TEAM]
    assert page["tactics"]["phases"] == len(phases)

    briefing = pitchwire.scout(pool, TEAM, RIVAL, **selection)
    testing.assert_same(report["sentences"], briefing.rows)
    assert run_command("scout", team=TEAM, versus=RIVAL, **selection) == briefing.rows
    assert re.sub(r"</?a\b[^>]*>", "", html) == briefing.report()
    best = tactics[0]
    assert f"(1) {best['name']}: {best['phases']} times, for {best['shots']} shots" in html

    links = [unescape(url) for url in re.findall(r'<a href="([^"]+)"', html)]
    assert links == [move.pop("url") for move in report["moves"]]
    assert report["moves"] == briefing.moves.rows
    target = urlsplit(urlsplit(links[0]).fragment)
    example = best["examples"][0]
    assert target.path == f"/match/{LEAGUE}/{example['match']}"
    assert parse_qs(target.query) == {"phase": [str(example["number"])], "tactic": [best["name"]]}


def test_debrief_route_command_and_call_agree(gateway, pool, run_command):
    match = fetch_page(gateway)["matches"][-1]
    briefing = pitchwire.debrief(pool, match)
    response = gateway.http.get(
        "/api/report/debrief", params={"competition": LEAGUE, "match": match}
    )
    assert "from 5 earlier matches" in response.text
    assert response.text == briefing.report()
    assert run_command("debrief", match=match) == briefing.rows
