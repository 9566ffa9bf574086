"""The valued actions of a selection, match by match."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pitchwire.analytics.valuation import ValuedActions
from pitchwire.football.match import Match
from pitchwire.queries.repository import SelectedSide


class SelectedActions(NamedTuple):
    """A match with its valued actions."""

    match: Match
    valued_actions: ValuedActions
    is_selected: NDArray[np.bool_]
    """Sides × actions: whether the side's play is selected at the time of the action."""


def iter_selected_actions(sides: Iterable[SelectedSide]) -> Iterator[SelectedActions]:
    """Yield each match of `sides`, in which the sides of one match must be adjacent."""
    current: SelectedActions | None = None
    for side in sides:
        match, intervals = side.load_play()
        if not current or current.match is not match:
            if current:
                yield current
            valued_actions = ValuedActions.from_match(match, side.repository.model.threat)
            is_selected = np.zeros((2, len(match.columns)), np.bool_)
            current = SelectedActions(match, valued_actions, is_selected)
        rows = intervals.rows[: len(match.columns)] if intervals else True
        current.is_selected[side.side] = rows
    if current:
        yield current
