import pytest

from pitchwire.table import Table


@pytest.fixture
def html():
    rows = [{"team": "<b>A & B</b>", "score": [2, 1], "hidden": "secret"}] * 1000
    return Table(rows, "<i>Title", ("team", "score"))._repr_html_()


def test_table_html_shows_first_30_rows_with_escaped_cells(html):
    assert html.count("<td>&lt;b&gt;A &amp; B&lt;/b&gt;</td><td>2-1</td>") == 30
    assert "30 of 1,000 rows" in html


def test_table_html_escapes_title(html):
    assert "<i>" not in html
    assert "&lt;i&gt;Title" in html


def test_table_html_omits_unselected_columns(html):
    assert "secret" not in html
