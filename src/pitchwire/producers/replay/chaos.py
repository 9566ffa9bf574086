"""Injects the faults of live feeds, for rehearsal. Each is corrected later in the stream."""

import heapq
import itertools
import random
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from pitchwire.records import OTHER_SIDE, PITCH_LENGTH, Action, Fixture, Odds, Record, Result

_MAX_DELAY_RECORDS = 60
"""About three minutes of play."""


class FeedFaultInjector:
    """Forwards records, with some delayed, duplicated, corrupted, or spurious and then deleted."""

    def __init__(self, seed: int, rate: float = 0.02) -> None:
        self._rng = random.Random(seed)
        self._rate = rate
        self._pending: list[tuple[int, int, Record]] = []
        self._position = 0
        self._sequence = itertools.count()

    def inject(self, record: Record) -> list[Record]:
        """Return the records to send instead of `record`."""
        self._position += 1
        # Fixtures and results are rare, and their faults have the widest effect.
        rate = self._rate * (10 if isinstance(record, Fixture | Result) else 1)
        output = self._apply_fault(record) if self._rng.random() < rate else [record]
        while self._pending and self._pending[0][0] <= self._position:
            output.append(heapq.heappop(self._pending)[2])
        return output

    def flush(self) -> list[Record]:
        """Return and clear the pending records."""
        pending = sorted(self._pending)
        self._pending = []
        return [record for _, _, record in pending]

    def _apply_fault(self, record: Record) -> list[Record]:
        fault = self._rng.choice(["late", "doubled", "wrong", "wrong", "withdrawn", "invented"])
        if fault == "invented" and isinstance(record, Action) and not record.deleted:
            shot = self._make_spurious_shot(record)
            self._enqueue_delayed(replace(shot, revision=shot.revision + 1, deleted=True))
            return [record, shot]
        if fault in ("wrong", "withdrawn") and record.revision == 0:
            self._enqueue_delayed(replace(record, revision=1))
            return [
                self._make_corrupted_copy(record)
                if fault == "wrong"
                else replace(record, deleted=True)
            ]
        self._enqueue_delayed(record)
        return [record] if fault == "doubled" else []

    def _enqueue_delayed(self, record: Record) -> None:
        due = self._position + self._rng.randint(1, _MAX_DELAY_RECORDS)
        heapq.heappush(self._pending, (due, next(self._sequence), record))

    def _make_spurious_shot(self, action: Action) -> Action:
        """Return a spurious shot.

        One in ten is a goal, so its deletion resembles a VAR decision.
        """
        result = "success" if self._rng.random() < 0.1 else "fail"
        action_id = f"chaos-{self._position}"
        return replace(action, id=action_id, type="shot", result=result, x=PITCH_LENGTH - 9, y=34.0)

    def _make_corrupted_copy(self, record: Record) -> Record:
        match record:
            case Action():
                seconds = max(record.seconds - self._rng.uniform(0, 20), 0)
                return replace(record, side=OTHER_SIDE[record.side], seconds=seconds)
            case Result():
                return replace(record, home_goals=record.away_goals, away_goals=record.home_goals)
            case Fixture() | Odds():
                return replace(record, home=record.away, away=record.home)
        return record


def inject_faults(records: Iterable[Record], seed: int) -> Iterator[Record]:
    """Yield `records` with faults and their corrections, deterministically for `seed`."""
    injector = FeedFaultInjector(seed)
    for record in records:
        yield from injector.inject(record)
    yield from injector.flush()
