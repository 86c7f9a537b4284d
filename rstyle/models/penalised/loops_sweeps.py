"""Coordinate descent on the residuals, for working sets too large to keep a Hessian of."""

import math

from numba import njit

from ...core.arithmetic import Floats, Ints
from .arrays import Fitted, Outcome, Predictors
from .loops_data import COMPILER, add_column, column_dot, helper, shrunk, update_fit

compiled = njit(cache=True, nogil=True, no_cfunc_wrapper=True, **COMPILER)


@compiled
def add_columns(link: Floats, x: Predictors, columns: Ints, amounts: Floats) -> None:
    """Add a combination of columns."""
    for a in range(len(columns)):
        if amounts[a] != 0:
            add_column(link, amounts[a], x, columns[a])


@compiled
def column_dots(out: Floats, x: Predictors, columns: Ints, vector: Floats) -> None:
    """The inner product of each column with a vector."""
    for a in range(len(columns)):
        out[a] = column_dot(x, columns[a], vector)


@compiled
def refit(outcome: Outcome, fitted: Fitted) -> float:
    """Set the means and residuals from the link, and return half the mean deviance."""
    return update_fit(outcome, fitted)


@compiled
def weighted_sums(sums: Floats, x: Predictors, columns: Ints, weights: Floats) -> None:
    """Each column's weighted sum and sum of squares, in the two rows of `sums`."""
    for a in range(len(columns)):
        start, stop = x.starts[columns[a]], x.starts[columns[a] + 1]
        values, rows = x.values[start:stop], x.rows[start:stop]
        total = squares = 0.0
        for i in range(len(values)):
            weighted = values[i] * (weights[i] if x.dense else weights[rows[i]])
            total += weighted
            squares += weighted * values[i]
        sums[0, a], sums[1, a] = total, squares


@helper
def _add_weighted(target: Floats, amount: float, x: Predictors, j: int, weights: Floats) -> None:
    values = x.values[x.starts[j] : x.starts[j + 1]]
    if x.dense:
        for i in range(len(values)):
            target[i] += amount * values[i] * weights[i]
    else:
        rows = x.rows[x.starts[j] : x.starts[j + 1]]
        for i in range(len(values)):
            target[rows[i]] += amount * values[i] * weights[rows[i]]


@compiled
def sweep(
    x: Predictors,
    columns: Ints,
    beta: Floats,
    residual: Floats,
    weights: Floats,
    sums: Floats,
    terms: Floats,
    centred: bool,
    most: int,
    enough: float,
) -> tuple[int, float, bool]:
    """Sweep a weighted least-squares problem until it is solved or progress is slow.

    `terms` has each coefficient's l1, l2, lower and upper. If `centred`, the intercept in
    ``beta[0]`` follows every move, which centres sparse columns without touching their zeros.
    Returns the sweeps made, the largest squared move of the first, and whether it is solved.
    """
    uniform = True
    for i in range(len(weights)):
        uniform &= weights[i] == weights[0]
    shift = column_dot(x, 0, residual) / sums[0, 0] if centred else 0.0
    first, last, solved, count = shift * shift * sums[0, 0], 0.0, False, 0
    while count < most and not solved:
        largest = 0.0
        for a in range(1 if centred else 0, len(columns)):
            mean = sums[0, a] / sums[0, 0] if centred else 0.0
            spread = sums[1, a] - mean * sums[0, a]
            pull = column_dot(x, columns[a], residual) - shift * sums[0, a] + spread * beta[a]
            new = shrunk(pull, spread + terms[1, a], terms[0, a], terms[2, a], terms[3, a])
            move = new - beta[a]
            if move != 0:
                beta[a] = new
                shift -= move * mean
                if uniform:
                    add_column(residual, -move * weights[0], x, columns[a])
                else:
                    _add_weighted(residual, -move, x, columns[a], weights)
                largest = max(largest, (spread + terms[1, a]) * move * move)
        count += 1
        first = max(first, largest) if count == 1 else first
        # Moves shrink geometrically at this rate, which says how far there still is to go.
        rate = min(math.sqrt(largest / last), 0.99) if last else 0.99
        solved = largest * rate * rate <= enough * (1 - rate) * (1 - rate)
        if count >= 3 and rate > 0.7:
            break
        last = largest
    beta[0] += shift
    return count, first, solved
