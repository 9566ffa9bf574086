"""Real phase paths, and the calibration of xG on held-out matches."""

from itertools import islice

import numpy as np

from harness.measure import DATA_DIRECTORY, SEASON_PATHS, make_comparison
from pitchwire.analytics.threat import ThreatFitter, extract_shots
from pitchwire.analytics.valuation import ValuedActions
from pitchwire.processors.model import load_model
from pitchwire.producers.pool import Pool
from pitchwire.state.ledger import load_match
from pitchwire.studies.matches import iter_matches


def load_real_paths(count):
    """The first phases of the Wyscout season, in match order."""
    threat = load_model().threat
    plays = (ValuedActions(match, threat) for match in iter_matches(SEASON_PATHS[:2]))
    match_paths = (
        play.extract_paths(play.phases[play.is_clusterable(play.phases)]) for play in plays
    )
    all_paths = (
        paths.get_path(index).copy() for paths in match_paths for index in range(len(paths.lengths))
    )
    return list(islice(filter(len, all_paths), count))


def evaluate_expected_goals():
    """Compare xG on held-out matches with a constant rate for every shot."""
    shipped = load_model().threat
    fit = ThreatFitter()
    league = load_competition_matches(DATA_DIRECTORY / "statsbomb", "england-2015-16")
    for match in league[: len(league) // 2]:
        fit.add(match)
    held_out = league[len(league) // 2 :]
    yield evaluate_calibration(
        "xg_wyscout",
        shipped,
        load_competition_matches(DATA_DIRECTORY / "wyscout", "world-cup-2018"),
    )
    yield evaluate_calibration("xg_statsbomb", shipped, held_out)
    yield evaluate_calibration("xg_statsbomb_refitted", fit.fit(), held_out)


def load_competition_matches(path, competition):
    listings = Pool([path]).listings
    selected = (
        listing
        for listing in listings
        if listing.events and listing.fixture.competition == competition
    )
    return [load_match(listing.records()) for listing in selected]


def evaluate_calibration(name, model, held_out):
    all_shots = [shot for match in held_out for shot in extract_shots(match.columns)]
    xg, goals = np.array([(model.predict_xg(shot), shot.is_goal) for shot in all_shots]).T
    deciles = np.array_split(xg.argsort(), 10)
    ece = sum(abs((xg - goals)[decile].sum()) for decile in deciles) / len(xg)
    details = {
        "shots": len(xg),
        "goals": int(goals.sum()),
        "xg": float(xg.sum()),
        "ece": float(ece),
    }
    return make_comparison(
        name, float(((xg - goals) ** 2).mean()), float(goals.var()), "Brier", **details
    )
