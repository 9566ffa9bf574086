"""`pitchwire worker`."""

import socket
from functools import partial
from importlib.util import find_spec
from typing import Annotated

from cyclopts import Parameter

from pitchwire.cli.connections import KafkaFlags, open_store
from pitchwire.cli.lifecycle import run_until_signal
from pitchwire.cli.models import ModelFlags
from pitchwire.cli.unused_flags import list_flag_names, reject_flags
from pitchwire.cli.warm_up import warm_up
from pitchwire.errors import ConfigurationError, ServiceUnavailableError
from pitchwire.state.redis import RedisStore
from pitchwire.streams.watchdog import ProcessorWatchdog


def run_worker_command(
    *,
    redis: Annotated[str, Parameter(show_default=False)] = "redis://127.0.0.1:6379",
    check: Annotated[bool, Parameter(negative="")] = False,
    kafka: KafkaFlags = KafkaFlags(),
    models: ModelFlags = ModelFlags(),
) -> None:
    """Run a Faust worker between Kafka and Redis. Workers share out the competitions.

    Parameters
    ----------
    redis
        The URL of the store, redis:// or rediss://; by default this machine's.
    check
        Run nothing, and fail unless a worker on this host has reported in the last ten seconds,
        and none has a processor that timed out.
    """
    if check:
        reject_flags(list_flag_names(ModelFlags), "with --check")
        _check_local_workers(RedisStore(redis, kafka.namespace))
        return
    if not find_spec("faust"):
        raise ConfigurationError(
            "a worker needs Faust, which has no wheel for Windows; run it in Docker or WSL, "
            "or build it with: pip install faust-streaming==0.15.3"
        )
    from pitchwire.streams.app import run_worker

    cluster = kafka.to_cluster()
    registry = models.create_registry()
    store = open_store(redis, kafka)  # A wrong address should fail before the kernels compile.
    with ProcessorWatchdog(registry) as watchdog:
        warm_up(registry)
        main = partial(run_worker, cluster, store, registry)
        run_until_signal(main, plain_loop=True, on_shutdown=watchdog.begin_shutdown)


def _check_local_workers(store: RedisStore) -> None:
    local_reports = {
        name: report
        for name, report in store.read_worker_reports().items()
        if name.rpartition("-")[0] == socket.gethostname()
    }
    if not local_reports:
        raise ServiceUnavailableError("no worker on this host has reported to Redis")
    for name, report in local_reports.items():
        if report.timed_out_calls:
            raise ServiceUnavailableError(
                f"worker {name}: {', '.join(report.timed_out_calls)} timed out"
            )
