"""Command output: results on standard output, progress and warnings on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec
from cyclopts import Parameter

from pitchwire.cli.flags import render_flags
from pitchwire.table import Table, format_cell


@Parameter(name="*", group="Output")
@dataclass(frozen=True)
class OutputFlags:
    """The form in which a command gives its table."""

    json: Annotated[bool, Parameter(negative="")] = False
    """Print JSON Lines instead of a table."""
    export: Path | None = None
    """Write the rows to a .jsonl, .csv or .parquet file, and print no table."""

    def show(self, table: Table) -> None:
        """Export or print `table`, as the flags specify."""
        if self.export:
            from pitchwire.studies.export import export

            export(table, self.export)
        if self.json:
            sys.stdout.buffer.writelines(msgspec.json.encode(row) + b"\n" for row in table.rows)
        elif not self.export:
            print(*table.lines(), sep="\n")


def print_warning(message: str) -> None:
    """Print `message` to standard error."""
    print(f"pitchwire: {format_cell(render_flags(message))}", file=sys.stderr, flush=True)


@contextmanager
def show_progress(task: str) -> Iterator[Callable[[int, int], None]]:
    """Show a bar named `task` on a terminal. Yield a callback of the completed and total steps."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    # Refresh in the callback, as a fork could inherit a refresh thread's state mid-write.
    console = Console(stderr=True)
    with Progress(
        console=console, transient=True, redirect_stdout=False, auto_refresh=False
    ) as bar:
        task_id = bar.add_task(task, total=None)
        last_refresh_time = 0.0

        def report_progress(done: int, total: int) -> None:
            nonlocal last_refresh_time
            if (now := time.monotonic()) > last_refresh_time + 0.1:
                last_refresh_time = now
                bar.update(task_id, completed=done, total=total, refresh=True)

        yield report_progress
