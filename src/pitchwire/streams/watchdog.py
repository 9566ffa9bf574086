"""Detects a processor call that does not return, interrupts it, and keeps it from blocking exit.

The engine runs on the event loop's thread, as a handoff for each batch would add latency. So a
thread samples the stacks instead, which costs the processor calls nothing.
"""

import faulthandler
import logging
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from types import FrameType
from typing import NamedTuple, Self

from pitchwire.engine import ProcessorRegistry
from pitchwire.engine.error_registry import ProcessorTimeoutError
from pitchwire.engine.processor_runner import get_processor_call
from pitchwire.engine.processor_timeouts import ProcessorCall

log = logging.getLogger("pitchwire")

CALL_TIMEOUT = 10.0
"""Seconds for one processor call. Those of pitchwire's own processors take milliseconds."""
SHUTDOWN_TIMEOUT = 2.0
"""Seconds for a call during shutdown, and again for it to return once it has been interrupted."""
_SAMPLE_INTERVAL = 0.25
_COMPILER_MODULES = ("numba.core.", "importlib._bootstrap")
_COMPILE_TIME_WEIGHT = 1 / 30
"""A first call may import a library or compile a kernel, for which it gets 30 times as long."""
_GIL_TIMEOUT_FACTOR = 2
"""Native code that holds the GIL for this many timeouts, in CPU time, ends the process."""


class _ActiveCall(NamedTuple):
    call: ProcessorCall
    frame: FrameType
    """The ProcessorRunner's frame, which identifies the call across samples."""
    innermost_frame: FrameType


class ProcessorWatchdog:
    """A context manager for the main thread. Adds stuck calls to `registry.timed_out_calls`."""

    def __init__(self, registry: ProcessorRegistry) -> None:
        self._timed_out_calls = registry.timed_out_calls
        self._elapsed_by_frame: dict[FrameType, float] = {}
        self._overdue_by_frame: dict[FrameType, float] = {}
        """For each call that has timed out: the seconds of shutdown that it has since blocked."""
        self._is_shutting_down = False
        self._stop_event = threading.Event()
        self._thread = threading.Thread(target=self._run_sampler, name="watchdog", daemon=True)

    def __enter__(self) -> Self:
        if sys.platform != "win32":
            signal.signal(signal.SIGALRM, self._raise_if_timed_out)
            signal.signal(signal.SIGVTALRM, self._raise_after_gil_timeout)
            # It prints the stack with no need of the GIL, and SIGPROF's default action then exits.
            faulthandler.register(signal.SIGPROF, chain=True)
        self._thread.start()
        return self

    def __exit__(self, *exception_info: object) -> None:
        # Python joins the as-of queries' threads at exit, when nothing could end a stuck one.
        self.begin_shutdown()
        while any(_find_active_calls()):
            time.sleep(_SAMPLE_INTERVAL)
        self._stop_event.set()
        self._thread.join()
        _set_gil_timers(0)

    def begin_shutdown(self) -> None:
        """Apply SHUTDOWN_TIMEOUT, and end the process with status 1 if a call outlasts it twice."""
        self._is_shutting_down = True

    def _run_sampler(self) -> None:
        _set_gil_timers(CALL_TIMEOUT)
        while not self._stop_event.wait(_SAMPLE_INTERVAL):
            _set_gil_timers(CALL_TIMEOUT)
            self._sample_stacks()

    def _sample_stacks(self) -> None:
        active_calls = dict(_find_active_calls())
        frames = [active.frame for active in active_calls.values()]
        self._elapsed_by_frame = {frame: self._elapsed_by_frame.get(frame, 0) for frame in frames}
        self._overdue_by_frame = {
            frame: seconds for frame, seconds in self._overdue_by_frame.items() if frame in frames
        }
        timeout = SHUTDOWN_TIMEOUT if self._is_shutting_down else CALL_TIMEOUT
        for thread_id, active in active_calls.items():
            # Samples are counted, not wall time, so that a suspended process blames no processor.
            weight = (
                _COMPILE_TIME_WEIGHT if _is_compiling(active) and not self._is_shutting_down else 1
            )
            self._elapsed_by_frame[active.frame] += weight * _SAMPLE_INTERVAL
            if active.frame in self._overdue_by_frame:
                self._terminate_if_blocking_shutdown(active)
            elif self._elapsed_by_frame[active.frame] > timeout:
                self._record_timeout(active, timeout)
                # Only the main thread can be interrupted, and not on Windows.
                if sys.platform != "win32" and thread_id == threading.main_thread().ident:
                    signal.pthread_kill(thread_id, signal.SIGALRM)

    def _record_timeout(self, active: _ActiveCall, timeout: float) -> None:
        self._overdue_by_frame[active.frame] = 0
        self._timed_out_calls.append(active.call)
        frames = [*_walk_call_frames(active)][::-1]
        stack = traceback.StackSummary.extract((frame, frame.f_lineno) for frame in frames).format()
        message = "%s timed out after %g s, and is disabled until a restart. Stack:\n%s"
        log.error(message, active.call, timeout, "".join(stack).rstrip())

    def _terminate_if_blocking_shutdown(self, active: _ActiveCall) -> None:
        if self._is_shutting_down:
            self._overdue_by_frame[active.frame] += _SAMPLE_INTERVAL
            if self._overdue_by_frame[active.frame] > SHUTDOWN_TIMEOUT:
                # Records are acknowledged only once stored, so no acknowledged one is lost.
                log.error("%s cannot be interrupted; exiting without it", active.call)
                os._exit(1)

    def _raise_if_timed_out(self, signal_number: int, frame: FrameType | None) -> None:
        active = frame and _find_active_call(frame)
        if active and active.frame in self._overdue_by_frame:
            raise ProcessorTimeoutError

    def _raise_after_gil_timeout(self, signal_number: int, frame: FrameType | None) -> None:
        """A regular expression, for one, starves the sampler but still runs signal handlers."""
        if frame and (active := _find_active_call(frame)):
            self._record_timeout(active, CALL_TIMEOUT)
            raise ProcessorTimeoutError


def _set_gil_timers(timeout: float) -> None:
    """Restart the CPU timers, which expire only if the sampler cannot get the GIL; 0 stops them."""
    if sys.platform != "win32":
        # The timers add up all threads' CPU time, which busy cores must not spend in one interval.
        timeout = timeout and max(timeout, 2 * _SAMPLE_INTERVAL * (os.cpu_count() or 1))
        signal.setitimer(signal.ITIMER_VIRTUAL, timeout)
        signal.setitimer(signal.ITIMER_PROF, timeout * _GIL_TIMEOUT_FACTOR)


def _find_active_calls() -> Iterator[tuple[int, _ActiveCall]]:
    for thread_id, frame in sys._current_frames().items():
        if active := _find_active_call(frame):
            yield thread_id, active


def _find_active_call(innermost_frame: FrameType) -> _ActiveCall | None:
    for frame, _ in traceback.walk_stack(innermost_frame):
        if call := get_processor_call(frame):
            return _ActiveCall(call, frame, innermost_frame)
    return None


def _walk_call_frames(active: _ActiveCall) -> Iterator[FrameType]:
    for frame, _ in traceback.walk_stack(active.innermost_frame):
        if frame is active.frame:
            return
        yield frame


def _is_compiling(active: _ActiveCall) -> bool:
    module_names = (str(frame.f_globals.get("__name__")) for frame in _walk_call_frames(active))
    return any(name.startswith(_COMPILER_MODULES) for name in module_names)
