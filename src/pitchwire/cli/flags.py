"""Renders the parameter references in the library's messages as command-line flags."""

from pitchwire.errors import replace_parameters

_FLAG_NAMES = {"columns": "column"}
"""The parameters whose flag has a different name."""


def render_flags(message: str) -> str:
    """Return `message` with each `format_parameter` reference replaced by its flag and value."""
    # Python callers read a result's attribute where the command line selects it with --show.
    message = message.replace("`LeagueStudy.table`", "--show table")
    return replace_parameters(message, _format_flag)


def _format_flag(name: str, value: str | None) -> str:
    flag = "--" + _FLAG_NAMES.get(name, name).replace("_", "-")
    return flag if value is None else f"{flag} {value}"
