"""All-pairs DTW against dtaidistance, a whole season's tactics, and the calibration of xG."""

import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import psutil
from dtaidistance import dtw_ndim

from harness.measure import SEASON_PATHS, make_comparison, measure_seconds
from harness.size import select_size
from harness.tactics import evaluate_expected_goals, load_real_paths
from pitchwire.analytics.dtw import Paths, compute_pairwise_distances

PHASE_COUNT = select_size(full=4000, tiny=50)


def run():
    yield compare_dtw()
    yield from measure_season()
    yield from evaluate_expected_goals()


def compare_dtw():
    """Compare all-pairs DTW into a condensed matrix.

    Both sides sort the paths by length, which benefits only pitchwire.
    """
    phase_paths = load_real_paths(PHASE_COUNT)

    def run_pitchwire():
        return compute_pairwise_distances(Paths.from_arrays(sorted(phase_paths, key=len)))

    def run_peer():
        series = sorted(phase_paths, key=len)
        return dtw_ndim.distance_matrix_fast(series, ndim=2, compact=True, parallel=False)

    actual = run_pitchwire()
    expected = np.asarray(run_peer())
    error = float((abs(actual - expected) / np.maximum(expected, 1e-9)).max())
    details = {"peer_name": "dtaidistance", "phases": len(phase_paths), "relative_error": error}
    return make_comparison(
        "dtw", measure_seconds(run_pitchwire, 5), measure_seconds(run_peer, 3), "s", **details
    )


def measure_season():
    """The command for all 20 teams, loading included, against its budget."""
    command = [sys.executable, "-m", "pitchwire", "tactics", *map(str, SEASON_PATHS[:2]), "--json"]
    # The first run after installing compiles the kernels.
    subprocess.run([*command, "--team", "Burnley"], stdout=subprocess.DEVNULL, check=True)
    start = time.perf_counter()
    peak_rss = 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak_rss = max(peak_rss, process.memory_info().rss)
        time.sleep(0.005)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    yield make_comparison("season", time.perf_counter() - start, 20.0, "s", peer_name="budget")
    yield make_comparison("season_memory", peak_rss / 1e6, 1000.0, "MB", peer_name="budget")
