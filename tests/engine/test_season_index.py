"""Stored summaries and learned state are caches: they save work, and change no view."""

import shutil
import subprocess
import sys
from datetime import timedelta
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from msgspec.structs import replace

import pitchwire
from harness.samples import (
    compute_batch_views,
    flatten_matches,
    load_simulated_matches,
    make_action,
    make_deletion,
    make_fixture,
    make_result,
    replace_competition,
)
from pitchwire.analytics.tactics import learning
from pitchwire.engine import ProcessorRegistry
from pitchwire.engine.point_in_time import PointInTimeReader
from pitchwire.errors import ConfigurationError
from pitchwire.football.match import Change, Match
from pitchwire.processors.base import Dependency, Processor
from pitchwire.processors.settings import Settings
from pitchwire.processors.summary.processors import Scoreboard
from pitchwire.processors.view import View
from pitchwire.records import SHOTS, Action, Competition, Fixture
from pitchwire.testing import MemoryRunner, assert_same, check_processor, final_views


class ActionValues(View, frozen=True):
    channel = "match/{competition}/{match}/values"

    xg: float
    xt: float
    earlier_xg: float


class ShotValues(NamedTuple):
    xg: np.ndarray


class ValueSums(Processor):
    views = (ActionValues,)
    wakes_on = Change.TICK | Change.STATUS

    def summarize_match(self, match: Match) -> ShotValues:
        return ShotValues(self.evaluate_actions(match).xg)

    def match_views(self, match):
        values = self.evaluate_actions(match)
        earlier = self.summaries.list_before(match.fixture) if match.clock.period else []
        yield ActionValues(values.xg.sum(), values.xt.sum(), sum(x.xg.sum() for x in earlier))


class FollowedValueSums(ValueSums):
    depends_on = Dependency.ALL_MATCHES | Dependency.FOLLOWED_MATCHES

    def match_views(self, match):
        earlier = self.followed_summaries.list_before(match.fixture) if match.clock.period else []
        yield ActionValues(0, 0, sum(summary.xg.sum() for summary in earlier))


def remove_provider_xg(record):
    """Make the match one of a new provider with no xG, so that it has an xG level."""
    if isinstance(record, Fixture):
        return replace(record, source="other")
    return replace(record, xg=None) if isinstance(record, Action) else record


@pytest.fixture(scope="module")
def matches():
    """Five matches of one team, which is enough for it to have learnt tactics."""
    first_fixture = next(r for r in load_simulated_matches(1)[0] if isinstance(r, Fixture))
    return [
        [*map(remove_provider_xg, match)] for match in load_simulated_matches(5, first_fixture.home)
    ]


@pytest.fixture(scope="module")
def expected_views(matches):
    return compute_batch_views(flatten_matches(matches))


@pytest.fixture
def runner(matches):
    """A restarted runner whose last match is half over."""
    runner = MemoryRunner(ProcessorRegistry())
    runner.apply([*flatten_matches(matches[:-1]), *matches[-1][:600]]).final()
    runner.restart()
    return runner


def record_match_reads(store, monkeypatch):
    """Return a set that gains (competition, match id) for each match that `store` reads."""
    match_keys = set()
    read_chunks = store.read_chunks

    def record_read(competition, match_id, start=0):
        if match_id:
            match_keys.add((competition, match_id))
        return read_chunks(competition, match_id, start)

    monkeypatch.setattr(store, "read_chunks", record_read)
    return match_keys


def get_match_key(records):
    return records[0].competition, records[0].match


def test_restart_rebuilds_only_the_live_match(runner, matches, expected_views, monkeypatch):
    match_keys = record_match_reads(runner.store, monkeypatch)
    assert_same(runner.apply(matches[-1][600:]).final(), expected_views)
    assert match_keys == {get_match_key(matches[-1])}


def test_restart_reuses_learnt_tactics(runner, matches, monkeypatch):
    monkeypatch.delattr(learning, "cluster_phases")
    views = runner.apply(matches[-1][600:800]).final()
    assert views["match/{}/{}/tactics".format(*get_match_key(matches[-1]))]["catalogue"]["learnt"]


def test_as_of_query_reads_only_its_match_and_live_ones(runner, matches, monkeypatch):
    match_keys = record_match_reads(runner.store, monkeypatch)
    competition, match_id = get_match_key(matches[2])
    assert PointInTimeReader(runner.store, runner.suite, competition).query_views(
        match_id, (1, 600)
    )
    assert match_keys == {get_match_key(matches[2]), get_match_key(matches[-1])}


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM summaries; DELETE FROM learned",
        "DELETE FROM summaries WHERE rowid = (SELECT min(rowid) FROM summaries)",
        "UPDATE summaries SET summary = substr(summary, 1, 100)",
    ],
    ids=["all deleted", "one deleted", "all truncated"],
)
def test_lost_summaries_change_no_view(runner, matches, expected_views, statement):
    runner.store._db.executescript(statement)
    assert_same(runner.apply(matches[-1][600:]).final(), expected_views)
    stored = runner.store.read_summaries(matches[0][0].competition)
    assert [len(summary.data) > 100 for summary in stored.values()] == [True] * len(matches)


def test_correction_after_restart_updates_later_xg_levels(runner, matches, expected_views):
    shot = next(r for r in matches[0] if isinstance(r, Action) and r.type in SHOTS)
    records = [*flatten_matches(matches), make_deletion(shot)]
    corrected_views = runner.apply([*matches[-1][600:], make_deletion(shot)]).final()
    assert_same(corrected_views, compute_batch_views(records))
    channel = "match/{}/{}/momentum".format(*get_match_key(matches[3]))
    assert corrected_views[channel]["xg_level"] != expected_views[channel]["xg_level"]


def test_records_stored_during_restore_invalidate_their_summary(matches):
    registry = ProcessorRegistry([ValueSums])
    runner = MemoryRunner(registry).apply(flatten_matches(matches))
    runner.store._db.execute("DELETE FROM summaries")
    runner.restart()
    shot = next(r for r in matches[0] if isinstance(r, Action) and r.type in SHOTS)
    assert runner.apply([make_deletion(shot)]).engine.has_pending_records
    assert shot.match not in runner.store.read_summaries(shot.competition)


def test_follower_reads_stored_summaries_and_gets_the_same_views(matches, monkeypatch):
    registry = ProcessorRegistry([FollowedValueSums])
    history = flatten_matches(matches[:-1])
    rules = Competition(competition="cup", cup=True, follows=(history[0].competition,))
    cup_records = [rules, *replace_competition(matches[-1], "cup")]
    cached, rebuilt = (MemoryRunner(registry).apply(history) for _ in range(2))
    rebuilt.store._db.execute("DELETE FROM summaries")
    match_keys = record_match_reads(cached.store, monkeypatch)
    views = cached.apply(cup_records).final()
    assert not match_keys
    assert views[f"match/cup/{matches[-1][0].match}/values"]["earlier_xg"] > 0
    assert_same(views, rebuilt.apply(cup_records).final())


def test_summarizing_plug_in_passes_the_contract_checks():
    check_processor(ValueSums)


def test_plug_in_reads_the_built_in_xg_and_xt(matches, expected_views):
    views = final_views(ProcessorRegistry([ValueSums]), flatten_matches(matches))
    prefix = "match/{}/{}".format(*get_match_key(matches[-1]))
    totals = [expected_views[f"{prefix}/numbers"][side]["totals"] for side in ("home", "away")]
    for name, built_in_name in ("xg", "xg"), ("xt", "threat_added"):
        expected = sum(side[built_in_name] for side in totals)
        assert views[f"{prefix}/values"][name] == pytest.approx(expected, abs=0.002)


def test_stored_summary_keeps_the_kickoff_offset():
    kickoff = make_fixture().kickoff.fromisoformat("2024-08-17T23:30:00-03:00")
    records = [make_fixture(kickoff=kickoff, stage="Final"), make_action(1), make_result(1, 0)]
    views = compute_batch_views([Competition(competition="league", cup=True), *records])
    (leg,) = views["league/league/bracket"]["rounds"][-1]["ties"][0]["legs"]
    assert leg["kickoff"] == "2024-08-17T23:30:00-03:00"


@pytest.mark.parametrize("hook", ["remember", "forget", "inherit", "disinherit"])
def test_registry_rejects_removed_hook_with_upgrade_step(hook):
    processor = type("Old", (Processor,), {hook: lambda self, argument: None})
    with pytest.raises(ConfigurationError, match=f"`{hook}`: replace them with `summarize_match"):
        ProcessorRegistry([processor])


def test_registry_rejects_summary_without_return_annotation():
    processor = type("Untyped", (Processor,), {"summarize_match": lambda self, match: 1})
    with pytest.raises(ConfigurationError, match="needs a return annotation"):
        ProcessorRegistry([processor])


def test_unrelated_setting_keeps_the_summary_fingerprints():
    default, changed = (ProcessorRegistry((), Settings(alpha=alpha)) for alpha in (0.5, 0.25))
    assert default.fingerprint != changed.fingerprint
    assert default.summary_fingerprint == changed.summary_fingerprint
    for processor in default.summary_types:
        assert (
            default.processor_fingerprints[processor] == changed.processor_fingerprints[processor]
        )


def test_fingerprint_covers_only_imported_modules(tmp_path):
    package = tmp_path / "pitchwire"
    shutil.copytree(
        Path(pitchwire.__file__).parent, package, ignore=shutil.ignore_patterns("pages")
    )

    def compute_fingerprint_after_editing(*paths):
        for path in paths:
            (package / path).write_text((package / path).read_text() + "# A comment.\n")
        script = "from pitchwire.engine import ProcessorRegistry as R; print(R().fingerprint)"
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)

    unrelated = "cli/serving.py", "studies/odds.py", "producers/pool.py", "dashboards/site.py"
    assert compute_fingerprint_after_editing(*unrelated).strip() == ProcessorRegistry().fingerprint
    # It is imported inside a function.
    edited = compute_fingerprint_after_editing("analytics/forecast/stakes.py")
    assert edited.strip() != ProcessorRegistry().fingerprint


def test_interleaved_matches_of_distant_rounds_stay_in_memory(monkeypatch):
    """All but the last are closed, as a much later match has begun."""
    fixtures = [
        make_fixture(
            match=f"m{index}",
            kickoff=make_fixture().kickoff + timedelta(weeks=index),
            round=index + 1,
        )
        for index in range(10)
    ]
    runner = MemoryRunner(ProcessorRegistry([Scoreboard])).apply(fixtures)
    match_keys = record_match_reads(runner.store, monkeypatch)
    for seconds, fixture in product(range(1, 4), fixtures):
        runner.apply([make_action(seconds, match=fixture.match)])
    assert runner.final()["match/league/m0/summary"]["status"] == "closed"
    assert not match_keys
