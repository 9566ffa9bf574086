import json
import time

import pytest

from harness.samples import (
    compute_batch_views,
    load_real_matches,
    make_action,
    make_deletion,
    make_fixture,
    make_goal,
)
from pitchwire.engine import Engine, ProcessorRegistry
from pitchwire.engine.point_in_time import PointInTimeReader
from pitchwire.records import Action, Clock
from pitchwire.state.sqlite import SqliteStore
from pitchwire.testing import assert_same


def decode_views(views):
    return {channel: json.loads(view) for channel, view in views.items()}


@pytest.fixture
def store():
    store = SqliteStore()
    engine = Engine(ProcessorRegistry(), store)
    store.apply_records = lambda *records: store.write(engine.apply(records))
    return store


def test_as_of_query_matches_views_at_that_time(store, data):
    *earlier_matches, target_match, later_match = load_real_matches(6, "Arsenal")
    history = [record for match in earlier_matches for record in match]
    store.apply_records(*history, *target_match, *later_match)
    cutoff_action = [
        record for record in target_match if isinstance(record, Action) and record.period == 2
    ][300]
    match_fields = {"competition": cutoff_action.competition, "match": cutoff_action.match}
    clock_record = Clock(**match_fields, period=2, seconds=cutoff_action.seconds)
    truncated_views = compute_batch_views(
        [*history, *target_match[: target_match.index(cutoff_action) + 1], clock_record]
    )
    as_of_views = PointInTimeReader(
        store, ProcessorRegistry(), cutoff_action.competition
    ).query_views(cutoff_action.match, (2, cutoff_action.seconds))
    expected = {
        name: view for name, view in truncated_views.items() if f"/{cutoff_action.match}/" in name
    }
    assert_same(decode_views(as_of_views), expected)


def test_delayed_views_exclude_later_goal_and_its_deletion(store):
    timestamps = []
    for records in (
        [make_fixture(), make_action(1)],
        [make_goal(5)],
        [make_deletion(make_goal(5))],
    ):
        store.apply_records(*records)
        time.sleep(0.02)
        timestamps.append(time.time())
        time.sleep(0.02)
    reader = PointInTimeReader(store, ProcessorRegistry(), "league")
    for step, goals in ((0, 0), (1, 1), (2, 0), (1, 1), (0, 0)):
        views = decode_views(reader.query_views("m1", None, timestamps[step]))
        assert views["match/league/m1/live"]["score"] == [goals, 0]
        assert_same(
            views["league/league/table"],
            compute_batch_views([make_fixture(), make_action(1), *[make_goal(5)] * goals])[
                "league/league/table"
            ],
        )
    assert reader.query_views("m1", None, timestamps[0] - 60) == {}
