"""The overlays' websocket."""

import json
from contextlib import ExitStack

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from harness.samples import make_clock, make_fixture, make_goal
from harness.stack import GatewayProcess
from pitchwire.dashboards.graphics.scene import MAX_PREVIEWS
from tests.support.browser import put_on_air


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    with GatewayProcess(tmp_path_factory.mktemp("push"), "serve") as server:
        yield server


def connect_overlay(gateway, query="", **options):
    return connect(f"{gateway.ws}/graphics?{query}", proxy=None, **options)


def receive_frame(socket):
    while not (frame := json.loads(socket.recv(60))).get("rows"):
        pass
    return frame


def test_frame_is_pushed_on_change_but_not_on_clock_tick(gateway):
    gateway.post([make_fixture(), make_clock(600)])
    put_on_air(gateway, "league", "m1", shown=[])
    with connect_overlay(gateway) as first_socket:
        first_row = receive_frame(first_socket)["rows"]["score-bug"][0]
        while (
            gateway.get("/api/graphics/score-bug.json")[0]["seconds"] < first_row["seconds"] + 1.5
        ):
            pass
        with connect_overlay(gateway) as late_socket:
            assert (
                receive_frame(late_socket)["rows"]["score-bug"][0]["seconds"]
                > first_row["seconds"] + 1
            )
            gateway.post([make_goal(700)])
            # A loaded machine may resync the clock once; one frame per poll would give twenty.
            goal_counts = [receive_frame(first_socket)["rows"]["score-bug"][0]["home_goals"]]
            while not goal_counts[-1]:
                goal_counts.append(
                    receive_frame(first_socket)["rows"]["score-bug"][0]["home_goals"]
                )
            assert len(goal_counts) < 5


def get_close_reason(connection, request=None):
    with connection as socket, pytest.raises(ConnectionClosed) as exc_info:  # noqa: PT012
        if request:
            socket.send(request)
        list(map(socket.recv, [30] * 5))
    return exc_info.value.rcvd.reason


def test_overlay_socket_rejects_invalid_request_with_reason(gateway):
    assert "no graphic 'ticker'" in get_close_reason(connect_overlay(gateway, "graphic=ticker"))
    assert "requires both" in get_close_reason(connect_overlay(gateway, "match=m1"))
    assert "accepts no messages" in get_close_reason(connect_overlay(gateway), "hello")


def test_overlay_socket_rejects_cross_origin_connection(gateway):
    with pytest.raises(InvalidStatus, match="403"):
        get_close_reason(connect_overlay(gateway, origin="http://localhost:1"))


def test_preview_limit_does_not_block_on_air_socket(gateway):
    with ExitStack() as previews:
        for index in range(MAX_PREVIEWS):
            receive_frame(
                previews.enter_context(connect_overlay(gateway, f"competition=c&match={index}"))
            )
        assert "previewed matches" in get_close_reason(
            connect_overlay(gateway, "competition=c&match=more")
        )
        with connect_overlay(gateway) as on_air_socket:
            receive_frame(on_air_socket)
