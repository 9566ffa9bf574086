"""Marks the posted overrides that correct a stored result, as the desk's commands mark theirs."""

import logging
import time
from collections.abc import Iterable
from functools import cache

from msgspec.structs import replace

from pitchwire.dashboards.overrides.incident_commands import get_contradicted_result
from pitchwire.dashboards.overrides.match_state import ConsoleMatchState, MatchAddress
from pitchwire.football.reconciliation.sources import get_result_score
from pitchwire.records import SIDES, Action, Goal, Record, Result, RunningScore
from pitchwire.state.store import Store

log = logging.getLogger("pitchwire")


def mark_result_corrections(store: Store, records: Iterable[Record]) -> list[Record]:
    """Return `records`, with `against` on each new override that departs from a result in `store`.

    An override that has a revision may be an old one from an export, so it is left as it is.
    """

    @cache
    def load_state(address: MatchAddress) -> ConsoleMatchState:
        return ConsoleMatchState(store, address, time.time())

    return [
        _mark_override(load_state(MatchAddress(record.competition, record.match)), record)
        if record.by_hand
        and not (record.revision or record.against)
        and isinstance(record, Action | Goal | RunningScore | Result)
        else record
        for record in records
    ]


def _mark_override(state: ConsoleMatchState, override: Record) -> Record:
    if isinstance(override, Result):
        feed_result = state.feed_ledger.get_winner(Result)
        if isinstance(feed_result, Result) and not feed_result.deleted:
            return replace(override, against=get_result_score(feed_result))
        return override
    try:
        return _mark_goal_override(state, override)
    except Exception:
        # The engine reports a match that cannot be built, and this override may be what repairs it.
        log.exception("cannot compare an override with the result of match %r", override.match)
        return override


def _mark_goal_override(state: ConsoleMatchState, override: Record) -> Record:
    match = state.optional_match
    if not (match and (result := match.result or match.deferred_result)):
        return override
    marked = replace(override, against=get_result_score(result))
    if isinstance(override, RunningScore):
        return marked
    counted = state.build_preview([marked]).score.goals
    for side, before, after in zip(SIDES, match.score.goals, counted, strict=True):
        if get_contradicted_result(match, side, after, after - before):
            return marked
    return override
