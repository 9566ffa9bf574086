from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.samples import KICKOFF, make_action, make_clock, make_goal
from pitchwire.records import Deduction
from pitchwire.stages import Group, Prize, Stage
from pitchwire.testing import check_faults_end_clean, final_views
from pitchwire.wire import decode_lines, decode_record, encode_record
from tests.support.formats import (
    LEAGUE_PROCESSORS,
    compute_table_columns,
    compute_table_view,
    make_competition_rules,
    parse_result_lines,
)

# A has 7 points, B 6, C 3 and D 1.
REGULAR_SEASON = parse_result_lines("A 1-0 B, C 1-0 D, A 1-0 C, B 1-0 D, A 0-0 D, B 1-0 C")
SPLIT_GROUPS = Group(name="Top", size=2), Group(name="Bottom", size=2)


def make_split_rules(carry, *tiebreaks, groups=SPLIT_GROUPS):
    split = Stage(name="Split", kind="split", carry=carry, groups=groups, tiebreaks=tiebreaks)
    return make_competition_rules(Stage(name="League", legs=1), split)


def make_deduction(team, points, week=None):
    day = None if week is None else (KICKOFF + timedelta(weeks=week, days=-2)).date()
    return Deduction(competition="league", team=team, points=points, on=day)


def test_table_marks_default_rules_as_assumed():
    view = compute_table_view(REGULAR_SEASON)
    assert view["assumed"]
    assert view["rules"].startswith("Assumed: 3 points for a win")
    assert not compute_table_view([make_competition_rules(Stage(name="League")), *REGULAR_SEASON])[
        "assumed"
    ]


def test_table_supports_two_points_for_win():
    assert compute_table_columns(
        [make_competition_rules(Stage(name="League", win=2)), *REGULAR_SEASON], "points"
    ) == [5, 4, 2, 1]


@pytest.mark.parametrize(
    ("tiebreak", "lines"),
    [
        ("wins", "B 1-0 X, B 0-9 Y, A 0-0 X, A 0-0 Y, A 0-0 Z"),
        ("goal_average", "B 3-1 X, A 9-5 Y"),
        ("goals_scored", "B 5-4 X, A 3-0 Y"),
        ("away_goals", "X 0-1 B, A 5-0 Y"),
        ("away_wins", "X 0-1 B, A 5-0 Y"),
        ("head_to_head", "B 1-0 A, A 9-0 Y"),
    ],
)
def test_each_tiebreak_can_overrule_goal_difference(tiebreak, lines):
    def rank_teams(*tiebreaks):
        stage = Stage(name="League", legs=1, tiebreaks=tiebreaks)
        return [
            team
            for team in compute_table_columns(
                [make_competition_rules(stage), *parse_result_lines(lines)], "team"
            )
            if team in "AB"
        ]

    assert (rank_teams(tiebreak), rank_teams()) == (["B", "A"], ["A", "B"])


def test_repeated_head_to_head_applies_to_remaining_tied_teams():
    # Among the three, A has the most goals, and C has beaten B.
    lines = "A 3-2 C, C 1-0 B, B 3-2 A, A 1-0 X, B 9-0 X, C 1-0 X"
    head_to_head = ("head_to_head", "head_to_head_goal_difference", "head_to_head_goals")
    orders = [
        compute_table_columns(
            [
                make_competition_rules(Stage(name="L", legs=1, tiebreaks=tiebreaks)),
                *parse_result_lines(lines),
            ],
            "team",
        )[:3]
        for tiebreaks in (
            (*head_to_head, "goal_difference"),
            (*head_to_head, *head_to_head, "goal_difference"),
        )
    ]
    assert orders == [["A", "B", "C"], ["A", "C", "B"]]


def test_fair_play_tiebreak_counts_cards():
    stage = Stage(name="League", tiebreaks=("fair_play",))
    card = make_action(60, match="w0", type="foul", result="yellow_card", player="Rough")
    assert compute_table_columns(
        [make_competition_rules(stage), *parse_result_lines("A 0-0 B"), card], "team"
    ) == ["B", "A"]


@pytest.mark.parametrize(
    ("carry", "expected_points"),
    [("all", [8, 7, 7, 3]), ("half_up", [5, 4, 7, 2]), ("none", [1, 1, 6, 0])],
)
def test_teams_are_ranked_within_their_split_group(carry, expected_points):
    split_results = parse_result_lines("A 0-0 B, C 0-1 D, D 1-0 C", 6, stage="Split")
    actual = compute_table_columns(
        [make_split_rules(carry), *REGULAR_SEASON, *split_results],
        "position",
        "team",
        "group",
        "points",
    )
    groups = ["Top", "Top", "Bottom", "Bottom"]
    assert actual == list(zip([1, 2, 3, 4], "ABDC", groups, expected_points, strict=True))


def test_unrounded_points_break_tie_after_halving():
    def compute_top_two(carry, *extra_records):
        records = [make_split_rules(carry, "unrounded_points"), *REGULAR_SEASON, *extra_records]
        return compute_table_columns(
            [*records, *parse_result_lines("A - B", 6, stage="Split")], "team", "points"
        )[:2]

    assert compute_top_two("half_down", make_deduction("A", 1, 3), make_deduction("B", -1, 3)) == [
        ("B", 3),
        ("A", 3),
    ]
    assert compute_top_two("half_up", make_deduction("A", 1)) == [("B", 3), ("A", 3)]


def test_group_carry_overrides_stage_carry():
    groups = SPLIT_GROUPS[0], Group(name="Bottom", size=2, carry="all")
    records = [
        make_split_rules("half_up", groups=groups),
        *REGULAR_SEASON,
        *parse_result_lines("A - B", 6, stage="Split"),
    ]
    assert compute_table_columns(records, "points") == [4, 3, 3, 1]


def test_split_applies_only_after_last_regular_match():
    records = [
        make_split_rules("none"),
        *REGULAR_SEASON[:-1],
        *parse_result_lines("A - B", 6, stage="Split"),
    ]
    assert set(compute_table_columns(records, "stage")) == {"League"}
    assert set(compute_table_columns([*records, REGULAR_SEASON[-1]], "stage")) == {"Split"}


def test_deduction_is_halved_only_if_dated_before_split():
    records = [
        make_split_rules("half_down"),
        *REGULAR_SEASON,
        *parse_result_lines("A 0-0 B, B 0-0 A", 6, stage="Split"),
    ]
    points = [
        dict(compute_table_columns([*records, make_deduction("B", 2, week)], "team", "points"))["B"]
        for week in (3, 7)
    ]
    assert points == [4, 3]


def test_dated_deduction_applies_from_its_date():
    def compute_deducted_points(lines):
        return dict(
            compute_table_columns(
                [*parse_result_lines(lines), make_deduction("A", 6, week=2)], "team", "deducted"
            )
        )["A"]

    assert compute_deducted_points("A 1-0 B, B - A, A - B") == 0
    assert compute_deducted_points("A 1-0 B, B 0-0 A, A - B") == 6
    assert compute_deducted_points("A 1-0 B, B - A, A 0-0 B") == 6


def test_second_stage_with_restarted_rounds_follows_first():
    first_stage = [
        *parse_result_lines("A 1-0 B", 0, round=1),
        *parse_result_lines("B 1-0 A", 1, round=2),
    ]
    second_stage = parse_result_lines("A 2-0 B", 2, round=1, stage="Championship round")
    views = final_views(LEAGUE_PROCESSORS, first_stage + second_stage)
    assert [row["goals"] for row in views["league/league/curves"]["rounds"]] == [1, 2, 4]
    assert [row["points"] for row in views["league/league/table"]["rows"]] == [6, 3]


def test_table_and_curves_exclude_play_offs():
    views_with_final = final_views(
        LEAGUE_PROCESSORS,
        [*REGULAR_SEASON, *parse_result_lines("D 5-0 Z", 6, stage="Play-off final")],
    )
    views_without_final = final_views(LEAGUE_PROCESSORS, REGULAR_SEASON)
    for views in views_with_final, views_without_final:
        for row in views["league/league/table"]["rows"]:
            del row["tiers"]  # A final marks the league as over in the forecast.
    for name in "table", "curves":
        assert (
            views_with_final[f"league/league/{name}"]
            == views_without_final[f"league/league/{name}"]
        )


def test_group_stage_has_table_per_group_and_no_curves():
    qualification = Prize(name="Final", kind="next_stage", first=1, last=1)
    cup = make_competition_rules(
        Stage(name="Groups", kind="groups", legs=1, prizes=(qualification,)), cup=True
    )
    records = [
        cup,
        *parse_result_lines("C 0-1 D", group="B"),
        *parse_result_lines("A 2-0 B", 1, group="A"),
    ]
    assert compute_table_columns(records, "group", "position", "team", "prize") == [
        ("A", 1, "A", "Final"),
        ("A", 2, "B", None),
        ("B", 1, "D", "Final"),
        ("B", 2, "C", None),
    ]
    assert (
        "group tables"
        in final_views(LEAGUE_PROCESSORS, records)["league/league/curves"]["unavailable"]
    )


def test_prize_ranks_count_from_top_or_bottom():
    prizes = (
        Prize(name="Title", kind="title", first=1, last=1),
        Prize(name="Down", kind="relegation", first=-2, last=-1),
    )
    records = [make_competition_rules(Stage(name="League", prizes=prizes)), *REGULAR_SEASON]
    assert compute_table_columns(records, "prize") == ["Title", None, "Down", "Down"]


def test_round_is_provisional_after_postponement_not_cancellation():
    def is_last_round_provisional(status):
        records = [
            *parse_result_lines("A 1-0 B", round=1),
            *parse_result_lines("B - A", 1, round=2, status=status),
        ]
        views = final_views(
            LEAGUE_PROCESSORS, [*records, *parse_result_lines("A 1-0 B", 2, round=3)]
        )
        assert views["match/league/w1/summary"]["status"] == status
        return views["league/league/curves"]["rounds"][-1]["provisional"]

    assert is_last_round_provisional("cancelled") is False
    assert is_last_round_provisional("postponed") is True


def test_table_is_not_provisional_after_final_whistle():
    records = [
        *parse_result_lines("A - B"),
        make_goal(60, match="w0"),
        make_clock(2800, match="w0", period=2),
    ]
    assert compute_table_view(records)["provisional"]
    view = compute_table_view([*records, make_clock(2900, match="w0", period=2, ended=True)])
    assert (view["provisional"], view["rows"][0]["points"]) == (False, 3)


def test_decoded_team_names_are_normalized():
    lines = b"\n".join(map(encode_record, parse_result_lines("A 1-0 B, B 1-0 A"))).replace(
        b'"A"', b'" A\xc2\xa0"', 1
    )
    assert compute_table_columns(decode_lines(lines)[0], "team", "played") == [("A", 2), ("B", 2)]


def test_team_ids_separate_same_names_and_merge_spellings():
    records = [
        *parse_result_lines("Nacional 1-0 Inter", 0, home_id="7", away_id="1"),
        *parse_result_lines("Internacional 2-0 Nacional", 1, home_id="1", away_id="8"),
        *parse_result_lines("Nacional 1-0 Nacional", 2, home_id="7", away_id="8"),
    ]
    assert compute_table_columns(records, "team", "played", "points") == [
        ("Nacional (7)", 2, 6),
        ("Internacional", 2, 3),
        ("Nacional (8)", 2, 0),
    ]
    check_faults_end_clean(LEAGUE_PROCESSORS, records, 1)


def test_stages_round_trip_through_encoding():
    record = make_split_rules("half_up", "wins")
    assert decode_record(encode_record(record)) == record


def test_decode_rejects_duplicate_stage_names():
    record = make_split_rules("half_up", "wins")
    with pytest.raises(ValueError, match="same name"):
        decode_record(encode_record(record).replace(b"Split", b"league"))


@given(st.integers(0, 10_000))
def test_split_season_converges_after_fault_injection(seed):
    split_results = parse_result_lines("A 0-2 B, C 0-1 D, D - C", 6, stage="Split")
    final_results = parse_result_lines("B 1-1 Z, Z 2-2 B", 9, stage="Final")
    records = [
        make_split_rules("half_up"),
        make_deduction("A", 2, 3),
        *REGULAR_SEASON,
        *split_results,
        *final_results,
    ]
    check_faults_end_clean(LEAGUE_PROCESSORS, records, seed)
