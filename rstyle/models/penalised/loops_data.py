"""Compiled passes over the data: products with a column, and each family's fit and loss."""

import math

from numba.extending import register_jitable

from ...core.arithmetic import Floats
from .arrays import BINOMIAL, GAUSSIAN, POISSON, Fitted, Outcome, Predictors

# Sums may be reordered, so that they vectorise. Infinite limits keep their meaning.
COMPILER = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy"}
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
    family, y, weights, _, saturated = outcome
    links, means, residuals = fitted
    loss = 0.0
    for i in range(len(weights)):
        link, observed = links[0, i], y[0, i]
        if family == GAUSSIAN:
            mean, row_loss = link, 0.5 * (observed - link) * (observed - link)
        elif family == BINOMIAL:
            odds = math.exp(-abs(link))
            mean = (1.0 if link > 0 else odds) / (1 + odds)
            row_loss = math.log(1 + odds) + ((1.0 if link > 0 else 0.0) - observed) * link
        elif family == POISSON:
            link = _LARGEST_LINK if link > _LARGEST_LINK else link
            mean = math.exp(link)
            row_loss = mean - observed * link
        else:
            largest, total = link, 0.0
            for k in range(len(y)):
                largest = links[k, i] if links[k, i] > largest else largest
            for k in range(len(y)):
                means[k, i] = math.exp(links[k, i] - largest)
                total += means[k, i]
            row_loss = math.log(total)
            for k in range(len(y)):
                means[k, i] /= total
                residuals[k, i] = weights[i] * (y[k, i] - means[k, i])
                row_loss += y[k, i] * (largest - links[k, i])
            mean = means[0, i]
        means[0, i], residuals[0, i] = mean, weights[i] * (observed - mean)
        loss += weights[i] * row_loss
    return loss - saturated
