from collections import Counter
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from pitchwire import wire
from pitchwire.producers.pool import Options, Pool
from pitchwire.records import Competition
from pitchwire.stages import Group, Stage
from pitchwire.studies.league import league
from pitchwire.testing import final_views
from tests.support import formats
from tests.support.calendars import CLUBS, SeasonBuilder, get_study_columns, list_stage_formats
from tests.support.tables import format_pool_diagnostics

TWELVE_CLUBS = CLUBS[:12]
TOP_SIX = CLUBS[:6]
BOTTOM_SIX = CLUBS[6:12]
ONE_MATCH = ("knockout", 1)
TWO_LEGS = ("knockout", 2)


def count_matches_by_stage(pool):
    return list(Counter(listing.fixture.stage for listing in pool.listings).values())


@settings(max_examples=40)
@given(st.sampled_from([4, 6, 10]), st.integers(1, 4), st.integers(1, 30), st.booleans())
def test_league_truncated_at_any_round_is_one_stage(
    tmp_path, club_count, legs, round_count, has_round_numbers
):
    season = SeasonBuilder().add_round_robins(
        CLUBS[:club_count], legs=legs, labels=[""] * has_round_numbers
    )
    pool = season.build_pool(tmp_path, rows=round_count * club_count // 2, season="2023/24")
    assert count_matches_by_stage(pool) == [len(season.rows[: round_count * club_count // 2])]
    [stage] = pool.season_records[0].stages
    assert (stage.kind, stage.assumed, format_pool_diagnostics(pool)) == ("league", True, "")
    if round_count >= legs * (club_count - 1):
        assert stage.legs == max(legs, 2)


@settings(max_examples=25)
@given(st.integers(1, 228))
def test_known_split_is_detected_at_any_point_in_season(tmp_path, match_count):
    season = (
        SeasonBuilder()
        .add_round_robins(TWELVE_CLUBS, legs=3)
        .add_round_robins(TOP_SIX, BOTTOM_SIX, legs=1)
    )
    pool = season.build_pool(tmp_path, "SC0", match_count)
    assert list_stage_formats(pool)[0] == ("league", 3)
    for index, listing in enumerate(pool.listings):
        fixture = listing.fixture
        group = "Top six" if fixture.home in TOP_SIX else "Bottom six"
        assert (fixture.stage, fixture.group) == (
            ("Split", group) if index >= 198 else (None, None)
        )


def test_split_halves_points_and_table_excludes_playoff(tmp_path):
    clubs = CLUBS[:16]
    season = (
        SeasonBuilder().add_round_robins(clubs).add_round_robins(clubs[:6], clubs[6:12], clubs[12:])
    )
    pool = season.add_ties((clubs[3], clubs[6])).build_pool(tmp_path, "B1", season="2023/24")
    assert list_stage_formats(pool) == [("league", 2), ("split", 2), ONE_MATCH]
    assert get_study_columns(pool, "played") == [40] * 12 + [36] * 4
    points = get_study_columns(pool, "points")
    assert (points[0], points[12]) == (90 / 2 + 30, 18 + 18)


def test_split_group_is_inferred_from_fixtures_not_points(tmp_path):
    top_group = [*CLUBS[:5], CLUBS[6]]
    bottom_group = [CLUBS[5], *CLUBS[7:12]]
    pool = (
        SeasonBuilder()
        .add_round_robins(TWELVE_CLUBS, legs=3)
        .add_round_robins(top_group, bottom_group, legs=1)
        .build_pool(tmp_path, "SC0")
    )
    assert get_study_columns(pool, "team") == top_group + bottom_group


@pytest.mark.parametrize(
    ("labels", "first_round"),
    [(None, 1), (["", ""], 1), (["", ""], 23), (["Meisterrunde", "Qualifikationsgruppe"], 1)],
)
@pytest.mark.parametrize("match_count", [None, 132 + 18])
def test_split_of_unknown_league_is_inferred_from_fixtures(
    tmp_path, labels, first_round, match_count
):
    season = SeasonBuilder().add_round_robins(TWELVE_CLUBS, labels=labels and [""])
    season.add_round_robins(TOP_SIX, BOTTOM_SIX, labels=labels, first_round=first_round)
    pool = season.build_pool(tmp_path, rows=match_count, season="2023/24")
    assert count_matches_by_stage(pool) == [132, (match_count or 192) - 132]
    assert get_study_columns(pool, "team") == TWELVE_CLUBS
    assert set(get_study_columns(pool, "rules_assumed")) == {True}
    assert len(league(pool).rounds) == (25 if match_count else 32)


def test_unlabelled_playoffs_are_separate_stages_with_warning(tmp_path):
    season = (
        SeasonBuilder()
        .add_round_robins(CLUBS[:8])
        .add_ties(CLUBS[2:6:3], CLUBS[3:5], legs=2)
        .add_ties(CLUBS[2:4])
    )
    pool = season.add_ties((CLUBS[6], "Yew"), legs=2).build_pool(tmp_path)
    assert list_stage_formats(pool) == [("league", 2), TWO_LEGS, ONE_MATCH, TWO_LEGS]
    assert get_study_columns(pool, "played") == [14] * 8
    assert "7 matches after the league are treated as play-offs" in format_pool_diagnostics(pool)


def test_post_season_is_detected_after_unbalanced_schedule(tmp_path):
    season = (
        SeasonBuilder()
        .add_round_robins(CLUBS[:8], legs=1)
        .add_round_robins(CLUBS[:8:2], CLUBS[1:8:2])
    )
    season.rows = [
        row | {"date": date(2023, 7, 1) + timedelta(weeks=index // 4 * 5 % 13)}
        for index, row in enumerate(season.rows)
    ]
    pool = season.add_ties(CLUBS[0:4:3], CLUBS[1:3]).add_ties(CLUBS[:2]).build_pool(tmp_path)
    assert pool.season_records[0].stages[0].rounds == 13
    assert count_matches_by_stage(pool) == [52, 2, 1]
    assert get_study_columns(pool, "played") == [13] * 8


@pytest.mark.parametrize("is_labelled", [False, True])
def test_apertura_and_clausura_have_separate_tables(tmp_path, is_labelled):
    season = SeasonBuilder()
    for half, start_date in ("Apertura", date(2023, 7, 1)), ("Clausura", date(2024, 1, 13)):
        season.day = start_date
        season.add_round_robins(CLUBS[:8], legs=1, labels=[half] * is_labelled)
        season.add_ties(CLUBS[:2], legs=2, label=f"{half} - Final" * is_labelled)
    pool = season.build_pool(
        tmp_path, "Island League" if is_labelled else "Liga MX", season="2023/24"
    )
    assert list_stage_formats(pool) == [("league", 1), TWO_LEGS] * 2
    assert set(get_study_columns(pool, "stage", "played")) == {("Clausura", 7)}


def build_tournament(group_labels):
    groups = [CLUBS[index:16:4] for index in range(4)]
    season = SeasonBuilder(date(2018, 6, 14))
    season.add_round_robins(*groups, legs=1, labels=group_labels and group_labels * 4)
    season.add_ties(
        *zip(CLUBS[:4], CLUBS[7:3:-1], strict=True), label="Quarter-finals" * bool(group_labels)
    )
    return season.add_ties(CLUBS[0:4:3], CLUBS[1:3], label="Semi-finals" * bool(group_labels))


@pytest.mark.parametrize("group_labels", [None, ["Group Stage"]])
@pytest.mark.parametrize("name", ["Island Games", "FIFA World Cup"])
def test_groups_are_inferred_from_pairings(tmp_path, group_labels, name):
    pool = build_tournament(group_labels).build_pool(tmp_path, name)
    assert list_stage_formats(pool) == [("groups", 1), ONE_MATCH, ONE_MATCH]
    assert get_study_columns(pool, "position", "played") == [(1, 3), (2, 3), (3, 3), (4, 3)] * 4
    assert pool.season_records[0].cup


def test_world_cup_venue_is_neutral_except_for_host(tmp_path):
    season = SeasonBuilder(date(2018, 6, 14)).add_round_robins(
        ["Russia", *CLUBS[:3]], legs=1, labels=["Group A"]
    )
    fixtures = [listing.fixture for listing in season.build_pool(tmp_path, "World Cup").listings]
    assert {(fixture.home == "Russia", fixture.neutral, fixture.group) for fixture in fixtures} == {
        (True, False, "Group A"),
        (False, True, "Group A"),
    }


@pytest.mark.parametrize(
    ("name", "expected_round_count"), [("Champions League", 8), ("Island Trophy", 3)]
)
def test_league_phase_has_single_table(tmp_path, name, expected_round_count):
    season = SeasonBuilder(date(2024, 9, 17)).add_round_robins(
        TWELVE_CLUBS, legs=1, labels=["League phase"]
    )
    del season.rows[18:]
    pool = season.add_ties(CLUBS[:2], CLUBS[2:4], label="Semi-finals, 1st leg").build_pool(
        tmp_path, name
    )
    assert list_stage_formats(pool) == [("league", 1), TWO_LEGS]
    assert pool.season_records[0].stages[0].rounds == expected_round_count
    assert get_study_columns(pool, "played") == [3] * 12


@pytest.mark.parametrize(("year", "away_goals"), [(2021, True), (2022, False)])
def test_first_leg_uses_competition_rules(tmp_path, year, away_goals):
    season = SeasonBuilder(date(year, 2, 16)).add_ties(CLUBS[:2], label="Round of 16")
    [stage] = season.build_pool(tmp_path, "Champions League").season_records[0].stages
    assert (stage.legs, stage.away_goals, stage.assumed) == (2, away_goals, False)


def test_numbered_cup_rounds_are_knockout_stages(tmp_path):
    season = SeasonBuilder().add_ties(*zip(CLUBS[:4], CLUBS[4:8], strict=True), label="1. Round")
    pool = season.add_ties(CLUBS[:2], CLUBS[2:4], label="2. Round").build_pool(
        tmp_path, "Island Cup"
    )
    assert list_stage_formats(pool) == [ONE_MATCH] * 2


def test_cancelled_and_postponed_matches_keep_their_stage(tmp_path):
    season = (
        SeasonBuilder().add_round_robins(CLUBS[:4], labels=[""]).add_ties(CLUBS[:2], label="Final")
    )
    season.rows[0]["score"] = "Canc."
    season.rows[2]["score"] = "P-P"
    pool = season.build_pool(tmp_path)
    statuses = [listing.fixture.status for listing in pool.listings[:3]]
    assert statuses == ["cancelled", "scheduled", "postponed"]
    assert count_matches_by_stage(pool) == [12, 1]


def load_pool_with_record(tmp_path, season, code, record):
    (tmp_path / "rules.jsonl").write_bytes(wire.encode_lines([record]))
    season.write(tmp_path / "season.csv", league=code)
    return Pool(tmp_path)


def test_custom_stages_override_built_in_stages(tmp_path):
    groups = (Group(name="Up", size=4), Group(name="Down", size=4))
    custom_stages = (
        Stage(name="Autumn", win=2),
        Stage(name="Spring", kind="split", legs=1, groups=groups),
    )
    record = Competition(competition="england-2023-24", stages=custom_stages)
    season = (
        SeasonBuilder().add_round_robins(CLUBS[:8]).add_round_robins(CLUBS[:4], CLUBS[4:8], legs=1)
    )
    pool = load_pool_with_record(tmp_path, season, "E0", record)
    assert pool.season_records[0].stages == custom_stages
    assert get_study_columns(pool, "group", "points")[0] == ("Up", 28 + 9)


def test_custom_tiebreak_overrides_built_in_tiebreak(tmp_path):
    record = Competition(competition="england-2023-24", tiebreak="head_to_head")
    [rules] = load_pool_with_record(
        tmp_path, SeasonBuilder().add_round_robins(CLUBS[:4]), "E0", record
    ).season_records
    assert (rules.tiebreak, rules.stages[0].tiebreaks) == ("head_to_head", ())


def test_stages_are_not_inferred_for_native_records(tmp_path):
    records = [
        Competition(competition="league"),
        *formats.parse_result_lines("A 1-0 B", stage="Regular"),
    ]
    records = [replace(record, competition="england-2023-24") for record in records]
    (tmp_path / "a.jsonl").write_bytes(wire.encode_lines(records))
    assert list(Pool(tmp_path).records()) == records


@pytest.mark.parametrize("code", ["SC0", "Island League"])
def test_batch_and_streaming_curves_are_equal(tmp_path, code):
    season = (
        SeasonBuilder()
        .add_round_robins(TWELVE_CLUBS, legs=3)
        .add_round_robins(TOP_SIX, BOTTOM_SIX, legs=1)
    )
    for index, weeks in (3, 6), (40, 1), (100, 11), (200, 2):
        season.rows[index]["date"] += timedelta(weeks=weeks, days=3)
    path = season.write(tmp_path / "season.csv", league=code)
    pool_without_rounds = Pool(path, Options(infer_rounds=False, competition="league"))
    assert not any(listing.fixture.round for listing in pool_without_rounds.listings)
    streaming_curves = final_views(formats.LEAGUE_PROCESSORS, list(pool_without_rounds.records()))[
        "league/league/curves"
    ]
    batch_entropies = [row["entropy"] for row in league(path).rounds]
    assert [row["entropy"] for row in streaming_curves["rounds"]] == pytest.approx(
        batch_entropies, abs=1e-9
    )
    assert len(batch_entropies) == 38
