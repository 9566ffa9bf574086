"""The operator console's HTTP endpoints, on running gateways."""

import asyncio
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from harness.samples import (
    MATCH_KEY_FIELDS,
    make_clock,
    make_fixture,
    make_goal,
    make_odds,
    replace_competition,
)
from harness.services import wait_until
from harness.stack import GatewayProcess
from pitchwire.dashboards.graphics.registry import GRAPHICS
from pitchwire.engine import ProcessorRegistry
from pitchwire.revisions import generate_revision
from pitchwire.state.redis import RedisStore
from pitchwire.state.sqlite import SqliteStore
from pitchwire.streams.embedded import EmbeddedRunner
from tests.support.browser import put_on_air, set_graphics_state


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    with GatewayProcess(tmp_path_factory.mktemp("desk"), "serve") as server:
        yield server


def post_command(gateway, command, **query):
    return gateway.http.post(f"/api/desk/{command}", params=query).raise_for_status().json()


def get_match_view(gateway, competition, name):
    return next(iter(gateway.fetch_views(f"match/{competition}/m1/{name}").values()), {})


@pytest.mark.parametrize(
    ("path", "status", "expected_error"),
    [
        ("goal?side=home", 409, "start the clock first"),
        ("goal?side=left", 400, "$.side"),
        ("goal?side=home&playr=Ann", 400, "playr"),
        ("goal?side=home&match=m1", 400, "competition"),
        ("goal?side=home&competition=bad&match=m2", 404, "no match 'm2'"),
        ("remove", 400, "either `id` or `side`"),
        ("remove?id=a1", 409, "'a1'"),
        ("clock/set?seconds=nan", 400, "$.seconds"),
        ("clock/nudge?by=1", 409, "not kicked off"),
        ("clock/wind", 404, "clock/start"),
        ("lift?word=all", 409, "no active override"),
        ("undo", 409, "no command to undo"),
        ("match?competition=bad&home=A&away=A", 400, "cannot play itself"),
        ("match?competition=bad&home=A&away=%20", 400, "need names"),
        ("match?competition=bad&home=A&away=B&kickoff=1066-10-14T09:00:00Z", 400, "1850"),
        ("match?competition=bad&home=A&away=B&match=m1", 409, "already has"),
    ],
)
def test_invalid_command_is_rejected_with_reason(gateway, path, status, expected_error):
    gateway.post([make_fixture(competition="bad")])
    put_on_air(gateway, "bad", "m1")
    response = gateway.http.post(f"/api/desk/{path}")
    assert response.status_code == status
    assert expected_error in response.json()["error"]
    assert gateway.get("/api/desk")["words"] == []


def test_manual_clock_advances_model_each_minute_and_after_restart(gateway):
    def get_latest_minute():
        return get_match_view(gateway, "tick", "odds-timeline")["model"]["timeline"][-1]["minute"]

    gateway.post(
        replace_competition([make_fixture(), make_odds(), make_clock(599.5, by_hand=True)], "tick")
    )
    wait_until(lambda: get_latest_minute() == "10")
    # Write directly to the store, as if the gateway had stopped twenty minutes ago.
    set_at = datetime.now(UTC) - timedelta(minutes=20)
    clock_record = make_clock(
        600, at=set_at, by_hand=True, revision=generate_revision(), competition="tick"
    )
    gateway.stop()
    with closing(SqliteStore(*gateway.log.parent.glob("*.db"))) as store:
        asyncio.run(
            EmbeddedRunner(ProcessorRegistry(), store, lambda updates: None).ingest([clock_record])
        )
    gateway.start()
    wait_until(lambda: get_latest_minute() == "30")


def test_taking_another_match_releases_the_freeze(gateway):
    gateway.post(
        replace_competition([make_fixture(), make_fixture(match="m2", home="Dale")], "freeze")
    )
    put_on_air(gateway, "freeze", "m1", frozen=True)
    graphics_state = set_graphics_state(gateway, on_air={"competition": "freeze", "match": "m2"})
    assert not graphics_state["frozen"]
    for match in "m2", "m1":
        put_on_air(gateway, "freeze", match, frozen=True)
        assert gateway.get("/api/graphics/score-bug.json")[0]["match"] == match


def test_drop_clears_undo_history(gateway):
    gateway.post([make_fixture(), make_goal(5)])
    assert (
        post_command(gateway, "remove", side="home", **MATCH_KEY_FIELDS)["undo"]
        == "Goal taken from Hill"
    )
    gateway.drop("league")
    gateway.post([make_fixture(), make_goal(5)])
    assert gateway.get("/api/desk", **MATCH_KEY_FIELDS)["undo"] is None


@pytest.mark.parametrize("kind", ["sqlite", pytest.param("redis", marks=pytest.mark.kafka)])
def test_swap_settings_is_atomic(kind, request):
    redis_store = kind == "redis" and RedisStore(request.getfixturevalue("redis"), uuid.uuid4().hex)
    store = redis_store or SqliteStore()
    assert store.swap_settings({"a": None}, {"a": b"1", "b": b"2"})
    assert not store.swap_settings({"a": None}, {"c": b"3"})
    assert not store.swap_settings({"a": b"1", "b": b"0"}, {"a": b"3"})
    assert store.swap_settings({"a": b"1", "b": b"2"}, {"b": b"4"})
    assert [store.read_setting(name) for name in "abc"] == [b"1", b"4", None]


@pytest.mark.kafka
def test_two_gateways_lose_no_concurrent_command_without_worker(stack):
    gateways = stack.start_gateway(), stack.start_gateway()

    def post_concurrently(requests):
        def send_request(request_index, request):
            path, fields = request
            headers = {"Idempotency-Key": uuid.uuid4().hex}
            for index in (
                (request_index, request_index + 1) if "/desk/" in path else (request_index,)
            ):
                response = gateways[index % 2].http.post(path, json=fields, headers=headers)
            return response.raise_for_status().json()

        with ThreadPoolExecutor(8) as executor:
            return list(executor.map(send_request, range(len(requests)), requests))

    post_command(gateways[0], "match", home="Hill", away="Vale", **MATCH_KEY_FIELDS)
    put_on_air(gateways[1], "league", "m1", shown=[])
    post_command(gateways[1], "clock/set", seconds=100)
    commands = [("/api/desk/goal", {"side": "home"}), *[("/api/desk/clock/nudge", {"by": 1})] * 2]
    assert all(state["pending"] for state in post_concurrently(commands * 6))
    post_concurrently([("/api/desk/remove", {"side": "home"})] * 2)
    post_concurrently([(f"/api/graphics/{name}/toggle", None) for name in GRAPHICS] * 3)
    branding = {
        "name": "The Hill",
        "short": "HIL",
        "colour": "#112233",
        "crest": "https://a.test/c",
    }
    post_concurrently(
        [
            ("/api/graphics/team?team=Hill&merge=true", {field: value})
            for field, value in branding.items()
        ]
    )
    assert set(gateways[0].get("/api/graphics")["shown"]) == set(GRAPHICS)
    assert gateways[0].get("/api/graphics/team", team="Hill") == branding

    stack.start_worker()
    wait_until(lambda: not gateways[0].get("/api/desk")["pending"], 90)
    live_view = get_match_view(gateways[1], "league", "live")
    assert (live_view["score"], live_view["seconds"]) == ([4, 0], 112)
    post_command(gateways[0], "clock/set", seconds=179.5)
    post_command(gateways[1], "clock/start")
    wait_until(lambda: get_match_view(gateways[0], "league", "live")["seconds"] == 180)
    post_command(gateways[0], "clock/full-time")
    wait_until(lambda: get_match_view(gateways[1], "league", "summary")["status"] == "finished")
