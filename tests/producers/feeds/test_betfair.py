import bz2
import json
from itertools import chain, pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pitchwire.errors import PitchwireError
from pitchwire.producers.feeds.betfair import parse_batches, read_chunks
from pitchwire.producers.listing import Notes
from pitchwire.records import Fixture, Odds
from tests.support.providers import make_betfair_stream

STREAM = make_betfair_stream()
FAILURE_STATUS = {"op": "status", "statusCode": "FAILURE", "errorCode": "INVALID_APP_KEY"}
FAILURE_LINE = b"\n%b\n" % json.dumps(FAILURE_STATUS).encode()


def read_records(source, diagnostics=None, warn=pytest.fail):
    return list(chain(*parse_batches(source, Path("s"), diagnostics or Notes(), warn)))


@given(st.lists(st.integers(0, len(STREAM))))
def test_parsing_is_independent_of_chunk_boundaries(split_offsets):
    records = read_records(
        STREAM[start:end] for start, end in pairwise([0, *sorted(split_offsets), len(STREAM)])
    )
    assert records == read_records([STREAM])
    assert [type(record) for record in records] == [Fixture, Odds, Odds]


def test_feed_skips_invalid_line_and_continues():
    diagnostics = Notes()
    assert read_records([b"\n{oops\n", STREAM], diagnostics) == read_records([STREAM])
    assert "line 2" in diagnostics.lines()[0]


def test_failure_status_before_more_data_only_warns():
    warnings = []
    assert read_records([FAILURE_LINE, STREAM], warn=warnings.append) == read_records([STREAM])
    assert warnings == ["s: Betfair reports a failure: INVALID_APP_KEY"]


def test_failure_status_at_end_of_stream_raises():
    with pytest.raises(PitchwireError, match=r"ended after .* INVALID_APP_KEY"):
        read_records([STREAM, FAILURE_LINE], warn=[].append)


def test_missing_market_definition_warns_once_and_raises():
    warnings = []
    diagnostics = Notes()
    with pytest.raises(PitchwireError, match="no football Match Odds"):
        read_records([STREAM.partition(b"\n")[2]], diagnostics, warnings.append)
    assert ["EX_MARKET_DEF" in line for line in warnings] == [True]
    assert "skipped 2" in diagnostics.lines()[0]


def test_feed_reads_compressed_file(tmp_path):
    (path := tmp_path / "s.bz2").write_bytes(bz2.compress(STREAM))
    assert read_records(read_chunks(path, follow=False)) == read_records([STREAM])


def test_tailed_file_can_be_appended_to_or_truncated(tmp_path):
    (path := tmp_path / "s.jsonl").write_bytes(b"first")
    source = read_chunks(path, follow=True)
    assert next(source) == b"first"
    path.write_bytes(b"first, second")
    assert next(source) == b", second"
    path.write_bytes(b"new")
    assert [next(source), next(source)] == [b"\n", b"new"]
