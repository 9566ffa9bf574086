"""The directions in which style varies more between teams than between matches.

The distance from a team's baseline counts these twice. Spread evenly over hundreds of prototypes,
it would otherwise measure mostly noise and the effect of the score.
"""

import numpy as np
from scipy.linalg import eigh

from pitchwire.analytics.style.style_history import normalize_shares
from pitchwire.arrays import Floats

_MAX_AXES = 12
_MIN_MATCHES = 8
_MIN_TEAMS = 8
_SHRINKAGE = 0.75
_SATURATION = 5
"""An axis on which teams differ this many times more than matches gets half the full weight."""
_FULL_WEIGHT = 8


def fit_contrasts(teams: list[Floats], prototype_count: int) -> Floats:
    """Return Fisher's discriminants of the root shares, as axes × prototypes.

    Each of `teams` is matches × prototypes. With too few matches there are no axes.
    """
    roots = [
        np.sqrt(normalize_shares(matches)) for matches in teams if len(matches) >= _MIN_MATCHES
    ]
    if len(roots) < _MIN_TEAMS:
        return np.empty((0, prototype_count))
    between = np.cov([team.mean(axis=0) for team in roots], rowvar=False)
    within = np.cov(np.vstack([team - team.mean(axis=0) for team in roots]), rowvar=False)
    mean_variance = max(within.trace() / prototype_count, 1e-9)
    ratios, axes = eigh(
        between, (1 - _SHRINKAGE) * within + _SHRINKAGE * mean_variance * np.eye(prototype_count)
    )
    ratios = np.maximum(ratios, 0)
    weighted: Floats = (
        axes * np.sqrt(_FULL_WEIGHT * mean_variance * ratios / (ratios + _SATURATION))
    ).T
    return weighted[-min(_MAX_AXES, len(roots) - 1) :]
