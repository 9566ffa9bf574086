"""The processor contract, as checks that raise AssertionError.

A plug-in's test can be the one line `check_processor(MyProcessor)`. The other checks take any
ProcessorRegistry and any records.
"""

import json
import random
from collections.abc import Iterable, Iterator, Sequence
from math import isclose
from typing import Any, Self

import msgspec

from pitchwire.channels import derive_template
from pitchwire.engine import Engine, ProcessorRegistry
from pitchwire.engine.error_view import Faults
from pitchwire.engine.match_view_updater import TIMELINES_TASK
from pitchwire.processors.base import Processor
from pitchwire.producers.replay.arrival_times import schedule_records
from pitchwire.producers.replay.chaos import inject_faults
from pitchwire.producers.simulator import simulate_league
from pitchwire.records import Competition, MatchRecord, Record
from pitchwire.state.batch import ViewUpdate, WriteBatch
from pitchwire.state.sqlite import SqliteStore
from pitchwire.wire import Rejection

Views = dict[str, Any]
"""Decoded views by channel, as a subscriber receives them."""


class MemoryRunner:
    """An engine over a store in memory. Unless `lenient`, a contained error fails the test."""

    def __init__(self, suite: ProcessorRegistry, *, lenient: bool = False) -> None:
        self.suite = suite
        self.store = SqliteStore()
        self._lenient = lenient
        self.updates: list[ViewUpdate] = []
        self.rejected: list[Rejection] = []
        self.restart()

    def restart(self) -> None:
        """Replace the engine with one restored from the store, as after a crash."""
        pending_progress = self.store.load_pending_progress(self.suite.fingerprint)
        self.engine = Engine(
            self.suite, self.store, pending_progress, self.store.read_history_cursors()
        )

    def apply(self, records: Iterable[Record]) -> Self:
        """Apply and commit `records`, compute their timelines, and return this runner."""
        self._commit(self.engine.apply(records))
        for task in self.engine.tasks.list_tasks(TIMELINES_TASK):
            self._commit(self.engine.run_next_task(task))
        return self

    def final(self) -> Views:
        """Run all background tasks, and return every view."""
        self.engine.poll_history_sources()
        while not self.engine.is_up_to_date:
            self.settle_once()
        return self.current()

    def settle_once(self) -> Self:
        """Run one background task, and return this runner."""
        self._commit(self.engine.run_next_task())
        return self

    def current(self) -> Views:
        """Return every stored view, without running background tasks."""
        stored = (
            self.store.read_competition_views(name).items()
            for name in self.store.list_competitions()
        )
        return {channel: json.loads(view) for views in stored for channel, view in views}

    def _commit(self, write_batch: WriteBatch) -> None:
        self.store.write(write_batch)
        self.updates += write_batch.updates
        self.rejected += write_batch.rejected
        for _, channel, view, _ in write_batch.updates:
            assert self._lenient or not view or derive_template(channel) != Faults.channel, view


def final_views(suite: ProcessorRegistry, records: Iterable[Record]) -> Views:
    """Return the views that the processors of `suite` compute from `records`."""
    return MemoryRunner(suite).apply(records).final()


def check_processor(processor: type[Processor], seed: int = 0) -> None:
    """Run every check on `processor`, with four matches of a team simulated from `seed`.

    The last match is then repeated as a cup tie, to test history.
    """
    suite = ProcessorRegistry([processor])
    _, listings = simulate_league(seed)
    team = listings[0].fixture.home
    played = [
        listing for listing in listings if team in (listing.fixture.home, listing.fixture.away)
    ][:4]
    *earlier, live = (
        [record for _, record in schedule_records(listing.fixture, listing.records())]
        for listing in played
    )
    history = [record for match in earlier for record in match]
    check_views_fit_their_types(suite, history + live)
    check_live_equals_batch(suite, history, live)
    check_no_look_ahead(suite, history, live, 0.6)
    for attempt in range(4):
        check_faults_end_clean(suite, history + live, seed + attempt)
    cup = Competition(competition="cup", cup=True, follows=(live[0].competition,))
    tie = [msgspec.structs.replace(record, competition=cup.competition) for record in live]
    check_faults_end_clean(suite, [cup, *tie, *history], seed)


def check_views_fit_their_types(suite: ProcessorRegistry, records: Sequence[Record]) -> None:
    """Assert that `records` produce a view, and that each view has its declared type."""
    views = final_views(suite, records)
    assert views, "`records` produced no view"
    for channel, view in views.items():
        try:
            msgspec.json.decode(json.dumps(view), type=suite.views[derive_template(channel)])
        except msgspec.ValidationError as error:
            raise AssertionError(f"{channel}: {error}") from None


def check_faults_end_clean(suite: ProcessorRegistry, records: Sequence[Record], seed: int) -> None:
    """Assert that shuffling, duplicates, edits, deletions, batching and restarts change no view."""
    rng = random.Random(seed)
    scrambled = list(inject_faults(records, seed))
    if rng.random() < 0.4:
        rng.shuffle(scrambled)
    runner = MemoryRunner(suite)
    start = 0
    while start < len(scrambled):
        batch_size = rng.choice([1, 1, 7, 60, max(len(scrambled) // 12, 1)])
        runner.apply(scrambled[start : start + batch_size])
        start += batch_size
        if rng.random() < 0.03:
            runner.restart()
        elif rng.random() < 0.1:
            runner.final()
    assert_same(runner.final(), final_views(suite, records))


def check_live_equals_batch(
    suite: ProcessorRegistry, history: Sequence[Record], live: Sequence[Record], every: int = 211
) -> None:
    """Assert that applying `live` record by record equals one batch, after each `every` records."""
    runner = MemoryRunner(suite).apply(history)
    for count, record in enumerate(live, 1):
        runner.apply([record])
        if count % every == 0 or count == len(live):
            assert_same(runner.final(), final_views(suite, [*history, *live[:count]]))


def check_no_look_ahead(
    suite: ProcessorRegistry, history: Sequence[Record], live: Sequence[MatchRecord], share: float
) -> int:
    """Assert that truncating `live` to `share` of its records only shortens its timelines.

    No earlier match may change. Return the number of points compared in lists named `timeline`.
    """
    full_views = final_views(suite, [*live, *history])
    truncated_views = final_views(suite, [*history, *live[: int(len(live) * share)]])
    point_count = 0
    for channel, view in truncated_views.items():
        if channel.startswith(f"match/{live[0].competition}/{live[0].match}/"):
            for truncated, full in _iter_timeline_pairs(view, full_views.get(channel, {})):
                assert_same(truncated, full[: len(truncated)], channel)
                point_count += len(truncated)
        elif channel.startswith("match/"):
            assert_same(full_views[channel], view, channel)
    return point_count


def assert_same(actual: Any, expected: Any, where: str = "views") -> None:
    """Assert that `actual` equals `expected`, numbers within 1e-9. `where` prefixes the error."""
    if actual == expected:
        return
    if isinstance(expected, dict) and isinstance(actual, dict):
        assert actual.keys() == expected.keys(), f"{where}: {actual.keys() ^ expected.keys()}"
        for key, value in expected.items():
            assert_same(actual[key], value, f"{where}[{key!r}]")
    elif isinstance(expected, list) and isinstance(actual, list):
        assert len(actual) == len(expected), f"{where}: {len(actual)} items, not {len(expected)}"
        for index, (actual_item, expected_item) in enumerate(zip(actual, expected, strict=True)):
            assert_same(actual_item, expected_item, f"{where}[{index}]")
    else:
        is_numeric = isinstance(expected, float) and isinstance(actual, int | float)
        is_close = is_numeric and isclose(actual, expected, rel_tol=1e-9, abs_tol=1e-9)
        assert is_close, f"{where}: {actual!r}, not {expected!r}"


def _iter_timeline_pairs(truncated: Views, full: Views) -> Iterator[tuple[list[Any], list[Any]]]:
    for key, value in truncated.items():
        if key == "timeline":
            yield value, full.get(key, [])
        elif isinstance(value, dict) and isinstance(full.get(key), dict):
            yield from _iter_timeline_pairs(value, full[key])
