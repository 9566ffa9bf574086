from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.samples import (
    KICKOFF,
    MATCH_KEY_FIELDS,
    make_action,
    make_clock,
    make_fixture,
    make_goal,
    make_odds,
    make_result,
)
from pitchwire.football.match import Change, RebuildRequiredError
from pitchwire.records import Period
from pitchwire.state.ledger import load_match


def build_match(*records):
    return load_match([make_fixture(), *records])


def test_score_credits_correct_side_and_separates_shootout():
    match = build_match(
        make_goal(10),
        make_goal(20, result="fail"),
        make_action(30, type="bad_touch", result="owngoal"),
        make_goal(40, type="shot_penalty", side="away"),
        make_goal(5, period=5, type="shot_penalty"),
    )
    assert (match.goals, match.score.shootout) == ([1, 2], [1, 0])


def test_phase_ends_on_turnover_pause_or_period_change():
    match = build_match(
        *(
            make_action(0),
            make_action(5),
            make_action(6, side="away", type="tackle", result="fail"),
            make_action(14.9),
        ),
        *(make_action(25), make_action(26, side="away"), make_action(27, type="foul")),
        make_action(28, period=2, side="away"),
    )
    assert match.phases.numbers == [0, 0, -1, 0, 1, 2, -1, 3]
    assert match.phases.listed.count(1) == 1


def test_ticks_follow_actual_period_length():
    match = build_match(make_action(2790), make_clock(2850, ended=True), make_action(70, period=2))
    assert [tick.minute for tick in match.ticks[-4:]] == ["45+1", "45+2", "45+3", "46"]
    assert match.ticks[-1].elapsed == 48.5
    assert (len(match.columns), len(match.actions)) == (1, 2)


def test_periods_listed_in_advance_do_not_advance_clock():
    starts = {1: KICKOFF, 2: KICKOFF + timedelta(hours=1)}
    match = build_match(
        *(
            Period(**MATCH_KEY_FIELDS, period=period, start=start)
            for period, start in starts.items()
        ),
        make_action(9),
    )
    assert (match.clock.period, match.clock.seconds) == (1, 9)
    match.extend([make_clock(2700, ended=True)])
    assert match.clock.period == 2


def test_as_of_match_excludes_later_records():
    quotes = [make_odds(), make_odds(9, stage="inplay"), make_odds(11, stage="inplay")]
    match = build_match(
        *quotes, make_action(30), make_goal(601), make_action(5, period=2), make_result(1, 0)
    )
    earlier_match = match.as_of(1, 600)
    assert earlier_match.goals == [0, 0]
    assert earlier_match.status == "live"
    assert list(earlier_match.quotes) == quotes[:2]
    assert (earlier_match.clock.period, earlier_match.clock.seconds) == (1, 600)
    assert match.as_of(6, 0).status == "finished"


def test_extend_returns_change_flags_of_its_records():
    match = build_match(make_action(61))
    assert match.extend([make_action(62)]) == Change.PLAY
    assert match.extend([make_goal(120)]) == Change.PLAY | Change.INCIDENT | Change.TICK


def test_extend_with_earlier_action_requires_rebuild():
    match = build_match(make_action(61))
    match.extend([make_action(62)])
    match.extend([make_goal(120)])
    with pytest.raises(RebuildRequiredError):
        match.extend([make_action(100)])


period_strategy = st.integers(1, 5)
seconds_strategy = st.integers(0, 200)
record_strategy = st.one_of(
    st.builds(make_action, seconds_strategy, period=period_strategy, id=st.uuids().map(str)),
    st.builds(make_clock, seconds_strategy, period=period_strategy, ended=st.booleans()),
    st.just(make_result(0, 0)),
)


@given(st.lists(record_strategy, unique_by=lambda record: record.identity, max_size=25))
def test_incremental_match_equals_rebuild(records):
    match = build_match()
    for count, record in enumerate(records, 1):
        rebuilt_match = build_match(*records[:count])
        try:
            match.extend([record])
        except RebuildRequiredError:
            match = rebuilt_match
        assert (match.ticks, match.status) == (rebuilt_match.ticks, rebuilt_match.status)
        assert match.columns.seconds.tolist() == rebuilt_match.columns.seconds.tolist()
