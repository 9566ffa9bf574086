"""A broker with SASL over TLS, and a Redis with a password over TLS."""

import shutil
import subprocess

import pytest

from harness.samples import compute_batch_views, make_fixture, make_goal
from harness.services import KafkaBroker, ManagedProcess, RedisServer, find_free_port
from harness.stack import PITCHWIRE_COMMAND, GatewayProcess, wait_for_views
from tests.support.needs import require_service, skip_unavailable

pytestmark = pytest.mark.kafka
PASSWORD = "only-for-this-test"


def generate_certificate(output_directory):
    if not shutil.which("openssl"):
        skip_unavailable("openssl is not on the PATH")
    key_path, certificate_path, bundle_path = (
        output_directory / name for name in ("key.pem", "cert.pem", "both.pem")
    )
    command = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test".split()  # noqa: SIM905
    command += [
        "-addext",
        "subjectAltName=IP:127.0.0.1",
        "-keyout",
        key_path,
        "-out",
        certificate_path,
    ]
    subprocess.run(command, check=True, capture_output=True)
    bundle_path.write_text(key_path.read_text() + certificate_path.read_text())
    return key_path, certificate_path, bundle_path


@pytest.mark.slow
def test_secured_cluster_delivers_records_and_logs_no_password(tmp_path, cli):
    key_path, certificate_path, bundle_path = generate_certificate(tmp_path)
    broker_address = f"127.0.0.1:{find_free_port()}"
    redis_port = find_free_port()
    jaas_config = (
        f'org.apache.kafka.common.security.plain.PlainLoginModule required user_feed="{PASSWORD}";'
    )
    broker_properties = {
        "sasl.enabled.mechanisms": "PLAIN",
        "listener.name.secure.plain.sasl.jaas.config": jaas_config,
        "listener.name.secure.ssl.keystore.type": "PEM",
        "listener.name.secure.ssl.keystore.location": bundle_path,
    }
    redis_options = [
        "--tls-port",
        redis_port,
        "--tls-cert-file",
        certificate_path,
        "--tls-key-file",
        key_path,
    ]
    redis_options += ["--tls-auth-clients", "no", "--requirepass", PASSWORD]
    flags = [
        "--kafka",
        broker_address,
        "--kafka-ca-file",
        certificate_path,
        "--kafka-username",
        "feed",
    ]
    env = {
        "PITCHWIRE_KAFKA_PASSWORD": PASSWORD,
        "PITCHWIRE_REDIS": f"rediss://:{PASSWORD}@127.0.0.1:{redis_port}?ssl_ca_certs={certificate_path}",
    }
    with (
        require_service(
            KafkaBroker, tmp_path, sasl_ssl=broker_address, properties=broker_properties
        ),
        require_service(RedisServer, tmp_path, options=redis_options),
        GatewayProcess(tmp_path, "serve", *flags, env=env) as gateway,
        ManagedProcess(
            [*PITCHWIRE_COMMAND, "worker", *flags], tmp_path / "worker.log", env=env
        ) as worker,
    ):
        gateway.post([make_fixture(), make_goal(5)])
        wait_for_views(gateway.fetch_views, compute_batch_views([make_fixture(), make_goal(5)]))
        assert cli("worker", "--check", "--redis", env["PITCHWIRE_REDIS"]).returncode == 0
        rejected_process = cli("demo", *flags, "--kafka-password", "a-wrong-password", timeout=60)
    assert (rejected_process.returncode, len(rejected_process.stderr.splitlines())) == (1, 1)
    assert "a-wrong-password" not in rejected_process.stderr
    assert PASSWORD not in worker.read_output() + gateway.read_output()
