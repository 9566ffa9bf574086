import pytest

from harness.samples import make_fixture
from pitchwire.producers.readers.event_data import build_match_records
from pitchwire.records import Period


@pytest.mark.parametrize(
    ("minutes_by_period", "expected_start_minutes"),
    [
        ({1: 47, 2: 48, 3: 16, 4: 17, 5: 9}, [0, 62, 115, 132, 154]),
        ({1: 47, 2: 48, 5: 9}, [0, 62, 115]),
        ({2: 48}, [60]),
    ],
)
def test_period_starts_include_standard_breaks(minutes_by_period, expected_start_minutes):
    records = build_match_records(
        make_fixture(), [], {period: 60 * minutes for period, minutes in minutes_by_period.items()}
    )
    offsets = [
        record.start - make_fixture().kickoff for record in records if isinstance(record, Period)
    ]
    assert [offset.total_seconds() / 60 for offset in offsets] == expected_start_minutes
