"""Quotes that arrive late or have future timestamps."""

from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pitchwire.football.match import Change
from pitchwire.football.quotes import BookmakerQuotes
from pitchwire.processors.odds.processor import OddsEntropy
from pitchwire.processors.settings import Settings
from pitchwire.state.ledger import load_match
from pitchwire.testing import MemoryRunner
from tests.support.match_scenario import ODDS_REGISTRY, MatchScenario

MATCH = MatchScenario()
TEN_BOOKMAKER_QUOTES = [
    MATCH.make_quote(minute, bookmaker=name) for minute in (9, 10) for name in "ABCDEFGHIJ"
]


def compute_bookmakers(*records):
    return {
        book["bookmaker"]: book
        for book in MATCH.compute_views(*records)["odds"]["market"]["bookmakers"]
    }


def compute_open_bookmakers(*records):
    return "".join(
        name for name, book in compute_bookmakers(*records).items() if book["state"] == "open"
    )


@pytest.mark.parametrize("minutes_ahead", [2.9, 4, 15, 60, 10**6])
@pytest.mark.parametrize("clock_records", [[], [MATCH.make_clock(1, 10)]])
def test_single_future_quote_makes_no_bookmaker_stale(minutes_ahead, clock_records):
    assert (
        compute_open_bookmakers(
            *TEN_BOOKMAKER_QUOTES, *clock_records, MATCH.make_quote(10 + minutes_ahead)
        )
        == "ABCDEFGHIJ"
    )


@pytest.mark.parametrize(
    "future_record", [MATCH.make_quote(70, (9, 9, 1.2)), MATCH.make_suspension(70)]
)
@pytest.mark.parametrize(
    "current_records",
    [
        TEN_BOOKMAKER_QUOTES,
        TEN_BOOKMAKER_QUOTES[10:12],
        [MATCH.make_quote(10), MATCH.make_clock(1, 10)],
    ],
)
def test_record_an_hour_ahead_is_deferred(future_record, current_records):
    assert MATCH.compute_views(*current_records, future_record) == MATCH.compute_views(
        *current_records
    )


def test_misdated_quote_counts_once_other_bookmakers_reach_it():
    later = (
        MATCH.make_quote(70, (9, 9, 1.2)),
        *(MATCH.make_quote(minute, bookmaker="B") for minute in range(11, 70)),
    )
    assert compute_open_bookmakers(*TEN_BOOKMAKER_QUOTES, *later) == "AB"
    assert compute_bookmakers(*TEN_BOOKMAKER_QUOTES, *later)["A"]["prices"] == [9, 9, 1.2]


@pytest.mark.parametrize("misdated_names", ["Z", "YZ", "STUVWXYZ", "AB"])
@pytest.mark.parametrize("minute", [10, 50, 80])
@pytest.mark.parametrize("has_clock", [False, True])
def test_bookmakers_dated_ahead_do_not_affect_consensus(misdated_names, minute, has_clock):
    correct = [
        MATCH.make_quote(at, bookmaker=name) for at in range(1, minute + 1) for name in "ABCDE"
    ]
    correct += [MATCH.make_period(2, 60)] if has_clock else []
    correct += [MATCH.make_clock(1 + minute // 60, minute % 60)] if has_clock else []
    times = range(minute if "A" in misdated_names else 1, minute + 1)
    misdated = [
        MATCH.make_quote(at + 60, (30, 15, 1.05), name) for at in times for name in misdated_names
    ]
    views = MATCH.compute_views(*correct, *misdated)
    assert compute_open_bookmakers(*correct, *misdated) == "ABCDE"
    assert views["odds"]["market"]["probabilities"] == pytest.approx([0.5, 0.25, 0.25])
    if has_clock:
        assert views["odds-timeline"] == MATCH.compute_views(*correct)["odds-timeline"]


def test_bookmaker_in_wrong_time_zone_is_listed_as_ahead():
    bookmakers = compute_bookmakers(*TEN_BOOKMAKER_QUOTES, MATCH.make_quote(70, (3, 3, 3), "Z"))
    assert bookmakers["Z"]["state"] == "ahead"


def test_bookmakers_that_resume_after_outage_are_current():
    resumed = [
        MATCH.make_quote(minute, bookmaker=name) for minute in range(70, 75) for name in "ABCDEFGHI"
    ]
    assert (
        compute_open_bookmakers(*TEN_BOOKMAKER_QUOTES, MATCH.make_clock(1, 10), *resumed)
        == "ABCDEFGHI"
    )


def test_single_active_bookmaker_makes_others_stale():
    assert (
        compute_open_bookmakers(
            *TEN_BOOKMAKER_QUOTES, *(MATCH.make_quote(minute) for minute in range(11, 16))
        )
        == "A"
    )


def test_late_quote_invalidates_only_quote_consumers():
    match = load_match([MATCH.fixture, *TEN_BOOKMAKER_QUOTES, MATCH.make_clock(1, 10)])
    cached_state = match.memo("another processor's", list)
    assert (
        match.extend([MATCH.make_quote(2), MATCH.make_quote(-5), MATCH.make_suspension(3)])
        == Change.QUOTE
    )
    assert match.memo("another processor's", list) is cached_state


@pytest.mark.parametrize("minutes", [41.01, 20.0001, 0.0001, 500])
def test_lookups_per_quote_do_not_grow_with_quote_count(monkeypatch, minutes):
    original_method = BookmakerQuotes.find_latest_quote
    counts = []

    def count_call(*arguments):
        counts[-1] += 1
        return original_method(*arguments)

    for quote_count in 200, 4000:
        quotes = [
            MATCH.make_quote(41 * n / quote_count, bookmaker="AB"[n % 2])
            for n in range(quote_count + 1)
        ]
        runner = MemoryRunner(ODDS_REGISTRY).apply(
            [MATCH.fixture, MATCH.make_suspension(5.001), *quotes]
        )
        counts.append(0)
        with monkeypatch.context() as patch:
            patch.setattr(BookmakerQuotes, "find_latest_quote", count_call)
            runner.apply([MATCH.make_quote(minutes, (3, 3, 3))])
    assert 0 < counts[1] <= counts[0] < 20


def _make_market_record(minutes, bookmaker, home):
    return (
        MATCH.make_quote(minutes, (home, 4, 4), bookmaker)
        if home
        else MATCH.make_suspension(minutes, bookmaker)
    )


MINUTES = st.sampled_from([-2, -1, 0, 0.2, 0.4, 1, 2, 3, 4, 4.2, 7, 8, 9, 70, 71])
RECORDS = st.lists(
    st.builds(
        _make_market_record, MINUTES, st.sampled_from("ABC"), st.sampled_from([0, 0, 1.8, 2.2])
    ),
    unique_by=lambda record: record.identity,
    min_size=8,
    max_size=30,
)


@settings(max_examples=80)
@given(RECORDS, st.booleans(), st.sampled_from([1, 1, 3]))
def test_odds_views_equal_rebuild_for_any_order_and_batching(records, has_clock, batch_size):
    processor = OddsEntropy(Settings())
    initial_records = [
        MATCH.fixture,
        *([MATCH.make_goal(1, 3.5), MATCH.make_clock(1, 8)] if has_clock else []),
    ]
    match = load_match(initial_records)
    batches = [records[start : start + batch_size] for start in range(0, len(records), batch_size)]
    for batch, applied_records in zip(batches, accumulate(batches), strict=True):
        match.extend(batch)
        rebuilt = load_match([*initial_records, *sorted(applied_records, key=repr)])
        assert list(processor.match_views(match)) == list(processor.match_views(rebuilt))
    assert [quote.at for quote in match.quotes] == sorted(record.at for record in records)
