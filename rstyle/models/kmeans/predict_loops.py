"""Labelling new rows when the centres are few, and screening would cost more than it saves."""

import math

import numpy as np

from ...core.arithmetic import Floats, Ints
from ...core.compiling import compiled, helper
from .cells import LARGEST_CELL

SPARE_TILE_ROWS = 4


@helper
def _with_squares(total: float, cells: tuple[float, float], centre: tuple[float, float]) -> float:
    first, second = cells[0] - centre[0], cells[1] - centre[1]
    return total + first * first + second * second


@compiled
def label_rows(x: Floats, centres: Floats, numbers: Ints, tile: Floats) -> bool:
    """Number each row's nearest centre from 1. Return False on meeting an NA or too large a cell.

    Rows are transposed into `tile`, which starts as zeros, so that the loops vectorise over them.
    They take two centres and two columns at a time, so `centres` is padded to an even shape.
    """
    k, padded = centres.shape
    to_one, to_other, least, nearest = (
        tile[padded],
        tile[padded + 1],
        tile[padded + 2],
        tile[padded + 3],
    )
    for start in range(0, len(x), tile.shape[1]):
        count, usable = min(len(x) - start, tile.shape[1]), True
        for j in range(x.shape[1]):
            for t in range(count):
                tile[j, t] = cell = x[np.uint64(start + t), j]
                usable &= abs(cell) <= LARGEST_CELL
        if not usable:
            return False
        for t in range(count):
            least[t] = math.inf
        for c in range(0, k, 2):
            for j in range(0, padded, 2):
                one, other = (
                    (centres[c, j], centres[c, j + 1]),
                    (centres[c + 1, j], centres[c + 1, j + 1]),
                )
                for t in range(count):
                    cells = tile[j, t], tile[j + 1, t]
                    to_one[t] = _with_squares(to_one[t], cells, one)
                    to_other[t] = _with_squares(to_other[t], cells, other)
            for t in range(count):
                # Written so that no store is conditional: masked stores are slow.
                new, number = min(to_one[t], to_other[t]), c + 1.0 + (to_other[t] < to_one[t])
                nearest[t] += (number - nearest[t]) * (new < least[t])
                least[t], to_one[t], to_other[t] = min(least[t], new), 0.0, 0.0
        for t in range(count):
            numbers[np.uint64(start + t)] = nearest[t]
    return True
