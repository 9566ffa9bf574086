"""The command that replaces the operator's score with a feed's."""

from msgspec import Struct

from pitchwire.dashboards.overrides.clock_commands import EndMatch
from pitchwire.dashboards.overrides.command_errors import CommandConflictError
from pitchwire.dashboards.overrides.incident_commands import AddGoal, RemoveIncident
from pitchwire.dashboards.overrides.match_state import (
    CommandResult,
    ConsoleMatchState,
    as_revocation,
)
from pitchwire.football.reconciliation.candidates import create_candidate
from pitchwire.football.reconciliation.source_scores import SourceName
from pitchwire.records import SIDES, Action, Goal, Record, Result, RunningScore, Side


class AcceptFeedScore(Struct, forbid_unknown_fields=True):
    """Revokes every override of the score. With `source`, the score then becomes that source's."""

    source: SourceName | None = None

    def execute(self, state: ConsoleMatchState) -> CommandResult:
        """Return the overrides for `state`.

        Raises `CommandConflictError` if the match has no score from `source`.
        """
        scores = {
            source_score.source: source_score.score
            for source_score in state.match.list_source_scores()
        }
        if not scores or (self.source and self.source not in scores):
            subject = f"no source {self.source!r}" if self.source else "no feed"
            raise CommandConflictError(f"the match has {subject} to accept a score from")
        records: list[Record] = [
            as_revocation(override)
            for override in state.active_overrides
            if _is_score_override(override, state)
        ]
        if self.source == "result" and state.build_preview(records).deferred_result:
            records += EndMatch().execute(state.with_overrides(records)).records
        if self.source:
            for side, expected_count in zip(SIDES, scores[self.source], strict=True):
                records = _adjust_goals(state, records, side, expected_count)
        home_goals, away_goals = state.build_preview(records).goals
        return CommandResult(f"Feed's score accepted, {home_goals}–{away_goals}", records)


def _is_score_override(override: Record, state: ConsoleMatchState) -> bool:
    return isinstance(override, RunningScore | Result) or any(
        isinstance(record, Action | Goal) and create_candidate(record).is_goal
        for record in (override, state.feed_ledger.get_winner(override.identity))
    )


def _adjust_goals(
    state: ConsoleMatchState, records: list[Record], side: Side, expected_count: int
) -> list[Record]:
    """Return `records` with the overrides that give `side` its `expected_count` goals."""
    difference = expected_count - state.build_preview(records).goals[SIDES.index(side)]
    command = AddGoal(side) if difference > 0 else RemoveIncident(side=side)
    for _ in range(abs(difference)):
        overrides = command.execute(state.with_overrides(records)).records
        records = list({record.identity: record for record in (*records, *overrides)}.values())
    return records
