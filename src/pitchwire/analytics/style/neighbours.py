"""Rankings of similar players, shared by the views and the commands."""

from collections.abc import Iterator, Sequence
from statistics import median_low
from typing import NamedTuple

import numpy as np

from pitchwire.analytics.stepwise import Work, run_to_completion
from pitchwire.analytics.style.careers import Career
from pitchwire.analytics.style.parameters import Mixtures
from pitchwire.analytics.style.similarity import PlayerSimilarity

_MIN_CANDIDATE_ACTIONS = 500
_MIN_QUERY_ACTIONS = 100
"""By default, the actions that it takes to be ranked and to get a ranking. A match has 100."""


class SimilarPlayer(NamedTuple):
    """An entry of a ranking, which is sorted by `score`."""

    career: Career
    score: float
    similarity: float


class SimilarityRanker:
    """Ranks the `candidates` by their similarity to a player."""

    def __init__(
        self, mixtures: Mixtures, careers: Sequence[Career], min_actions: int | None = None
    ) -> None:
        self._mixtures = mixtures
        # Early in a season only midfielders have enough, and every keeper would be like one.
        median_actions = median_low([career.actions for career in careers] or [0])
        self.min_actions = (
            max(min(_MIN_CANDIDATE_ACTIONS, median_actions), 1)
            if min_actions is None
            else min_actions
        )
        self._min_query_actions = (
            min(_MIN_QUERY_ACTIONS, self.min_actions) if min_actions is None else 0
        )
        self.candidates = [career for career in careers if career.actions >= self.min_actions]
        self._similarity: PlayerSimilarity | None = None

    def fit(self) -> Work[PlayerSimilarity | None]:
        """Fit the similarity in steps, once. The result is None with under three candidates."""
        if not self._similarity and len(self.candidates) >= 3:
            candidate_vectors = [career.vectors for career in self.candidates]
            self._similarity = yield from PlayerSimilarity.fit(self._mixtures, candidate_vectors)
        return self._similarity

    def has_enough_actions(self, career: Career) -> bool:
        """Return whether `career` has enough actions to get a ranking."""
        return career.actions >= self._min_query_actions

    def iter_rankings(
        self, queries: Sequence[Career], max_count: int | None = None
    ) -> Iterator[list[SimilarPlayer]]:
        """Yield the `max_count` players most similar to each of `queries`; none with scant data."""
        if not (similarity := run_to_completion(self.fit())):
            yield from ([] for _ in queries)
            return
        totals = np.array([career.total for career in queries])
        rows = zip(
            queries,
            similarity.compute_scores(totals),
            similarity.compute_cosines(totals),
            strict=True,
        )
        for career, scores, cosines in rows:
            order = np.argsort(-scores, kind="stable")[: max_count and max_count + 1].tolist()
            ranked = (
                SimilarPlayer(self.candidates[index], scores.item(index), cosines.item(index))
                for index in order
            )
            others = [entry for entry in ranked if entry.career is not career]
            yield others[:max_count] if self.has_enough_actions(career) else []
