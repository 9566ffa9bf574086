import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pitchwire.errors import PitchwireError
from pitchwire.producers.readers.tables.notation import parse_decimal_columns
from pitchwire.producers.readers.tables.text_table import TextTable


@given(st.lists(st.from_regex(r"-?[0-9]{1,12}(\.[0-9]{0,9})?", fullmatch=True), min_size=1))
def test_decimal_parser_matches_builtin_float(tmp_path, cells):
    table = TextTable.from_rows(tmp_path, [[cell] for cell in ["x", *cells]])
    assert parse_decimal_columns(table, [0]).ravel().tolist() == list(map(float, cells))


def test_decimal_parser_reads_comma_as_thousands_separator_beside_decimal_point(tmp_path):
    table = TextTable.from_rows(tmp_path, [["x"], ["12"], ["1,234"], ["2.5"]])
    np.testing.assert_equal(parse_decimal_columns(table, [0]).ravel(), [12, 1234, 2.5])


def test_decimal_parser_rejects_ambiguous_comma(tmp_path):
    table = TextTable.from_rows(tmp_path, [["x"], ["12"], ["1,234"], ["2.5"]])
    with pytest.raises(PitchwireError, match="row 3: the comma in '1,234'"):
        parse_decimal_columns(table.select_rows([0, 1]), [0])
