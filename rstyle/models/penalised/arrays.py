"""The bundles of arrays that the compiled loops work on.

Every family minimises, over coefficients b between their limits,

    half the weighted mean deviance + l1 Σ lasso_j |b_j| + ½ l2 Σ ridge_j b_j²

for a sequence of strengths (l1, l2). Standardising only changes the multipliers lasso_j and
ridge_j, a left-out row has weight 0, and the intercept is column 0, so all folds share one matrix.
Coefficient ``k * width + j`` belongs to class k and column j; only multinomial has several classes.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.arithmetic import Floats, Ints

FAMILIES = ("gaussian", "binomial", "poisson", "multinomial")
GAUSSIAN, BINOMIAL, POISSON, MULTINOMIAL = range(4)
FINISHED, PAUSED, CROWDED, WANTS_HESSIAN = range(4)


class Predictors(NamedTuple):
    """Column j is ``values[starts[j]:starts[j + 1]]``. Dense columns all share the same `rows`."""

    values: Floats
    rows: NDArray[np.uint32]
    starts: Ints
    dense: bool


class Outcome(NamedTuple):
    """`y` and `offset` are (classes, rows). `saturated` is the loss of a perfect fit."""

    family: int
    y: Floats
    weights: Floats
    offset: Floats
    saturated: float


class Penalty(NamedTuple):
    """Each coefficient's multipliers and limits, and its column's root mean square."""

    lasso: Floats
    ridge: Floats
    lower: Floats
    upper: Floats
    size: Floats


class Schedule(NamedTuple):
    """The strengths to solve at, and where each fit's loss and non-zero coefficients go."""

    l1: Floats
    l2: Floats
    losses: Floats
    solutions: Floats  # (strengths, places in the working set)


class Fitted(NamedTuple):
    """The current fit, each (classes, rows). `residual` is weighted."""

    link: Floats
    mean: Floats
    residual: Floats


class Quadratic(NamedTuple):
    """The quadratic model of the loss on the working set, by place in that set.

    `slope` is minus its gradient at the members' values. `factor` is the lower Cholesky factor of
    the penalised Hessian at the places in `order`.
    """

    hessian: Floats
    slope: Floats
    factor: Floats
    order: Ints
    step: Floats


def aligned(*shape: int, zeroed: bool = True) -> Floats:
    """An array that starts on a cache line, so that no vector instruction reads across two."""
    size = math.prod(shape)
    room = np.zeros(size + 8) if zeroed else np.empty(size + 8)
    return room[-room.ctypes.data // 8 % 8 :][:size].reshape(shape)


def _record(counts: str, numbers: str) -> np.dtype[np.void]:
    """Fields of one record compile far sooner than as many separate arrays would."""
    whole = [(name, "i8") for name in counts.split()]
    return np.dtype(whole + [(name, "f8") for name in numbers.split()], align=True)


# Any coefficient. `score` is minus the gradient, and `bound` a ceiling on its size at the last full
# check. The first class's `counted` is the last pass in which the column counted as in use.
COEFFICIENT = _record("group column is_member counted", "lasso ridge lower upper size score bound")
# A coefficient in the working set. `previous` is its value before the last Newton step, and `row`
# its row of the factor. The `by_column` fields list the members' places in the order of their
# columns, so that classes find a column still in the cache. The last four are scratch.
MEMBER = _record(
    "coefficient group column row by_column",
    "value previous l1 l2 lower upper start pull cosine sine",
)
# What lets a paused path carry on. `work` counts multiplications since the last pause.
STATE = _record(
    "step iteration passes unconverged evaluated members candidates hessian_rows factor_rows",
    "l1 l2 noise work wasted loss objective decrement null_loss",
)
