"""Reads the files that earlier releases wrote."""

import gzip
from pathlib import Path

RELEASED_DIRECTORY = Path(__file__).parents[1] / "state" / "released"


def read_released_file(name):
    return gzip.decompress((RELEASED_DIRECTORY / f"{name}.gz").read_bytes())
