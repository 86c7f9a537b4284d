"""The bundles of arrays that the compiled loops work on.

Every family minimises, over coefficients b between their limits,

    half the weighted mean deviance + l1 Σ lasso_j |b_j| + ½ l2 Σ ridge_j b_j²

for a sequence of strengths (l1, l2). Standardising only changes the multipliers lasso_j and
ridge_j, a left-out row has weight 0, and the intercept is column 0, so all folds share one matrix.
Coefficient ``k * width + j`` belongs to class k and column j; only multinomial has several classes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.arithmetic import Bools, Floats, Ints

FAMILIES = ("gaussian", "binomial", "poisson", "multinomial")
GAUSSIAN, BINOMIAL, POISSON, MULTINOMIAL = range(4)
FINISHED, PAUSED, CROWDED = range(3)


class Predictors(NamedTuple):
    """Column j is ``values[starts[j]:starts[j + 1]]``, in `rows`, or in every row if dense."""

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
    """The penalised quadratic model on the working set, by place in that set.

    `slope` is minus the gradient of the unpenalised part at `value`. `factor` is the lower Cholesky
    factor of the penalised Hessian at the places in `order`; `factored` marks those places.
    """

    hessian: Floats
    value: Floats
    slope: Floats
    l1: Floats
    l2: Floats
    lower: Floats
    upper: Floats
    factor: Floats
    order: Ints
    factored: Bools
    scratch: Floats


class Screen(NamedTuple):
    """Which coefficients are in the working set, and what is known of the others.

    `score` is minus the gradient. `bound` is a ceiling on its size when the residual was `checked`.
    """

    members: Ints
    is_member: Bools
    candidates: Ints
    score: Floats
    bound: Floats
    checked: Floats
    last_counted: Ints  # For each column, the last pass in which it counted as in use.


# The scalars that let a paused path carry on. Counts of work are in multiplications.
STATE = np.dtype(
    [(name, np.int64) for name in ("step", "iteration", "passes", "unconverged", "evaluated")]
    + [(name, np.int64) for name in ("members", "modelled", "candidates")]
    + [(name, np.int64) for name in ("hessian_rows", "factor_rows")]
    + [(name, float) for name in ("work", "wasted", "loss", "objective", "decrement", "null_loss")]
)
