import asyncio
from collections import Counter

import pytest

from harness.samples import make_fixture, make_goal
from pitchwire.errors import PitchwireError
from pitchwire.producers.pool import Pool
from pitchwire.producers.replay.chaos import FeedFaultInjector
from pitchwire.producers.replay.playback import MAX_SPEED, Replay
from pitchwire.producers.simulator import simulate_league
from pitchwire.records import Action, Fixture, Result
from pitchwire.wire import encode_lines


@pytest.fixture(scope="module")
def listings():
    return simulate_league(3)[1]


def run_replay(replay):
    sent_records = []

    async def collect_records(records):
        sent_records.extend(records)

    asyncio.run(replay.run(collect_records))
    return sent_records


def find_latest_action_time(records):
    return max(record.seconds for record in records if isinstance(record, Action))


def test_replay_sends_all_records_fixtures_first_results_last(listings):
    sent_records = run_replay(Replay(listings[:8], speed=MAX_SPEED))
    assert set(sent_records) == {record for listing in listings[:8] for record in listing.records()}
    assert all(isinstance(record, Fixture) for record in sent_records[:8])
    assert all(
        isinstance(last_record, Result)
        for last_record in {record.match: record for record in sent_records}.values()
    )


def test_replay_respects_speed_and_pause(listings):
    replay = Replay(listings[:1], speed=10)
    replay.advance(0)
    assert 540 < find_latest_action_time(replay.advance(60)) <= 600
    replay.paused = True
    assert replay.advance(60) == []
    replay.paused = False
    assert 600 < find_latest_action_time(replay.advance(6)) <= 660


def test_replay_skips_gap_between_matches(listings):
    replay = Replay([listings[0], listings[6]])
    minutes = 0
    while not replay.finished:
        replay.advance(60)
        minutes += 1
    assert 180 < minutes < 215


def test_skip_sends_all_earlier_records(listings):
    replay = Replay(listings[:18])
    replay.paused = True
    sent_records = []
    replay.skip_to(round=3)
    while replay.describe_state()["skipping"]:
        sent_records += replay.advance(0)
    assert sum(isinstance(record, Result) for record in sent_records) == 12
    with pytest.raises(PitchwireError, match="round 1 has no upcoming kick-off"):
        replay.skip_to(round=1)


def test_missing_fixture_is_not_sent_as_deletion(tmp_path):
    path = tmp_path / "records.jsonl"
    path.write_bytes(encode_lines([make_fixture(match="m2"), make_goal(5)]))
    sent_records = run_replay(Replay(Pool(path).listings, speed=MAX_SPEED))
    assert [record for record in sent_records if record.match == "m1"] == [make_goal(5)]


def test_chaos_injects_deletions_revisions_and_duplicates(listings):
    sent_records = run_replay(Replay(listings[:2], speed=MAX_SPEED, chaos=FeedFaultInjector(1)))
    assert any(record.deleted for record in sent_records)
    assert any(record.revision and not record.deleted for record in sent_records)
    assert sum(count > 1 for count in Counter(sent_records).values()) > 2
