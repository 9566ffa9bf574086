"""`analyze` reports a match that cannot be built."""

import json
import subprocess

from harness.samples import make_action, make_fixture, make_result
from pitchwire.wire import encode_lines
from tests.support.faulty_plugins import POISON_PLAYER, PROGRAM


def test_analyze_lists_failed_match_and_exits_with_status_1(tmp_path):
    other_match = [
        make_fixture(match="m2", home="Dale", away="Moor"),
        make_result(3, 1, match="m2"),
    ]
    path = tmp_path / "records.jsonl"
    path.write_bytes(
        encode_lines([make_fixture(), make_action(1, player=POISON_PLAYER), *other_match])
    )
    process = subprocess.run([*PROGRAM, "analyze", path, "--json"], capture_output=True, text=True)
    assert process.returncode == 1
    assert "league: cannot build match m1: IndexError" in process.stderr
    rows = {row["match"]: row for row in map(json.loads, process.stdout.splitlines())}
    assert rows["m1"]["home"] == "Hill"
    assert rows["m1"]["status"] == "failed"
    assert rows["m1"]["score"] is None
    assert rows["m2"]["score"] == [3, 1]
