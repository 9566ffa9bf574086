"""The Faust app: one agent that takes both input topics to the worker."""

import asyncio
import logging
from collections.abc import AsyncIterable
from contextlib import suppress
from tempfile import gettempdir
from typing import Any

import faust
from aiokafka.errors import KafkaError

from pitchwire.engine import ProcessorRegistry
from pitchwire.errors import PitchwireError
from pitchwire.state.inputs import TopicLayout
from pitchwire.state.redis import RedisStore
from pitchwire.streams.consumer import Fetch, FetchConsumer
from pitchwire.streams.topics import Cluster
from pitchwire.streams.worker import Worker

log = logging.getLogger("pitchwire")

BROKER_TIMEOUT_SECONDS = 40.0
"""Without a response for this long, the clients are recreated. It exceeds any rebalance."""
_POLL_INTERVAL_SECONDS = 0.1


class _PassthroughSchema(faust.Schema):  # type: ignore[misc]
    def loads_value(self, app: Any, message: Any, **options: Any) -> Any:
        return message.value


class _BootStrategy(faust.App.BootStrategy):  # type: ignore[misc]
    enable_sensors = False
    enable_kafka_producer = False  # WorkerProducer has one that waits for acknowledgements.


class _App(faust.App):  # type: ignore[misc]
    BootStrategy = _BootStrategy


def create_faust_app(worker: Worker) -> faust.App:
    """Return a Faust app whose agent passes each fetch of the input topics to `worker`."""
    cluster = worker.cluster
    app = _App(
        cluster.namespace,
        broker=[f"kafka://{server}" for server in cluster.servers.split(",")],
        # There are no tables, but Faust would create their directories in the working directory.
        datadir=gettempdir(),
        tabledir=gettempdir(),
        web_enabled=False,
        topic_allow_declare=False,
        topic_disable_leader=True,
        stream_wait_empty=False,
        stream_recovery_delay=0,
        value_serializer="raw",
        loop=asyncio.get_running_loop(),
    )
    app.worker = worker
    app.transport.Consumer = FetchConsumer
    inputs = app.topic(
        cluster.events_topic, cluster.odds_topic, schema=_PassthroughSchema(), acks=False
    )

    async def process_fetches(fetches: AsyncIterable[Fetch]) -> None:
        async for fetch in fetches:
            try:
                await worker.process(fetch)
            except Exception as error:
                # Faust would restart the agent and carry on, with an engine ahead of Redis.
                await app.crash(error)
            fetch.done.set()

    async def on_assigned(*signal: object, **details: object) -> None:
        worker.on_rebalance()

    app.agent(inputs, name="analyse")(process_fetches)
    app.task(worker.copy_updates_forever)
    app.task(worker.layout_monitor.poll_forever)
    app.on_partitions_assigned.connect(on_assigned)
    app.finalize()
    return app


async def run_worker(
    cluster: Cluster, store: RedisStore, registry: ProcessorRegistry, stop: asyncio.Event
) -> None:
    """Run a worker until `stop` is set, then leave the consumer group to trigger a rebalance.

    Run it on asyncio's own loop. uvloop raises RuntimeError for a write to a closed socket, which
    aiokafka does not expect, and which can end its background tasks when a broker restarts.
    """
    layout: TopicLayout | None = cluster.ensure_topics()
    while layout:
        await _run_session(Worker(cluster, store, registry, layout), stop)
        layout = await _wait_for_topics(cluster, stop)


async def _run_session(worker: Worker, stop: asyncio.Event) -> None:
    """Run `worker` until `stop` is set, or its Kafka clients are stale or unrecoverable."""
    producer = worker.outbox.producer
    with worker.cluster.translate_errors():
        await producer.start()
    app = create_faust_app(worker)
    inactive_seconds = 0.0
    app_task = asyncio.create_task(app.start())

    def get_error() -> BaseException | None:
        return app.crash_reason or (app_task.exception() if app_task.done() else None)

    # Count sleeps, not wall time, so that a slow restore is not taken for a dead broker.
    while not (
        stop.is_set()
        or get_error()
        or inactive_seconds > BROKER_TIMEOUT_SECONDS
        or worker.layout_monitor.has_changed
    ):
        await asyncio.sleep(_POLL_INTERVAL_SECONDS)
        inactive_seconds = (
            0 if worker.broker_responded.is_set() else inactive_seconds + _POLL_INTERVAL_SECONDS
        )
        worker.broker_responded.clear()
    if error := get_error():  # A deleted topic causes many kinds of client error.
        with suppress(PitchwireError):
            await worker.layout_monitor.check_unchanged()
    shutdowns = app.stop(), producer.stop(), asyncio.to_thread(worker.layout_monitor.close)
    await asyncio.wait([*map(asyncio.create_task, shutdowns)], timeout=10)
    if error and not (isinstance(error, KafkaError) or worker.layout_monitor.has_changed):
        raise error
    if not stop.is_set():
        cause = (
            "the input topics have changed"
            if worker.layout_monitor.has_changed
            else error or "silence"
        )
        log.warning("Kafka at %s: %s; reconnecting", worker.cluster.servers, cause)


async def _wait_for_topics(cluster: Cluster, stop: asyncio.Event) -> TopicLayout | None:
    """Retry until the topics exist and return their layout, or None once `stop` is set."""
    while not stop.is_set():
        try:
            await asyncio.sleep(1)
            return await asyncio.to_thread(cluster.ensure_topics)
        except PitchwireError as error:
            log.warning("%s; retrying", error)
    return None
