"""`pitchwire download`: open data sets. Each command prints the paths to give to the others."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import httpx
import msgspec
from cyclopts import App, Parameter
from platformdirs import user_cache_path

from pitchwire.cli.output import OutputFlags, print_warning, show_progress
from pitchwire.errors import InvalidArgumentError
from pitchwire.producers import downloads
from pitchwire.producers.downloads import (
    DatasetDownloader,
    DataSource,
    FootballCsvCountry,
    WyscoutCompetition,
)
from pitchwire.table import Table

app = App(name="download", help="Fetch an open data set.")


@Parameter(name="*", group="Download")
@dataclass(frozen=True)
class DownloadFlags:
    """The flags that say where a download comes from and where it is kept."""

    to: Path | None = None
    """The download directory. Default: the user's cache directory."""
    refresh: Annotated[bool, Parameter(negative="")] = False
    """Fetch files again even if they are there."""
    mirror: str | None = None
    """An address that serves the same files as the publisher's."""

    @contextmanager
    def open(self, name: str, publisher: DataSource) -> Iterator[DatasetDownloader]:
        """Print the terms of `publisher`, and yield a downloader into the subdirectory `name`."""
        print_warning(publisher.terms)
        output_directory = (self.to or user_cache_path("pitchwire")) / name
        timeout = httpx.Timeout(60, connect=10)
        with httpx.Client(timeout=timeout) as http, show_progress(name) as report_progress:
            yield DatasetDownloader(
                http, self.mirror or publisher.url, output_directory, self.refresh, report_progress
            )


_DEFAULTS = DownloadFlags()


@app.command
def statsbomb(
    competition: str | None = None,
    season: str | None = None,
    /,
    *,
    cache: DownloadFlags = _DEFAULTS,
) -> None:
    """A season of StatsBomb Open Data. With no arguments, list the seasons.

    Parameters
    ----------
    competition
        Its name or id, such as "FIFA World Cup" or 43.
    season
        Its name or id, such as 2018 or 2015-16.
    """
    if competition and not season:
        raise InvalidArgumentError("a season is required; `download statsbomb` lists them")
    with cache.open("statsbomb", downloads.STATSBOMB) as source:
        if competition and season:
            print(source.download_statsbomb(competition, season))
        else:
            OutputFlags().show(
                Table(
                    [
                        msgspec.structs.asdict(listed_season)
                        for listed_season in source.fetch_statsbomb_seasons()
                    ]
                )
            )


@app.command
def wyscout(
    competition: WyscoutCompetition = "England", /, *, cache: DownloadFlags = _DEFAULTS
) -> None:
    """A competition of the Wyscout public set: 2017/18, World Cup 2018 or Euro 2016."""
    with cache.open("wyscout", downloads.WYSCOUT) as source:
        print(source.download_wyscout(competition))


@app.command
def football_data(
    division: str, seasons: list[str], /, *, cache: DownloadFlags = _DEFAULTS
) -> None:
    """Results and odds from football-data.co.uk.

    Parameters
    ----------
    division
        Its code or country, such as E0 or Spain.
    seasons
        One or more, such as 2017-18, or a range such as 2015-16..2017-18.
    """
    with cache.open("football-data", downloads.FOOTBALL_DATA) as source:
        print(*source.download_football_data(division, seasons), sep="\n")


@app.command
def football_csv(
    country: FootballCsvCountry, seasons: list[str], /, *, cache: DownloadFlags = _DEFAULTS
) -> None:
    """A top division's results with their official rounds, from football.csv.

    Parameters
    ----------
    country
        The league's country.
    seasons
        One or more, such as 2014-15, or a range such as 2012-13..2017-18.
    """
    with cache.open("football-csv", downloads.FOOTBALL_CSV) as source:
        print(*source.download_football_csv(country, seasons), sep="\n")
