"""Selects the goals, cards and substitutions that the strap announces."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from pitchwire.football.clock import PERIOD_START_MINUTES
from pitchwire.football.incident_diff import diff_incidents
from pitchwire.processors.summary.views import (
    LiveState,
    Summary,
    SummaryIncident,
    SummarySubstitution,
)
from pitchwire.records import SIDES

ANNOUNCEMENT_SECONDS = 12.0
"""The duration of an incident's announcement, from its storage time."""
_MAX_AGE_MINUTES = 10
"""In match minutes. A feed that joins a match late sends old goals, which are not announced."""
_IN_PROGRESS = ("live", "break")


class StrapEvents(Struct, frozen=True):
    """The content of a strap."""

    incidents: list[SummaryIncident] = []
    substitutions: list[SummarySubstitution] = []


def find_strap_events(summary: Summary, live: LiveState, history: Sequence[Summary]) -> StrapEvents:
    """Return what `summary` has added to the last summary in `history`.

    `history` holds the match's earlier summaries, oldest first, and is empty for a new match.
    `live` gives the clock, by which old incidents are excluded.
    """
    previous = history[-1] if history else None
    # A last-minute goal may arrive together with the result. Any later change is a correction.
    if summary.status not in _IN_PROGRESS and not (previous and previous.status in _IN_PROGRESS):
        return StrapEvents()
    seen_keys = {_get_key(incident) for earlier in history for incident in earlier.incidents}
    incidents = [
        incident
        for incident in _find_added_incidents(previous.incidents if previous else [], summary)
        if _get_key(incident) not in seen_keys
        and (_is_recent(incident, live) or (previous and not incident.timed))
    ]
    substitutions = _find_added_substitutions(previous.substitutions if previous else [], summary)
    return StrapEvents(incidents, [change for change in substitutions if _is_recent(change, live)])


def _get_key(incident: SummaryIncident) -> tuple[str, str, str, int, float]:
    """The time is included, because a running score reuses the id of a withdrawn goal."""
    return incident.kind, incident.side, incident.id, incident.period, incident.seconds


def _find_added_incidents(
    previous: Sequence[SummaryIncident], summary: Summary
) -> list[SummaryIncident]:
    """An incident that replaces a withdrawn one of its kind and side is a correction."""
    diff = diff_incidents(previous, summary.incidents)
    withdrawn_counts = Counter((incident.kind, incident.side) for incident in diff.withdrawn)
    added = []
    for incident in diff.added:
        withdrawn_counts[incident.kind, incident.side] -= 1
        if withdrawn_counts[incident.kind, incident.side] < 0:
            added.append(incident)
    return added


def _find_added_substitutions(
    previous: Sequence[SummarySubstitution], summary: Summary
) -> list[SummarySubstitution]:
    added: list[SummarySubstitution] = []
    for side in SIDES:
        players_off = [change.off for change in previous if change.side == side]
        changes = [change for change in summary.substitutions if change.side == side]
        if (added_count := len(changes) - len(players_off)) > 0:
            added += [change for change in changes if change.off not in players_off][-added_count:]
    return added


def _is_recent(item: SummaryIncident | SummarySubstitution, live: LiveState) -> bool:
    now = PERIOD_START_MINUTES.get(live.period, 0) + live.seconds / 60
    return now - (PERIOD_START_MINUTES[item.period] + item.seconds / 60) <= _MAX_AGE_MINUTES
