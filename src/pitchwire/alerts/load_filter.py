"""Distinguishes a match that is being played from a past one that is being loaded in parts."""

from dataclasses import dataclass, field
from datetime import timedelta

from msgspec.structs import replace

from pitchwire.client import Update
from pitchwire.processors.summary.views import Summary, SummaryIncident

DEBOUNCE_SECONDS = 3.0
"""The delay after a clock jump in which a load is expected to deliver its next part."""
_MAX_STEP_SECONDS = 300
"""The maximum lead of the match clock over real time between two updates. More is a jump."""
_MAX_CLOCK_LAG_SECONDS = 45 * 60
"""The maximum lag of a live match's clock behind the time since kick-off: breaks and delays."""
_RECENT_KICKOFF = timedelta(hours=4)
_MAX_AGE_MINUTES_RECENT = 30
_MAX_AGE_MINUTES_PAST = 2


@dataclass
class UnverifiedMatch:
    """A match whose clock has not yet been seen to advance at the pace of play."""

    update: Update
    summary: Summary
    jumped_at: float
    """The store's time of the update with the last clock jump, or else of the first update."""
    received_at: float
    """The monotonic time at which that update was received."""
    is_pending: bool = True
    """`update` has yet to be announced."""
    is_old_by_id: dict[str, bool] = field(default_factory=dict)
    """For each incident, whether it was far behind the match clock when it first appeared."""
    has_jumped: bool = field(init=False)
    """The clock has jumped, or was first seen further from kick-off than one step."""

    def __post_init__(self) -> None:
        self.has_jumped = _get_played_seconds(self.summary) > _MAX_STEP_SECONDS

    def advance(self, update: Update, summary: Summary, now: float) -> bool:
        """Record the next `update`, received at `now`, and return whether it proves live play."""
        step = _get_played_seconds(summary) - _get_played_seconds(self.summary)
        if step > _MAX_STEP_SECONDS + 2 * (update.at - self.update.at):
            self.has_jumped = True
            self.jumped_at = update.at
            self.received_at = now
        self.update = update
        self.summary = summary
        self.is_pending = True
        self.classify_incidents()
        return update.at - self.jumped_at >= DEBOUNCE_SECONDS

    def classify_incidents(self) -> None:
        """Decide for each new incident in `summary` whether it is too old to announce."""
        is_recent = self.update.at - self.summary.kickoff.timestamp() < _RECENT_KICKOFF.seconds
        max_age = _MAX_AGE_MINUTES_RECENT if is_recent else _MAX_AGE_MINUTES_PAST
        for incident in self.summary.incidents:
            # A snapshot after a reconnection holds what was missed, and not what a load has added.
            is_old = self.update.type == "update" and self._measure_age(incident) > max_age
            self.is_old_by_id.setdefault(incident.id, is_old)

    def is_due(self, now: float) -> bool:
        """Return whether the pending update has waited long enough at the monotonic time `now`.

        A load can stall for any duration. So after a jump to a match time that is in the past, no
        wait is enough, and only `advance` can prove live play.
        """
        since_kickoff = self.update.at - self.summary.kickoff.timestamp()
        clock_lag = since_kickoff - _get_played_seconds(self.summary)
        if self.has_jumped and clock_lag > _MAX_CLOCK_LAG_SECONDS:
            return False
        return self.is_pending and now - self.received_at >= DEBOUNCE_SECONDS

    def get_old_summary(self) -> Summary:
        """Return `summary` with only the incidents that are too old to announce."""
        old = [incident for incident in self.summary.incidents if self.is_old_by_id[incident.id]]
        return replace(self.summary, incidents=old)

    def _measure_age(self, incident: SummaryIncident) -> float:
        """In minutes of play."""
        periods = self.summary.periods.items()
        seconds = sum(length for period, length in periods if period >= incident.period)
        return (seconds - incident.seconds) / 60 if incident.timed else 0


def _get_played_seconds(summary: Summary) -> float:
    return sum(summary.periods.values())
