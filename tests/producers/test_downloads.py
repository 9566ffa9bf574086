import json
import os
import zipfile
from contextlib import contextmanager
from io import BytesIO

import httpx
import pytest

from pitchwire.errors import PitchwireError
from pitchwire.producers.downloads import DatasetDownloader
from pitchwire.producers.readers import files
from tests.support.providers import serve_http

SEASON = {
    "competition_id": 43,
    "season_id": 3,
    "competition_name": "FIFA World Cup",
    "season_name": "2018",
}
STATSBOMB_RESPONSES = {
    "/competitions.json": [SEASON],
    "/matches/43/3.json": [{"match_id": 1}, {"match_id": 2}],
    **{
        f"/{kind}/{match_id}.json": [kind, match_id]
        for kind in ("events", "lineups")
        for match_id in (1, 2)
    },
}


@pytest.fixture(autouse=True)
def no_backoff_delays(monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)


@contextmanager
def serve_downloads(output_directory, responses, error_responses=(), **options):
    requested_paths = []
    error_responses = list(error_responses)

    def handle_request(path, body):
        requested_paths.append(path)
        if error_responses:
            return error_responses.pop(0)
        return (200, responses[path], {}) if path in responses else (404, b"", {})

    with serve_http(handle_request) as url, httpx.Client() as http:
        yield DatasetDownloader(http, url, output_directory, **options), requested_paths


def make_zip_archive(**members):
    with zipfile.ZipFile(buffer := BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(f"{name}.json", content)
    return buffer.getvalue()


def test_statsbomb_season_is_downloaded_once(tmp_path):
    progress_calls = []
    with serve_downloads(
        tmp_path, STATSBOMB_RESPONSES, progress=lambda *step: progress_calls.append(step)
    ) as (downloader, requested_paths):
        directory = downloader.download_statsbomb("fifa world cup", "2018")
        assert downloader.download_statsbomb("43", "3") == directory
        with pytest.raises(PitchwireError, match="choose from 2018"):
            downloader.download_statsbomb("43", "2022")
    assert sorted(requested_paths) == sorted(STATSBOMB_RESPONSES)
    assert json.loads(files.read_head(directory / "events/2.json.gz")) == ["events", 2]
    assert progress_calls[-1] == (4, 4)


def test_wyscout_archives_are_reused_across_competitions(tmp_path):
    responses = {
        "/15073697": [],
        "/15073721": [],
        "/14464622": make_zip_archive(matches_England="[1]", matches_Spain="[2]"),
        "/14464685": make_zip_archive(events_England="[3]", events_Spain="[4]"),
    }
    redirects = [(302, b"", {"location": "/15073697"})]
    with serve_downloads(tmp_path, responses, redirects) as (downloader, requested_paths):
        downloader.download_wyscout("England")
        assert (
            files.read_head(downloader.download_wyscout("Spain") / "events_Spain.json.gz") == b"[4]"
        )
        with pytest.raises(PitchwireError, match="downloaded again"):
            downloader.download_wyscout("Italy")
    assert requested_paths.count("/14464685") == 1


def test_season_cached_before_its_end_is_downloaded_again(tmp_path):
    with serve_downloads(tmp_path, {"/9900/SP1.csv": b"Div"}) as (downloader, requested_paths):
        (path,) = downloader.download_football_data("Spain", ["1999-00"])
        downloader.download_football_data("SP1", ["9900"])
        assert len(requested_paths) == 1
        os.utime(path, (946684800, 946684800))
        downloader.download_football_data("SP1", ["1999/2000"])
        assert len(requested_paths) == 2


def test_football_csv_downloads_season_range_across_decades(tmp_path):
    responses = {
        "/espana/master/2010s/2019-20/es.1.csv": b"first",
        "/espana/master/2020s/2020-21/es.1.csv": b"second",
    }
    with serve_downloads(tmp_path, responses) as (downloader, _):
        paths = downloader.download_football_csv("Spain", ["2019-20..2020-21"])
    assert paths == [tmp_path / "2019-20/es.1.csv", tmp_path / "2020-21/es.1.csv"]
    assert [path.read_bytes() for path in paths] == list(responses.values())


@pytest.mark.parametrize("seasons", ["2018", "2015-16..", "..", "2015-16..soon"])
def test_invalid_season_is_rejected_before_any_request(tmp_path, seasons):
    with (
        serve_downloads(tmp_path, {}) as (downloader, requested_paths),
        pytest.raises(PitchwireError, match="2017-18"),
    ):
        downloader.download_football_data("E0", ["2014-15", seasons])
    assert not requested_paths


TRUNCATED_RESPONSE = 200, b"Di", {"content-length": 99}


def test_failed_download_is_retried(tmp_path):
    with serve_downloads(
        tmp_path, {"/1718/E0.csv": b"Div"}, [TRUNCATED_RESPONSE, (503, b"", {})]
    ) as (downloader, _):
        assert downloader.download_football_data("E0", ["2017-18"])[0].read_bytes() == b"Div"


@pytest.mark.parametrize(
    ("error_responses", "cause"),
    [
        ([], "404"),
        ([TRUNCATED_RESPONSE] * 3, "complete"),
        ([(200, b"<html>", {"content-type": "text/html"})], "is HTML"),
    ],
)
def test_failed_download_reports_url_and_leaves_no_file(tmp_path, error_responses, cause):
    with (
        serve_downloads(tmp_path, {}, error_responses) as (downloader, _),
        pytest.raises(PitchwireError, match=rf"1718/E0\.csv: .*{cause}"),
    ):
        downloader.download_football_data("E0", ["2017-18"])
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
