"""The eigendecomposition of a kernel matrix, which gives the fit for every penalty at once.

A smooth kernel on a few predictors has a low rank to machine precision. Then a pivoted Cholesky
factor finds the eigenvectors from a few columns, and the matrix itself is never formed.
"""

import math
from functools import cached_property

import numpy as np
lazy from scipy.linalg import lapack, svd

from ...core.arithmetic import Floats
from ...core.errors import InputError
from ...core.kernels import Kernel
from ...core.memory import check_memory
from ...core.records import record
from ...core.threads import parallel_map, spans, stop_if_abandoned

_NEGLIGIBLE = 2e-14  # Beside the largest diagonal entry, this is the factor's own rounding error.
_WORTH_FACTORING = 800
_MOST_RANK = 1500
_BLOCK_ROWS = 2048


@record
class Spectrum:
    """K = U diag(`values`) U′, where U is `vectors` and may have fewer columns than rows."""

    values: Floats
    vectors: Floats
    y: Floats

    @cached_property
    def _rotated(self) -> Floats:
        return self.y @ self.vectors

    def solve(self, ridges: Floats, rows: slice = slice(None)) -> tuple[Floats, Floats]:
        """(K + ρI)⁻¹y and the diagonal of (K + ρI)⁻¹, with a column for each ridge ρ."""
        vectors, shrinkage = self.vectors[rows], 1 / (self.values[:, None] + ridges)
        squares = vectors * vectors
        solution, diagonal = vectors @ (shrinkage * self._rotated[:, None]), squares @ shrinkage
        if len(self.values) < len(self.y):  # On all that U leaves out, K is zero.
            solution += (self.y[rows] - vectors @ self._rotated)[:, None] / ridges
            diagonal += np.maximum(1 - squares.sum(axis=1), 0)[:, None] / ridges
        return solution, diagonal

    def left_out_residuals(self, lambdas: Floats, rows: slice = slice(None)) -> Floats:
        """Each row's error under the fit to the m − 1 others, whose ridge is (m − 1)λ."""
        if len(self.y) == 1:
            return np.tile(self.y, (1, len(lambdas)))
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.divide(*self.solve((len(self.y) - 1) * lambdas, rows))

    def left_out_errors(self, lambdas: Floats) -> Floats:
        """The leave-one-out mean squared error at each λ."""

        def squares(rows: slice) -> Floats:
            return (self.left_out_residuals(lambdas, rows) ** 2).sum(axis=0)

        blocks = spans(len(self.y), _BLOCK_ROWS)
        return np.sum([*parallel_map(squares, blocks)], axis=0) / len(self.y)


def finite_matrix(kernel: Kernel, x: Floats, copies: float) -> Floats:
    """The kernel matrix, once there is known to be room for `copies` of it."""
    advice = "Fit a sample of the rows, or use `svm`, which never holds the whole matrix."
    check_memory(8.0 * copies * len(x) ** 2, f"Kernel ridge on {len(x):,} rows", advice)
    matrix = kernel.matrix(x)
    # No entry of a positive definite matrix is larger than those on its diagonal.
    if not np.isfinite(matrix.diagonal() if kernel.is_definite else matrix).all():
        raise InputError(
            "The kernel overflows. Scale the predictors, or lower `gamma` or `degree`."
        )
    return matrix


def full_spectrum(kernel: Kernel, x: Floats, y: Floats) -> Spectrum:
    """From the whole matrix, in time that grows as the cube of the rows."""
    values, vectors = np.linalg.eigh(finite_matrix(kernel, x, copies=5))
    return Spectrum(values, vectors, y)


def low_rank_spectrum(kernel: Kernel, x: Floats, y: Floats, share: float) -> Spectrum | None:
    """From a pivoted Cholesky factor, or None if the rank is over this `share` of the rows."""
    if not kernel.is_definite or len(x) < _WORTH_FACTORING:
        return None
    most = min(int(share * len(x)), _MOST_RANK)
    # A sample of the rows shows cheaply whether there is any hope.
    probe = finite_matrix(kernel, x[:: len(x) // most][:most], copies=2)
    if lapack.dpstrf(probe, tol=_NEGLIGIBLE * probe.diagonal().max())[2] > 0.6 * most:
        return None
    factor = _pivoted_factor(kernel, x, most)
    if factor is None:
        return None
    vectors, singular, _ = svd(factor.T, full_matrices=False, overwrite_a=True, check_finite=False)
    return Spectrum(singular**2, vectors, y)


def _pivoted_factor(kernel: Kernel, x: Floats, most: int) -> Floats | None:
    """Rows R with K = R′R, each made from the column of K that those before it explain least."""
    unexplained = kernel.diagonal(x)
    negligible, factor = _NEGLIGIBLE * unexplained.max(), np.empty((0, len(x)))
    if not 0 < negligible < math.inf:
        return None
    for rank in range(most):
        pivot = int(unexplained.argmax())
        if unexplained[pivot] <= negligible:
            return factor[:rank]
        if rank == len(factor):
            check_memory(24.0 * (2 * rank + 16) * len(x), f"Kernel ridge on {len(x):,} rows")
            factor = np.concatenate([factor, np.empty((rank + 16, len(x)))])
        stop_if_abandoned()
        column = kernel.block(x, x[pivot : pivot + 1])[:, 0] - factor[:rank, pivot] @ factor[:rank]
        factor[rank] = column / math.sqrt(unexplained[pivot])
        unexplained -= factor[rank] ** 2
        unexplained[pivot] = 0
    return None
