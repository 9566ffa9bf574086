"""`notify`, between a real gateway and mock webhooks on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from harness.samples import (
    make_action,
    make_clock,
    make_deletion,
    make_fixture,
    make_goal,
    make_result,
)
from harness.services import ManagedProcess, find_free_port, wait_until
from harness.stack import PITCHWIRE_COMMAND, GatewayProcess

SECRET = "s3cret-path"


class MockWebhook(HTTPServer):
    def __init__(self, status=200):
        super().__init__(("127.0.0.1", 0), WebhookHandler)
        self.status = status
        self.lines = []
        self.url = f"json://127.0.0.1:{self.server_port}/{SECRET}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05]).start()
        return self

    def __exit__(self, *exc_info):
        self.shutdown()
        self.server_close()

    def wait_for_lines(self, count):
        wait_until(lambda: len(self.lines) >= count, description=f"{count} lines")


class WebhookHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["content-length"])))["message"]
        if (status := self.server.status) == 200:
            self.server.lines += message.splitlines()
        self.send_response(status)
        self.end_headers()
        self.wfile.write(self.path.encode())

    def log_message(self, *arguments):
        pass


def test_notify_delivers_once_per_chat_across_restart_and_outage(tmp_path):
    with (
        GatewayProcess(tmp_path, "serve") as gateway,
        MockWebhook() as healthy_webhook,
        MockWebhook(500) as failing_webhook,
    ):
        command = [*PITCHWIRE_COMMAND, "notify", "--team", "hill", "--gateway", gateway.url]
        env = {
            "PITCHWIRE_NOTIFY_URLS": f"{failing_webhook.url} {healthy_webhook.url}",
            "PITCHWIRE_STATE_DIR": tmp_path,
        }
        gateway.post([make_fixture(), make_goal(30, player="Before we began")])
        with ManagedProcess(command, tmp_path / "notify.log", env=env) as notifier:
            wait_until(lambda: "subscribed to" in notifier.read_output())
            gateway.post([make_fixture(match="others", home="Moor"), make_goal(5, match="others")])
            gateway.post([make_fixture(match="old"), make_goal(5, match="old")])
            gateway.post([make_goal(900, match="old"), make_result(2, 0, match="old")])
            second_goal = make_goal(100, side="away", player="<!channel> @all\n*Bo*")
            gateway.post([second_goal])
            healthy_webhook.wait_for_lines(1)
            wait_until(lambda: "delivery failed" in notifier.read_output())
            assert notifier.stop() == 0
            gateway.post(
                [make_deletion(second_goal), make_action(200, type="foul", result="red_card")]
            )
            failing_webhook.status = 200
            notifier.start()
            healthy_webhook.wait_for_lines(3)
            gateway.post([make_clock(2700, ended=True)])
            healthy_webhook.wait_for_lines(4)
            wait_until(lambda: failing_webhook.lines == healthy_webhook.lines)
    escaped_name = "＜!channel＞ ＠all ＊Bo＊"  # noqa: RUF001
    assert healthy_webhook.lines[:4] == [
        f"Goal: Vale, 2' ({escaped_name}). Hill 1-1 Vale",
        f"Goal withdrawn: Vale, 2' ({escaped_name}). It is now Hill 1-0 Vale",
        "Red card: Hill, 4'. Hill 1-0 Vale",
        "Half-time: Hill 1-0 Vale",
    ]
    assert "address 1 (JSON): delivery failed" in notifier.read_output()
    (state_path,) = tmp_path.glob("notify-*.json")
    assert SECRET not in notifier.read_output() + state_path.read_text()


def test_notify_rejects_invalid_url_without_printing_it(cli):
    closed_url = f"http://127.0.0.1:{find_free_port()}"
    process = cli("notify", f"nonsense://{SECRET}", "--gateway", closed_url)
    assert process.returncode == 1
    assert process.stderr.startswith("pitchwire: address 1 is not")
    assert SECRET not in process.stdout + process.stderr
