"""Replays past matches in real time or faster."""

import asyncio
import time
from bisect import bisect_right
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from hashlib import sha256
from itertools import pairwise
from math import inf
from operator import itemgetter
from typing import Any, Literal

from pitchwire.errors import NotFoundError, RequestRejectedError
from pitchwire.producers.listing import Listing
from pitchwire.producers.replay.announcement_times import ReplayCalendar, to_match_day_revision
from pitchwire.producers.replay.arrival_times import (
    TimedRecord,
    schedule_records,
    simulate_polled_scores,
)
from pitchwire.producers.replay.chaos import FeedFaultInjector
from pitchwire.records import Fixture, Record, SeasonRecord

MAX_SPEED = inf
MAX_GAP_SECONDS = 120.0
"""In match time. A longer gap between records, such as half-time, is shortened to this."""
_BATCH_SIZE = 8_000
_POLL_INTERVAL = 0.05


class Replay:
    """Emits past matches' records as they fall due, skipping periods with no match in play."""

    def __init__(
        self,
        listings: Sequence[Listing],
        season_records: Sequence[SeasonRecord] = (),
        speed: float = 1,
        chaos: FeedFaultInjector | None = None,
    ) -> None:
        self.speed = speed
        self._paused = False
        self._chaos = chaos
        self._playing_since = time.time()
        self.left_at: float | None = None
        """The position that an earlier run of the same matches had reached."""
        self._upcoming = deque(sorted(listings, key=_get_kickoff_timestamp))
        self._in_play: list[tuple[Fixture, list[TimedRecord]]] = []
        fixtures = [listing.fixture for listing in listings if not listing.fixture.deleted]
        self._calendar = ReplayCalendar(fixtures, season_records)
        self._initial_records = self._calendar.initial_records
        self._match_names = {
            fixture.match: f"{fixture.home} v {fixture.away}" for fixture in fixtures
        }
        self._position = self._skip_until = -inf
        self._skip_intervals = [[-inf, inf]]
        """The wall-clock start and end of each skip. The initial batch counts as one."""
        self._match_count = len(listings)
        self.first_kickoff = self._upcoming[0].fixture.kickoff if listings else None
        matches = sorted((fixture.competition, fixture.match) for fixture in fixtures)
        self.fingerprint = sha256(repr(matches).encode()).hexdigest()[:16]

    @property
    def paused(self) -> bool:
        return self._paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        if self._paused and not paused:
            self._playing_since = time.time()
        self._paused = paused

    @property
    def position(self) -> float | None:
        """The time that play has reached, in POSIX seconds; None before it starts."""
        return self._position if self._position > -inf else None

    @property
    def rate(self) -> float:
        """Match seconds per real second, to extrapolate a clock; 0 if paused or at full speed."""
        return 0 if self.paused or self.speed == MAX_SPEED else self.speed

    @property
    def destination(self) -> float | None:
        """`position`, or the end of the skip that is under way."""
        return self._skip_until if self._is_skipping else self.position

    @property
    def resume_position(self) -> float | None:
        """`left_at`, or None once playback or a skip has reached it."""
        reached = max(self._position, self._skip_until)
        return self.left_at if self.left_at and self.left_at > reached else None

    @property
    def finished(self) -> bool:
        return not (self._initial_records or self._upcoming or self._in_play)

    @property
    def progress(self) -> tuple[int, int]:
        """The number of matches completely sent, and the total number."""
        return self._match_count - len(self._upcoming) - len(self._in_play), self._match_count

    def describe_state(self) -> dict[str, Any]:
        """Return the playback state and the available skips, as the gateway serves them."""
        rounds = self._find_next_kickoffs("round")
        stages = self._find_next_kickoffs("stage")
        return {
            "speed": "max" if self.speed == MAX_SPEED else self.speed,
            "paused": self.paused,
            "skipping": self._is_skipping,
            "finished": self.finished,
            "position": self.position,
            "playing_since": self._playing_since,
            "left_at": self.resume_position,
            "matches_done": self.progress[0],
            "matches": self._match_count,
            "rounds_ahead": sorted(rounds),
            "stages_ahead": list(stages),
            "skips": [
                *({"round": round, "kickoff": rounds[round]} for round in sorted(rounds)),
                *({"stage": stage, "kickoff": kickoff} for stage, kickoff in stages.items()),
            ],
        }

    def get_steady_interval(self, at: float) -> tuple[float, float] | None:
        """Return the real start and end of the last interval without a skip that began by `at`.

        The end is infinite if no skip has followed. If `at` precedes the first such interval, that
        one is returned. The result is None until the opening skip has ended.
        """
        skips = [*self._skip_intervals, [inf, inf]]
        intervals = [(skip[1], later[0]) for skip, later in pairwise(skips) if skip[1] < inf]
        started = [interval for interval in intervals if interval[0] <= at]
        return started[-1] if started else next(iter(intervals), None)

    def resume(self, beyond: float = 0) -> None:
        """Skip to `beyond` match seconds after the position at which the earlier run stopped.

        Raises RequestRejectedError if no saved position is ahead of this replay.
        """
        if self.resume_position is None:
            raise RequestRejectedError("cannot resume: no saved position is ahead of this replay")
        self._skip_until = self.resume_position + beyond

    def skip_to(
        self,
        round: int | None = None,
        match: str | None = None,
        into: float = 0,
        stage: str | None = None,
    ) -> None:
        """Skip to `into` seconds after the next kick-off of `round`, `match` or `stage`.

        Raises RequestRejectedError if `match` has kicked off, or else NotFoundError if no upcoming
        fixture matches.
        """
        for listing in self._upcoming:
            fixture = listing.fixture
            in_stage = stage and stage.casefold() == (fixture.stage or "").casefold()
            if in_stage or fixture.match == match or (round and fixture.round == round):
                self._skip_until = _get_kickoff_timestamp(listing) + into
                return
        if match in self._match_names:
            raise RequestRejectedError(f"{self._match_names[match]} has already kicked off")
        target = f"match {match!r}" if match else f"stage {stage!r}" if stage else f"round {round}"
        stages = "" if match else ", ".join(self._find_next_kickoffs("stage"))
        hint = stages and f"; the stages are {stages}"
        raise NotFoundError(f"{target} has no upcoming kick-off{hint}")

    def advance(self, seconds: float) -> list[Record]:
        """Advance by `seconds` of real time, and return the next batch of due records."""
        records = self._initial_records
        self._initial_records = []
        if self._is_skipping or (self.speed == MAX_SPEED and not self.paused):
            limit = self._skip_until if self._is_skipping else inf
            while len(records) < _BATCH_SIZE and self._position < limit and not self.finished:
                records += self._move_to(
                    min(max(self._position + 3600, self._find_next_due_time()), limit)
                )
        elif not (self.paused or self.finished):
            min_position = self._find_next_due_time() - (MAX_GAP_SECONDS if self._in_play else 0)
            records += self._move_to(max(self._position + seconds * self.speed, min_position))
        return self._with_faults(records)

    async def run(
        self,
        send: Callable[[list[Record]], Awaitable[object]],
        after_skip: Callable[[], None] = lambda: None,
    ) -> None:
        """Pass due records to `send` until finished, and call `after_skip` as each skip ends."""
        previous_time = time.monotonic()
        while not self.finished:
            now = time.monotonic()
            if self._is_skipping and self._skip_intervals[-1][1] < inf:
                self._skip_intervals.append([time.time(), inf])
            # If sending cannot keep up, the replay slows down rather than gathering a backlog.
            if records := self.advance(min(now - previous_time, 4 * _POLL_INTERVAL)):
                await send(records)
            if not self._is_skipping and self._skip_intervals[-1][1] == inf:
                after_skip()
                self._skip_intervals[-1][1] = time.time()
            previous_time = now
            await asyncio.sleep(self._compute_sleep_seconds())

    @property
    def _is_skipping(self) -> bool:
        return self._position < self._skip_until and not self.finished

    def _find_next_kickoffs(self, field_name: Literal["round", "stage"]) -> dict[Any, datetime]:
        kickoffs: dict[Any, datetime] = {}
        for listing in self._upcoming:
            if name := getattr(listing.fixture, field_name):
                kickoffs.setdefault(name, listing.fixture.kickoff)
        return kickoffs

    def _compute_sleep_seconds(self) -> float:
        if self._is_skipping or self.finished or (self.speed == MAX_SPEED and not self.paused):
            return 0.002  # Long enough for a gateway in this process to answer its clients.
        due = (self._find_next_due_time() - self._position) / self.speed
        return _POLL_INTERVAL if self.paused else min(max(due, 0.002), _POLL_INTERVAL)

    def _find_next_due_time(self) -> float:
        kickoff = _get_kickoff_timestamp(self._upcoming[0]) if self._upcoming else inf
        return min([kickoff, *(timed[0][0] for _, timed in self._in_play)])

    def _move_to(self, position: float) -> list[Record]:
        self._position = position
        while self._upcoming and _get_kickoff_timestamp(self._upcoming[0]) <= position:
            listing = self._upcoming.popleft()
            records = [
                to_match_day_revision(record) if type(record) is Fixture else record
                for record in listing.records()
            ]
            records += simulate_polled_scores(listing.fixture, records)
            self._in_play.append((listing.fixture, schedule_records(listing.fixture, records)))
        due: list[Record] = [*self._calendar.release_until(position)]
        # Each match's records stay in order; the matches need not be interleaved within a batch.
        for fixture, timed in self._in_play:
            count = bisect_right(timed, position, key=itemgetter(0))
            due += [record for _, record in timed[:count]]
            del timed[:count]
            if not timed:
                due += self._calendar.release_after(fixture)
        self._in_play = [entry for entry in self._in_play if entry[1]]
        return [*due, *self._calendar.release_until(inf)] if self.finished else due

    def _with_faults(self, records: list[Record]) -> list[Record]:
        if self._chaos is None:
            return records
        faulty = [output for record in records for output in self._chaos.inject(record)]
        return faulty + self._chaos.flush() if self.finished else faulty


def _get_kickoff_timestamp(listing: Listing) -> float:
    return listing.fixture.kickoff.timestamp()
