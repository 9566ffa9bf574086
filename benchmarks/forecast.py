"""The season forecast: its score and speed against plain Poisson models, and its projections."""

import csv
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.league import ENGLAND, SPAIN, SPAIN_FILTERS
from harness.measure import DATA_DIRECTORY, make_comparison, measure_seconds
from harness.size import select_size
from pitchwire.analytics.league.measures import EntropyMethod
from pitchwire.analytics.tiers.model import TierModel, scale_standings
from pitchwire.processors.league.dynamics import SeasonDynamics
from pitchwire.producers.pool import Options, Pool
from pitchwire.queries.forecast import query_forecaster
from pitchwire.studies.forecast import forecast
from pitchwire.studies.seasons import load_league_seasons

RUN_COUNT = 10_000
CUTS = select_size(full=(0.13, 0.25, 0.5, 0.75), tiny=(0.75,))
PRECISION = 14
LAST_YEARS = {"E0": 2024, "SP1": 2024} | dict.fromkeys(("F1", "D1", "I1", "N1", "P1"), 2017)
SEASONS = [(league, year) for league, last in LAST_YEARS.items() for year in range(2013, last + 1)]
SEASONS = select_size(full=SEASONS, tiny=[("E0", 2017)])


def run():
    yield from compare_accuracy()
    yield from compare_projections()
    yield compare_speed()


def get_season_path(league, year):
    return DATA_DIRECTORY / f"football-data/{year % 100:02}{(year + 1) % 100:02}/{league}.csv"


@cache
def load_season(path):
    (season,) = load_league_seasons(Pool(path, Options(infer_rounds=False)), EntropyMethod())
    return season


def write_truncated_season(path, share, directory):
    """Copy the first `share` of the rows of `path` to `directory`, like a mid-season download."""
    header, *rows = (row for row in path.read_bytes().splitlines() if row.strip(b", "))
    truncated_path = Path(directory, path.name)
    truncated_path.write_bytes(b"\n".join([header, *rows[: round(share * len(rows))]]))
    return truncated_path


def read_results(path):
    """Return the teams, and a row per match: home index, away index, home goals, away goals."""
    with path.open(encoding="latin-1") as file:
        rows = [
            (row["HomeTeam"].strip(), row["AwayTeam"].strip(), int(row["FTHG"]), int(row["FTAG"]))
            for row in csv.DictReader(file)
        ]
    teams = sorted({team for row in rows for team in row[:2]})
    return teams, np.array(
        [(teams.index(home), teams.index(away), *goals) for home, away, *goals in rows]
    )


def fit_regularized_poisson(team_count, results):
    """Return the home and away log goal rates of each pairing, with Gaussian team priors."""
    home, away, home_goals, away_goals = results.T
    teams = np.eye(team_count)
    ones = np.ones((len(results), 1))
    design = np.block(
        [[ones, ones, teams[home], teams[away]], [ones, 0 * ones, teams[away], teams[home]]]
    )
    goals = np.r_[home_goals, away_goals]
    penalty = np.diag([0, 0] + [PRECISION] * 2 * team_count)
    coefficients = np.zeros(2 + 2 * team_count)
    for _ in range(12):
        rates = np.exp(design @ coefficients)
        gradient = design.T @ (goals - rates) - penalty @ coefficients
        coefficients += np.linalg.solve(design.T * rates @ design + penalty, gradient)
    intercept, advantage, attack, defence = (
        *coefficients[:2],
        *coefficients[2:].reshape(2, team_count),
    )
    log_rates = intercept + attack[:, None] + defence
    return log_rates + advantage, log_rates.T


def simulate_with_numpy(team_count, results, log_rates, noise=0.0):
    """Simulate the rest of a double round-robin, and return teams × ranks probabilities.

    Teams are ranked by points, goal difference and goals.
    """
    rng = np.random.default_rng(0)
    unplayed = ~np.eye(team_count, dtype=bool)
    unplayed[results[:, 0], results[:, 1]] = False
    (home, away) = np.nonzero(unplayed)
    teams = np.eye(team_count, dtype=np.float32)
    home_rates, away_rates = (np.exp(logs[home, away]) for logs in log_rates)
    if noise:
        attack, defence = np.exp(rng.normal(0, noise, (2, RUN_COUNT, team_count)))
        home_rates = home_rates * attack[:, home] * defence[:, away]
        away_rates = away_rates * attack[:, away] * defence[:, home]

    def compute_totals(hosts, guests, home_goals, away_goals):
        home_goals = home_goals.astype(np.float32)
        away_goals = away_goals.astype(np.float32)
        is_draw = home_goals == away_goals
        hosts = teams[hosts]
        guests = teams[guests]
        home_points, away_points = (
            np.float32(3) * is_win + is_draw
            for is_win in (home_goals > away_goals, home_goals < away_goals)
        )
        goal_difference = (home_goals - away_goals) @ (hosts - guests)
        return (
            home_goals @ hosts + away_goals @ guests,
            goal_difference,
            home_points @ hosts + away_points @ guests,
        )

    goals = (rng.poisson(rates, (RUN_COUNT, len(home))) for rates in (home_rates, away_rates))
    keys = [
        -a - b
        for a, b in zip(compute_totals(home, away, *goals), compute_totals(*results.T), strict=True)
    ]
    cells = np.lexsort(keys) * team_count + np.arange(team_count)
    return (
        np.bincount(cells.ravel(), minlength=team_count**2).reshape(team_count, team_count)
        / RUN_COUNT
    )


class ForecastScores:
    """Accumulates the scores of final rank forecasts, by the share of the season played."""

    def __init__(self):
        self._by_cut = {cut: [] for cut in CUTS}
        self._predicted = []
        self._observed = []

    def add(self, cut, positions, final_ranks):
        predicted = np.cumsum(positions, axis=1)[:, :-1]
        observed = np.arange(1, len(final_ranks)) >= np.array(final_ranks)[:, None]
        self._by_cut[cut].append(np.mean((predicted - observed) ** 2))
        self._predicted += predicted.ravel().tolist()
        self._observed += observed.ravel().tolist()

    @property
    def by_cut(self):
        return [round(float(np.mean(scores)), 4) for scores in self._by_cut.values()]

    @property
    def rps(self):
        return float(np.mean([*self._by_cut.values()]))

    @property
    def calibration_error(self):
        return compute_calibration_error(np.array(self._predicted), np.array(self._observed))


def compute_calibration_error(predicted, observed):
    bins = np.minimum(10 * predicted, 9).astype(int)
    return float(np.abs(np.bincount(bins, predicted - observed)).sum() / len(predicted))


def compare_accuracy():
    """Compare accuracy. Both sides get a file truncated at the cut, with no later data."""
    ours = ForecastScores()
    peer = ForecastScores()
    with_history = ForecastScores()
    tiers = []
    model = TierModel.load()
    for league, year in SEASONS:
        season = load_season(get_season_path(league, year))
        table = season.compute_standings()
        final_ranks = {row.team: row.position for row in table}
        final_tiers = dict(
            zip(
                final_ranks,
                model.predict_tier(*scale_standings(table, season.league.length)),
                strict=True,
            )
        )
        for cut in CUTS:
            with tempfile.TemporaryDirectory() as directory:
                truncated_path = write_truncated_season(
                    get_season_path(league, year), cut, directory
                )
                teams, results = read_results(truncated_path)
                rows_without_history = forecast(Pool(truncated_path)).teams
                rows_with_history = forecast(
                    Pool([get_season_path(league, year - 1), truncated_path])
                ).teams.rows[-len(teams) :]
            for scores, rows in (ours, rows_without_history), (with_history, rows_with_history):
                scores.add(
                    cut,
                    [row["positions"] for row in rows],
                    [final_ranks[row["team"]] for row in rows],
                )
            baseline = simulate_with_numpy(
                len(teams), results, fit_regularized_poisson(len(teams), results)
            )
            peer.add(cut, baseline, [final_ranks[team] for team in teams])
            tiers += [
                (cut, final_tiers[row["team"]], *row["tiers"]) for row in rows_without_history
            ]
    yield make_comparison(
        *("rps", ours.rps, peer.rps, "ranked probability score"),
        under_peer=1 - ours.rps / peer.rps,
        calibration_error=ours.calibration_error,
        peer_calibration_error=peer.calibration_error,
        by_cut=ours.by_cut,
        peer_by_cut=peer.by_cut,
        with_previous_season=with_history.rps,
        with_previous_season_by_cut=with_history.by_cut,
        with_previous_season_calibration_error=with_history.calibration_error,
        seasons=len(SEASONS),
    )
    yield compare_tier_probabilities(np.array(tiers))


def compare_tier_probabilities(rows):
    """Compare the Brier score with that of giving every team the tiers' overall shares."""
    cuts = rows[:, 0]
    predicted = rows[:, 2:]
    observed = rows[:, 1, None] == np.arange(predicted.shape[1])
    confidence = predicted.max(axis=1)
    is_correct = predicted.argmax(axis=1) == rows[:, 1]
    ours, peer = (
        float(((probabilities - observed) ** 2).sum(axis=1).mean())
        for probabilities in (predicted, observed.mean(axis=0))
    )
    return make_comparison(
        *("tiers", ours, peer, "Brier score"),
        stated=float(confidence.mean()),
        true=float(is_correct.mean()),
        stated_by_cut=[round(float(confidence[cuts == cut].mean()), 3) for cut in CUTS],
        true_by_cut=[round(float(is_correct[cuts == cut].mean()), 3) for cut in CUTS],
        calibration_error=compute_calibration_error(predicted.ravel(), observed.ravel()),
    )


def compare_projections(rounds=(10, 19, 30)):
    """Compare projected final entropy and information with the paper's formula, on its seasons."""
    errors_by_round = {round_number: [] for round_number in rounds}
    for paths, filters in [
        *(([path], ()) for path in ENGLAND + SPAIN[1:]),
        (SPAIN[:1], SPAIN_FILTERS),
    ]:
        pool = Pool(paths, Options(where=filters))
        full_seasons = load_league_seasons(pool, EntropyMethod())
        listings = pool.listings
        for round_number in rounds:
            pool.listings = [
                listing for listing in listings if listing.fixture.round <= round_number
            ]
            for full_season, partial_season in zip(
                full_seasons, load_league_seasons(pool, EntropyMethod()), strict=True
            ):
                final = SeasonDynamics(full_season.league)
                dynamics = SeasonDynamics(partial_season.league)
                bands = dynamics.project(
                    *query_forecaster(partial_season.loader, partial_season.league)
                )[:, :2, -1].T
                for band, (name, curve) in zip(bands, final.curves.items(), strict=False):
                    formula = dynamics.trends[name].evaluate(np.array([float(final.length)]))[0]
                    errors_by_round[round_number].append(np.array([*band, formula]) / curve[-1] - 1)
    for index, name in enumerate(("entropy", "mutual_information")):
        median, low, high, formula = np.array(
            [round_errors[index::2] for round_errors in errors_by_round.values()]
        ).T
        errors = np.abs(median)
        is_covered = (low <= 0) & (high >= 0)
        yield make_comparison(
            *(name, float(np.median(errors)), float(np.median(np.abs(formula))), "median error"),
            from_rounds=list(rounds),
            by_round=np.median(errors, axis=0).round(4).tolist(),
            peer_by_round=np.median(np.abs(formula), axis=0).round(4).tolist(),
            band_holds=float(is_covered.mean()),
            band_holds_by_round=is_covered.mean(axis=0).round(3).tolist(),
            seasons=len(errors),
        )


def compare_speed():
    """Compare simulation time: each run samples all strengths and 190 scores, and counts ranks.

    pitchwire's time also includes fitting ratings and deriving the fixtures; the peer is given
    both.
    """
    with tempfile.TemporaryDirectory() as directory:
        truncated_path = write_truncated_season(get_season_path("E0", 2017), 0.5, directory)
        (teams, results) = read_results(truncated_path)
        season = load_season(truncated_path)
        forecaster, known = query_forecaster(season.loader, season.league)
    log_rates = fit_regularized_poisson(len(teams), results)

    def run_pitchwire():
        return forecaster.simulate(known).level_probabilities[0]

    def run_peer():
        return simulate_with_numpy(len(teams), results, log_rates, noise=0.1)

    assert run_pitchwire().shape == run_peer().shape
    assert forecaster.simulate(known).run_count == RUN_COUNT
    return make_comparison(
        "speed",
        *(1e3 * measure_seconds(function, repeats=15) for function in (run_pitchwire, run_peer)),
        "ms",
    )
