"""The training data as the solvers read it, shared by the full fit and by every fold."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
lazy from scipy.linalg.lapack import dpstrf

from ...core.arithmetic import Bools, Floats
from ...core.errors import LimitError
from ...core.memory import check_memory
from ...core.records import record
from ...core.threads import parallel_map, serial_blas, spans
from .arrays import GAUSSIAN, aligned

_BLOCK_CELLS = 1 << 18
_PRODUCT_CELLS = 1 << 19
_CENTRING_ROWS = 512
_LARGEST = 1e100
_WORTH_COMPRESSING = 50_000
_WIDEST_COMPRESSED = 2000
# Shares of a column's sum of squares that the other columns leave unexplained.
_ALIASED, _TRUSTED = 1e-13, 1e-7


@record
class Unstored:
    """A matrix that is made on request: ``fill(out, rows)`` writes a one and then each row."""

    shape: tuple[int, int]
    fill: Callable[[Floats, Any], object]

    def take(self, rows: Any, count: int) -> Floats:
        """The `count` rows that `rows` picks, after a column of ones."""
        self.fill(out := np.empty((count, self.shape[1] + 1), order="F"), rows)
        return out

    def times(self, coefficients: Floats) -> Floats:
        """The product with coefficients, of which the first is the intercept."""
        blocks = spans(self.shape[0], max(1024, _BLOCK_CELLS // len(coefficients)))
        return np.concatenate(
            [*parallel_map(lambda b: self.take(b, b.stop - b.start) @ coefficients, blocks)]
        )


@record
class Sample:
    """`x` is in Fortran order or CSC. Column 0 is the intercept's; the rest lack their `centres`.

    `y` and `offset` are (classes, rows). A Gaussian `y` lacks its offset and `y_centre`.
    A compressible `x` may be `Unstored`, and so not yet centred; `without` never gives such a one.
    """

    family: int
    x: Any
    y: Floats
    weights: Floats
    offset: Floats
    centres: Floats
    y_centre: float

    @property
    def is_dense(self) -> bool:
        """Whether `x` is an array."""
        return isinstance(self.x, np.ndarray)

    def stored(self) -> Sample:
        """The sample with all of `x` in memory."""
        if not isinstance(self.x, Unstored):
            return self
        room = _room(*self.x.shape)
        self.x.fill(room, slice(None))
        return replace(self, x=_centred_copy(room[:, 1:], self.centres[1:], room))

    @cached_property
    def cross_products(self) -> Floats:
        """The weighted cross-products of [x, y]."""
        return self._cross_products(np.arange(len(self.weights)))

    def _cross_products(self, rows: Any) -> Floats:
        width, is_weighted = len(self.centres) + 1, (self.weights != 1).any()

        @np.errstate(over="ignore", invalid="ignore")
        def part(span: slice) -> Floats:
            chosen = span if len(rows) == len(self.weights) else rows[span]
            block = np.empty((width, span.stop - span.start))
            if isinstance(self.x, Unstored):
                self.x.fill(block[:-1].T, chosen)
                block[:-1] -= self.centres[:, None]
            else:
                block[:-1] = self.x.T[:, chosen]
            block[-1] = self.y[0, chosen]
            if is_weighted:
                block *= np.sqrt(self.weights[chosen])
            return np.asarray(np.dot(block, block.T))  # With `@`, a small result keeps the GIL.

        blocks = spans(len(rows), max(1024, _PRODUCT_CELLS // width))
        return sum(parallel_map(part, blocks), np.zeros((width, width)))

    def without(self, held_out: Bools | None) -> Sample:
        """The sample to fit when some rows, or none, are held out; compressed where that pays."""
        kept = self if held_out is None else replace(self, weights=self.weights * ~held_out)
        if not _is_compressible(self.family, self.x):
            return kept
        if isinstance(self.x, Unstored) and not self.cross_products.max() < _LARGEST**2:
            return self.stored().without(held_out)  # That names the value which is too large.
        products = self.cross_products
        if held_out is not None:
            products = products - self._cross_products(np.flatnonzero(held_out))
            if (products.diagonal() < 1e-2 * self.cross_products.diagonal()).any():
                products = self._cross_products(np.flatnonzero(~held_out))  # Digits were lost.
        root = _square_root(products)
        if root is None:
            return kept.stored()
        rows = len(root)
        # Callers divide by the total weight, which must stay what it was.
        weights = np.full(rows, kept.weights.sum() / rows)
        root /= np.sqrt(weights[0])
        x, y = np.asfortranarray(root[:, :-1]), root[:, -1].reshape(1, -1).copy()
        return replace(self, x=x, y=y, weights=weights, offset=np.zeros((1, rows)))


def _is_compressible(family: int, x: Any) -> bool:
    """Whether a few rows with the same cross-products give the same fits much sooner."""
    rows, width = x.shape[0], x.shape[1] + isinstance(x, Unstored)
    return (
        family == GAUSSIAN
        and isinstance(x, np.ndarray | Unstored)
        and 2 * width < rows
        and width <= _WIDEST_COMPRESSED
        and rows * width > _WORTH_COMPRESSING
    )


@serial_blas()
def _square_root(products: Floats) -> Floats | None:
    """Rows with these cross-products, or None if the columns are too near collinear to trust it."""
    sizes = np.sqrt(products.diagonal())
    divisors = np.where(sizes > 0, sizes, 1)
    factor, pivots, rank, _ = dpstrf(products / divisors / divisors[:, None], tol=_ALIASED)
    if factor[rank - 1, rank - 1] ** 2 < _TRUSTED:
        return None
    root = np.empty((rank, len(sizes)))
    root[:, pivots - 1] = np.triu(factor[:rank])
    return root * sizes


def _check_size(values: Floats, what: str) -> None:
    if (largest := max(values.max(initial=0), -values.min(initial=0))) > _LARGEST:
        raise LimitError(
            f"{what} has a value of size {largest:.1g}, too large to square. Rescale it."
        )


@serial_blas()
def make_sample(
    family: int,
    x: Any,
    y: Floats,
    weights: Floats | None,
    offset: Floats | None,
    centre: bool,
) -> Sample:
    """Copy the data. `centre` says that a free intercept will absorb any shift of the columns."""
    rows, columns = x.shape
    weights = np.ones(rows) if weights is None else np.array(weights, dtype=float)
    y = np.array(y, dtype=float, order="C", ndmin=2)
    offset = np.zeros(y.shape) if offset is None else np.array(offset, order="C", ndmin=2)
    _check_size(y, "The response")
    y_centre = 0.0
    if family == GAUSSIAN:
        y -= offset
        offset = np.zeros(y.shape)
        y_centre = float(y[0] @ weights / weights.sum()) if centre else 0.0
        y -= y_centre
    centres = np.zeros(columns + 1)
    if isinstance(x, Unstored) and _is_compressible(family, x):
        matrix: Any = x
        if centre:
            centres[1:] = _rough_means(x, weights)
    elif isinstance(x, np.ndarray | Unstored):
        room = _room(rows, columns)
        if isinstance(x, Unstored):
            x.fill(room, slice(None))
            x = room[:, 1:]
        if centre:
            centres[1:] = weights @ x / weights.sum()
        matrix = _centred_copy(x, centres[1:], room)
    else:
        _check_size(x.data, "A predictor")
        matrix = _with_ones(x)
    return Sample(family, matrix, y, weights, offset, centres, y_centre)


def _rough_means(x: Unstored, weights: Floats) -> Floats:
    """The means of rows at even steps of weight, which are near enough to keep every digit."""
    totals = weights.cumsum()
    rows = totals.searchsorted((np.arange(_CENTRING_ROWS) + 0.5) * (totals[-1] / _CENTRING_ROWS))
    some = x.take(rows, _CENTRING_ROWS)
    _check_size(some, "A predictor")
    return np.asarray(some[:, 1:].mean(axis=0))


def _room(rows: int, columns: int) -> Floats:
    check_memory(8.0 * rows * columns, f"A copy of {rows:,} rows of {columns:,} columns")
    return aligned(columns + 1, rows, zeroed=False).T


def _centred_copy(x: Floats, centres: Floats, matrix: Floats) -> Floats:
    matrix[:, 0] = 1

    def fill(block: tuple[slice, slice]) -> None:
        out = matrix[:, 1:][block].T
        _check_size(np.subtract(x[block].T, centres[block[1], None], out=out), "A predictor")

    # Blocks run the way that `x` lies in memory, and fit in the cache.
    height = len(x) if x.flags.f_contiguous else max(256, _BLOCK_CELLS // matrix.shape[1])
    blocks = product(spans(len(x), height), spans(x.shape[1], max(1, _BLOCK_CELLS // height)))
    for _ in parallel_map(fill, list(blocks)):
        pass
    return matrix


def _with_ones(x: Any) -> Any:
    """A CSC matrix with a column of ones in front. SciPy's `hstack` takes several times as long."""
    rows, columns = x.shape
    kind = np.int32 if x.nnz + rows < 2**31 else np.int64
    values = np.concatenate([np.ones(rows), x.data])
    indices = np.concatenate([np.arange(rows, dtype=kind), x.indices], dtype=kind)
    starts = np.concatenate([[0], x.indptr.astype(kind) + rows], dtype=kind)
    return type(x)((values, indices, starts), (rows, columns + 1))
