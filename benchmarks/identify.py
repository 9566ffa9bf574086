"""Re-identification: given a player's weeks 20-38, find that player among everyone's weeks 1-19.

The prototypes and the similarity are learnt from weeks 1-19 alone. The peer is the paper's
Manhattan distance between shares, on the same vectors.
"""

from collections import defaultdict

import numpy as np
from scipy.spatial.distance import cdist

from harness.measure import DATA_DIRECTORY, SEASON_PATHS, make_comparison
from harness.size import select_size
from pitchwire.analytics.stepwise import run_to_completion
from pitchwire.analytics.style.fitting import fit_model
from pitchwire.analytics.style.similarity import PlayerSimilarity
from pitchwire.analytics.style.style_history import normalize_shares
from pitchwire.analytics.style.vectors import RunningVectors
from pitchwire.studies.matches import iter_matches

SEASONS = {"top1": SEASON_PATHS[:2], "top1_statsbomb": [DATA_DIRECTORY / "statsbomb"]}
HALF_SEASON_ROUND = select_size(full=19, tiny=1)
MIN_ACTIONS = select_size(full=500, tiny=20)


def run():
    for name, paths in SEASONS.items():
        season = load_league_matches(paths)
        early = [match for match in season if match.fixture.round <= HALF_SEASON_ROUND]
        late = [match for match in season if match.fixture.round > HALF_SEASON_ROUND]
        yield compare_identification(name, early, late)


def load_league_matches(paths):
    return [
        match
        for match in iter_matches(paths)
        if match.actions and match.fixture.competition.startswith("england")
    ]


def compare_identification(name, early, late):
    style = fit_model(early).style
    known = collect_player_vectors(early, style.scorer)
    unknown = collect_player_vectors(late, style.scorer)
    players = sorted(known.keys() & unknown.keys())
    before, after = (
        np.array([half[player].sum(axis=0) for player in players]) for half in (known, unknown)
    )
    similarity = run_to_completion(
        PlayerSimilarity.fit(style.mixtures, [known[player] for player in players])
    )
    ours = rank_true_players(-similarity.compute_scores(after))
    manhattan = rank_true_players(
        cdist(normalize_shares(after), normalize_shares(before), "cityblock")
    )
    hellinger = rank_true_players(
        cdist(np.sqrt(normalize_shares(after)), np.sqrt(normalize_shares(before)))
    )
    return make_comparison(
        name,
        compute_top1_accuracy(ours),
        compute_top1_accuracy(manhattan),
        "share ranked first",
        higher_is_better=True,
        hellinger=compute_top1_accuracy(hellinger),
        mrr=float(np.mean(1 / ours)),
        peer_mrr=float(np.mean(1 / manhattan)),
        players=len(players),
    )


def collect_player_vectors(season_matches, scorer):
    """Return the per-match vectors of each player with at least `MIN_ACTIONS` actions."""
    vectors = defaultdict(list)
    for match in season_matches:
        running = RunningVectors(scorer).advance(match)
        for (_, player), vector in zip(match.columns.players, running.players, strict=True):
            vectors[player].append(vector)
    return {
        player: np.array(rows)
        for player, rows in vectors.items()
        if round(np.sum(rows)) >= MIN_ACTIONS
    }


def rank_true_players(distances):
    """Return the rank of the true player in each row of `distances`. Ties rank last."""
    return (distances <= distances.diagonal()[:, None]).sum(axis=1)


def compute_top1_accuracy(ranks):
    return float(np.mean(ranks == 1))
