"""Copying users' rows into the form that the loops take, and refusing cells that they cannot."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.arithmetic import Floats
from ...core.errors import InputError
from ...core.threads import parallel_map, spans
from ...core.vectors import Matrix
from ...frames.matrices import check_cells

LARGEST_CELL = 1e140  # Sums of squares of such cells cannot overflow.
_BLOCK_CELLS = 1 << 18
_TILE_ROWS = 288


def row_blocks(values: Floats) -> list[slice]:
    """Blocks of rows that stay in the cache."""
    return spans(len(values), max(1, _BLOCK_CELLS // values.shape[1]))


def new_tile(height: int, rows: int, dtype: type[np.floating[Any]]) -> NDArray[Any]:
    """Zeros for a loop to transpose some of these `rows` into, aligned with the cache lines."""
    if rows < _TILE_ROWS:
        return np.zeros((height, rows), dtype)
    room = np.zeros((height + 1) * _TILE_ROWS, dtype)
    return room[-room.ctypes.data % 64 // room.itemsize :][: height * _TILE_ROWS].reshape(
        height, -1
    )


def copy_rows(values: Floats, out: Floats) -> float:
    """Copy into `out`, and return the largest absolute cell, which is NaN if any is."""
    np.add(values, 0.0, out=out)  # Adding 0 gives -0 the same bits as 0.
    return float(max(out.max(), -out.min()))


def own_copy(matrix: Matrix, name: str) -> tuple[Matrix, float]:
    """A checked copy in row order, and its largest absolute cell."""
    given, values = matrix.values, np.empty(matrix.values.shape)
    if given.size > 4 * _BLOCK_CELLS:
        parts = parallel_map(lambda rows: copy_rows(given[rows], values[rows]), row_blocks(given))
        largest = float(np.max(list(parts)))
    else:
        largest = copy_rows(given, values) if given.size else np.nan
    if not largest <= LARGEST_CELL:
        check_range(matrix, name)
    return Matrix(values, matrix.columns, matrix.index), largest


def check_range(matrix: Matrix, name: str, *, allow_na: bool = False) -> None:
    """Refuse an empty matrix, or a cell that is missing, infinite or too large to square."""
    sizes = np.abs(check_cells(matrix, name, allow_na=allow_na).values)
    if (sizes > LARGEST_CELL).any():
        raise InputError(
            f"`{name}` has a value of size {np.nanmax(sizes):.3g}, and past {LARGEST_CELL:g} "
            "sums of squares can overflow. Rescale it."
        )
