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
_ROOT_2, _ATANH = math.sqrt(2), tuple(2 / k for k in range(21, 0, -2))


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
def _sum_of_logs(weights: Floats, added: float, values: Floats) -> float:
    """Σ weight × log(added + value), by the series of atanh, which vectorises too."""
    keep_apart()
    total = 0.0
    for i in range(len(values)):
        value = added + values[i]
        power = (np.float64(value * _ROOT_2).view(np.int64) >> 52) - 1023
        near_one = value * np.int64((1023 - power) << 52).view(np.float64)
        ratio, series = (near_one - 1) / (near_one + 1), 0.0
        for coefficient in _ATANH:
            series = series * (ratio * ratio) + coefficient
        total += weights[i] * (power * _LN2 + ratio * series)
    return total


@helper
def _update_classes(y: Floats, weights: Floats, fitted: Fitted) -> float:
    """The multinomial's means and residuals, and its loss."""
    keep_apart()
    links, means, residuals = fitted
    classes, rows = y.shape
    loss, scratch = 0.0, residuals[0]  # Each row's largest link, and then its total.
    for i in range(rows):
        scratch[i] = -math.inf
    for k in range(classes):
        for i in range(rows):
            scratch[i] = links[k, i] if links[k, i] > scratch[i] else scratch[i]
    for k in range(classes):
        for i in range(rows):
            below = means[k, i] = links[k, i] - scratch[i]
            loss -= weights[i] * y[k, i] * below
        _exponentiate(means[k])
    for i in range(rows):
        scratch[i] = 0.0
    for k in range(classes):
        add_multiple(scratch, 1.0, means[k], rows)
    loss += _sum_of_logs(weights, 0.0, scratch)
    for k in range(classes):
        for i in range(rows):
            means[k, i] /= scratch[i]
    for k in range(classes):
        for i in range(rows):
            residuals[k, i] = weights[i] * (y[k, i] - means[k, i])
    return loss


@helper
def update_fit(outcome: Outcome, fitted: Fitted) -> float:
    """Set the means and residuals from the link, and return half the mean deviance."""
    keep_apart()
    family, y, weights, _, saturated = outcome
    if family == MULTINOMIAL:
        return _update_classes(y, weights, fitted) - saturated
    links, means, residuals = fitted.link[0], fitted.mean[0], fitted.residual[0]
    if family != GAUSSIAN:
        for i in range(len(weights)):
            link = -abs(links[i]) if family == BINOMIAL else links[i]
            means[i] = _LARGEST_LINK if link > _LARGEST_LINK else link
        _exponentiate(means)
    loss = _sum_of_logs(weights, 1.0, means) if family == BINOMIAL else 0.0
    for i in range(len(weights)):
        link, observed, mean = links[i], y[0, i], means[i]
        if family == GAUSSIAN:
            mean, row_loss = link, 0.5 * (observed - link) * (observed - link)
        elif family == BINOMIAL:
            above = 1.0 if link > 0 else 0.0
            row_loss = (above - observed) * link
            mean = (above + (1 - above) * mean) / (1 + mean)
        else:
            row_loss = mean - observed * (_LARGEST_LINK if link > _LARGEST_LINK else link)
        means[i], residuals[i] = mean, weights[i] * (observed - mean)
        loss += weights[i] * row_loss
    return loss - saturated


@compiled
def refit(outcome: Outcome, fitted: Fitted) -> float:
    """`update_fit`, for Python to call."""
    return update_fit(outcome, fitted)
