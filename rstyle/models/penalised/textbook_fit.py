"""The textbooks' penalties, rescaled onto the engine, and their choice by cross-validation.

RSS + λ₁‖β‖₁ + λ₂‖β‖², divided by twice the total weight W, is the engine's objective with
l1 = λ₁ / 2W and l2 = λ₂ / W. A fold keeps l1 and l2, that is, the same penalty for each row.
"""

from typing import NamedTuple

import numpy as np

from ...core.arithmetic import Floats
from ...core.threads import parallel_map, serial_blas
from ...output.progress import Progress
from .arrays import GAUSSIAN
from .fit import choose_solver, entry_strength
from .folds import Curve, Folds, validation_curve
from .path import Path
from .problem import Rules, make_problem
from .response import Response, mean_of
from .sample import Sample, make_sample
from .spectral import right_svd
from .stepping import NEVER

_GRID = 100
_RIDGE_PARTS = 5


class Validation(NamedTuple):
    """The strengths that cross-validation tried, its curve, and the non-zero coefficients."""

    l1: Floats
    l2: Floats
    curve: Curve
    path: Path


def solve(sample: Sample, rules: Rules, l1: Floats, l2: Floats, progress: Progress | None) -> Path:
    """The fits at these strengths, in their order, in the sample's centred units."""
    order = np.lexsort((-l2, -l1))
    with serial_blas():
        solver = choose_solver(make_problem(sample, rules), not l1.any(), progress)
        return solver.solve(l1[order], l2[order], NEVER).take(np.argsort(order))


def cross_validate(
    sample: Sample, rules: Rules, folds: Folds, l1: float | None, l2: float | None
) -> Validation:
    """Try a grid for each strength that is None, and return the line of it with the best fit."""
    l1_grid, l2_grid = _grids(sample.without(None), rules, len(folds.of_row))
    if l1 is not None:
        lines = [(np.full(_GRID, l1), l2_grid)]
    else:
        parts = l2_grid[_GRID // 3 :: _GRID // (1 + _RIDGE_PARTS)] if l2 is None else [l2]
        lines = [(l1_grid, np.full(_GRID, part)) for part in parts]
    tasks = [None, *range(len(folds.names))]
    measure = "mse" if sample.family == GAUSSIAN else "deviance"
    with Progress("cross-validation", len(lines) * len(tasks) * _GRID, "fit") as progress:

        def validate(line: tuple[Floats, Floats]) -> Validation:
            def fit(fold: int | None) -> Path:
                held_out = None if fold is None else folds.held_out(fold)
                return solve(sample.without(held_out), rules, *line, progress)

            whole, *paths = parallel_map(fit, tasks)
            curve = validation_curve(sample, folds, paths.__getitem__, measure)
            return Validation(*line, curve, whole)

        return min(map(validate, lines), key=lambda tried: tried.curve.mean[tried.curve.best])


def _grids(sample: Sample, rules: Rules, rows: int) -> tuple[Floats, Floats]:
    """Falling strengths, from those that leave almost nothing to those that change little."""
    with serial_blas():
        problem = make_problem(sample, rules)
        scores = choose_solver(problem, False, None).entry_scores()
    l1_top = entry_strength(problem, scores) * (1 + 1e-6) or 1.0
    shrunk = problem.usable & (problem.penalty.ridge > 0)
    # Ridge halves a lone column's coefficient when l2 equals that column's curvature.
    curvatures = problem.penalty.size[shrunk] ** 2 / problem.penalty.ridge[shrunk]
    curvatures = curvatures if len(curvatures) else np.ones(1)
    l2_top = 100 * curvatures.sum()
    l2_bottom = 1e-4 * curvatures.min()
    l1_bottom = l1_top * (1e-2 if rows < problem.width else 1e-4)
    l1_bottom *= np.sqrt(curvatures.min() / curvatures.max())
    return np.geomspace(l1_top, l1_bottom, _GRID), np.geomspace(l2_top, l2_bottom, _GRID)


def null_deviance(family: int, response: Response, offset: Floats | None, intercept: bool) -> float:
    """The deviance of the offset, with an unpenalised intercept or without."""
    y, weights, *_ = response
    sample = make_sample(family, y.T[:, :0], y, weights, offset, intercept)
    rules = Rules(False, "free" if intercept else "none")
    null = solve(sample, rules, np.zeros(1), np.zeros(1), None)
    return 2 * float(sample.weights.sum()) * null.null_loss


@serial_blas()
def effective_df(sample: Sample, rules: Rules, path: Path, l1: Floats, l2: Floats) -> Floats:
    """The trace of each fit's hat matrix on the columns in use (Zou, Hastie and Tibshirani 2007).

    `path` is in the sample's centred units. A free intercept counts 1.
    """
    problem = make_problem(sample, rules)
    free = problem.has_free_intercept
    shrunk = problem.usable & (problem.penalty.ridge > 0)
    result, known, squares = np.empty(len(path)), np.empty(0, bool), np.empty(0)
    for step, beta in enumerate(path.dense(problem.width)[:, 0]):
        used = shrunk & ((beta != 0) | (l1[step] == 0))
        if sample.family != GAUSSIAN or not np.array_equal(used, known):
            weights = problem.outcome.weights
            if sample.family != GAUSSIAN:
                mean = mean_of(sample.family, sample.x @ beta + sample.offset[0])
                weights = weights * mean * (1 + 1e-15 - mean)
            root = np.sqrt(weights)[:, None]
            x, ones = root * sample.x[:, used], root * sample.x[:, :1]
            if free:
                x -= ones @ (ones.T @ x) / (ones.T @ ones)
            known, squares = used, right_svd(x / np.sqrt(problem.penalty.ridge[used]))[0] ** 2
        result[step] = free + (squares / (squares + l2[step])).sum()
    return result
