"""The processor runner encodes a processor's views and isolates its errors."""

import importlib
import os

import pytest

from harness.samples import make_action, make_deletion, make_fixture, make_goal, make_result
from pitchwire.engine import ProcessorRegistry
from pitchwire.engine.fingerprints import _hash_file
from pitchwire.errors import PitchwireError
from pitchwire.football.match import Change
from pitchwire.processors.base import Processor
from pitchwire.processors.settings import Settings
from pitchwire.processors.summary.processors import Scoreboard
from pitchwire.processors.summary.views import Summary
from pitchwire.processors.view import View
from pitchwire.testing import MemoryRunner, check_processor
from pitchwire.wire import encode_lines
from tests.support.plugins import GoalCount, Goals, install_plugin

COUNT_CHANNEL = "match/league/m1/goal-count"
SUMMARY_CHANNEL = "match/league/m1/summary"
FAULTS_CHANNEL = "competition/league/faults"
POISON_ACTION = make_action(2, player="Gremlin")


def create_runner(*processors):
    return MemoryRunner(ProcessorRegistry([*processors, Scoreboard]), lenient=True)


def test_numpy_scalars_are_encoded_as_json_numbers():
    assert (
        create_runner(Goals).apply([make_fixture(), make_goal(5)]).final()[COUNT_CHANNEL]["goals"]
        == 1
    )


def test_processor_error_freezes_its_views_until_resolved(caplog):
    runner = create_runner(Goals).apply([make_fixture(), make_goal(5), make_goal(9)])
    frozen_view = runner.final()[COUNT_CHANNEL]
    views = runner.apply([POISON_ACTION, make_deletion(make_goal(9))]).final()
    assert (views[COUNT_CHANNEL], views[SUMMARY_CHANNEL]["score"]) == (frozen_view, [1, 0])
    (error,) = views[FAULTS_CHANNEL]["faults"]
    assert (error["processor"], error["matches"]) == ("Goals", ["m1"])
    assert error["error"].startswith(
        "ZeroDivisionError in tests.support.plugins.Goals.match_views, line "
    )

    runner.apply([make_action(20)])
    assert (
        caplog.text.count(
            "Goals.match_views failed on 'league/m1'; its views keep their last values"
        )
        == 1
    )
    runner.restart()
    assert runner.apply([make_action(30)]).final()[FAULTS_CHANNEL] == {"faults": [error]}

    views = runner.apply([make_deletion(POISON_ACTION)]).current()
    assert views[COUNT_CHANNEL]["goals"] == 1
    assert FAULTS_CHANNEL not in views


def test_error_in_finished_match_is_listed_after_restart():
    runner = create_runner(Goals).apply([make_fixture(), POISON_ACTION, make_result(0, 0)])
    errors = runner.final()[FAULTS_CHANNEL]
    runner.restart()
    assert runner.apply([make_fixture(match="m2", round=2)]).final()[FAULTS_CHANNEL] == errors


def test_deleting_fixture_withdraws_frozen_views_and_error():
    runner = create_runner(Goals).apply([make_fixture()]).apply([POISON_ACTION])
    assert runner.apply([make_deletion(make_fixture())]).final() == {}


@pytest.mark.parametrize(
    ("method", "compute_result", "expected_error"),
    [
        ("match_views", lambda: [GoalCount(object(), [])], "cannot hold a object"),
        ("match_views", lambda: [{"goals": 1}], "dict is not among its `views`"),
        ("match_views", lambda: None, "not iterable"),
        ("season_views", lambda: [GoalCount(1, [])], "not among its `views` for season_views"),
        ("match_views", lambda: (step and 1 / 0 for step in (None, 1)), "division by zero"),
        ("summarize_match", lambda: 1 / 0, "division by zero"),
        ("summarize_match", object, "cannot store a value of type object"),
    ],
)
def test_error_in_any_processor_hook_is_isolated(method, compute_result, expected_error, caplog):
    def run_hook(self, subject) -> int:
        return compute_result()

    failing_processor = type("Faulty", (Goals,), {method: run_hook})
    records = [make_fixture(), make_goal(5), make_result(1, 0)]
    views = create_runner(failing_processor).apply(records).final()
    assert views[SUMMARY_CHANNEL]["score"] == [1, 0]
    assert views[FAULTS_CHANNEL]["faults"][0]["processor"] == "Faulty"
    assert expected_error in caplog.text


def test_changing_processors_updates_views_without_new_records():
    runner = create_runner().apply([make_fixture(), make_goal(5)])
    base_views = runner.final()
    for registry, extra_channels in (
        (ProcessorRegistry([Goals, Scoreboard]), {COUNT_CHANNEL}),
        (ProcessorRegistry([Scoreboard]), set()),
    ):
        runner.suite = registry
        runner.restart()
        assert runner.final().keys() == base_views.keys() | extra_channels


class InvalidChannelView(View, frozen=True):
    channel = "match/{competition}/corners"


class MissingTeamFieldView(View, frozen=True):
    channel = "team/{competition}/{team}/corners"


@pytest.mark.parametrize(
    ("view", "expected_error"),
    [
        (Summary, "is already registered"),
        (InvalidChannelView, "none of the patterns"),
        (MissingTeamFieldView, "needs a `team` field"),
    ],
)
def test_registry_rejects_processor_with_invalid_channel(view, expected_error):
    with pytest.raises(PitchwireError, match=f"Bad.*{expected_error}"):
        ProcessorRegistry([Scoreboard, type("Bad", (Processor,), {"views": (view,)})])


def test_fingerprint_depends_on_settings_processors_and_source(tmp_path, monkeypatch):
    source = tmp_path / "changing.py"
    source.write_text("from pitchwire.processors.base import Processor\nclass P(Processor): ...\n")
    monkeypatch.syspath_prepend(tmp_path)
    custom_processors = [importlib.import_module("changing").P]
    registries = [
        ProcessorRegistry(),
        ProcessorRegistry(settings=Settings(alpha=0.25)),
        ProcessorRegistry([Scoreboard]),
        ProcessorRegistry(custom_processors),
    ]
    fingerprints = [registry.fingerprint for registry in registries]
    assert ProcessorRegistry().fingerprint == fingerprints[0]
    assert ProcessorRegistry(custom_processors).fingerprint == fingerprints[-1]
    source.write_text(source.read_text() + "P.limit = 2\n")
    _hash_file.cache_clear()  # A process reads each file once, as it imports it once.
    assert len({*fingerprints, ProcessorRegistry(custom_processors).fingerprint}) == 5


def test_analyze_reports_failing_plugin(cli, tmp_path):
    (tmp_path / "m.jsonl").write_bytes(encode_lines([make_fixture(), POISON_ACTION]))
    process = cli("analyze", tmp_path / "m.jsonl", env=os.environ | install_plugin(tmp_path))
    assert process.returncode == 1
    assert "Hill" in process.stdout
    assert (
        "the processor Goals failed: ZeroDivisionError in tests.support.plugins" in process.stderr
    )
    assert "ZeroDivisionError: a gremlin" in process.stderr


def test_analyze_reports_missing_plugin(cli, tmp_path):
    (tmp_path / "m.jsonl").write_bytes(encode_lines([make_fixture()]))
    process = cli(
        "analyze", tmp_path / "m.jsonl", env=os.environ | install_plugin(tmp_path, "missing:Goals")
    )
    assert process.stderr.startswith("pitchwire: cannot load the plug-in 'goals'")


class CallCountingProcessor(Goals):
    calls = 0

    def match_views(self, match):
        self.calls += 1
        yield GoalCount(self.calls, [])


class MissingTriggerProcessor(Goals):
    wakes_on = Change.STATUS


class WrongTypeProcessor(Goals):
    def match_views(self, match):
        yield GoalCount("one", [])


@pytest.mark.parametrize(
    "processor", [CallCountingProcessor, MissingTriggerProcessor, WrongTypeProcessor]
)
def test_check_processor_detects_contract_violation(processor):
    with pytest.raises(AssertionError, match="goal-count"):
        check_processor(processor)
