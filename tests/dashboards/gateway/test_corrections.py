import pytest
from msgspec.structs import replace

from harness.samples import (
    make_action,
    make_card,
    make_deletion,
    make_fixture,
    make_goal,
    make_reported_goal,
    make_result,
    make_running_score,
)
from pitchwire.dashboards.gateway.corrections import CorrectionReader, MatchTime
from pitchwire.engine import Engine, ProcessorRegistry
from pitchwire.state.sqlite import SqliteStore

GOAL = make_reported_goal(600, player="Adams")
MANUAL_GOAL = make_reported_goal(600, id="manual", by_hand=True, revision=1)


def revise_record(record, **fields):
    return replace(record, revision=record.revision + 1, **fields)


def read_corrections(batches):
    """Store each batch, and check that a reader with checkpoints agrees with a new one."""
    store = SqliteStore()
    engine = Engine(ProcessorRegistry(), store)
    reader = CorrectionReader(store)
    for batch in [make_fixture(), *batches]:
        store.write(engine.apply(batch if isinstance(batch, list) else [batch]))
        corrections = reader.read_corrections("league", "m1")
        assert corrections == CorrectionReader(store).read_corrections("league", "m1")
    store.close()
    return corrections


@pytest.mark.parametrize(
    "batches",
    [
        [make_goal(600), revise_record(make_goal(600), player="Adams")],
        [
            make_reported_goal(600),
            revise_record(make_reported_goal(600), player="Baker", own_goal=True),
        ],
        [MANUAL_GOAL, revise_record(MANUAL_GOAL, player="Adams")],
        [
            make_reported_goal(None),
            revise_record(make_reported_goal(None), period=1, seconds=600.0),
        ],
        [GOAL, revise_record(GOAL, player="Ann Adams", seconds=610.0)],
        [make_running_score(11, 1, 0), GOAL],
        [MANUAL_GOAL, make_goal(780, player="Adams")],
        [make_goal(600), [make_deletion(make_goal(600)), make_goal(605)]],
        [[make_action(590), make_goal(600, player="Adams"), GOAL], make_deletion(GOAL)],
        [make_card(60, colour="yellow"), make_deletion(make_card(60, colour="yellow"))],
        [GOAL, [make_deletion(make_fixture()), make_deletion(GOAL)]],
    ],
)
def test_read_corrections_omits_added_details_and_goals_that_still_count(batches):
    assert read_corrections(batches) == []


@pytest.mark.parametrize(
    ("batches", "expected"),
    [
        ([make_goal(5), make_deletion(make_goal(5))], ("goal", True, None, "1")),
        (
            [[GOAL, make_running_score(11, 1, 0)], make_deletion(GOAL)],
            ("goal", True, "Adams", "11"),
        ),
        ([[make_goal(5), make_deletion(make_goal(5))]], ("goal", True, None, "1")),
        ([make_goal(5), revise_record(make_goal(5), result="fail")], ("goal", True, None, "1")),
        ([make_running_score(11, 1, 0), make_running_score(13, 0, 0)], ("goal", True, None, None)),
        ([GOAL, revise_record(GOAL, side="away")], ("goal", True, "Adams", "11")),
        ([GOAL, revise_record(GOAL, player="Baker")], ("goal", False, "Adams", "11")),
        ([GOAL, revise_record(GOAL, seconds=900.0)], ("goal", False, "Adams", "11")),
        (
            [make_card(60), revise_record(make_card(60), colour="yellow")],
            ("red_card", True, None, "2"),
        ),
        (
            [
                [make_card(seconds, colour="yellow", player="Cole") for seconds in (60, 900)],
                make_deletion(make_card(900, colour="yellow")),
            ],
            ("red_card", True, "Cole", "16"),
        ),
    ],
)
def test_read_corrections_reports_previous_incident(batches, expected):
    (correction,) = read_corrections(batches)
    assert (correction.kind, correction.withdrawn, correction.player, correction.minute) == expected


def test_read_corrections_reports_previous_results():
    revised = make_result(2, 0, revision=1)
    corrections = read_corrections([make_result(1, 0), revised, make_deletion(revised)])
    assert [(correction.score, correction.withdrawn) for correction in corrections] == [
        ([1, 0], False),
        ([2, 0], True),
    ]


@pytest.mark.parametrize(
    ("batches", "expected"),
    [
        ([GOAL, make_deletion(GOAL), replace(GOAL, revision=2)], True),
        ([make_goal(600), make_deletion(make_goal(600)), make_goal(605)], True),
        ([GOAL, make_deletion(GOAL), make_reported_goal(630, player="Baker")], False),
        (
            [
                make_running_score(11, 1, 0),
                make_running_score(13, 0, 0),
                make_running_score(30, 1, 0),
            ],
            False,
        ),
    ],
)
def test_read_corrections_marks_only_same_goal_as_restored(batches, expected):
    (correction,) = read_corrections(batches)
    assert (correction.withdrawn, correction.restored) == (True, expected)


@pytest.mark.parametrize(
    ("later_records", "expected"),
    [([], MatchTime(1, 600)), ([make_action(720)], MatchTime(1, 720)), ([make_result(0, 0)], None)],
)
def test_read_corrections_gives_match_time_of_correction(later_records, expected):
    (correction,) = read_corrections(
        [make_action(5), make_goal(600), *later_records, make_deletion(make_goal(600))]
    )
    assert correction.match_time == expected


def test_read_corrections_discards_checkpoint_of_replaced_records():
    stores = [SqliteStore(), SqliteStore()]
    for store, last_record in zip(stores, (make_deletion(GOAL), make_card(700)), strict=True):
        engine = Engine(ProcessorRegistry(), store)
        for batch in [make_fixture(), GOAL], [last_record]:
            store.write(engine.apply(batch))
    reader = CorrectionReader(stores[0])
    assert len(reader.read_corrections("league", "m1")) == 1
    stores[0].read_chunks = stores[1].read_chunks
    assert reader.read_corrections("league", "m1") == []
