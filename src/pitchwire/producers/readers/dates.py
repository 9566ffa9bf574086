"""Parses free-form dates and times."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from pitchwire.errors import InvalidArgumentError
from pitchwire.producers.listing import NOMINAL_KICKOFF
from pitchwire.producers.options import DateOrder

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_VALID_YEARS = range(1851, 2200)
"""Narrower than a record's range, leaving a margin for time zones and times around kick-off."""
_MAX_TEXT_LENGTH = 200
"""In characters. The patterns below take time quadratic in the text's length."""
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_TIME_OF_DAY = re.compile(
    r"(?:^|[\sT,]+)(\d\d?)[:h](\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*(?:([ap])\.?m\.?)?"
    r"\s*(?:(z|utc|gmt)?([+-]\d\d?(?::?\d\d)?)?)$",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r"\(.*?\)|\[.*?\]")


@lru_cache(maxsize=2**14)
def parse_date(text: str, order: DateOrder) -> date | None:
    """Return the date in `text`, with its fields in `order`, or None if it is invalid.

    >>> {parse_date(text, "dmy") for text in ("11/08/17", "Fri Aug 11 2017", "20170811", "42958")}
    {datetime.date(2017, 8, 11)}
    """
    if len(text) > _MAX_TEXT_LENGTH:
        return None
    try:
        day = _parse_date_fields(
            _TIME_OF_DAY.sub("", _BRACKETED.sub("", text).strip()).casefold(), order
        )
    except (ValueError, OverflowError):
        return None
    return day if day.year in _VALID_YEARS else None


def check_years(*instants: datetime | None) -> None:
    """Raise ValueError if the year of any of a provider's `instants` is out of range."""
    for instant in filter(None, instants):
        if instant.year not in _VALID_YEARS:
            raise ValueError(f"the year {instant.year} is not between 1850 and 2200")


def _parse_date_fields(text: str, order: DateOrder) -> date:
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        return _SPREADSHEET_EPOCH + timedelta(int(text[:5]))
    if re.fullmatch(r"\d{8}", text):
        return date.fromisoformat(text)
    numbers = re.findall(r"\d+", text)
    if month_names := [word for word in re.findall(r"[a-z]{3,}", text) if word[:3] in _MONTHS]:
        month = str(_MONTHS.index(month_names[-1][:3]) + 1)
        day, year = numbers
        if len(day) == 4:
            day, year = year, day
    elif order == "ymd" or (numbers and len(numbers[0]) == 4):
        year, month, day = numbers
    elif order == "dmy":
        day, month, year = numbers
    else:
        month, day, year = numbers
    century = 0 if len(year) > 2 else 1900 if int(year) > 49 else 2000
    return date(century + int(year), int(month), int(day))


@lru_cache(maxsize=2**14)
def parse_time(text: str) -> time | None:
    """Return the time of day at the end of `text`, or None.

    >>> parse_time("11/08/2017 7:45 PM"), parse_time("11/08/2017")
    (datetime.time(19, 45), None)
    """
    text = text[-_MAX_TEXT_LENGTH:]
    parts = _TIME_OF_DAY.search(text.replace(".", ":") if len(text) <= len("19.45") else text)
    if not parts:
        return None
    hour, minute, second, meridiem, utc, offset = parts.groups()
    hours = int(hour) % 12 + 12 * (meridiem.lower() == "p") if meridiem else int(hour)
    try:
        return time(
            hours,
            int(minute),
            int(second or 0),
            tzinfo=_parse_utc_offset(offset) if utc or offset else None,
        )
    except ValueError:
        return None


def _parse_utc_offset(text: str | None) -> tzinfo:
    parts = re.fullmatch(r"([+-])(\d\d??):?(\d\d)?", text or "")
    if not parts:
        return UTC
    magnitude = timedelta(hours=int(parts[2]), minutes=int(parts[3] or 0))
    return timezone(magnitude if parts[1] == "+" else -magnitude)


def build_kickoff(day: date, time_of_day: time | None, zone: str) -> datetime:
    """Return `time_of_day` on `day` in `zone` as UTC, or the nominal kick-off if it is absent."""
    # Midnight is how a spreadsheet writes a day with no time.
    if time_of_day is None or time_of_day == time.min:
        return datetime.combine(day, NOMINAL_KICKOFF)
    return datetime.combine(
        day, time_of_day, time_of_day.tzinfo or _load_time_zone(zone)
    ).astimezone(UTC)


def _load_time_zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError) as error:
        raise InvalidArgumentError(f"{name!r} is not a time zone such as Europe/Madrid") from error
