"""Choosing a solver, and glmnet's path: its λ sequence, its scaling and its conventions."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.arithmetic import Floats
from ...core.errors import InputError
from ...core.records import record
from ...core.threads import serial_blas
from ...output.progress import Progress
from .arrays import GAUSSIAN, MULTINOMIAL
from .newton import INFINITE, NewtonSolver
from .path import Path
from .problem import Problem, Rules, make_problem
from .sample import Sample
from .spectral import RidgeSolver, RotatedSolver
from .stepping import NEVER, Ending

Solver = NewtonSolver | RidgeSolver | RotatedSolver
_GLMNET_INFINITY = 9.9e35
_LEAST_ALPHA = 1e-3  # Below this, the λ sequence is that of this alpha.
_LEAST_RATIO = 1e-6


@record
class Plan:
    """glmnet's arguments, checked. `lambdas`, if the user gave any, fall."""

    rules: Rules
    alpha: float
    lambdas: Floats | None
    nlambda: int
    ratio: float | None
    ending: Ending
    pmax: int

    @property
    def length(self) -> int:
        """The most fits that the path can have."""
        return self.nlambda if self.lambdas is None else len(self.lambdas)


class Fit(NamedTuple):
    """A path in the data's own units, and the penalty at each of its fits."""

    lambdas: Floats
    path: Path
    passed_pmax: bool = False


def choose_solver(problem: Problem, is_ridge: bool, progress: Progress | None) -> Solver:
    """The quickest solver for a problem. `is_ridge` says that l1 will be zero."""
    if is_ridge and isinstance(problem.x, np.ndarray) and not problem.has_limits:
        if problem.outcome.family == GAUSSIAN:
            return RidgeSolver(problem)
        if problem.width > 1.5 * len(problem.x):
            return RotatedSolver(problem, progress)
    return NewtonSolver(problem, progress)


def entry_strength(problem: Problem, scores: Floats) -> float:
    """The least l1 that holds every penalised coefficient at zero."""
    penalised = problem.usable & (problem.penalty.lasso > 0)
    return float((abs(scores[:, penalised]) / problem.penalty.lasso[penalised]).max(initial=0))


def glmnet_path(sample: Sample, rows: int, plan: Plan, progress: Progress | None) -> Fit:
    """Fit the path that glmnet would fit to a sample of `rows` rows, to the optimum."""
    with serial_blas():
        problem = make_problem(sample, plan.rules)
        if not problem.usable[1:].any():
            raise InputError(
                "Every column of `x` is constant or excluded: there is nothing to fit."
            )
        solver = choose_solver(problem, plan.alpha == 0, progress)
        _check_varies(sample, problem, solver.null_loss)
        # glmnet scales a Gaussian response to unit variance, which divides the ridge part.
        y_scale = np.sqrt(2 * solver.null_loss) if sample.family == GAUSSIAN else 1.0
        if plan.lambdas is None:
            lambdas, path = _automatic_path(problem, solver, rows, plan, y_scale)
        else:
            lambdas = plan.lambdas
            path = solver.solve(lambdas * plan.alpha, lambdas * (1 - plan.alpha) / y_scale, NEVER)
    path = path.shifted(sample.centres, sample.y_centre)
    if sample.family == MULTINOMIAL:
        path = _symmetric(path, problem, lambdas[: len(path)], plan.alpha)
    if len(path.columns) - 1 > plan.pmax:
        ever_used = np.logical_or.accumulate(path.values[:, :, 1:].any(axis=1)).sum(axis=1)
        if (allowed := np.count_nonzero(ever_used <= plan.pmax)) < len(path):
            if not allowed:
                raise InputError(f"The first fit already uses over `pmax` = {plan.pmax} columns.")
            return Fit(lambdas[:allowed], path.take(slice(allowed)), True)
    return Fit(lambdas[: len(path)], path)


def _check_varies(sample: Sample, problem: Problem, null_loss: float) -> None:
    scale = problem.outcome.weights @ problem.outcome.y[0] ** 2 + 1e-8 * sample.y_centre**2
    # Counts that are all zero have no scale, and are fitted by a rate that is tiny but not zero.
    rounding = 1e-22 * scale if sample.family == GAUSSIAN else 1e-14 * np.sqrt(scale) + 1e-290
    if null_loss <= rounding:
        raise InputError("`y` is constant, so there is nothing to explain.")


def _automatic_path(
    problem: Problem, solver: Solver, rows: int, plan: Plan, y_scale: float
) -> tuple[Floats, Path]:
    scores = entering = solver.entry_scores()
    is_small_gaussian = problem.outcome.family == GAUSSIAN and problem.width <= 500
    if plan.alpha == 0 and problem.has_unpenalised_columns and not is_small_gaussian:
        # Here glmnet takes its sequence from the fit of the intercept alone.
        ones = np.r_[0.0, np.ones(problem.width - 1)]
        alone = replace(problem, penalty=problem.penalty._replace(lasso=ones, ridge=ones))
        entering = NewtonSolver(alone, None).entry_scores()
    largest = entry_strength(problem, entering) / max(plan.alpha, _LEAST_ALPHA)
    if largest == 0:
        raise InputError(
            "No penalised column is correlated with the response, so there is no λ sequence. "
            "Give `lambda_`."
        )
    ratio = (1e-2 if rows < problem.width - 1 else 1e-4) if plan.ratio is None else plan.ratio
    lambdas = largest * max(ratio, _LEAST_RATIO) ** np.linspace(0, 1, plan.nlambda)
    l1, l2 = lambdas * plan.alpha, lambdas * (1 - plan.alpha) / y_scale
    # The first fit is at λ = ∞, though it is reported under the largest of the sequence.
    if plan.alpha == 0:
        l2[0] = _GLMNET_INFINITY
    else:
        l1[0] = l1[0] * (1 + 1e-6) if plan.alpha >= _LEAST_ALPHA else INFINITE
    path = solver.solve(l1, l2, plan.ending)
    if plan.alpha == 0:  # Too small for a solver to notice, but not zero, so they count in Df.
        _, ridge, lower, upper, _ = (part[path.columns] for part in problem.penalty)
        tiny = (scores[:, path.columns] / (l2[0] * np.where(ridge, ridge, 1))).clip(lower, upper)
        path.values[0] = np.where(ridge, tiny, path.values[0])
    return lambdas, path


def _symmetric(path: Path, problem: Problem, lambdas: Floats, alpha: float) -> Path:
    """Adding a number to a column's coefficient in every class changes no probability.

    Where the penalty does not settle that number, glmnet centres on the median under the lasso
    and on the mean otherwise.
    """
    lasso, _, lower, upper, _ = (part[path.columns] for part in problem.penalty)
    values = path.values
    shift = np.median(values, axis=1) if alpha == 1 else 0.0
    shift = np.where(lambdas[:, None] * lasso == 0, values.mean(axis=1), shift)
    shift = shift.clip(values.max(axis=1) - upper, values.min(axis=1) - lower)
    return replace(path, values=values - shift[:, None])
