import os
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from harness.samples import make_fixture
from harness.services import ManagedProcess, wait_until
from harness.stack import PITCHWIRE_COMMAND, GatewayProcess, wait_for_views
from tests.support.providers import (
    make_betfair_stream,
    make_ma3_feed,
    make_odds_game,
    make_opta_event,
    serve_http,
    write_json_file,
)

COMPETITION = "coast-league-2023-24"
SUMMARY_CHANNEL = f"match/{COMPETITION}/m1/summary"
KICKOFF = datetime(2024, 3, 2, 15, tzinfo=UTC)


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    with GatewayProcess(tmp_path_factory.mktemp("gateway"), "serve") as server:
        server.post([make_fixture(kickoff=KICKOFF, home="Man United", away="Fulham FC")])
        yield server


def assert_goal_is_sent_and_withdrawn(gateway, directory, *flags):
    def read_scores():
        return [view["score"] for view in gateway.fetch_views(SUMMARY_CHANNEL).values()]

    path = write_json_file(directory / "in/ma3.json", make_ma3_feed([make_opta_event(1, 1)]))
    command = [
        *PITCHWIRE_COMMAND,
        "feed",
        "watch",
        path.parent,
        "--state",
        directory / "state",
        *flags,
    ]
    with ManagedProcess(command, directory / "feed.log"):
        wait_for_views(read_scores, [[0, 0]])
        write_json_file(path, make_ma3_feed([make_opta_event(1, 1), make_opta_event(2, 16)]))
        wait_for_views(read_scores, [[1, 0]])
    write_json_file(path, make_ma3_feed([make_opta_event(1, 1), make_opta_event(2, 84)]))
    with ManagedProcess(command, directory / "restart.log"):
        wait_for_views(read_scores, [[0, 0]])
        write_json_file(path, make_ma3_feed([make_opta_event(1, 1), make_opta_event(3, 16)]))
        wait_for_views(read_scores, [[1, 0]])
    shutil.rmtree(directory / "state")
    write_json_file(path, make_ma3_feed([make_opta_event(1, 1)]))
    with ManagedProcess(command, directory / "lost-state.log") as feed:
        wait_for_views(read_scores, [[0, 0]])
        backup = gateway.http.get("/api/store/export", params={"competition": COMPETITION}).content
        write_json_file(path, make_ma3_feed([make_opta_event(1, 1), make_opta_event(4, 16)]))
        wait_for_views(read_scores, [[1, 0]])
        gateway.drop(COMPETITION)
        wait_until(lambda: "was dropped" in feed.read_output())
        assert read_scores() == []
        gateway.http.post("/api/records", content=backup).raise_for_status()
        wait_for_views(read_scores, [[1, 0]])


def test_watch_feeds_a_gateway_across_a_restart(gateway, tmp_path):
    assert_goal_is_sent_and_withdrawn(gateway, tmp_path, "--gateway", gateway.url)


@pytest.mark.kafka
@pytest.mark.slow
def test_watch_feeds_kafka_across_a_restart(stack, tmp_path):
    stack.start_worker()
    assert_goal_is_sent_and_withdrawn(stack.start_gateway(), tmp_path, *stack.kafka_flags)


@pytest.mark.kafka
def test_watch_resends_after_topics_and_redis_are_lost(stack, tmp_path):
    path = write_json_file(
        tmp_path / "in/ma3.json", make_ma3_feed([make_opta_event(1, 1), make_opta_event(2, 16)])
    )
    command = [*PITCHWIRE_COMMAND, "feed", "watch", path.parent, "--state", tmp_path / "state"]
    with ManagedProcess([*command, *stack.kafka_flags], tmp_path / "feed.log") as feed:
        wait_until(lambda: "watching" in feed.read_output())
        stack.recreate_topics()
        stack.start_worker()
        gateway = stack.start_gateway()
        wait_for_views(
            lambda: [view["score"] for view in gateway.fetch_views(SUMMARY_CHANNEL).values()],
            [[1, 0]],
        )


def test_watch_once_reports_truncated_file(cli, gateway, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/truncated.json").write_text('{"matchInfo"')
    flags = "--once", "--state", tmp_path / "state", "--gateway", gateway.url
    process = cli("feed", "watch", tmp_path / "in", *flags)
    assert process.returncode == 1
    assert "truncated.json" in process.stderr


def read_odds_text(gateway):
    return str(gateway.fetch_views("match/league/m1/odds"))


def test_odds_api_attaches_to_the_gateways_fixture(cli, gateway, tmp_path):
    environment = os.environ | {"PITCHWIRE_API_KEY": "not-a-real-key"}
    with serve_http(lambda path, body: (200, [make_odds_game()], {})) as url:
        flags = "--once", "--api-url", url, "--gateway", gateway.url, "--state", tmp_path
        process = cli("feed", "odds-api", *flags, env=environment)
    assert (process.returncode, process.stderr) == (0, "")
    assert "'book'" in read_odds_text(gateway)


@pytest.mark.parametrize("state", ["kept", "lost"])
def test_odds_api_restart_requests_result_of_unlisted_match(cli, gateway, tmp_path, state):
    kickoff = (datetime.now(UTC) - timedelta(hours=5)).isoformat()
    game = make_odds_game(id=state, commence_time=kickoff, home_team="Ayr", away_team="Bury")
    scores = [{"name": "Ayr", "score": "2"}, {"name": "Bury", "score": "1"}]
    listed_games = [game]

    def handle_request(path, body):
        completed = [] if listed_games else [game | {"completed": True, "scores": scores}]
        return 200, completed if "daysFrom" in path else listed_games, {}

    with serve_http(handle_request) as url:
        flags = "--once", "--api-url", url, "--gateway", gateway.url, "--state", tmp_path
        for expected_score in (None, [2, 1]):
            assert cli("feed", "odds-api", "--api-key", "not-a-real-key", *flags).returncode == 0
            (summary,) = gateway.fetch_views(f"match/*/{state}/summary").values()
            assert summary["official"] == expected_score
            listed_games.clear()
            if state == "lost":
                shutil.rmtree(tmp_path)


def test_betfair_failure_is_reported_without_its_message(cli, gateway):
    failure = (
        '{"op":"status","statusCode":"FAILURE","errorCode":"NO_APP_KEY","errorMessage":"KEY1"}'
    )
    assert cli("feed", "betfair", "--gateway", gateway.url, input=failure).returncode == 1
    errors = {
        feed_error["feed"]: feed_error["error"]
        for feed_error in gateway.get("/api/status")["feed_errors"]
    }
    assert errors["Betfair"] == "FAILURE NO_APP_KEY"


def test_betfair_feed_reads_standard_input(cli, gateway):
    process = cli("feed", "betfair", "--gateway", gateway.url, input=make_betfair_stream().decode())
    assert (process.returncode, process.stderr) == (0, "")
    assert "'Betfair'" in read_odds_text(gateway)
