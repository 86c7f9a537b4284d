"""A whole path by proximal Newton steps on a working set, with warm starts and screening.

Each iteration takes the exact gradient and minimises a penalised quadratic model. The model's
Hessian is that of an earlier fit for as long as that is cheaper than a new one, which changes the
number of iterations but not where they end. Coefficients outside the working set are screened by
the strong rule (Tibshirani et al. 2012), and all are checked before a fit is accepted.
"""

import math
from typing import Any

from numba import njit

from ...core.arithmetic import Floats
from .arrays import (
    CROWDED,
    FINISHED,
    GAUSSIAN,
    PAUSED,
    POISSON,
    Fitted,
    Outcome,
    Penalty,
    Predictors,
    Quadratic,
    Schedule,
    Screen,
)
from .loops_data import (
    COMPILER,
    add_column,
    column_dot,
    dot,
    helper,
    update_fit,
)
from .loops_quadratic import minimise_quadratic
from .stepping import Ending, extrapolation, path_has_ended

helper(extrapolation)
helper(path_has_ended)

_WORK_BETWEEN_PAUSES = 3e8
_MOST_ITERATIONS = 200


@njit(cache=True, nogil=True, no_cfunc_wrapper=True, **COMPILER)
def follow_path(
    x: Predictors,
    outcome: Outcome,
    penalty: Penalty,
    schedule: Schedule,
    ending: Ending,
    fitted: Fitted,
    screen: Screen,
    model: Quadratic,
    frozen_mean: Floats,
    previous: Floats,
    states: Any,
    tolerance: float,
) -> int:
    """Solve from ``state.step`` on, until FINISHED, PAUSED for Ctrl-C, or CROWDED out of room.

    The Hessian is that at `frozen_mean`. `previous` has the coefficients before the last step.
    """
    state = states[0]
    state.work = 0.0
    width = len(x.starts) - 1
    while state.step < len(schedule.l1):
        if state.work > _WORK_BETWEEN_PAUSES:
            return PAUSED
        l1, l2 = schedule.l1[state.step], schedule.l2[state.step]
        if not state.evaluated:
            if not state.iteration:
                _warm_start(schedule, model, state)
            state.iteration += 1
            state.passes += 1
            if not _evaluate(x, outcome, penalty, fitted, screen, model, state, l1, l2):
                for a in range(state.members):
                    model.value[a] = 0.5 * (model.value[a] + previous[a])
                state.wasted = math.inf
                continue
            if outcome.family != GAUSSIAN and state.wasted >= state.members * state.members:
                _freeze(fitted.mean, frozen_mean, state)
            state.evaluated = 1
        noise = 1e-13 * math.sqrt(state.null_loss if state.null_loss else abs(state.loss))
        waiting = _admit(penalty, screen, model, state, l1, noise)
        if waiting and state.members == len(screen.members):
            return CROWDED
        if not _extend_hessian(x, outcome, frozen_mean, screen, model, state, fitted.link):
            return PAUSED
        state.evaluated = 0
        decrement, loss = _take_step(penalty, screen, model, previous, state, l1, l2, noise)

        # Steps shrink geometrically, so the last ratio says how far there still is to go.
        ratio = decrement / state.decrement if decrement < state.decrement else 1.0
        enough = tolerance * (abs(loss) + 1e-6 * state.null_loss)
        converged = decrement * ratio <= enough and decrement <= 1e5 * enough
        if state.iteration > 2 and not converged:
            state.wasted += 4 * state.members + 80 if ratio < 0.1 else math.inf
        state.decrement = decrement
        if state.iteration >= _MOST_ITERATIONS:
            state.unconverged += 1
        elif waiting or not converged:
            continue
        following = schedule.l1[state.step + (state.step + 1 < len(schedule.l1))]
        violated = _check_all(x, outcome, penalty, fitted, screen, state, l1, following, noise)
        if violated and state.iteration < _MOST_ITERATIONS:
            continue

        df = 0
        for a in range(state.members):
            schedule.solutions[state.step, a] = model.value[a]
            j = screen.members[a] % width
            if model.value[a] != 0 and j and screen.last_counted[j] != state.passes:
                screen.last_counted[j] = state.passes
                df += 1
        schedule.losses[state.step] = loss
        state.step += 1
        state.iteration = 0
        if path_has_ended(
            ending, outcome.family, schedule.losses, state.step - 1, state.null_loss, df
        ):
            break
    return FINISHED


@helper
def _warm_start(schedule: Schedule, model: Quadratic, state: Any) -> None:
    """Continue each coefficient's curve, as far as zero or its limit."""
    step, solutions = state.step, schedule.solutions
    state.objective, state.decrement = math.inf, 0.0
    recent, older = extrapolation(schedule.l1, schedule.l2, step, step)
    for a in range(state.members if recent else 0):
        last, second, third = solutions[step - 1, a], solutions[step - 2, a], solutions[step - 3, a]
        if third == 0:
            guess = last + (recent + older) * (last - second)
        else:
            guess = last + recent * (last - second) + older * (second - third)
        if model.lower[a] < guess < model.upper[a]:
            model.value[a] = guess if guess * last > 0 else 0.0


@helper
def _evaluate(
    x: Predictors,
    outcome: Outcome,
    penalty: Penalty,
    fitted: Fitted,
    screen: Screen,
    model: Quadratic,
    state: Any,
    l1: float,
    l2: float,
) -> bool:
    """Update the fit and the scores of members and candidates; False if the step went uphill."""
    width = len(x.starts) - 1
    classes, rows = outcome.y.shape
    for k in range(classes):
        for i in range(rows):
            fitted.link[k, i] = outcome.offset[k, i]
    objective = 0.0
    for a in range(state.members):
        c, value = screen.members[a], model.value[a]
        if value != 0:
            add_column(fitted.link[c // width], value, x, c % width)
            objective += l1 * (penalty.lasso[c] * abs(value))
            objective += 0.5 * l2 * penalty.ridge[c] * value * value
    state.loss = update_fit(outcome, fitted)
    objective += state.loss
    state.work += len(x.values) / width * (2 * state.members + state.candidates) + 40 * rows
    slack = 1e-10 * (abs(state.objective) + abs(outcome.saturated) + state.null_loss)
    if objective > state.objective + slack and state.iteration < _MOST_ITERATIONS:
        return False
    state.objective = objective
    for a in range(state.members + state.candidates):
        c = screen.members[a] if a < state.members else screen.candidates[a - state.members]
        screen.score[c] = column_dot(x, c % width, fitted.residual[c // width])
    return True


@helper
def _freeze(mean: Floats, frozen_mean: Floats, state: Any) -> None:
    """Start a new Hessian at the current fit."""
    for k in range(mean.shape[0]):
        for i in range(mean.shape[1]):
            frozen_mean[k, i] = mean[k, i]
    state.hessian_rows = state.factor_rows = 0
    state.wasted = 0.0


@helper
def _excess(penalty: Penalty, c: int, score: float, l1: float) -> float:
    """How hard a coefficient at zero is pulled away from it, in its column's units."""
    if (penalty.upper[c] if score > 0 else penalty.lower[c]) == 0:
        return -math.inf
    return (abs(score) - l1 * penalty.lasso[c]) / penalty.size[c]


@helper
def _admit(
    penalty: Penalty, screen: Screen, model: Quadratic, state: Any, l1: float, noise: float
) -> int:
    """Move candidates that want to leave zero into the working set; return how many must wait."""
    wanting, largest = 0, 0.0
    for i in range(state.candidates):
        excess = _excess(penalty, screen.candidates[i], screen.score[screen.candidates[i]], l1)
        wanting += excess > noise
        largest = excess if excess > largest else largest
    # Of a crowd, most are pulled only by what the strongest few will explain.
    bar = noise + (0.5 * (largest - noise) if wanting > 30 + state.members else 0.0)
    kept = 0
    for i in range(state.candidates):
        c, a = screen.candidates[i], state.members
        if a < len(screen.members) and _excess(penalty, c, screen.score[c], l1) > bar:
            screen.members[a], screen.is_member[c] = c, True
            model.lower[a], model.upper[a] = penalty.lower[c], penalty.upper[c]
            state.members += 1
            wanting -= 1
        else:
            screen.candidates[kept] = c
            kept += 1
    state.candidates = kept
    return wanting


@helper
def _extend_hessian(
    x: Predictors,
    outcome: Outcome,
    mean: Floats,
    screen: Screen,
    model: Quadratic,
    state: Any,
    weighted: Floats,
) -> bool:
    """Add the rows that the Hessian lacks; False if it is time to pause. `weighted` is scratch."""
    width = len(x.starts) - 1
    classes, rows = mean.shape
    for a in range(state.hessian_rows, state.members):
        if state.work > _WORK_BETWEEN_PAUSES:
            return False
        own = screen.members[a] // width
        column = weighted[own]
        for i in range(rows):
            column[i] = 0.0
        add_column(column, 1.0, x, screen.members[a] % width)
        for i in range(rows):
            column[i] *= outcome.weights[i] * mean[own, i]  # Gaussian's stay at 1.
        if outcome.family not in (GAUSSIAN, POISSON):
            for k in range(classes):
                for i in range(rows if k != own else 0):
                    weighted[k, i] = -column[i] * mean[k, i]
            for i in range(rows):
                column[i] *= 1 + 1e-15 - mean[own, i]
        for b in range(a + 1):
            c = screen.members[b]
            model.hessian[a, b] = column_dot(x, c % width, weighted[c // width])
            model.hessian[b, a] = model.hessian[a, b]
        state.hessian_rows += 1
        state.work += len(x.values) / width * a + 3 * classes * rows
    return True


@helper
def _take_step(
    penalty: Penalty,
    screen: Screen,
    model: Quadratic,
    previous: Floats,
    state: Any,
    l1: float,
    l2: float,
    noise: float,
) -> tuple[float, float]:
    """Minimise the model. Return the step's squared length in its metric, and the new loss."""
    for a in range(state.members):
        c = screen.members[a]
        if a < state.modelled and model.l2[a] != l2 * penalty.ridge[c]:
            state.factor_rows = 0
        model.l1[a], model.l2[a] = l1 * penalty.lasso[c], l2 * penalty.ridge[c]
        model.slope[a], previous[a] = screen.score[c], model.value[a]
    state.modelled = state.members
    minimise_quadratic(model, state, noise)
    decrement, loss = 0.0, state.loss
    for a in range(state.members):
        move, score = model.value[a] - previous[a], screen.score[screen.members[a]]
        decrement += move * (score - model.slope[a] + model.l2[a] * move)
        loss -= 0.5 * move * (score + model.slope[a])
    return decrement, loss


@helper
def _check_all(
    x: Predictors,
    outcome: Outcome,
    penalty: Penalty,
    fitted: Fitted,
    screen: Screen,
    state: Any,
    l1: float,
    following: float,
    noise: float,
) -> bool:
    """Whether any coefficient outside the working set wants to leave zero. Picks new candidates.

    The residual is a multiple of the last one checked plus a remainder, so by Cauchy-Schwarz most
    scores are known to be small without reading their columns.
    """
    width = len(x.starts) - 1
    classes, rows = outcome.y.shape
    strong = 2 * following - l1
    violated = False
    state.candidates = 0
    for k in range(classes):
        residual, checked = fitted.residual[k], screen.checked[k]
        multiple = dot(residual, checked, rows) / (dot(checked, checked, rows) + 1e-300)
        remainder = 0.0
        for i in range(rows):
            change = residual[i] - multiple * checked[i]
            remainder += change * change / (outcome.weights[i] + 1e-300)
            checked[i] = residual[i]
        remainder = math.sqrt(remainder)
        for c in range(k * width, (k + 1) * width):
            if screen.is_member[c]:
                continue
            screen.bound[c] = abs(multiple) * screen.bound[c] + remainder * penalty.size[c]
            if screen.bound[c] >= strong * penalty.lasso[c]:
                score = column_dot(x, c - k * width, residual)
                screen.bound[c] = abs(score)
                state.work += len(x.values) / width
                wants = _excess(penalty, c, score, l1) > noise
                violated = violated or wants
                if wants or _excess(penalty, c, score, strong) > 0:
                    screen.candidates[state.candidates] = c
                    state.candidates += 1
    return violated
