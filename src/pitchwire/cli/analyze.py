"""`pitchwire analyze`."""

from pathlib import Path
from typing import Annotated

import msgspec
from cyclopts import Parameter
from cyclopts.validators import Number

from pitchwire.cli.input_flags import ReadingFlags, SelectionFlags
from pitchwire.cli.models import ModelFlags
from pitchwire.cli.output import OutputFlags, print_warning, show_progress
from pitchwire.cli.unused_flags import reject_flags
from pitchwire.football.selection import SELECT_ALL
from pitchwire.studies import analyze as study
from pitchwire.studies.parallel import count_usable_cores


def run_analyze(
    paths: list[Path],
    /,
    *,
    full: Annotated[bool, Parameter(negative="")] = False,
    jobs: Annotated[int | None, Parameter(validator=Number(gte=1))] = None,
    selection: SelectionFlags = SELECT_ALL,
    reading: ReadingFlags = ReadingFlags(),
    models: ModelFlags = ModelFlags(),
    output: OutputFlags = OutputFlags(),
) -> None:
    """Run the engine at full speed: a row per match.

    Parameters
    ----------
    paths
        Files or directories, in any supported format.
    full
        Add every final view, for --json and --export.
    jobs
        How many competitions to analyse at once, on Linux. By default one for each core, up to 8.
    """
    if not (output.json or output.export):
        reject_flags(["full"], "without --json or --export")
    # JSON output splices the views in, as decoding a season's would take 300 MB.
    convert_view: study.ViewConverter = msgspec.json.decode if output.export else msgspec.Raw
    with reading.open(paths, before=selection.before) as pool:
        registry = models.create_registry(
            pool.listings[0].fixture.kickoff if pool.listings else None
        )
        with show_progress("Analysing") as report_progress:
            table = study.compute_analysis(
                pool,
                convert_view if full else None,
                registry,
                report_progress,
                jobs or count_usable_cores(),
                selection.active_filters,
            )
        output.show(table)
        for row in table:
            if row["scores_differ"]:
                print_warning(
                    f"{row['home']} v {row['away']} ({row['match']}): the official score is "
                    "{}-{}, but the actions hold {}-{}".format(*row["official"], *row["counted"])
                )
