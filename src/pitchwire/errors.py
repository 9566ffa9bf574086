"""The user-facing errors, and the references to parameters in their messages."""

import ast
import re
from collections.abc import Callable

from pitchwire.redaction import redact_secrets

_PARAMETER_REFERENCE = re.compile(
    r"""parameter `(?P<name>\w+)`"""
    r"""|`(?P<keyword>\w+)=(?P<literal>'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[\w.+-]+)`"""
)


class PitchwireError(Exception):
    """An error with a one-line message that names the file or service, location and cause."""

    def __str__(self) -> str:
        return redact_secrets(super().__str__())


class InvalidArgumentError(PitchwireError):
    """An argument is malformed, out of range, ambiguous, or in conflict with another."""


class InvalidInputError(PitchwireError):
    """A file or record is unreadable, corrupt, or not in the expected format."""


class NotFoundError(PitchwireError):
    """The requested team, player, match, competition or data set does not exist."""


class InsufficientDataError(PitchwireError):
    """The input is valid, but has too little data for the requested computation."""


class UnsupportedVersionError(PitchwireError):
    """A store, file or library has a version that this release does not support."""


class ServiceUnavailableError(PitchwireError):
    """A store, broker, gateway or remote service failed to respond. A retry may succeed."""


class RequestRejectedError(PitchwireError):
    """A service rejected a request, or the current state forbids it. A retry fails too."""


class ConfigurationError(PitchwireError):
    """The installation or deployment is invalid: tokens, ports, topics, plug-ins or packages."""


def format_parameter(name: str, value: object = None) -> str:
    """Return a reference to the parameter `name` for a message, with `value` unless it is None.

    The reference is plain text, so it survives concatenation, pickling and HTTP responses.
    `replace_parameters` translates it for an interface that spells its parameters differently.

    >>> print(format_parameter("aliases"), format_parameter("dates", "dmy"), sep=", ")
    parameter `aliases`, `dates='dmy'`
    """
    return f"parameter `{name}`" if value is None else f"`{name}={value!r}`"


def replace_parameters(message: str, formatter: Callable[[str, str | None], str]) -> str:
    """Return `message` with each `format_parameter` reference replaced by `formatter(name, value)`.

    `value` is the text of the value, without quotes, or None if the reference has no value.
    """

    def replace_reference(reference: re.Match[str]) -> str:
        if reference["name"]:
            return formatter(reference["name"], None)
        value = reference["literal"]
        if value[0] in "'\"":
            try:
                value = ast.literal_eval(value)
            except (SyntaxError, ValueError):  # Quoted input that only resembles a reference.
                return reference[0]
        return formatter(reference["keyword"], value)

    return _PARAMETER_REFERENCE.sub(replace_reference, message)
