"""The rest of a path, once too many coefficients are in use to keep their Hessian.

Rounds of coordinate descent are accelerated by Anderson's method (Bertrand and Massias 2021).
Fits are made two at a time, each from a guess along the path, so two cores can share them.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...core.arithmetic import Floats, Ints
from ...core.threads import parallel_map, stop_if_abandoned
from ...output.progress import Progress
from . import loops_sweeps as loops
from .arrays import GAUSSIAN, MULTINOMIAL, POISSON, Fitted
from .path import Path
from .problem import Problem
from .stepping import NEVER, Ending, extrapolation, path_has_ended

_MOST_SWEEPS = 20_000
_WORK_PER_ROUND = 2e8
_ROUNDS_REMEMBERED = 10


def evaluate(problem: Problem, columns: Ints, beta: Floats, fitted: Fitted) -> float:
    """Set `fitted` for the coefficients (classes, columns), and return the loss."""
    fitted.link[:] = problem.outcome.offset
    for link, amounts in zip(fitted.link, beta, strict=True):
        loops.add_columns(link, problem.predictors, columns, amounts)
    return float(loops.refit(problem.outcome, fitted))


def continue_path(
    problem: Problem,
    path: Path,
    l1: Floats,
    l2: Floats,
    ending: Ending = NEVER,
    progress: Progress | None = None,
) -> Iterator[Path]:
    """Yield each fit that `path` still lacks."""
    recent = list(path.take(slice(-3, None)).dense(problem.width))
    recent = recent or [np.zeros((problem.classes, problem.width))]
    losses = np.concatenate([path.losses, np.zeros(len(l1) - len(path))])
    sums = np.empty((2, problem.width))
    loops.weighted_sums(sums, problem.predictors, np.arange(problem.width), problem.outcome.weights)

    def solve(known: int, step: int) -> Path:
        guess = last = recent[-1]
        newer, older = extrapolation(l1, l2, known, step)
        if newer:
            second, third = recent[-2], recent[-3]
            earlier = np.where(third == 0, last - second, second - third)
            guess = last + newer * (last - second) + older * earlier
            guess = (guess * (guess * last > 0)).clip(problem.penalty.lower, problem.penalty.upper)
        descent = _Descent(problem, sums, l1[step], l2[step], path.null_loss)
        return descent.solve(guess.copy(), 2 * l1[step] - l1[max(known - 1, 0)])

    for known in range(len(path), len(l1), 2):
        steps = range(known, min(known + 2, len(l1)))
        for step, fit in zip(steps, list(parallel_map(partial(solve, known), steps)), strict=True):
            yield fit
            if progress is not None:
                progress.advance()
            recent = [*recent[-2:], fit.dense(problem.width)[0]]
            losses[step] = fit.losses[0]
            family = problem.outcome.family
            if path_has_ended(ending, family, losses, step, path.null_loss, fit.df[0]):
                return


class _Descent:
    """The search for one fit. `sums` are the columns' sums and squares under the row weights."""

    def __init__(self, problem: Problem, sums: Floats, l1: float, l2: float, null_loss: float):
        self._problem, self._sums, self._null_loss = problem, sums, null_loss
        penalty = problem.penalty
        self._terms = np.array(
            [l1 * penalty.lasso, l2 * penalty.ridge, penalty.lower, penalty.upper]
        )
        self._fitted = problem.new_fit()
        self._enough = 20 * problem.tolerance * null_loss
        self._sweeps = 0

    def solve(self, beta: Floats, strong: float) -> Path:
        """The fit, from the guess `beta`. Columns with scores past `strong` are tried first."""
        problem = self._problem
        working = beta.any(axis=0)
        working[0] = True
        columns = working.nonzero()[0]
        loss = evaluate(problem, columns, beta.take(columns, axis=1), self._fitted)
        bar, solved = np.maximum(strong * problem.penalty.lasso, 0.8 * self._terms[0]), None
        while True:
            entering = self._pulled((problem.usable & ~working).nonzero()[0], bar, len(columns))
            if solved is not None and not (solved and len(entering)):
                values = beta.take(columns, axis=1)[None]
                return Path(columns, values, np.array([loss]), 0.0, self._sweeps, not solved)
            working[entering] = True
            columns = working.nonzero()[0]
            beta[:, columns], loss, solved = self._minimise(columns, beta.take(columns, 1), loss)
            bar = self._terms[0]

    def _pulled(self, columns: Ints, bar: Floats, in_use: int) -> Ints:
        """Those of `columns` whose scores pass `bar`; of a crowd, only the strongest."""
        problem = self._problem
        scores = np.empty((problem.classes, len(columns)))
        for out, residual in zip(scores, self._fitted.residual, strict=True):
            loops.column_dots(out, problem.predictors, columns, residual)
        allowed = np.where(scores > 0, self._terms[3, columns], self._terms[2, columns]) != 0
        excess = ((abs(scores) * allowed).max(axis=0) - bar[columns]) / problem.penalty.size[
            columns
        ]
        count = np.count_nonzero(excess > 1e-13 * np.sqrt(self._null_loss))
        most = in_use + 500 if self._terms[0].any() else count
        return columns[np.argsort(-excess)[: min(count, most)]]

    def _minimise(self, columns: Ints, beta: Floats, loss: float) -> tuple[Floats, float, bool]:
        """The minimum over `columns`, its loss, and whether it was reached."""
        terms = self._terms.take(columns, axis=1)
        l1, l2, lower, upper = terms

        def objective(beta: Floats, loss: float) -> float:
            return loss + float((abs(beta) @ l1 + 0.5 * beta**2 @ l2).sum())

        starts: list[Floats] = []
        ends: list[Floats] = []
        while self._sweeps < _MOST_SWEEPS:
            stop_if_abandoned()
            before = objective(beta, loss)
            ceiling = before + 1e-13 * (abs(before) + abs(self._problem.outcome.saturated))
            swept, solved = self._round(columns, beta, terms)
            starts, ends = (
                [*starts, beta][-_ROUNDS_REMEMBERED:],
                [*ends, swept][-_ROUNDS_REMEMBERED:],
            )
            trials = [swept]
            if len(ends) > 1 and not solved:
                mixed = _anderson(starts, ends, self._problem.penalty.size[columns])
                trials.insert(0, (mixed * ((mixed * swept > 0) | (l1 == 0))).clip(lower, upper))
            for halvings in range(40):
                trial = trials.pop(0) if trials else beta + 0.5**halvings * (swept - beta)
                loss = evaluate(self._problem, columns, trial, self._fitted)
                if solved or objective(trial, loss) <= ceiling:
                    break
                starts, ends = [], []
            beta = trial
            if solved:
                return beta, loss, True
        return beta, loss, False

    def _round(self, columns: Ints, beta: Floats, terms: Floats) -> tuple[Floats, bool]:
        """Some sweeps of each class's quadratic model, and whether they show `beta` to be final."""
        problem, fitted = self._problem, self._fitted
        x, family = problem.predictors, problem.outcome.family
        work = len(x.values) * len(columns) / problem.width
        most = int(np.clip(_WORK_PER_ROUND / work, 1, 30 if family == GAUSSIAN else 4))
        # Classes take turns, so their moves shrink slowly; one Newton step squares the error.
        settled = {GAUSSIAN: np.inf, MULTINOMIAL: 1e-3 * self._enough}.get(
            family, 1e5 * self._enough
        )
        swept, solved = beta.copy(), True
        for k, row in enumerate(swept):
            weights, sums = problem.outcome.weights, self._sums.take(columns, axis=1)
            if family != GAUSSIAN:
                if k:
                    loops.add_columns(fitted.link[k - 1], x, columns, swept[k - 1] - beta[k - 1])
                    loops.refit(problem.outcome, fitted)
                mean = fitted.mean[k]
                weights = weights * (mean if family == POISSON else mean * (1 + 1e-15 - mean))
                loops.weighted_sums(sums, x, columns, weights)
            count, first, done = loops.sweep(
                *(x, columns, row, fitted.residual[k], weights, sums, terms),
                *(problem.has_free_intercept, most, self._enough),
            )
            self._sweeps += count
            solved = solved and done and first <= settled
        return swept, solved


def _anderson(starts: list[Floats], ends: list[Floats], sizes: Floats) -> Floats:
    """The combination of the rounds' ends whose moves most nearly cancel."""
    moves = ((np.array(ends) - starts) * sizes).reshape(len(ends), -1)
    products = moves @ moves.T
    products += np.diag(1e-10 * products.diagonal() + 1e-300)
    shares = np.linalg.solve(products, np.ones(len(ends)))
    return np.tensordot(shares / shares.sum(), ends, axes=1)
