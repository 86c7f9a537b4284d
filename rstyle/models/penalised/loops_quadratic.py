"""The exact minimum of a penalised quadratic on the working set.

Coordinate descent (Friedman, Hastie and Tibshirani 2010) finds which coefficients are free, and
a Cholesky solve on those finishes what descent would take thousands of sweeps over when columns
are correlated. The factor is kept from one solve to the next, a row added or removed at a time.
"""

import math
from typing import Any

from .arrays import Quadratic
from .loops_data import add_multiple, dot, helper, shrunk

# An aliased column gets this share of its diagonal as its pivot. The step along the flat direction
# is then very long, and is cut where the first coefficient reaches zero, which removes the alias.
_SMALLEST_PIVOT = 1e-13
_MOST_SWEEPS = 2000


@helper
def minimise_quadratic(model: Quadratic, state: Any, noise: float) -> None:
    """Move ``model.value`` to the minimum. A change in the fit below `noise` is no change."""
    size = state.members
    swept = 0.0
    for _ in range(_MOST_SWEEPS):
        moved = free = 0
        for a in range(size):
            old, diagonal = model.value[a], model.hessian[a, a]
            curvature = diagonal + model.l2[a]
            pull = model.slope[a] + diagonal * old
            new = shrunk(pull, curvature, model.l1[a], model.lower[a], model.upper[a])
            if curvature * (new - old) * (new - old) > noise * noise or (new == 0 and old != 0):
                model.value[a] = new
                add_multiple(model.slope, old - new, model.hessian[a], size)
                moved += 1
            free += new != 0
        if not moved:
            break
        swept += moved * size
        kept = state.factor_rows
        # Where descent converges fast, it is done before a new factor would have paid for itself.
        if 40 * swept >= free * free * free - kept * kept * kept:
            _match_factor(model, state)
            _solve_free(model, state, noise)
    state.work += 4 * swept


@helper
def _is_free(model: Quadratic, a: int) -> bool:
    return model.value[a] != 0 and model.lower[a] < model.value[a] < model.upper[a]


@helper
def _match_factor(model: Quadratic, state: Any) -> None:
    """Make the factor that of the free coefficients."""
    for a in range(state.members):
        model.factored[a] = False
    for row in range(state.factor_rows - 1, -1, -1):
        if _is_free(model, model.order[row]):
            model.factored[model.order[row]] = True
        else:
            _remove_row(model, state, row)
    for a in range(state.members):
        if _is_free(model, a) and not model.factored[a]:
            last = state.factor_rows
            new = model.factor[last]
            for row in range(last):
                known = dot(model.factor[row], new, row)
                new[row] = (model.hessian[a, model.order[row]] - known) / model.factor[row, row]
            diagonal = model.hessian[a, a] + model.l2[a]
            pivot, least = diagonal - dot(new, new, last), _SMALLEST_PIVOT * diagonal
            new[last] = math.sqrt(pivot if pivot > least else least)
            model.order[last] = a
            state.factor_rows += 1
            state.work += last * last


@helper
def _remove_row(model: Quadratic, state: Any, removed: int) -> None:
    """Move the later rows up, and restore the triangle by Givens rotations."""
    factor, cosine, sine = model.factor, model.scratch[0], model.scratch[1]
    state.factor_rows -= 1
    for row in range(removed, state.factor_rows):
        model.order[row] = model.order[row + 1]
        source, target = factor[row + 1], factor[row]
        for j in range(removed):
            target[j] = source[j]
        carried = source[removed]
        for j in range(removed, row):
            target[j] = cosine[j] * carried + sine[j] * source[j + 1]
            carried = cosine[j] * source[j + 1] - sine[j] * carried
        target[row] = math.sqrt(carried * carried + source[row + 1] * source[row + 1])
        cosine[row], sine[row] = carried / target[row], source[row + 1] / target[row]


@helper
def _solve_free(model: Quadratic, state: Any, noise: float) -> None:
    """Take Newton's step, fixing each coefficient that it carries to zero or to a limit."""
    factor, order, value = model.factor, model.order, model.value
    step, pull, start = model.scratch[2], model.scratch[3], model.scratch[4]
    for a in range(state.members):
        start[a] = value[a]
        pull[a] = model.slope[a] - model.l2[a] * value[a] - math.copysign(model.l1[a], value[a])
    remaining = 1.0
    while True:
        rows = state.factor_rows
        for row in range(rows):
            a = order[row]
            rest = remaining * pull[a] - dot(factor[row], step, row)
            # Rounding error must not push aliased columns along their flat direction.
            is_noise = rest * rest < 1e-2 * noise * noise * model.hessian[a, a]
            step[row] = 0.0 if is_noise else rest / factor[row, row]
        share, blocking, wall = 1.0, -1, 0.0
        for row in range(rows - 1, -1, -1):
            step[row] /= factor[row, row]
            add_multiple(step, -step[row], factor[row], row)
            a = order[row]
            limit = model.upper[a] if step[row] > 0 else model.lower[a]
            if model.l1[a] > 0 and step[row] * start[a] < 0:
                limit = 0.0
            if abs(limit - value[a]) < share * abs(step[row]):
                share, blocking, wall = abs((limit - value[a]) / step[row]), row, limit
        for row in range(rows):
            value[order[row]] += share * step[row]
        if blocking < 0:
            break
        value[order[blocking]] = wall
        remaining *= 1 - share
        _remove_row(model, state, blocking)
    for a in range(state.members):
        if value[a] != start[a]:
            add_multiple(model.slope, start[a] - value[a], model.hessian[a], state.members)
