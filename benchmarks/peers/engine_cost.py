"""Prints the engine's seconds for a workload, as JSON. It runs on both this version and 0.2.0.

`load` fills the store with the records of a file. Each other workload starts from a copy of it.
"""

import gc
import json
import shutil
import sys
import tempfile
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from statistics import median
from time import perf_counter, process_time

from msgspec.structs import replace

from pitchwire import engine
from pitchwire.cli.warm_up import warm_up
from pitchwire.state.sqlite import SqliteStore
from pitchwire.wire import decode_lines

GOAL_COUNT = 20
IS_RELEASE = hasattr(engine, "Suite")
NAMES_IN_RELEASE = {
    "ProcessorRegistry": "Suite",
    "load_pending_progress": "unsettled",
    "run_next_task": "settle",
    "is_up_to_date": "settled",
    "has_priority_task": "urgent",
    "has_pending_records": "holding",
    "query_views": "views_as_of",
}
if IS_RELEASE:
    from pitchwire.engine.rewind import Rewind as PointInTimeReader
else:
    from pitchwire.engine.point_in_time import PointInTimeReader


def get_attribute(owner, name):
    return getattr(owner, NAMES_IN_RELEASE[name] if IS_RELEASE else name)


class Runner:
    """A new engine over a store, which adds up the engine's CPU time without the writes."""

    def __init__(self, store):
        self.store = store
        pending = get_attribute(store, "load_pending_progress")(registry.fingerprint)
        self.engine = engine.Engine(registry, store, pending)
        self.cpu_seconds = 0.0
        self.channels = set()

    def apply(self, records):
        self._run_step(self.engine.apply, records)

    def run_tasks_while(self, name, expected=True):
        while get_attribute(self.engine, name) == expected:
            self._run_step(get_attribute(self.engine, "run_next_task"))

    def run_all_tasks(self):
        self.run_tasks_while("is_up_to_date", False)

    def _run_step(self, step, *arguments):
        start = process_time()
        write_batch = step(*arguments)
        self.cpu_seconds += process_time() - start
        self.channels.update(update.channel for update in self.store.write(write_batch))


def load_records(store, records):
    runner = Runner(store)
    for _, match in groupby(records, attrgetter("match")):
        runner.apply(match)
    runner.run_all_tasks()
    return runner.cpu_seconds


def restore_engine(store, fixture):
    """Return a runner that has restored its competition, and has no task left."""
    runner = Runner(store)
    runner.apply([fixture])
    runner.run_all_tasks()
    runner.cpu_seconds = 0.0
    return runner


def measure_live(store, records):
    """Return the seconds for the views that follow a record, and those with every other task."""
    runner = restore_engine(store, records[0])
    idle_seconds = 0.0
    for index, record in enumerate(records[1:], 1):
        runner.apply([record])
        runner.run_tasks_while("has_priority_task")
        # Often enough for both versions to have learnt tactics to recognise, and at the end.
        if index % 200 == 1 or index == len(records) - 1:
            idle_seconds -= runner.cpu_seconds
            runner.run_all_tasks()
            idle_seconds += runner.cpu_seconds
    return runner.cpu_seconds - idle_seconds, runner.cpu_seconds


def measure_goal(store, records):
    """Return the median seconds from a goal to its forecast. The goals are the last `records`."""
    runner = restore_engine(store, records[0])
    runner.apply(records[1:-GOAL_COUNT])
    runner.run_all_tasks()
    times = []
    for goal in records[-GOAL_COUNT:]:
        runner.cpu_seconds = 0.0
        runner.channels.clear()
        runner.apply([goal])
        runner.run_tasks_while("has_priority_task")
        if f"league/{goal.competition}/forecast" not in runner.channels:
            raise SystemExit("a goal changed no forecast")
        times.append(runner.cpu_seconds)
        runner.run_all_tasks()
    return median(times)


def measure_correction(store, records):
    fixture, action = records
    runner = restore_engine(store, fixture)
    runner.apply([replace(action, deleted=True, revision=1)])
    runner.run_all_tasks()
    return runner.cpu_seconds


def measure_restore(store, records):
    start = perf_counter()
    runner = Runner(store)
    runner.apply(records)
    runner.run_tasks_while("has_pending_records")
    return perf_counter() - start


def measure_first_as_of(store, records):
    start = perf_counter()
    reader = PointInTimeReader(store, registry, records[0].competition)
    if not get_attribute(reader, "query_views")(records[0].match, (1, 600)):
        raise SystemExit("the query returned no view")
    return perf_counter() - start


WORKLOADS = {
    "live": measure_live,
    "goal": measure_goal,
    "correction_early": measure_correction,
    "restore": measure_restore,
    "first_as_of": measure_first_as_of,
}

workload, store_path, records_path = sys.argv[1:]
gc.set_threshold(100_000)  # As the commands of both versions do.
registry = get_attribute(engine, "ProcessorRegistry")()
warm_up(registry)
input_records = decode_lines(Path(records_path).read_bytes())[0]
with tempfile.TemporaryDirectory() as directory:
    path = store_path if workload == "load" else shutil.copy(store_path, directory)
    sqlite_store = SqliteStore(Path(path))
    print(json.dumps(WORKLOADS.get(workload, load_records)(sqlite_store, input_records)))
    sqlite_store.close()
