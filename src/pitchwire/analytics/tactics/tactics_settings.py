"""The parameters of tactic discovery. The paper specifies only the type weights."""

from collections.abc import Mapping
from typing import get_args

from msgspec import Struct, field

from pitchwire.analytics.dtw import Warp
from pitchwire.errors import InvalidArgumentError
from pitchwire.records import ACTION_TYPES, PITCH_LENGTH, PITCH_WIDTH, SHOTS

MEASURES = ("shots", "goals", "xg", "threat", "phases")
MAX_CLUSTERS = 500
MAX_LINKED_PHASES = 6_000
"""Linkage takes 16 bytes a pair, so 290 MB at most."""
BOX_DEPTH = 16.5

_MAX_WEIGHT = 1000
_TYPE_WEIGHTS = dict.fromkeys(ACTION_TYPES, 1.0) | dict.fromkeys(SHOTS, 2.0) | {"pass": 0.5}
_RANGES = {
    "clusters": (1, MAX_CLUSTERS),
    "linked": (1, MAX_LINKED_PHASES),
    "top": (1, MAX_CLUSTERS),
    "patterns": (1, 50),
    "support": (0.01, 1),
    "longest": (2, 6),
    "flank": (0, PITCH_WIDTH / 2),
    "box": (0, PITCH_LENGTH / 2),
}


class TacticsSettings(Struct, frozen=True, kw_only=True):
    """How phases are clustered, ranked and mined."""

    conceded: bool = False
    """Study what opponents do against the team."""
    clusters: int | None = None
    """By default 100, or one for every ten phases if that is fewer."""
    linked: int = 1_200
    """The size of the even sample of phases that forms the clusters. The rest join the nearest."""
    top: int = 10
    """How many of the best clusters to mine."""
    rank: dict[str, float] = field(default_factory=lambda: {"shots": 1.0})
    """Clusters are ranked by a weighted sum of MEASURES and of counts of action types."""
    weights: dict[str, float] = field(default_factory=dict)
    """Changes to the type weights: shots 2, pass 0.5, others 1. A type at 0 is left out."""
    warp: Warp = "joint"
    patterns: int = 3
    support: float = 0.1
    longest: int = 5
    flank: float = 17.0
    """The width of each flank, in metres."""
    box: float = BOX_DEPTH
    """The depth of each box, in metres."""

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise InvalidArgumentError(f"{name} must be from {low:g} to {high:g}, not {value}")
        if self.warp not in get_args(Warp):
            raise InvalidArgumentError(f"warp must be joint or separate, not {self.warp!r}")
        _validate_weights("rank", self.rank, (*MEASURES, *ACTION_TYPES), -_MAX_WEIGHT)
        _validate_weights("weight", self.weights, ACTION_TYPES, 0)

    @property
    def type_weights(self) -> dict[str, float]:
        return {**_TYPE_WEIGHTS, **self.weights}

    def choose_cluster_count(self, phase_count: int) -> int:
        """Return the number of clusters for `phase_count` phases."""
        return min(self.clusters or min(100, max(phase_count // 10, 1)), phase_count, self.linked)


def _validate_weights(
    setting: str, weights: Mapping[str, float], valid_names: tuple[str, ...], min_weight: float
) -> None:
    for name, weight in weights.items():
        if name not in valid_names:
            raise InvalidArgumentError(f"{setting} {name!r}: choose from {', '.join(valid_names)}")
        if not min_weight <= weight <= _MAX_WEIGHT:
            raise InvalidArgumentError(
                f"{setting} {name}={weight}: must be from {min_weight} to {_MAX_WEIGHT}"
            )
