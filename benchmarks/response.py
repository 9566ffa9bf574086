"""Response times, each against the simplest alternative in the same run."""

import gc
import subprocess
import sys
import tempfile
import time
from statistics import median

from harness.measure import make_comparison, measure_seconds
from harness.samples import load_real_matches, make_deletion
from harness.services import wait_until
from harness.size import select_size
from harness.stack import GatewayProcess
from pitchwire.cli.warm_up import warm_up
from pitchwire.engine import Engine, ProcessorRegistry
from pitchwire.engine.point_in_time import PointInTimeReader
from pitchwire.records import Action
from pitchwire.state.sqlite import SqliteStore

DEMO_CHANNEL = select_size(full="match/*/r7-1/style", tiny="match/*/*/style")


def measure_background_tasks(engine, store, is_done):
    """Return the milliseconds of each background task, including its store write."""
    times = []
    while not is_done():
        times.append(1000 * measure_seconds(lambda: store.write(engine.run_next_task())))
    return times


def measure_late_season():
    """Yield late-season response times, each against loading the full season from the store."""
    *history, last = load_real_matches(select_size(full=380, tiny=3))
    store = SqliteStore()
    registry = ProcessorRegistry()
    competition = last[0].competition
    warm_up(registry)
    engine = Engine(registry, store, store.load_pending_progress(registry.fingerprint))
    actions = [
        record
        for record in last
        if isinstance(record, Action) and (record.period, record.seconds) < (2, 2700)
    ]
    for records in (*history, last[: last.index(actions[-2]) + 1]):
        store.write(engine.apply(records))
    task_times = measure_background_tasks(engine, store, lambda: engine.is_up_to_date)
    full_load_ms = 1000 * measure_seconds(
        lambda: Engine(registry, store).load_competition(competition)
    )
    deletions = map(make_deletion, actions[-22:-1])
    times = [
        1000 * measure_seconds(lambda deletion=deletion: store.write(engine.apply([deletion])))
        for deletion in deletions
    ]
    yield make_comparison("correction", median(times), full_load_ms, "ms")

    engine = Engine(registry, store, store.load_pending_progress(registry.fingerprint))
    restore_times = [1000 * measure_seconds(lambda: store.write(engine.apply(actions[-1:])))]
    restore_times += measure_background_tasks(engine, store, lambda: not engine.has_pending_records)
    for name, times in ("restore_step", restore_times), ("lazy_step", task_times):
        details = {"steps": len(times), "over_25_ms": sum(duration > 25 for duration in times)}
        yield make_comparison(
            name, max(times), full_load_ms, "ms at most", total=sum(times), **details
        )
    reader = PointInTimeReader(store, registry, competition)
    first, second = (
        1000 * measure_seconds(lambda at=at: reader.query_views(last[0].match, (1, at)))
        for at in (600, 900)
    )
    yield make_comparison("first_look_back", first, full_load_ms, "ms", second=second)


def measure_python_command(*arguments):
    command = [sys.executable, *arguments]
    return measure_seconds(
        lambda: subprocess.run(command, check=True, capture_output=True), repeats=5
    )


def measure_demo_startup():
    """Return the seconds until the demo has a live match with a style view."""
    start = time.perf_counter()
    with (
        tempfile.TemporaryDirectory() as directory,
        GatewayProcess(directory, "demo", "--no-browser") as gateway,
    ):
        wait_until(lambda: gateway.fetch_views(DEMO_CHANNEL))
        return time.perf_counter() - start


def run():
    gc.set_threshold(100_000)  # As every command does.
    yield from measure_late_season()
    yield make_comparison(
        "help",
        measure_python_command("-m", "pitchwire", "--help"),
        measure_python_command("-c", "import numpy, rich"),
        "s",
    )
    yield make_comparison(
        "demo",
        min(measure_demo_startup() for _ in range(select_size(full=2, tiny=1))),
        measure_python_command("-c", "import numba, uvicorn, starlette"),
        "s",
    )
