import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.samples import (
    MATCH_KEY_FIELDS,
    compute_batch_views,
    make_action,
    make_clock,
    make_fixture,
    make_odds,
)
from pitchwire.records import Lineup, SquadMember, Substitution
from pitchwire.state.ledger import load_match
from pitchwire.testing import check_faults_end_clean, final_views
from tests.support.formats import LEAGUE_PROCESSORS

LINEUP = Lineup(
    **MATCH_KEY_FIELDS,
    side="home",
    starters=(SquadMember(player="Stone", player_id="1"), SquadMember(player="Reed")),
    bench=(SquadMember(player="Marsh"), SquadMember(player="Stone", player_id="2")),
)
SUBSTITUTION = Substitution(
    **MATCH_KEY_FIELDS, id="s1", period=1, seconds=600.0, side="home", off="Reed", on="Marsh"
)


def make_card_action(seconds, player, colour="red", **fields):
    return make_action(seconds, type="foul", result=f"{colour}_card", player=player, **fields)


def list_incident_kinds(*cards):
    return [incident.kind for incident in load_match([make_fixture(), *cards]).score.incidents]


def test_second_yellow_counts_as_one_red_card():
    yellow_cards = make_card_action(60, "Reed", "yellow"), make_card_action(90, "Reed", "yellow")
    assert (
        list_incident_kinds(*yellow_cards)
        == list_incident_kinds(*yellow_cards, make_card_action(91, "Reed"))
        == ["yellow_card", "red_card"]
    )


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"player": "Stone", "player_id": "1"}, {"player": "Stone", "player_id": "2"}),
        ({"player": "Stone"}, {"player": "Stone", "side": "away"}),
        ({"player": None}, {"player": None}),
    ],
)
def test_yellows_of_different_players_give_no_red_card(first, second):
    cards = (
        make_card_action(60, colour="yellow", **first),
        make_card_action(90, colour="yellow", **second),
    )
    assert list_incident_kinds(*cards) == ["yellow_card"] * 2


@pytest.mark.parametrize(
    ("red_card", "is_on_bench"),
    [
        (make_card_action(300, "Reed"), False),
        (make_card_action(900, "Reed"), True),
        (make_card_action(300, "Marsh"), True),
        (make_card_action(900, "Marsh"), False),
        (make_card_action(300, "Stone", player_id="1"), False),
        (make_card_action(300, "Stone", player_id="2"), True),
        (make_card_action(300, "Unlisted"), False),
        (make_card_action(300, "The coach", bench=True), True),
    ],
)
def test_bench_red_card_does_not_affect_win_probability(red_card, is_on_bench):
    records = [make_fixture(), make_odds(), LINEUP, SUBSTITUTION, make_clock(1200)]
    views_with_card = compute_batch_views([*records, red_card])
    views_without_card = compute_batch_views(records)
    assert views_with_card["match/league/m1/summary"]["incidents"][0]["bench"] == is_on_bench
    probabilities = [
        variant["match/league/m1/odds"]["model"]["probabilities"]
        for variant in (views_with_card, views_without_card)
    ]
    assert (probabilities[0] == probabilities[1]) == is_on_bench


@pytest.fixture(scope="module")
def views():
    return compute_batch_views([make_fixture(), LINEUP, SUBSTITUTION, make_clock(1200)])


def test_lineups_view_lists_starters_of_known_side(views):
    lineups = views["match/league/m1/lineups"]
    assert [starter["player"] for starter in lineups["home"]["starters"]] == ["Stone", "Reed"]
    assert lineups["away"] is None


def test_summary_lists_substitution_with_minute(views):
    (substitution,) = views["match/league/m1/summary"]["substitutions"]
    assert (substitution["off"], substitution["on"]) == ("Reed", "Marsh")
    assert substitution["minute"] == "11"


def test_as_of_match_excludes_later_substitutions():
    match = load_match([make_fixture(), LINEUP, SUBSTITUTION, make_clock(1200)])
    assert [len(match.as_of(1, seconds).lineups.substitutions) for seconds in (599, 600)] == [0, 1]


@given(st.integers(0, 10_000))
def test_cards_and_lineups_are_order_independent(seed):
    cards = (
        make_card_action(300, "Marsh", "yellow"),
        make_card_action(700, "Marsh", "yellow"),
        make_card_action(900, "Reed"),
    )
    records = [make_fixture(), *cards, SUBSTITUTION, LINEUP]
    check_faults_end_clean(LEAGUE_PROCESSORS, records, seed)
    incidents = final_views(LEAGUE_PROCESSORS, records)["match/league/m1/summary"]["incidents"]
    assert [incident["bench"] for incident in incidents] == [True, False, True]
