"""Least squares by reducing blocks of rows.

A regression depends on its rows [X | y] only through their cross-products. So each block of rows
is replaced by a small piece with the same cross-products, the pieces are added, and the sum is
solved. A piece is either the triangle of a QR decomposition, which is always accurate, or the
cross-products themselves, which are faster but square the condition number.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from scipy.linalg.lapack import dgeqrt, dpotrf, dtrtri, dtrtrs

from .arithmetic import Bools, Floats, Ints
from .householder import Reflections, decompose
from .records import record

# Solving cross-products loses about the digits of the largest variance inflation factor.
HARMLESS_INFLATION = 1e5
_INFLATION_TO_REFINE = 1e4
_SAFE_SQUARES = (1e-200, 1e200)
_REFINEMENTS = 3


@lru_cache(maxsize=8)
def _upper(rows: int, columns: int) -> Bools:
    return ~np.tri(rows, columns, -1, dtype=bool)


@record
class Triangle:
    """The R of the QR decomposition of some rows."""

    values: Floats

    @classmethod
    def of(cls, rows: Floats) -> Triangle:
        """Reduce rows, which may be overwritten."""
        size = min(rows.shape)
        if not size:
            return cls(rows[:0])
        packed = dgeqrt(min(size, 4 if size < 48 else 32), rows, overwrite_a=True)[0]
        return cls(np.where(_upper(size, rows.shape[1]), packed[:size], 0.0))

    def __add__(self, other: Triangle) -> Triangle:
        return Triangle.of(np.vstack([self.values, other.values]))

    def triangle(self) -> Floats:
        """The triangle itself."""
        return self.values


@record
class CrossProducts:
    """The sums of squares and products of the columns of some rows."""

    values: Floats

    @classmethod
    def of(cls, rows: Floats) -> CrossProducts:
        """Reduce rows."""
        products = np.dot(rows.T, rows)  # With `@`, so small a result would keep the GIL.
        for j in np.flatnonzero(products.diagonal() == 0):
            if rows[:, j].any():  # Its squares underflowed, so it must not pass for zeros.
                products[j, j] = np.nan
        return cls(products)

    def __add__(self, other: CrossProducts) -> CrossProducts:
        return CrossProducts(self.values + other.values)

    def triangle(self) -> Floats | None:
        """The Cholesky factor, or None if it might have fewer than ten correct digits."""
        used = np.flatnonzero(self.values.diagonal())
        squares = self.values.diagonal()[used]
        if (
            not len(used)
            or not _SAFE_SQUARES[0] < squares.min() <= squares.max() < _SAFE_SQUARES[1]
        ):
            return None
        factor, failed = dpotrf(self.values[np.ix_(used, used)])
        if failed or _largest_inflation(dtrtri(factor)[0], np.sqrt(squares)) > HARMLESS_INFLATION:
            return None
        triangle = np.zeros_like(self.values)
        triangle[np.ix_(used, used)] = factor
        return triangle


Reduction = type[Triangle] | type[CrossProducts]


def _largest_inflation(inverse: Floats, lengths: Floats) -> float:
    return float(np.square(inverse * lengths[:, None]).sum(axis=1).max(initial=0))


def column_lengths(matrix: Floats) -> Floats:
    """The Euclidean length of each column, without overflow."""
    return np.hypot.reduce(matrix, axis=0, initial=0.0)


@record
class LeastSquares:
    """The regression of one response.

    `reduced` has few rows and the cross-products of the weighted [X | y]. `kept` lists the columns
    that are not aliased; `r` is their triangular factor and `effects` the matching part of Q'y.
    `coefficients` has a place for every column, with NaN for those that are not kept.
    """

    reduced: Floats
    kept: Ints
    r: Floats
    effects: Floats
    coefficients: Floats
    rss: float

    @property
    def rank(self) -> int:
        """The number of coefficients that were estimated."""
        return len(self.kept)

    @cached_property
    def known(self) -> Floats:
        """The coefficients with 0 for NaN, ready to multiply the design."""
        return np.where(np.isnan(self.coefficients), 0.0, self.coefficients)

    @cached_property
    def r_inverse(self) -> Floats:
        """The inverse of `r`."""
        return dtrtri(self.r)[0] if self.rank else self.r

    @cached_property
    def cov_unscaled(self) -> Floats:
        """(X'WX)⁻¹ of the kept columns."""
        return self.r_inverse @ self.r_inverse.T

    @cached_property
    def aliases(self) -> tuple[Ints, Floats]:
        """The aliased columns, and each as a combination of the kept ones."""
        aliased = np.setdiff1d(np.arange(len(self.coefficients)), self.kept)
        if not self.rank:
            return aliased, np.empty((0, len(aliased)))
        both = Triangle.of(self.reduced[:, [*self.kept, *aliased]]).values[: self.rank]
        return aliased, dtrtrs(both[:, : self.rank], both[:, self.rank :])[0]


def solve(
    triangle: Floats,
    tol: float,
    columns: Sequence[int] | Ints | None = None,
    *,
    most: int | None = None,
) -> LeastSquares:
    """Regress the last column of a triangle on all the others, or on `columns` in their order.

    `most` is the number of rows behind the triangle, which the rank cannot exceed.
    """
    width = triangle.shape[1] - 1
    chosen = np.arange(width) if columns is None else np.asarray(columns, dtype=np.intp)
    work = triangle if columns is None else Triangle.of(triangle[:, [*chosen, width]]).values
    rank = len(chosen)
    diagonal = np.abs(work.diagonal()[:rank])
    most = len(work) if most is None else min(most, len(work))
    if rank <= most and (diagonal > tol * column_lengths(work[:, :rank])).all():
        kept, r = chosen, work[:rank, :rank]
    else:
        found = decompose(work, rank, tol, triangular=True)
        places = found.kept[:most]
        work, rank = found.reflected, len(places)
        kept, r = chosen[places], work[:rank, places]
    effects, rest = work[:rank, -1], work[rank:, -1]
    coefficients = np.full(width, np.nan)
    if rank:
        coefficients[kept] = dtrtrs(r, effects)[0]
    return LeastSquares(triangle, kept, r, effects, coefficients, float(rest @ rest))


def solve_rows(rows: Floats, width: int, tol: float) -> list[tuple[LeastSquares, Floats]]:
    """Regress each later column on the first `width`, for rows too few to need reducing.

    Each fit comes with its residuals. An ill-conditioned one is refined.
    """
    found = decompose(rows, width, tol)
    fits = [_read_off(found, width, response) for response in range(width, rows.shape[1])]
    first = fits[0][0]
    if first.rank < len(rows) and (
        _largest_inflation(first.r_inverse, column_lengths(first.r)) > _INFLATION_TO_REFINE
    ):
        x = rows[:, first.kept].astype(np.longdouble)
        return [_refined(fit, x, y) for (fit, _), y in zip(fits, rows.T[width:], strict=True)]
    return fits


def _read_off(found: Reflections, width: int, response: int) -> tuple[LeastSquares, Floats]:
    rank, residuals = len(found.kept), found.residuals(response)
    rss = float(residuals @ residuals)
    reduced = np.zeros((rank + 1, width + 1), order="F")
    reduced[:rank, :width] = found.reflected[:rank, :width]
    reduced[:rank, width] = found.reflected[:rank, response]
    reduced[rank, width] = np.sqrt(rss)
    kept, coefficients = np.array(found.kept, dtype=np.intp), np.full(width, np.nan)
    coefficients[kept] = found.coefficients(response)
    r, effects = reduced[:rank, kept], reduced[:rank, width]
    return LeastSquares(reduced, kept, r, effects, coefficients, rss), residuals


def _refined(fit: LeastSquares, x: Any, y: Floats) -> tuple[LeastSquares, Floats]:
    """Björck's corrected semi-normal equations, with the residuals in long double."""
    estimates = fit.coefficients[fit.kept].astype(np.longdouble)
    for _ in range(_REFINEMENTS):
        gradient = ((y - x @ estimates) @ x).astype(float)
        estimates += dtrtrs(fit.r, dtrtrs(fit.r, gradient, trans=1)[0])[0]
    residuals = (y - x @ estimates).astype(float)
    coefficients = fit.coefficients.copy()
    coefficients[fit.kept] = estimates
    return replace(fit, coefficients=coefficients, rss=float(residuals @ residuals)), residuals
