import pytest

from pitchwire.producers.simulator import simulate_league
from pitchwire.records import Result
from pitchwire.wire import decode_lines, encode_lines


@pytest.fixture(scope="module")
def listings():
    return simulate_league(3)[1]


@pytest.fixture(scope="module")
def records(listings):
    """The records of the first 30 matches."""
    return [record for listing in listings[:30] for record in listing.records()]


def test_simulator_output_depends_only_on_seed(listings):
    assert simulate_league(3)[1][5].records() == listings[5].records()
    assert simulate_league(4)[1][5].records() != listings[5].records()


def test_simulator_schedules_double_round_robin(listings):
    assert len({(listing.fixture.home, listing.fixture.away) for listing in listings}) == 12 * 11


def test_simulator_flags_fixtures_as_simulated(listings):
    assert all(listing.fixture.simulated for listing in listings)


def test_simulated_records_round_trip_through_encoding(records):
    assert decode_lines(encode_lines(records)) == (records, [])


def test_simulated_goal_rate_is_plausible(records):
    goal_count = sum(
        record.home_goals + record.away_goals for record in records if isinstance(record, Result)
    )
    assert 2 < goal_count / 30 < 3.6
