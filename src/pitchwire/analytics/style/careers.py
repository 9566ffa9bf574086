"""Each player's matches, across clubs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from pitchwire.analytics.style.vectors import MatchVectors
from pitchwire.arrays import Floats


@dataclass(eq=False)
class Career:
    """A player's matches. Without an id, one who changes club has a career at each."""

    id: str | None = None
    name: str = ""
    team: str = ""
    """The latest, as `name` is."""
    label: str = ""
    """A display name that is unique among the careers."""
    names: set[str] = field(default_factory=set)
    full_names: set[str] = field(default_factory=set)
    teams: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    """The minutes played for each."""
    matches: list[Floats] = field(default_factory=list)

    @cached_property
    def vectors(self) -> Floats:
        """Matches × prototypes."""
        return np.array(self.matches).astype(np.float32)

    @cached_property
    def total(self) -> Floats:
        total: Floats = self.vectors.sum(axis=0, dtype=np.float64)
        return total

    @cached_property
    def actions(self) -> int:
        return round(float(self.total.sum()))

    @property
    def minutes(self) -> float:
        return sum(self.teams.values())

    @property
    def per_90(self) -> Floats:
        return self.total * (90 / self.minutes)


def build_careers(summaries: Iterable[MatchVectors]) -> list[Career]:
    """Return each player's career from `summaries`, which are in kick-off order."""
    careers_by_key: defaultdict[tuple[str, str | None], Career] = defaultdict(Career)
    for summary in summaries:
        teams = summary.teams
        for player, minutes, vector in zip(
            summary.players, summary.minutes, summary.vectors, strict=True
        ):
            career = careers_by_key[player.key, None if player.id else teams[player.side]]
            career.id = player.id
            career.name = player.name
            career.team = teams[player.side]
            career.names.add(player.name)
            if player.full_name:
                career.full_names.add(player.full_name)
            career.teams[career.team] += minutes
            career.matches.append(vector)
    careers = list(careers_by_key.values())
    _assign_labels(careers)
    return careers


def compute_average_per_90(careers: Sequence[Career]) -> Floats:
    """Return the pooled vector per 90 minutes of `careers`."""
    total: Floats = np.sum([career.total for career in careers], axis=0)
    return total * (90 / sum(career.minutes for career in careers))


def _assign_labels(careers: list[Career]) -> None:
    labels = [f"{career.name} ({', '.join(career.teams)})" for career in careers]
    counts = Counter(labels)
    for career, label in zip(careers, labels, strict=True):
        career.label = (
            f"{label[:-1]}, id {career.id})" if counts[label] > 1 and career.id else label
        )
