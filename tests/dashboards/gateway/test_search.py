"""The search route, on the first two rounds of the real season."""

import json
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from starlette.requests import Request

from harness.samples import load_real_records
from pitchwire.dashboards.gateway.search import SearchApi
from pitchwire.engine import ProcessorRegistry
from pitchwire.processors.numbers.processor import Numbers
from pitchwire.processors.summary.processors import Overview, Scoreboard
from pitchwire.studies.lookup import find_by_name
from pitchwire.testing import MemoryRunner


@pytest.fixture(scope="module")
def search(data):
    runner = MemoryRunner(ProcessorRegistry([Scoreboard, Overview, Numbers]))
    runner.apply(load_real_records(20)).final()
    api = SearchApi(SimpleNamespace(store=runner.store))

    def search_names(query):
        request = Request({"type": "http", "query_string": urlencode({"q": query}).encode()})
        results = json.loads(api.search(request).body)
        return {
            "teams": [team["team"] for team in results["teams"]],
            "players": [player["player"] for player in results["players"]],
            "matches": [f"{match['home']} v {match['away']}" for match in results["matches"]],
        }

    return search_names


@pytest.mark.parametrize(
    ("query", "expected"),
    [("Harry", "H. Kane"), ("Kevin", "K. De Bruyne"), ("harry k", "H. Kane"), ("kane", "H. Kane")],
)
def test_search_finds_player_by_any_name(search, query, expected):
    assert expected in search(query)["players"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("man utd", "Manchester United"),
        ("man city", "Manchester City"),
        ("spurs", "Tottenham Hotspur"),
        ("wba", "West Bromwich Albion"),
        ("Arsenal FC", "Arsenal"),
        ("Burnley Football Club", "Burnley"),
    ],
)
def test_search_finds_only_named_club_and_its_matches(search, query, expected):
    results = search(query)
    assert results["teams"] == [expected]
    assert [expected in match for match in results["matches"]] == [True, True]


@pytest.mark.parametrize("query", ["spurs v chelsea", "chel tott", "chelsea spurs 2017"])
def test_search_finds_match_of_two_clubs(search, query):
    assert search(query)["matches"] == ["Tottenham Hotspur v Chelsea"]


@pytest.mark.parametrize("query", ["spurs 2016", "zzz", "2017"])
def test_search_finds_nothing_for_other_year_or_unknown_name(search, query):
    assert search(query) == {"teams": [], "players": [], "matches": []}


def test_search_tries_no_abbreviation_if_a_player_matches(search):
    assert search("mane") == {"teams": [], "players": ["S. Mané"], "matches": []}


def test_find_by_name_accepts_same_nickname_as_search():
    assert find_by_name("team", "spurs", {"Tottenham Hotspur": 1, "Southampton": 2}) == 1
