"""Rejects flags that would have no effect, so that none is silently ignored."""

import sys
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from pitchwire.errors import InvalidArgumentError


def reject_flags(names: Iterable[str], context: str) -> None:
    """Raise `InvalidArgumentError`, citing `context`, if one of `names` is on the command line.

    PITCHWIRE_* variables are ignored, as they are set for many commands at once.
    """
    given_flags = {argument.partition("=")[0].replace("_", "-") for argument in sys.argv[1:]}
    for name in names:
        if (flag := f"--{name.replace('_', '-')}") in given_flags:
            raise InvalidArgumentError(f"{flag} has no effect {context}")


def list_flag_names(*groups: Any, exclude: str = "") -> list[str]:
    """Return the field names of the dataclasses `groups`, except `exclude`."""
    return [field.name for group in groups for field in fields(group) if field.name != exclude]
