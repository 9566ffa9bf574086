"""Short names for the types of numpy's arrays."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.int32]
"""Indices into a tuple of names, such as ACTION_TYPES."""
Indices = NDArray[np.int64]
