"""The built wheel, run outside the checkout with the example plug-in installed."""

import json
import shutil
import subprocess

import pytest

from harness.samples import make_action, make_deletion, make_fixture
from harness.services import wait_until
from harness.stack import GatewayProcess, SubscriberThread, wait_for_views
from pitchwire.wire import encode_lines
from tests.support.needs import skip_unavailable
from tests.support.plugins import ROOT

pytestmark = pytest.mark.slow

CORNERS = [make_action(second, type="corner_crossed") for second in (5, 50)]
RECORDS = [make_fixture(), *CORNERS, make_action(70, type="corner_short", side="away")]


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    uv = shutil.which("uv") or skip_unavailable("uv is not on the PATH")
    build_directory = tmp_path_factory.mktemp("wheel")
    for arguments in (
        ["build", "--wheel", "--out-dir", build_directory, ROOT],
        ["build", "--wheel", "--out-dir", build_directory, ROOT / "examples/corners"],
        ["venv", build_directory / "venv"],
    ):
        subprocess.run([uv, "--quiet", *arguments], check=True)
    install_command = [
        uv,
        "--quiet",
        "pip",
        "install",
        "--compile-bytecode",
        "--python",
        build_directory / "venv",
    ]
    subprocess.run([*install_command, *build_directory.glob("*.whl")], check=True)
    return [build_directory / "venv/bin/pitchwire"]


@pytest.fixture(autouse=True)
def outside_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_gateway_serves(directory, command, *arguments):
    with GatewayProcess(directory, *arguments, program=command) as gateway:
        wait_until(lambda: gateway.fetch_views("match/*/*/style"), 120, "a style view")
        assert gateway.fetch_views("match/*/*/corners")
        assert "<html" in gateway.http.get("/").raise_for_status().text
        assert gateway.get("/api/prototypes")
        assert gateway.stop() == 0
    assert "Traceback" not in gateway.read_output(), gateway.read_output()


def test_wheel_serves_demo(command, tmp_path):
    assert_gateway_serves(tmp_path, command, "demo", "--no-browser")


def test_wheel_serves_real_replay(command, tmp_path, season):
    assert_gateway_serves(tmp_path, command, "replay", *season, "--speed", "max")


def test_analyze_includes_plugin_view(command, tmp_path):
    (tmp_path / "match.jsonl").write_bytes(encode_lines(RECORDS))
    row = subprocess.check_output([*command, "analyze", "match.jsonl", "--full", "--json"])
    assert json.loads(row)["views"]["corners"] == {"home": 2, "away": 1}


@pytest.mark.kafka
def test_plugin_view_and_correction_reach_websocket_from_kafka(command, stack):
    stack.start_worker(program=command)
    channel = "match/league/m1/corners"
    with SubscriberThread(stack.start_gateway(program=command).url, channel) as client:
        stack.publisher.send(RECORDS)
        wait_for_views(client.copy_views, {channel: {"home": 2, "away": 1}})
        stack.publisher.send([make_deletion(CORNERS[0])])
        wait_for_views(client.copy_views, {channel: {"home": 1, "away": 1}})
        wait_until(lambda: client.updates[-1].correction, 5, "an update flagged as a correction")
