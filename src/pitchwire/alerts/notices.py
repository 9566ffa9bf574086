"""Derives notifications from a match's views, and records them so that none repeats."""

from collections import Counter

from pitchwire.alerts.notifier_state import NotifiedIncident, NotifiedMatch
from pitchwire.football.incident_diff import diff_incidents
from pitchwire.processors.style.views import MatchStyle
from pitchwire.processors.summary.views import Summary, SummaryIncident
from pitchwire.records import SIDES

_MAX_ALERT_AGE_MINUTES = 15.0
_MAX_BRIEFING_DELAY_SECONDS = 300.0
"""Into the second half, as some feeds signal half-time only by that half's start."""
_INCIDENT_LABELS = {"goal": "Goal", "red_card": "Red card"}


def format_scoreline(summary: Summary, goals: list[int] | None = None) -> str:
    """Return the teams of `summary` with `goals`, or by default its current score."""
    home, away = goals or summary.score or (0, 0)
    return f"{summary.home} {home}-{away} {summary.away}"


def collect_incident_lines(notified: NotifiedMatch, summary: Summary, epoch: str) -> list[str]:
    """Update `notified` from `summary`, and return a line per withdrawn, then new, incident.

    Only goals and red cards count. One that was last seen in a store `epoch` other than this one is
    kept, not withdrawn: that store may not have received it yet.
    """
    current = [
        _build_entry(summary, incident, epoch)
        for incident in summary.incidents
        if incident.kind in _INCIDENT_LABELS
    ]
    diff = diff_incidents(list(notified.incidents.values()), current)
    retained = [entry for entry in diff.withdrawn if entry.epoch != epoch]
    notified.incidents = {str(index): entry for index, entry in enumerate([*retained, *current])}
    lines = [
        f"{_INCIDENT_LABELS[entry.kind]} withdrawn: {entry.words}. It is now "
        f"{format_scoreline(summary)}"
        for entry in diff.withdrawn
        if entry.epoch == epoch
    ]
    goals: dict[str, int] = dict.fromkeys(SIDES, 0)
    for entry in current:
        goals[entry.side] += entry.kind == "goal"
        if entry in diff.added:
            score = format_scoreline(summary, list(goals.values()))
            lines.append(f"{_INCIDENT_LABELS[entry.kind]}: {entry.words}. {score}")
    return lines


def collect_style_alerts(notified: NotifiedMatch, summary: Summary, style: MatchStyle) -> list[str]:
    """Return a line for each alert in `style` that is not in `notified`, and update that.

    Alerts are deduplicated by count, as a correction may move one by a minute.
    """
    counts = Counter[str]()
    lines = []
    for alert in style.alerts:
        counts[alert.side] += 1
        if counts[alert.side] > notified.alerts.get(alert.side, 0):
            notified.alerts[alert.side] = counts[alert.side]
            if (
                not notified.ended
                and style.timeline[-1].elapsed - alert.elapsed <= _MAX_ALERT_AGE_MINUTES
            ):
                lines.append(
                    f"Style alert, {alert.minute}': {alert.text} {format_scoreline(summary)}"
                )
    return lines


def is_half_time(summary: Summary) -> bool:
    """Return whether `summary` is at half-time, or early enough in the second half to report it."""
    if summary.status == "break":
        return list(summary.periods) == [1]
    return (
        summary.status == "live"
        and summary.periods.get(2, _MAX_BRIEFING_DELAY_SECONDS) < _MAX_BRIEFING_DELAY_SECONDS
    )


def format_half_time(summary: Summary) -> str:
    """Return the half-time line for `summary`, marked approximate if the clock is estimated."""
    scorers = [
        incident.side
        for incident in summary.incidents
        if incident.kind == "goal" and incident.period == 1
    ]
    first_half_goals = [scorers.count(side) for side in SIDES]
    label = "About half-time" if summary.clock == "estimate" else "Half-time"
    goals = None if summary.status == "break" else first_half_goals
    return f"{label}: {format_scoreline(summary, goals)}"


def _build_entry(summary: Summary, incident: SummaryIncident, epoch: str) -> NotifiedIncident:
    return NotifiedIncident(
        kind=incident.kind,
        side=incident.side,
        elapsed=incident.elapsed,
        words=_describe_incident(summary, incident),
        epoch=epoch,
        timed=incident.timed,
        by_hand=incident.by_hand,
        id=incident.id,
        player=incident.player,
        player_id=incident.player_id,
    )


def _describe_incident(summary: Summary, incident: SummaryIncident) -> str:
    team = summary.home if incident.side == "home" else summary.away
    goal_type = "own goal" if incident.own_goal else "penalty" if incident.penalty else None
    qualifiers = "off the pitch" * incident.bench, "entered by hand" * incident.by_hand
    details = ", ".join(filter(None, (incident.player, goal_type, *qualifiers)))
    minute_text = f", {incident.minute}'" if incident.timed else ""
    return team + minute_text + (f" ({details})" if details else "")
