import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pitchwire.cli.flags import render_flags
from pitchwire.errors import (
    format_parameter,
)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("set parameter `min_actions` first", "set --min-actions first"),
        ("parameter `columns`: no such field", "--column: no such field"),
        ("`last=5` `venue='home'` leaves no match", "--last 5 --venue home leaves no match"),
        ("see `LeagueStudy.table`", "see --show table"),
        ("Object missing required field `match`", "Object missing required field `match`"),
        (r"`where='\N'`", r"`where='\N'`"),
    ],
)
def test_render_flags_replaces_only_parameter_references(message, expected):
    assert render_flags(message) == expected


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("'\"`\\=\n é5") | st.text())
def test_render_flags_preserves_any_string_value(value):
    assert render_flags(f"{format_parameter('where', value)}: x") == f"--where {value}: x"
