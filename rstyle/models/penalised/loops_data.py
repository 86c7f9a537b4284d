"""Compiled passes over the data: products with a column, and each family's fit and loss."""

import math

from numba.extending import register_jitable

from ...core.arithmetic import Floats
from .arrays import BINOMIAL, GAUSSIAN, POISSON, Fitted, Outcome, Predictors

# Sums may be reordered, so that they vectorise. Infinite limits keep their meaning.
COMPILER = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy", "_nrt": False}
helper = register_jitable(**COMPILER, no_cfunc_wrapper=True)
_LARGEST_LINK = 250.0


@helper
def dot(a: Floats, b: Floats, count: int) -> float:
    """The inner product of the first `count` values."""
    total = 0.0
    for i in range(count):
        total += a[i] * b[i]
    return total


@helper
def add_multiple(target: Floats, amount: float, source: Floats, count: int) -> None:
    """Add `amount` times the first `count` values of `source`."""
    for i in range(count):
        target[i] += amount * source[i]


@helper
def column_dot(x: Predictors, j: int, vector: Floats) -> float:
    """The inner product of column `j` with a vector."""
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
def update_fit(outcome: Outcome, fitted: Fitted) -> float:
    """Set the means and residuals from the link, and return half the mean deviance."""
    y, weights, link, mean = outcome.y, outcome.weights, fitted.link, fitted.mean
    classes, rows = y.shape
    loss = 0.0
    if outcome.family == GAUSSIAN:
        for i in range(rows):
            mean[0, i] = link[0, i]
            loss += 0.5 * weights[i] * (y[0, i] - link[0, i]) * (y[0, i] - link[0, i])
    elif outcome.family == BINOMIAL:
        for i in range(rows):
            odds = math.exp(-abs(link[0, i]))
            positive = link[0, i] > 0
            mean[0, i] = (1.0 if positive else odds) / (1 + odds)
            loss += weights[i] * (math.log(1 + odds) + (positive - y[0, i]) * link[0, i])
    elif outcome.family == POISSON:
        for i in range(rows):
            capped = _LARGEST_LINK if link[0, i] > _LARGEST_LINK else link[0, i]
            mean[0, i] = math.exp(capped)
            loss += weights[i] * (mean[0, i] - y[0, i] * capped)
    else:
        for i in range(rows):
            largest, total = link[0, i], 0.0
            for k in range(classes):
                largest = link[k, i] if link[k, i] > largest else largest
            for k in range(classes):
                mean[k, i] = math.exp(link[k, i] - largest)
                total += mean[k, i]
                loss += weights[i] * y[k, i] * (largest - link[k, i])
            for k in range(classes):
                mean[k, i] /= total
            loss += weights[i] * math.log(total)
    for k in range(classes):
        for i in range(rows):
            fitted.residual[k, i] = weights[i] * (y[k, i] - mean[k, i])
    return loss - outcome.saturated
