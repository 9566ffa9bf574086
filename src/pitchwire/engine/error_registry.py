"""The errors that the engine has contained in one competition."""

import logging
from traceback import walk_tb
from typing import NamedTuple

import msgspec

from pitchwire.channels import format_channel
from pitchwire.engine.error_view import Fault, Faults
from pitchwire.errors import InvalidInputError, PitchwireError
from pitchwire.records import WHOLE_SEASON

log = logging.getLogger("pitchwire")

UNCONTAINED = (KeyboardInterrupt, PitchwireError)
"""The exceptions that a step which reads the store must re-raise, for the runner to handle."""


class Operation(NamedTuple):
    """A call that can fail: a processor's or the engine's, on one match or on WHOLE_SEASON."""

    component: str
    match: str
    method: str


class ProcessorTimeoutError(BaseException):
    """A processor call exceeded its timeout. A plug-in's `except Exception` must not catch it."""


class MatchBuildError(InvalidInputError):
    """A query needs a match that cannot be built from its records."""

    def __init__(self, competition: str, match_id: str, description: str) -> None:
        super().__init__(f"match {match_id!r} of {competition!r} cannot be built: {description}")


def describe_exception(error: BaseException) -> str:
    """Return the type of `error` and where it was raised, without its text, which may be secret.

    >>> describe_exception(KeyError("password"))
    'KeyError'
    """
    if isinstance(error, ProcessorTimeoutError):
        return "ProcessorTimeoutError: a call did not return, and is not retried until a restart"
    if not (frames := list(walk_tb(error.__traceback__))):
        return type(error).__name__
    frame, line_number = frames[-1]
    function_name = f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}"
    return f"{type(error).__name__} in {function_name}, line {line_number}"


class ErrorRegistry:
    """Logs each failing operation once, and lists it in the `faults` view until it is cleared."""

    def __init__(self, competition: str) -> None:
        self._competition = competition
        self.descriptions: dict[Operation, str] = {}
        self.is_dirty = False
        """Whether the `faults` view may have changed since `encode_view`."""

    def record_error(self, operation: Operation, error: BaseException) -> None:
        """Register that `operation` raised `error`."""
        if operation not in self.descriptions:
            component, match_id, method = operation
            scope = f"{self._competition}/{match_id}".removesuffix("/")
            # One traceback for each component, as it may fail on every match of a season.
            is_first = all(other.component != component for other in self.descriptions)
            message = "%s.%s failed on %r; its views keep their last values: %r"
            log.error(message, component, method, scope, error, exc_info=is_first and error)
        self.descriptions[operation] = describe_exception(error)
        self.is_dirty = True

    def clear_error(self, operation: Operation) -> None:
        """Register that `operation` has succeeded, or no longer applies."""
        if self.descriptions.pop(operation, None):
            self.is_dirty = True

    def encode_view(self) -> dict[str, dict[str, bytes]]:
        """Return the `faults` view as JSON, by template and channel; no channel if none fails."""
        faults_by_component: dict[str, Fault] = {}
        for (component, match_id, _), description in sorted(self.descriptions.items()):
            fault = faults_by_component.setdefault(component, Fault(component, [], description))
            if match_id != WHOLE_SEASON and match_id not in fault.matches[-1:]:
                fault.matches.append(match_id)
        self.is_dirty = False
        if not faults_by_component:
            return {Faults.channel: {}}
        view = msgspec.json.encode(Faults([*faults_by_component.values()]))
        return {Faults.channel: {format_channel(Faults.channel, self._competition): view}}
