"""Style baselines that teams and players carry over from other competitions and clubs."""

import pytest
from msgspec.structs import replace

from pitchwire import testing
from pitchwire.engine import ProcessorRegistry
from pitchwire.processors.style.processor import Style
from pitchwire.records import Action, Fixture
from tests.support.seasons import CUP, LEAGUE, NEXT_SEASON, TEAM, get_team_side, make_team_records

REGISTRY = ProcessorRegistry([Style])


def compute_team_style(match, *history):
    return get_team_side(testing.final_views(REGISTRY, [CUP, *match, *history]), match, "style")


def rename_team(records, name, team_id):
    def rename_in_fixture(fixture):
        side = "home" if fixture.home == TEAM else "away"
        return replace(fixture, **{side: name, f"{side}_id": team_id})

    return [
        rename_in_fixture(record) if isinstance(record, Fixture) else record for record in records
    ]


def add_player_ids(records):
    return [
        replace(record, player_id=record.player) if isinstance(record, Action) else record
        for record in records
    ]


def test_cup_match_uses_league_baseline():
    league = make_team_records(LEAGUE, 0, 1, 2, 3, 4, action_stride=1, source="Wyscout")
    tie, match = (
        compute_team_style(
            make_team_records(competition, 5, action_stride=1, source="Wyscout"), *league
        )
        for competition in ("cup", LEAGUE)
    )
    assert tie["baseline"]["text"].startswith(f"their 5 earlier matches in {LEAGUE}")
    assert tie["players"]
    tie["baseline"] |= {"text": match["baseline"]["text"], "history": []}
    testing.assert_same(tie, match)


@pytest.mark.parametrize(
    ("match", "source", "text"),
    [
        (
            make_team_records(NEXT_SEASON, 3, days=365),
            "last_season",
            "their profile from last season",
        ),
        (
            make_team_records(NEXT_SEASON, 3, days=730),
            "earlier_season",
            "their profile from an earlier season",
        ),
        (
            make_team_records("cup", 3, source="B"),
            "other_provider",
            "their profile in another provider's data",
        ),
    ],
)
def test_other_seasons_and_providers_contribute_only_profile(match, source, text):
    side = compute_team_style(match, *make_team_records(LEAGUE, 0, 1, 2))
    without_history = compute_team_style(match)
    baseline = side["baseline"]
    assert (baseline["source"], baseline["matches"]) == (source, 0)
    assert baseline["text"] == f"{text} (3 in {LEAGUE})"
    assert side["so_far"] != without_history["so_far"]


@pytest.mark.parametrize(
    ("name", "team_id", "matches"), [("Amber", "1", 2), (TEAM, "2", 0), (TEAM, None, 2)]
)
def test_team_is_matched_by_id_then_name(name, team_id, matches):
    league = rename_team(make_team_records(LEAGUE, 0, 1), name, team_id)
    tie = rename_team(make_team_records("cup", 3), TEAM, "1")
    assert compute_team_style(tie, *league)["baseline"]["matches"] == matches


@pytest.mark.parametrize(("competition", "days"), [(LEAGUE, 0), ("cup", 0), (NEXT_SEASON, 365)])
def test_player_with_id_keeps_baseline_at_new_club(competition, days):
    match = make_team_records(competition, 5, days=days, action_stride=1, source="Wyscout")
    old_club_records = rename_team(
        make_team_records(LEAGUE, 0, 1, 2, 3, action_stride=1, source="Wyscout"), "Old Club", None
    )
    assert not compute_team_style(match, *old_club_records)["players"]
    players = compute_team_style(add_player_ids(match), *add_player_ids(old_club_records))[
        "players"
    ]
    assert len(players) == 3
    assert all(player_row["player_id"] == player_row["player"] for player_row in players)


def test_players_with_same_name_are_distinguished_by_id():
    records = add_player_ids(make_team_records(LEAGUE, 0, 1, action_stride=1))
    same_name_records = [
        replace(record, player="Smith") if isinstance(record, Action) else record
        for record in records
    ]
    distinct_name_rows, same_name_rows = (
        testing.final_views(REGISTRY, variant)[f"team/{LEAGUE}/{TEAM}/style"]["players"]
        for variant in (records, same_name_records)
    )
    assert len(same_name_rows) > 5
    assert {player_row["player_id"]: player_row["profile"] for player_row in same_name_rows} == {
        player_row["player_id"]: player_row["profile"] for player_row in distinct_name_rows
    }
    testing.check_live_equals_batch(REGISTRY, [], same_name_records, every=997)
