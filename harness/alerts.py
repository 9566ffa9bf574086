"""The calibration of the style percentiles on one season."""

from copy import copy, deepcopy

import numpy as np
from scipy.stats import chi2

from harness.measure import make_comparison
from pitchwire.analytics.style.baseline import BaselineHistory
from pitchwire.analytics.style.vectors import MatchVectors, RunningVectors
from pitchwire.processors.style.deviation import DeviationTracker
from pitchwire.records import PITCH_WIDTH, SIDES

MINUTES = ("10", "30", "60", "90")


def run_trial(name, model, season, first_week, swaps=5):
    vectors_by_match = {
        match.id: RunningVectors(model.style.scorer).advance(match) for match in season
    }
    history = BaselineHistory(
        model,
        [
            MatchVectors.from_match(match, vectors_by_match[match.id], np.float16)
            for match in season
        ],
    )
    evaluated = [match for match in season if match.fixture.round >= first_week]

    def compute_deviation_view(match, action_source):
        """Return the view of the actions of `action_source` against the baselines of `match`."""
        return DeviationTracker(match.fixture, history).build_view(
            action_source, RunningVectors(model.style.scorer).advance(action_source)
        )

    views = [compute_deviation_view(match, match) for match in evaluated]
    above = {minute: compute_share_above(views, minute) for minute in MINUTES}
    pooled = float(np.mean(list(above.values())))
    rng = np.random.default_rng(0)
    swapped = [
        compute_deviation_view(match, sample_unrelated_match(match, evaluated, rng))
        for match in evaluated * swaps
    ]
    flipped = [compute_deviation_view(match, flip_match(match)) for match in evaluated]
    peer = float(
        np.mean(
            [
                compute_chi_square_rejection_rate(history, match, vectors_by_match[match.id])
                for match in evaluated
            ]
        )
    )
    return make_comparison(
        name,
        pooled,
        peer,
        "share of teams above the 95th percentile",
        ratio=abs(peer - 0.05) / max(abs(pooled - 0.05), 0.001),
        **{f"minute_{minute}": share for minute, share in above.items()},
        last_15_minutes=float(
            np.mean([compute_share_above(views, minute, "recent") for minute in MINUTES[1:]])
        ),
        swapped=compute_share_above(swapped, "90"),
        mirrored=compute_share_above(flipped, "90"),
        alerts_per_match=float(np.mean([len(view.alerts) for view in views])),
        matches=len(evaluated),
    )


def compute_share_above(views, minute, span="so_far"):
    points = [next(point for point in view.timeline if point.minute == minute) for view in views]
    percentiles = [getattr(point, span)[side] for point in points for side in range(len(SIDES))]
    return float(
        np.mean([percentile is not None and percentile > 95 for percentile in percentiles])
    )


def sample_unrelated_match(match, season, rng):
    """Return a random match of `season` that shares no team with `match`."""
    teams = {match.fixture.home, match.fixture.away}
    others = [
        candidate
        for candidate in season
        if not teams & {candidate.fixture.home, candidate.fixture.away}
    ]
    return others[rng.integers(len(others))]


def flip_match(match):
    flipped = copy(match)
    flipped.columns = deepcopy(match.columns)
    flipped.columns.y = PITCH_WIDTH - match.columns.y
    flipped.columns.end_y = PITCH_WIDTH - match.columns.end_y
    return flipped


def compute_chi_square_rejection_rate(history, match, running):
    minutes = [tick.minute for tick in match.ticks]
    counts = running.by_tick[[minutes.index(minute) + 1 for minute in MINUTES]]
    baseline_shares = np.array(
        [side.shares for side in history.compute_baseline(match.fixture).sides]
    )
    expected = baseline_shares * counts.sum(axis=-1, keepdims=True)
    statistic = ((counts - expected) ** 2 / expected).sum(axis=-1)
    return np.mean(statistic > chi2.ppf(0.95, baseline_shares.shape[1] - 1))
