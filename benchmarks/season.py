"""`analyze` on a full season against kloppy only loading it: whole processes, on one core.

kloppy is paused five times for a run of ours, so that both see the same background load on a shared
machine. Our time is the median of the five. `season_full` enables every processor and prints every
view; it is run once, after the rest.
"""

import os
import signal
import subprocess
import sys
import time
from typing import NamedTuple

from harness.measure import SEASON_PATHS, make_comparison
from harness.size import IS_TINY, select_size

KLOPPY_SCRIPT = """
import pathlib, sys
from kloppy import wyscout
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    print(len(wyscout.load(event_data=path, data_version="V2").events), flush=True)
"""
ANALYZE_ARGUMENTS = ("-m", "pitchwire", "analyze", *SEASON_PATHS, "--json")
PAUSE_AT_MATCHES = select_size(full=range(38, 380, 76), tiny=[1])


class RunMeasurement(NamedTuple):
    seconds: float
    megabytes: float
    matches: int


def run_on_one_core(*arguments, on_pause=None):
    """Run Python, which prints a line per match. The time spent in `on_pause` is excluded."""
    core = {min(os.sched_getaffinity(0))}
    start = time.perf_counter()
    match_count = 0
    with subprocess.Popen(
        [sys.executable, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: os.sched_setaffinity(0, core),
    ) as child:
        for match_count, _ in enumerate(child.stdout, 1):
            if on_pause and match_count in PAUSE_AT_MATCHES:
                child.send_signal(signal.SIGSTOP)
                paused_at = time.perf_counter()
                on_pause()
                start += time.perf_counter() - paused_at
                child.send_signal(signal.SIGCONT)
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed")
    return RunMeasurement(time.perf_counter() - start, usage.ru_maxrss / 1024, match_count)


def run():
    # The first run after installing compiles numba's kernels.
    run_on_one_core(*ANALYZE_ARGUMENTS, "--full")
    runs = []
    peer = run_on_one_core(
        "-c",
        KLOPPY_SCRIPT,
        SEASON_PATHS[1],
        on_pause=lambda: runs.append(run_on_one_core(*ANALYZE_ARGUMENTS)),
    )
    ours = sorted(runs)[len(runs) // 2]
    # At the tiny size, most matches in the match list have no event file for kloppy to load.
    if ours.matches != peer.matches and not IS_TINY:
        raise SystemExit(f"match counts differ: pitchwire {ours.matches}, kloppy {peer.matches}")
    sizes = {"megabytes": ours.megabytes, "peer_megabytes": peer.megabytes}
    yield make_comparison("season", ours.seconds, peer.seconds, "s", **sizes)
    full = run_on_one_core(*ANALYZE_ARGUMENTS, "--full")
    yield make_comparison("season_full", full.seconds, peer.seconds, "s", megabytes=full.megabytes)
