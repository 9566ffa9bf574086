from collections import Counter
from itertools import combinations, product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pitchwire.analytics.tactics.miner import mine_patterns
from pitchwire.analytics.tactics.patterns import (
    PatternStep,
    decode_itemset,
    encode_itemsets,
    find_patterns,
)
from pitchwire.analytics.tactics.tactics_settings import TacticsSettings
from pitchwire.football.columns import TYPE_CODES

WEIGHTS = {"a": 0.5, "b": 1.0, "c": 2.0}
itemset = st.frozensets(st.sampled_from("abc"), min_size=1, max_size=2)
databases = st.lists(st.lists(itemset, max_size=6), max_size=7)


def list_subsets(items):
    return [
        frozenset(combination)
        for size in (1, 2)
        for combination in combinations(sorted(items), size)
    ]


def compute_weight(step):
    return sum(WEIGHTS[item] for item in step)


def mine_by_brute_force(database, min_support, max_length):
    """Enumerate every pattern of every sequence, and return the frequent ones' supports."""
    supports = Counter()
    for sequence in database:
        subsequences = (
            combination
            for size in range(2, max_length + 1)
            for combination in combinations(sequence, size)
        )
        supports.update(
            {
                steps
                for subsequence in subsequences
                for steps in product(*map(list_subsets, subsequence))
            }
        )
    return {steps: support for steps, support in supports.items() if support >= min_support}


def run_miner(database, **limits):
    patterns = mine_patterns(
        [[list_subsets(items) for items in sequence] for sequence in database],
        compute_weight,
        **limits,
    )
    return list(patterns)


@given(databases, st.integers(1, 3), st.integers(2, 4))
def test_patterns_and_supports_equal_brute_force(database, min_support, max_length):
    actual = run_miner(database, min_support=min_support, max_length=max_length, max_count=2000)
    assert {pattern.steps: pattern.support for pattern in actual} == mine_by_brute_force(
        database, min_support, max_length
    )


@given(databases, st.integers(1, 3), st.integers(1, 12))
def test_pruning_never_loses_a_best_pattern(database, min_support, max_count):
    all_supports = mine_by_brute_force(database, min_support, 4)
    scores = [support * sum(map(compute_weight, steps)) for steps, support in all_supports.items()]
    actual = run_miner(database, min_support=min_support, max_length=4, max_count=max_count)
    assert [pattern.score for pattern in actual] == sorted(scores, reverse=True)[:max_count]
    assert all(all_supports[pattern.steps] == pattern.support for pattern in actual)


def encode_actions(*actions, **settings):
    types = np.array([TYPE_CODES[kind] for kind, *_ in actions], np.int32)
    coordinates = np.array([action_coordinates for _, *action_coordinates in actions], float)
    return encode_itemsets(types, coordinates, TacticsSettings(**settings)).tolist()


BUILD_UP = ("pass", 50, 34, 80, 60)
CROSS = ("cross", 90, 62, 99, 34)
SHOT = ("shot", 99, 34, np.nan, np.nan)


def test_zones_follow_attacking_direction():
    actions = ("pass", 5, 34, 40, 3), CROSS, SHOT, ("tackle", 50, 20, 50, 20)
    assert list(map(decode_itemset, encode_actions(*actions))) == [
        PatternStep("pass", "own_box", "right_flank"),
        PatternStep("cross", "left_flank", "box"),
        PatternStep("shot", "box", None),
        PatternStep("tackle", "midfield", None),
    ]


def test_zone_sizes_follow_settings():
    assert decode_itemset(*encode_actions(CROSS, flank=5, box=5)) == PatternStep(
        "cross", "midfield", "midfield"
    )


def test_best_pattern_is_most_specific_and_depends_on_weights():
    phases = [encode_actions(BUILD_UP, CROSS, SHOT)] * 3 + [
        encode_actions(BUILD_UP, CROSS, BUILD_UP)
    ]
    (best, *_) = find_patterns(phases, TacticsSettings())
    assert best.steps == tuple(map(decode_itemset, phases[0]))
    assert (best.phases, best.support, best.score) == (3, 0.75, 0.75 * 3.5)
    (best, *_) = find_patterns(phases, TacticsSettings(weights={"shot": 0}))
    assert ([step.type for step in best.steps], best.support) == (["pass", "cross"], 1)


def test_pass_only_pattern_requires_box_entry_or_flank_switch():
    midfield_pass = ("pass", 40, 30, 50, 34)
    flank_switch = ("pass", 80, 60, 80, 5)
    box_entry = ("pass", 80, 34, 95, 34)
    assert (
        find_patterns(
            [encode_actions(midfield_pass, midfield_pass, midfield_pass, BUILD_UP)] * 3,
            TacticsSettings(),
        )
        == ()
    )
    for ending in (flank_switch, box_entry):
        (best, *_) = find_patterns(
            [encode_actions(midfield_pass, midfield_pass, ending)] * 3, TacticsSettings()
        )
        assert best.steps == tuple(map(decode_itemset, encode_actions(midfield_pass, ending)))


def test_single_phase_gives_no_pattern():
    assert find_patterns([encode_actions(BUILD_UP, CROSS, SHOT)], TacticsSettings()) == ()
