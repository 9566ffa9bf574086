"""Long computations as generators, so that the engine can process records between steps."""

from collections.abc import Callable, Generator
from typing import Generic, TypeVar

T = TypeVar("T")
Work = Generator[None, None, T]
"""A generator that yields every few milliseconds, and returns its result."""


def run_to_completion(work: Work[T]) -> T:
    """Run all the remaining steps of `work`, and return its result.

    >>> def work():
    ...     yield
    ...     return "done"
    >>> run_to_completion(work())
    'done'
    """
    while True:
        try:
            next(work)
        except StopIteration as stop:
            result: T = stop.value
            return result


class StepwiseJob(Generic[T]):
    """A resumable computation. If a step raises, the next step restarts it.

    `create_work` must not refer to the job's owner: that cycle would keep a season in memory.
    """

    def __init__(self, create_work: Callable[[], Work[T]]) -> None:
        self._create_work = create_work
        self._work: Work[T] | None = None
        self.result: T | None = None

    def step(self) -> bool:
        """Run one step, and return whether one was pending."""
        if self.result is not None:
            return False
        work = self._work or self._create_work()
        self._work = None
        try:
            next(work)
            self._work = work
        except StopIteration as stop:
            self.result = stop.value
        return True

    def complete(self) -> T:
        """Run any remaining steps, and return the result."""
        while self.result is None:
            self.step()
        return self.result
