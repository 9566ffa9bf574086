"""Downloads open data sets into cache directories that the readers accept unchanged."""

import shutil
import zipfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal, NamedTuple

import httpx
import msgspec
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential_jitter

from pitchwire.atomic_write import write_atomically
from pitchwire.errors import (
    InvalidArgumentError,
    InvalidInputError,
    NotFoundError,
    RequestRejectedError,
    ServiceUnavailableError,
)
from pitchwire.name_similarity import to_slug
from pitchwire.producers.leagues import find_league, format_two_year_label, parse_season_label
from pitchwire.producers.readers import files


class DataSource(NamedTuple):
    """A publisher's address, and the terms to show before downloading from it."""

    url: str
    terms: str


STATSBOMB = DataSource(
    "https://raw.githubusercontent.com/hudl/open-data/master/data",
    "StatsBomb Open Data is for research, not for commercial use or redistribution. Credit "
    "StatsBomb, with its logo, in anything that you publish. The user agreement: "
    "https://github.com/hudl/open-data/blob/master/LICENSE.pdf",
)
WYSCOUT = DataSource(
    "https://ndownloader.figshare.com/files",
    "The Wyscout data set is under CC BY 4.0. Credit Wyscout, and cite Pappalardo et al., "
    "Scientific Data 6:236 (2019). https://doi.org/10.6084/m9.figshare.c.4415000",
)
FOOTBALL_DATA = DataSource(
    "https://football-data.co.uk/mmz4281",
    "These files are the copyright of football-data.co.uk, which states no open licence. "
    "Read its terms before you pass them on: https://football-data.co.uk/",
)
FOOTBALL_CSV = DataSource(
    "https://raw.githubusercontent.com/footballcsv",
    "football.csv is in the public domain (CC0). https://github.com/footballcsv",
)

FootballCsvCountry = Literal["England", "Spain"]
_FOOTBALL_CSV_FILES = {"England": ("england", "eng.1.csv"), "Spain": ("espana", "es.1.csv")}
WyscoutCompetition = Literal[
    "England", "France", "Germany", "Italy", "Spain", "World_Cup", "European_Championship"
]
_FIGSHARE_IDS = {"matches": 14464622, "events": 14464685, "teams": 15073697, "players": 15073721}
_MAX_ATTEMPTS = 3
_REQUEST_ERRORS = httpx.HTTPError, httpx.InvalidURL
_LIST_MAX_AGE = timedelta(hours=12)


class StatsBombSeason(msgspec.Struct):
    """A season in StatsBomb's list of competitions."""

    competition_id: int
    season_id: int
    competition_name: str
    season_name: str
    country_name: str = ""


class _MatchListEntry(msgspec.Struct):
    match_id: int


@dataclass(frozen=True)
class DatasetDownloader:
    """Downloads files from the publisher at `url`, and caches them in `output_directory`."""

    http: httpx.Client
    url: str
    output_directory: Path
    refresh: bool = False
    progress: Callable[[int, int], None] = lambda done, total: None

    def fetch_statsbomb_seasons(self) -> list[StatsBombSeason]:
        """Return the seasons in StatsBomb's competition list, which is cached for 12 hours."""
        path = self.output_directory / "competitions.json"
        self._fetch_file("competitions.json", path, since=datetime.now(UTC) - _LIST_MAX_AGE)
        return files.load_json(path, list[StatsBombSeason])

    def download_statsbomb(self, competition: str, season: str) -> Path:
        """Download `season` of `competition`, each a name or an id, and return its directory."""
        selected_season = _find_statsbomb_season(
            self.fetch_statsbomb_seasons(), competition, season
        )
        season_directory = self.output_directory / to_slug(
            f"{selected_season.competition_name} {selected_season.season_name}"
        )
        match_list_name = (
            f"matches/{selected_season.competition_id}/{selected_season.season_id}.json"
        )
        self._fetch_file(match_list_name, season_directory / match_list_name)
        matches = files.load_json(season_directory / match_list_name, list[_MatchListEntry])
        names = [
            f"{kind}/{entry.match_id}.json" for entry in matches for kind in ("events", "lineups")
        ]
        executor = ThreadPoolExecutor(8)
        try:
            fetches = executor.map(
                lambda name: self._fetch_file(name, season_directory / f"{name}.gz"), names
            )
            for done_count, _ in enumerate(fetches, 1):
                self.progress(done_count, len(names))
        finally:
            executor.shutdown(cancel_futures=True)
        return season_directory

    def download_wyscout(self, competition: WyscoutCompetition) -> Path:
        """Download `competition` and return its directory.

        The publisher's archives hold all seven competitions, so they stay cached.
        """
        competition_directory = self.output_directory / to_slug(competition)
        for kind in ("teams", "players"):
            self._fetch_file(str(_FIGSHARE_IDS[kind]), competition_directory / f"{kind}.json")
        for kind in ("matches", "events"):
            member = f"{kind}_{competition}.json"
            archive = self.output_directory / f".{kind}.zip"
            if self.refresh or not (competition_directory / f"{member}.gz").exists():
                self._fetch_file(str(_FIGSHARE_IDS[kind]), archive, progress=self.progress)
                _extract_member(archive, member, competition_directory / f"{member}.gz")
        return competition_directory

    def download_football_data(self, division: str, seasons: Sequence[str]) -> list[Path]:
        """Download the results and odds of `division`, and return a path for each of `seasons`.

        Raises InvalidArgumentError if `division` is unknown.
        """
        league = find_league(division)
        years = _parse_opening_years(seasons)
        if not (league and league.division):
            raise InvalidArgumentError(
                f"{division}: not a division; try E0, SP1, D1, I1, F1 or England"
            )
        paths = []
        for year in years:
            name = f"{year % 100:02}{(year + 1) % 100:02}/{league.division}.csv"
            paths.append(self._fetch_season(name, self.output_directory / name, year))
            self.progress(len(paths), len(years))
        return paths

    def download_football_csv(
        self, country: FootballCsvCountry, seasons: Sequence[str]
    ) -> list[Path]:
        """Download the top division of `country`, and return a path for each of `seasons`.

        The files hold results and official rounds.
        """
        repository, file = _FOOTBALL_CSV_FILES[country]
        years = _parse_opening_years(seasons)
        paths = []
        for year in years:
            name = f"{format_two_year_label(year)}/{file}"
            remote_name = f"{repository}/master/{year // 10}0s/{name}"
            paths.append(self._fetch_season(remote_name, self.output_directory / name, year))
            self.progress(len(paths), len(years))
        return paths

    def _fetch_season(self, name: str, path: Path, year: int) -> Path:
        """Fetch a season's file, again if the cached copy predates the end of the season."""
        season_end = datetime(year + 1, 8, 15, tzinfo=UTC)
        self._fetch_file(name, path, since=min(season_end, datetime.now(UTC) - _LIST_MAX_AGE))
        return path

    def _fetch_file(
        self,
        name: str,
        path: Path,
        since: datetime | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        is_fresh = path.exists() and (not since or path.stat().st_mtime >= since.timestamp())
        if is_fresh and not self.refresh:
            return
        url = f"{self.url.rstrip('/')}/{name}"
        retrying = Retrying(
            retry=retry_if_exception_type(_REQUEST_ERRORS),
            stop=stop_after_attempt(_MAX_ATTEMPTS),
            wait=wait_exponential_jitter(multiplier=0.5, jitter=0.5),
            reraise=True,
        )
        try:
            retrying(self._stream_to_file, url, path, progress)
        except _REQUEST_ERRORS as error:
            raise ServiceUnavailableError(f"{url}: {str(error) or type(error).__name__}") from None

    def _stream_to_file(
        self, url: str, path: Path, progress: Callable[[int, int], None] | None
    ) -> None:
        with self.http.stream("GET", url, follow_redirects=True) as response:
            status = f"HTTP {response.status_code} {response.reason_phrase}"
            if response.is_server_error or response.status_code == httpx.codes.TOO_MANY_REQUESTS:
                raise httpx.HTTPError(status)
            if response.status_code != httpx.codes.OK:
                raise RequestRejectedError(f"{url}: {status}")
            if "html" in response.headers.get("content-type", ""):
                raise ServiceUnavailableError(
                    f"{url}: expected a data file, but the response is HTML"
                )
            total_bytes = int(response.headers.get("content-length", 0))
            with write_atomically(path) as file:
                for chunk in response.iter_bytes():
                    file.write(chunk)
                    if progress and total_bytes:
                        progress(response.num_bytes_downloaded, total_bytes)


def _find_statsbomb_season(
    seasons: list[StatsBombSeason], competition: str, season: str
) -> StatsBombSeason:
    competition_seasons = [
        entry
        for entry in seasons
        if to_slug(competition) in (str(entry.competition_id), to_slug(entry.competition_name))
    ]
    if not competition_seasons:
        raise NotFoundError(
            f"StatsBomb has no competition {competition!r}; see `download statsbomb`"
        )
    for entry in competition_seasons:
        if season == str(entry.season_id) or parse_season_label(season) == parse_season_label(
            entry.season_name
        ):
            return entry
    available_names = ", ".join(entry.season_name for entry in competition_seasons)
    raise NotFoundError(
        f"StatsBomb has no season {season} of {competition}; choose from {available_names}"
    )


def _parse_opening_years(seasons: Sequence[str]) -> list[int]:
    """Return the opening years of the given seasons and ranges of seasons.

    >>> _parse_opening_years(["1998-99..2000-01", "2017-18"])
    [1998, 1999, 2000, 2017]
    """
    years: list[int] = []
    for season in seasons:
        bounds = [_parse_opening_year(bound) for bound in season.split("..", 1)]
        years += range(min(bounds), max(bounds) + 1)
    return years


def _parse_opening_year(season: str) -> int:
    """Return the year in which a season opens.

    >>> [_parse_opening_year(season) for season in ("2017-18", "1999/2000", "1718", "2021")]
    [2017, 1999, 2017, 2020]
    """
    if len(season) == 4 and season.isdecimal() and (int(season[:2]) + 1) % 100 == int(season[2:]):
        season = f"{season[:2]}/{season[2:]}"
    label = parse_season_label(season)
    if not label or "-" not in label:
        raise InvalidArgumentError(
            f"invalid season {season!r}: expected 2017-18, or a range such as 2015-16..2017-18"
        )
    return int(label[:4])


def _extract_member(archive: Path, member: str, path: Path) -> None:
    try:
        with (
            zipfile.ZipFile(archive) as zip_file,
            zip_file.open(member) as data,
            write_atomically(path) as file,
        ):
            shutil.copyfileobj(data, file, 2**20)
    except (zipfile.BadZipFile, KeyError) as error:
        archive.unlink()
        raise InvalidInputError(
            f"{archive}: {error}; it will be downloaded again next time"
        ) from None
