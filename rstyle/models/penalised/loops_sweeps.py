"""Coordinate descent on the residuals, for working sets too large to keep a Hessian of.

Every array here but the data has a last axis of eight lanes, which hold eight fits.
"""

import math
from typing import Any

from ...core.arithmetic import Floats, Ints
from ...core.prefetch import prefetch
from .arrays import Predictors
from .loops_data import compiled, helper, shrunk
from .loops_lanes import LANES, load, spread, store

_AHEAD = 32  # Entries. A sparse column's rows lie too far apart for the processor to foresee.


@helper
def _column(x: Predictors, j: int) -> tuple[Floats, Any]:
    """A column's values, and their rows."""
    start, stop = x.starts[j], x.starts[j + 1]
    first = 0 if x.dense else start
    return x.values[start:stop], x.rows[first : first + stop - start]


@helper
def _dot(values: Floats, rows: Any, vectors: Floats) -> Any:
    """Two running sums, so that neither waits for its own last addition."""
    even = odd = spread(0.0)
    for pair in range(len(values) >> 1):
        if 2 * pair + _AHEAD + 1 < len(rows):
            prefetch(vectors, rows[2 * pair + _AHEAD])
            prefetch(vectors, rows[2 * pair + _AHEAD + 1])
        even = even + spread(values[2 * pair]) * load(vectors, rows[2 * pair])
        odd = odd + spread(values[2 * pair + 1]) * load(vectors, rows[2 * pair + 1])
    if len(values) & 1:
        even = even + spread(values[-1]) * load(vectors, rows[-1])
    return even + odd


@helper
def _add(targets: Floats, amounts: Any, values: Floats, rows: Any) -> None:
    for i in range(len(values)):
        if i + _AHEAD < len(rows):
            prefetch(targets, rows[i + _AHEAD])
        store(targets, rows[i], load(targets, rows[i]) + amounts * spread(values[i]))


@compiled
def add_columns(links: Floats, x: Predictors, columns: Ints, amounts: Floats) -> None:
    """Add a combination of columns."""
    for a in range(len(columns)):
        values, rows = _column(x, columns[a])
        _add(links, load(amounts, a), values, rows)


@compiled
def column_dots(out: Floats, x: Predictors, columns: Ints, vectors: Floats) -> None:
    """The inner product of each column with the vectors."""
    for a in range(len(columns)):
        values, rows = _column(x, columns[a])
        store(out, a, _dot(values, rows, vectors))


@compiled
def weighted_sums(sums: Floats, x: Predictors, columns: Ints, weights: Floats) -> None:
    """Each column's weighted sum, in ``sums[0]``, and sum of squares, in ``sums[1]``."""
    for a in range(len(columns)):
        values, rows = _column(x, columns[a])
        total = squares = spread(0.0)
        for i in range(len(values)):
            weighted = spread(values[i]) * load(weights, rows[i])
            total, squares = total + weighted, squares + weighted * spread(values[i])
        store(sums[0], a, total)
        store(sums[1], a, squares)


@compiled
def sweep(
    x: Predictors,
    columns: Ints,
    beta: Floats,
    residuals: Floats,
    weights: Floats,
    sums: Floats,
    terms: Floats,
    lanes: Floats,
    centred: bool,
    most: int,
    enough: float,
    relaxation: float,
) -> tuple[int, float, bool]:
    """Sweep a weighted least-squares problem until it is solved or progress is slow.

    `weights` has one row if all rows weigh the same. `terms` has each coefficient's l1, l2, lower
    and upper. If `centred`, the intercept in ``beta[0]`` follows every move, which centres sparse
    columns without touching their zeros. Returns the sweeps made, the largest squared move of the
    first, and whether the problem is solved. Each move is `relaxation` times the best one.
    `lanes` is three rows of scratch.
    """
    scores, undone, shift = lanes[0], lanes[1], lanes[2]
    values, rows = _column(x, 0)
    store(lanes, 0, _dot(values, rows, residuals))
    first, last, solved, count = 0.0, 0.0, False, 0
    for lane in range(LANES):
        shift[lane] = scores[lane] / sums[0, 0, lane] if centred else 0.0
        first += shift[lane] * scores[lane]
    while count < most and not solved:
        largest = 0.0
        for a in range(1 if centred else 0, len(columns)):
            values, rows = _column(x, columns[a])
            store(lanes, 0, _dot(values, rows, residuals))
            moved = 0.0
            for lane in range(LANES):
                total, old = sums[0, a, lane], beta[a, lane]
                mean = total / sums[0, 0, lane] if centred else 0.0
                curvature = sums[1, a, lane] - mean * total
                pull = scores[lane] - shift[lane] * total + curvature * old
                curvature += terms[1, a, lane]
                pull += (1 / relaxation - 1) * curvature * old
                curvature /= relaxation
                new = shrunk(pull, curvature, terms[0, a, lane], terms[2, a, 0], terms[3, a, 0])
                beta[a, lane], undone[lane] = new, old - new
                shift[lane] += (old - new) * mean
                change = curvature * (old - new) * (old - new)
                moved = change if change > moved else moved
            largest = moved if moved > largest else largest
            amounts = load(lanes, 1)
            if moved and len(weights) == 1:
                _add(residuals, amounts * load(weights, 0), values, rows)
            elif moved:
                for i in range(len(values)):
                    weighted = spread(values[i]) * load(weights, rows[i])
                    store(residuals, rows[i], load(residuals, rows[i]) + amounts * weighted)
        count += 1
        first += largest if count == 1 else 0.0
        # Moves shrink geometrically at this rate, which says how far there still is to go.
        rate = math.sqrt(largest / last) if largest < 0.98 * last else 0.99
        solved = largest * rate * rate <= enough * (1 - rate) * (1 - rate)
        if count >= 3 and rate > 0.7:
            break
        last = largest
    for lane in range(LANES):
        beta[0, lane] += shift[lane]
    return count, first, solved
