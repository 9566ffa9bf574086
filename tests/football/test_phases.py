"""Online phases against a plain batch segmentation, which shares no code with them."""

import random

import numpy as np
import pytest

from pitchwire.football.phases import Phases
from pitchwire.studies.matches import iter_matches

SET_PIECES = ("throw", "goalkick", "freekick", "corner", "shot_penalty", "shot_freekick")


def segment_in_batch(actions):
    possession_actions = {}
    for index, action in enumerate(actions):
        previous = next(reversed(possession_actions.values()), action)
        is_block = (
            previous.type.startswith("shot")
            and previous.side != action.side
            and not previous.scorer
        )
        is_non_possession = (
            action.type in ("foul", "non_action", "keeper_save", "keeper_punch")
            or (
                action.type in ("tackle", "interception", "keeper_claim")
                and action.result == "fail"
            )
            or (action.type in ("clearance", "bad_touch") and is_block)
        )
        if action.period != 5 and (action.scorer or not is_non_possession):
            possession_actions[index] = action
    home, period, seconds, goal, restart, shot = np.array(
        [
            (
                *(
                    (action.scorer or action.side) == "home",
                    action.period,
                    action.seconds,
                    bool(action.scorer),
                ),
                *(action.type.startswith(SET_PIECES), action.type.startswith("shot")),
            )
            for action in possession_actions.values()
        ]
    ).T
    breaks = (np.diff(home) != 0) | (np.diff(period) != 0) | (np.diff(seconds) >= 10)
    phase = np.concatenate([[0], np.cumsum(breaks | (goal[:-1] + restart[1:] > 0))])
    phase_numbers = np.full(len(actions), -1)
    phase_numbers[list(possession_actions)] = phase
    return phase_numbers, (np.bincount(phase) >= 3) | (
        np.bincount(phase, goal + restart + shot) > 0
    )


@pytest.mark.parametrize(("provider", "expected_count"), [("wyscout", 444), ("statsbomb", 323)])
@pytest.mark.slow
def test_online_phases_equal_batch_on_every_match(data, provider, expected_count):
    rng = random.Random(5)
    match_count = 0
    for match in filter(lambda match: match.actions, iter_matches(data / provider)):
        online_phases = Phases()
        start = 0
        while start < len(match.actions):
            batch_size = rng.choice([1, 1, 1, 2, 30])
            online_phases.advance(match.actions[start : start + batch_size])
            start += batch_size
        phase_numbers, is_listed = segment_in_batch(match.actions)
        assert online_phases.numbers == phase_numbers.tolist(), match.id
        assert list(online_phases.listed) == is_listed.tolist(), match.id
        match_count += 1
    assert match_count == expected_count
