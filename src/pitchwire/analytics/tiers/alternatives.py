"""The study's comparison classifiers: two neural networks, and two points thresholds."""

from copy import deepcopy

import numpy as np
from numpy.typing import NDArray

from pitchwire.arrays import Floats

Groups = NDArray[np.int64]
"""For each team: 1 for top, 2 for middle, 3 for bottom."""

NETWORKS = {"network, 1 × 15": (15,), "network, 5 × 128": (128,) * 5}
_MAX_EPOCHS = 300
_EARLY_STOPPING_EPOCHS = 25


def classify_by_thresholds(points: Floats) -> Groups:
    """Return each team's group from its `points`: top above 60, and bottom below 40.

    >>> classify_by_thresholds(np.array([81.0, 60, 40, 39.9])).tolist()
    [1, 2, 2, 3]
    """
    return np.where(points > 60, 1, np.where(points >= 40, 2, 3))


def classify_by_network(
    layers: tuple[int, ...],
    teams: Floats,
    groups: Groups,
    training: NDArray[np.bool_],
    validation: NDArray[np.bool_],
) -> Groups:
    """Train a network of `layers`, and classify `teams` with its best validation weights."""
    from sklearn.neural_network import MLPClassifier
    from sklearn.preprocessing import StandardScaler

    inputs = StandardScaler().fit(teams[training]).transform(teams)
    network = MLPClassifier(layers, learning_rate_init=0.01, random_state=0)
    best = network
    min_loss = np.inf
    epochs_without_gain = 0
    for _ in range(_MAX_EPOCHS):
        network.partial_fit(inputs[training], groups[training], classes=[1, 2, 3])
        probabilities = network.predict_proba(inputs[validation])
        true_class_probabilities = probabilities[
            np.arange(len(probabilities)), groups[validation] - 1
        ]
        loss = -np.log(np.maximum(true_class_probabilities, 1e-15)).mean()
        if loss < min_loss - 1e-4:
            best = deepcopy(network)
            min_loss = loss
            epochs_without_gain = 0
        elif (epochs_without_gain := epochs_without_gain + 1) > _EARLY_STOPPING_EPOCHS:
            break
    return np.asarray(best.predict(inputs))
