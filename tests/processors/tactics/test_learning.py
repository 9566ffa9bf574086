"""Tactics learnt from earlier matches when no catalogue is given."""

import pytest
from msgspec.structs import replace

import pitchwire
from harness.samples import flatten_matches
from pitchwire import testing
from pitchwire.analytics.tactics import learning
from pitchwire.engine import ProcessorRegistry
from pitchwire.engine.point_in_time import PointInTimeReader
from pitchwire.processors.tactics.processor import Tactics
from pitchwire.wire import encode_lines
from tests.support.action_factories import make_match_records, make_wing_attack

LEFT = 60
RIGHT = 8
LIVE_CHANNEL = "match/league/m3/tactics"


def make_wing_match(day, wings=(LEFT, LEFT + 1, LEFT - 1, RIGHT) * 2, **options):
    """Return a match in which the Reds attack on `wings`, with one winger for each wing."""
    actions = [
        action
        | {"player": "Striker" if action["type"] == "shot" else "Lefty" if y > 34 else "Righty"}
        for n, y in enumerate(wings)
        for action in make_wing_attack(30 * n, y)
    ]
    return [
        replace(record, match=f"m{day}")
        for record in make_match_records(actions, day=day, **options)
    ]


HISTORY = flatten_matches(map(make_wing_match, range(3)))
LIVE = make_wing_match(3, (RIGHT, LEFT, RIGHT), until=200)


def compute_tactics_views(match_records):
    return testing.final_views(ProcessorRegistry([Tactics]), match_records)


def test_own_and_conceded_tactics_are_learnt_and_recognised():
    views = compute_tactics_views(HISTORY + LIVE)
    assert "match/league/m2/tactics" not in views
    live_view = views[LIVE_CHANNEL]
    assert (live_view["catalogue"]["learnt"], live_view["catalogue"]["hindsight"]) == (True, False)
    assert [(tactic["phases"], tactic["habit"]) for tactic in live_view["home"]["tactics"]] == [
        (1, 0.75),
        (2, 0.25),
    ]
    assert (live_view["away_conceded"], live_view["away"]) == (live_view["home"], None)
    assert views["match/league/m3/phases"]["tactic"] == [2, 1, 2]


def test_team_tactics_match_study_and_link_to_phases(tmp_path):
    views = compute_tactics_views(HISTORY)
    (path := tmp_path / "history.jsonl").write_bytes(encode_lines(HISTORY))
    team_use = views["team/league/Reds/tactics"]["use"]
    study = pitchwire.tactics(path, "Reds").clusters
    assert [row["players"] for row in study] == [["Lefty", "Striker"], ["Righty", "Striker"]]
    for tactic, row in zip(team_use["tactics"], study, strict=True):
        assert all(tactic[name] == row[name] for name in ("name", "phases", "shots", "patterns"))
        assert [player_row["player"] for player_row in tactic["players"]] == row["players"]
    link = views["team/league/Blues/tactics"]["conceded"]["tactics"][1]["examples"][0]
    phases = views[f"match/league/{link['match']}/phases"]
    assert link["opponent"] == "Reds"
    assert phases["start"][phases["number"].index(link["number"])] == 90


def test_learning_ignores_later_matches_and_applies_corrections():
    later = flatten_matches(make_wing_match(day, (RIGHT,) * 8) for day in range(4, 8))
    runner = testing.MemoryRunner(ProcessorRegistry([Tactics])).apply(later + HISTORY + LIVE)
    before = runner.final()[LIVE_CHANNEL]
    assert before == compute_tactics_views(HISTORY + LIVE)[LIVE_CHANNEL]
    revised = [replace(record, revision=1) for record in make_wing_match(0, (RIGHT,) * 8)]
    after = runner.apply(revised).final()
    assert after[LIVE_CHANNEL] != before
    testing.assert_same(after, compute_tactics_views(later + HISTORY + LIVE + revised))


@pytest.mark.parametrize("seed", range(3))
def test_learnt_tactics_live_equals_batch(seed):
    testing.check_live_equals_batch(ProcessorRegistry([Tactics]), HISTORY, LIVE, every=3 + seed)
    testing.check_faults_end_clean(ProcessorRegistry([Tactics]), HISTORY + LIVE, seed)


@pytest.fixture
def clustering_calls(monkeypatch):
    """A list that gains an item each time that a team's phases are clustered."""
    calls = []
    original_function = learning.cluster_phases
    monkeypatch.setattr(
        learning,
        "cluster_phases",
        lambda *arguments: calls.append(1) or original_function(*arguments),
    )
    return calls


def test_clustering_is_deferred_and_as_of_query_clusters_on_demand(clustering_calls):
    runner = testing.MemoryRunner(ProcessorRegistry([Tactics])).apply(
        flatten_matches(map(make_wing_match, range(7)))
    )
    assert not clustering_calls
    historical_views = PointInTimeReader(runner.store, runner.suite, "league").query_views(
        "m3", (1, 100)
    )
    assert LIVE_CHANNEL in historical_views
    assert len(clustering_calls) == 2
    runner.final()
    assert len(clustering_calls) == 2 + 4
    assert not any(update.correction for update in runner.updates if update.channel == LIVE_CHANNEL)


def test_analyze_clusters_only_in_full_mode(clustering_calls, tmp_path):
    (path := tmp_path / "matches.jsonl").write_bytes(encode_lines(HISTORY + LIVE))
    pitchwire.analyze(path)
    assert not clustering_calls
    assert pitchwire.analyze(path, full=True)[-1]["views"]["tactics"]["home"]["phases"] == 3
