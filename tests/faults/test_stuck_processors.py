"""A processor that does not return is logged, fails the health check, and cannot block exit."""

import signal
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from harness.samples import make_action, make_fixture, make_goal, make_result
from harness.services import wait_until
from harness.stack import GatewayProcess
from tests.support.faulty_plugins import POISON_PLAYER, PROGRAM, SECRET, TIMEOUT_VARIABLE
from tests.support.plugins import install_plugin

pytestmark = pytest.mark.faults

TIMEOUT_MESSAGE = "ActionCounter.match_views on 'league/m1' timed out after 2 s"
OTHER_MATCH = [make_fixture(match="m2", home="Dale", away="Moor"), make_result(3, 1, match="m2")]


@pytest.fixture
def process_options(tmp_path):
    env = install_plugin(tmp_path, "tests.support.faulty_plugins:ActionCounter")
    return {"program": PROGRAM, "env": env | {TIMEOUT_VARIABLE: "2"}}


def test_serve_interrupts_stuck_processor_and_stores_the_batch(tmp_path, process_options):
    with GatewayProcess(tmp_path, "serve", **process_options) as gateway:
        assert (
            gateway.post([make_fixture(), make_goal(5, player="sleep"), *OTHER_MATCH])["applied"]
            == 4
        )
        assert TIMEOUT_MESSAGE in gateway.read_output()
        response = gateway.http.get("/healthz")
        assert response.status_code == 503
        assert response.json()["error"] == "processor ActionCounter timed out"

        gateway.post([make_goal(6, player="sleep"), make_action(1, match="m2")])
        views = gateway.fetch_views()
        assert views["match/league/m1/summary"]["score"] == [2, 0]
        assert views["match/league/m2/action-count"] == {"action_count": 1}
        assert views["competition/league/faults"]["faults"][0]["matches"] == ["m1"]
        assert "pitchwire_processor_timeouts 1.0" in gateway.http.get("/metrics").text

        gateway.post([make_fixture(match="m3"), make_action(1, match="m3", player="backtrack")])
        assert "ActionCounter.match_views on 'league/m3' timed out after" in gateway.read_output()
        assert gateway.stop() == 0


def test_serve_exits_on_sigterm_when_processor_ignores_interruption(tmp_path, process_options):
    with (
        ThreadPoolExecutor(1) as executor,
        GatewayProcess(tmp_path, "serve", **process_options) as gateway,
    ):
        records = [make_fixture(), make_action(1, player="ignore-interruptions")]
        response = executor.submit(gateway.post, records)
        wait_until(lambda: TIMEOUT_MESSAGE in gateway.read_output())
        assert gateway.stop() == 1
        assert isinstance(response.exception(), httpx.TransportError)


def test_serve_exits_with_stack_when_native_code_holds_the_gil(tmp_path, process_options):
    with GatewayProcess(tmp_path, "serve", **process_options) as gateway:
        with pytest.raises(httpx.TransportError):
            gateway.post([make_fixture(), make_action(1, player="hold-gil")])
        assert gateway.child.wait() == -signal.SIGPROF
        assert "faulty_plugins.py" in gateway.read_output()


@pytest.mark.kafka
def test_cluster_monitoring_shows_missing_worker_failing_match_and_timeouts(
    stack, cli, process_options
):
    gateway = stack.start_gateway(**process_options)
    response = gateway.http.get("/readyz")
    assert (response.status_code, response.json()["error"]) == (503, "no worker is running")
    assert "pitchwire_workers 0.0" in gateway.http.get("/metrics").text

    worker = stack.start_worker(**process_options)
    failing_match = [make_fixture(match="m3"), make_action(1, match="m3", player=POISON_PLAYER)]
    exiting_match = [make_fixture(match="m4"), make_action(1, match="m4", player="exit")]
    gateway.post(
        [make_fixture(), make_goal(5, player="loop"), *failing_match, *exiting_match, *OTHER_MATCH]
    )
    wait_until(
        lambda: any(report.timed_out_calls for report in stack.store.read_worker_reports().values())
    )
    assert TIMEOUT_MESSAGE in worker.read_output()
    assert gateway.fetch_views()["match/league/m2/summary"]["score"] == [3, 1]
    assert stack.store.read_records("league", "m3") == failing_match
    assert SECRET not in str(gateway.fetch_views())
    metrics = gateway.http.get("/metrics").text
    assert 'pitchwire_match_failing{competition="league",match="m3"} 1.0' in metrics
    assert "pitchwire_workers 1.0" in metrics
    assert gateway.get("/readyz") == {"status": "ready"}
    check_process = cli("worker", "--check", *stack.flags)
    assert check_process.returncode == 1
    assert "ActionCounter.match_views on 'league/m1' timed out" in check_process.stderr
    assert worker.stop() == 0

    # An as-of query runs on another thread, which cannot be interrupted.
    with ThreadPoolExecutor(1) as executor:
        executor.submit(gateway.get, "/api/as-of", competition="league", match="m1")
        wait_until(lambda: gateway.http.get("/healthz").status_code == 503)
        assert gateway.stop() == 1
