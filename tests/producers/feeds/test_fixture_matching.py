from datetime import timedelta

import pytest
from msgspec.structs import replace

from harness import samples
from pitchwire.producers.aliases import Aliases
from pitchwire.producers.feeds import fixture_matching
from pitchwire.producers.feeds.fixture_matching import FixtureLink, FixtureMatcher
from pitchwire.records import Suspension


def make_fixture(match, home, away, days=0, competition="league"):
    kickoff = samples.KICKOFF + timedelta(days)
    return samples.make_fixture(
        competition=competition, match=match, kickoff=kickoff, home=home, away=away
    )


FEED_FIXTURE = make_fixture("g1", "Manchester United", "Fulham", competition="odds")
QUOTE = samples.make_odds(competition="odds", match="g1")


def route_quote(known_fixtures, **options):
    warnings = []
    matcher = FixtureMatcher(known_fixtures.copy, warnings.append, **options)
    return matcher.route([FEED_FIXTURE, QUOTE]), warnings


def test_matcher_routes_quotes_by_clubs_and_date():
    known_fixtures = [
        make_fixture("city", "Man City", "Everton"),
        make_fixture("autumn", "Man United", "Fulham", days=-150),
        make_fixture("right", "Man Utd", "Fulham FC"),
    ]
    (quote,), warnings = route_quote(known_fixtures)
    assert (quote.competition, quote.match, quote.home, warnings) == ("league", "right", 2, [])


def test_matcher_swaps_prices_for_reversed_teams():
    (quote,), _ = route_quote([make_fixture("final", "Fulham", "Man United")])
    assert (quote.home, quote.away) == (4, 2)


def test_matcher_swaps_settlement_for_reversed_teams():
    settlement = Suspension(
        competition="odds", match="g1", bookmaker="A", at=QUOTE.at, settled="home"
    )
    links = {"g1": FixtureLink("league", "final", swapped=True)}
    assert FixtureMatcher(list, print, links=links).route([settlement])[0].settled == "away"


@pytest.mark.parametrize(
    "known_fixtures",
    [
        [],
        [make_fixture("m", "Manchester City", "Fulham")],
        [make_fixture("m", "Manchester United Women", "Fulham Women")],
        [
            make_fixture("m", "Manchester United", "Fulham"),
            make_fixture("n", "Manchester United", "Fulham"),
        ],
    ],
)
def test_matcher_reports_ambiguous_fixture_and_keeps_quotes(known_fixtures):
    (placeholder, quote), warnings = route_quote(known_fixtures)
    assert (placeholder.match, quote) == ("g1", QUOTE)
    assert "Manchester United v Fulham" in warnings[0]


def test_alias_or_link_resolves_ambiguous_fixture(tmp_path):
    (path := tmp_path / "aliases.csv").write_text("alias,team\nRed Devils,Manchester United\n")
    known_fixtures = [make_fixture("m", "Red Devils", "Fulham")]
    for options in {"aliases": Aliases(path)}, {"links": {"g1": FixtureLink("league", "m")}}:
        (quote,), _ = route_quote(known_fixtures, **options)
        assert quote.match == "m"


def test_matcher_moves_earlier_quotes_to_late_fixture(monkeypatch):
    monkeypatch.setattr(fixture_matching, "REFRESH_INTERVAL_SECONDS", 0)
    known_fixtures = []
    matcher = FixtureMatcher(known_fixtures.copy, print)
    placeholder, _ = matcher.route([FEED_FIXTURE, QUOTE])
    known_fixtures += [placeholder, make_fixture("m", "Man United", "Fulham")]
    quote, deletion = matcher.route([])
    assert (quote.match, deletion.match, deletion.deleted) == ("m", "g1", True)
    assert deletion.revision > placeholder.revision


def test_matcher_moves_all_quotes_of_placeholder_including_stored_ones(monkeypatch):
    monkeypatch.setattr(fixture_matching, "REFRESH_INTERVAL_SECONDS", 0)
    known_fixtures = []
    matcher = FixtureMatcher(known_fixtures.copy, print)
    quotes = [replace(QUOTE, bookmaker=str(index)) for index in range(6000)]
    placeholder, *_ = matcher.route([FEED_FIXTURE, *quotes])
    matcher.fetch_match = lambda competition, match: [placeholder, QUOTE, quotes[0]]
    known_fixtures += [placeholder, make_fixture("m", "Man United", "Fulham")]
    assert sum(record.match == "m" for record in matcher.route([])) == 6001


@pytest.mark.parametrize("fixture", [FEED_FIXTURE, make_fixture("m", "Man United", "Fulham")])
def test_is_result_missing_requires_stored_fixture_without_result(fixture):
    key = fixture.competition, fixture.match
    result = samples.make_result(1, 0, competition=fixture.competition, match=fixture.match)
    stored = {}
    matcher = FixtureMatcher([fixture].copy, print)
    matcher.fetch_match = lambda competition, match: stored.get((competition, match), [])
    for records, expected in (([], False), ([fixture], True), ([fixture, result], False)):
        stored[key] = records
        assert matcher.is_result_missing(FEED_FIXTURE) == expected
