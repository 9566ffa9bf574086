import pytest

from pitchwire.analytics.valuation import ValuedActions, to_phase_columns
from pitchwire.processors.model import load_model
from pitchwire.processors.tactics.momentum import build_timeline
from pitchwire.state.ledger import load_match
from tests.support.action_factories import make_action_fields, make_match_records, make_wing_attack

THREAT = load_model().threat
PASSES = [
    make_action_fields(20, 10, 34, 20, 34),
    make_action_fields(22, 20, 34, 30, 34),
    make_action_fields(24, 30, 34, 40, 34),
]


def compute_phase_columns(actions, **options):
    return to_phase_columns(
        ValuedActions(load_match(make_match_records(actions, **options)), THREAT).phases
    )


def test_phase_metrics_use_only_positions_in_possession():
    sideways = [
        make_action_fields(5, 10, 10, 40, 10, "throw_in"),
        make_action_fields(8, 40, 10, 40, 40),
    ]
    phase = compute_phase_columns(
        [*sideways, make_action_fields(12, 40, 40, 100, 34, result="fail")]
    )
    assert phase["start_kind"] == ["throw_in"]
    assert (phase["duration"], phase["progress"], phase["directness"]) == ([7], [30], [0.5])
    assert phase["threat"] == [round(max(THREAT.xt[6][1], THREAT.xt[6][7]), 4)]


@pytest.mark.parametrize(
    ("next_actions", "outcome"),
    [
        ([], "stoppage"),
        ([make_action_fields(26, 40, 34, 50, 34, result="fail")], "lost"),
        ([make_action_fields(26, 40, 34, 50, 34, result="offside")], "offside"),
        ([make_action_fields(26, 65, 34, type="interception", side="away")], "lost"),
        ([make_action_fields(34, 65, 34, type="throw_in", side="away")], "stoppage"),
        ([make_action_fields(26, 65, 34, type="foul", result="fail", side="away")], "foul_won"),
        ([make_action_fields(26, 40, 34, type="foul", result="fail")], "lost"),
        (
            [
                make_action_fields(26, 90, 34, type="shot", result="fail"),
                make_action_fields(28, 90, 30, 80, 30),
            ],
            "shot",
        ),
        ([make_action_fields(26, 90, 34, type="shot")], "goal"),
        ([make_action_fields(26, 3, 34, type="bad_touch", result="owngoal", side="away")], "goal"),
    ],
)
def test_phase_outcome_depends_on_following_actions(next_actions, outcome):
    assert compute_phase_columns(PASSES + next_actions)["outcome"][0] == outcome


def test_centre_spot_pass_is_kick_off_only_at_restart():
    def make_centre_spot_passes(start, side):
        return [
            make_action_fields(start + n, 52.5 - n, 34, 51.5 - n, 34, side=side) for n in range(3)
        ]

    goal = make_wing_attack(50, result="success")
    actions = [
        *make_centre_spot_passes(0, "home"),
        *make_centre_spot_passes(5, "away"),
        *goal,
        *make_centre_spot_passes(99, "away"),
    ]
    assert compute_phase_columns(actions)["start_kind"] == [
        "kick_off",
        "open_play",
        "open_play",
        "kick_off",
    ]


@pytest.mark.parametrize(("start", "expected_count"), [(46, 1), (46.5, 0)])
def test_phase_is_listed_once_it_cannot_be_extended(start, expected_count):
    passes = [make_action_fields(start + 2 * n, 20, 34, 30, 34) for n in range(3)]
    assert len(compute_phase_columns(passes, until=60)["number"]) == expected_count


def test_shot_phase_is_listed_immediately_and_includes_rebound():
    assert compute_phase_columns(make_wing_attack(10), until=14)["outcome"] == ["shot"]
    for deflection, result in (
        ("keeper_save", "success"),
        ("interception", "fail"),
        ("clearance", "success"),
    ):
        block = make_action_fields(15, 3, 34, type=deflection, result=result, side="away")
        phases = compute_phase_columns(
            [*make_wing_attack(10), block, make_action_fields(17, 99, 30, type="shot")], until=17
        )
        assert (phases["outcome"], phases["actions"], phases["shots"]) == (["goal"], [4], [2])


def test_set_piece_starts_phase_of_any_length():
    corner = make_action_fields(28, 105, 0, 99, 34, "corner_crossed", "fail")
    phases = compute_phase_columns(
        [*PASSES, corner, make_action_fields(90, 94, 34, type="shot_penalty")]
    )
    assert phases["start_kind"] == ["open_play", "corner", "penalty"]
    assert phases["outcome"] == ["stoppage", "lost", "goal"]


def test_own_goal_phase_belongs_to_credited_side():
    phases = compute_phase_columns(
        [*PASSES, make_action_fields(26, 10, 34, 0, 34, result="owngoal")]
    )
    assert (phases["side"], phases["outcome"]) == (["home", "away"], ["lost", "goal"])


def test_goal_phase_uses_minute_of_goal():
    assert compute_phase_columns(make_wing_attack(58, result="success"))["minute"] == ["2"]


def test_provider_xg_takes_precedence_over_model():
    actions = [
        *make_wing_attack(0),
        make_action_fields(30, 97, 34, type="shot", result="fail", xg=0.77),
    ]
    valued_actions = ValuedActions(load_match(make_match_records(actions)), THREAT)
    assert to_phase_columns(valued_actions.phases)["xg"][1] == 0.77
    assert valued_actions.xg_source == "mixed"


def test_phase_metrics_are_null_without_coordinates():
    phase = compute_phase_columns([make_action_fields(second, None, None) for second in range(3)])
    assert (phase["progress"], phase["directness"], phase["threat"]) == ([None], [None], [0])


def test_phase_path_includes_last_move_end_but_not_shot_end():
    goal_kick = [
        make_action_fields(0, None, None, 10, 34, "goalkick"),
        make_action_fields(2, 10, 34),
        make_action_fields(4, 20, 30, 30, 30),
    ]
    shot = [*make_wing_attack(30)[:2], make_action_fields(34, 97, 34, 105, 34, "shot")]
    valued_actions = ValuedActions(load_match(make_match_records(goal_kick + shot)), THREAT)
    paths = valued_actions.extract_paths(valued_actions.phases)
    assert paths.get_path(0).tolist() == [[5.5, 34], [10, 34], [20, 30], [30, 30]]
    assert paths.get_path(1).tolist() == [[60, 60], [90, 60], [97, 34]]


def test_momentum_follows_threat_and_decays():
    actions = [
        *make_wing_attack(10),
        *make_wing_attack(190, side="away"),
        *make_wing_attack(210, side="away"),
    ]
    match = load_match(make_match_records(actions, until=240))
    points = build_timeline(match, ValuedActions(match, THREAT))
    first, _, third, fourth = (point for point in points if not point.after_shot)
    assert first.momentum == pytest.approx(1 - 0.5**0.5, abs=1e-3)
    assert third.momentum == pytest.approx(first.momentum / 2, abs=1e-3)
    assert fourth.momentum < 0
    assert (first.possession, first.field_tilt) == (1, 1)
    assert (fourth.possession, fourth.field_tilt) == (0.333, 0.333)
    assert fourth.xg[1] == pytest.approx(2 * first.xg[0], abs=2e-3)
