"""Solving (K + ρI)c = y for one ridge ρ.

A large system is factorised on threads, in single precision where its condition allows, and the
solution is then refined in double precision until it is as good as a direct one. Any other system
goes to LAPACK.
"""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from scipy.linalg import lapack

from ...core.arithmetic import EPSILON, Floats
from ...core.threads import parallel_map, spans, stop_if_abandoned
from ...output.progress import Progress

_WORTH_TILING = 800
_PANEL = 192
_TASK_ROWS = 256
_SINGLE_CONDITION = 2e6
_DOUBLE_CONDITION = 1e13
_MOST_REFINEMENTS = 12

Panels = list[tuple[slice, NDArray[Any]]]


def solve_ridge(matrix: Floats, ridge: float, y: Floats, definite: bool) -> Floats | None:
    """The solution, or None if the system is numerically singular. `matrix` is overwritten."""
    trace = float(matrix.trace())  # A bound on the largest eigenvalue, and so on the condition.
    matrix.flat[:: len(y) + 1] += ridge
    if definite and len(y) >= _WORTH_TILING and trace < _DOUBLE_CONDITION * ridge:
        single = trace < _SINGLE_CONDITION * ridge
        solution = _by_refinement(matrix, y, np.float32 if single else np.float64)
        if solution is not None:
            return solution
    return _directly(matrix, y)


def inverse_diagonal(matrix: Floats, y: Floats, ridge: float) -> tuple[Floats, Floats] | None:
    """(K + ρI)⁻¹y and the diagonal of (K + ρI)⁻¹ for a definite K; None if ρ is too small.

    `matrix` is overwritten.
    """
    if not matrix.trace() < _DOUBLE_CONDITION * ridge:
        return None
    matrix.flat[:: len(y) + 1] += ridge
    # Without refinement, `_factorise` would lose digits on an ill-conditioned system.
    upper, failed = lapack.dpotrf(matrix.T, overwrite_a=True)
    if failed:
        return None
    lower = upper.T
    panels = [(p, lapack.dtrtri(lower[p, p], lower=True)[0]) for p in spans(len(y), _PANEL)]

    def squares(first: int) -> Floats:
        """The sum of squares of one panel's columns of L⁻¹, which are zero above that panel."""
        own, corner = panels[first]
        columns = np.empty((len(y), len(corner)))
        columns[own] = corner
        for panel, inverse in panels[first + 1 :]:
            stop_if_abandoned()
            above = slice(own.start, panel.start)
            np.matmul(-inverse, lower[panel, above] @ columns[above], out=columns[panel])
        return np.asarray(np.einsum("ij,ij->j", columns[own.start :], columns[own.start :]))

    diagonal = np.concatenate([*parallel_map(squares, range(len(panels)))])
    return lapack.dpotrs(upper, y)[0], diagonal


def _directly(matrix: Floats, y: Floats) -> Floats | None:
    norm = lapack.dlange("1", matrix.T)
    factor, pivots, solution, failed = lapack.dsysv(matrix.T, y, 64 * len(y), overwrite_a=True)
    return None if failed or lapack.dsycon(factor, pivots, norm)[0] < EPSILON else solution


def _by_refinement(matrix: Floats, y: Floats, precision: type) -> Floats | None:
    size = matrix.diagonal().max()  # Dividing by it keeps single precision in range.
    try:
        lower, panels = _factorise(matrix, 1 / size, precision)
    except np.linalg.LinAlgError:
        return None
    solution, residual = np.zeros(len(y)), y
    blocks = [matrix[rows] for rows in spans(len(y), 4 * _TASK_ROWS)]
    for _ in range(_MOST_REFINEMENTS):
        error = np.abs(residual).max()
        if error <= EPSILON * size * np.abs(solution).sum():
            return solution
        solution += error / size * _substitute(lower, panels, residual / error)
        residual = y - np.concatenate([*parallel_map(partial(np.inner, solution), blocks)])
    return None


def _factorise(matrix: Floats, scale: float, precision: type) -> tuple[NDArray[Any], Panels]:
    """The Cholesky factor below its diagonal blocks, and the inverse of each of those blocks."""
    count = len(matrix)
    lower: NDArray[Any] = np.empty((count, count), dtype=precision)
    panels: Panels = []

    def updated(panel: slice, rows: slice) -> NDArray[Any]:
        tile: NDArray[Any] = np.multiply(matrix[rows, panel], scale).astype(precision, copy=False)
        tile -= lower[rows, : panel.start] @ lower[panel, : panel.start].T
        return tile

    def eliminate(panel: slice, inverse: NDArray[Any], rows: slice) -> None:
        below = slice(panel.stop + rows.start, panel.stop + rows.stop)
        np.matmul(updated(panel, below), inverse.T, out=lower[below, panel])

    with Progress("krr", count, "row") as progress:
        for panel in spans(count, _PANEL):
            corner = np.linalg.cholesky(updated(panel, panel).astype(float))
            inverse: NDArray[Any] = lapack.dtrtri(corner, lower=True)[0].astype(precision)
            panels.append((panel, inverse))
            tasks = spans(count - panel.stop, _TASK_ROWS)
            for _ in parallel_map(partial(eliminate, panel, inverse), tasks):
                pass
            progress.advance(len(inverse))
    return lower, panels


def _substitute(lower: NDArray[Any], panels: Panels, right: Floats) -> Floats:
    """Solve LL′x = `right` in the factor's precision."""
    x = right.astype(lower.dtype)
    for panel, inverse in panels:
        x[panel] = inverse @ (x[panel] - lower[panel, : panel.start] @ x[: panel.start])
    for panel, inverse in reversed(panels):
        x[panel] = x[panel] @ inverse
        x[: panel.start] -= x[panel] @ lower[panel, : panel.start]
    return x.astype(float)
