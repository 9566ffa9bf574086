"""The market's entropy through a match: on the match clock, or on wall time if there is none."""

from bisect import bisect_left, bisect_right
from datetime import UTC, datetime, timedelta

from pitchwire.analytics.odds.market import MatchMarket
from pitchwire.analytics.odds.suspensions import SuspensionIndex, SuspensionInterval
from pitchwire.analytics.odds.types import MarketPoint, QuoteState, SuspendedSpell
from pitchwire.analytics.pricing.situations import list_key_incidents, list_timeline_steps
from pitchwire.football.match import Match
from pitchwire.football.quotes import EARLIEST, LATEST

_MAX_SUSPENSIONS = 200
_MAX_SAMPLES = 480
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_Sample = tuple[QuoteState, float | None, list[float] | None]


class TimeAxis:
    """Maps wall-clock time to the match clock, through each period's wall-clock start."""

    def __init__(self, match: Match, period_starts: list[float]) -> None:
        """`period_starts` has the Unix time of each period of `match` before a shoot-out."""
        self._kickoff = match.kickoff
        self.ticks = [step.tick for step in list_timeline_steps(match)]
        self._starts = dict(enumerate(period_starts, 1))
        self.key_incidents = match.cache.get(
            TimeAxis,
            (len(match.score.incidents), self._starts),
            lambda: sorted(
                _to_datetime(self._starts[incident.action.period] + incident.action.seconds)
                for incident in list_key_incidents(match)
            ),
        )
        self.cache_key = (len(self.ticks), *self._starts.values(), *self.key_incidents)
        """Changes whenever a time on this axis does."""

    @property
    def latest_instant(self) -> datetime | None:
        """The instant of the last tick, goal or red card."""
        return max(self.list_instants(-1), default=None)

    def list_instants(self, start: int = 0) -> list[datetime]:
        """Return the wall-clock time of each tick from index `start`."""
        return [
            _to_datetime(self._starts[tick.period] + tick.seconds) for tick in self.ticks[start:]
        ]

    def find_last_incident(self, at: datetime) -> datetime:
        """Return the time of the last goal or red card up to `at`, or EARLIEST."""
        count = bisect_right(self.key_incidents, at)
        return self.key_incidents[count - 1] if count else EARLIEST

    def to_elapsed_minutes(self, at: datetime) -> float:
        """Return the minutes played by `at`; with no match clock, the minutes since kick-off."""
        timestamp = at.timestamp()
        last_tick_by_period = {
            tick.period: tick for tick in self.ticks if self._starts[tick.period] <= timestamp
        }
        if not last_tick_by_period:
            return 0.0 if self.ticks else (timestamp - self._kickoff) / 60
        tick = last_tick_by_period[max(last_tick_by_period)]
        minutes_after_tick = (timestamp - self._starts[tick.period] - tick.seconds) / 60
        return tick.elapsed + (
            min(minutes_after_tick, 0) if tick.is_period_end else minutes_after_tick
        )


class MarketCurve:
    """Samples the market once per point, and again only if a new record applies to it."""

    def __init__(self, market: MatchMarket) -> None:
        self._market = market
        self._suspension_index = SuspensionIndex(market.stale_after)
        self._quote_count = 0
        self._sample_cache: dict[datetime, tuple[datetime, _Sample]] = {}
        """By instant, with the last incident before it."""
        self._sampled_instants: list[datetime] = []
        self._revision = 0

    def compute_cache_key(self, axis: TimeAxis, horizon: datetime) -> tuple[object, ...]:
        """Ingest new quotes, and return a key that changes with the curve or the suspensions."""
        self._ingest_new_quotes()
        sample_times = [] if axis.ticks else self._list_regular_instants(horizon)
        return (
            self._market.has_in_play_quotes,
            self._revision,
            sample_times,
            self._list_visible_intervals(horizon),
        )

    def build_points(self, axis: TimeAxis, horizon: datetime) -> list[MarketPoint]:
        """Return the market's curve on `axis`; `horizon` limits it if there is no match clock."""
        if not self._market.has_in_play_quotes:
            return []
        instants = axis.list_instants() or self._select_sample_instants(horizon)
        self._sample_cache = {
            at: self._sample_market(at, axis.find_last_incident(at)) for at in instants
        }
        self._sampled_instants = sorted(self._sample_cache)
        if not axis.ticks:
            return [
                MarketPoint(axis.to_elapsed_minutes(at), None, None, *self._sample_cache[at][1])
                for at in instants
            ]
        return [
            MarketPoint(tick.elapsed, tick.period, tick.minute, *self._sample_cache[at][1])
            for tick, at in zip(axis.ticks, instants, strict=True)
        ]

    def list_suspensions(self, axis: TimeAxis, horizon: datetime) -> list[SuspendedSpell]:
        """Return the suspensions that began by `horizon`, located on `axis`."""
        return [
            SuspendedSpell(axis.to_elapsed_minutes(start), None, start, None)
            if end == LATEST
            else SuspendedSpell(
                axis.to_elapsed_minutes(start), axis.to_elapsed_minutes(end), start, end
            )
            for start, end in self._list_visible_intervals(horizon)
        ]

    def _ingest_new_quotes(self) -> None:
        quotes = self._market.quotes
        if not self._quote_count:
            self._suspension_index.update(quotes, EARLIEST, LATEST)
        for quote in quotes.arrivals[self._quote_count :] if self._quote_count else ():
            since = quote.at
            (until,) = quotes.books[quote.bookmaker].list_times_after(since) or [LATEST]
            self._suspension_index.update(
                quotes, since, min(until, since + self._market.stale_after)
            )
            stale_range = slice(
                bisect_left(self._sampled_instants, since),
                bisect_left(self._sampled_instants, until),
            )
            for at in self._sampled_instants[stale_range]:
                del self._sample_cache[at]
                self._revision += 1
            del self._sampled_instants[stale_range]
        self._quote_count = len(quotes)

    def _list_visible_intervals(self, horizon: datetime) -> list[SuspensionInterval]:
        intervals = self._suspension_index.list_between(
            self._market.quotes.first_in_play, horizon, _MAX_SUSPENSIONS
        )
        if intervals and intervals[-1].end > horizon:
            intervals[-1] = SuspensionInterval(intervals[-1].start, LATEST)
        return intervals

    def _list_regular_instants(self, horizon: datetime) -> list[datetime]:
        first = self._market.quotes.first_in_play
        sample_times = self._market.quotes.sample_times
        start = bisect_right(sample_times, first)
        return [
            first,
            *sample_times[start : min(start + _MAX_SAMPLES, bisect_right(sample_times, horizon))],
        ]

    def _select_sample_instants(self, horizon: datetime) -> list[datetime]:
        """Return at most _MAX_SAMPLES in-play instants, however busy the market is."""
        boundaries = {
            at for interval in self._list_visible_intervals(horizon) for at in interval
        } - {LATEST}
        return sorted(boundaries.union(self._list_regular_instants(horizon)))[:_MAX_SAMPLES]

    def _sample_market(self, at: datetime, incident: datetime) -> tuple[datetime, _Sample]:
        if at in self._sample_cache and self._sample_cache[at][0] == incident:
            return self._sample_cache[at]
        state = self._market.compute_state_at(at, incident)
        return incident, (state.state, state.entropy, state.probabilities)


def _to_datetime(timestamp: float) -> datetime:
    return _EPOCH + timedelta(seconds=timestamp)  # `fromtimestamp` fails before 1970 on Windows.
