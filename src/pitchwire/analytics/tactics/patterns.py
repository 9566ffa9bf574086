"""Actions as itemsets of a type and coarse zones, and the patterns in a cluster of phases."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby, pairwise
from math import ceil
from typing import Literal, get_args

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from pitchwire.analytics.tactics.miner import FrequentPattern, mine_patterns
from pitchwire.analytics.tactics.tactics_settings import TacticsSettings
from pitchwire.records import ACTION_TYPES, PITCH_LENGTH, PITCH_WIDTH, ActionType

Zone = Literal["own_box", "box", "left_flank", "right_flank", "midfield"]
ZONES: tuple[Zone | None, ...] = (*get_args(Zone), None)

HALF_BOX_WIDTH = 20.16

_MAX_CANDIDATES = 1000


class PatternStep(Struct, frozen=True, cache_hash=True):
    """An itemset. In a pattern, a zone of None matches any."""

    type: ActionType
    start: Zone | None
    end: Zone | None


class Pattern(Struct, frozen=True):
    """A sequence of itemsets that recurs in a cluster's phases."""

    steps: tuple[PatternStep, ...]
    phases: int
    support: float
    """The share of the cluster's phases that hold the steps in order, with or without gaps."""
    score: float


def encode_itemsets(
    types: NDArray[np.int32], coordinates: NDArray[np.float64], settings: TacticsSettings
) -> NDArray[np.int16]:
    """Return each action's itemset code, from `types` and rows of (x, y, end x, end y)."""
    start = _classify_zones(coordinates[:, :2], settings)
    end = _classify_zones(coordinates[:, 2:], settings)
    end[(coordinates[:, :2] == coordinates[:, 2:]).all(axis=1)] = ZONES.index(None)
    return ((types * len(ZONES) + start) * len(ZONES) + end).astype(np.int16)


def _classify_zones(points: NDArray[np.float64], settings: TacticsSettings) -> NDArray[np.intp]:
    x, y = points.T
    central = abs(y - PITCH_WIDTH / 2) <= HALF_BOX_WIDTH
    conditions = [
        central & (x <= settings.box),
        central & (x >= PITCH_LENGTH - settings.box),
        y >= PITCH_WIDTH - settings.flank,
        y <= settings.flank,
        ~np.isnan(x),
    ]
    return np.select(conditions, range(len(conditions)), ZONES.index(None))


@cache
def decode_itemset(code: int) -> PatternStep:
    """Return the step that the itemset `code` encodes."""
    rest, end = divmod(code, len(ZONES))
    kind, start = divmod(rest, len(ZONES))
    return PatternStep(ACTION_TYPES[kind], ZONES[start], ZONES[end])


@cache
def _list_subsets(step: PatternStep) -> tuple[PatternStep, ...]:
    """Return the subsets of `step` that have its type and, if any is known, a zone."""
    parts = (step, PatternStep(step.type, step.start, None), PatternStep(step.type, None, step.end))
    return tuple(dict.fromkeys(part for part in parts if part.start or part.end or part == step))


def find_patterns(
    phases: Sequence[Sequence[int]], settings: TacticsSettings
) -> tuple[Pattern, ...]:
    """Return the best non-trivial, non-redundant patterns in `phases` of itemset codes."""
    weights = settings.type_weights
    candidates = mine_patterns(
        [[_list_subsets(decode_itemset(code)) for code in phase] for phase in phases],
        lambda step: weights[step.type],
        min_support=max(2, ceil(settings.support * len(phases) - 1e-9)),
        max_length=settings.longest,
        max_count=_MAX_CANDIDATES,
    )
    selected: list[FrequentPattern[PatternStep]] = []
    non_trivial = (pattern for pattern in candidates if not _is_trivial(pattern.steps))
    # Sorted within each score, so that the candidates after the last selected one are never built.
    ranked = (
        pattern
        for _, ties in groupby(non_trivial, key=lambda pattern: pattern.score)
        for pattern in sorted(ties, key=_count_zones, reverse=True)
    )
    for pattern in ranked:
        if not any(_is_redundant(pattern, better) for better in selected):
            selected.append(pattern)
            if len(selected) == settings.patterns:
                break
    return tuple(
        Pattern(steps, count, count / len(phases), score / len(phases))
        for steps, count, score in selected
    )


def _count_zones(pattern: FrequentPattern[PatternStep]) -> int:
    return sum(bool(step.start) + bool(step.end) for step in pattern.steps)


def _is_redundant(
    pattern: FrequentPattern[PatternStep], better: FrequentPattern[PatternStep]
) -> bool:
    """Return whether `pattern` adds no (type, zone) to `better`, or has its types and support."""
    same_types = [step.type for step in pattern.steps] == [step.type for step in better.steps]
    is_duplicate = same_types and pattern.support == better.support
    return is_duplicate or _collect_type_zone_pairs(pattern.steps) <= _collect_type_zone_pairs(
        better.steps
    )


def _collect_type_zone_pairs(steps: Sequence[PatternStep]) -> set[tuple[ActionType, Zone | None]]:
    return {(step.type, zone) for step in steps for zone in (step.start, step.end) if zone}


def _is_trivial(steps: Sequence[PatternStep]) -> bool:
    """Return whether `steps` is a pattern that any long move contains.

    That is, it passes twice running in one zone; or it only passes, and neither reaches the box nor
    switches flanks.
    """
    zones = [*map(_get_passing_zones, steps)]
    if any(
        current and current == following and len(current) == 1
        for current, following in pairwise(zones)
    ):
        return True
    visited = frozenset[Zone]().union(*zones)
    return all(zones) and not ("box" in visited or {"left_flank", "right_flank"} <= visited)


@cache
def _get_passing_zones(step: PatternStep) -> frozenset[Zone]:
    """Return the zones of `step` if it is a pass or a carry, or else an empty set."""
    passing = step.type in ("pass", "dribble")
    return frozenset(zone for zone in (step.start, step.end) if passing and zone)
