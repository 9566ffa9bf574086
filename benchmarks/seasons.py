"""`analyze` on Wyscout's and StatsBomb's seasons with every core, against itself with one."""

import os
import subprocess
import sys

from harness.measure import DATA_DIRECTORY, make_comparison, measure_seconds


def run():
    command = [
        sys.executable,
        "-m",
        "pitchwire",
        "analyze",
        DATA_DIRECTORY / "wyscout",
        DATA_DIRECTORY / "statsbomb",
    ]
    outputs = set()

    def run_analyze(*flags):
        completed = subprocess.run([*command, "--json", *flags], check=True, capture_output=True)
        outputs.add(completed.stdout)

    ours = measure_seconds(run_analyze, 2)
    single_core = measure_seconds(lambda: run_analyze("--jobs", "1"), 2)
    if len(outputs) > 1:
        raise SystemExit("the output differs between runs")
    row_count = outputs.pop().count(b"\n")
    core_count = len(os.sched_getaffinity(0))
    yield make_comparison("seasons", ours, single_core, "s", matches=row_count, cores=core_count)
