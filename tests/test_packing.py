"""`packing` returns the values that it was given."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays

from pitchwire.packing import compress_value, encode_value, unpack_value

NUMERIC_DTYPES = arrays.floating_dtypes() | arrays.integer_dtypes() | arrays.boolean_dtypes()


@given(
    arrays.arrays(
        NUMERIC_DTYPES
        | arrays.array_dtypes(NUMERIC_DTYPES).filter(
            lambda dtype: all(len(field) == 2 for field in dtype.fields.values())
        ),
        arrays.array_shapes(min_side=0, max_side=3),
    )
)
def test_array_round_trips_writable(array):
    unpacked = unpack_value(compress_value(encode_value(array.T)), np.ndarray)
    assert unpacked.dtype == array.dtype
    assert unpacked.shape == array.T.shape
    assert unpacked.tobytes() == array.T.tobytes()
    assert unpacked.flags.writeable


def test_object_array_is_rejected():
    with pytest.raises(TypeError, match="cannot store a value of type ndarray"):
        encode_value(np.array([object()]))
