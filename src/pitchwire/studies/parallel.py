"""Shares a pool's competitions between processes."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor, wait
from itertools import count
from typing import Any, TypeVar

from pitchwire.producers.listing import Notes

T = TypeVar("T")
CompetitionTask = Callable[[str, Callable[[], None]], T]
"""A function of a competition and of a callback to invoke after each match."""

_MAX_PROCESSES = 8
"""Each process may use 300 MB."""
_worker_context: tuple[CompetitionTask[Any], Notes, Any]


def count_usable_cores() -> int:
    """Return the process limit: 1 except on Linux, as listings can only be inherited by a fork."""
    return min(len(os.sched_getaffinity(0)), _MAX_PROCESSES) if sys.platform == "linux" else 1


def map_competitions(
    task: CompetitionTask[T],
    sizes: Mapping[str, int],
    diagnostics: Notes,
    jobs: int,
    report_progress: Callable[[int], None],
) -> Iterator[T]:
    """Yield `task` of each competition in the order of `sizes`, using up to `jobs` processes.

    Their diagnostics are merged into `diagnostics`. `report_progress` takes the completed match
    count.
    """
    if (jobs := min(jobs, len(sizes), count_usable_cores())) < 2:
        match_counter = count(1)
        yield from (task(name, lambda: report_progress(next(match_counter))) for name in sizes)
        return
    context = multiprocessing.get_context("fork")
    completed_count = context.Value("q")
    with ProcessPoolExecutor(
        jobs, context, _initialize_worker, (task, diagnostics, completed_count)
    ) as executor:
        largest_first = sorted(sizes, key=sizes.__getitem__, reverse=True)
        futures = {name: executor.submit(_run_task, name) for name in largest_first}
        try:
            for future in map(futures.__getitem__, sizes):
                while wait([future], timeout=0.2).not_done:
                    report_progress(completed_count.value)
                result, worker_diagnostics = future.result()
                diagnostics.merge(worker_diagnostics)
                report_progress(completed_count.value)
                yield result
        finally:
            executor.shutdown(cancel_futures=True)


def _initialize_worker(*context: Any) -> None:
    global _worker_context
    _worker_context = context


def _run_task(competition: str) -> tuple[Any, Notes]:
    task, diagnostics, completed_count = _worker_context
    vars(diagnostics).update(vars(Notes()))  # In place, as the readers hold it.

    def count_match() -> None:
        with completed_count.get_lock():
            completed_count.value += 1

    return task(competition, count_match), diagnostics
