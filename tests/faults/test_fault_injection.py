"""An exception at any step of applying or writing a batch loses no acknowledged record."""

import asyncio
import inspect
import json
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

import pitchwire
from harness.samples import make_fixture, make_goal, make_result, replace_competition
from harness.services import wait_until
from harness.stack import wait_for_views
from pitchwire.engine import Engine, ProcessorRegistry
from pitchwire.engine.competition_engine import CompetitionEngine
from pitchwire.engine.match_cache import MatchCache
from pitchwire.engine.published_views import PublishedViews
from pitchwire.football.match import Match
from pitchwire.processors.summary.processors import Scoreboard
from pitchwire.state import fencing
from pitchwire.state.fencing import FencedWriter
from pitchwire.state.ledger import Ledger
from pitchwire.state.receipt import Receipt
from pitchwire.state.sqlite import SqliteStore
from pitchwire.state.store import Chunk
from pitchwire.streams import app, intake, worker
from pitchwire.streams.embedded import EmbeddedRunner
from pitchwire.streams.message_routing import MessageRouter
from pitchwire.streams.topics import DEFAULT_PARTITION_COUNT, compute_partition
from pitchwire.testing import MemoryRunner, assert_same, final_views
from tests.support.stores import read_stored_records

pytestmark = pytest.mark.faults

REGISTRY = ProcessorRegistry([Scoreboard])
INITIAL_RECORDS = [
    make_fixture(),
    make_fixture(match="m2", home="Dale", away="Moor"),
    make_goal(10),
]
# A new action, a late one, another match's result, and a new competition.
BATCH = [
    make_goal(20),
    make_goal(5),
    make_result(2, 1, match="m2"),
    *replace_competition([make_fixture(), make_goal(7)], "cup"),
]
SOURCE_DIRECTORY = Path(pitchwire.__file__).parent
TRACED_PATHS = tuple(
    str(SOURCE_DIRECTORY / name) for name in ("engine", "state", "streams", "football/match.py")
)


class InjectedError(Exception):
    pass


@contextmanager
def inject_error_at_call(call_index):
    """Raise in place of the call with this index, among those of functions in TRACED_PATHS.

    Yields a list that collects the names of the functions called, up to that one.
    """
    function_names = []

    def trace_call(frame, event, argument):
        code = frame.f_code
        # Python ignores an exception from a generator that is being closed, so skip resumptions.
        is_generator = code.co_flags & inspect.CO_GENERATOR
        if code.co_filename.startswith(TRACED_PATHS) and not is_generator:
            function_names.append(code.co_qualname)
            if len(function_names) - 1 == call_index:
                raise InjectedError

    previous_trace = sys.gettrace()
    sys.settrace(trace_call)
    try:
        yield function_names
    finally:
        sys.settrace(previous_trace)


@pytest.mark.parametrize("is_restarted", [False, True])
def test_embedded_runner_keeps_acked_records_after_any_call_fails(is_restarted, long):
    """By default the first call of each function fails in turn; with --long, every call."""
    expected_views = final_views(REGISTRY, INITIAL_RECORDS + BATCH)

    async def post_with_error(call_index):
        reader = MemoryRunner(REGISTRY, lenient=True)
        runner = EmbeddedRunner(REGISTRY, reader.store, lambda updates: None)
        await runner.post(INITIAL_RECORDS, ())
        if is_restarted:
            runner = EmbeddedRunner(REGISTRY, reader.store, lambda updates: None)
        receipt = None
        with suppress(InjectedError), inject_error_at_call(call_index) as function_names:
            receipt = await runner.post(BATCH, ())
        if receipt is None:  # The sender gets a 500, and retries.
            receipt = await runner.post(BATCH, ())
        assert receipt.accepted_count == len(BATCH), function_names[-1]
        stored_records = read_stored_records(reader.store)
        assert set(stored_records) == {*INITIAL_RECORDS, *BATCH}, function_names[-1]
        reader.restart()
        assert_same(reader.final(), expected_views, function_names[-1])
        reader.store.close()
        return function_names

    names = asyncio.run(post_with_error(None))
    assert set(names) >= {
        "Engine.apply",
        "Ledger.add_records",
        "Match.extend",
        "SqliteStore._append_chunk",
    }
    for call_index in range(len(names)) if long else sorted(set(map(names.index, names))):
        assert len(asyncio.run(post_with_error(call_index))) == call_index + 1


def test_embedded_runner_completes_drop_when_publish_fails():
    def publish_updates(updates):
        if any(update.view is None for update in updates):
            raise InjectedError

    store = SqliteStore()
    runner = EmbeddedRunner(REGISTRY, store, publish_updates)
    asyncio.run(runner.post([make_fixture()], ()))
    with pytest.raises(InjectedError):
        asyncio.run(runner.drop("league"))
    assert asyncio.run(runner.post([make_fixture()], ())) == Receipt(applied=1)
    assert read_stored_records(store) == [make_fixture()]


WORKER_STEPS = [
    (MessageRouter, "add_messages"),
    (Engine, "apply"),
    (CompetitionEngine, "apply"),
    (MatchCache, "apply_records"),
    (Ledger, "add_records"),
    (Match, "extend"),
    (Match, "_load"),
    (PublishedViews, "replace"),
    (Receipt, "from_write_batch"),
    (FencedWriter, "write"),
    (Chunk, "from_records"),
    (fencing, "compress_view"),
]


@contextmanager
def inject_error_after_call(owner, name):
    """Raise once, when `owner.name` has had all its effects. Yields a list that then has `name`."""
    function = getattr(owner, name)
    failed_functions = []

    def call_then_raise(*arguments):
        return_value = function(*arguments)
        if not failed_functions:
            failed_functions.append(name)
            raise InjectedError
        return return_value

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, call_then_raise)
        yield failed_functions


@pytest.mark.kafka
def test_worker_stores_acknowledged_records_after_error_in_each_step(stack, monkeypatch):
    monkeypatch.setattr(worker, "_LEASE_CHECK_INTERVAL", 0.1)
    monkeypatch.setattr(intake, "RECEIPT_TIMEOUT_SECONDS", 0.2)
    sender = intake.KafkaIntake(stack.publisher, stack.store)
    sent_records = []

    def post_and_wait(records):
        assert asyncio.run(sender.post(records, ())).accepted_count == len(records)
        sent_records.extend(records)
        wait_until(lambda: set(read_stored_records(stack.store)) == set(sent_records))

    def post_with_each_error():
        for index, step in enumerate(WORKER_STEPS):
            post_and_wait(replace_competition(INITIAL_RECORDS, f"league-{index}"))
            with inject_error_after_call(*step) as failed_functions:
                post_and_wait(replace_competition(BATCH[:3], f"league-{index}"))
            assert failed_functions, step
        # A match whose build failed is rebuilt with its next record.
        post_and_wait([make_goal(30, competition=name) for name in stack.store.list_competitions()])
        expected_views = final_views(REGISTRY, sent_records)
        wait_for_views(lambda: read_views(stack.store), expected_views)

    run_with_in_process_worker(stack, post_with_each_error)


@pytest.mark.kafka
def test_worker_reports_failing_partition_and_serves_others(stack, monkeypatch):
    assert compute_partition("league", DEFAULT_PARTITION_COUNT) != compute_partition(
        "cup", DEFAULT_PARTITION_COUNT
    )
    monkeypatch.setattr(worker, "_LEASE_CHECK_INTERVAL", 0.1)
    encode_chunk = Chunk.from_records

    def raise_for_league(records, stored_at):
        if records[0].competition == "league":
            raise InjectedError
        return encode_chunk(records, stored_at)

    def send_records():
        with monkeypatch.context() as patch:
            patch.setattr(Chunk, "from_records", raise_for_league)
            stack.publisher.send([make_fixture()])
            assert "is failing: InjectedError" in wait_until(stack.store.check_writable)
            stack.publisher.send([make_fixture(competition="cup")])
            assert wait_until(stack.store.list_competitions) == ["cup"]
        wait_until(lambda: stack.store.list_matches("league") and not stack.store.check_writable())

    run_with_in_process_worker(stack, send_records)


def read_views(store):
    views = (
        item
        for name in store.list_competitions()
        for item in store.read_competition_views(name).items()
    )
    return {channel: json.loads(view) for channel, view in views}


def run_with_in_process_worker(stack, function):
    """Call `function` in a thread, while a worker runs in this process and sees its patches."""

    async def run_both():
        stop_event = asyncio.Event()
        task = asyncio.create_task(app.run_worker(stack.cluster, stack.store, REGISTRY, stop_event))
        try:
            await asyncio.to_thread(function)
        finally:
            stop_event.set()
            await task

    asyncio.run(run_both())
