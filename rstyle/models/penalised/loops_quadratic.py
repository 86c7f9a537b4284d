"""The exact minimum of a penalised quadratic on the working set.

Coordinate descent (Friedman, Hastie and Tibshirani 2010) finds which coefficients are free, and
a Cholesky solve on those finishes what descent would take thousands of sweeps over when columns
are correlated. The factor is kept from one solve to the next, a row added or removed at a time.
"""

import math
from typing import Any

from ...core.arithmetic import Floats, Ints
from .arrays import Quadratic
from .loops_data import add_multiple, dot, helper, keep_short, shrunk

# The factor's diagonal is raised by this share, so that it exists for aliased columns too. The step
# along their flat direction is then very long, and ends where a coefficient reaches zero, which
# removes the alias. The next solve corrects the slight shortfall in every other direction.
_LIFT = 1e-12
_MOST_SWEEPS = 2000


@helper
def minimise_quadratic(model: Quadratic, members: Any, state: Any) -> None:
    """Move the members to the minimum. A change in the fit below ``state.noise`` is no change."""
    keep_short()
    hessian, slope = model.hessian, model.slope
    swept = 0.0
    for _ in range(_MOST_SWEEPS):
        moved = free = 0
        for a in range(state.members):
            member, row = members[a], hessian[a]
            old, curvature = member.value, row[a] + member.l2
            new = shrunk(slope[a] + row[a] * old, curvature, member.l1, member.lower, member.upper)
            change = curvature * (new - old) * (new - old)
            if change > state.noise * state.noise or (new == 0 and old != 0):
                member.value = new
                add_multiple(slope, old - new, row, state.members)
                moved += 1
            free += new != 0
        if not moved:
            break
        swept += moved * state.members
        kept = state.factor_rows
        # Where descent converges fast, it is done before a new factor would have paid for itself.
        if 40 * swept >= free * free * free - kept * kept * kept:
            _add_rows(model, members, state)
            blocked = True
            while blocked:
                _remove_rows(model.factor, model.order, members, state)
                blocked = _newton_step(model, members, state)
            for a in range(state.members):
                if members[a].value != members[a].start:
                    undone = members[a].start - members[a].value
                    add_multiple(slope, undone, hessian[a], state.members)
    state.work += 4 * swept


@helper
def _is_free(member: Any) -> bool:
    return bool(member.value != 0 and member.lower < member.value < member.upper)


@helper
def _add_rows(model: Quadratic, members: Any, state: Any) -> None:
    """Note where the exact solve starts, and give each free coefficient a row of the factor."""
    keep_short()
    hessian, slope, factor, order, _ = model
    for a in range(state.members):
        member = members[a]
        member.start = member.value
        member.pull = slope[a] - member.l2 * member.value - math.copysign(member.l1, member.value)
        # A row number that the factor does not confirm is left over from an older factor.
        is_factored = member.row < state.factor_rows and order[member.row] == a
        if _is_free(member) and not is_factored:
            last = member.row = state.factor_rows
            new, products = factor[last], hessian[a]
            for row in range(last):
                earlier = factor[row]
                new[row] = (products[order[row]] - dot(earlier, new, row)) / earlier[row]
            diagonal = products[a] + member.l2
            new[last] = math.sqrt(abs(diagonal - dot(new, new, last) + _LIFT * diagonal))
            order[last] = a
            state.factor_rows += 1
            state.work += last * last


@helper
def _remove_rows(factor: Floats, order: Ints, members: Any, state: Any) -> None:
    """Drop the rows of coefficients that are not free; Givens rotations restore the triangle."""
    keep_short()
    for removed in range(state.factor_rows - 1, -1, -1):
        if _is_free(members[order[removed]]):
            continue
        state.factor_rows -= 1
        for row in range(removed, state.factor_rows):
            order[row] = order[row + 1]
            members[order[row]].row = row
            source, target = factor[row + 1], factor[row]
            for j in range(removed):
                target[j] = source[j]
            carried = source[removed]
            for j in range(removed, row):
                turn, following = members[j], source[j + 1]
                target[j] = turn.cosine * carried + turn.sine * following
                carried = turn.cosine * following - turn.sine * carried
            turn, following = members[row], source[row + 1]
            length = target[row] = math.sqrt(carried * carried + following * following)
            turn.cosine, turn.sine = carried / length, following / length


@helper
def _newton_step(model: Quadratic, members: Any, state: Any) -> bool:
    """Step toward the free coefficients' minimum; True if one met zero or a limit on the way."""
    keep_short()
    hessian, _, factor, order, step = model
    for row in range(state.factor_rows):
        a, lower = order[row], factor[row]
        rest = members[a].pull - dot(lower, step, row)
        # Rounding error must not push aliased columns along their flat direction.
        is_noise = rest * rest < 1e-2 * state.noise * state.noise * hessian[a, a]
        step[row] = 0.0 if is_noise else rest / lower[row]
    share, blocking, wall = 1.0, -1, 0.0
    for row in range(state.factor_rows - 1, -1, -1):
        member, lower = members[order[row]], factor[row]
        move = step[row] = step[row] / lower[row]
        add_multiple(step, -move, lower, row)
        limit = member.upper if move > 0 else member.lower
        if member.l1 > 0 and move * member.start < 0:
            limit = 0.0
        if abs(limit - member.value) < share * abs(move):
            share, blocking, wall = abs((limit - member.value) / move), row, limit
    for row in range(state.factor_rows):
        member = members[order[row]]
        member.value = wall if row == blocking else member.value + share * step[row]
        member.pull *= 1 - share
    return blocking >= 0
