import json

import pytest

from pitchwire.analytics.tiers.model import TierModel
from pitchwire.errors import PitchwireError
from pitchwire.studies.tiers import tiers
from pitchwire.wire import encode_record
from tests.support.leagues import make_round_robin


def list_five_league_paths(data, years):
    directories = (data / f"football-data/{year:02}{year + 1:02}" for year in years)
    return [
        directory / f"{name}.csv"
        for directory in directories
        for name in ("E0", "SP1", "D1", "I1", "F1")
    ]


def write_season(directory, records):
    path = directory / "season.jsonl"
    path.write_bytes(b"\n".join(map(encode_record, records)))
    return path


def test_tiers_reproduce_published_sample(data):
    study = tiers(list_five_league_paths(data, range(15, 18)), sample="published")
    assert (len(study.teams), study.chosen.form[:3]) == (135, (3, True, False))
    misclassified_count = sum(row["tier"] != row["group"] for row in study.teams)
    mixture_errors, small_network_errors, large_network_errors, threshold_errors = (
        row["errors"] for row in study.comparison
    )
    assert mixture_errors == misclassified_count <= 2
    assert max(small_network_errors, large_network_errors) < 10
    assert threshold_errors == 2
    assert "Network, 5 × 128" in study.report()


def test_single_season_tiers_separate_top_from_bottom(data):
    for path in sorted(data.glob("football-data/[12][0-9]*/E0.csv"))[4:]:
        team_tiers = [row["tier"] for row in tiers(path).teams]
        assert team_tiers[0] == 1, path
        assert set(team_tiers) == set(range(1, max(team_tiers) + 1)), path
        assert max(team_tiers[:2]) < min(team_tiers[-3:]), path


def test_bundled_tier_model_equals_refit(data):
    fitted = tiers(list_five_league_paths(data, range(8, 15)), sample="published").model
    bundled = TierModel.load()
    assert fitted.competitions == bundled.competitions
    for fitted_tier, bundled_tier in zip(fitted.tiers, bundled.tiers, strict=True):
        assert (fitted_tier.points, fitted_tier.goals) == pytest.approx(
            (bundled_tier.points, bundled_tier.goals), rel=1e-4
        )


def test_unfinished_season_is_projected_without_neural_networks(tmp_path):
    study = tiers(write_season(tmp_path, make_round_robin(teams=12)[:96]))
    assert {(row["played"], row["projection"]) for row in study.teams} == {(8, True)}
    assert study.teams[0]["scaled_points"] == study.teams[0]["points"] * 38 / 8
    assert [row["method"] for row in study.comparison] == [
        "mixture, k = 3",
        "thresholds, 40 and 60 points",
    ]


@pytest.mark.parametrize("rounds", [1, 2])
def test_tiers_report_renders_after_first_rounds(tmp_path, rounds):
    assert (
        "hollow point"
        in tiers(write_season(tmp_path, make_round_robin(teams=10)[: 10 * rounds])).report()
    )


@pytest.mark.parametrize(
    ("teams", "settings", "message"),
    [
        (4, {}, "tiers need 6 teams, not 4"),
        (8, {"sample": "published"}, "leagues of 9 or more"),
        (6, {"k": 5}, "6 teams are too few for 5 tiers"),
        (6, {"k": 0}, "k must be from 1"),
    ],
)
def test_tiers_study_rejects_invalid_input(tmp_path, teams, settings, message):
    with pytest.raises(PitchwireError, match=message):
        tiers(write_season(tmp_path, make_round_robin(teams)), **settings)


def test_tiers_command_prints_rows_and_saves_model(cli, tmp_path):
    model = tmp_path / "tiers.json"
    process = cli(
        "tiers",
        write_season(tmp_path, make_round_robin(teams=16)),
        "--k",
        2,
        "--json",
        "--save",
        model,
    )
    rows = [json.loads(line) for line in process.stdout.splitlines()]
    assert [row["position"] for row in rows] == list(range(1, 17))
    assert (rows[0]["tier"], rows[-1]["tier"]) == (1, 2)
    assert TierModel.load(model).competitions == ("c",)
