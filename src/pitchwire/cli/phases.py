"""`pitchwire phases`."""

from pathlib import Path
from typing import Literal

from pitchwire.cli.input_flags import ReadingFlags, SelectionFlags
from pitchwire.cli.output import OutputFlags, show_progress
from pitchwire.football.selection import SELECT_ALL
from pitchwire.processors.model import load_model
from pitchwire.studies import phases as study


def run_phases(
    paths: list[Path],
    /,
    *,
    by: Literal["phase", "minute"] = "phase",
    model: Path | None = None,
    selection: SelectionFlags = SELECT_ALL,
    reading: ReadingFlags = ReadingFlags(),
    output: OutputFlags = OutputFlags(),
) -> None:
    """List every phase, or the momentum of every minute.

    Parameters
    ----------
    paths
        Files or directories of events.
    by
        A row for each phase, or for each minute with its momentum, possession, field tilt and xG.
    model
        A model from `pitchwire fit`, for xT and xG, in place of the shipped one.
    """
    tabulate = study.phases if by == "phase" else study.timelines
    with reading.open(paths, rounds=False, before=selection.before) as pool:
        with show_progress("Matches") as report_progress:
            table = tabulate(
                pool, model=load_model(model), progress=report_progress, **selection.active_filters
            )
        output.show(table)
