"""Finds the secrets in the command line and the environment, and keeps them off standard error."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from typing import Any, TextIO, cast

from cyclopts import CycloptsError, UnknownCommandError, UnknownOptionError, UnusedCliTokensError

from pitchwire.redaction import (
    MASK,
    SECRET_NAME,
    redact_secrets,
    redact_unrecognized_input,
    register_secret,
    register_url_secrets,
)

_NOTIFY_VARIABLE = "PITCHWIRE_NOTIFY_URLS"
_MIN_FOREIGN_LENGTH = 8
"""A shorter value of another program's variable is more likely a switch than a secret."""
_OPTION_NAME = re.compile(r"--[\w-]*[=: ]?|-\w")


class _RedactingStream:
    """A text stream proxy that redacts each write."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(redact_secrets(text))
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def protect_secrets() -> None:
    """Register this process's secrets, and redact everything written to standard error.

    That covers warnings, tracebacks and every library's log handlers. Line endings are also
    stripped from the settings: a script or `.env` file saved with CRLF leaves one on each value.
    """
    sys.argv[1:] = [argument.rstrip("\r\n") for argument in sys.argv[1:]]
    for name, value in os.environ.items():
        if name.startswith("PITCHWIRE_"):
            os.environ[name] = value.rstrip("\r\n")
    for name, value in (*os.environ.items(), *_parse_options(sys.argv[1:])):
        is_own_setting = name.startswith(("PITCHWIRE_", "--"))
        # Other programs' variables count too: a plug-in may read one, and quote it in an error.
        if SECRET_NAME.search(name) and (is_own_setting or len(value) >= _MIN_FOREIGN_LENGTH):
            register_secret(value)
        if is_own_setting or "://" in value:
            register_url_secrets(value)
    for url in os.environ.get(_NOTIFY_VARIABLE, "").split():
        register_secret(url)
    if sys.argv[1:2] == ["notify"]:
        for name, value in _parse_options(sys.argv[2:]):
            if "://" in value and name != "--gateway":
                register_secret(value)
    sys.stderr = cast(TextIO, _RedactingStream(sys.stderr))


def mask_unparsed_arguments(message: str, error: CycloptsError) -> str:
    """Return `message` without the values of the arguments that `error` could not assign.

    Such a value may be a secret whose option name was mistyped or left out.
    """
    arguments = list(error.unused_tokens or ())
    if isinstance(error, UnknownOptionError):
        arguments.append(error.token.keyword or error.token.value)
    elif not isinstance(error, UnknownCommandError | UnusedCliTokensError):
        return message
    for argument in sorted(arguments, key=len, reverse=True):
        if name := _OPTION_NAME.match(argument):
            masked = argument if name[0] == argument else name[0] + MASK
        elif isinstance(error, UnknownCommandError):
            masked = redact_unrecognized_input(argument)
        else:
            message = message.replace(repr(argument), repr(MASK))
            continue
        message = message.replace(argument, masked).replace(repr(argument)[1:-1], masked)
    return message


def _parse_options(arguments: list[str]) -> Iterator[tuple[str, str]]:
    """Yield each value with the option that precedes it, or with "" if none does."""
    previous_option = ""
    for argument in arguments:
        name, separator, value = argument.partition("=")
        is_option = argument.startswith("--")
        yield (name, value) if is_option and separator else (previous_option, argument)
        previous_option = argument if is_option and not separator else ""
