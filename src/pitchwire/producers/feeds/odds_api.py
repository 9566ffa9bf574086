"""Polls The Odds API for match odds and scores, minimizing the credits used."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from math import ceil
from statistics import median

from msgspec import Struct

from pitchwire.producers.feeds.odds_api_client import OddsApiClient
from pitchwire.producers.readers.dates import check_years
from pitchwire.producers.readers.odds_api import OddsEvent
from pitchwire.producers.running_scores import build_running_score
from pitchwire.records import Fixture, Instant, MatchRecord, Odds, Suspension

IDLE_INTERVAL_SECONDS = 12 * 3600
"""It costs 62 credits a month for each region, of the free plan's 500."""
SCORES_INTERVAL_SECONDS = 300
"""It costs about 22 credits for each kick-off time, and a few more for each goal."""

_BEFORE_KICKOFF = timedelta(minutes=15)
_AFTER_KICKOFF = timedelta(hours=3)
_UNLISTED_TIMEOUT = timedelta(minutes=20)
"""A match is unlisted while no bookmaker prices it. This outlasts half-time."""
_STALE_QUOTE_AGE = timedelta(minutes=2)
"""An open market's `last_update` moves about every 40 s in play, even if its prices do not."""
_FULL_TIME = timedelta(minutes=110)
_RESULTS_INTERVAL = timedelta(minutes=10)
_JUMP_THRESHOLD = 0.08
"""A probability change this large between two requests may indicate a goal."""
_MAX_SCORE_CHECKS = 3
"""Score requests after a jump. The scores may show a goal later than the market does."""
_OVERDUE_AFTER = timedelta(hours=4)
"""After this a match is overdue, and the interval between requests for its result doubles."""
_MAX_DAYS_FROM = 3
"""The API lists completed matches for at most this many days."""
_EVENTS_INTERVAL = 3600
_EVENTS_INTERVAL_WHILE_UNLISTED = 300


class TrackedMatch(Struct):
    """A match that has been listed, and has no final score yet."""

    fixture: Fixture
    listed_at: Instant
    checked_at: Instant | None = None
    """The time of the last successful request for final scores while the match was overdue."""

    def __post_init__(self) -> None:
        check_years(self.listed_at)
        check_years(self.checked_at)

    def is_overdue(self, now: datetime) -> bool:
        """Return whether the match should have had a result by `now`."""
        return now > self.fixture.kickoff + _OVERDUE_AFTER

    def is_result_due(self, now: datetime) -> bool:
        """Return whether the time from kick-off to `now` has doubled since the last check."""
        kickoff = self.fixture.kickoff
        return self.checked_at is None or now - kickoff >= 2 * (self.checked_at - kickoff)

    @property
    def window_start(self) -> datetime:
        return self.fixture.kickoff - _BEFORE_KICKOFF

    def is_in_window(self, now: datetime) -> bool:
        """Return whether `now` is within the polling window around kick-off."""
        return self.window_start <= now <= self.fixture.kickoff + _AFTER_KICKOFF

    def is_priced(self, now: datetime) -> bool:
        """Return whether `now` is within the polling window, and the match was recently listed."""
        return (
            self.is_in_window(now)
            and now <= max(self.listed_at, self.window_start) + _UNLISTED_TIMEOUT
        )


class OddsApiPoller:
    """Requests odds every `interval` seconds around a match, and every `idle` between matches.

    Between those it watches the list of events, which is free, for kick-offs that are new or moved.
    """

    def __init__(
        self,
        client: OddsApiClient,
        interval: float = 60,
        idle: float = IDLE_INTERVAL_SECONDS,
        scores_every: float = SCORES_INTERVAL_SECONDS,
        pending: Iterable[TrackedMatch] = (),
        is_result_missing: Callable[[Fixture], bool] | None = None,
    ) -> None:
        """Create a poller. If `scores_every` is 0, only final scores are requested.

        `pending` is an earlier run's `get_pending`, whose results this run requests. If that is
        lost, pass `is_result_missing`, which returns whether the store has a match but not its
        result. The poller then recovers the pending matches, with one request for final scores.
        """
        self._is_result_missing = is_result_missing
        self._scores_every = timedelta(seconds=scores_every)
        self._scores: dict[str, tuple[int, int]] = {}
        self._probabilities: dict[str, list[float]] = {}
        self._remaining_score_checks: dict[str, int] = {}
        """For each match whose market has jumped, the score requests left to confirm a goal."""
        self._client = client
        self._interval = interval
        self._idle = max(idle, interval)
        self._tracked = {match.fixture.match: match for match in pending}
        self._completed: set[str] = set()
        """Completed matches that are still listed, as they are for a while after the end."""
        self._last_records: set[MatchRecord] = set()
        self._trading: set[str] = set()
        self._scores_due = self._results_due = client.get_server_time()

    @property
    def is_recovering(self) -> bool:
        """Whether `get_pending` may still lack matches of the lost state."""
        return self._is_result_missing is not None

    def get_pending(self) -> list[TrackedMatch]:
        """Return the matches that have been listed and have no result yet."""
        return list(self._tracked.values())

    def iter_polls(self) -> Iterator[list[MatchRecord]]:
        """Yield the changed records after each request.

        Raises PitchwireError if polling must stop.
        """
        client = self._client
        while True:
            events = client.fetch_odds(self._interval)
            self._track_events(events)
            changes = self._compute_changes(events) + self._recover_pending()
            # In the same batch, so that a run of one batch also collects an earlier run's results.
            yield changes + (self._read_scores() if self._has_unlisted_ended(events) else [])
            idle_until = client.get_server_time() + timedelta(seconds=self._idle)
            while True:
                if scores := self._read_scores():
                    yield scores
                client.check_quota()
                client.wait(self._compute_delay(idle_until))
                if (
                    not self._needs_odds(idle_until)
                    and (listed := client.fetch_events()) is not None
                ):
                    self._track_events(listed, is_complete=True)
                if self._needs_odds(idle_until):
                    break

    def _recover_pending(self) -> list[MatchRecord]:
        """Track the unlisted matches that lack a result in the store, and return their scores."""
        is_result_missing = self._is_result_missing
        if not is_result_missing or (events := self._client.fetch_scores(_MAX_DAYS_FROM)) is None:
            return []
        self._is_result_missing = None
        now = self._client.get_server_time()
        records = []
        for event in events:
            fixture = event.to_fixture()
            if not fixture or fixture.kickoff > now or event.id in self._tracked:
                continue
            if is_result_missing(fixture):
                self._tracked[event.id] = TrackedMatch(fixture, fixture.kickoff)
                records += self._build_score_records(event, now)
        return records

    def _has_unlisted_ended(self, events: list[OddsEvent]) -> bool:
        now = self._client.get_server_time()
        unlisted = self._tracked.keys() - {event.id for event in events}
        return any(
            now >= self._tracked[match_id].fixture.kickoff + _FULL_TIME for match_id in unlisted
        )

    def _needs_odds(self, idle_until: datetime) -> bool:
        now = self._client.get_server_time()
        return now >= idle_until or any(match.is_priced(now) for match in self._tracked.values())

    def _compute_delay(self, idle_until: datetime) -> float:
        now = self._client.get_server_time()
        matches = self._tracked.values()
        if any(match.is_priced(now) for match in matches):
            return self._interval
        wake_times = [
            idle_until,
            *(match.window_start for match in matches if match.window_start > now),
        ]
        has_unlisted = any(
            match.window_start <= now and not match.is_overdue(now) for match in matches
        )
        events_interval = _EVENTS_INTERVAL_WHILE_UNLISTED if has_unlisted else _EVENTS_INTERVAL
        return max(self._interval, min(events_interval, (min(wake_times) - now).total_seconds()))

    def _track_events(self, events: list[OddsEvent], *, is_complete: bool = False) -> None:
        """Track `events`. An absent match is dropped only if it is upcoming and `is_complete`."""
        now = self._client.get_server_time()
        listed = {
            fixture.match: TrackedMatch(fixture, now)
            for event in events
            if event.id not in self._completed and (fixture := event.to_fixture())
        }
        for match_id in listed.keys() & self._tracked.keys():
            if listed[match_id].fixture == self._tracked[match_id].fixture:
                listed[match_id].checked_at = self._tracked[match_id].checked_at
        self._tracked = {
            match_id: match
            for match_id, match in (self._tracked | listed).items()
            if now <= match.fixture.kickoff + timedelta(days=_MAX_DAYS_FROM)
            and (match_id in listed or not is_complete or match.window_start <= now)
        }
        if is_complete:
            self._completed &= {event.id for event in events}

    def _read_scores(self) -> list[MatchRecord]:
        """Request scores if due.

        Final scores cost more, so they wait until a market stops trading.
        """
        now = self._client.get_server_time()
        self._track_events([])
        overdue = {match_id for match_id, match in self._tracked.items() if match.is_overdue(now)}
        begun = {
            match_id for match_id, match in self._tracked.items() if match.fixture.kickoff <= now
        }
        begun -= overdue
        ended = {
            match_id
            for match_id in begun - self._trading
            if now >= self._tracked[match_id].fixture.kickoff + _FULL_TIME
        }
        expected = ended | {
            match_id for match_id in overdue if self._tracked[match_id].is_result_due(now)
        }
        needs_results = bool(expected) and now >= self._results_due
        is_due = now >= self._scores_due or any(
            self._remaining_score_checks.get(match_id) for match_id in begun
        )
        if not (needs_results or (self._scores_every and begun - ended and is_due)):
            return []
        self._scores_due = now + self._scores_every
        self._results_due = now + _RESULTS_INTERVAL if needs_results else self._results_due
        self._remaining_score_checks = {
            match_id: remaining - 1
            for match_id, remaining in self._remaining_score_checks.items()
            if remaining > 1
        }
        days_from = 0
        if needs_results:
            oldest = min(self._tracked[match_id].fixture.kickoff for match_id in ended | overdue)
            days_from = min(ceil((now - oldest) / timedelta(days=1)), _MAX_DAYS_FROM)
        if (events := self._client.fetch_scores(days_from)) is None:
            return []
        for match_id in overdue if needs_results else ():
            self._tracked[match_id].checked_at = now
        return [record for event in events for record in self._build_score_records(event, now)]

    def _build_score_records(self, event: OddsEvent, now: datetime) -> list[MatchRecord]:
        if not (match := self._tracked.get(event.id)) or not (
            score := event.find_score(match.fixture)
        ):
            return []
        fixture = match.fixture
        previous_score = self._scores.pop(event.id, None)
        if score != (previous_score or (0, 0)):
            self._remaining_score_checks.pop(event.id, None)
        score_record = build_running_score(fixture, now, score)
        if not (result := event.to_result(fixture)):
            self._scores[event.id] = score
            return (
                [fixture, score_record] if self._scores_every and not match.is_overdue(now) else []
            )
        self._completed.add(event.id)
        del self._tracked[event.id]
        return (
            [fixture, score_record, result]
            if previous_score and self._scores_every
            else [fixture, result]
        )

    def _detect_jumps(self, quotes: list[Odds]) -> None:
        implied_by_match = defaultdict(list)
        for quote in quotes:
            implied_by_match[quote.match].append((1 / quote.home, 1 / quote.away))
        for match_id, prices in implied_by_match.items():
            probabilities = [median(side) for side in zip(*prices, strict=True)]
            previous = self._probabilities.get(match_id, probabilities)
            if (
                max(abs(new - old) for new, old in zip(probabilities, previous, strict=True))
                >= _JUMP_THRESHOLD
            ):
                self._remaining_score_checks[match_id] = _MAX_SCORE_CHECKS
            self._probabilities[match_id] = probabilities

    def _compute_changes(self, events: list[OddsEvent]) -> list[MatchRecord]:
        now = self._client.get_server_time()
        current: list[MatchRecord] = []
        for event in events:
            if fixture := event.to_fixture():
                current += [fixture, *filter(None, event.iter_quotes(fixture))]
        in_play = [
            record for record in current if isinstance(record, Odds) and record.stage == "inplay"
        ]
        stale_quotes = [quote for quote in in_play if now - quote.at > _STALE_QUOTE_AGE]
        self._trading = {quote.match for quote in in_play if now - quote.at <= _STALE_QUOTE_AGE}
        self._detect_jumps([quote for quote in in_play if now - quote.at <= _STALE_QUOTE_AGE])
        current += [_build_suspension(quote, quote.at + _STALE_QUOTE_AGE) for quote in stale_quotes]
        changed = [record for record in current if record not in self._last_records]
        changed += self._detect_withdrawals(current, now)
        self._last_records = set(current)
        return changed

    def _detect_withdrawals(self, current: list[MatchRecord], now: datetime) -> list[Suspension]:
        """Return a suspension for each bookmaker that disappeared during play."""
        present = {
            (record.match, record.bookmaker)
            for record in current
            if isinstance(record, Odds | Suspension)
        }
        closed = {
            (record.match, record.bookmaker)
            for record in self._last_records
            if isinstance(record, Suspension)
        }
        return [
            _build_suspension(old, now)
            for old in self._last_records
            if isinstance(old, Odds)
            and old.stage == "inplay"
            and (old.match, old.bookmaker) not in present
            and (old.match, old.bookmaker) not in closed
        ]


def _build_suspension(quote: Odds, at: datetime) -> Suspension:
    return Suspension(
        competition=quote.competition, match=quote.match, bookmaker=quote.bookmaker, at=at
    )
