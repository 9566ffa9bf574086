"""`pitchwire clips`."""

import re
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from pitchwire.cli.input_flags import ReadingFlags
from pitchwire.cli.models import ModelFlags
from pitchwire.cli.output import OutputFlags
from pitchwire.cli.unused_flags import reject_flags
from pitchwire.errors import InvalidArgumentError
from pitchwire.studies import clips as study


def run_clips(
    paths: list[Path],
    /,
    *,
    match: str | None = None,
    offset: Annotated[tuple[str, ...], Parameter(negative="", show_default=False)] = (),
    lead_in: float = study.LEAD_IN,
    lead_out: float = study.LEAD_OUT,
    model: Path | None = None,
    catalogue: Path | None = None,
    reading: ReadingFlags = ReadingFlags(),
    output: OutputFlags = OutputFlags(),
) -> None:
    """Write a match's moments as a timeline for a video tool: `--export FILE.xml` is Sportscode's.

    Parameters
    ----------
    paths
        Files or directories of events. Tactics and style alerts need the earlier matches too.
    match
        Its id, or 'HOME v AWAY' with a date if they met twice. Not needed for a single match.
    offset
        Where a period kicks off in the video, as PERIOD=TIME, such as 1=95 or 2=1:04:30.
        Repeatable. A period with none follows straight on.
    lead_in
        Seconds of video before each moment.
    lead_out
        Seconds after it.
    model
        A model from `pitchwire fit`, in place of the shipped one.
    catalogue
        Tactics from `pitchwire tactics`, in place of those learnt from the earlier matches.
    """
    reject_flags(["prices"], "on clips, which use no odds")
    offsets = dict(map(_parse_offset, offset))
    settings = ModelFlags(model, catalogue).create_registry().settings
    with reading.open(paths, rounds=False) as pool:
        clip_table = study.clips(
            pool, match, offsets=offsets, lead_in=lead_in, lead_out=lead_out, settings=settings
        )
        if output.export:
            clip_table.save(output.export)
        if output.json or not output.export:
            OutputFlags(json=output.json).show(clip_table)


def _parse_offset(text: str) -> tuple[int, float]:
    """Parse PERIOD=TIME. TIME is negative for a video that starts after the kick-off.

    >>> _parse_offset("2=1:04:30.5"), _parse_offset("1=-0:20")
    ((2, 3870.5), (1, -20.0))
    """
    if not (parts := re.fullmatch(r"(\d)=(-?)((?:\d+:){0,2}\d+(?:\.\d+)?)", text)):
        raise InvalidArgumentError(f"--offset {text}: expected PERIOD=TIME, such as 2=1:04:30")
    seconds = sum(
        float(component) * 60**exponent
        for exponent, component in enumerate(reversed(parts[3].split(":")))
    )
    return int(parts[1]), -seconds if parts[2] else seconds
