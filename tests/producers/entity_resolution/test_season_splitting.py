from collections import Counter
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pitchwire.football.competition.team_names import TeamNames
from pitchwire.producers.listing import Listing
from pitchwire.producers.pool import Options, Pool
from pitchwire.producers.readers import dispatch
from pitchwire.records import Fixture
from tests.support.calendars import CLUBS, SeasonBuilder, get_study_columns
from tests.support.tables import format_pool_diagnostics, write_text_lines

SIX_CLUBS = CLUBS[:6]


def count_matches_by_competition(pool):
    return dict(Counter(listing.fixture.competition for listing in pool.listings))


def build_seasons(*start_dates, labels=None):
    season = SeasonBuilder()
    for start_date in start_dates:
        season.day = start_date
        season.add_round_robins(SIX_CLUBS, labels=labels)
    return season


@pytest.mark.parametrize("labels", [None, [""]])
@pytest.mark.parametrize("file_count", [1, 2])
def test_two_seasons_with_one_name_are_split_with_warning(tmp_path, labels, file_count):
    start_dates = date(2022, 8, 6), date(2023, 8, 5)
    for index, file_start_dates in enumerate(
        [start_dates] if file_count == 1 else zip(start_dates)
    ):
        build_seasons(*file_start_dates, labels=labels).write(
            tmp_path / f"{index}.csv", league="E0", season="2023/24"
        )
    pool = Pool(tmp_path)
    assert count_matches_by_competition(pool) == {"england-2022-23": 30, "england-2023-24": 30}
    assert "span 2 seasons" in format_pool_diagnostics(pool)


@pytest.mark.parametrize("labels", [None, [""]])
def test_calendar_season_can_extend_into_next_year(tmp_path, labels):
    start_dates = date(2019, 6, 1), date(2020, 11, 21), date(2021, 6, 5)
    pool = build_seasons(*start_dates, labels=labels).build_pool(tmp_path)
    assert count_matches_by_competition(pool) == {
        f"island-league-{year}": 30 for year in (2019, 2020, 2021)
    }
    assert "is assumed to run until 2021-01-23" in format_pool_diagnostics(pool)


@given(st.integers(0, 29), st.integers(1, 4), st.sampled_from([-10, -1, 1]), st.booleans())
@example(start_index=22, row_count=4, year_offset=1, has_season_column=False)
@example(start_index=2, row_count=4, year_offset=-1, has_season_column=False)
def test_mistyped_year_is_corrected_with_warning(
    tmp_path, start_index, row_count, year_offset, has_season_column
):
    season = build_seasons(date(2023, 9, 2))
    expected_dates = [row["date"] for row in season.rows]
    for row in season.rows[start_index : start_index + row_count]:
        row["date"] = row["date"].replace(year=row["date"].year + year_offset)
    pool = season.build_pool(tmp_path, **{"season": "2023/24"} if has_season_column else {})
    assert [listing.fixture.kickoff.date() for listing in pool.listings] == expected_dates
    assert "has the wrong year" in format_pool_diagnostics(pool)


@pytest.mark.parametrize(
    ("code", "year", "name"),
    [
        ("1920", 2019, "2019-20"),
        ("2021", 2020, "2020-21"),
        ("2021", 2021, "2021"),
        ("910", 2009, "2009-10"),
    ],
)
def test_four_digit_season_code_can_denote_two_years(tmp_path, code, year, name):
    pool = build_seasons(date(year, 8, 1)).build_pool(tmp_path, season=code)
    assert count_matches_by_competition(pool) == {f"island-league-{name}": 30}


@pytest.mark.parametrize("code", ["MLS", "Island League"])
def test_second_meeting_with_same_score_is_not_duplicate(tmp_path, code):
    season = build_seasons(date(2023, 4, 1))
    season.rows[9:9] = [row | {"date": date(2023, 4, 19)} for row in season.rows[:3]]
    pool = season.build_pool(tmp_path, code)
    assert get_study_columns(pool, "played") == [11] * 6
    assert format_pool_diagnostics(pool).count("repeat") == 0


def test_repeat_fixture_violating_rules_is_counted_and_reported(tmp_path):
    season = build_seasons(date(2023, 8, 5))
    season.rows.append(season.rows[0] | {"date": date(2023, 8, 23), "score": "4-4"})
    pool = season.build_pool(tmp_path, "E0")
    assert len(pool.listings) == 31
    assert "Ash hosts Fir a second time" in format_pool_diagnostics(pool)


def test_four_leg_season_split_across_files_keeps_all_matches(tmp_path):
    season = SeasonBuilder().add_round_robins(SIX_CLUBS, legs=4)
    season.write(tmp_path / "autumn.csv", 30, league="Island League", season="2023/24")
    del season.rows[:30]
    season.write(tmp_path / "spring.csv", league="Island League", season="2023/24")
    assert get_study_columns(Pool(tmp_path), "played") == [20] * 6


@given(st.integers(2, 8), st.sampled_from([[""], None]))
def test_clubs_renamed_mid_season_are_merged(tmp_path, round_count, labels):
    season = build_seasons(date(2023, 8, 5), labels=labels)
    for row in season.rows[: 3 * round_count]:
        row |= {"home": f"{row['home']} Town", "away": f"{row['away']} Town"}
    assert get_study_columns(season.build_pool(tmp_path), "played") == [10] * 6


def test_non_league_club_is_not_merged_with_similar_name(tmp_path):
    season = (
        SeasonBuilder()
        .add_round_robins([*CLUBS[:7], "Yew United"])
        .add_ties((CLUBS[6], "Yew"), legs=2)
    )
    assert get_study_columns(season.build_pool(tmp_path), "played") == [14] * 8


def mock_provider_fixtures(monkeypatch, *sides, **fields):
    """Patch the reader to add weekly provider fixtures, one for each pair in `sides`.

    Each side is a (name, id) tuple.
    """
    listings = [
        Listing(
            Fixture(
                competition="island-2023-24",
                match=str(index),
                kickoff=datetime(2023, 8, 5, 15, tzinfo=UTC) + timedelta(weeks=index),
                home=home[0],
                home_id=home[1],
                away=away[0],
                away_id=away[1],
                source="provider",
                **fields,
            ),
            events=list,
        )
        for index, (home, away) in enumerate(sides)
    ]
    original_read = dispatch.read_paths
    monkeypatch.setattr(
        dispatch, "read_paths", lambda *arguments: [*listings, *original_read(*arguments)]
    )


def list_home_teams(pool):
    """Return the home team names, asserting that the engine would not rename any team."""
    fixtures = [listing.fixture for listing in pool.listings]
    assert list(map(TeamNames(fixtures).rename_teams, fixtures)) == fixtures
    return [fixture.home for fixture in fixtures]


@pytest.mark.parametrize(
    ("alias", "expected_names"),
    [
        ("Elm,Elm", ["Oak (1)", "Oak (2)", "Fir Town", "Fir Town"]),
        ("Oak (2),Oak Rovers", ["Oak (1)", "Oak Rovers", "Fir Town", "Fir Town"]),
        ("Oak,Oaks", ["Oaks", "Oaks", "Fir Town", "Fir Town"]),
        ("Fir,Firs", ["Oak (1)", "Oak (2)", "Firs", "Firs"]),
    ],
)
def test_team_ids_separate_same_name_clubs_unless_aliased(
    tmp_path, monkeypatch, alias, expected_names
):
    hosts = ("Oak", "1"), ("Oak", "2"), ("Fir", "3"), ("Fir Town", "3")
    mock_provider_fixtures(
        monkeypatch, *((host, (f"Guests {index}", f"g{index}")) for index, host in enumerate(hosts))
    )
    aliases = write_text_lines(tmp_path / "aliases.csv", "alias,team", alias)
    assert list_home_teams(Pool([], Options(aliases=aliases))) == expected_names


def test_merged_match_combines_fields_of_all_sources(tmp_path, monkeypatch):
    mock_provider_fixtures(monkeypatch, (("Ash", "1"), ("Birch", "2")))
    row = "2023-08-05,Ash,Birch,1-0,Group B,TRUE"
    path = write_text_lines(tmp_path / "island.csv", "date,home,away,score,round,neutral", row)
    [fixture] = [listing.fixture for listing in Pool(path).listings]
    assert (fixture.stage, fixture.group, fixture.neutral) == ("Group stage", "Group B", True)
    assert (fixture.source, fixture.home_id) == ("provider", "1")


def test_provider_regular_season_stage_is_normalized_to_none(monkeypatch):
    mock_provider_fixtures(monkeypatch, (("Ash", "1"), ("Birch", "2")), stage="Regular Season")
    assert Pool([]).listings[0].fixture.stage is None


@pytest.mark.parametrize("sort_column", ["date", "home"])
@pytest.mark.parametrize("legs", [1, 2])
def test_annual_competition_triggers_no_year_correction(tmp_path, sort_column, legs):
    season = SeasonBuilder()
    for year in range(2015, 2021):
        season.day = date(year, 6, 3)
        season.add_round_robins(SIX_CLUBS[:: -1 if year % 2 else 1], legs=legs)
    season.rows.sort(key=lambda row: row[sort_column])
    pool = season.build_pool(tmp_path)
    assert list(count_matches_by_competition(pool).values()) == [15 * legs] * 6
    assert format_pool_diagnostics(pool) == ""
