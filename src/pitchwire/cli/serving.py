"""Wires a gateway to the embedded runner, or to Redis."""

import asyncio
import socket
import sys
import webbrowser
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread, Timer

from pitchwire.cli.connections import KafkaFlags, open_store
from pitchwire.cli.lifecycle import run_until_signal
from pitchwire.cli.output import print_warning
from pitchwire.cli.replay_checkpoint import persist_replay_position
from pitchwire.cli.warm_up import warm_up
from pitchwire.dashboards.gateway import server
from pitchwire.dashboards.gateway.access import AccessPolicy
from pitchwire.dashboards.gateway.hub import Hub
from pitchwire.dashboards.gateway.services import GatewayServices
from pitchwire.engine import ProcessorRegistry
from pitchwire.producers.replay.playback import Replay
from pitchwire.state.sqlite import SqliteStore
from pitchwire.state.store import Store
from pitchwire.streams.embedded import EmbeddedRunner
from pitchwire.streams.watchdog import ProcessorWatchdog


def serve_embedded(
    store: SqliteStore,
    settings: Store,
    replay: Replay | None,
    registry: ProcessorRegistry,
    access: AccessPolicy,
    listener: socket.socket,
    browser: bool = False,
    feed: Callable[[], None] | None = None,
) -> None:
    """Serve a gateway on `listener` with the embedded runner over `store`, until a signal.

    `replay` and `feed` are optional record sources. `browser` opens the dashboard.
    """

    async def run_replay(replay: Replay, runner: EmbeddedRunner) -> None:
        await replay.run(runner.ingest, runner.run_priority_tasks)
        print_warning("the replay has finished; still serving")

    async def main(stop: asyncio.Event) -> None:
        hub = Hub(store.read_head())
        runner = EmbeddedRunner(registry, store, hub.publish)
        services = GatewayServices(store, hub, registry, settings, runner, replay)
        jobs = [runner.run_background_tasks()]
        if replay:
            jobs += [persist_replay_position(replay, settings), run_replay(replay, runner)]
        if feed:
            jobs.append(_run_feed_in_thread(feed))
        print_warning(f"serving at {_format_url(listener)}")
        await server.serve_gateway(services, access, listener, stop, *jobs)

    notice = Timer(2, print_warning, ["compiling the numerical kernels; later runs use the cache"])
    with ProcessorWatchdog(registry) as watchdog:
        notice.start()
        try:
            warm_up(registry)
        finally:
            notice.cancel()
        if browser and sys.stderr.isatty():
            Thread(target=webbrowser.open, args=[_format_url(listener)], daemon=True).start()
        run_until_signal(main, on_shutdown=watchdog.begin_shutdown)


async def _run_feed_in_thread(feed: Callable[[], object]) -> None:
    """Run the blocking `feed` in a daemon thread, so it cannot delay shutdown. Errors propagate."""
    future = Future[object]()

    def run_feed() -> None:
        future.set_running_or_notify_cancel()
        try:
            future.set_result(feed())
        except Exception as error:
            future.set_exception(error)

    Thread(target=run_feed, daemon=True).start()
    await asyncio.wrap_future(future)


def serve_redis(
    url: str,
    kafka: KafkaFlags,
    registry: ProcessorRegistry,
    access: AccessPolicy,
    listener: socket.socket,
) -> None:
    """Serve a gateway on `listener` over the Redis store at `url`, until a signal."""
    from pitchwire.dashboards.gateway.tail import (
        create_preloaded_hub,
        report_mismatch_forever,
        tail_updates_forever,
    )
    from pitchwire.streams.intake import KafkaIntake

    store = open_store(url, kafka)
    services = GatewayServices(
        store,
        create_preloaded_hub(store),
        registry,
        store,
        workers=store.read_worker_reports,
        get_kafka_head=store.read_export_position,
    )
    if kafka.kafka:
        services.intake = KafkaIntake(kafka.create_publisher(), store)
    print_warning(f"serving at {_format_url(listener)}")
    jobs = tail_updates_forever(store, services.hub), report_mismatch_forever(services)
    with ProcessorWatchdog(registry) as watchdog:  # As-of queries call the processors.
        run_until_signal(
            lambda stop: server.serve_gateway(services, access, listener, stop, *jobs),
            on_shutdown=watchdog.begin_shutdown,
        )


def get_local_url(listener: socket.socket) -> str:
    """Return the URL at which this machine reaches `listener`."""
    return _format_url(listener).replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]", "//[::1]")


def _format_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
