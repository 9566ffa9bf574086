"""User options for reading files whose format is ambiguous."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pitchwire.errors import InvalidArgumentError

DateOrder = Literal["dmy", "mdy", "ymd"]
Direction = Literal["acting", "home"]
PriceFormat = Literal["decimal", "fractional", "american"]


class OptionError(InvalidArgumentError):
    """An option cannot be applied. Unlike a malformed file, this aborts reading."""


@dataclass(frozen=True)
class Options:
    """Options for reading and joining files: one field for each reading flag of the CLI."""

    competition: str | None = None
    """A new name for the competition. With several seasons, each keeps its season as a suffix."""
    aliases: Path | None = None
    """A table with the columns `alias` and `team`."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The table heading for each field that has a non-standard one."""
    where: Sequence[str] = ()
    """Conditions such as `division=1`, on a table's column or on a field of any match."""
    dates: DateOrder | None = None
    timezone: str | None = None
    prices: PriceFormat = "decimal"
    direction: Direction | None = None
    """Who attacks towards x = 105 in a table of actions: whoever acts, or always the home side."""
    infer_rounds: bool = True
    before: str | None = None
    """A date. Matches on or after it are dropped as they are read, so they affect nothing."""
