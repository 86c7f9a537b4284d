"""Which coefficients join the working set.

Each iteration looks only at the candidates of the strong rule (Tibshirani et al. 2012), but every
coefficient is checked before a fit is accepted.
"""

import math
from typing import Any

from ...core.arithmetic import Floats, Ints
from .arrays import Predictors
from .loops_data import column_dot, dot, helper, keep_apart, keep_short


@helper
def _excess(own: Any, l1: float) -> Any:
    """How hard a coefficient at zero is pulled away from it, in its column's units."""
    if (own.upper if own.score > 0 else own.lower) == 0:
        return -math.inf
    return (abs(own.score) - l1 * own.lasso) / own.size


@helper
def admit(coefficients: Any, members: Any, candidates: Ints, state: Any) -> int:
    """Move candidates that want to leave zero into the working set; return how many must wait."""
    keep_short()
    wanting, largest = 0, 0.0
    for i in range(state.candidates):
        excess = _excess(coefficients[candidates[i]], state.l1)
        wanting += excess > state.noise
        largest = excess if excess > largest else largest
    # Of a crowd, most are pulled only by what the strongest few will explain.
    is_crowd = state.l1 > 0 and wanting > 30 + state.members
    bar = state.noise + (0.5 * (largest - state.noise) if is_crowd else 0.0)
    count, state.candidates = state.candidates, 0
    for i in range(count):
        c = candidates[i]
        own = coefficients[c]
        if state.members < len(members) and _excess(own, state.l1) > bar:
            member = members[state.members]
            member.coefficient, member.group, member.column = c, own.group, own.column
            member.lower, member.upper, member.l2 = own.lower, own.upper, state.l2 * own.ridge
            own.is_member, turn = 1, state.members
            while turn and members[members[turn - 1].by_column].column > own.column:
                members[turn].by_column = members[turn - 1].by_column
                turn -= 1
            members[turn].by_column = state.members
            state.members += 1
            wanting -= 1
        else:
            candidates[state.candidates] = c
            state.candidates += 1
    return wanting


@helper
def check_all(
    x: Predictors,
    weights: Floats,
    residuals: Floats,
    last_checked: Floats,
    screen: tuple[Any, Ints],
    state: Any,
    following: float,
) -> bool:
    """Whether any other coefficient wants to leave zero. Picks candidates for the `following` l1.

    The residual is a multiple of the last one checked plus a remainder, so by Cauchy-Schwarz most
    scores are known to be small without reading their columns.
    """
    keep_short()
    coefficients, candidates = screen
    width, rows = len(x.starts) - 1, len(weights)
    strong = 2 * following - state.l1
    violated = False
    state.candidates = 0
    for k in range(len(residuals)):
        residual, checked = residuals[k], last_checked[k]
        multiple = dot(residual, checked, rows) / (dot(checked, checked, rows) + 1e-300)
        remainder = _advance(checked, multiple, residual, weights)
        for c in range(k * width, (k + 1) * width):
            own = coefficients[c]
            own.bound = abs(multiple) * own.bound + remainder * own.size
            if not own.is_member and own.bound >= strong * own.lasso:
                own.score = column_dot(x, own.column, residual)
                own.bound = abs(own.score)
                state.work += len(x.values) / width
                wants = _excess(own, state.l1) > state.noise
                violated = violated or wants
                if wants or _excess(own, strong) > 0:
                    candidates[state.candidates] = c
                    state.candidates += 1
    return violated


@helper
def _advance(checked: Floats, multiple: float, residual: Floats, weights: Floats) -> float:
    """Replace `checked` by `residual`, and return the size of what its `multiple` left over."""
    keep_apart()
    squares = 0.0
    for i in range(len(weights)):
        change = residual[i] - multiple * checked[i]
        squares += change * change / (weights[i] + 1e-300)
        checked[i] = residual[i]
    return math.sqrt(squares)
