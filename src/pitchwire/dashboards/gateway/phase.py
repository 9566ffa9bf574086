"""One phase's actions, from its match's records.

An as-of query cannot provide them: a feed timed in whole seconds may start the next phase in the
same second as a shot.
"""

from collections.abc import Iterable

from pitchwire.football.clock import get_moment
from pitchwire.football.match import Match
from pitchwire.football.phases import Phases
from pitchwire.processors.summary.views import CurrentPhase
from pitchwire.records import SHOTS, Action
from pitchwire.state.ledger import load_match
from pitchwire.state.store import Chunk


def load_match_from_chunks(chunks: Iterable[Chunk]) -> Match | None:
    """Build the match whose records are in `chunks`; None if it has no fixture."""
    return load_match(record for chunk in chunks for record in chunk.records)


def find_phase(
    match: Match | None, end: tuple[int, float], number: int | None = None
) -> CurrentPhase | None:
    """Return phase `number` of `match`, or else the one that ends at `end`, truncated at `end`."""
    phases = Phases()
    actions_by_phase: dict[int, list[Action]] = {}
    for action in match.actions if match else ():
        if get_moment(action) <= end:
            phases.advance([action])
            actions_by_phase[phases.current_number] = phases.current
    if number is None:
        candidates = [
            phase_number
            for phase_number, phase_actions in actions_by_phase.items()
            if phase_actions and get_moment(phase_actions[-1]) == end
        ]
        number = max(
            candidates,
            key=lambda phase_number: _rank_phase(actions_by_phase[phase_number]),
            default=phases.current_number,
        )
    return (
        CurrentPhase.from_actions(number, actions_by_phase[number])
        if actions_by_phase.get(number)
        else None
    )


def _rank_phase(actions: list[Action]) -> tuple[bool, bool]:
    return any(action.scorer for action in actions), any(action.type in SHOTS for action in actions)
