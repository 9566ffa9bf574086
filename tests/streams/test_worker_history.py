"""A cup on one worker uses a league on another worker as its history source."""

import pytest
from msgspec.structs import replace

from harness.samples import compute_batch_views, make_deletion
from harness.stack import wait_for_views
from pitchwire.records import Result
from pitchwire.streams.topics import DEFAULT_PARTITION_COUNT, compute_partition
from tests.support.seasons import CUP, LEAGUE, get_team_side, make_team_records

pytestmark = pytest.mark.kafka


@pytest.mark.slow
def test_history_propagates_across_workers_and_restarts(stack):
    def is_first_half(name):  # The range assignor gives each worker a contiguous half.
        return compute_partition(name, DEFAULT_PARTITION_COUNT) < DEFAULT_PARTITION_COUNT // 2

    cup_name = next(
        name
        for index in range(99)
        if is_first_half(name := f"cup-{index}") != is_first_half(LEAGUE)
    )
    cup_records = make_team_records(cup_name, 3)
    league_records = make_team_records(LEAGUE, 0, 1, 2, 4)
    result = next(record for record in league_records if isinstance(record, Result))
    workers = [stack.start_worker(), stack.start_worker()]
    gateway = stack.start_gateway()
    sent_records = []
    stack.wait_for_workers(2)

    def send_and_wait(*records):
        sent_records.extend(records)
        stack.publisher.send(records)
        wait_for_views(gateway.fetch_views, compute_batch_views(sent_records), 120)

    send_and_wait(replace(CUP, competition=cup_name), *cup_records)
    send_and_wait(*league_records)
    assert get_team_side(gateway.fetch_views(), cup_records, "style")["baseline"]["matches"] == 3
    send_and_wait(replace(result, home_goals=9, revision=1))

    # The cup gets no more records, so only its stored history cursor can trigger a reload.
    assert [worker.stop() for worker in workers] == [0, 0]
    workers += [stack.start_worker(), stack.start_worker()]
    stack.wait_for_workers(2)
    send_and_wait(make_deletion(league_records[0]))
    assert get_team_side(gateway.fetch_views(), cup_records, "style")["baseline"]["matches"] == 2
    assert "Traceback" not in "".join(worker.read_output() for worker in workers)
