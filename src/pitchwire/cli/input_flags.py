"""The flags of every command that reads files."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from pitchwire.cli.output import print_warning
from pitchwire.cli.unused_flags import reject_flags
from pitchwire.errors import InvalidArgumentError
from pitchwire.football.selection import Selection
from pitchwire.producers.options import DateOrder, Direction, Options, PriceFormat
from pitchwire.producers.pool import Pool

_Repeated = Annotated[tuple[str, ...], Parameter(negative="", show_default=False)]
SelectionFlags = Annotated[
    Selection, Parameter(name="*", group="Choosing matches", allow_config=False)
]
"""Not read from PITCHWIRE_* variables: they would silently filter every study, and `state` is also
a feed's directory.
"""


@Parameter(name="*", group="Reading")
@dataclass(frozen=True)
class ReadingFlags:
    """The flags that become a pool's `Options`."""

    competition: str | None = None
    """Rename the competition. Several seasons become NAME-2016-17, NAME-2017-18 and so on."""
    aliases: Path | None = None
    """A table of team names, with the columns alias and team."""
    column: _Repeated = ()
    """Where a table keeps a field, as FIELD=HEADING, such as home=Hosts. Repeatable."""
    where: _Repeated = ()
    """Keep what meets a condition, such as division=1 or 'date<2018-01-14'. Repeatable."""
    dates: DateOrder | None = None
    """The order of day, month and year, where a table's dates leave it open."""
    timezone: str | None = None
    """The zone of a table's kick-off times, such as Europe/Madrid."""
    prices: PriceFormat = "decimal"
    """How a table writes its odds."""
    direction: Direction | None = None
    """Which side attacks towards x = 105 in a table of actions, if its shots do not show it."""

    @contextmanager
    def open(
        self, paths: list[Path], *, rounds: bool = True, before: str | None = None
    ) -> Iterator[Pool]:
        """Yield the pool of `paths`.

        On exit, print its warnings, and exit with 1 if a file failed.
        """
        pool = Pool(paths, replace(self.to_options(rounds), before=before))
        if not pool.notes.tables:
            reject_flags(["column", "prices", "direction"], "when no input file is a table")
            reject_flags([] if self.where else ["dates"], "when no input file is a table")
            if all(listing.provenance.kind != "results" for listing in pool.listings):
                reject_flags(["timezone"], "when no input file is a table of results")
        # Print them before a long run or a server starts, and not only at its end.
        printed_lines = _print_diagnostics(pool, set())
        try:
            yield pool
        finally:
            _print_diagnostics(pool, printed_lines)
        if pool.notes.failures:
            sys.exit(1)

    def to_options(self, rounds: bool = True) -> Options:
        """Return the pool's options. Raises `InvalidArgumentError` if a `column` is malformed."""
        pairs = [argument.partition("=") for argument in self.column]
        if malformed := ["".join(pair) for pair in pairs if not pair[2]]:
            raise InvalidArgumentError(f"--column {malformed[0]}: expected FIELD=HEADING")
        return Options(
            competition=self.competition,
            aliases=self.aliases,
            columns={field.strip().lower(): heading for field, _, heading in pairs},
            where=self.where,
            dates=self.dates,
            timezone=self.timezone,
            prices=self.prices,
            direction=self.direction,
            infer_rounds=rounds,
        )


def _print_diagnostics(pool: Pool, printed: set[str]) -> set[str]:
    lines = dict.fromkeys(pool.notes.lines() + pool.notes.failures)
    for line in lines:
        if line not in printed:
            print_warning(line)
    return set(lines)
