"""The documented outcomes of conflicting sources, through the engine and the console's API."""

import uuid
from typing import NamedTuple

import pytest
from msgspec.structs import replace

from harness.samples import (
    compute_batch_views,
    make_action,
    make_card,
    make_deletion,
    make_fixture,
    make_goal,
    make_reported_goal,
    make_result,
    make_running_score,
    replace_competition,
)
from harness.stack import GatewayProcess
from pitchwire.engine import ProcessorRegistry
from pitchwire.testing import MemoryRunner, assert_same
from tests.support.scores import list_passes


class OperatorStep(NamedTuple):
    """An operator's step: the console request, and an equivalent record for the engine."""

    request: str
    record: object


class ExpectedScore(NamedTuple):
    score: list
    scorers: list | None = None


def create_command(request, record, **fields):
    return OperatorStep(request, replace(record, by_hand=True, revision=1, **fields))


TRUE_GOAL = make_reported_goal(600, player="Ann")
FALSE_GOAL = make_reported_goal(1200, player="Bea")
SCENARIOS = {
    "goal records then corner": [
        make_reported_goal(300),
        make_reported_goal(900),
        make_action(1200, type="corner_crossed"),
        ExpectedScore([2, 0]),
    ],
    "pass and running score": [
        make_action(60),
        make_running_score(40, 3, 1),
        ExpectedScore([3, 1]),
    ],
    "one goal from every feed": [
        *list_passes(0, 10),
        make_running_score(11, 1, 0),
        ExpectedScore([1, 0]),
        make_goal(610, player="Harry Kane"),
        make_reported_goal(600, player="Kane"),
        ExpectedScore([1, 0], ["Harry Kane"]),
    ],
    "actions continue after withdrawn goal": [
        *list_passes(0, 10),
        make_goal(610),
        make_running_score(11, 1, 0),
        make_deletion(make_goal(610)),
        *list_passes(12, 15),
        make_running_score(14, 1, 0),
        ExpectedScore([0, 0], []),
    ],
    "different scorers": [
        *list_passes(0, 10),
        create_command("goal?side=home&player=Kane", make_reported_goal(600, player="Kane")),
        make_goal(1020, player="Son"),
        ExpectedScore([2, 0], ["Kane", "Son"]),
    ],
    "different players sent off": [
        *list_passes(0, 10),
        create_command("card?side=home&colour=red&player=Kane", make_card(600, player="Kane")),
        make_action(1020, type="foul", result="red_card", player="Son"),
        ExpectedScore([0, 0], ["Kane", "Son"]),
    ],
    "manual goal confirmed then withdrawn": [
        *list_passes(0, 10),
        create_command("goal?side=home", make_reported_goal(600)),
        make_goal(605),
        ExpectedScore([1, 0]),
        make_deletion(make_goal(605)),
        make_result(0, 0),
        ExpectedScore([0, 0], []),
    ],
    "false running score removed": [
        make_running_score(10, 1, 0),
        create_command("remove?side=home", make_running_score(11, 0, 0)),
        make_running_score(12, 1, 0),
        ExpectedScore([0, 0]),
        make_running_score(13, 0, 0),
        make_running_score(30, 0, 1),
        ExpectedScore([0, 1]),
        make_running_score(40, 1, 1),
        ExpectedScore([1, 1]),
    ],
    "false goal removed and true goal withdrawn": [
        TRUE_GOAL,
        make_running_score(11, 1, 0),
        FALSE_GOAL,
        make_running_score(21, 2, 0),
        create_command("remove?side=home", FALSE_GOAL, deleted=True),
        ExpectedScore([1, 0], ["Ann"]),
        make_deletion(TRUE_GOAL),
        ExpectedScore([0, 0], []),
        make_running_score(23, 1, 0),
        ExpectedScore([0, 0], []),
    ],
    "result corrected then revised": [
        make_result(1, 2),
        create_command("goal?side=home", make_reported_goal(None), against=(1, 2)),
        create_command(
            "remove?side=away", make_reported_goal(0, side="away"), deleted=True, against=(1, 2)
        ),
        ExpectedScore([2, 1]),
        make_result(1, 2, revision=1),
        ExpectedScore([2, 1]),
        make_result(1, 3, revision=2),
        ExpectedScore([1, 3]),
    ],
}


def assert_summary(summary, expected):
    assert summary["score"] == expected.score
    if expected.scorers is not None:
        assert [incident["player"] for incident in summary["incidents"]] == expected.scorers


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    with GatewayProcess(tmp_path_factory.mktemp("scores"), "serve") as server:
        yield server


@pytest.mark.parametrize("name", SCENARIOS)
def test_engine_gives_documented_score(name):
    records = [make_fixture()]
    runner = MemoryRunner(ProcessorRegistry()).apply(records)
    for step in SCENARIOS[name]:
        if isinstance(step, ExpectedScore):
            assert_summary(runner.final()["match/league/m1/summary"], step)
        else:
            records.append(step.record if isinstance(step, OperatorStep) else step)
            runner.apply(records[-1:])
    assert_same(runner.final(), compute_batch_views(records[::-1]))


@pytest.mark.parametrize("name", SCENARIOS)
def test_console_requests_give_documented_score(gateway, name):
    competition = uuid.uuid4().hex
    address = {"competition": competition, "match": "m1"}
    gateway.post([make_fixture(competition=competition)])
    for step in SCENARIOS[name]:
        if isinstance(step, ExpectedScore):
            assert_summary(
                gateway.get("/api/view", channel=f"match/{competition}/m1/summary"), step
            )
            assert gateway.get("/api/desk", **address)["score"] == step.score
        elif isinstance(step, OperatorStep):
            gateway.http.post(f"/api/desk/{step.request}", json=address).raise_for_status()
        else:
            gateway.post(replace_competition([step], competition))
