"""The engine's invariants hold when a competition uses another as a history source."""

import json
import random
import time

import pytest
from msgspec.structs import replace

from harness.samples import make_action, make_deletion, replace_competition
from harness.stack import GatewayProcess, wait_for_views
from pitchwire import testing
from pitchwire.engine import ProcessorRegistry, engine
from pitchwire.engine.error_view import Faults
from pitchwire.engine.point_in_time import PointInTimeReader
from pitchwire.football.competition.followed_seasons import resolve_history_sources
from pitchwire.processors.base import Dependency, Processor
from pitchwire.processors.odds.processor import OddsEntropy
from pitchwire.processors.style.processor import Style
from pitchwire.records import Competition, Fixture, Result
from pitchwire.studies.analyze import analyze
from pitchwire.testing import MemoryRunner, assert_same, final_views
from pitchwire.wire import encode_lines
from tests.support.seasons import CUP, LEAGUE, NEXT_SEASON, get_team_side, make_team_records

REGISTRY = ProcessorRegistry([Style, OddsEntropy])
LEAGUE_RECORDS = make_team_records(LEAGUE, 0, 1, 2, 4)
TIE_RECORDS = make_team_records("cup", 3)
ALL_RECORDS = [CUP, *TIE_RECORDS, *LEAGUE_RECORDS, *make_team_records(NEXT_SEASON, 5, days=365)]
FIRST_RESULT = next(record for record in LEAGUE_RECORDS if isinstance(record, Result))
CORRECTED_RESULT = replace(FIRST_RESULT, home_goals=9, revision=1)


def count_history_matches(views, name="style"):
    side = get_team_side(views, TIE_RECORDS, name)
    return {
        source["competition"]: source["matches"] for source in side.get("baseline", side)["history"]
    }


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ({"competition": "england-2-2018-19"}, {"england-2-2017-18": 0}),
        ({"competition": "Liga 2018/2019"}, {"Liga 2017/2018": 0}),
        ({"competition": "england-2018-19", "follows": ()}, {}),
        ({"competition": "friendlies"}, {}),
        ({"competition": "a", "follows": ("a", "b")}, {"b": 0}),
        ({"competition": "euro-2024", "cup": True}, {"euro-2023": 0}),
        (
            {"competition": "c", "cup": True, "country": "São Tomé", "season": "2024"},
            {"sao-tome-2023": 0, "sao-tome-2024": 0},
        ),
        ({"competition": "c", "cup": True, "follows": ("x-3-2024",)}, {"x-3-2024": 2}),
        ({"competition": "x-2-2024", "follows": ("x-2023",)}, {"x-2023": -1}),
        ({"competition": "x-2024", "follows": ("x-2023", "y-2023")}, {"x-2023": 0, "y-2023": None}),
    ],
)
def test_history_sources_are_derived_from_rules(rules, expected):
    assert resolve_history_sources(Competition(**rules)) == expected


def test_tie_history_excludes_later_matches():
    views = final_views(REGISTRY, ALL_RECORDS)
    assert count_history_matches(views) == count_history_matches(views, "strength") == {LEAGUE: 3}


def test_tie_history_excludes_overlapping_match():
    overlapping_records = make_team_records(LEAGUE, 2, days=6.9)
    assert count_history_matches(
        final_views(
            REGISTRY, [CUP, *TIE_RECORDS, *make_team_records(LEAGUE, 0), *overlapping_records]
        )
    ) == {LEAGUE: 1}


@pytest.mark.parametrize("seed", range(6))
def test_views_converge_under_injected_faults_in_any_order(seed):
    parts = [
        [CUP],
        TIE_RECORDS,
        make_team_records(NEXT_SEASON, 5, days=365),
        *(make_team_records(LEAGUE, n) for n in (0, 1, 2, 4)),
    ]
    random.Random(seed).shuffle(parts)
    testing.check_faults_end_clean(REGISTRY, [record for part in parts for record in part], seed)


def test_live_tie_views_equal_batch_views():
    testing.check_live_equals_batch(REGISTRY, [CUP, *LEAGUE_RECORDS], TIE_RECORDS)


def test_tie_views_have_no_look_ahead():
    assert testing.check_no_look_ahead(REGISTRY, [CUP, *LEAGUE_RECORDS], TIE_RECORDS, 0.6)


def test_tie_is_never_published_without_history():
    runner = MemoryRunner(REGISTRY).apply(LEAGUE_RECORDS).apply([CUP, *TIE_RECORDS[:200]])
    assert count_history_matches(runner.current()) == {LEAGUE: 3}
    runner.restart()
    assert count_history_matches(runner.apply(TIE_RECORDS[200:]).current()) == {LEAGUE: 3}


@pytest.mark.parametrize("is_restarted", [False, True])
def test_evicted_dependent_reloads_only_for_relevant_changes(monkeypatch, is_restarted):
    monkeypatch.setattr(engine, "_MAX_IDLE_AFTER_SEASON", 5)
    runner = MemoryRunner(REGISTRY).apply([CUP, *TIE_RECORDS, *LEAGUE_RECORDS])
    initial_views = runner.final()
    runner.apply(replace_competition(map(make_action, range(9)), "other")).apply(
        make_team_records(LEAGUE, 5)
    )
    if is_restarted:
        runner.final()
        runner.restart()
    runner.final()
    assert "cup" not in runner.engine._cache
    runner.apply([CORRECTED_RESULT])
    if is_restarted:
        runner.restart()
    assert get_team_side(runner.final(), TIE_RECORDS, "strength") != get_team_side(
        initial_views, TIE_RECORDS, "strength"
    )
    records = [CUP, *TIE_RECORDS, *LEAGUE_RECORDS, *make_team_records(LEAGUE, 5), CORRECTED_RESULT]
    assert_same(runner.final(), final_views(REGISTRY, records))


def test_deleted_source_or_rule_change_removes_history():
    views_without_history = final_views(REGISTRY, [CUP, *TIE_RECORDS])
    runner = MemoryRunner(REGISTRY).apply([CUP, *TIE_RECORDS, *LEAGUE_RECORDS])
    views_with_history = runner.final()
    assert (
        views_without_history.items()
        <= runner.apply([replace(CUP, follows=(), revision=1)]).final().items()
    )
    assert runner.apply([replace(CUP, revision=2)]).final() == views_with_history
    assert (
        runner.apply(
            make_deletion(record) for record in LEAGUE_RECORDS if isinstance(record, Fixture)
        ).final()
        == views_without_history
    )


def test_competitions_can_be_mutual_history_sources():
    records = [
        CUP,
        Competition(competition=LEAGUE, follows=("cup",)),
        *TIE_RECORDS,
        *LEAGUE_RECORDS,
    ]
    baseline = get_team_side(final_views(REGISTRY, records), make_team_records(LEAGUE, 4), "style")[
        "baseline"
    ]
    assert baseline["text"].startswith("their 4 earlier matches (1 in cup)")
    testing.check_faults_end_clean(REGISTRY, records, 0)


def test_history_is_computed_with_processors_of_dependent():
    runner = MemoryRunner(ProcessorRegistry([OddsEntropy])).apply(ALL_RECORDS)
    runner.final()
    runner.suite = REGISTRY
    runner.restart()
    assert_same(runner.final(), final_views(REGISTRY, ALL_RECORDS))


def test_competition_without_actions_rebuilds_no_history_match():
    runner = MemoryRunner(REGISTRY).apply(LEAGUE_RECORDS)
    runner.final()
    runner.store.read_records = None
    runner.apply(
        [CUP, *(record for record in TIE_RECORDS if isinstance(record, Fixture | Result))]
    ).final()
    assert runner.store.read_history_cursors().keys() == {LEAGUE, CUP.competition}


def test_error_in_followed_summary_is_reported_and_isolated():
    class FailingProcessor(Processor):
        depends_on = Dependency.FOLLOWED_MATCHES

        def summarize_match(self, match) -> None:
            if match.fixture.competition == LEAGUE:
                raise ValueError("no")

    runner = MemoryRunner(ProcessorRegistry([Style, FailingProcessor]), lenient=True)
    views = runner.apply([CUP, *TIE_RECORDS, *make_team_records(LEAGUE, 0)]).final()
    (error,) = views[Faults.channel.format(competition="cup")]["faults"]
    assert error["matches"] == [f"{LEAGUE}/{LEAGUE_RECORDS[0].match}"]
    assert count_history_matches(views) == {LEAGUE: 1}


def test_as_of_and_delayed_views_match_live_views():
    runner = MemoryRunner(REGISTRY)
    snapshots = []
    for records in (
        [CUP, *TIE_RECORDS[:300]],
        LEAGUE_RECORDS,
        [CORRECTED_RESULT],
        [make_deletion(LEAGUE_RECORDS[0])],
    ):
        live_views = runner.apply(records).final()
        snapshots.append(
            (time.time(), {name: view for name, view in live_views.items() if "/cup/" in name})
        )
        time.sleep(0.02)
    reader = PointInTimeReader(runner.store, REGISTRY, "cup")
    for timestamp, expected in [*snapshots, snapshots[1]]:
        as_of_views = reader.query_views(TIE_RECORDS[0].match, None, timestamp)
        assert_same({name: json.loads(view) for name, view in as_of_views.items()}, expected)
    as_of_views = reader.query_views(TIE_RECORDS[0].match, (1, 600))
    assert count_history_matches(
        {name: json.loads(view) for name, view in as_of_views.items()}
    ) == {LEAGUE: 2}


def test_analyze_and_gateway_yield_same_views(tmp_path):
    (tmp_path / "all.jsonl").write_bytes(encode_lines(ALL_RECORDS))
    expected = final_views(ProcessorRegistry(), ALL_RECORDS)
    for row in analyze(tmp_path / "all.jsonl", full=True):
        for name, view in row["views"].items():
            assert_same(view, expected[f"match/{row['competition']}/{row['match']}/{name}"])
    with GatewayProcess(tmp_path, "serve") as gateway:
        gateway.post([CUP, *TIE_RECORDS])
        gateway.post(ALL_RECORDS)
        wait_for_views(gateway.fetch_views, expected)
