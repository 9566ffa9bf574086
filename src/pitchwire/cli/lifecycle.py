"""Runs a long-lived command: its event loop, its log, and a clean stop on a signal."""

import asyncio
import gc
import logging
import signal
import sys
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

if sys.platform == "win32":
    from asyncio import run

    def _allow_many_sockets() -> None:
        """Windows sets no such limit."""

else:
    import resource

    from uvloop import run

    def _allow_many_sockets() -> None:
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError):  # The system's limit is lower.
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 10_000)), hard))


def run_until_signal(
    main: Callable[[asyncio.Event], Coroutine[Any, Any, None]],
    *,
    plain_loop: bool = False,
    on_shutdown: Callable[[], None] = lambda: None,
) -> None:
    """Run `main`, passing it an event that SIGINT and SIGTERM set.

    A second signal exits at once.

    `plain_loop` selects asyncio's loop instead of uvloop. The signal handler calls `on_shutdown`,
    which therefore runs even while the loop is blocked.
    """
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("pitchwire").setLevel(logging.INFO)
    # We report their failures in a line. Faust also logs under the modules that subclass it.
    for library in ("aiokafka", "faust", "kafka", "mode", "pitchwire.streams"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
    _allow_many_sockets()
    # The libraries' objects live as long as we do; sweeping them would only add pauses.
    gc.freeze()

    async def run_main() -> None:
        stop = asyncio.Event()
        loop = asyncio.get_running_loop()

        def on_signal(number: int, frame: object) -> None:
            signal.signal(number, signal.SIG_DFL)
            on_shutdown()
            loop.call_soon_threadsafe(stop.set)

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, on_signal)
        await main(stop)

    (asyncio.run if plain_loop else run)(run_main())
