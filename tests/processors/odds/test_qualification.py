"""The probability of winning a tie in the odds views, from pre-match to the shoot-out."""

from itertools import pairwise

import numpy as np
import pytest
from msgspec.structs import replace

from harness import samples
from pitchwire.analytics.pricing.chain import (
    compute_lead_probabilities,
    solve_rates,
    to_outcome_probabilities,
)
from pitchwire.processors.settings import Settings
from pitchwire.records import Competition
from pitchwire.stages import Stage
from pitchwire.testing import (
    check_faults_end_clean,
    check_live_equals_batch,
    check_no_look_ahead,
    check_views_fit_their_types,
)
from tests.support.match_scenario import ODDS_REGISTRY, MatchScenario

MODEL = Settings().inplay_model
LEAD_MULTIPLIERS = MODEL.scoring.build_lead_multipliers()
ADVANTAGE = np.divide(*MODEL.scoring.goals)


def make_cup_final(**rules):
    scenario = MatchScenario()
    stage = Stage(name="Final", kind="knockout", **{"legs": 1} | rules)
    return scenario, [
        Competition(competition="c", cup=True, stages=(stage,)),
        scenario.make_quote(-60),
    ]


def make_penalty_kick(scenario, number, scored):
    side = ("away", "home")[number % 2]
    result = "success" if scored else "fail"
    penalty = {"type": "shot_penalty", "period": 5, "side": side, "result": result}
    return samples.make_action(number * 40, **scenario.ids, **penalty, id=f"kick{number}")


def make_shootout_match(scenario):
    return [
        scenario.make_goal(1, 3),
        scenario.make_goal(1, 9, "away"),
        scenario.make_clock(1, 46, ended=True),
        scenario.make_card(2, 20, "away"),
        scenario.make_clock(2, 48, ended=True),
        scenario.make_clock(3, 5),
        scenario.make_clock(3, 16, ended=True),
        scenario.make_clock(4, 14),
        scenario.make_clock(4, 16, ended=True),
        *(make_penalty_kick(scenario, number, number % 2) for number in range(1, 7)),
    ]


@pytest.mark.parametrize(("record_count", "next_period"), [(5, 3), (7, 4)])
def test_watch_in_break_equals_start_of_next_extra_period(record_count, next_period):
    scenario, prematch_records = make_cup_final()
    records = [*prematch_records, *make_shootout_match(scenario)[:record_count]]
    expected = scenario.compute_views(*records, scenario.make_clock(next_period, 0))["odds"][
        "watch"
    ]
    assert scenario.compute_views(*records)["odds"]["watch"] == pytest.approx(expected)


def test_tie_probability_updates_from_prematch_to_shootout():
    scenario, prematch_records = make_cup_final()
    records = make_shootout_match(scenario)
    odds = [
        scenario.compute_views(*prematch_records, *records[:count])["odds"]
        for count in range(len(records) + 1)
    ]
    home_probabilities = [view["through"]["probabilities"][0] for view in odds]
    assert 0.6 < home_probabilities[0] < 0.7 < home_probabilities[1]
    assert odds[6]["model"]["probabilities"] == [0, 1, 0]
    # The advantage of the extra player decays until the shoot-out.
    assert all(earlier > later for earlier, later in pairwise(home_probabilities[5:10]))
    assert home_probabilities[9] == 0.5
    assert home_probabilities[9:] == sorted(home_probabilities[9:])
    assert home_probabilities[-1] == 1
    assert all(0.1 < odds[count]["watch"] <= 1 for count in (6, 8, 10))
    final_views = scenario.compute_views(
        *prematch_records, *records, scenario.make_result(1, 1, home_shootout=3, away_shootout=4)
    )
    assert final_views["odds"]["through"] == {"probabilities": [0, 1], "entropy": 0}
    curves = final_views["odds-timeline"]
    assert len(curves["through"]["timeline"]) == len(curves["model"]["timeline"]) + 1
    assert curves["through"]["timeline"][-1]["probabilities"] == [0, 1]


def test_tie_probability_is_continuous_between_legs():
    scenario, prematch_records = make_cup_final(legs=2, away_goals=True)
    first_leg_records = [
        *prematch_records,
        scenario.make_clock(2, 47, ended=True),
        scenario.make_result(2, 1),
    ]
    second_leg = MatchScenario("m2", "Bury", "Ayr", day=7)

    first_leg_odds = scenario.compute_views(*first_leg_records, second_leg.fixture)["odds"]
    after_first_leg = first_leg_odds["through"]["probabilities"]
    prior = scenario.compute_views(*prematch_records)["odds"]["model"]["probabilities"]
    rates = solve_rates(np.array([prior]), LEAD_MULTIPLIERS)[:, ::-1] * [ADVANTAGE, 1 / ADVANTAGE]
    prices = (
        1
        / to_outcome_probabilities(
            compute_lead_probabilities(rates, np.array([0]), LEAD_MULTIPLIERS)
        )[0]
    ).tolist()
    second_leg_odds = second_leg.compute_views(
        *first_leg_records, scenario.fixture, second_leg.make_quote(-60, prices)
    )["odds"]
    assert second_leg_odds["through"]["probabilities"][::-1] == pytest.approx(
        after_first_leg, abs=1e-6
    )


def test_second_leg_has_no_tie_probability_without_first_leg_result():
    scenario, (rules, _) = make_cup_final(legs=2, away_goals=True)
    second_leg = MatchScenario("m2", "Bury", "Ayr", day=7)
    views = second_leg.compute_views(rules, scenario.fixture, second_leg.make_quote(-60))
    assert views["odds"]["through"] is None


def test_non_cup_match_has_tie_probability_only_in_extra_time():
    scenario = MatchScenario()
    records = [scenario.make_quote(-60), *make_shootout_match(scenario)]
    normal_time_views = scenario.compute_views(*records[:5])
    assert normal_time_views["odds"]["through"] is None
    assert normal_time_views["odds-timeline"]["through"] is None
    extra_time_views = scenario.compute_views(*records[:7])
    assert extra_time_views["odds"]["through"]["probabilities"][0] > 0.5
    assert {
        point["period"] for point in extra_time_views["odds-timeline"]["through"]["timeline"]
    } == {3}


@pytest.mark.parametrize("legs", [1, 2])
def test_tie_views_satisfy_processor_contract(legs):
    scenario, (rules, quote) = make_cup_final(legs=legs, away_goals=True)
    earlier = MatchScenario("m0", "Bury", "Ayr", day=-7)
    history = [rules, earlier.fixture, earlier.make_result(1, 1)][: 2 * legs - 1]
    live = [replace(scenario.fixture, neutral=True), quote, *make_shootout_match(scenario)]
    check_views_fit_their_types(ODDS_REGISTRY, history + live)
    check_live_equals_batch(ODDS_REGISTRY, history, live, every=1)
    assert check_no_look_ahead(ODDS_REGISTRY, history, live, 0.5)
    for seed in range(4):
        check_faults_end_clean(ODDS_REGISTRY, history + live, seed)
