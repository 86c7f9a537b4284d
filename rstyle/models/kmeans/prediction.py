"""The nearest centre to each of some new rows. Like `fit`, this module loads Numba."""

import numpy as np

from ...core.arithmetic import Bools, Floats, Ints
from ...core.threads import parallel_map
from ...core.vectors import Matrix, Vector
from .cells import LARGEST_CELL, check_range, copy_rows, new_tile, row_blocks
from .predict_loops import SPARE_TILE_ROWS, label_rows
from .state import State

_WORTH_SCREENING = 600  # Cells of the centres.


def nearest_centres(new: Matrix, centres: Floats) -> Vector:
    """The number of the centre nearest to each row, the first on a tie; NA for a row with an NA."""
    numbers = np.empty(len(new), dtype=np.int64)
    missing = np.zeros(len(new), dtype=bool)
    k, width = centres.shape
    padded = np.zeros((k + k % 2, width + width % 2))
    padded[:k, :width], padded[k:] = centres, np.inf

    def label(rows: slice) -> bool:
        if centres.size < _WORTH_SCREENING:
            tile = new_tile(padded.shape[1] + SPARE_TILE_ROWS, len(new), np.float64)
            if label_rows(new.values[rows], padded, numbers[rows], tile):
                return True
        return _label_by_screening(new.values[rows], centres, numbers[rows], missing[rows])

    blocks = row_blocks(new.values)
    if not blocks or not all((parallel_map if len(blocks) > 1 else map)(label, blocks)):
        check_range(new, "newdata", allow_na=True)
    return Vector("integer", numbers, missing)


def _label_by_screening(values: Floats, centres: Floats, numbers: Ints, missing: Bools) -> bool:
    """Fill in the last two. Return whether the cells are all in range."""
    block = np.empty(values.shape)
    largest = copy_rows(values, block)
    if np.isnan(largest):
        unknown = np.isnan(block)
        missing[:], block[unknown] = unknown.any(axis=1), 0.0
        largest = copy_rows(block, block)
    state = State(block, centres, max(largest, np.abs(centres).max()))
    state.assign()
    np.add(state.labels, 1, out=numbers)
    return largest <= LARGEST_CELL
