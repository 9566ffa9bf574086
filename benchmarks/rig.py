"""Real services and real matches for the streaming benchmarks."""

import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from harness.services import KafkaBroker, ManagedProcess, RedisServer
from harness.stack import ServiceStack


@contextmanager
def start_services():
    """Start a broker and a Redis, and yield a factory of stacks, each in a new namespace."""
    with (
        tempfile.TemporaryDirectory() as directory,
        KafkaBroker(directory) as broker,
        RedisServer(directory) as redis,
    ):
        yield lambda: ServiceStack(directory, broker.servers, redis.url)


def create_peer_process(name, directory, *arguments, port=None):
    command = [sys.executable, Path(__file__).parent / "peers" / f"{name}.py", *arguments]
    return ManagedProcess(command, Path(directory) / f"{name}.log", port)
