"""Parses free-form numbers, with a decimal point or comma and optional digit grouping."""

import re
from functools import lru_cache
from math import nan
from unicodedata import normalize

BLANKS = frozenset({"", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"})

_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
_SPACING = re.compile(r"^'|(?<=\d)[\s'’](?=\d{3})")


def is_blank(text: str) -> bool:
    """Return whether `text` is empty or a missing-value marker such as "n/a"."""
    return text.strip().casefold() in BLANKS


def parse_natural_number(text: str) -> int | None:
    """Return `text` as a non-negative integer, or None.

    >>> [parse_natural_number(text) for text in ("3", "3,00", "3E+00", "3.5", "-3", "")]
    [3, 3, 3, None, None, None]
    """
    value = parse_number(text, ".")
    return int(value) if value >= 0 and value.is_integer() else None


@lru_cache(maxsize=2**14)
def parse_number(raw_text: str, decimal_mark: str) -> float:
    """Return `raw_text` as a float given the table's `decimal_mark`, or NaN.

    >>> (
    ...     parse_number("1,5", ","),
    ...     parse_number("1.234,5", ","),
    ...     parse_number("1,234", "."),
    ...     parse_number("x", "."),
    ... )
    (1.5, 1234.5, 1234.0, nan)
    """
    text = _SPACING.sub("", normalize("NFKC", raw_text)).replace("−", "-")
    if (decimal_mark == "," or "," in text) and _GROUPED[decimal_mark].fullmatch(text):
        text = text.replace("," if decimal_mark == "." else ".", "")
    try:
        return nan if "_" in text else float(text.replace(",", "."))
    except ValueError:
        return nan


def from_american(line: float) -> float:
    """Convert American odds `line` to decimal: +150 wins 150 on 100, and −200 wins 100 on 200."""
    return 1 + (line / 100 if line > 0 else -100 / line)
