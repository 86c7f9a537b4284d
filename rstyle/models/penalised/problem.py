"""One penalised problem: a sample, with a multiplier and limits for every coefficient."""

from functools import cached_property
from typing import Any, Literal

import numpy as np
from scipy.special import xlogy

from ...core.arithmetic import Bools, Floats
from ...core.records import record
from .arrays import BINOMIAL, GAUSSIAN, POISSON, Fitted, Outcome, Penalty, Predictors, aligned
from .sample import Sample

TOLERANCE = 1e-17
_ROUGH_TOLERANCE = 1e-5


@record
class Rules:
    """How columns are penalised. Arrays have a value per column, the intercept's aside."""

    standardize: bool
    intercept: Literal["free", "penalised", "none"]
    factors: Floats | float = 1.0
    lower: Floats | float = -np.inf
    upper: Floats | float = np.inf
    drops_constants: bool = True
    tolerance: float = TOLERANCE


@record
class Problem:
    """What a solver minimises. `penalty` covers one class; its weights sum to 1."""

    x: Any
    outcome: Outcome
    penalty: Penalty
    tolerance: float

    @property
    def classes(self) -> int:
        """The number of linear predictors."""
        return len(self.outcome.y)

    @property
    def width(self) -> int:
        """The number of columns, with the intercept's."""
        return int(self.x.shape[1])

    @cached_property
    def usable(self) -> Bools:
        """The columns whose coefficients may leave zero."""
        return self.penalty.lower < self.penalty.upper

    @property
    def has_free_intercept(self) -> bool:
        """Whether there is an intercept, and no penalty on it."""
        return bool(self.usable[0] and not self.penalty.lasso[0])

    @property
    def has_unpenalised_columns(self) -> bool:
        """Whether a usable column other than the intercept's has no penalty."""
        return bool((self.usable[1:] & (self.penalty.lasso[1:] == 0)).any())

    @cached_property
    def has_limits(self) -> bool:
        """Whether any usable coefficient has a finite limit."""
        finite = np.isfinite(self.penalty.lower) | np.isfinite(self.penalty.upper)
        return bool((finite & self.usable).any())

    @cached_property
    def predictors(self) -> Predictors:
        """`x` for the compiled loops, in the same types whether it is dense or sparse."""
        x = self.x
        if isinstance(x, np.ndarray):
            starts = np.arange(self.width + 1, dtype=np.int64) * len(x)
            return Predictors(x.ravel("F"), np.arange(len(x), dtype=np.uint32), starts, True)
        rows = x.indices.astype(np.int32, copy=False).view(np.uint32)
        return Predictors(_native(x.data), _native(rows), x.indptr.astype(np.int64), False)

    def thinned(self, stride: int, l2: float) -> Problem:
        """Every `stride`th row of a dense problem, to be solved with an l2 of 1 in place of `l2`.

        One row's worth of ridge is added, since so few rows may separate the classes.
        """
        family, *by_row, _ = self.outcome
        y, weights, offset = (array[..., ::stride].copy() for array in by_row)
        weights /= weights.sum()
        outcome = Outcome(family, y, weights, offset, _saturated(family, y, weights))
        ridge = l2 * self.penalty.ridge + self.penalty.size**2 / len(weights)
        x = np.asfortranarray(self.x[::stride])
        return Problem(x, outcome, self.penalty._replace(ridge=ridge), _ROUGH_TOLERANCE)

    def new_fit(self) -> Fitted:
        """Room for one fit."""
        return Fitted(*aligned(3, *self.outcome.y.shape))


def _native(array: Any) -> Any:
    """An array from another process can be read-only or unaligned, and so take other code."""
    return array if array.flags.behaved else array.copy(order="K")


def make_problem(sample: Sample, rules: Rules) -> Problem:
    """The problem that `rules` pose on a sample."""
    x = _native(sample.x) if sample.is_dense else sample.x
    weights = _native(sample.weights)
    weights = weights / weights.sum()
    mean_squares, variances = _moments(x, weights)
    varies = variances > 1e-20 * mean_squares
    multipliers = np.sqrt(np.where(varies, variances, 1) if rules.standardize else 1.0 + 0 * varies)
    lasso, ridge = multipliers, multipliers**2
    lasso[0] = ridge[0] = rules.intercept == "penalised"
    lasso[1:] *= rules.factors
    ridge[1:] *= rules.factors
    usable = varies if rules.drops_constants else mean_squares > 0
    usable[0] = rules.intercept != "none"
    lower, upper = np.full(len(usable), -np.inf), np.full(len(usable), np.inf)
    lower[1:], upper[1:] = rules.lower, rules.upper
    lower[~usable] = upper[~usable] = 0
    penalty = Penalty(lasso, ridge, lower, upper, np.sqrt(mean_squares))
    y, offset = _native(sample.y), _native(sample.offset)
    outcome = Outcome(sample.family, y, weights, offset, _saturated(sample.family, y, weights))
    return Problem(x, outcome, penalty, rules.tolerance)


def _moments(x: Any, weights: Floats) -> tuple[Floats, Floats]:
    """Each column's mean square and variance. In a compressed sample, column 0 is not all ones."""
    is_dense = isinstance(x, np.ndarray)
    if is_dense:
        ones = x[:, 0]
        if (weights == weights[0]).all():  # Several times quicker.
            mean_squares = weights[0] * np.einsum("ij,ij->j", x, x)
        else:
            mean_squares = np.einsum("ij,ij,i->j", x, x, weights)
    else:
        ones = np.ones(len(weights))
        mean_squares = weights @ type(x)((x.data**2, x.indices, x.indptr), x.shape)
    means = (weights * ones) @ x
    variances = mean_squares - means**2
    for j in np.flatnonzero(variances[1:] < 1e-6 * mean_squares[1:]) + 1:  # Digits were lost.
        deviations = (x[:, j] if is_dense else x[:, [j]].toarray()[:, 0]) - means[j] * ones
        variances[j] = weights @ deviations**2 - (weights @ (deviations * ones)) ** 2
    return mean_squares, variances


def _saturated(family: int, y: Floats, weights: Floats) -> float:
    if family == GAUSSIAN or (family != POISSON and ((y == 0) | (y == 1)).all()):
        return 0.0
    terms = xlogy(y, y).sum(axis=0)
    if family == POISSON:
        terms -= y[0]
    elif family == BINOMIAL:
        terms += xlogy(1 - y[0], 1 - y[0])
    return -float(weights @ terms)
