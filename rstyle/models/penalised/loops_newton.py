"""A whole path by proximal Newton steps on a working set, with warm starts and screening.

Each iteration takes the exact gradient and minimises a penalised quadratic model. The model's
Hessian is that of an earlier fit for as long as that is cheaper than a new one, which changes the
number of iterations but not where they end.
"""

import math
from typing import Any

from ...core.arithmetic import Floats, Ints
from .arrays import (
    CROWDED,
    FINISHED,
    GAUSSIAN,
    PAUSED,
    POISSON,
    WANTS_HESSIAN,
    Fitted,
    Outcome,
    Predictors,
    Quadratic,
    Schedule,
)
from .loops_data import add_column, column_dot, compiled, helper, keep_short, update_fit
from .loops_quadratic import minimise_quadratic
from .loops_screening import admit, check_all
from .stepping import Ending, extrapolation, path_has_ended

helper(extrapolation)
helper(path_has_ended)

_WORK_BETWEEN_PAUSES = 3e8
_MOST_ITERATIONS = 200
_WORTH_LEAVING = 1e6  # Multiplications.


@compiled
def follow_path(
    x: Predictors,
    outcome: Outcome,
    schedule: Schedule,
    ending: Ending,
    fitted: Fitted,
    model: Quadratic,
    coefficients: Any,
    members: Any,
    candidates: Ints,
    frozen_mean: Floats,
    checked: Floats,
    states: Any,
    tolerance: float,
) -> int:
    """Solve from ``state.step`` on, until FINISHED, PAUSED for Ctrl-C, or CROWDED out of room.

    It also leaves when it WANTS_HESSIAN rows in a number that `hessian` makes sooner.
    The Hessian is that at `frozen_mean`. `checked` is the residual at the last full check.
    """
    keep_short()
    family, _, weights, offset, saturated = outcome
    l1, l2, losses, solutions = schedule
    link, mean, residual = fitted
    state, slope = states[0], model.slope
    is_tall = x.dense and len(weights) >= 500
    price = 0.3 if is_tall else 1.0  # A tall problem's Hessian is made in tiles, which costs less.
    state.work = 0.0
    while state.step < len(l1):
        if state.work > _WORK_BETWEEN_PAUSES:
            return PAUSED
        if not state.evaluated:
            if not state.iteration:
                state.l1, state.l2 = l1[state.step], l2[state.step]
                _warm_start(
                    extrapolation(l1, l2, state.step, state.step), solutions, members, state
                )
            _set_link(x, offset, link, members, state)
            state.loss = update_fit(outcome, fitted)
            if _went_uphill(coefficients, members, state, saturated):
                continue
            _set_scores(x, residual, coefficients, members, candidates, state)
            if family != GAUSSIAN and state.wasted >= price * state.members * state.members:
                _copy(mean, frozen_mean)
                state.hessian_rows = state.factor_rows = state.wasted = 0
            state.evaluated = 1
        waiting = admit(coefficients, members, candidates, state)
        if waiting and state.members == len(members):
            return CROWDED
        lacking = state.members - state.hessian_rows
        if is_tall and lacking >= 8 and lacking * state.members * len(weights) > _WORTH_LEAVING:
            return WANTS_HESSIAN
        if not _extend_hessian(
            x, family, weights, frozen_mean, model.hessian, members, state, link
        ):
            return PAUSED
        state.evaluated = 0
        _set_model(slope, coefficients, members, state)
        minimise_quadratic(model, members, state)
        converged = _has_converged(slope, coefficients, members, state, tolerance) and not waiting
        exhausted = state.iteration >= _MOST_ITERATIONS
        if converged or exhausted:
            following = l1[state.step + (state.step + 1 < len(l1))]
            screen = coefficients, candidates
            violated = check_all(x, weights, residual, checked, screen, state, following)
            if exhausted or not violated:
                state.unconverged += violated or not converged
                df = _record_solution(solutions[state.step], coefficients, members, state)
                losses[state.step] = state.loss
                state.step += 1
                state.iteration = 0
                if path_has_ended(ending, family, losses, state.step - 1, state.null_loss, df):
                    break
    return FINISHED


@helper
def _copy(source: Floats, target: Floats) -> None:
    for k in range(source.shape[0]):
        for i in range(source.shape[1]):
            target[k, i] = source[k, i]


@helper
def _warm_start(shares: tuple[float, float], solutions: Floats, members: Any, state: Any) -> None:
    """Continue each coefficient's curve, as far as zero or its limit."""
    state.objective, state.decrement = math.inf, 0.0
    recent, older = shares
    for a in range(state.members if recent else 0):
        member = members[a]
        last, second, third = (
            member.value,
            solutions[state.step - 2, a],
            solutions[state.step - 3, a],
        )
        guess = (
            last + recent * (last - second) + older * (second - third if third else last - second)
        )
        if member.lower < guess < member.upper:
            member.value = guess if guess * last > 0 else 0.0


@helper
def _set_link(x: Predictors, offset: Floats, link: Floats, members: Any, state: Any) -> None:
    keep_short()
    _copy(offset, link)
    for a in range(state.members):
        member = members[members[a].by_column]
        if member.value != 0:
            add_column(link[member.group], member.value, x, member.column)
    state.work += len(x.values) / len(x.starts) * (2 * state.members + state.candidates)
    state.work += 40 * link.size


@helper
def _set_scores(
    x: Predictors, residual: Floats, coefficients: Any, members: Any, candidates: Ints, state: Any
) -> None:
    for a in range(state.members + state.candidates):
        if a < state.members:
            c = members[members[a].by_column].coefficient
        else:
            c = candidates[a - state.members]
        own = coefficients[c]
        own.score = column_dot(x, own.column, residual[own.group])


@helper
def _went_uphill(coefficients: Any, members: Any, state: Any, saturated: float) -> bool:
    """Count a pass. If the last step raised the objective, halve it and ask for a new Hessian."""
    state.iteration += 1
    state.passes += 1
    state.noise = 1e-13 * math.sqrt(state.null_loss if state.null_loss else abs(state.loss))
    objective = state.loss
    for a in range(state.members):
        own, size = coefficients[members[a].coefficient], abs(members[a].value)
        objective += size * (state.l1 * own.lasso + 0.5 * state.l2 * own.ridge * size)
    slack = 1e-10 * (abs(state.objective) + abs(saturated) + state.null_loss)
    if objective <= state.objective + slack or state.iteration >= _MOST_ITERATIONS:
        state.objective = objective
        return False
    for a in range(state.members):
        member = members[a]
        member.value = 0.5 * (member.value + member.previous)
    state.wasted = math.inf
    return True


@helper
def _extend_hessian(
    x: Predictors,
    family: int,
    weights: Floats,
    mean: Floats,
    hessian: Floats,
    members: Any,
    state: Any,
    weighted: Floats,
) -> bool:
    """Add the rows that the Hessian lacks; False if it is time to pause. `weighted` is scratch."""
    classes, rows = mean.shape
    # Only classes compete. The Gaussian's `mean` stays at 1.
    competing = 0.0 if family in (GAUSSIAN, POISSON) else 1.0
    for a in range(state.hessian_rows, state.members):
        if state.work > _WORK_BETWEEN_PAUSES:
            return False
        own = members[a].group
        column, own_mean = weighted[own], mean[own]
        for i in range(rows):
            column[i] = 0.0
        add_column(column, 1.0, x, members[a].column)
        for turn in range(1, classes + 1):
            k = own + turn - (classes if own + turn >= classes else 0)  # The own class comes last.
            target, other_mean, same = weighted[k], mean[k], 1 + 1e-15 if k == own else 0.0
            for i in range(rows):
                target[i] = (
                    column[i] * weights[i] * own_mean[i] * (same - competing * other_mean[i])
                )
        for b in range(a + 1):
            other = members[b]
            hessian[a, b] = hessian[b, a] = column_dot(x, other.column, weighted[other.group])
        state.hessian_rows += 1
        state.work += len(x.values) / len(x.starts) * a + 3 * mean.size
    return True


@helper
def _set_model(slope: Floats, coefficients: Any, members: Any, state: Any) -> None:
    """Centre the quadratic model on the current fit."""
    for a in range(state.members):
        member = members[a]
        own = coefficients[member.coefficient]
        if member.l2 != state.l2 * own.ridge:
            state.factor_rows = 0
        member.l1, member.l2 = state.l1 * own.lasso, state.l2 * own.ridge
        slope[a], member.previous = own.score, member.value


@helper
def _has_converged(
    slope: Floats, coefficients: Any, members: Any, state: Any, tolerance: float
) -> bool:
    """Measure the step just taken in the model's metric, and carry the loss along it."""
    decrement = 0.0
    for a in range(state.members):
        member = members[a]
        move, score = member.value - member.previous, coefficients[member.coefficient].score
        decrement += move * (score - slope[a] + member.l2 * move)
        state.loss -= 0.5 * move * (score + slope[a])
    # Steps shrink geometrically, so the last ratio says how far there still is to go.
    ratio = decrement / state.decrement if 0 < decrement < state.decrement else 1.0
    enough = tolerance * (abs(state.loss) + 1e-6 * state.null_loss)
    converged = decrement * ratio <= enough and decrement <= 1e5 * enough
    if state.iteration > 2 and not converged:
        state.wasted += 4 * state.members + 80 if ratio < 0.1 else math.inf
    state.decrement = decrement
    return bool(converged)


@helper
def _record_solution(solution: Floats, coefficients: Any, members: Any, state: Any) -> int:
    """Write the members' values, and count the columns in use."""
    df = 0
    for a in range(state.members):
        member = members[a]
        solution[a], first = member.value, coefficients[member.column]
        if member.value != 0 and member.column and first.counted != state.passes:
            first.counted = state.passes
            df += 1
    return df
