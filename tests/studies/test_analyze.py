import gzip
import json
import shutil

import pytest

from harness.samples import compute_batch_views, load_real_records
from pitchwire.studies.analyze import analyze
from pitchwire.testing import assert_same
from pitchwire.wire import encode_lines


@pytest.mark.slow
def test_analyze_reports_season_scores_phases_and_entropies(cli, season):
    process = cli("analyze", *season, "--json")
    rows = [json.loads(line) for line in process.stdout.splitlines()]
    assert (process.returncode, len(rows)) == (0, 380)
    assert sum(sum(row["score"]) for row in rows) == 1018
    assert all(row["score"] == row["official"] for row in rows)
    assert all(120 < row["phases"] < 260 and 0 < row["odds_entropy"] < 1.585 for row in rows)
    assert [row["match"] for row in rows if row["counted"] != row["score"]] == ["2499781"]
    assert "the official score is 0-1, but the actions hold 0-0" in process.stderr


@pytest.mark.slow
def test_analyze_separates_shootout_from_score(data):
    table = analyze(data / "statsbomb")
    rows = {row["match"]: row for row in table if row["counted"]}
    assert len(rows) == 323
    assert not any(row["scores_differ"] for row in rows.values())
    assert (rows["7581"]["score"], rows["7581"]["shootout"]) == ([1, 1], [3, 2])
    assert (rows["8652"]["score"], rows["8652"]["shootout"]) == ([2, 2], [3, 4])


def test_analyze_full_includes_every_view(data, tmp_path):
    records = load_real_records(12)
    (tmp_path / "part.jsonl").write_bytes(encode_lines(records))
    table = analyze(tmp_path / "part.jsonl", full=True)
    views = table[-1]["season_views"] | {
        f"match/{row['competition']}/{row['match']}/{name}": view
        for row in table
        for name, view in row["views"].items()
    }
    assert_same(views, compute_batch_views(records))


@pytest.mark.parametrize(
    ("name", "expected_error"), [("missing.csv", "missing.csv"), ("notes.txt", "format")]
)
def test_analyze_reports_invalid_path_in_one_line(cli, tmp_path, name, expected_error):
    (tmp_path / "notes.txt").write_text("The ball is round.")
    process = cli("analyze", tmp_path / name)
    (line,) = process.stderr.splitlines()
    assert (process.returncode, process.stdout) == (1, "")
    assert expected_error in line


def test_parallel_analyze_matches_serial_output_and_errors(cli, data, tmp_path):
    shutil.copytree(data / "statsbomb/matches", tmp_path / "matches")
    (tmp_path / "events").mkdir()
    for name in ("7581", "3753972"):
        shutil.copy(data / f"statsbomb/events/{name}.json.gz", tmp_path / "events")
    content = gzip.decompress((data / "statsbomb/events/8652.json.gz").read_bytes())
    (tmp_path / "events/8652.json").write_bytes(content[: len(content) // 2])
    serial, parallel = (cli("analyze", tmp_path, "--json", "--jobs", jobs) for jobs in "12")
    assert len({json.loads(line)["competition"] for line in serial.stdout.splitlines()}) > 1
    assert parallel.returncode == 1
    assert parallel.stdout == serial.stdout
    assert parallel.stderr == serial.stderr
    assert "8652.json" in parallel.stderr
