"""No sequence of valid records makes the engine raise, or contain an error."""

from typing import get_args

import pytest
from hypothesis import given, note, settings
from hypothesis import strategies as st

from harness.samples import make_action, make_fixture
from pitchwire.records import Record
from pitchwire.wire import encode_lines
from tests.support.faulty_plugins import POISON_PLAYER, inject_build_error
from tests.support.record_generator import (
    check_engine_reports_no_error,
    generate_records,
    generate_script,
)

pytestmark = pytest.mark.faults


@settings(max_examples=20)
@given(st.integers(0, 2**32))
def test_engine_reports_no_error_for_arbitrary_valid_records(seed):
    records = generate_records(generate_script(seed).encode())
    note(encode_lines(records).decode())
    check_engine_reports_no_error(records)


def test_forecast_separates_two_inferred_stages_with_one_name():
    grouped_fixture = make_fixture(match="m3", stage="League", group="A", home="Fell", away="Tarn")
    check_engine_reports_no_error(
        [make_fixture(), make_fixture(match="m2", home="Dale", away="Moor"), grouped_fixture]
    )


def test_generator_covers_every_record_type_with_every_flag():
    records = [
        record for seed in range(120) for record in generate_records(generate_script(seed).encode())
    ]
    for flag in ("by_hand", "lifted", "deleted"):
        for value in (True, False):
            assert {type(record) for record in records if getattr(record, flag) is value} == set(
                get_args(Record)
            )


def test_check_fails_on_contained_error(monkeypatch):
    inject_build_error(monkeypatch.setattr)
    with pytest.raises(IndexError):
        check_engine_reports_no_error([make_fixture(), make_action(1, player=POISON_PLAYER)])
