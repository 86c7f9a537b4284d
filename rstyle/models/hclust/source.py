"""Where the loops find distances: in a condensed matrix, or in the points themselves."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ...core.arithmetic import Floats

METRICS = ("euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski")
EUCLIDEAN, MAXIMUM, MANHATTAN, CANBERRA, BINARY, MINKOWSKI = range(len(METRICS))
STORED = -1
TILE = 256  # Points whose variables and running totals stay in the first-level cache.
_LINE = 64  # Bytes in a cache line.

_NO_COLUMNS = np.empty((0, 0))
_NO_VALUES = np.empty(0)


class Source(NamedTuple):
    """The distances between `size` points.

    If `metric` is STORED they are in `condensed`. Otherwise `columns` has a row for each variable,
    which may run on past `size`, and `plain` says that the metric is one of the first three and
    that every cell is finite.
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


def aligned_rows(count: int, length: int, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """Room for rows of at least `length` cells. Long ones each begin a cache line.

    A vector that straddles two lines takes two reads, which slows the distances by half.
    """
    if length < TILE:
        return np.empty((count, length), dtype)
    lines = -(-length * np.dtype(dtype).itemsize // _LINE)
    stride = (lines | 1) * _LINE  # At a power of two, the rows would evict each other.
    room = np.empty(count * stride + _LINE, np.uint8)
    return room[-room.ctypes.data % _LINE :][: count * stride].reshape(count, stride).view(dtype)


def aligned_copy(rows: Floats) -> Floats:
    """A copy in `aligned_rows`, with zeros after each row."""
    count, length = rows.shape
    if length < TILE:
        return rows.copy()
    copy = aligned_rows(count, length)
    copy[:, :length], copy[:, length:] = rows, 0.0
    return copy
