"""Team strength from results: at neutral venues, and from history source competitions."""

import pytest
from msgspec.structs import replace

from harness.samples import replace_competition
from pitchwire.records import Competition
from pitchwire.testing import final_views
from tests.support.match_scenario import ODDS_REGISTRY, MatchScenario


def make_home_wins(competition="c", home="Ayr", day=-9, **fields):
    scenarios = [MatchScenario(f"m{n}", home, f"Side {n}", day - n) for n in range(8)]
    records = [
        record
        for scenario in scenarios
        for record in (replace(scenario.fixture, **fields), scenario.make_result(3, 0))
    ]
    return replace_competition(records, competition)


def compute_probabilities(*history, **fields):
    match = MatchScenario()
    match.fixture = replace(match.fixture, **fields)
    return match.compute_views(match.make_clock(1, 0), *history)["odds"]["model"]["probabilities"]


def compute_home_strength(*history, follows):
    match = MatchScenario()
    rules = Competition(competition="c", follows=follows)
    records = replace_competition([rules, match.fixture, match.make_clock(1, 0)], "x-2024")
    view = final_views(ODDS_REGISTRY, [*records, *history]).get("match/x-2024/m/strength")
    return view and view["home"]


def test_neutral_ground_gives_no_home_advantage():
    home, _, away = compute_probabilities()
    neutral_home, _, neutral_away = compute_probabilities(neutral=True)
    assert home > away + 0.1
    assert neutral_home == pytest.approx(neutral_away, abs=1e-3)


def test_neutral_result_affects_teams_but_not_league_averages():
    assert (
        compute_probabilities(*make_home_wins(home="Cobh", neutral=True)) == compute_probabilities()
    )
    assert compute_probabilities(*make_home_wins(home="Cobh"))[0] > compute_probabilities()[0]
    assert compute_probabilities(*make_home_wins(neutral=True))[0] > compute_probabilities()[0]


def test_strength_carries_over_from_previous_season_and_decays():
    recent, old = (
        compute_home_strength(*make_home_wins("x-2023", day=day), follows=None)
        for day in (-90, -900)
    )
    assert (recent["matches"], recent["history"]) == (0, [{"competition": "x-2023", "matches": 8}])
    assert recent["attack"] > old["attack"] > 1 > old["defence"] > recent["defence"]


def test_promoted_team_strength_is_discounted():
    same_division, lower_division = (
        compute_home_strength(*make_home_wins(name), follows=(name,))
        for name in ("x-2023", "x-2-2023")
    )
    assert lower_division["attack"] < same_division["attack"]


def test_strength_ignores_source_of_unknown_division():
    assert compute_home_strength(*make_home_wins("y-2023"), follows=("x-2023", "y-2023")) is None
