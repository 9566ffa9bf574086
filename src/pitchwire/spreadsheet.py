"""Values as cells of a CSV file that is safe to open in a spreadsheet."""

import msgspec

_FORMULA_PREFIXES = ("=", "+", "-", "@", "＝", "＋", "－", "＠")  # noqa: RUF001


def escape_cell(value: object) -> object:
    """Return `value` as a CSV cell, with an apostrophe before text that would run as a formula.

    >>> [escape_cell(value) for value in ("=1+1", -1.5, [2, 1], None)]
    ["'=1+1", -1.5, '[2,1]', None]
    """
    value = msgspec.to_builtins(value)
    if isinstance(value, str):
        is_formula = value.lstrip().startswith(_FORMULA_PREFIXES) or value.startswith(("\t", "\r"))
        return f"'{value}" if is_formula else value
    return msgspec.json.encode(value).decode() if isinstance(value, list | tuple | dict) else value
