"""Decides when a runner's tasks may run between its batches."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from time import monotonic

from pitchwire.engine.task_queue import Task, TaskPriority, TaskQueue

_IDLE_THRESHOLD = 0.02
"""Seconds without a batch after which any task may run."""
_BACKGROUND_TIME_SHARE = 0.1
_BACKLOG_TIME_SHARE = 0.02
_MIN_BACKLOG_RECORDS = 500
"""Records in one batch."""
_TIME_SLICE = 0.001
"""Seconds of steps before the runner polls again."""


class TaskScheduler:
    """Supplies the time to `queue`, and shares it between the tasks and the batches.

    Live tasks alternate with the batches. Others run when the input is idle, and otherwise for a
    tenth of the time. In a backlog, when nobody would see their views, only overdue tasks run.
    """

    def __init__(self, queue: TaskQueue) -> None:
        self._queue = queue
        self._last_batch_at = self._next_background_at = queue.now = monotonic()
        self._in_backlog = False
        self._wakeup = asyncio.Event()

    def start_batch(self) -> None:
        """Set the time from which the deadlines of the next batch's tasks count."""
        self._queue.now = monotonic()

    def finish_batch(self, record_count: int) -> None:
        """Register a batch of `record_count` records, and end a `pause` if a task must follow."""
        self._last_batch_at = monotonic()
        self._in_backlog = record_count >= _MIN_BACKLOG_RECORDS
        if self._queue.find_highest_priority() <= TaskPriority.LIVE:
            self._wakeup.set()

    def iter_due_tasks(self) -> Iterator[Task]:
        """Yield the tasks that may run a step now, for one time slice."""
        slice_end = monotonic() + _TIME_SLICE
        while (start := monotonic()) < slice_end and (task := self._select_task(start)):
            yield task
            duration = monotonic() - start
            # Exclude the step's duration from the idle time: no records were polled while it ran.
            self._last_batch_at += duration
            if task.priority > self._max_unlimited_priority:
                share = _BACKLOG_TIME_SHARE if self._in_backlog else _BACKGROUND_TIME_SHARE
                self._next_background_at = start + duration / share

    def compute_timeout(self, max_timeout: float) -> float:
        """Return the seconds until a task may run, up to `max_timeout`."""
        if not self._queue:
            return max_timeout
        if self._queue.find_highest_priority() <= self._max_unlimited_priority:
            return 0
        due_at = self._last_batch_at + _IDLE_THRESHOLD
        if not self._in_backlog:
            due_at = min(due_at, self._next_background_at)
        return min(max(due_at - monotonic(), 0), max_timeout)

    async def pause(self, max_timeout: float) -> None:
        """Yield the event loop until a task may run, for up to `max_timeout` seconds."""
        self._wakeup.clear()
        if timeout := self.compute_timeout(max_timeout):
            with suppress(TimeoutError):
                async with asyncio.timeout(timeout):
                    await self._wakeup.wait()
        # A request takes several loop iterations, and must not wait for a step in each.
        await asyncio.sleep(_TIME_SLICE)

    @property
    def _max_unlimited_priority(self) -> TaskPriority:
        return TaskPriority.PENDING_RECORDS if self._in_backlog else TaskPriority.LIVE

    def _select_task(self, now: float) -> Task | None:
        queue = self._queue
        queue.now = now
        if now - self._last_batch_at >= _IDLE_THRESHOLD:
            return queue.select()
        has_budget = now >= self._next_background_at
        if has_budget and not self._in_backlog:
            return queue.select()
        overdue = queue.select_overdue() if has_budget else None
        return overdue or queue.select(self._max_unlimited_priority)
