"""League dynamics against numpy, and against pandas, SciPy and scikit-learn.

Each side imports its libraries locally, so that its process time includes only those imports.
"""

import subprocess
import sys
import tempfile
from math import gamma, log
from pathlib import Path

import numpy as np

from harness.measure import DATA_DIRECTORY, make_comparison, measure_seconds
from harness.size import select_size

ALPHA = 0.5
SHIFT = log(4)
SCALE = gamma(ALPHA + 1)  # ψ(1) − ψ(1/2) = ln 4
SEASON_DIRECTORIES = sorted((DATA_DIRECTORY / "rounds/footballcsv").glob("*"))[
    : select_size(full=23, tiny=1)
]
ENGLAND = [directory / "eng.1.csv" for directory in SEASON_DIRECTORIES]
SPAIN = [
    DATA_DIRECTORY / "rounds/laliga-fmel/FMEL_Dataset.csv",
    *(directory / "es.1.csv" for directory in SEASON_DIRECTORIES[17:]),
]
END_YEAR = select_size(full="2012", tiny="1996")
SPAIN_FILTERS = ("division=1", "season>=1995", f"season<{END_YEAR}")
SEASON_COUNT = select_size(full=46, tiny=2)


def run():
    yield compare_update()
    yield compare_paper_seasons()


def compare_update():
    """Compare one update. The peer also keeps its goal matrix and recomputes only one round."""
    from pitchwire.analytics.league.curves import MeasureCurves
    from pitchwire.analytics.league.measures import EntropyMethod
    from pitchwire.producers.pool import Pool
    from pitchwire.studies.seasons import load_league_seasons

    (season,) = load_league_seasons(Pool(ENGLAND[select_size(full=19, tiny=0)]), EntropyMethod())
    teams = sorted(season.league.teams)
    entries = sorted(season.league.entries, key=lambda entry: entry.round)
    results = [
        (round_number, entry.fixture.home, entry.fixture.away, *entry.goals)
        for entry, _, round_number in entries
    ]

    def run_pitchwire():
        curves = MeasureCurves(EntropyMethod(ALPHA), teams)
        for result in results:
            curves.add(*result)
            values = curves.values[-1].tolist()
        return values

    def run_peer():
        goals = np.zeros((20, 20))
        team_indices = {team: index for index, team in enumerate(teams)}
        for _, home, away, home_goals, away_goals in results:
            goals[team_indices[home], team_indices[away]] += home_goals
            goals[team_indices[away], team_indices[home]] += away_goals
            values = compute_measures(goals)
        return values

    assert np.allclose(run_pitchwire(), run_peer(), rtol=0, atol=1e-9)
    costs = (
        measure_seconds(function, repeats=40) / len(results) * 1e6
        for function in (run_pitchwire, run_peer)
    )
    return make_comparison("update", *costs, "µs a result")


def compute_measures(goals):
    p = goals / goals.sum()
    scored = p > 0
    independent = np.outer(p.sum(axis=1), p.sum(axis=0))[scored]
    p = p[scored]
    q = p / independent
    ln_p = np.log(p)
    ln_q = np.log(q)
    fractional_entropy = -(p ** (1 - ALPHA)) @ (ln_p + SHIFT) / SCALE
    return -p @ ln_p, p @ ln_q, fractional_entropy, (p * q**-ALPHA) @ (ln_q + SHIFT) / SCALE


def compare_paper_seasons():
    """Compare the time from files to curves, four fits and two maps of the paper's 46 seasons."""
    assert (
        sum(len(fits) for _, fits, _ in compute_our_seasons())
        == 4 * len(compute_peer_seasons())
        == 4 * SEASON_COUNT
    )
    ours, peer = (
        measure_seconds(wrap_in_subprocess(function), repeats=2)
        for function in (compute_our_seasons, compute_peer_seasons)
    )
    warm_timings = {
        "ours_without_imports": measure_seconds(compute_our_seasons),
        "peer_without_imports": measure_seconds(compute_peer_seasons),
    }
    return make_comparison(
        "seasons",
        ours,
        peer,
        "s",
        **warm_timings,
        ours_with_reports=measure_seconds(render_reports),
    )


def wrap_in_subprocess(function):
    command = [sys.executable, "-c", f"from {__name__} import *; {function.__name__}()"]
    return lambda: subprocess.run(command, check=True, cwd=Path(__file__).parents[1])


def compute_our_seasons():
    from pitchwire.producers.pool import Options, Pool
    from pitchwire.studies.league import league

    studies = [league(ENGLAND), league(Pool(SPAIN, Options(where=SPAIN_FILTERS)))]
    return [(study.rounds, study.fit, study.map) for study in studies]


def compute_peer_seasons():
    return [compute_peer_season(results) for results in read_peer_results()]


def read_peer_results():
    import pandas as pd

    for path in ENGLAND + SPAIN[1:]:
        frame = pd.read_csv(path)
        goals = frame["FT"].str.extract(r"(\d+)\D(\d+)").astype(int)
        yield frame["Round"], frame["Team 1"], frame["Team 2"], goals[0], goals[1]
    frame = pd.read_csv(SPAIN[0]).query("division == 1 and '1995' <= season < @END_YEAR")
    columns = ["round", "localTeam", "visitorTeam", "localGoals", "visitorGoals"]
    for _, season in frame.groupby("season"):
        yield [season[column] for column in columns]


def compute_peer_season(results):
    from scipy.optimize import curve_fit
    from scipy.spatial.distance import pdist, squareform
    from scipy.special import xlogy
    from sklearn.manifold import MDS

    def compute_fractional_entropy(p):
        weights = p ** (1 - ALPHA)
        return -(xlogy(weights, p) + SHIFT * weights).sum(axis=-1) / SCALE

    round_numbers, homes, aways, home_goals, away_goals = (column.to_numpy() for column in results)
    teams, team_indices = np.unique([homes, aways], return_inverse=True)
    goals = np.zeros((round_numbers.max(), len(teams), len(teams)))
    np.add.at(goals, (round_numbers - 1, *team_indices), home_goals)
    np.add.at(goals, (round_numbers - 1, *team_indices[::-1]), away_goals)
    states = goals.cumsum(axis=0)
    rounds = np.arange(1.0, len(goals) + 1)
    curves = np.array([compute_measures(state) for state in states]).T
    fits = [curve_fit(lambda r, a, b, c: a * b**r * r**c, rounds, y, [y[0], 1, 0]) for y in curves]
    p = states.reshape(len(states), -1) / states.sum(axis=(1, 2))[:, None]
    round_entropies = compute_fractional_entropy(p)
    (i, j) = np.triu_indices(len(p), 1)
    fractional = (
        compute_fractional_entropy((p[i] + p[j]) / 2)
        - (round_entropies[i] + round_entropies[j]) / 2
    )
    scaling = MDS(3, metric="precomputed", init="classical_mds", n_init=1)
    divergences = pdist(p, "jensenshannon") ** 2, fractional
    return fits, [scaling.fit_transform(squareform(distances)) for distances in divergences]


def render_reports():
    """Run the two commands that render every figure of those seasons."""
    conditions = [argument for condition in SPAIN_FILTERS for argument in ("--where", condition)]
    with tempfile.TemporaryDirectory() as directory:
        command = [
            sys.executable,
            "-m",
            "pitchwire",
            "league",
            "--report",
            Path(directory, "r.html"),
        ]
        for arguments in ENGLAND, SPAIN + conditions:
            subprocess.run(command + arguments, check=True, capture_output=True)
