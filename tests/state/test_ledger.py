from datetime import timedelta, timezone

from hypothesis import given
from hypothesis import strategies as st

from harness.samples import (
    KICKOFF,
    make_action,
    make_deletion,
    make_fixture,
    make_goal,
    make_odds,
    make_result,
)
from pitchwire.producers.entity_resolution.listing_revisions import select_latest_revisions
from pitchwire.state import ledger
from pitchwire.state.ledger import Ledger

action_strategy = st.builds(
    make_action,
    st.integers(0, 3),
    id=st.sampled_from("abc"),
    revision=st.integers(0, 2),
    deleted=st.booleans(),
    by_hand=st.booleans(),
    lifted=st.sampled_from([False, False, True]),
)


def compute_effective_records(records):
    match_ledger = Ledger()
    match_ledger.add_records(records)
    return set(match_ledger.list_effective_records())


@given(st.lists(action_strategy), st.randoms())
def test_ledger_is_independent_of_order_and_duplicates(records, rng):
    assert compute_effective_records(
        rng.sample(records * 2, 2 * len(records))
    ) == compute_effective_records(records)


def test_ledger_keeps_highest_revision_including_deletion():
    original = make_action(1)
    revised = make_action(2, id="a1", revision=2)
    assert compute_effective_records([make_deletion(original), original]) == set()
    assert compute_effective_records([revised, make_deletion(original), original]) == {revised}


def test_ledger_breaks_timezone_tie_deterministically():
    variants = [
        make_fixture(),
        make_fixture(kickoff=KICKOFF.astimezone(timezone(timedelta(hours=2)))),
    ]
    (forward_winner,) = compute_effective_records(variants)
    (reverse_winner,) = compute_effective_records(variants[::-1])
    assert forward_winner.kickoff.isoformat() == reverse_winner.kickoff.isoformat()


@given(st.lists(action_strategy))
def test_ledger_rebuilds_from_stored_records(records):
    match_ledger = Ledger()
    accepted_records = match_ledger.add_records(records).accepted
    assert (
        compute_effective_records(match_ledger.list_stored_records())
        == compute_effective_records(accepted_records)
        == compute_effective_records(records)
    )


@given(st.lists(action_strategy))
def test_ledger_and_reader_select_same_revisions(records):
    match_ledger = Ledger()
    match_ledger.add_records(records)
    assert set(select_latest_revisions(records)) == set(match_ledger.list_winners())


def test_manual_override_supersedes_any_revision_until_revoked():
    override = make_goal(5, by_hand=True, deleted=True)
    later_revision = make_goal(5, revision=10**12, player="Kane")
    assert compute_effective_records([make_goal(5), override, later_revision]) == set()
    assert compute_effective_records(
        [make_goal(5), override, later_revision, make_goal(5, lifted=True, revision=1)]
    ) == {later_revision}


def test_older_revision_is_reported_superseded_unless_identical():
    match_ledger = Ledger()
    match_ledger.add_records([make_goal(5, revision=7)])
    change = match_ledger.add_records([make_goal(5), make_deletion(make_goal(5))])
    ((record, reason),) = change.superseded
    assert (change.accepted, record.deleted) == ([], True)
    assert reason == 'revision 7 supersedes it; send it with a "revision" above 7'


def test_full_ledger_accepts_revisions_results_and_freed_slots(monkeypatch):
    monkeypatch.setattr(ledger, "MAX_RECORDS", 2)
    change = Ledger().add_records(
        [
            *map(make_action, (1, 2, 3)),
            make_deletion(make_action(1)),
            make_goal(4),
            make_result(1, 0),
        ]
    )
    assert (len(change.accepted), change.is_revised) == (5, True)
    assert change.rejected == [
        (make_action(3), "a match is limited to 2 records, apart from its quotes")
    ]


def test_quotes_have_separate_record_limit(monkeypatch):
    monkeypatch.setattr(ledger, "MAX_RECORDS", 2)
    monkeypatch.setattr(ledger, "MAX_QUOTES", 3)
    change = Ledger().add_records([*map(make_odds, range(4)), make_fixture(), make_goal(5)])
    assert change.rejected == [(make_odds(3), "a match is limited to 3 quotes")]
