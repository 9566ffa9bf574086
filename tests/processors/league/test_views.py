from datetime import timedelta

import pytest
from msgspec.structs import replace

from pitchwire.engine import ProcessorRegistry
from pitchwire.processors.league.processor import League
from pitchwire.processors.settings import Settings
from pitchwire.producers.pool import Pool
from pitchwire.producers.replay.arrival_times import schedule_records
from pitchwire.records import Competition, Deduction, Odds, Result
from pitchwire.testing import (
    MemoryRunner,
    check_faults_end_clean,
    check_live_equals_batch,
    final_views,
)
from tests.support.leagues import (
    FIRST_KICKOFF,
    make_league_action,
    make_played_match,
    make_round_fixture,
    make_round_robin,
)

HEAD_TO_HEAD = Competition(competition="c", tiebreak="head_to_head")


REGISTRY = ProcessorRegistry([League], Settings(forecast_runs=200))


def compute_league_view(name, records):
    return final_views(REGISTRY, records).get(f"league/c/{name}")


def get_column(rows, name):
    return [row[name] for row in rows]


def test_live_goal_updates_table_and_curves_provisionally():
    runner = MemoryRunner(REGISTRY).apply(
        [*make_played_match("m1", 1, "A", "B", 1, 0), make_round_fixture("m2", 1, "C", "D")]
    )
    views = runner.apply(
        [make_league_action("m2", 60, "away"), make_league_action("m2", 90, "away")]
    ).current()
    rows = views["league/c/table"]["rows"]
    (first,) = views["league/c/curves"]["rounds"]
    assert get_column(rows, "team") == ["D", "A", "B", "C"]
    assert get_column(rows, "provisional") == [True, False, False, True]
    assert get_column(rows, "moved") == [2, -1, 1, -2]
    assert (first["goals"], first["provisional"]) == (3, True)
    assert first["entropy"] == pytest.approx(0.636514)
    views = runner.apply(
        [Result(competition="c", match="m2", home_goals=0, away_goals=1)]
    ).current()
    assert not views["league/c/table"]["provisional"]
    assert get_column(views["league/c/curves"]["rounds"], "provisional") == [False]
    assert views["league/c/curves"]["rounds"][0]["entropy"] == pytest.approx(0.693147)


def test_table_counts_live_match_from_clock_not_market():
    prices = {"home": 2.0, "draw": 3.0, "away": 4.0}
    quote = Odds(
        competition="c", match="m", bookmaker="X", stage="inplay", at=FIRST_KICKOFF, **prices
    )
    runner = MemoryRunner(REGISTRY).apply([make_round_fixture("m", 1, "A", "B"), quote])
    assert get_column(runner.current()["league/c/table"]["rows"], "points") == [0, 0]
    runner.apply([make_league_action("m", 1, type="pass")])
    assert get_column(runner.current()["league/c/table"]["rows"], "points") == [1, 1]


def test_entropy_is_null_for_goalless_first_round():
    rounds = compute_league_view(
        "curves",
        make_played_match("m1", 1, "A", "B", 0, 0) + make_played_match("m2", 2, "B", "A", 1, 1),
    )["rounds"]
    assert get_column(rounds, "entropy") == [None, pytest.approx(0.693147)]


def test_postponed_match_revises_its_round_and_later_rounds():
    records = make_round_robin()
    postponed_records = [record for record in records if record.match == "m3-1"]
    runner = MemoryRunner(REGISTRY).apply(
        [record for record in records if record not in postponed_records]
    )
    before = runner.final()["league/c/curves"]["rounds"]
    after = runner.apply(postponed_records).final()["league/c/curves"]["rounds"]
    assert get_column(before, "provisional") == [False] * 2 + [True] * 8
    assert not any(get_column(after, "provisional"))
    changed = [old["entropy"] != new["entropy"] for old, new in zip(before, after, strict=True)]
    assert changed == [False] * 2 + [True] * 8


def test_curves_infer_missing_rounds_despite_postponement():
    records = make_round_robin(round=None)
    records[12] = replace(records[12], kickoff=records[12].kickoff + timedelta(days=24))
    inferred, official = (
        compute_league_view("curves", season_records)["rounds"]
        for season_records in (records, make_round_robin())
    )
    assert get_column(inferred, "entropy") == get_column(official, "entropy")
    assert all(get_column(inferred, "inferred"))
    assert not any(get_column(official, "inferred"))


def test_table_deduplicates_fixture_with_equal_result():
    file_records = make_played_match("file", 1, "A", "B", 2, 1, round=None)
    table = compute_league_view(
        "table", file_records + make_played_match("feed", 1, "A", "B", 2, 1)
    )
    assert (get_column(table["rows"], "played"), table["warnings"]) == ([1, 1], [])


def test_table_warns_of_duplicate_fixture_with_conflicting_result():
    file_records = make_played_match("file", 1, "A", "B", 2, 1, round=None)
    table = compute_league_view(
        "table", file_records + make_played_match("feed", 1, "A", "B", 2, 2)
    )
    assert table["warnings"] == [
        "A v B has two results: 2-2 (feed) counts, and 2-1 (file) does not"
    ]


def test_table_counts_awarded_result_but_not_abandoned():
    records = make_played_match("m1", 1, "A", "B", 0, 3, "awarded") + make_played_match(
        "m2", 1, "C", "D", 1, 0, "abandoned"
    )
    rows = compute_league_view("table", records)["rows"]
    assert [(row["team"], row["played"], row["points"]) for row in rows] == [
        ("B", 1, 3),
        ("C", 0, 0),
        ("D", 0, 0),
        ("A", 1, 0),
    ]


def test_table_sums_deductions_and_warns_of_unknown_team():
    penalties = [("A", 3, "1"), ("A", 1, "2"), ("Z", 1, "1")]
    deductions = [
        Deduction(competition="c", team=team, points=points, id=deduction_id)
        for team, points, deduction_id in penalties
    ]
    table = compute_league_view("table", make_played_match("m", 1, "A", "B", 1, 0) + deductions)
    assert [(row["team"], row["points"], row["deducted"]) for row in table["rows"]] == [
        ("B", 0, 0),
        ("A", -1, 4),
    ]
    assert table["warnings"] == ["points are deducted from Z, which has no fixture"]


def compute_team_order(records):
    return get_column(compute_league_view("table", records)["rows"], "team")


def test_head_to_head_applies_only_after_both_meetings():
    one_meeting = make_played_match("m1", 1, "A", "B", 1, 0) + make_played_match(
        "m2", 2, "B", "C", 9, 0
    )
    both_meetings = one_meeting + make_played_match("m3", 3, "B", "A", 0, 0)
    assert compute_team_order([HEAD_TO_HEAD, *one_meeting]) == ["B", "A", "C"]
    assert compute_team_order(both_meetings) == ["B", "A", "C"]
    assert compute_team_order([HEAD_TO_HEAD, *both_meetings]) == ["A", "B", "C"]


def test_cup_has_no_league_views():
    runner = MemoryRunner(REGISTRY).apply(make_round_robin())
    assert len(runner.final()) == 6
    (remaining_view,) = runner.apply([Competition(competition="c", cup=True)]).final().values()
    assert (
        remaining_view["unavailable"] == "its matches do not say which stage or round they are in"
    )


@pytest.mark.parametrize(
    ("teams", "cycles", "rounds"), [(16, 2, 30), (24, 2, 46), (7, 2, 14), (6, 4, 20)]
)
def test_league_views_support_any_team_and_cycle_count(teams, cycles, rounds):
    views = final_views(REGISTRY, make_round_robin(teams, cycles))
    assert get_column(views["league/c/curves"]["rounds"], "provisional") == [False] * rounds
    assert set(get_column(views["league/c/table"]["rows"], "played")) == {cycles * (teams - 1)}
    assert views["league/c/fit"]["measures"]["entropy"]["projection"] == []
    assert len(views["league/c/map"]["shannon"]["points"]) == rounds


def test_league_over_team_limit_has_table_but_no_curves():
    runner = MemoryRunner(REGISTRY)
    for n in range(40):
        runner.apply(make_played_match(f"m{n}", 1, f"H{n}", f"A{n}", 1, 0))
    views = runner.final()
    assert len(views["league/c/table"]["rows"]) == 80
    assert views["league/c/curves"]["unavailable"] == "it has 80 teams, and a league may have 64"


def test_fit_and_map_use_only_completed_rounds():
    records = make_round_robin()
    five_rounds = final_views(REGISTRY, records[:30])
    brought_forward = records[-2:]
    later = final_views(REGISTRY, [*records[:33], make_league_action("m6-1", 5), *brought_forward])
    fit = later["league/c/fit"]
    assert (fit["fitted_through"], len(fit["measures"]["entropy"]["projection"])) == (5, 5)
    before = five_rounds["league/c/fit"]["measures"]["entropy"]
    assert fit["measures"]["entropy"]["fitted"] == before["fitted"]
    assert later["league/c/map"] == five_rounds["league/c/map"]


@pytest.mark.parametrize("seed", range(6))
def test_league_converges_after_fault_injection(seed):
    records = make_round_robin(seed=seed, **({"round": None} if seed % 2 else {}))[:-1]
    extras = [
        make_league_action(records[-1].match, 9),
        HEAD_TO_HEAD,
        Deduction(competition="c", team="Team 01", points=3),
    ]
    check_faults_end_clean(REGISTRY, records + extras, seed)


def test_league_live_equals_batch_on_real_match(season):
    listings = Pool(season).listings
    history = [record for listing in listings[:55] for record in (listing.fixture, *listing.facts)]
    live = [record for _, record in schedule_records(listings[55].fixture, listings[55].records())]
    check_live_equals_batch(REGISTRY, history, live)
