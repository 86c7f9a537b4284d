"""The main solver: room for the compiled Newton loops, and the calls that drive them."""

import threading
from contextlib import ExitStack
from typing import Any

import numpy as np

from ...core.arithmetic import Floats
from ...core.loading import without_collection
from ...core.threads import stop_if_abandoned
from ...output.progress import Progress
from .arrays import (
    COEFFICIENT,
    CROWDED,
    GAUSSIAN,
    MEMBER,
    PAUSED,
    POISSON,
    STATE,
    WANTS_HESSIAN,
    Quadratic,
    Schedule,
)
from .path import Path, joined
from .problem import Problem
from .response import mean_of
from .stepping import NEVER, Ending
lazy from .hessian import extend_hessian
lazy from .loops_data import refit
lazy from .loops_newton import follow_path
lazy from .sweeps import continue_path

INFINITE = 1e150  # A strength that holds every penalised coefficient at zero.
_NULL_TOLERANCE = 1e-26
_LEAST_THINNED, _LEAST_STRIDE = 2000, 5
_loading, _is_loaded = threading.Lock(), threading.Event()


class NewtonSolver:
    """Solves a problem along a path, starting from the fit of the intercept alone."""

    def __init__(self, problem: Problem, progress: Progress | None) -> None:
        self._problem, self._progress = problem, progress
        shape, count = problem.outcome.y.shape, problem.classes * problem.width
        room = min(count, max(_room(problem), problem.classes))
        self._coefficients = np.zeros(count, COEFFICIENT)
        by_class = self._coefficients.reshape(problem.classes, -1)
        by_class["group"] = np.arange(problem.classes)[:, None]
        by_class["column"] = np.arange(problem.width)
        for name, values in problem.penalty._asdict().items():
            by_class[name] = values
        self._members = np.zeros(room, MEMBER)
        self._candidates = np.zeros(count, np.int64)
        self._fitted = problem.new_fit()
        self._frozen_mean, self._checked = np.ones(shape), np.zeros(shape)
        (hessian, factor), (slope, step) = np.empty((2, room, room)), np.zeros((2, room))
        self._model = Quadratic(hessian, slope, factor, np.zeros(room, np.int64), step)
        self._states = np.zeros(1, STATE)
        self._states["wasted"] = np.inf

        if problem.outcome.family == POISSON and problem.has_free_intercept:
            self._start_at_mean_rate()
        # The null deviance is that of the intercept alone, whatever else is unpenalised.
        by_class["lasso"][:, 1:] = 1
        self.null_loss = max(float(self._fit_unpenalised()[0].losses[0]), 0.0)
        by_class["lasso"] = problem.penalty.lasso
        self._states["null_loss"] = self.null_loss

    def _start_at_mean_rate(self) -> None:
        """Newton's method would take many steps to reach large counts from a rate of 1."""
        _, y, weights, offset, _ = self._problem.outcome
        exposure = weights @ np.exp(offset[0] - offset.max())
        intercept = self._members[0]
        intercept["value"] = np.log(max(weights @ y[0], 1e-300) / exposure) - offset.max()
        intercept["lower"], intercept["upper"] = -np.inf, np.inf
        self._coefficients["is_member"][0] = self._states["members"] = 1

    def _fit_unpenalised(self) -> tuple[Path, bool]:
        found = self._follow(np.array([INFINITE]), np.zeros(1), NEVER, _NULL_TOLERANCE, None)
        self._states["unconverged"] = 0
        return found

    def entry_scores(self) -> Floats:
        """Minus the gradient, (classes, columns), once the unpenalised columns are fitted."""
        problem = self._problem
        if problem.has_unpenalised_columns:
            nothing, is_crowded = self._fit_unpenalised()
            if is_crowded:
                (fit,) = continue_path(problem, nothing, np.array([INFINITE]), np.zeros(1))
                link = problem.x[:, fit.columns] @ fit.values[0].T + problem.outcome.offset.T
                residual = problem.outcome.y - mean_of(problem.outcome.family, link).T
                self._fitted.residual[:] = problem.outcome.weights * residual
        return np.asarray(self._fitted.residual @ problem.x)

    def solve(self, l1: Floats, l2: Floats, ending: Ending) -> Path:
        """The fits at these falling strengths, as far as `ending` allows."""
        if ending is NEVER:  # Otherwise the path starts at the fit of the intercept alone.
            self._start_from_some_rows(l1[:1], l2[0])
        path, is_crowded = self._follow(l1, l2, ending, self._problem.tolerance, self._progress)
        if is_crowded:
            rest = continue_path(self._problem, path, l1, l2, ending, self._progress)
            path = joined([path, *rest])
        return path

    def _start_from_some_rows(self, l1: Floats, l2: float) -> None:
        """On tall data, take the first and longest Newton steps on a fraction of the rows."""
        problem = self._problem
        family, _, weights, offset, _ = problem.outcome
        stride = len(weights) // max(_LEAST_THINNED, 100 * len(self._coefficients))
        if stride < _LEAST_STRIDE or family == GAUSSIAN or not problem.predictors.dense:
            return
        if weights[::stride].sum() < 0.5 / stride:  # They do not stand for the rest.
            return
        rough = NewtonSolver(problem.thinned(stride, l2), None)
        path, is_crowded = rough._follow(l1, np.ones(1), NEVER, rough._problem.tolerance, None)
        self._fitted.link[:] = path.dense(problem.width)[0] @ problem.x.T + offset
        if is_crowded or not refit(problem.outcome, self._fitted) < self.null_loss:
            return
        count = rough._states["members"][0]
        self._members[:count] = rough._members[:count]
        self._members["value"][count:] = 0
        self._coefficients["is_member"] = rough._coefficients["is_member"]
        self._states[["members", "candidates", "hessian_rows", "factor_rows"]] = count, 0, 0, 0
        self._states["wasted"] = np.inf

    def _follow(
        self, l1: Floats, l2: Floats, ending: Ending, tolerance: float, progress: Progress | None
    ) -> tuple[Path, bool]:
        problem, state = self._problem, self._states[0]
        schedule = Schedule(l1, l2, np.zeros(len(l1)), np.zeros((len(l1), len(self._members))))
        state["step"] = state["iteration"] = state["evaluated"] = 0
        status = PAUSED
        while status in (PAUSED, WANTS_HESSIAN):
            stop_if_abandoned()
            done = state["step"]
            status = _follow_path(
                *(problem.predictors, problem.outcome, schedule, ending, self._fitted, self._model),
                *(self._coefficients, self._members, self._candidates),
                *(self._frozen_mean, self._checked, self._states, tolerance),
            )
            if status == WANTS_HESSIAN:
                members, known = self._members[: state["members"]], state["hessian_rows"]
                extend_hessian(problem, self._frozen_mean, members, self._model.hessian, known)
                state["hessian_rows"] = len(members)
            if progress is not None:
                progress.advance(int(state["step"] - done))
        fits, members = state["step"], self._members[: state["members"]]
        is_used = np.zeros(problem.width, bool)
        is_used[0] = is_used[members["column"]] = True
        used = is_used.nonzero()[0]
        values = np.zeros((fits, problem.classes, len(used)))
        places = used.searchsorted(members["column"])
        values[:, members["group"], places] = schedule.solutions[:fits, : len(members)]
        counts = int(state["passes"]), int(state["unconverged"])
        path = Path(used, values, schedule.losses[:fits], float(state["null_loss"]), *counts)
        return path, status == CROWDED


def _follow_path(*arguments: Any) -> int:
    """Call the compiled loop. Collecting garbage would slow its first call, which loads Numba."""
    with ExitStack() as first_call:
        if not _is_loaded.is_set():
            first_call.enter_context(_loading)
            first_call.enter_context(without_collection())
            first_call.callback(_is_loaded.set)
        return int(follow_path(*arguments))


def _room(problem: Problem) -> int:
    """The largest working set whose Hessian is cheaper to keep than to do without."""
    entries = len(problem.predictors.values) // problem.width
    if problem.predictors.dense:
        return min(max(entries, 1000), 2000 if problem.outcome.family == GAUSSIAN else 1200)
    # A sparse Hessian is slow to make, and wasted if the working set then outgrows it.
    count = problem.classes * problem.width
    return count if count <= min(entries, 600) else 200
