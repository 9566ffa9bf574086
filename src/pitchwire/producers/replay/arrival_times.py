"""When each record of a past match would have arrived, had the match been live."""

from datetime import UTC, datetime, timedelta
from itertools import groupby
from operator import attrgetter, itemgetter

from msgspec.structs import replace

from pitchwire.football.clock import REGULATION_MINUTES, MatchClock
from pitchwire.football.reconciliation.sources import Report
from pitchwire.football.timekeeping import estimate_timings
from pitchwire.producers.running_scores import build_running_score
from pitchwire.records import (
    SHOOTOUT,
    Action,
    Card,
    Clock,
    Fixture,
    Goal,
    Lineup,
    MatchRecord,
    Odds,
    Period,
    Result,
    RunningScore,
    Substitution,
    Suspension,
)

TimedRecord = tuple[float, MatchRecord]
"""A record and its time, in POSIX seconds."""

_NOMINAL_MATCH_SECONDS = 112 * 60.0
_POLL_INTERVAL_SECONDS = 60


def schedule_records(fixture: Fixture, records: list[MatchRecord]) -> list[TimedRecord]:
    """Return the `records` of `fixture` with their times, in order.

    The fixture and line-ups come first, and the result last.
    """
    clock = _build_clock(fixture, records)
    starts = {period: clock.compute_period_start(period) for period in range(1, 6)}
    timed = _schedule_goals_and_cards(records, clock)
    leading_records: list[MatchRecord] = []
    trailing_records: list[MatchRecord] = []
    for record in records:
        if type(record) is Action or isinstance(record, Substitution):
            timed.append((starts[record.period] + record.seconds, record))
        elif isinstance(record, Clock):
            # Just after any action of the same second, so that a whistle ends its period.
            timed.append((starts[record.period] + record.seconds + 1e-3, record))
        elif isinstance(record, Period):
            timed.append((starts[record.period] - 1e-3, record))
        elif isinstance(record, Odds | Suspension | RunningScore):
            timed.append((record.at.timestamp(), record))
        elif not isinstance(record, Goal | Card):
            is_leading = isinstance(record, Fixture | Lineup)
            (leading_records if is_leading else trailing_records).append(record)
    timed.sort(key=itemgetter(0))
    start_time = min(clock.kickoff, timed[0][0]) if timed else clock.kickoff
    is_untimed = not clock.period or clock.estimate is not None
    end_time = max(
        timed[-1][0] if timed else 0, clock.kickoff + _NOMINAL_MATCH_SECONDS * is_untimed
    )
    trailing_records.sort(key=lambda record: isinstance(record, Result))
    return [
        *((start_time, record) for record in leading_records),
        *timed,
        *((end_time, record) for record in trailing_records),
    ]


def simulate_polled_scores(fixture: Fixture, records: list[MatchRecord]) -> list[MatchRecord]:
    """Return the running scores that a polled feed would have sent for `fixture`.

    They advance the clock of a match whose `records` have no actions.
    """
    if not _has_scores_only(records):
        return []
    timed = schedule_records(fixture, records)
    kickoff = fixture.kickoff.timestamp()
    is_over = any(type(record) is Result for record in records)
    end = timed[-1][0] if is_over else max(at for at, record in timed if isinstance(record, Report))
    effective = [(at, record) for at, record in timed if not record.deleted]
    source_scores = [(at, record) for at, record in effective if type(record) is RunningScore]
    goals = [
        (at, record.side)
        for at, record in effective
        if type(record) is Goal and record.period != SHOOTOUT
    ]
    simulated_scores: list[MatchRecord] = []
    previous_state: list[Clock] = []
    for now in range(
        int(kickoff), int(min(end, kickoff + _NOMINAL_MATCH_SECONDS)) + 1, _POLL_INTERVAL_SECONDS
    ):
        at = datetime.fromtimestamp(now, UTC)
        latest_score = [entry for entry in source_scores if entry[0] <= now][-1:]
        # Emit only one score during half-time, so that a replay can shorten the break.
        state = [
            replace(estimate, at=None)
            for estimate in estimate_timings(fixture, at)
            if type(estimate) is Clock
        ]
        has_changed = state != previous_state
        previous_state = state
        if not has_changed or (latest_score and now - latest_score[0][0] < _POLL_INTERVAL_SECONDS):
            continue
        sides = [side for goal_time, side in goals if goal_time <= now]
        home = max([sides.count("home"), *(score.home_goals for _, score in latest_score)])
        away = max([sides.count("away"), *(score.away_goals for _, score in latest_score)])
        simulated_scores.append(build_running_score(fixture, at, (home, away)))
    return simulated_scores


def _has_scores_only(records: list[MatchRecord]) -> bool:
    """Return whether `records` have scores but no actions and no clock in normal time."""
    if any(type(record) is Action for record in records):
        return False
    is_clocked = any(type(record) is Clock and record.period <= 2 for record in records)
    return not is_clocked and any(
        isinstance(record, Report) and not record.deleted for record in records
    )


def _build_clock(fixture: Fixture, records: list[MatchRecord]) -> MatchClock:
    clock = MatchClock(fixture.kickoff.timestamp())
    if _has_scores_only(records):
        for estimate in estimate_timings(
            fixture, fixture.kickoff + timedelta(seconds=_NOMINAL_MATCH_SECONDS)
        ):
            clock.add_timing(estimate)
            clock.estimate = estimate if isinstance(estimate, Clock) else clock.estimate
    for record in records:
        if isinstance(record, Period | Clock):
            clock.add_timing(record)
        elif type(record) is Action and record.seconds >= clock.lengths.get(record.period, 0):
            clock.advance_to(record.period, record.seconds)
    return clock


def _schedule_goals_and_cards(records: list[MatchRecord], clock: MatchClock) -> list[TimedRecord]:
    """Time goals and cards.

    Untimed ones are spaced between their neighbours, within their period.
    """
    events = sorted(
        (record for record in records if isinstance(record, Goal | Card)), key=attrgetter("order")
    )
    known_times = [
        clock.compute_period_start(event.period) + event.seconds
        if event.period and event.seconds is not None
        else None
        for event in events
    ]
    timed: list[TimedRecord] = []
    for period, run in groupby(
        range(len(events)), lambda index: known_times[index] is None and events[index].period
    ):
        indexes = list(run)
        if period is False:
            timed += [(known_times[index] or 0, events[index]) for index in indexes]
            continue
        last_period = period or 2
        start = max(
            [clock.compute_period_start(period or 1), *(timestamp for timestamp, _ in timed[-1:])]
        )
        end = clock.compute_period_start(last_period) + REGULATION_MINUTES[last_period] * 60
        end = max(start, min([end, *filter(None, known_times[indexes[-1] :])]))
        step = (end - start) / (len(indexes) + 1)
        timed += [(start + step * count, events[index]) for count, index in enumerate(indexes, 1)]
    return timed
