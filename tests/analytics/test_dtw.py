import numpy as np
import pytest
from dtaidistance import dtw, dtw_ndim
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import squareform

from harness.tactics import load_real_paths
from pitchwire.analytics.dtw import (
    LANES,
    Paths,
    compute_cross_distances,
    compute_pairwise_distances,
)

points = st.tuples(st.integers(0, 105), st.integers(0, 68))
paths = st.lists(st.lists(points, min_size=1, max_size=9), min_size=2, max_size=8)


def compute_reference_distances(path_list, warp):
    path_list = [np.array(path, float) for path in path_list]
    if warp == "joint":
        return np.array(dtw_ndim.distance_matrix_fast(path_list, 2, compact=True, parallel=False))
    axes = ([path[:, axis].copy() for path in path_list] for axis in (0, 1))
    return sum(
        np.array(dtw.distance_matrix_fast(series, compact=True, parallel=False)) for series in axes
    )


@pytest.mark.parametrize("warp", ["joint", "separate"])
def test_dtw_matches_dtaidistance_on_real_phases(data, warp):
    path_list = load_real_paths(10 * LANES + 7)
    expected = compute_reference_distances(path_list, warp)
    packed_paths = Paths.from_arrays(path_list)
    np.testing.assert_allclose(compute_pairwise_distances(packed_paths, warp), expected, rtol=1e-5)
    np.testing.assert_allclose(
        compute_cross_distances(packed_paths, packed_paths, warp), squareform(expected), rtol=1e-12
    )


@given(paths, st.sampled_from(["joint", "separate"]))
def test_dtw_matches_dtaidistance_on_any_paths(path_list, warp):
    np.testing.assert_allclose(
        compute_pairwise_distances(Paths.from_arrays(path_list), warp),
        compute_reference_distances(path_list, warp),
        rtol=1e-5,
    )


@given(paths, st.data())
def test_concatenation_and_selection_preserve_paths(path_list, data):
    order = data.draw(st.permutations(range(len(path_list))))
    selected = Paths.from_parts(
        [Paths.from_arrays(path_list[:1]), Paths.from_arrays(path_list[1:])]
    ).take(np.array(order))
    assert [list(map(tuple, selected.get_path(i))) for i in range(len(order))] == [
        path_list[i] for i in order
    ]


def test_dtw_distance_to_empty_path_is_infinite():
    assert compute_cross_distances(
        Paths.from_arrays([[], [(3, 4)]]), Paths.from_arrays([[(0, 0)]])
    ).tolist() == [[np.inf], [5]]
