"""When a runner's tasks may run, on a simulated clock."""

import json
from itertools import pairwise

import pytest

from harness.samples import (
    load_simulated_matches,
    make_goal,
    replace_competition,
)
from pitchwire.engine import Engine, ProcessorRegistry
from pitchwire.engine.task_queue import TaskKey, TaskPriority, TaskQueue
from pitchwire.processors.settings import Settings
from pitchwire.records import Action
from pitchwire.state.sqlite import SqliteStore
from pitchwire.streams import task_scheduler
from pitchwire.streams.task_scheduler import TaskScheduler
from pitchwire.testing import assert_same, final_views

STEP_SECONDS = 0.002


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(task_scheduler, "monotonic", lambda: now[0])
    return now


def run_slice(scheduler, queue, clock):
    """Run one time slice of endless tasks, and return the kinds that had a step."""
    kinds = []
    for task in scheduler.iter_due_tasks():
        queue.run_step(task, lambda _: iter(lambda: None, 0))
        clock[0] += STEP_SECONDS
        kinds.append(task.key.kind)
    return kinds


def count_steps(clock, priority, record_count, batch_count=1000):
    """Return the steps of one endless task between back-to-back batches of 8 ms each."""
    queue = TaskQueue()
    scheduler = TaskScheduler(queue)
    queue.put(TaskKey("c", "task"), priority)
    step_count = 0
    for _ in range(batch_count):
        clock[0] += 0.008
        scheduler.finish_batch(record_count)
        step_count += len(run_slice(scheduler, queue, clock))
    return step_count


@pytest.mark.parametrize(
    ("priority", "record_count", "expected_count"),
    [
        (TaskPriority.LIVE, 3, 1000),
        (TaskPriority.PENDING_RECORDS, 5000, 1000),
        (TaskPriority.SEASON, 3, 333),  # A step of 2 ms, at most once in 20 ms.
        (TaskPriority.LIVE, 5000, 73),  # Overdue after 0.25 s, and then a step in 100 ms.
        (TaskPriority.SEASON, 5000, 29),  # Overdue after 5 s.
    ],
)
def test_task_share_depends_on_priority_and_backlog(clock, priority, record_count, expected_count):
    assert count_steps(clock, priority, record_count) == pytest.approx(expected_count, rel=0.1)


def test_background_task_waits_for_its_share_or_for_idle_input(clock):
    queue = TaskQueue()
    scheduler = TaskScheduler(queue)
    queue.put(TaskKey("c", "season"), TaskPriority.SEASON)
    assert run_slice(scheduler, queue, clock) == ["season"]
    scheduler.finish_batch(1)
    assert run_slice(scheduler, queue, clock) == []
    assert scheduler.compute_timeout(1) == pytest.approx(0.018)
    queue.put(TaskKey("c", "live"), TaskPriority.LIVE)
    assert scheduler.compute_timeout(1) == 0
    assert run_slice(scheduler, queue, clock) == ["live"]
    queue.discard(TaskKey("c", "live"))
    clock[0] += 0.021
    assert [run_slice(scheduler, queue, clock) for _ in range(3)] == [["season"]] * 3


def test_sustained_overload_starves_no_view_and_keeps_queue_bounded(clock):
    """Every batch has a new minute of both live matches, and only one step can follow it."""
    registry = ProcessorRegistry(settings=Settings(forecast_runs=200))
    played, *live_matches = (
        replace_competition(match, "league") for match in load_simulated_matches(3)
    )
    store = SqliteStore()
    engine = Engine(registry, store)
    scheduler = TaskScheduler(engine.tasks)
    applied = list(played)
    store.write(engine.apply(played))
    update_times = {}
    queue_lengths = []
    batch_count = 700
    for batch_index in range(batch_count):
        records = []
        for match in live_matches:
            playable_count = match.index([r for r in match if type(r) is Action][-20])
            bounds = (
                playable_count * index // batch_count for index in (batch_index, batch_index + 1)
            )
            records += match[slice(*bounds)]
            # A missed shot is a point of every timeline, so it enqueues the match's task again.
            for action in [record for record in records[-1:] if type(record) is Action]:
                fields = {"match": action.match, "period": action.period, "order": action.order}
                records.append(
                    make_goal(action.seconds, id=f"{action.id}~", result="fail", **fields)
                )
        applied += records
        scheduler.start_batch()
        write_batches = [engine.apply(records)]
        store.write(write_batches[0])
        clock[0] += 0.05
        scheduler.finish_batch(len(records))
        for task in scheduler.iter_due_tasks():
            write_batches.append(engine.run_next_task(task))
            store.write(write_batches[-1])
            clock[0] += STEP_SECONDS
        for update in (update for batch in write_batches for update in batch.updates):
            update_times.setdefault(update.channel, []).append(clock[0])
        queue_lengths.append(len(engine.tasks))

    # One task for each live match and for each season hook, and the competition's own.
    assert min(queue_lengths[100:]) > 0
    assert max(queue_lengths) <= 12
    for match in live_matches:
        times = update_times[f"match/league/{match[0].match}/momentum"]
        assert max(later - earlier for earlier, later in pairwise(times)) < 2
    assert len(update_times["league/league/forecast"]) >= 5
    team = played[0].home
    assert {f"team/league/{team}/{name}" for name in ("style", "tactics", "numbers")} <= {
        *update_times
    }
    while not engine.is_up_to_date:
        store.write(engine.run_next_task())
    views = {
        name: json.loads(view) for name, view in store.read_competition_views("league").items()
    }
    assert_same(views, final_views(registry, applied))
