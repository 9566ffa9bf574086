import csv
import json

import pyarrow.parquet
import pytest

from pitchwire.errors import PitchwireError
from pitchwire.studies.export import export
from pitchwire.table import Table

ROWS = [
    {"team": "Málaga", "score": [2, 1], "change": -0.5, "view": {}, "mixed": 1},
    {"team": '=HYPERLINK("x")', "score": None, "change": 1.0, "view": {}, "mixed": "a"},
]
TABLE = Table(ROWS, made_with={"alpha": 0.5})


def assert_provenance(made_with):
    assert made_with["alpha"] == 0.5
    assert made_with["pitchwire"][0].isdigit()


def test_export_writes_json_lines(tmp_path):
    export(TABLE, tmp_path / "a.jsonl")
    rows = list(map(json.loads, (tmp_path / "a.jsonl").read_bytes().splitlines()))
    for row in rows:
        assert_provenance(row.pop("made_with"))
    assert rows == ROWS


def test_csv_export_escapes_formulas_but_not_numbers(tmp_path):
    export(TABLE, tmp_path / "a.CSV")
    first, second = csv.DictReader((tmp_path / "a.CSV").read_text("utf-8-sig").splitlines())
    assert (first["team"], first["score"], first["change"]) == ("Málaga", "[2,1]", "-0.5")
    assert (second["team"], second["score"]) == ('\'=HYPERLINK("x")', "")
    assert [(row["home_goals"], row["away_goals"]) for row in (first, second)] == [
        ("2", "1"),
        ("", ""),
    ]
    assert_provenance(json.loads(first["made_with"]))


def test_parquet_export_keeps_uniform_column_types(tmp_path):
    export(TABLE, tmp_path / "a.parquet")
    table = pyarrow.parquet.read_table(tmp_path / "a.parquet")
    assert table.to_pylist()[0] == ROWS[0] | {"view": "{}", "mixed": "1"}
    assert_provenance(json.loads(table.schema.metadata[b"made_with"]))


def test_export_rejects_unknown_suffix_without_writing(tmp_path):
    with pytest.raises(PitchwireError, match=r"must end in \.jsonl, \.csv, \.parquet"):
        export(TABLE, tmp_path / "a.xls")
    assert not list(tmp_path.iterdir())
