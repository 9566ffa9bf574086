"""What changed in a side's play after a substitution, a goal or a red card."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pitchwire.analytics.style.drivers import describe_drivers, find_drivers
from pitchwire.analytics.style.model import StyleModel
from pitchwire.analytics.style.types import ChangeCause, StyleChange
from pitchwire.analytics.style.vectors import RECENT_MINUTES, RunningVectors
from pitchwire.arrays import Floats
from pitchwire.football.columns import SIDE_CODES
from pitchwire.football.lineups import describe_substitution
from pitchwire.football.match import Match
from pitchwire.records import SIDES

WINDOW_MINUTES = 10.0
"""The length of the window after a cause."""
MIN_ACTIONS = 60
MIN_SHIFT = 0.73
"""The 90th percentile of `compute_shift` between a side's ordinary adjacent windows."""


class _Cause(NamedTuple):
    elapsed: float
    period: int
    minute: str
    kind: ChangeCause
    side: int
    """The side whose play is compared."""
    description: str


def detect_changes(model: StyleModel, match: Match, running: RunningVectors) -> list[StyleChange]:
    """Return the style changes in `match`. A side's changes do not overlap.

    Each is listed once its ten minutes have passed, so it is final.
    """
    all_causes = match.cache.get(_Cause, match.timed_event_key, lambda: sorted(_iter_causes(match)))
    elapsed = running.elapsed.item(-1)
    if not (causes := [cause for cause in all_causes if cause.elapsed + WINDOW_MINUTES <= elapsed]):
        return []
    return match.cache.get(
        StyleChange, (running, causes), lambda: _evaluate_causes(model, match, running, causes)
    )


def _evaluate_causes(
    model: StyleModel, match: Match, running: RunningVectors, causes: list[_Cause]
) -> list[StyleChange]:
    times = np.array([candidate.elapsed for candidate in causes])
    sides = [candidate.side for candidate in causes]
    before, after = extract_windows(running, times, sides)
    style_changes = []
    next_allowed_times = [0.0, 0.0]
    for index in np.flatnonzero(compute_shift(before, after) >= MIN_SHIFT).tolist():
        if (cause := causes[index]).elapsed >= next_allowed_times[cause.side]:
            next_allowed_times[cause.side] = cause.elapsed + WINDOW_MINUTES
            team = match.fixture.get_team(SIDES[cause.side])
            style_changes.append(_build_change(model, cause, team, before[index], after[index]))
    return style_changes


def extract_windows(
    running: RunningVectors, times: Floats, sides: list[int]
) -> tuple[Floats, Floats]:
    """Return the vectors of `sides` before and after `times`, excluding that minute."""
    ends = np.maximum(running.elapsed.searchsorted([times - RECENT_MINUTES, times], "right") - 1, 0)
    starts = running.elapsed.searchsorted([times, times + WINDOW_MINUTES])
    before = running.by_tick[ends, sides]
    after = running.by_tick[starts, sides]
    return before[1] - before[0], after[1] - after[0]


def compute_shift(before: Floats, after: Floats) -> Floats:
    """Return chi-square per used prototype of `before` and `after`; 0 with too few actions."""
    before_total = before.sum(axis=1, keepdims=True)
    after_total = after.sum(axis=1, keepdims=True)
    combined = before + after
    # A pseudo-count of one keeps rarely used prototypes from counting.
    terms = (before * after_total - after * before_total) ** 2 / (
        np.maximum(before_total * after_total, 1) * (combined + 1)
    )
    in_use = np.maximum((combined / (combined + 1)).sum(axis=1), 1)
    return np.where(
        np.minimum(before_total, after_total)[:, 0] >= MIN_ACTIONS, terms.sum(axis=1) / in_use, 0
    )


def _iter_causes(match: Match) -> Iterator[_Cause]:
    substitutions_by_minute: dict[tuple[int, str], tuple[float, int, list[str]]] = {}
    for substitution in match.lineups.substitutions:
        period, _, minute, elapsed = match.clock.describe_time(substitution)
        descriptions = substitutions_by_minute.setdefault(
            (SIDE_CODES[substitution.side], minute), (elapsed, period, [])
        )[2]
        descriptions.append(describe_substitution(substitution))
    for (side, minute), (elapsed, period, descriptions) in substitutions_by_minute.items():
        yield _Cause(elapsed, period, minute, "substitution", side, " and ".join(descriptions))
    for kind, incident_side, action, bench in match.score.incidents:
        if kind != "yellow_card" and not bench:
            period, _, minute, elapsed = match.clock.describe_time(action)
            team = match.fixture.get_team(incident_side)
            description = f"{team} scored" if kind == "goal" else f"{team} had a player sent off"
            yield from (_Cause(elapsed, period, minute, kind, side, description) for side in (0, 1))


def _build_change(
    model: StyleModel, cause: _Cause, team: str, before: Floats, after: Floats
) -> StyleChange:
    counts = float(before.sum()), float(after.sum())
    top_drivers = find_drivers(model, after, before * (counts[1] / counts[0]), 3)
    headline = f"{team} played differently after {cause.description} ({cause.minute}')"
    return StyleChange(
        top_drivers.more,
        top_drivers.less,
        cause.elapsed,
        cause.period,
        cause.minute,
        cause.kind,
        SIDES[cause.side],
        team,
        round(counts[0]),
        round(counts[1]),
        headline=headline,
        text=f"{headline}: {describe_drivers(model, top_drivers, 'before')}.",
    )
