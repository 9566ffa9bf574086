"""Finds the running scores whose timestamps disagree with the match's other records."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import inf
from operator import attrgetter

from pitchwire.records import RunningScore

# All durations are in seconds.
_MINUTE = 60.0
_CONFIRMATION_SPAN = 5 * _MINUTE
"""Scores that continue for this long after a gap come from a feed that has resumed."""
_POLLING_SAMPLE_COUNT = 5
_MAX_POLLING_INTERVAL = 150.0
_MAX_OUTLIER_WINDOW = 90.0

# The longest gap after which a score is accepted at once, by what it does to the previous score.
# Only a feed that polls is expected to repeat its score, so the others may have any gap.
_MAX_GAP_POLLED = {"raise": 45 * _MINUTE, "repeat": 20 * _MINUTE, "lower": 5 * _MINUTE}
_MAX_GAP_UNPOLLED = {"raise": inf, "repeat": inf, "lower": 20 * _MINUTE}


def drop_misdated_scores(
    scores: Iterable[RunningScore], play_reached: float = -inf
) -> list[RunningScore]:
    """Return `scores` in time order, without those that are dated ahead of the match.

    A score is dated ahead if it follows an implausible gap in the records, until later scores
    confirm it. Once the other scores have passed its timestamp, it is an outlier among
    them. `play_reached` is the time of the latest action, in POSIX seconds.
    """
    ordered = sorted(scores, key=attrgetter("at"))
    while (index := _find_unconfirmed_suffix(ordered, play_reached)) is not None:
        del ordered[index:]
    return _drop_outliers(ordered)


def _find_unconfirmed_suffix(scores: Sequence[RunningScore], play_reached: float) -> int | None:
    for index in range(len(scores) - 1, 0, -1):
        if _get_interval(scores[index], scores[-1]) >= _CONFIRMATION_SPAN:
            break
        previous = scores[index - 1]
        gap = scores[index].at.timestamp() - max(previous.at.timestamp(), play_reached)
        is_polled = _is_polled(scores[max(index - _POLLING_SAMPLE_COUNT, 0) : index])
        max_gaps = _MAX_GAP_POLLED if is_polled else _MAX_GAP_UNPOLLED
        if gap > max_gaps[_compare_scores(previous, scores[-1])]:
            return index
    return None


def _is_polled(scores: Sequence[RunningScore]) -> bool:
    intervals = (_get_interval(earlier, later) for earlier, later in pairwise(scores))
    return len(scores) == _POLLING_SAMPLE_COUNT and max(intervals) <= _MAX_POLLING_INTERVAL


def _drop_outliers(scores: Sequence[RunningScore]) -> list[RunningScore]:
    """Drop the scores of each dip that is too short for a goal to be overturned and scored."""
    accepted: list[RunningScore] = []
    dip: list[RunningScore] = []
    for score in scores:
        is_within_window = (
            bool(accepted) and _get_interval(accepted[-1], score) <= _MAX_OUTLIER_WINDOW
        )
        if is_within_window and _compare_scores(accepted[-1], score) == "lower":
            dip.append(score)
            continue
        accepted += [score] if is_within_window else [*dip, score]
        dip = []
    return accepted + dip


def _get_interval(earlier: RunningScore, later: RunningScore) -> float:
    return (later.at - earlier.at).total_seconds()


def _compare_scores(previous: RunningScore, score: RunningScore) -> str:
    changes = score.home_goals - previous.home_goals, score.away_goals - previous.away_goals
    if max(changes) > 0:
        return "raise"
    return "lower" if min(changes) < 0 else "repeat"
