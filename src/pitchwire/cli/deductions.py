"""The `--deduct` flag."""

from collections import Counter, defaultdict
from datetime import date

from pitchwire.errors import InvalidArgumentError


def parse_deductions(arguments: tuple[str, ...]) -> dict[str, Counter[date | None]]:
    """Parse the TEAM=POINTS[@DATE] `arguments`.

    Raises `InvalidArgumentError` if one is malformed.
    """
    deductions: defaultdict[str, Counter[date | None]] = defaultdict(Counter)
    for argument in arguments:
        team, _, rest = map(str.strip, argument.rpartition("="))
        points, date_separator, day = map(str.strip, rest.partition("@"))
        try:
            if not team or not points.isdecimal():
                raise ValueError
            deductions[team][date.fromisoformat(day) if date_separator else None] += int(points)
        except ValueError:
            raise InvalidArgumentError(
                f"--deduct {argument}: expected TEAM=POINTS, such as Everton=8 or "
                "Everton=6@2023-11-17"
            ) from None
    return deductions
