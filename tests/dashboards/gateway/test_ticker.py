"""How the ticker recognises a manual clock in the hub's updates."""

import json

import pytest

from pitchwire.dashboards.gateway.ticker import _has_manual_clock
from pitchwire.state.store import StoredUpdate


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        ({"clock": "hand"}, True),
        ({"clock": "feed", "nested": {"clock": "hand"}}, False),
        ({}, False),
        (None, False),
    ],
)
def test_has_manual_clock_reads_only_top_level_clock_field(view, expected):
    encoded_view = None if view is None else json.dumps(view).encode()
    update = StoredUpdate(1, 0.0, "match/league/m1/live", encoded_view)
    assert _has_manual_clock(update) is expected
