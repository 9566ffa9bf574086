from datetime import UTC, date, datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pitchwire import wire
from pitchwire.errors import PitchwireError
from pitchwire.producers.pool import Options, Pool
from pitchwire.records import Result
from tests.support.tables import (
    format_pool_diagnostics,
    list_pool_games,
    make_league_games,
    write_odds_csv,
    write_rounds_csv,
    write_text_lines,
)

GAMES = make_league_games()
HEADER = ["Div", "Date", "HomeTeam", "AwayTeam", "FTHG", "FTAG", "B365H", "B365D", "B365A"]
DATE_FORMATS = [
    "%d/%m/%y",
    "%m/%d/%Y",
    "%Y-%m-%d",
    "%d.%m.%Y",
    "%d-%b-%y",
    "%A, %B %d, %Y",
    "%Y%m%d",
]


def read_records(path, **options):
    return list(Pool(path, Options(**options)).records())


@given(
    delimiter=st.sampled_from(",;\t|"),
    decimal_separator=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_ending=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    convert_case=st.sampled_from([str, str.upper, str.lower]),
    date_format=st.sampled_from(DATE_FORMATS),
    title_rows=st.sampled_from([[], [["La Liga, results"], []]]),
)
def test_table_parsing_is_independent_of_csv_dialect(
    tmp_path,
    delimiter,
    decimal_separator,
    encoding,
    line_ending,
    convert_case,
    date_format,
    title_rows,
):
    prices = [price.replace(".", decimal_separator) for price in ("1.5", "4.25", "6")]
    rows = [["SP1", f"{game.day:{date_format}}", *map(str, game[2:]), *prices] for game in GAMES]
    table = [*title_rows, list(map(convert_case, HEADER)), *rows[:5], [""] * 9, *rows[5:]]
    lines = (
        delimiter.join(f'"{cell}"' if delimiter in cell else cell for cell in row) for row in table
    )
    (tmp_path / "saved.csv").write_bytes(line_ending.join(lines).encode(encoding))
    assert read_records(tmp_path / "saved.csv") == read_records(
        write_odds_csv(tmp_path / "clean.csv", GAMES)
    )


def test_workbook_yields_same_records_as_csv(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes on this workbook"])
    worksheet = workbook.create_sheet()
    for row in ["La Liga"], [], HEADER, *(["SP1", *game[1:], 1.5, 4.25, 6] for game in GAMES):
        worksheet.append(row)
    workbook.save(tmp_path / "a.xlsx")
    assert read_records(tmp_path / "a.xlsx") == read_records(
        write_odds_csv(tmp_path / "a.csv", GAMES)
    )


@given(st.text('0123456789,;"\n-/.: aP\x00é', max_size=60), st.integers(0, 300))
def test_corrupt_table_yields_valid_records_or_error(tmp_path, inserted_text, offset):
    text = write_odds_csv(tmp_path / "a.csv", GAMES[:6]).read_text("utf-8")
    path = write_text_lines(tmp_path / "a.csv", text[:offset] + inserted_text + text[offset + 5 :])
    try:
        records = read_records(path)
    except PitchwireError as error:
        assert "a.csv" in str(error)  # noqa: PT017 (either outcome is valid)
    else:
        assert wire.decode_lines(wire.encode_lines(records)) == (records, [])


def write_table_with_dates(path, *dates):
    rows = (f"{day},Hosts {index},Guests {index},1-0" for index, day in enumerate(dates))
    return write_text_lines(path, "Date,Home,Away,Score", *rows)


@pytest.mark.parametrize(
    ("dates", "cause"),
    [
        (["01/02/2018", "03/02/2018"], "row 2: '01/02/2018' could have the day or the month first"),
        (["13/02/2018", "02/14/2018"], "row 3: '02/14/2018' has the month first"),
        (["17/08/13", "17/08/20", "17/08/27"], "row 2: '17/08/13' seems to have the year first"),
        (
            ["2017-08-19", "2017-08-26", "2017-02-09", "2017-03-09", "2017-09-16"],
            "row 4: '2017-02-09' seems to have its day and month swapped",
        ),
    ],
)
def test_ambiguous_date_order_is_rejected(tmp_path, dates, cause):
    with pytest.raises(PitchwireError, match=cause):
        Pool(write_table_with_dates(tmp_path / "a.csv", *dates))


@pytest.mark.parametrize(
    ("order", "expected_date"),
    [("dmy", date(2003, 2, 1)), ("mdy", date(2003, 1, 2)), ("ymd", date(2001, 2, 3))],
)
def test_dates_option_sets_date_order(tmp_path, order, expected_date):
    path = write_table_with_dates(tmp_path / "a.csv", "01/02/03")
    assert list_pool_games(Pool(path, Options(dates=order)))[0].day == expected_date


def test_football_data_dates_default_to_day_first_unless_swapped(tmp_path):
    dates = [date(2018, 8, 10), date(2018, 8, 11)]
    path = write_odds_csv(
        tmp_path / "a.csv",
        [game._replace(day=day) for game, day in zip(GAMES, dates, strict=False)],
    )
    assert [game.day for game in list_pool_games(Pool(path))] == dates
    write_text_lines(
        path, path.read_text("utf-8").replace("10/08", "08/10").replace("11/08", "08/11")
    )
    with pytest.raises(PitchwireError, match="dates='dmy'"):
        Pool(path)


@pytest.mark.parametrize(
    ("date_text", "timezone", "hour"),
    [
        ("19/08/2017", None, 15),
        ("19/08/2017 8:00 PM", "Europe/Madrid", 18),
        ("2017-08-19T20:00-03:00", "Asia/Tokyo", 23),
    ],
)
def test_kickoffs_are_converted_to_utc(tmp_path, date_text, timezone, hour):
    [listing] = Pool(
        write_table_with_dates(tmp_path / "a.csv", date_text), Options(timezone=timezone)
    ).listings
    assert listing.fixture.kickoff == datetime(2017, 8, 19, hour, tzinfo=UTC)


def test_multi_season_file_is_split_when_season_ends_in_august(tmp_path):
    dates = (
        "2019-08-24",
        "2019-12-21",
        "2020-03-08",
        "2020-06-20",
        "2020-07-10",
        "2020-07-25",
        "2020-08-02",
        "2020-09-19",
    )
    pool = Pool(write_table_with_dates(tmp_path / "it.1.csv", *dates))
    assert [listing.fixture.competition for listing in pool.listings] == ["italy-2019-20"] * 7 + [
        "italy-2020-21"
    ]


def test_column_mapping_and_filter_apply_to_custom_table(tmp_path):
    rows = (
        f"{division};{round_number};{day};{home};{away};{home_goals};{away_goals}"
        for division in (1, 2)
        for round_number, day, home, away, home_goals, away_goals in GAMES
    )
    path = write_text_lines(
        tmp_path / "a.csv", "Liga;Spieltag;Datum;Heim;Gast;Tore H;Tore G", *rows
    )
    fields = "round", "date", "home", "away", "home_goals", "away_goals"
    columns = dict(
        zip(fields, ["Spieltag", "Datum", "Heim", "Gast", "Tore H", "tore_g"], strict=True)
    )
    pool = Pool(path, Options(columns=columns, where=["liga=1", "Spieltag<=10"]))
    assert (list_pool_games(pool), format_pool_diagnostics(pool)) == (GAMES[:40], "")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (Options(where=["divison=1"]), "no table has a column 'divison'"),
        (Options(where=["division"]), "expected a condition"),
        (Options(columns={"hosts": "Team 1"}), "no such field"),
        (Options(columns={"round": "Runde"}), "no table has a column 'Runde'"),
    ],
)
def test_inapplicable_option_is_rejected(tmp_path, options, cause):
    with pytest.raises(PitchwireError, match=cause):
        Pool(write_rounds_csv(tmp_path / "a.csv", GAMES), options)


def test_table_parses_score_statuses_and_skips_invalid_rows(tmp_path):
    scores = "2–1", "3-0 awd.", "1:1 abandoned", "P-P", "", "02-Jan", "2-1-2018", "1-0,Park"
    rows = (
        f"2018-02-17,Hosts {index},Guests {index},{score}" for index, score in enumerate(scores)
    )
    pool = Pool(write_text_lines(tmp_path / "a.csv", "Date,Home,Away,Score", *rows))
    results = [
        (record.home_goals, record.status)
        for record in pool.records()
        if isinstance(record, Result)
    ]
    assert (len(pool.listings), results) == (5, [(2, "played"), (3, "awarded"), (1, "abandoned")])
    assert (
        "skipped 2 (rows without a readable score), the first at row 7: '02-Jan'"
        in format_pool_diagnostics(pool)
    )
    assert (
        "skipped 1 (rows with more cells than the header), the first at row 9"
        in format_pool_diagnostics(pool)
    )


def test_unclosed_quotation_mark_is_rejected(tmp_path):
    games = [*GAMES[:3], GAMES[3]._replace(away='"Dundee'), *GAMES[4:]]
    with pytest.raises(PitchwireError, match="row 5: a quotation mark is never closed"):
        Pool(write_rounds_csv(tmp_path / "a.csv", games))
