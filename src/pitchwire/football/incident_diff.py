"""The difference between two lists of a match's goals and cards."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar
from unicodedata import combining, normalize

import numpy as np

MANUAL_MATCH_WINDOW_MINUTES = 10
"""The maximum time difference between an operator's incident and a feed's report of it."""
FEED_MATCH_WINDOW_MINUTES = 2
"""Some feeds revise an incident by deleting it and sending it again under another id."""
_MISMATCH_COST = 1e3
"""Greater than any time difference in minutes, so equal fields outweigh proximity."""
_INCOMPATIBLE_COST = 1e9
"""Greater than any sum of other costs, so the assignment has as many pairs as possible."""


class PlayerReference(Protocol):
    """A record or an incident that may identify a player."""

    @property
    def player(self) -> str | None: ...
    @property
    def player_id(self) -> str | None: ...


class ComparableIncident(PlayerReference, Protocol):
    """The fields of `SummaryIncident` that identify an incident."""

    @property
    def kind(self) -> str: ...
    @property
    def side(self) -> str: ...
    @property
    def id(self) -> str: ...
    @property
    def elapsed(self) -> float: ...
    @property
    def timed(self) -> bool: ...
    @property
    def by_hand(self) -> bool: ...


IncidentT = TypeVar("IncidentT", bound=ComparableIncident)


@dataclass(frozen=True)
class IncidentDiff(Generic[IncidentT]):
    """`added` is in the order of the current list, the others in that of the previous list."""

    added: list[IncidentT]
    withdrawn: list[IncidentT]
    revised: list[tuple[IncidentT, IncidentT]]
    """The previous and the current value of each incident that is in both lists but unequal."""


def diff_incidents(
    previous: Sequence[IncidentT], current: Sequence[IncidentT]
) -> IncidentDiff[IncidentT]:
    """Return the incidents that were added, withdrawn and revised from `previous` to `current`.

    Two incidents of one kind and side are the same if their ids are equal. Otherwise they are the
    same if their players do not differ, and their times are close or one of them has no time.
    An incident that changes its kind or side is withdrawn and added.
    """
    pairs = _pair_by_id(previous, current)
    pairs |= dict(_pair_by_similarity(previous, current, pairs))
    paired_indexes = set(pairs.values())
    paired = [(previous[old], current[new]) for old, new in sorted(pairs.items())]
    return IncidentDiff(
        added=[incident for index, incident in enumerate(current) if index not in paired_indexes],
        withdrawn=[incident for index, incident in enumerate(previous) if index not in pairs],
        revised=[(old, new) for old, new in paired if old != new],
    )


def is_different_player(first: PlayerReference, second: PlayerReference) -> bool:
    """Return whether `first` and `second` both identify a player, and not the same one.

    Names outweigh unequal ids, because each provider has its own ids. A name equals its
    abbreviations, such as "Kane" and "H. Kane" for "Harry Kane", ignoring case and accents.
    """
    if first.player_id and first.player_id == second.player_id:
        return False
    if first.player and second.player:
        names = _split_name(first.player), _split_name(second.player)
        return not (_is_abbreviation(*names) or _is_abbreviation(*reversed(names)))
    return bool(first.player_id and second.player_id)


def _split_name(name: str) -> list[str]:
    decomposed = normalize("NFKD", name.casefold())
    unaccented = "".join(character for character in decomposed if not combining(character))
    return re.findall(r"\w+", unaccented) or [name]


def _is_abbreviation(short_name: Sequence[str], full_name: Sequence[str]) -> bool:
    """Each word of `short_name` must be a distinct word of `full_name`, or its initial."""
    unused_words = list(full_name)
    for word in sorted(short_name, key=len, reverse=True):
        is_initial = len(word) == 1 and word.isalpha() and len(short_name) > 1
        matches = [full for full in unused_words if word == (full[0] if is_initial else full)]
        if not matches:
            return False
        unused_words.remove(matches[0])
    return True


def _pair_by_id(previous: Sequence[IncidentT], current: Sequence[IncidentT]) -> dict[int, int]:
    """Map indexes of `previous` to indexes of `current`. Two sources may use the same id."""
    indexes_by_key: dict[tuple[str, str, str], list[int]] = {}
    for index, incident in enumerate(current):
        indexes_by_key.setdefault((incident.kind, incident.side, incident.id), []).append(index)
    return {
        index: candidates.pop(0)
        for index, incident in enumerate(previous)
        if (candidates := indexes_by_key.get((incident.kind, incident.side, incident.id)))
    }


def _pair_by_similarity(
    previous: Sequence[IncidentT], current: Sequence[IncidentT], id_pairs: dict[int, int]
) -> Iterator[tuple[int, int]]:
    """Yield the minimum-cost pairs of indexes among those that are not in `id_pairs`."""
    old_indexes = sorted(set(range(len(previous))) - id_pairs.keys())
    new_indexes = sorted(set(range(len(current))) - set(id_pairs.values()))
    if not (old_indexes and new_indexes):
        return
    # Imported here because it is slow to load, and most diffs return above.
    from scipy.optimize import linear_sum_assignment

    costs = np.array(
        [[_compute_cost(previous[old], current[new]) for new in new_indexes] for old in old_indexes]
    )
    for row, column in zip(*linear_sum_assignment(costs), strict=True):
        if costs[row, column] < _INCOMPATIBLE_COST:
            yield old_indexes[row], new_indexes[column]


def _compute_cost(old: ComparableIncident, new: ComparableIncident) -> float:
    if (old.kind, old.side) != (new.kind, new.side) or is_different_player(old, new):
        return _INCOMPATIBLE_COST
    minutes_apart = abs(old.elapsed - new.elapsed)
    if old.timed and new.timed and minutes_apart > _get_match_window(old, new):
        return _INCOMPATIBLE_COST
    mismatch_count = (bool(old.player) != bool(new.player)) + (old.timed != new.timed)
    return mismatch_count * _MISMATCH_COST + minutes_apart


def _get_match_window(old: ComparableIncident, new: ComparableIncident) -> float:
    if old.by_hand and new.by_hand:
        # A confirmed override takes the feed's id and time, however wrong the operator's clock was.
        return np.inf
    if old.by_hand or new.by_hand or (old.player and new.player):
        return MANUAL_MATCH_WINDOW_MINUTES
    return FEED_MATCH_WINDOW_MINUTES
