"""The queue of background tasks. It has no clock, and does not know what a task does."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from math import inf
from operator import attrgetter
from typing import NamedTuple


class TaskPriority(IntEnum):
    """Lower values run first."""

    PENDING_RECORDS = 0
    """A restore for which accepted records are waiting."""
    LIVE = 1
    """A live match's timelines, and the forecast after a goal."""
    HISTORY = 2
    """Any other restore, and reading the history sources."""
    REFRESH = 3
    """The forecast after a minute or a quote."""
    STALE_MATCHES = 4
    SEASON = 5
    """The views of low priority, such as the teams'."""
    PRECOMPUTATION = 6
    CLEANUP = 7
    EVICTED = 8
    """Loading a competition only to run its tasks."""


TIMEOUTS = dict.fromkeys(TaskPriority, 5.0) | {
    TaskPriority.PENDING_RECORDS: 0.25,
    TaskPriority.LIVE: 0.25,
    TaskPriority.REFRESH: 2.0,
    TaskPriority.EVICTED: 60.0,
}
"""Seconds from when a task is enqueued to its deadline."""


class TaskKey(NamedTuple):
    """A task's identity. The queue holds one task for each."""

    competition: str
    kind: str
    subject: Hashable = None


@dataclass(slots=True, eq=False)
class Task:
    """An entry of the queue."""

    key: TaskKey
    priority: TaskPriority
    deadline: float
    steps: Iterator[None] | None = None
    """None until it has started."""
    successor: "Task | None" = None
    """A task of the same key that was enqueued after this one had started."""


_get_priority = attrgetter("priority")
_get_deadline = attrgetter("deadline")


class TaskQueue:
    """Runs tasks step by step: by priority, and in the order of their arrival within one.

    Tasks past their deadline share every second step in rotation, so none starves. A key has at
    most one started and one waiting task, so an overload does not grow the queue.
    """

    def __init__(self) -> None:
        self.now = 0.0
        """The runner's time in seconds. If it never advances, no task becomes overdue."""
        self._tasks: dict[TaskKey, Task] = {}
        self._counts: dict[str, int] = {}
        self._is_overdue_turn = False

    def __len__(self) -> int:
        return len(self._tasks)

    def has_tasks(self, competition: str) -> bool:
        """Return whether `competition` has a task."""
        return competition in self._counts

    def put(self, key: TaskKey, priority: TaskPriority) -> None:
        """Enqueue the task `key` with `priority`.

        It replaces a waiting task of that key, and takes the higher priority and earlier deadline
        of the two. A started task is replaced only by a higher priority. Otherwise it finishes
        first, as a stream of replacements would never let it.
        """
        task = Task(key, priority, self.now + TIMEOUTS[priority])
        if (previous := self._tasks.get(key)) is None:
            self._tasks[key] = task
            self._counts[key.competition] = self._counts.get(key.competition, 0) + 1
        elif previous.steps is None or priority < previous.priority:
            self._tasks[key] = _merge_tasks(task, previous)
        else:
            previous.successor = _merge_tasks(task, previous.successor)

    def discard(self, key: TaskKey) -> None:
        """Remove the task `key`, if there is one."""
        if self._tasks.pop(key, None):
            self._counts[key.competition] -= 1
            if not self._counts[key.competition]:
                del self._counts[key.competition]

    def discard_competition(self, competition: str) -> None:
        """Remove every task of `competition`."""
        if self._counts.pop(competition, None):
            tasks = self._tasks.items()
            self._tasks = {key: task for key, task in tasks if key.competition != competition}

    def list_tasks(self, kind: str) -> list[Task]:
        """Return the tasks of `kind`, in the order of their arrival."""
        return [task for task in self._tasks.values() if task.key.kind == kind]

    def find_highest_priority(self) -> float:
        """Return the priority of the first task; infinity if there is none."""
        return min(map(_get_priority, self._tasks.values()), default=inf)

    def select(self, max_priority: TaskPriority = TaskPriority.EVICTED) -> Task | None:
        """Return the task whose step is next among those up to `max_priority`, or None."""
        tasks = [task for task in self._tasks.values() if task.priority <= max_priority]
        overdue = self._find_overdue(tasks) if self._is_overdue_turn else None
        return overdue or min(tasks, key=_get_priority, default=None)

    def select_overdue(self) -> Task | None:
        """Return the task that is furthest past its deadline, or None."""
        return self._find_overdue(self._tasks.values())

    def run_step(self, task: Task, start: Callable[[TaskKey], Iterator[None]]) -> None:
        """Run one step of `task`. If it has not started, `start` returns its steps."""
        self._is_overdue_turn = not self._is_overdue_turn
        if task.steps is None:
            task.steps = start(task.key)
        is_finished = next(task.steps, True)
        task.deadline = max(task.deadline, self.now)  # Behind the other overdue tasks.
        # The step may have replaced or discarded its own task.
        if is_finished and self._tasks.get(task.key) is task:
            if task.successor:
                del self._tasks[task.key]
                self._tasks[task.key] = task.successor
            else:
                self.discard(task.key)

    def _find_overdue(self, tasks: Iterable[Task]) -> Task | None:
        earliest = min(tasks, key=_get_deadline, default=None)
        return earliest if earliest and earliest.deadline <= self.now else None


def _merge_tasks(task: Task, replaced: Task | None) -> Task:
    if replaced:
        task.priority = min(task.priority, replaced.priority)
        task.deadline = min(task.deadline, replaced.deadline)
    return task
