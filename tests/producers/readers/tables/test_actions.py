import json

import pandas as pd
import pytest

from pitchwire import wire
from pitchwire.producers.pool import Options, Pool
from pitchwire.records import Action, Clock
from tests.support.tables import format_pool_diagnostics, write_text_lines

HEADER = (
    "game_id,action_id,period_id,time_seconds,team_id,player_id,"
    "start_x,start_y,end_x,end_y,type_id,result_id"
)
PASS = 0
SHOT = 11


def write_action_table(path, away_x=95.0, extra_rows=()):
    shots = [
        f"7,{index},1,{index}0.5,{22 if index % 2 else 11},9,"
        f"{away_x if index % 2 else 95},30,,,{SHOT},0"
        for index in range(1, 8)
    ]
    return write_text_lines(
        path, HEADER, f"7,0,1,0.25,11,,52.5,34,40.25,30,{PASS},1", *shots, *extra_rows
    )


def list_actions(pool):
    return [record for record in pool.records() if isinstance(record, Action)]


def test_spadl_ids_are_mapped_to_actions(tmp_path):
    pool = Pool(write_action_table(tmp_path / "a.csv"))
    first, second, *_ = list_actions(pool)
    assert first == Action(
        competition="actions", match="7", id="0", period=1, seconds=0.25, side="home",
        type="pass", result="success", x=52.5, y=34, end_x=40.25, end_y=30,
    )  # fmt: skip
    assert (second.side, second.type, second.player, second.end_x) == ("away", "shot", "9", None)


def test_table_without_home_team_is_read_with_warning(tmp_path):
    pool = Pool(write_action_table(tmp_path / "a.csv"))
    assert "assumed to be at home" in format_pool_diagnostics(pool)


def test_table_records_round_trip_through_encoding(tmp_path):
    pool = Pool(write_action_table(tmp_path / "a.csv"))
    records = list(pool.records())
    assert wire.decode_lines(wire.encode_lines(records)) == (records, [])


@pytest.mark.parametrize("name", ["b.parquet", "b.xlsx", "b.csv"])
def test_dataframe_yields_same_actions_in_every_file_format(tmp_path, name):
    frame = pd.read_csv(write_action_table(tmp_path / "a.csv"))
    match name:
        case "b.parquet":
            frame.to_parquet(tmp_path / name)
        case "b.xlsx":
            frame.to_excel(tmp_path / name)
        case "b.csv":
            frame.rename(columns=str.upper).to_csv(tmp_path / name, sep=";", decimal=",")
    assert list_actions(Pool(tmp_path / name)) == list_actions(Pool(tmp_path / "a.csv"))


@pytest.mark.parametrize(("direction", "expected_x"), [(None, 95), ("home", 95), ("acting", 10)])
def test_away_coordinates_are_flipped_by_attack_direction(tmp_path, direction, expected_x):
    pool = Pool(write_action_table(tmp_path / "a.csv", away_x=10), Options(direction=direction))
    assert [action.x for action in list_actions(pool)[1:3]] == [expected_x, 95]
    assert ("rotated 180°" in format_pool_diagnostics(pool)) == (direction is None)


def test_invalid_rows_are_skipped_and_action_ids_are_unique(tmp_path):
    extra_rows = [
        "7,8,1,90,11,9,126,30,,,0,1", "7,9,1,91,11,9,5,30,,,header,1", "7,10,1,92,33,9,5,30,,,0,1",
        "7,11,1,93,11,9,5,30,,,0,1", "7,11,1,93,11,9,5,30,,,0,1", "7,11,2,1,11,9,5,30,,,0,1",
    ]  # fmt: skip
    pool = Pool(write_action_table(tmp_path / "a.csv", extra_rows=extra_rows))
    assert len({action.id for action in list_actions(pool)}) == len(list_actions(pool)) == 10
    causes = [cause.removeprefix("rows with a bad ") for _, cause in pool.notes.skipped]
    assert causes == ["x", "type", "side"]
    assert "the first at row 10" in format_pool_diagnostics(pool)


def test_custom_action_table_joins_results_table(tmp_path):
    write_text_lines(
        tmp_path / "derby.csv",
        "Date,Home,Away,Half,Seconds,Team,Type,Result",
        "17 Feb 2018,Hill FC,Vale,1,3,Vale,Throw In,Success",
        "17 Feb 2018,Hill FC,Vale,2,9,Hill FC,SHOT,success",
    )
    write_text_lines(
        tmp_path / "results.csv", "Round,Date,Home,Away,Score", "4,2018-02-17,Hill,Vale,1-0"
    )
    pool = Pool(tmp_path)
    [listing] = pool.listings
    assert listing.fixture.home == "Hill FC"
    assert listing.fixture.round == 4
    assert format_pool_diagnostics(pool) == ""
    assert [(action.type, action.scorer) for action in list_actions(pool)] == [
        ("throw_in", None),
        ("shot", "home"),
    ]


@pytest.mark.parametrize("orient", ["records", "columns", "split", "table", "lines", "python"])
def test_dataframe_yields_same_actions_in_every_json_orient(tmp_path, orient):
    frame = pd.read_csv(write_action_table(tmp_path / "a.csv"))
    path = tmp_path / "b.json"
    if orient == "python":
        path.write_text(json.dumps(frame.to_dict("records")))
    else:
        frame.to_json(path, orient=orient.replace("lines", "records"), lines=orient == "lines")
    assert list_actions(Pool(path)) == list_actions(Pool(tmp_path / "a.csv"))


def test_home_team_is_inferred_from_attack_direction(tmp_path):
    rows = [
        f"7,{index},1,{index},{22 if index % 2 else 11},9,{95 if index % 2 else 10},30,,,11,0"
        for index in range(8)
    ]
    pool = Pool(write_text_lines(tmp_path / "a.csv", HEADER, *rows))
    assert (pool.listings[0].fixture.home, list_actions(pool)[0].side) == ("22", "away")
    assert {action.x for action in list_actions(pool)} == {95}


@pytest.mark.parametrize(
    ("second_player_id", "expected_ids"), [(502, ["501", "502"]), (501, [None, None])]
)
def test_player_ids_are_preserved_unless_duplicated(tmp_path, second_player_id, expected_ids):
    header = "period,seconds,team_name,team_id,home_team_id,player_name,player_id,type,result"
    rows = ["1,1,Vale,702,701,Ana  Reis,501,0,1", f"1,2,Hill,701,701,Bo,{second_player_id},0,1"]
    pool = Pool(write_text_lines(tmp_path / "a.csv", header, *rows))
    assert (pool.listings[0].fixture.home, pool.listings[0].fixture.home_id) == ("Hill", "701")
    assert [action.player_id for action in list_actions(pool)] == expected_ids
    assert list_actions(pool)[0].player == "Ana Reis"


@pytest.mark.parametrize(("seconds", "ended_periods"), [(900, [1]), (2750, [1, 2])])
def test_second_half_ends_only_after_full_duration(tmp_path, seconds, ended_periods):
    pool = Pool(
        write_action_table(tmp_path / "a.csv", extra_rows=[f"7,9,2,{seconds},11,9,5,30,,,0,1"])
    )
    assert [
        record.period for record in pool.records() if isinstance(record, Clock)
    ] == ended_periods
