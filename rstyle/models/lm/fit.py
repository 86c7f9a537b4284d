"""Fitting a linear model to a source of rows."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...core.arithmetic import Floats
from ...core.least_squares import (
    CrossProducts,
    LeastSquares,
    Reduction,
    Triangle,
    solve,
    solve_rows,
)
from ...core.records import record
from ...formula.observations import Block, Largest, Source


class WeightTotals(NamedTuple):
    """The number, sum and sum of logarithms of the positive weights, and the range of all."""

    count: int  # type: ignore[assignment]
    total: float
    logs: float
    highest: Largest
    negated_lowest: Largest

    @property
    def vary(self) -> bool:
        """Whether the weights are not all the same."""
        return self.highest.value != -self.negated_lowest.value


@record
class LinearFit:
    """The fit of one response. Only a small one keeps its `residuals`."""

    solution: LeastSquares
    weights: WeightTotals
    residuals: Floats | None = None

    def block_residuals(self, block: Block) -> Floats:
        """The response less the fitted values."""
        if self.residuals is not None:
            return self.residuals[block.rows]
        return block.y - block.linear_predictor(self.solution.known)

    def block_fitted(self, block: Block) -> Floats:
        """The fitted values."""
        if self.residuals is not None and self.solution.rank:
            return block.y - self.residuals[block.rows]
        return block.linear_predictor(self.solution.known)

    def block_weighted_residuals(self, block: Block) -> Floats:
        """The residuals times the roots of the weights."""
        residuals = self.block_residuals(block)
        return residuals if block.weights is None else residuals * np.sqrt(block.weights)


def first_reduction(source: Source) -> Reduction:
    """The reduction to try first. Cross-products pay only on many rows."""
    return Triangle if source.is_small else CrossProducts


def weight_totals(block: Block) -> WeightTotals:
    """One block's part of the totals."""
    weights = block.weights
    if weights is None:
        return WeightTotals(len(block), len(block), 0.0, Largest(1), Largest(-1))
    positive = weights[weights > 0]
    extremes = Largest(weights.max()), Largest(-weights.min())
    return WeightTotals(len(positive), positive.sum(), np.log(positive).sum(), *extremes)


def weighted_problem(block: Block) -> tuple[Floats, Floats | None]:
    """The response less the offset, and the roots of the weights."""
    y = block.y if block.offset is None else (block.y.T - block.offset).T
    return y, None if block.weights is None else np.sqrt(block.weights)


def _reduce(reduction: Reduction, block: Block) -> tuple[Any, WeightTotals]:
    return block.reduced(reduction, *weighted_problem(block)), weight_totals(block)


def fit_linear(source: Source, tol: float) -> list[LinearFit]:
    """The fit of each column of the response."""
    width = source.encoding.width
    if source.is_small:
        return _fit_block(source.in_memory("a small fit").whole(), width, tol)
    piece, weights = source.reduce(partial(_reduce, CrossProducts))
    triangle = piece.triangle()
    if triangle is None:
        triangle = source.reduce(partial(_reduce, Triangle), dense=True)[0].triangle()
    if triangle.shape[1] == width + 1:
        return [LinearFit(solve(triangle, tol, most=weights.count), weights)]
    each = (triangle[:, [*range(width), j]] for j in range(width, triangle.shape[1]))
    return [
        LinearFit(solve(Triangle.of(columns).values, tol, most=weights.count), weights)
        for columns in each
    ]


def _fit_block(block: Block, width: int, tol: float) -> list[LinearFit]:
    y, roots = weighted_problem(block)
    rows, weights = block.beside(y, roots), weight_totals(block)
    if roots is None:
        return [LinearFit(fit, weights, left) for fit, left in solve_rows(rows, width, tol)]
    used, fits = roots > 0, []
    solved = solve_rows(rows[used], width, tol)
    for (fit, left), column in zip(solved, y.reshape(len(y), -1).T, strict=True):
        residuals = np.empty(len(y)) if used.all() else column - block.times(fit.known)
        residuals[used] = left / roots[used]
        fits.append(LinearFit(fit, weights, residuals))
    return fits


def gaussian_log_likelihood(rss: float, weights: WeightTotals, count: int) -> float:
    """The maximised log-likelihood, on `count` rows or degrees of freedom."""
    spread = math.log(2 * math.pi * rss / count) if rss > 0 else -math.inf
    return 0.5 * (float(weights.logs) - count * (spread + 1))
