"""Where the loops find distances: in a condensed matrix, or in the points themselves."""

from typing import NamedTuple

import numpy as np

from ...core.arithmetic import Floats

METRICS = ("euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski")
EUCLIDEAN, MAXIMUM, MANHATTAN, CANBERRA, BINARY, MINKOWSKI = range(len(METRICS))
STORED = -1

_NO_COLUMNS = np.empty((0, 0))
_NO_VALUES = np.empty(0)


class Source(NamedTuple):
    """The distances between `size` points.

    If `metric` is STORED they are in `condensed`. Otherwise `columns` has a row for each variable,
    and `plain` says that the metric is one of the first three and that every cell is finite.
    """

    size: int
    metric: int = STORED
    condensed: Floats = _NO_VALUES
    columns: Floats = _NO_COLUMNS
    power: float = 2.0
    plain: bool = False


def pair_count(size: int) -> int:
    """The length of a condensed matrix."""
    return size * (size - 1) // 2
