"""The real-time matches that one worker holds with a p99 under 50 ms, against release 0.2.0.

The load is the `latency` benchmark's 200 matches, played faster and faster. A rate of events counts
as the number of real-time matches that would produce it.
"""

import tempfile
from itertools import islice
from pathlib import Path

from benchmarks.latency import (
    build_matchday,
    measure_latency,
    publish_to_kafka,
    receive_from_websocket,
    start_matchday,
)
from benchmarks.release import install_versions, measure_median_pair
from benchmarks.rig import start_services
from harness.measure import make_comparison
from harness.size import select_size

MAX_P99_MS = 50
EVENTS_PER_MATCH_SECOND = 0.2
RATES = select_size(full=(25, 50, 100, 200, 400, 600, 800, 1000, 1300, 1600), tiny=(20,))
STEP_SECONDS = select_size(full=10, tiny=1)
WARM_UP_RATE = select_size(full=200, tiny=20)


def measure_capacity(create_stack, version, history, events):
    """Return the matches at the highest rate that holds. Two failures in a row end the search.

    If no rate holds, it is those at the lowest, which flatters that version.
    """
    remaining_events = iter(events)
    held_rate = RATES[0]
    failure_count = 0
    with create_stack() as stack:
        gateway = start_matchday(stack, history, version.environment)

        def measure_p99(rate):
            step_events = list(islice(remaining_events, rate * STEP_SECONDS))
            arrivals = receive_from_websocket(gateway.ws)
            return measure_latency(step_events, rate, publish_to_kafka, stack.cluster, arrivals, 0)[
                1
            ]

        measure_p99(WARM_UP_RATE)  # The worker's first forecasts end meanwhile.
        for rate in RATES:
            if measure_p99(rate) < MAX_P99_MS:
                held_rate = rate
                failure_count = 0
            elif (failure_count := failure_count + 1) == 2:
                break
    return held_rate / EVENTS_PER_MATCH_SECOND


def run():
    history, events = build_matchday((WARM_UP_RATE + sum(RATES)) * STEP_SECONDS)
    with tempfile.TemporaryDirectory() as directory, start_services() as create_stack:
        counts = measure_median_pair(
            install_versions(Path(directory)),
            lambda version: measure_capacity(create_stack, version, history, events),
        )
    yield make_comparison("capacity", *counts, "matches", higher_is_better=True)
