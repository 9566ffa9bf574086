"""The task queue's priorities, replacement and deadlines."""

from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from pitchwire.engine.task_queue import TIMEOUTS, TaskKey, TaskPriority, TaskQueue

LIVE = TaskPriority.LIVE
REFRESH = TaskPriority.REFRESH
SEASON = TaskPriority.SEASON


class QueueHarness:
    """Runs tasks of `subject` steps each, and logs each step as the kind and the step's index."""

    def __init__(self):
        self.queue = TaskQueue()
        self.log = []

    def put(self, kind, priority, step_count=1, competition="c"):
        self.queue.put(TaskKey(competition, kind, step_count), priority)
        return self

    def start_task(self, key):
        for index in range(key.subject):
            if index:
                yield
            self.log.append(f"{key.kind}{index}")

    def run_steps(self, count=1000):
        """Run up to `count` steps, and return their log."""
        self.log = []
        for _ in range(count):
            if task := self.queue.select():
                self.queue.run_step(task, self.start_task)
        return " ".join(self.log)


def test_tasks_run_by_priority_and_then_in_order_of_arrival():
    harness = QueueHarness().put("a", SEASON).put("b", LIVE, 2).put("c", REFRESH).put("d", LIVE)
    assert harness.run_steps() == "b0 b1 d0 c0 a0"
    assert (len(harness.queue), harness.queue.has_tasks("c")) == (0, False)


def test_higher_priority_task_runs_between_steps_of_lower_one():
    harness = QueueHarness().put("a", SEASON, 3)
    assert harness.run_steps(1) == "a0"
    assert harness.put("b", LIVE).run_steps() == "b0 a1 a2"


def test_newer_task_replaces_waiting_one_and_keeps_its_position_and_priority():
    harness = QueueHarness().put("a", LIVE).put("b", LIVE).put("a", SEASON).put("a", LIVE)
    assert harness.run_steps() == "a0 b0"


def test_replacement_keeps_earlier_deadline():
    harness = QueueHarness().put("a", SEASON)
    harness.queue.now = TIMEOUTS[SEASON] - 0.1
    assert harness.put("a", SEASON).queue.select_overdue() is None
    harness.queue.now = TIMEOUTS[SEASON]
    assert harness.queue.select_overdue().key.kind == "a"


def test_started_task_finishes_and_then_runs_once_more():
    harness = QueueHarness().put("a", LIVE, 2).put("b", LIVE)
    harness.run_steps(1)
    assert harness.put("a", LIVE, 2).put("a", LIVE, 2).run_steps() == "a1 b0 a0 a1"


def test_higher_priority_restarts_started_task():
    harness = QueueHarness().put("a", REFRESH, 2)
    harness.run_steps(1)
    assert harness.put("a", LIVE, 2).run_steps() == "a0 a1"


def test_overdue_tasks_share_every_second_step():
    harness = QueueHarness().put("a", SEASON, 2).put("b", SEASON, 2)
    harness.queue.now = 100
    harness.put("c", LIVE, 9)
    steps = []
    for _ in range(8):
        harness.queue.now += 0.001
        steps.append(harness.run_steps(1))
    assert steps == ["c0", "a0", "c1", "b0", "c2", "a1", "c3", "b1"]


def test_select_ignores_tasks_below_max_priority():
    queue = QueueHarness().put("a", SEASON).queue
    assert (queue.select(LIVE), queue.find_highest_priority()) == (None, SEASON)


def test_discard_competition_keeps_other_competitions():
    harness = QueueHarness().put("a", LIVE, 2).put("b", SEASON, competition="other")
    harness.run_steps(1)
    harness.queue.discard_competition("c")
    assert (harness.queue.has_tasks("c"), harness.run_steps()) == (False, "b0")


@given(st.lists(st.tuples(st.sampled_from([*TaskPriority][:-1]), st.integers(1, 4)), max_size=6))
def test_every_task_finishes_while_all_are_enqueued_again_before_each_step(tasks):
    harness = QueueHarness()
    steps = Counter()
    for _ in range(200):
        for index, (priority, step_count) in enumerate(tasks):
            harness.put(f"{index}:", priority, step_count)
        harness.queue.now += 0.1
        steps[harness.run_steps(1)] += 1
        assert len(harness.queue) <= len(tasks)
    assert all(steps[f"{index}:{count - 1}"] for index, (_, count) in enumerate(tasks))
