"""Compiled passes over the data: products with a column, and each family's fit and loss."""

import math
from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic, register_jitable

from ...core.arithmetic import Floats
from ...core.compiling import OPTIONS
from .arrays import BINOMIAL, GAUSSIAN, MULTINOMIAL, Fitted, Outcome, Predictors

# Sums may be reordered, so that they vectorise. Infinite limits keep their meaning.
_OPTIONS = {**OPTIONS, "fastmath": {"reassoc", "contract"}}
compiled = njit(cache=True, nogil=True, **_OPTIONS)
helper = register_jitable(**_OPTIONS)
_LARGEST_LINK = 250.0
_LN2, _LOG2_E = math.log(2), 1 / math.log(2)
_TAYLOR = tuple(1 / math.factorial(k) for k in range(13, -1, -1))


def _hint(attribute: str) -> Any:
    """A call that does nothing but give an LLVM attribute to the function that makes it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.function.attributes.add(attribute)
        return context.get_dummy_value()

    return intrinsic(lambda typing: (types.none(), generate))


# The time goes on a few loops. Unrolling the others, or copying those few into every caller, would
# add a third to the wait for the first fit.
keep_short, keep_apart = _hint("optsize"), _hint("noinline")


@helper
def dot(a: Floats, b: Floats, count: int) -> float:
    """The inner product of the first `count` values."""
    keep_apart()
    total = 0.0
    for i in range(count):
        total += a[i] * b[i]
    return total


@helper
def add_multiple(target: Floats, amount: float, source: Floats, count: int) -> None:
    """Add `amount` times the first `count` values of `source`."""
    keep_apart()
    for i in range(count):
        target[i] += amount * source[i]


@helper
def column_dot(x: Predictors, j: int, vector: Floats) -> float:
    """The inner product of column `j` with a vector."""
    keep_short()
    values = x.values[x.starts[j] : x.starts[j + 1]]
    if x.dense:
        return dot(values, vector, len(values))
    rows = x.rows[x.starts[j] : x.starts[j + 1]]
    total = 0.0
    for i in range(len(values)):
        total += values[i] * vector[rows[i]]
    return total


@helper
def add_column(target: Floats, amount: float, x: Predictors, j: int) -> None:
    """Add `amount` times column `j`."""
    keep_short()
    values = x.values[x.starts[j] : x.starts[j + 1]]
    if x.dense:
        add_multiple(target, amount, values, len(values))
    else:
        rows = x.rows[x.starts[j] : x.starts[j + 1]]
        for i in range(len(values)):
            target[rows[i]] += amount * values[i]


@helper
def shrunk(pull: float, curvature: float, l1: float, lower: float, upper: float) -> float:
    """The b within its limits that minimises ½ curvature b² − pull b + l1 |b|."""
    if abs(pull) <= l1 or curvature <= 0:
        return 0.0
    free = (pull - math.copysign(l1, pull)) / curvature
    return lower if free < lower else upper if free > upper else free


@helper
def _exponentiate(values: Floats) -> None:
    """Replace each value, of at most 700, by its exponential. Unlike libm's, this vectorises."""
    keep_apart()
    for i in range(len(values)):
        value = -700.0 if values[i] < -700.0 else values[i]
        power = np.rint(value * _LOG2_E)
        rest, series = value - power * _LN2, 0.0
        for coefficient in _TAYLOR:
            series = series * rest + coefficient
        values[i] = series * np.int64((np.int64(power) + 1023) << 52).view(np.float64)


@helper
def _update_classes(y: Floats, weights: Floats, fitted: Fitted) -> float:
    """The multinomial's means and residuals, and its loss."""
    keep_short()
    links, means, residuals = fitted
    loss = 0.0
    for i in range(len(weights)):
        largest, shortfall = links[0, i], 0.0
        for k in range(len(y)):
            largest = links[k, i] if links[k, i] > largest else largest
        for k in range(len(y)):
            means[k, i] = links[k, i] - largest
            shortfall -= y[k, i] * means[k, i]
        loss += weights[i] * shortfall
    for k in range(len(y)):
        _exponentiate(means[k])
    for i in range(len(weights)):
        total = 0.0
        for k in range(len(y)):
            total += means[k, i]
        share = 1 / total
        for k in range(len(y)):
            mean = means[k, i] = share * means[k, i]
            residuals[k, i] = weights[i] * (y[k, i] - mean)
        loss += weights[i] * math.log(total)
    return loss


@helper
def update_fit(outcome: Outcome, fitted: Fitted) -> float:
    """Set the means and residuals from the link, and return half the mean deviance."""
    keep_short()
    family, y, weights, _, saturated = outcome
    if family == MULTINOMIAL:
        return _update_classes(y, weights, fitted) - saturated
    links, means, residuals = fitted.link[0], fitted.mean[0], fitted.residual[0]
    if family != GAUSSIAN:
        for i in range(len(weights)):
            link = -abs(links[i]) if family == BINOMIAL else links[i]
            means[i] = _LARGEST_LINK if link > _LARGEST_LINK else link
        _exponentiate(means)
    loss = 0.0
    for i in range(len(weights)):
        link, observed, mean = links[i], y[0, i], means[i]
        if family == GAUSSIAN:
            mean, row_loss = link, 0.5 * (observed - link) * (observed - link)
        elif family == BINOMIAL:
            above = 1.0 if link > 0 else 0.0
            row_loss = math.log(1 + mean) + (above - observed) * link
            mean = (above + (1 - above) * mean) / (1 + mean)
        else:
            row_loss = mean - observed * (_LARGEST_LINK if link > _LARGEST_LINK else link)
        means[i], residuals[i] = mean, weights[i] * (observed - mean)
        loss += weights[i] * row_loss
    return loss - saturated
