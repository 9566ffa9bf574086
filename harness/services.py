"""Real Apache Kafka and Redis on loopback, without Docker.

`python -m harness.services` runs both on their default ports until Ctrl-C.
"""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from base64 import urlsafe_b64encode
from contextlib import suppress
from pathlib import Path

import psutil
from platformdirs import user_cache_path

KAFKA_VERSION = "4.1.1"
_PROTOCOLS = "CLIENTS:PLAINTEXT,CONTROLLER:PLAINTEXT,SECURE:SASL_SSL"
_POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>pitchwire</groupId><artifactId>broker</artifactId><version>1</version>
  <dependencies><dependency>
    <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId>
    <version>{KAFKA_VERSION}</version>
  </dependency></dependencies>
</project>"""


class ServiceUnavailableError(Exception):
    """A service cannot be started on this machine."""


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, timeout=60, description="the condition"):
    """Poll `condition()` and return its first truthy value, retrying on `OSError`.

    Raises `TimeoutError` after `timeout` seconds.
    """
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        with suppress(OSError):
            if value := condition():
                return value
        time.sleep(0.05)
    raise TimeoutError(f"waited {timeout} s for {description}")


def _find_executable(name):
    return shutil.which(name) or _raise_unavailable(f"{name} is not on the PATH")


def _raise_unavailable(reason):
    raise ServiceUnavailableError(reason)


class ManagedProcess:
    """A child process that can be stopped and started again. Its output goes to `log`."""

    def __init__(self, command, log, port=None, env=None):
        self.command = [str(part) for part in command]
        self.log = Path(log)
        self.port = port
        self._env = os.environ | (env or {})
        self.child = None

    def start(self):
        with self.log.open("ab") as log:
            self.child = subprocess.Popen(self.command, stdout=log, stderr=log, env=self._env)
        if self.port:
            wait_until(self._is_listening, 90, f"{self.command[0]} to listen on {self.port}")
        return self

    def stop(self):
        """Send SIGTERM, kill the process after 20 seconds, and return its exit status."""
        self.child.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.child.wait(20)
        return self.kill()

    def kill(self):
        self.child.kill()
        return self.child.wait()

    def read_output(self):
        return self.log.read_text(errors="replace")

    def __enter__(self):
        return self.start()

    def __exit__(self, *exc_info):
        self.kill()

    def _is_listening(self):
        if self.child.poll() is not None:
            raise RuntimeError(f"{self.command[0]} exited: {self.read_output()[-2000:]}")
        socket.create_connection(("127.0.0.1", self.port)).close()
        return True


class RedisServer(ManagedProcess):
    def __init__(self, directory, port=None, options=()):
        port = port or find_free_port()
        settings = ["--bind", "127.0.0.1", "--port", port, "--dir", directory, "--save", ""]
        command = [_find_executable("redis-server"), *settings, "--appendonly", "yes", *options]
        super().__init__(command, Path(directory) / "redis.log", port)
        self.url = f"redis://127.0.0.1:{port}"

    def kill(self):
        """Kill the server and its AOF rewrite fork, which would keep writing to the directory."""
        if self.child.poll() is None:
            self.child.send_signal(signal.SIGSTOP)
            for fork in psutil.Process(self.child.pid).children():
                fork.kill()
        return super().kill()


class KafkaBroker(ManagedProcess):
    """One KRaft node. `sasl_ssl` is the address of a further listener, named SECURE."""

    def __init__(self, directory, port=None, sasl_ssl=None, properties=None):
        port = port or find_free_port()
        controller_port = find_free_port()
        self.servers = f"127.0.0.1:{port}"
        secure_listener = f",SECURE://{sasl_ssl}" if sasl_ssl else ""
        settings = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@127.0.0.1:{controller_port}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"CLIENTS://{self.servers},CONTROLLER://127.0.0.1:{controller_port}{secure_listener}",
            "inter.broker.listener.name": "CLIENTS",
            "listener.security.protocol.map": _PROTOCOLS,
            "log.dirs": (Path(directory) / "kafka").as_posix(),
            "auto.create.topics.enable": "false",
            "group.initial.rebalance.delay.ms": 0,
            "offsets.topic.num.partitions": 1,
            "offsets.topic.replication.factor": 1,
            "transaction.state.log.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            **(properties or {}),
        }
        properties_path = Path(directory) / "kafka.properties"
        properties_path.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
        java = [
            _find_executable("java"),
            "-Xms512m",
            "-Xmx1g",
            "-XX:+UseG1GC",
            "-XX:TieredStopAtLevel=1",  # The optimizing compiler takes a core for minutes.
            "-cp",
            f"{fetch_kafka_jars()}/*",
        ]
        cluster_id = urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        format_arguments = [
            "kafka.tools.StorageTool",
            "format",
            f"--cluster-id={cluster_id}",
            "-c",
            properties_path,
        ]
        subprocess.run([*java, *format_arguments], check=True, capture_output=True)
        super().__init__(
            [*java, "kafka.Kafka", properties_path], Path(directory) / "kafka.log", port
        )


def fetch_kafka_jars():
    """Return the directory of the broker's jars, fetching them with Maven on first use."""
    jar_directory = user_cache_path("pitchwire") / f"kafka-{KAFKA_VERSION}"
    if not (jar_directory / "complete").exists():
        maven = [
            _find_executable("mvn"),
            "-q",
            "-B",
            "dependency:copy-dependencies",
            "-DoutputDirectory=.",
        ]
        jar_directory.mkdir(parents=True, exist_ok=True)
        (jar_directory / "pom.xml").write_text(_POM)
        completed = subprocess.run(
            maven, cwd=jar_directory, capture_output=True, text=True, check=False
        )
        if completed.returncode:
            raise ServiceUnavailableError(f"Maven could not fetch Kafka: {completed.stdout[-300:]}")
        (jar_directory / "complete").touch()
    return jar_directory


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as scratch,
        KafkaBroker(scratch, 9092) as kafka,
        RedisServer(scratch, 6379) as redis,
        suppress(KeyboardInterrupt),
    ):
        print(f"export PITCHWIRE_TEST_KAFKA={kafka.servers} PITCHWIRE_TEST_REDIS={redis.url}")
        kafka.child.wait()
