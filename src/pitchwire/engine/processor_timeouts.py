"""The processor calls that have timed out in this process, which no engine repeats."""

from typing import NamedTuple

MAX_TIMEOUT_COUNT = 3
"""After this many timeouts a processor is disabled for all matches, as each stalls the runner."""


class ProcessorCall(NamedTuple):
    """A processor's method, called on one match or on WHOLE_SEASON."""

    processor: str
    method: str
    competition: str
    match: str

    def __str__(self) -> str:
        scope = f"{self.competition}/{self.match}".removesuffix("/")
        return f"{self.processor}.{self.method} on {scope!r}"


def is_disabled(call: ProcessorCall, timed_out_calls: list[ProcessorCall]) -> bool:
    """Return whether `call` must be skipped, given the process's `timed_out_calls`."""
    processor_calls = [other for other in timed_out_calls if other.processor == call.processor]
    return call in processor_calls or len(processor_calls) >= MAX_TIMEOUT_COUNT
