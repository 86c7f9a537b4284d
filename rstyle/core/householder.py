"""Householder's QR decomposition, passing over the columns that earlier ones explain.

The arithmetic follows the order in the LINPACK Users' Guide (Dongarra et al. 1979, chapter 9),
which R uses. Balanced designs put many estimates exactly between two printed values, so the last
bit decides what is shown.
"""

import math

import numpy as np
from scipy.linalg.blas import daxpy, ddot, dnrm2

from .arithmetic import Floats
from .records import record

MOST_COLUMNS_IN_ORDER = 48


@record
class Reflections:
    """A matrix after the reflections that made its `kept` columns triangular.

    Reflection number i acts on the rows from i on, along ``vectors[i]``.
    """

    reflected: Floats
    kept: list[int]
    vectors: list[Floats]
    tol: float

    def coefficients(self, response: int) -> Floats:
        """The regression of one of the other columns on the kept ones."""
        solution = self.reflected[: len(self.kept), response].copy()
        for row in reversed(range(len(self.kept))):
            column = self.reflected[:, self.kept[row]]
            solution[row] /= column[row]
            if row:
                daxpy(column, solution, row, -solution[row])
        return solution

    def residuals(self, response: int) -> Floats:
        """What that regression leaves. It needs vectors that reach the last row."""
        left = self.reflected[:, response].copy()
        left[: len(self.kept)] = 0
        for row in reversed(range(len(self.vectors))):
            _reflect_in_order(self.vectors[row], left[row:, None])
        return left


def decompose(matrix: Floats, width: int, tol: float, *, triangular: bool = False) -> Reflections:
    """Triangularise the first `width` columns, and carry the others along.

    As in R, a column is aliased if what the kept columns before it leave unexplained is under
    `tol` of its length. A `triangular` matrix needs only short reflections.
    """
    work = np.array(matrix, order="F")
    in_order = not triangular and work.shape[1] <= MOST_COLUMNS_IN_ORDER
    reflect = _reflect_in_order if in_order else _reflect
    kept: list[int] = []
    vectors = []
    for j in range(width):
        row = len(kept)
        rows = slice(row, j + 1 if triangular else None)
        column = work[rows, j]
        length = dnrm2(column) if len(column) else 0.0
        if not length or length < tol * dnrm2(matrix[:, j]):
            continue
        kept.append(j)
        if len(column) > 1:
            length = math.copysign(length, column[0] or 1.0)
            vector = column * (1 / length)
            vector[0] += 1
            reflect(vector, work[rows, j + 1 :])
            vectors.append(vector)
            column[0], column[1:] = -length, 0
    return Reflections(work, kept, vectors, tol)


def _reflect_in_order(vector: Floats, columns: Floats) -> None:
    count, first = len(vector), vector.item(0)
    for column in columns.T:
        daxpy(vector, column, count, -ddot(vector, column) / first)


def _reflect(vector: Floats, columns: Floats) -> None:
    columns -= np.outer(vector @ columns / vector[0], vector).T
