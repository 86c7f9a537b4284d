"""The main solver: room for the compiled Newton loops, and the calls that drive them."""

import numpy as np

from ...core.arithmetic import Floats
from ...core.threads import stop_if_abandoned
from ...output.progress import Progress
from .arrays import CROWDED, GAUSSIAN, PAUSED, POISSON, STATE, Penalty, Quadratic, Schedule, Screen
from .path import Path, joined
from .problem import Problem
from .stepping import NEVER, Ending

INFINITE = 1e150  # A strength that holds every penalised coefficient at zero.
_NULL_TOLERANCE = 1e-26


class NewtonSolver:
    """Solves a problem along a path. It starts at the fit of the unpenalised columns alone."""

    def __init__(self, problem: Problem, progress: Progress | None) -> None:
        self._problem, self._progress = problem, progress
        shape, count = problem.outcome.y.shape, problem.classes * problem.width
        room = min(count, _room(problem))
        self._penalty = self._for_all_classes(problem.penalty)
        self._fitted = problem.new_fit()
        self._frozen_mean = np.ones(shape)
        self._previous = np.zeros(room)
        self._states = np.zeros(1, STATE)
        self._states["wasted"] = np.inf
        self._screen = Screen(
            members=np.zeros(room, np.int64),
            is_member=np.zeros(count, bool),
            candidates=np.zeros(count, np.int64),
            score=np.zeros(count),
            bound=np.zeros(count),
            checked=np.zeros(shape),
            last_counted=np.zeros(problem.width, np.int64),
        )
        value, slope, l1, l2, lower, upper = np.zeros((6, room))
        self._model = Quadratic(
            *(np.empty((room, room)), value, slope, l1, l2, lower, upper, np.empty((room, room))),
            *(np.zeros(room, np.int64), np.zeros(room, bool), np.zeros((5, room))),
        )
        self._fit_null_model()

    def _for_all_classes(self, penalty: Penalty) -> Penalty:
        classes = self._problem.classes
        return penalty if classes == 1 else Penalty(*(np.tile(part, classes) for part in penalty))

    def _fit_null_model(self) -> None:
        problem, outcome = self._problem, self._problem.outcome
        if outcome.family == POISSON and problem.has_free_intercept:
            largest = outcome.offset.max()
            exposure = outcome.weights @ np.exp(outcome.offset[0] - largest)
            self._model.value[0] = np.log(outcome.weights @ outcome.y[0] / exposure) - largest
            self._model.lower[0], self._model.upper[0] = -np.inf, np.inf
            self._screen.is_member[0] = self._states["members"] = 1
        # The null deviance is that of the intercept alone, whatever else is unpenalised.
        lasso = np.ones(problem.width)
        lasso[0] = problem.penalty.lasso[0]
        penalty = self._for_all_classes(problem.penalty._replace(lasso=lasso))
        null, _ = self._follow(penalty, np.array([INFINITE]), np.zeros(1), NEVER, _NULL_TOLERANCE)
        self.null_loss = max(float(null.losses[0]), 0.0)
        self._states["null_loss"] = self.null_loss

    def entry_scores(self) -> Floats:
        """Minus the gradient, (classes, columns), once the unpenalised columns are fitted."""
        problem = self._problem
        residual = self._fitted.residual
        if (problem.usable[1:] & (problem.penalty.lasso[1:] == 0)).any():
            infinite = np.array([INFINITE])
            start = self._solve(infinite, np.zeros(1), NEVER, _NULL_TOLERANCE)
            from .sweeps import evaluate

            evaluate(problem, start.columns, start.values[0], fitted := problem.new_fit())
            residual = fitted.residual
        return problem.scores(residual)

    def solve(self, l1: Floats, l2: Floats, ending: Ending) -> Path:
        """The fits at these falling strengths, as far as `ending` allows."""
        return self._solve(l1, l2, ending, self._problem.tolerance)

    def _solve(self, l1: Floats, l2: Floats, ending: Ending, tolerance: float) -> Path:
        path, is_crowded = self._follow(self._penalty, l1, l2, ending, tolerance)
        if is_crowded:
            from .sweeps import continue_path

            path = joined(
                [path, *continue_path(self._problem, path, l1, l2, ending, self._progress)]
            )
        return path

    def _follow(
        self, penalty: Penalty, l1: Floats, l2: Floats, ending: Ending, tolerance: float
    ) -> tuple[Path, bool]:
        from .loops_newton import follow_path

        problem, state = self._problem, self._states[0]
        schedule = Schedule(l1, l2, np.zeros(len(l1)), np.zeros((len(l1), len(self._previous))))
        state["step"] = state["iteration"] = state["evaluated"] = state["unconverged"] = 0
        status = PAUSED
        while status == PAUSED:
            stop_if_abandoned()
            done = state["step"]
            status = follow_path(
                *(problem.predictors, problem.outcome, penalty, schedule, ending, self._fitted),
                *(self._screen, self._model, self._frozen_mean, self._previous, self._states),
                tolerance,
            )
            if self._progress is not None:
                self._progress.advance(int(state["step"] - done) * (len(l1) > 1))
        fits, size = state["step"], state["members"]
        classes, columns = np.divmod(self._screen.members[:size], problem.width)
        is_used = np.zeros(problem.width, bool)
        is_used[0] = is_used[columns] = True
        used = is_used.nonzero()[0]
        values = np.zeros((fits, problem.classes, len(used)))
        values[:, classes, used.searchsorted(columns)] = schedule.solutions[:fits, :size]
        counts = int(state["passes"]), int(state["unconverged"])
        path = Path(used, values, schedule.losses[:fits], float(state["null_loss"]), *counts)
        return path, status == CROWDED


def _room(problem: Problem) -> int:
    """The largest working set whose Hessian is cheaper to keep than to do without."""
    entries = len(problem.predictors.values) // problem.width
    most = 2000 if problem.outcome.family == GAUSSIAN else 1200
    return max(
        min(max(2 * entries, 400 if not problem.predictors.dense else 1000), most), problem.classes
    )
