"""One viewer's as-of queries delay neither the overlay nor the other viewers."""

import asyncio
import threading
import time

import pytest
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from harness.samples import make_fixture, make_goal
from pitchwire.dashboards.gateway.as_of import AsOfReader
from pitchwire.dashboards.gateway.viewers import MAX_WAITING
from pitchwire.engine import ProcessorRegistry
from pitchwire.testing import MemoryRunner

MATCH_COUNT = 30


class MockViewer:
    def __init__(self, reader, delay=0):
        self.disconnected = asyncio.Event()
        request = Request({"type": "http"}, self._receive)
        self.query_task = asyncio.create_task(
            reader.read_for_viewer(request, "league", "m1", None, delay)
        )

    async def _receive(self):
        await self.disconnected.wait()
        return {"type": "http.disconnect"}


@pytest.fixture
def store():
    """A store that counts viewers' reads, and blocks them until `reads_allowed` is set."""
    fixtures = [make_fixture(match=f"m{index}") for index in range(MATCH_COUNT)]
    store = MemoryRunner(ProcessorRegistry()).apply([*fixtures, make_goal(5)]).store
    store.read_count = 0
    store.read_started = threading.Event()
    store.reads_allowed = threading.Event()
    read_chunks = store.read_chunks

    def read_chunks_blocking(*arguments):
        if threading.current_thread().name.startswith("viewers"):
            store.read_count += 1
            store.read_started.set()
            assert store.reads_allowed.wait(30)
        return read_chunks(*arguments)

    store.read_chunks = read_chunks_blocking
    time.sleep(0.02)
    return store


def test_on_air_query_has_priority_and_abandoned_queries_stop(store):
    async def run_scenario():
        reader = AsOfReader(store, ProcessorRegistry())
        viewers = [MockViewer(reader, 0.001 * index) for index in range(MAX_WAITING)]
        await asyncio.to_thread(store.read_started.wait)
        with pytest.raises(HTTPException, match="429"):
            await MockViewer(reader).query_task
        assert (await reader.read_for_graphics("league", "m1", time.time())).views
        for viewer in reversed(viewers):
            viewer.disconnected.set()
            with pytest.raises(ClientDisconnect):
                await viewer.query_task
        store.reads_allowed.set()
        assert (await MockViewer(reader).query_task).views
        return store.read_count

    # The read in progress, and the last viewer's.
    assert asyncio.run(run_scenario()) <= 1 + 2 * MATCH_COUNT + 2


def test_as_of_reader_reuses_restored_season_across_delays(store):
    async def collect_read_counts(*delays):
        reader = AsOfReader(store, ProcessorRegistry())
        counts = []
        for delay in delays:
            await MockViewer(reader, delay).query_task
            counts.append(store.read_count)
        return set(counts)

    store.reads_allowed.set()
    assert len(asyncio.run(collect_read_counts(0, 0.001, 0.01, 0.005, 0))) == 1
