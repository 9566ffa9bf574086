"""`pitchwire scout` and `pitchwire debrief`."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

from cyclopts import Parameter

from pitchwire.atomic_write import write_atomically
from pitchwire.cli.input_flags import ReadingFlags, SelectionFlags
from pitchwire.cli.output import OutputFlags, print_warning
from pitchwire.cli.unused_flags import reject_flags
from pitchwire.football.selection import SELECT_ALL
from pitchwire.processors.model import load_model
from pitchwire.studies import coaching as study


@Parameter(name="*")
@dataclass(frozen=True)
class ReportFlags:
    """The flags that the two commands share."""

    report: Path | None = None
    """Also write the report as an HTML page, with its tables and drawings."""
    model: Path | None = None
    """A model from `pitchwire fit`, for xT and xG, in place of the shipped one."""
    reading: ReadingFlags = ReadingFlags()
    output: OutputFlags = OutputFlags()

    def run_study(
        self,
        paths: list[Path],
        create_briefing: Callable[..., study.Briefing],
        before: str | None = None,
    ) -> None:
        """Run `create_briefing` on `paths`, read up to `before`, and write the outputs."""
        reject_flags(["prices"], "on this report, which uses no odds")
        html_paths = [self.report]
        output = self.output
        if output.export and output.export.suffix.lower() == ".html":
            html_paths = [*html_paths, output.export]
            output = replace(output, export=None)
        with self.reading.open(paths, rounds=False, before=before) as pool:
            briefing = create_briefing(pool, model=load_model(self.model))
            for path in filter(None, html_paths):
                with write_atomically(path) as file:
                    file.write(briefing.report().encode())
            for caveat in briefing.content.gaps:
                print_warning(caveat)
            output.show(briefing)


_DEFAULT_FLAGS = ReportFlags()


def run_scout(
    paths: list[Path],
    /,
    *,
    team: str,
    versus: str | None = None,
    selection: SelectionFlags = SELECT_ALL,
    flags: ReportFlags = _DEFAULT_FLAGS,
) -> None:
    """Report on a team before playing it.

    Parameters
    ----------
    paths
        Files or directories of events or results.
    team
        The team to scout.
    versus
        Your own team, to show where the two styles meet.
    """
    flags.run_study(
        paths, partial(study.scout, team=team, versus=versus, **asdict(selection)), selection.before
    )


def run_debrief(
    paths: list[Path],
    /,
    *,
    match: str | None = None,
    at: str | None = None,
    flags: ReportFlags = _DEFAULT_FLAGS,
) -> None:
    """Report on a match, at half-time or after it.

    Parameters
    ----------
    paths
        Files or directories of events. The teams' earlier matches show what is usual for them.
    match
        Its id, or 'HOME v AWAY' with a date if they met twice. Not needed for a single match.
    at
        Report as it stood at half-time, or after a minute such as 60 or 90+2.
    """
    flags.run_study(paths, partial(study.debrief, match=match, at=at))
