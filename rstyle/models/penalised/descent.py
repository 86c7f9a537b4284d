"""Eight fits side by side, by coordinate descent with Anderson acceleration.

Arrays end in an axis of eight lanes, one for each fit; coefficients are (classes, columns, lanes).
The acceleration is that of Bertrand and Massias (2021).
"""

from typing import NamedTuple

import numpy as np

from ...core.arithmetic import Bools, Floats, Ints
from ...core.threads import stop_if_abandoned
from . import loops_sweeps as loops
from .arrays import GAUSSIAN, MULTINOMIAL, POISSON, Fitted, Outcome, aligned
from .loops_data import refit
from .loops_lanes import LANES
from .path import Path
from .problem import Problem

_MOST_SWEEPS = 20_000
_WORK_PER_ROUND = 1e8
_ROUNDS_REMEMBERED = 10
_MOST_HALVINGS = 40
_NEARLY_ALL = 0.7  # Past this share of the columns, screening saves less than a second try costs.
_ROUGH = 1e9  # A rough fit's tolerance, over the true one.


class Widened(NamedTuple):
    """The outcome with each row once for every lane, and the columns' sums under its weights."""

    outcome: Outcome
    sums: Floats


def widened(problem: Problem) -> Widened:
    """What all the batches of a path share."""
    family, *arrays, saturated = problem.outcome
    y, weights, offset = (np.repeat(array, LANES, axis=-1) for array in arrays)
    sums, columns = np.empty((2, problem.width, LANES)), np.arange(problem.width)
    loops.weighted_sums(sums, problem.predictors, columns, weights.reshape(-1, LANES))
    return Widened(Outcome(family, y, weights, offset, LANES * saturated), sums)


class Descent:
    """The search for the fits at eight strengths. Their objectives are summed into one."""

    def __init__(
        self, problem: Problem, shared: Widened, l1: Floats, l2: Floats, null_loss: float
    ) -> None:
        self._problem, (self._outcome, self._sums), self._null_loss = problem, shared, null_loss
        lasso, ridge, lower, upper, _ = (part[:, None] for part in problem.penalty)
        self._terms = np.array(np.broadcast_arrays(l1 * lasso, l2 * ridge, lower, upper))
        parts = aligned(3, *problem.outcome.y.shape, LANES)
        self._link, self._mean, self._residual = parts
        self._fitted = Fitted(*parts.reshape(3, problem.classes, -1))
        self._enough = 20 * problem.tolerance * null_loss
        self._sweeps = 0

    def solve(self, beta: Floats, strong: Floats) -> Path:
        """The fits, from the guess `beta`. Columns pulled past the l1 `strong` are tried first."""
        problem = self._problem
        working = np.asarray(beta.any(axis=(0, 2)))
        working[0] = True
        columns = working.nonzero()[0]
        loss = self._evaluate(columns, beta.take(columns, axis=1))
        entering = self._pulled(working, strong * problem.penalty.lasso[:, None])
        working[entering] = True
        if np.count_nonzero(working) > _NEARLY_ALL * np.count_nonzero(problem.usable):
            working |= problem.usable
        # A rough fit shows which columns are missing, before the last digits are paid for.
        is_rough = bool((problem.usable & ~working).any())
        while True:
            columns = working.nonzero()[0]
            enough = self._enough * (_ROUGH if is_rough else 1)
            start = beta.take(columns, 1)
            beta[:, columns], loss, solved = self._minimise(columns, start, loss, enough)
            entering = self._pulled(working, self._terms[0] * (0.95 if is_rough else 1))
            if not (solved and (is_rough or len(entering))):
                break
            working[entering] = True
            is_rough = is_rough and len(entering) > 0.05 * len(columns)
        fitted, losses = problem.new_fit(), np.empty(LANES)
        for lane in range(LANES):
            fitted.link[:] = self._link[:, :, lane]
            losses[lane] = refit(problem.outcome, fitted)
        values = beta[:, columns].transpose(2, 0, 1)
        return Path(columns, values, losses, self._null_loss, self._sweeps, not solved)

    def _evaluate(self, columns: Ints, beta: Floats) -> float:
        """Set the links, means and residuals, and return the sum of the losses."""
        self._fitted.link[:] = self._outcome.offset
        for link, amounts in zip(self._link, beta, strict=True):
            loops.add_columns(link, self._problem.predictors, columns, amounts)
        return float(refit(self._outcome, self._fitted))

    def _pulled(self, working: Bools, bar: Floats) -> Ints:
        """The other columns whose scores pass `bar`; of a crowd, only the strongest."""
        problem = self._problem
        columns = (problem.usable & ~working).nonzero()[0]
        scores = np.empty((problem.classes, len(columns), LANES))
        for out, residual in zip(scores, self._residual, strict=True):
            loops.column_dots(out, problem.predictors, columns, residual)
        scores *= np.where(scores > 0, *self._terms[:1:-1].take(columns, axis=1)) != 0
        excess = (abs(scores) - bar[columns]).max(axis=(0, 2)) / problem.penalty.size[columns]
        count = np.count_nonzero(excess > 1e-13 * np.sqrt(self._null_loss))
        most = 4 * np.count_nonzero(working) + 1000 if self._terms[0].any() else count
        return columns[np.argsort(-excess)[: min(count, most)]]

    def _minimise(
        self, columns: Ints, beta: Floats, loss: float, enough: float
    ) -> tuple[Floats, float, bool]:
        """The minimum over `columns`, its loss, and whether it was reached."""
        terms = self._terms.take(columns, axis=1)
        l1, l2, lower, upper = terms

        def objective(beta: Floats, loss: float) -> float:
            return loss + float((abs(beta) * l1 + 0.5 * beta**2 * l2).sum())

        rounds: list[tuple[Floats, Floats]] = []
        while self._sweeps < _MOST_SWEEPS:
            stop_if_abandoned()
            swept, solved = self._round(columns, beta, terms, enough)
            if solved:
                return swept, self._evaluate(columns, swept), True
            before = objective(beta, loss)
            ceiling = before + 1e-13 * (abs(before) + abs(self._outcome.saturated))
            rounds = [*rounds, (beta, swept)][-_ROUNDS_REMEMBERED:]
            trial, share = swept, 0.5
            if len(rounds) > 1:
                mixed = _anderson(rounds, self._problem.penalty.size[columns, None])
                trial, share = (mixed * ((mixed * swept > 0) | (l1 == 0))).clip(lower, upper), 1.0
            loss = self._evaluate(columns, trial)
            while objective(trial, loss) > ceiling and share > 0.5**_MOST_HALVINGS:
                trial, share, rounds = beta + share * (swept - beta), share / 2, []
                loss = self._evaluate(columns, trial)
            beta = trial
        return beta, loss, False

    def _round(
        self, columns: Ints, beta: Floats, terms: Floats, enough: float
    ) -> tuple[Floats, bool]:
        """Some sweeps of each class's quadratic model, and whether they show `beta` to be final."""
        problem = self._problem
        x, family = problem.predictors, problem.outcome.family
        work = len(x.values) * len(columns) / problem.width
        most = int(np.clip(_WORK_PER_ROUND / work, 1, 30 if family == GAUSSIAN else 4))
        # Classes take turns, so their moves shrink slowly; one Newton step squares the error.
        settled = {GAUSSIAN: np.inf, MULTINOMIAL: 1e-3}.get(family, 1e5) * enough
        # Overshooting a little converges sooner, the more so the fewer rows there are to a column.
        relaxation = 1 + 0.6 * min(len(columns) / len(problem.outcome.weights), 0.3)
        swept, solved = beta.copy(), True
        for k, values in enumerate(swept):
            weights, sums = self._outcome.weights.reshape(-1, LANES), self._sums.take(columns, 1)
            if family != GAUSSIAN:
                if k:
                    loops.add_columns(self._link[k - 1], x, columns, swept[k - 1] - beta[k - 1])
                    refit(self._outcome, self._fitted)
                mean = self._mean[k]
                variance = mean if family == POISSON else mean * (1 + 1e-15 - mean)
                weights = np.multiply(weights, variance, out=mean)
                loops.weighted_sums(sums, x, columns, weights)
            elif not np.ptp(problem.outcome.weights):
                weights = weights[:1]
            count, first, done = loops.sweep(
                *(
                    x,
                    columns,
                    values,
                    self._residual[k],
                    weights,
                    sums,
                    terms,
                    aligned(3, LANES),
                ),
                *(problem.has_free_intercept, most, enough, relaxation),
            )
            self._sweeps += count
            solved = solved and done and not first > settled
        return swept, solved


def _anderson(rounds: list[tuple[Floats, Floats]], sizes: Floats) -> Floats:
    """For each lane, the combination of the rounds' ends whose moves most nearly cancel."""
    starts, ends = (np.array(part) for part in zip(*rounds, strict=True))
    moves = ((ends - starts) * sizes).reshape(len(rounds), -1, LANES).transpose(2, 0, 1).copy()
    products = moves @ moves.transpose(0, 2, 1)
    products += np.eye(len(rounds)) * (1e-10 * products + 1e-200)
    shares = np.linalg.solve(products, np.ones((LANES, len(rounds), 1)))[:, :, 0]
    return np.asarray(np.einsum("rkjl,lr->kjl", ends, shares / shares.sum(axis=1, keepdims=True)))
