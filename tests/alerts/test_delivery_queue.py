"""Per-target delivery, length limits and imports, against mock services on loopback."""

import asyncio
import json
import time
from collections import defaultdict
from contextlib import suppress

import msgspec
import pytest

from harness.samples import make_action, make_fixture, make_goal, make_result
from harness.services import ManagedProcess, wait_until
from harness.stack import PITCHWIRE_COMMAND, GatewayProcess
from pitchwire.alerts import delivery_queue
from pitchwire.alerts.chats import Chat
from pitchwire.alerts.load_filter import DEBOUNCE_SECONDS
from pitchwire.alerts.notifier_state import Notice
from tests.support.providers import serve_http


class MockNtfyServer:
    """A mock ntfy server, which receives one request for each topic of an address."""

    def __init__(self, failing_topics=()):
        self.failing_topics = set(failing_topics)
        self.messages = defaultdict(list)

    def handle_request(self, path, body):
        payload = json.loads(body)
        if payload["topic"] in self.failing_topics:
            return 500, {}, {}
        self.messages[payload["topic"]].append(payload["message"])
        return 200, {}, {}

    def get_lines(self, topic):
        return [line for message in self.messages[topic] for line in message.splitlines()]


@pytest.fixture
def fast_outbox(monkeypatch):
    monkeypatch.setattr(delivery_queue, "_SEND_INTERVAL", 0.01)
    monkeypatch.setattr(delivery_queue, "_POLL_SECONDS", 0.01)


def create_chat(url, *topics):
    return Chat(1, f"{url.replace('http', 'ntfy')}/{'/'.join(topics)}?mode=private")


def deliver_until(chat, pending_notices, condition):
    async def run_outbox():
        task = asyncio.create_task(delivery_queue.Outbox(chat, pending_notices, lambda: None).run())
        await asyncio.to_thread(wait_until, condition)
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task

    asyncio.run(run_outbox())


@pytest.mark.parametrize("failing_topic", ["first", "second"])
def test_outbox_delivers_once_per_target_across_failure_and_restart(fast_outbox, failing_topic):
    (working_topic,) = {"first", "second"} - {failing_topic}
    server = MockNtfyServer([failing_topic])
    pending_notices = []
    with serve_http(server.handle_request) as url:
        for text in "abc":
            pending_notices = msgspec.json.decode(
                msgspec.json.encode(pending_notices), type=list[Notice]
            )
            pending_notices.append(Notice(time.time(), text))
            chat = create_chat(url, "first", "second")
            deliver_until(
                chat, pending_notices, lambda text=text: text in server.get_lines(working_topic)
            )
        assert working_topic.encode() not in msgspec.json.encode(pending_notices)
        server.failing_topics.clear()
        deliver_until(chat, pending_notices, lambda: not pending_notices)
    assert server.get_lines("first") == server.get_lines("second") == ["a", "b", "c"]


def test_outbox_respects_service_length_limit(fast_outbox, monkeypatch):
    texts = [*(f"Goal {index}: {'x' * 90}" for index in range(7)), "word " * 150 + "end"]
    pending_notices = [Notice(time.time(), text) for text in texts]
    server = MockNtfyServer()
    with serve_http(server.handle_request) as url:
        chat = create_chat(url, "topic")
        monkeypatch.setattr(type(chat._service), "body_maxlen", 280)
        deliver_until(chat, pending_notices, lambda: not pending_notices)
    messages = server.messages["topic"]
    assert max(map(len, messages)) <= 280
    assert server.get_lines("topic")[:7] == texts[:7]
    assert " ".join(messages).split() == " ".join(texts).split()


def test_join_texts_keeps_lines_of_single_line_service(monkeypatch):
    chat = Chat(1, "json://127.0.0.1/")
    monkeypatch.setattr(type(chat._service), "body_max_line_count", 1)
    assert chat.join_texts(["a\nb", "c"]) == ("a b c", 2)


def test_notify_is_silent_during_slow_import_and_announces_live_match(tmp_path):
    server = MockNtfyServer()
    with GatewayProcess(tmp_path, "serve") as gateway, serve_http(server.handle_request) as url:
        address = f"{url.replace('http', 'ntfy')}/topic?mode=private"
        command = [
            *PITCHWIRE_COMMAND,
            "notify",
            address,
            "--gateway",
            gateway.url,
            "--state-dir",
            tmp_path,
        ]
        with ManagedProcess(command, tmp_path / "notify.log") as notifier:
            wait_until(lambda: "subscribed to" in notifier.read_output())
            gateway.post([make_fixture(), make_goal(100), make_action(600)])
            gateway.post([make_goal(700), make_action(1500)])
            gateway.post([make_goal(1560)])
            time.sleep(DEBOUNCE_SECONDS + 0.5)
            gateway.post([make_goal(1600), make_action(2600)])
            gateway.post([make_goal(2650, period=2), make_result(5, 0)])
            gateway.post([make_fixture(match="live", home="Moor"), make_goal(5, match="live")])
            wait_until(lambda: server.messages["topic"])
    assert server.get_lines("topic") == ["Goal: Moor, 1'. Moor 1-0 Vale"]
