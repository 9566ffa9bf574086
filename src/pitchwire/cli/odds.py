"""`pitchwire odds`."""

from pathlib import Path
from typing import Literal

from pitchwire.analytics.pricing.margin import Margin
from pitchwire.cli.input_flags import ReadingFlags, SelectionFlags
from pitchwire.cli.output import OutputFlags
from pitchwire.football.selection import SELECT_ALL
from pitchwire.studies import odds as study
from pitchwire.studies.quote_matrix import Stage

_TABLES = {
    "match": "matches",
    "team": "teams",
    "season": "seasons",
    "rank": "ranks",
    "champion": "champions",
}


def run_odds(
    paths: list[Path],
    /,
    *,
    by: Literal["match", "team", "season", "rank", "champion"] = "season",
    margin: Margin = "proportional",
    stage: Stage = "early",
    report: Path | None = None,
    selection: SelectionFlags = SELECT_ALL,
    reading: ReadingFlags = ReadingFlags(),
    output: OutputFlags = OutputFlags(),
) -> None:
    """Measure predictability by match, team or season.

    Parameters
    ----------
    paths
        Files or directories with pre-match prices.
    by
        What each row is. `rank` and `champion` set entropy against the final table.
    margin
        How to take the bookmaker's margin out of the prices.
    stage
        Which pre-match quotes to use. A match with no early ones uses its closing ones.
    report
        Also write an HTML page, which works offline.
    """
    with reading.open(paths, rounds=False, before=selection.before) as pool:
        result = study.odds(pool, margin=margin, stage=stage, **selection.active_filters)
        if report:
            report.write_text(result.report(), "utf-8")
        output.show(getattr(result, _TABLES[by]))
