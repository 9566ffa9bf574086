"""Runs viewers' costly reads serially, below on-air reads, and cancels them on disconnection."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

T = TypeVar("T")
MAX_WAITING = 16
_MAX_YIELD_SECONDS = 0.1
"""Per step, so that a busy overlay slows a viewer's query but cannot starve it."""


class ViewerQueue:
    """A bounded queue with one thread. A long task calls `yield_or_cancel` between its steps."""

    def __init__(self, on_air_idle: threading.Event) -> None:
        self._executor = ThreadPoolExecutor(1, "viewers")
        self._on_air_idle = on_air_idle
        self._waiting_count = 0
        self._cancelled = threading.Event()

    async def run(self, request: Request, task: Callable[[], T]) -> T:
        """Return the result of `task`, run on the queue's thread.

        Raises a 429 if the queue is full, and `ClientDisconnect` if the client of `request`
        disconnects.
        """
        if self._waiting_count >= MAX_WAITING:
            detail = f"the queue of as-of queries is full (maximum {MAX_WAITING}); retry later"
            raise HTTPException(429, detail, {"retry-after": "1"})
        cancelled = threading.Event()

        def run_task() -> T:
            self._cancelled = cancelled
            return task()

        result_future = asyncio.wrap_future(self._executor.submit(run_task))
        disconnect_task = asyncio.create_task(_wait_for_disconnect(request))
        self._waiting_count += 1
        try:
            futures: list[asyncio.Future[Any]] = [result_future, disconnect_task]
            await asyncio.wait(futures, return_when=asyncio.FIRST_COMPLETED)
            if not result_future.done():
                raise ClientDisconnect
            return result_future.result()
        finally:
            self._waiting_count -= 1
            cancelled.set()
            result_future.cancel()
            disconnect_task.cancel()

    def yield_or_cancel(self) -> None:
        """Yield to on-air reads.

        Raises `ClientDisconnect` if the current task's client has gone.
        """
        self._on_air_idle.wait(_MAX_YIELD_SECONDS)
        if self._cancelled.is_set():
            raise ClientDisconnect


async def _wait_for_disconnect(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
