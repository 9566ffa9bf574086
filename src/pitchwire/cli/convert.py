"""`pitchwire convert`."""

import sys
from pathlib import Path

from pitchwire import wire
from pitchwire.cli.input_flags import ReadingFlags
from pitchwire.cli.output import show_progress


def run_convert(paths: list[Path], /, *, reading: ReadingFlags = ReadingFlags()) -> None:
    """Print files as records, in JSON Lines. What it prints is itself a valid PATH.

    Parameters
    ----------
    paths
        Files or directories in any supported format.
    """
    with reading.open(paths) as pool, show_progress("Converting") as report_progress:
        sys.stdout.buffer.write(wire.encode_lines(pool.season_records))
        for completed_count, listing in enumerate(pool.listings, 1):
            sys.stdout.buffer.write(wire.encode_lines(listing.records()))
            report_progress(completed_count, len(pool.listings))
