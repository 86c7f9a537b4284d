"""Sequential minimal optimisation, for the dual of every type of machine.

    maximise  target′β − ½ β′Kβ   with   low ≤ β ≤ high   and   Σβ fixed.

β is LIBSVM's α times the label, so one of its bounds is 0. A variable's score is its derivative,
target − Kβ. Each step moves weight from one variable to another, and the solution is reached when
none that can rise outscores one that can fall by the tolerance. The nu machines also fix Σ|β|, so
they pair variables only within the group of positive or of negative labels.

The choice of the pair is from Fan, Chen and Lin (2005), and the shrinking from Chang and Lin
(2011). Stopping at a tolerance of 1e-3 makes printed digits depend on the path, so ties (the last
variable wins), the order of the variables and the rounding of each sum are LIBSVM's too.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ...core.compiling import compiled, inner
from .kernel_loops import cached_row
from .watch import ALLOWANCE, ITERATIONS, STOP
from .workspace import BETA, DIAGONAL, HAND, HIGH, LOW, SCORE, TARGET, RowCache, Variables

_RISE, _FALL = 1, 2  # Shifted two bits up for the second group.
_FLAT = 1e-12  # The curvature that stands in for none.
_STEP_WORK = 100  # What a step costs beside its passes over the active variables.
_INF = np.inf
_FAR = 1e300  # Stands in for infinity, which the compiler would turn into a branch.


@intrinsic
def _larger(context: Any, first: Any, second: Any) -> Any:
    """``max`` of two doubles that are not NaN. A loop over Python's own does not vectorise."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        double = ir.DoubleType()
        kind = ir.FunctionType(double, [double, double])
        function = builder.module.declare_intrinsic("llvm.maxnum", [double], kind)
        return builder.call(function, arguments, fastmath=("nnan", "nsz"))

    return types.float64(types.float64, types.float64), generate


@inner
def _extremes(score: Any, moves: Any, active: int, group: int) -> tuple[float, float]:
    """The highest score that can rise, and the lowest that can fall."""
    rise, fall = np.uint8(_RISE << 2 * group), np.uint8(_FALL << 2 * group)
    top = depth = -_FAR
    for k in range(active):
        value = score[k]
        top = _larger(top, value if np.uint8(moves[k] & rise) else -_FAR)
        depth = _larger(depth, -value if np.uint8(moves[k] & fall) else -_FAR)
    return top if top > -_FAR else -_INF, -depth if depth > -_FAR else _INF


@inner
def _last_to_rise(score: Any, moves: Any, active: int, group: int, top: float) -> int:
    i = active - 1
    while i > 0 and not (score[np.uint64(i)] == top and moves[i] & (_RISE << 2 * group)):
        i -= 1
    return i


@inner
def _partner(
    table: Any, moves: Any, gains: Any, row: Any, i: int, active: int, group: int
) -> tuple[int, float]:
    """The variable whose fall, as `i` rises, gains most to second order; and twice that gain."""
    score, diagonal, fall = table[SCORE], table[DIAGONAL], np.uint8(_FALL << 2 * group)
    top, own, best = score[i], diagonal[i], -1.0
    for k in range(active):
        slope = top - score[k]
        curvature = own + diagonal[k] - 2.0 * row[k]
        gain = slope * slope / (curvature if curvature > 0 else _FLAT)
        gain = gain if (slope > 0) & (np.uint8(moves[k] & fall) != 0) else -1.0
        gains[k] = gain
        best = _larger(best, gain)
    j = active - 1
    while j > 0 and gains[np.uint64(j)] != best:
        j -= 1
    return j, best


@inner
def _step(table: Any, i: int, j: int, between: float) -> None:
    """Raise β at `i` and lower it at `j`, as far as the objective gains and the bounds allow."""
    curvature = table[DIAGONAL, i] + table[DIAGONAL, j] - 2.0 * between
    step = (table[SCORE, i] - table[SCORE, j]) / (curvature if curvature > 0 else _FLAT)
    total, ceiling, floor = table[BETA, i] + table[BETA, j], table[HIGH, i], table[LOW, j]
    risen, fallen = table[BETA, i] + step, table[BETA, j] - step
    if total > ceiling + floor or (total == ceiling + floor and ceiling == 0):
        if risen > ceiling:
            risen, fallen = ceiling, total - ceiling
    elif fallen < floor:
        risen, fallen = total - floor, floor
    table[BETA, i], table[BETA, j] = risen, fallen


@inner
def _add_row(sums: Any, row: Any, weight: float) -> None:
    for k in range(len(sums)):
        sums[k] += weight * row[k]


@inner
def _pack(packed: Any, row: Any, source: Any, active: int) -> None:
    for k in range(active):
        packed[k] = row[source[k]]


@inner
def _shrink(variables: Variables, active: int, tops: Any, bottoms: Any) -> int:
    """Move to the back the variables at a bound that no pair would move; count the rest."""
    table, moves, source = variables.table, variables.moves, variables.source
    idle = variables.gains
    for k in range(active):
        group = 1 if moves[k] >> 2 else 0
        bits, score = moves[k] >> 2 * group, table[SCORE, k]
        idle[k] = ((bits == _FALL) & (score > tops[group])) | (
            (bits == _RISE) & (score < bottoms[group])
        )
    k = 0
    while k < active:
        if idle[k]:
            active -= 1
            while active > k and idle[active]:
                active -= 1
            for line in range(len(table)):
                table[line, k], table[line, active] = table[line, active], table[line, k]
            moves[k], moves[active] = moves[active], moves[k]
            source[k], source[active] = source[active], source[k]
        k += 1
    return active


@inner
def _moves(table: Any, k: int, groups: int) -> int:
    beta, low = table[BETA, k], table[LOW, k]
    bits = _RISE * (beta < table[HIGH, k]) + _FALL * (beta > low)
    return bits << 2 if groups == 2 and low < 0 else bits


@inner
def _free_mean(score: Any, moves: Any, group: int, otherwise: float) -> float:
    total, count = 0.0, 0
    for k in range(len(moves)):
        if moves[k] == (_RISE | _FALL) << 2 * group:
            total += score[k]
            count += 1
    return total / count if count else otherwise


@inner
def _rescore(score: Any, active: int, rise: float, row_i: Any, fall: float, row_j: Any) -> None:
    for k in range(active):
        score[k] -= rise * row_i[k] + fall * row_j[k]


@inner
def _load(problem: Any, variables: Variables, cache: RowCache, fresh: bool) -> None:
    """Start on the cache's run of a problem. With a `fresh` kernel, forget the cached rows."""
    start, rows = cache.run[0], cache.run[1] - cache.run[0]
    for row in range(rows):
        for side in range(problem.shape[1]):
            for line in range(SCORE):
                variables.table[line, side * rows + row] = problem[line, side, start + row]
            variables.source[side * rows + row] = row
        variables.at_bound[row] = 0.0
    if fresh:
        cache.clock[HAND] = 0
        for row in range(rows):
            cache.slot_of[row] = -1
        for slot in range(len(cache.rows)):
            cache.row_in[slot], cache.last_use[slot] = -1, -len(cache.rows)


@compiled
def solve(
    problems: Any,
    edges: Any,
    kernels: Any,
    fresh: Any,
    cache: RowCache,
    variables: Variables,
    groups: int,
    tolerance: float,
    shrinking: bool,
    most_iterations: int,
    most_work: float,
    signals: Any,
    coefficients: Any,
    levels: Any,
    iterations: Any,
) -> None:
    """Solve each problem on each run of rows. Neighbours with one kernel share the cached rows.

    Adds each row's β to `coefficients`, and fills in each group's level and the iteration counts.
    A step's work is its active variables; past `most_work` the iterations count as used up.
    """
    table, source, all_moves, all_at_bound, gains, packed, packed_at = variables
    for task in range((len(edges) - 1) * len(problems)):
        run, number = task // len(problems), task % len(problems)
        start, rows = edges[run], edges[run + 1] - edges[run]
        if run and not number:
            for k in range(rows):
                cache.has_products[k] = False
        cache.run[0], cache.run[1] = start, start + rows
        kernel, size = kernels[number], rows * problems.shape[2]
        score, moves, at_bound = table[SCORE][:size], all_moves[:size], all_at_bound[:rows]
        period = min(size, 1000)
        _load(problems[number], variables, cache, fresh[number])
        for k in range(size):
            moves[k] = _moves(table, k, groups)
        active: Any = np.int64(0)  # A plain 0 would have Numba compile the callees twice.
        done = work = active
        countdown, used, row_i, row = period + 1, len(packed), packed, packed
        restore, shrink, near_end, in_order = True, False, False, size == rows
        tops = bottoms = (0.0, 0.0)
        while not signals[STOP]:
            if restore:
                # Work out the scores of the inactive variables: at the start, of all of them.
                for k in range(active, size):
                    score[k] = table[TARGET, k] - at_bound[source[k]]
                for k in range(active if done else size):
                    beta = table[BETA, k]
                    at_cost = beta == table[HIGH, k] + table[LOW, k]
                    if beta != 0 and not (done and at_cost) and not signals[STOP]:
                        row = cache.rows[cached_row(cache, kernel, np.int64(source[k]))]
                        _pack(packed, row, source[active:], size - active)
                        _add_row(score[active:], packed, -beta)
                        if at_cost:
                            _add_row(at_bound, row, beta)
                active, used, restore = size, len(packed), False
            if shrink:
                before, active, shrink = active, _shrink(variables, active, tops, bottoms), False
                if active < before:
                    used, in_order = len(packed), False

            for group in range(groups):
                top, bottom = _extremes(score, moves, active, group)
                tops = (tops[0], top) if group else (top, -_INF)
                bottoms = (bottoms[0], bottom) if group else (bottom, _INF)
            gap = _larger(tops[0] - bottoms[0], tops[1] - bottoms[1])
            countdown -= 1
            if not countdown:
                signals[ITERATIONS] += period
                if signals[ITERATIONS] > signals[ALLOWANCE]:
                    signals[STOP] = 1
                countdown, shrink = period + shrinking, shrinking
                if shrinking:
                    if not near_end and gap <= 10 * tolerance:
                        near_end, restore = True, active < size
                    continue
            if not gap >= tolerance or done >= most_iterations:
                if active == size:
                    break
                restore, countdown = True, 2  # Check the inactive ones, then shrink again.
                continue

            if used + 3 * active > len(packed):
                used = 0
                for k in range(active):
                    packed_at[k] = -1
            # Take each group's best riser with its row and partner, and last the winning partner.
            i = j = active - 1
            best = -1.0
            for group in range(groups + 1):
                k = j
                if group < groups:
                    k = _last_to_rise(score, moves, active, group, tops[group])
                if packed_at[k] < 0:
                    row = cache.rows[cached_row(cache, kernel, np.int64(source[k]))]
                    if not in_order:
                        _pack(packed[used:], row, source, active)
                        packed_at[k], used = used, used + active
                if not in_order:
                    row = packed[packed_at[k] :]
                if group < groups and tops[group] > bottoms[group]:
                    partner, gain = _partner(table, moves, gains, row, k, active, group)
                    if gain > best or (gain == best and partner > j):
                        i, j, best, row_i = k, partner, gain, row

            old = table[BETA, i], table[BETA, j]
            _step(table, i, j, np.float64(row_i[j]))
            _rescore(score, active, table[BETA, i] - old[0], row_i, table[BETA, j] - old[1], row)
            for side in range(2):
                k = j if side else i
                moves[k], cost = _moves(table, k, groups), table[HIGH, k] + table[LOW, k]
                if (table[BETA, k] == cost) != (old[side] == cost):
                    row = cache.rows[cached_row(cache, kernel, np.int64(source[k]))]
                    _add_row(at_bound, row, -cost if old[side] == cost else cost)
            work += active + _STEP_WORK
            done = done + 1 if work < most_work else most_iterations

        for k in range(size):
            coefficients[number, start + source[k]] += table[BETA, k]
        for group in range(groups):
            levels[number, run, group] = _free_mean(
                score, moves, group, (tops[group] + bottoms[group]) / 2
            )
        iterations[number, run] = done
