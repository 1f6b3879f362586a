"""Names for the arrays that the numerical code passes around, and sums by group."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]


def group_sums(groups: Ints, values: Floats, count: int = 0) -> Floats:
    """The sum of the values in each group, added in order. There are at least `count` groups."""
    return np.bincount(groups, values, count).astype(np.float64, copy=False)
