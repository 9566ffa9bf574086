import numpy as np
import pytest

from pitchwire.analytics.tactics import clustering
from pitchwire.errors import PitchwireError
from pitchwire.studies.phases import phases, timelines
from pitchwire.studies.tactics import tactics
from pitchwire.wire import encode_lines
from tests.support.action_factories import make_action_fields, make_match_records, make_wing_attack

HOME = "Man <i>City</i>"


@pytest.fixture(scope="module")
def match_path(tmp_path_factory):
    """Four attacks on the left, two that score on the right, and nine moves at the back."""
    moves = [make_wing_attack(30 * n, 58 + n) for n in range(4)]
    moves += [make_wing_attack(200 + 30 * n, 8 + n, result="success") for n in range(2)]
    moves += [
        [make_action_fields(300 + 30 * n + s, 10 + n, 30 + s) for s in range(3)] for n in range(9)
    ]
    path = tmp_path_factory.mktemp("tactics") / "match.jsonl"
    actions = [action for move in moves for action in move]
    path.write_bytes(encode_lines(make_match_records(actions, home=HOME, away="Man United")))
    return path


@pytest.mark.parametrize(
    ("rank", "sizes"),
    [
        ({"shots": 1}, [4, 2, 9]),
        ({"goals": 1, "cross": 0.1}, [2, 4, 9]),
        ({"phases": 1}, [9, 4, 2]),
    ],
)
def test_clusters_are_ordered_by_rank_weights(match_path, rank, sizes):
    assert [row["phases"] for row in tactics(match_path, clusters=3, rank=rank).clusters] == sizes


def test_tactic_lists_its_pattern_and_phases(match_path):
    study = tactics(match_path, clusters=3, top=1)
    assert study.patterns[0]["pattern"] == (
        "pass within the left flank, then cross from the left flank to the box,"
        " then shot from the box"
    )
    assert [row["clock"] for row in study.phases] == ["00:00", "00:30", "01:00", "01:30"]


@pytest.mark.parametrize(("requested_count", "expected_count"), [(None, 1), (100, 15)])
def test_cluster_count_is_limited_by_phase_count(match_path, requested_count, expected_count):
    rows = tactics(match_path, clusters=requested_count, top=100).clusters
    assert (len(rows), sum(row["phases"] for row in rows)) == (expected_count, 15)


def test_single_phase_forms_one_cluster(tmp_path):
    (tmp_path / "one.jsonl").write_bytes(encode_lines(make_match_records(make_wing_attack(0))))
    assert [(row["phases"], row["pattern"]) for row in tactics(tmp_path).clusters] == [(1, None)]


def test_phases_past_the_limit_join_the_nearest_cluster(match_path, monkeypatch):
    linked_paths = []
    original_function = clustering.compute_pairwise_distances
    monkeypatch.setattr(clustering, "MAX_LINKED_PHASES", 8)
    monkeypatch.setattr(
        clustering,
        "compute_pairwise_distances",
        lambda paths, warp: linked_paths.append(paths) or original_function(paths, warp),
    )
    assert [row["phases"] for row in tactics(match_path, clusters=3).clusters] == [4, 2, 9]
    assert len(linked_paths[0].lengths) == 8


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"team": "Leeds"}, "no team in these files is called 'Leeds'; the closest are"),
        ({"team": "Man"}, "could be .*; Man United"),
        ({"team": "man utd"}, "no phase .* for Man United"),
        ({"clusters": 0}, "clusters must be from 1 to 500"),
        ({"rank": {"corners": 1}}, "rank 'corners': choose from shots"),
        ({"weights": {"pass": np.nan}}, "weight pass=nan: must be from 0"),
    ],
)
def test_tactics_study_rejects_invalid_arguments(match_path, arguments, message):
    with pytest.raises(PitchwireError, match=message):
        tactics(match_path, **arguments)


@pytest.mark.parametrize("study", [tactics, phases, timelines])
def test_event_studies_reject_input_without_events(season, study):
    with pytest.raises(PitchwireError, match="no match events"):
        study(season[2])


def test_leicester_2015_16_tactics_match_published_findings(data):
    top = tactics(data / "statsbomb", "Leicester").clusters
    left, right = (
        sum(row["shots"] for row in top if row["wing"] == wing) for wing in ("left", "right")
    )
    assert left > right
    assert max(row["actions"] for row in top) < 5
    assert sum(row["start_x"] > 52.5 for row in top) > 5


def test_tactics_report_escapes_names(match_path):
    page = tactics(match_path, clusters=3).report()
    assert "Man &lt;i&gt;City&lt;/i&gt; v Man United" in page
    assert "<i>" not in page


def test_phases_and_timelines_tables_agree(match_path):
    assert [row["outcome"] for row in phases(match_path)][3:7] == [
        "shot",
        "goal",
        "goal",
        "stoppage",
    ]
    last = timelines(match_path)[-1]
    assert last["home_xg"] == pytest.approx(sum(row["xg"] for row in phases(match_path)), abs=0.005)
    assert (last["minute"], last["possession"], last["away_xg"]) == ("10", 1, 0)


def test_tactics_command_prints_saves_and_writes_report(cli, match_path, tmp_path):
    files = "--save", tmp_path / "tactics.json", "--report", tmp_path / "tactics.html"
    process = cli(
        "tactics", match_path, "--clusters", 3, "--rank", "goals=2", "--weight", "pass=0", *files
    )
    assert process.returncode == 0, process.stderr
    assert "15 phases in 3 clusters, ranked by 2 × goals" in process.stdout
    assert "cross from the right flank to the box, then shot" in process.stdout.splitlines()[4]
    assert {path.name for path in tmp_path.iterdir()} == {"tactics.json", "tactics.html"}
