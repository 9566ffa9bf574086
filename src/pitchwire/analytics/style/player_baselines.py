"""The baselines of a match's players, from their earlier matches."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pitchwire.arrays import Floats
from pitchwire.football.players import Player

_MIN_BASELINE_ACTIONS = 150
"""A player with fewer earlier actions has no baseline."""
_MAX_PAST_ACTIONS = 400
"""The maximum weight of a player's past seasons, in actions. A match has about 100."""


Squad = Mapping[str, Floats]
"""Each player's vector over their matches for one team, by their keys."""


class Squads(NamedTuple):
    """The squads in which a match's players may have played."""

    sides: tuple[list[Squad], list[Squad]]
    all_squads: list[Squad]

    def sum_vectors(self, players: Sequence[Player], prototype_count: int) -> Floats:
        """Return the summed vector of each of `players`; with an id, across all clubs."""
        vectors = np.zeros((len(players), prototype_count))
        for vector, player in zip(vectors, players, strict=True):
            for squad in self.all_squads if player.id else self.sides[player.side]:
                if player.key in squad:
                    vector += squad[player.key]
        return vectors


def compute_baseline_vectors(
    players: Sequence[Player], current_squads: Squads, past_squads: Squads, prototype_count: int
) -> Floats:
    """Return the baseline vector of each of `players`; zero if there are too few actions."""
    vectors = current_squads.sum_vectors(players, prototype_count)
    past_vectors = past_squads.sum_vectors(players, prototype_count)
    vectors += (
        past_vectors
        * _MAX_PAST_ACTIONS
        / np.maximum(past_vectors.sum(axis=1, keepdims=True), _MAX_PAST_ACTIONS)
    )
    vectors[vectors.sum(axis=1) < _MIN_BASELINE_ACTIONS - 0.5] = 0
    return vectors
