"""`pitchwire tiers`."""

from pathlib import Path
from typing import Literal

from pitchwire.cli.input_flags import ReadingFlags, SelectionFlags
from pitchwire.cli.output import OutputFlags, show_progress
from pitchwire.football.selection import SELECT_ALL
from pitchwire.studies import tiers as study


def run_tiers(
    paths: list[Path],
    /,
    *,
    show: Literal["teams", "search", "comparison"] = "teams",
    sample: study.Sample = "all",
    criterion: study.Criterion | None = None,
    k: int | None = None,
    save: Path | None = None,
    report: Path | None = None,
    selection: SelectionFlags = SELECT_ALL,
    reading: ReadingFlags = ReadingFlags(),
    output: OutputFlags = OutputFlags(),
) -> None:
    """Sort teams into tiers by points and goals.

    Parameters
    ----------
    paths
        Files or directories of results.
    show
        Which table to print.
    sample
        Every team, or the top, middle and bottom three of each season.
    criterion
        What chooses among the mixtures: by default BIC, or with under 120 teams three plain tiers.
    k
        The number of tiers, in place of a search from 1 to 5.
    save
        Also write the mixture to a file, for the live table.
    report
        Also write an HTML page with the ellipses, the search and the comparison.
    """
    with reading.open(paths, rounds=False, before=selection.before) as pool:
        with show_progress("Matches") as report_progress:
            result = study.tiers(
                pool,
                sample=sample,
                criterion=criterion,
                k=k,
                progress=report_progress,
                **selection.active_filters,
            )
        if save:
            result.model.save(save)
        if report:
            report.write_text(result.report(), "utf-8")
        output.show(getattr(result, show))
