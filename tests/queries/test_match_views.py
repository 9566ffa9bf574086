"""A match's views from files."""

from msgspec.json import decode, encode

import pitchwire
from harness.samples import flatten_matches, load_real_matches, replace_competition
from pitchwire import testing
from pitchwire.engine import ProcessorRegistry
from pitchwire.processors.style.processor import Style
from pitchwire.queries.match_views import query_match_views
from pitchwire.records import Competition
from pitchwire.wire import encode_lines


def test_query_match_views_uses_followed_competition(data, tmp_path):
    *league_matches, cup_match = load_real_matches(3, "Arsenal")
    league_records = flatten_matches(league_matches)
    cup_records = replace_competition(cup_match, "cup")
    rules = Competition(competition="cup", follows=(league_records[0].competition,))
    (tmp_path / "all.jsonl").write_bytes(encode_lines([*league_records, rules, *cup_records]))
    pool = pitchwire.Pool(tmp_path / "all.jsonl")
    fixture = pool.listings[-1].fixture
    registry = ProcessorRegistry([Style])
    channel = f"match/cup/{fixture.match}/style"

    _, (view,) = query_match_views(pool, fixture, registry)

    testing.assert_same(
        decode(encode(view)), testing.final_views(registry, pool.records())[channel]
    )
    assert decode(encode(view)) != testing.final_views(registry, cup_records)[channel]
