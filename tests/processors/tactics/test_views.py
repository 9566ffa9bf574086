import json

import pytest
from msgspec.structs import replace

from harness.samples import list_live_records, load_real_records, load_real_season
from pitchwire import testing
from pitchwire.analytics.tactics.catalogue import Catalogue
from pitchwire.engine import ProcessorRegistry
from pitchwire.errors import PitchwireError
from pitchwire.processors.settings import Settings
from pitchwire.processors.tactics.momentum import Momentum
from pitchwire.processors.tactics.processor import Tactics
from pitchwire.studies.phases import phases
from pitchwire.studies.tactics import tactics
from pitchwire.wire import encode_lines
from tests.support.action_factories import make_action_fields, make_match_records, make_wing_attack

LEFT = 60
RIGHT = 8


@pytest.fixture(scope="module")
def history_path(tmp_path_factory):
    """The Reds attack three times in four on the left."""
    wings = [LEFT, LEFT + 1, LEFT - 1, RIGHT] * 3
    path = tmp_path_factory.mktemp("history") / "match.jsonl"
    actions = [action for n, y in enumerate(wings) for action in make_wing_attack(30 * n, y)]
    path.write_bytes(encode_lines(make_match_records(actions)))
    return path


def compute_tactics_views(catalogue, match_records):
    return testing.final_views(
        ProcessorRegistry([Tactics], Settings(catalogue=catalogue)), match_records
    )


def test_phases_are_recognised_and_compared_with_baseline(history_path):
    defensive_passes = [make_action_fields(100 + n, 5, 30 + n, 5, 31 + n) for n in range(3)]
    live_actions = [
        *make_wing_attack(0, RIGHT),
        *make_wing_attack(30, LEFT),
        *make_wing_attack(60, RIGHT),
        *defensive_passes,
    ]
    views = compute_tactics_views(
        tactics(history_path, clusters=2).catalogue, make_match_records(live_actions, day=7)
    )
    assert views["match/league/m1/phases"]["tactic"] == [2, 1, 2, None]
    view = views["match/league/m1/tactics"]
    assert (view["home"]["phases"], view["home"]["unrecognised"], view["away"]) == (4, 1, None)
    tactic_usage = [
        (tactic["phases"], tactic["habit"], tactic["expected"])
        for tactic in view["home"]["tactics"]
    ]
    assert tactic_usage == [(1, 0.75, 3), (2, 0.25, 1)]
    best = views["team/league/Reds/tactics"]["use"]["tactics"][0]
    assert best["name"] == "Direct move from left midfield into the box"
    assert best["path"] == [[60, LEFT], [90, LEFT], [97, 34]]


def test_conceded_catalogue_classifies_opponent_phases(history_path):
    catalogue = tactics(history_path, "Blues", clusters=2, conceded=True).catalogue
    view = compute_tactics_views(catalogue, make_match_records(make_wing_attack(0), home="Greens"))[
        "match/league/m1/tactics"
    ]
    assert (view["home"], view["away"]["tactics"][0]["phases"]) == (None, 1)


@pytest.mark.parametrize(("day", "hindsight"), [(-7, True), (0, True), (0.1, True), (7, False)])
def test_catalogue_with_current_or_later_matches_sets_hindsight(history_path, day, hindsight):
    views = compute_tactics_views(
        tactics(history_path).catalogue, make_match_records(make_wing_attack(0), day=day)
    )
    for name in ("match/league/m1/phases", "match/league/m1/tactics", "team/league/Reds/tactics"):
        assert views[name]["catalogue"]["hindsight"] is hindsight


def test_team_profile_exists_without_catalogue():
    views = compute_tactics_views(
        None, make_match_records([*make_wing_attack(0), *make_wing_attack(30, result="success")])
    )
    assert "match/league/m1/tactics" not in views
    reds = views["team/league/Reds/tactics"]
    blues = views["team/league/Blues/tactics"]
    assert (reds["starts"]["open_play"]["phases"], reds["outcomes"]["goal"]["phases"]) == (2, 1)
    assert (reds["progress"], blues["phases"], blues["progress"]) == (37, 0, None)


def test_catalogue_round_trips_through_file(history_path, tmp_path):
    catalogue = tactics(history_path, clusters=2, weights={"cross": 3}).catalogue
    catalogue.save(tmp_path / "saved.json")
    assert Catalogue.load(tmp_path / "saved.json") == catalogue


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"version": 2}, r"version 2 \(expected 1\): upgrade pitchwire"),
        ({"format": "other"}, "not a tactics catalogue"),
        ({"teams": {"Reds": {"matches": 1, "phases": 1, "tactics": []}}}, r"\$.teams"),
        ({"settings": {"top": 0}}, "top must be"),
    ],
)
def test_invalid_catalogue_error_names_file_and_cause(history_path, tmp_path, overrides, message):
    path = tmp_path / "saved.json"
    tactics(history_path).catalogue.save(path)
    path.write_text(json.dumps(json.loads(path.read_text()) | overrides))
    with pytest.raises(PitchwireError, match=f"saved.json: .*{message}"):
        Catalogue.load(path)


@pytest.fixture(scope="module")
def real_scenario(data):
    """A registry with a catalogue, one match as history, and another in live order."""
    pool = load_real_season()
    earlier = pool.listings[0]
    later = pool.listings[11]
    catalogue = tactics(pool, [later.fixture.home, later.fixture.away]).catalogue
    live = list_live_records(later)
    return (
        ProcessorRegistry([Momentum, Tactics], Settings(catalogue=catalogue)),
        earlier.records(),
        live,
    )


def test_tactics_live_equals_batch(real_scenario):
    testing.check_live_equals_batch(*real_scenario, every=97)


@pytest.mark.parametrize("seed", range(3))
def test_tactics_converge_after_fault_injection(real_scenario, seed):
    registry, history, live = real_scenario
    testing.check_faults_end_clean(registry, history + live, seed)


def test_tactics_have_no_look_ahead(real_scenario):
    assert testing.check_no_look_ahead(*real_scenario, share=0.6)


def test_listed_phase_changes_only_on_rebound(real_scenario):
    registry, _, live = real_scenario
    runner = testing.MemoryRunner(registry)
    for record in live:
        runner.apply([record])
    logs = [
        json.loads(update.view) for update in runner.updates if update.channel.endswith("/phases")
    ]
    assert len(logs) > 60
    for log in logs:
        final_count = len(log["outcome"]) - (log["outcome"][-1:] == ["shot"])
        for name, column in log.items():
            if isinstance(column, list):
                assert column[:final_count] == logs[-1][name][:final_count], name


def test_team_view_tactic_counts_match_study(data):
    study = tactics(load_real_season(), "Liverpool")
    team_records = load_real_records(38, "Liverpool")
    tactic_usage = compute_tactics_views(study.catalogue, team_records)[
        "team/england-2017-18/Liverpool/tactics"
    ]["use"]
    field_names = "rank", "name", "phases", "shots"
    assert [[row[key] for key in field_names] for row in tactic_usage["tactics"]] == [
        [row[key] for key in field_names] for row in study.clusters
    ]
    all_tactics = study.catalogue.teams["Liverpool"].tactics
    assert tactic_usage["phases"] == sum(tactic.phases for tactic in all_tactics)
    assert len({tactic.name for tactic in all_tactics}) == len(all_tactics)


def make_goalless_league():
    """Return thirty matches of missed high-xG shots, from a provider unknown to the model."""
    return [
        replace(record, match=f"m{day:02}")
        for day in range(30)
        for record in make_match_records(
            [action for n in range(10) for action in make_wing_attack(30 * n)], day=day
        )
    ]


def test_xg_level_of_new_provider_is_learnt_from_earlier_matches(tmp_path):
    registry = ProcessorRegistry([Momentum, Tactics])
    league_records = make_goalless_league()
    views = testing.final_views(registry, league_records)
    first, last = (views[f"match/league/m{day:02}/momentum"] for day in (0, 29))
    assert first["xg_level"] == 1
    assert last["xg_level"] == pytest.approx(15 / (15 + 29 * first["xg"][0]), abs=1e-3)
    assert last["xg"][0] == pytest.approx(last["xg_level"] * first["xg"][0], abs=0.01)
    (path := tmp_path / "league.jsonl").write_bytes(encode_lines(league_records))
    assert [row["xg"] for row in phases(path)][-10:] == views["match/league/m29/phases"]["xg"]
    testing.check_faults_end_clean(registry, league_records, 1)
