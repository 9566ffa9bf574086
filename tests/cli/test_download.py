from tests.support.providers import serve_http


def test_download_prints_terms_and_paths(cli, tmp_path):
    with serve_http(lambda path, body: (200, b"Div", {})) as url:
        flags = "--mirror", url, "--to", tmp_path
        process = cli("download", "football-data", "E0", "2016-17", "2017-18", *flags)
    assert process.stdout.splitlines() == [
        str(tmp_path / "football-data" / season / "E0.csv") for season in ("1617", "1718")
    ]
    assert "copyright" in process.stderr
