"""A linear model's ``predict``: standard errors, and confidence and prediction intervals."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.special import ndtri, stdtrit

from ...core.arithmetic import Floats
from ...core.checks import check_length, check_number
from ...core.errors import InputError, warn
from ...formula.design import Design
from ...formula.evaluate import Evaluator
from ...formula.observations import Block, Reader, Response, Source
from ...formula.operators import numbers, vector
from ...formula.recipe import Given, row_argument
from ...frames.labels import common_index
from .prediction import Predictor


def t_multiple(share: float, df: float) -> float:
    """How many standard errors leave `share` in each tail."""
    return -float(ndtri(share) if df == np.inf else stdtrit(df, share))


def bounds(predictor: Predictor, multiple: float, noise: float | None, block: Block) -> Floats:
    """The fit and its interval. A new response adds `noise`, divided by the block's weights."""
    fit, variance = predictor.fit(block), predictor.variance(block)
    if noise is not None:
        variance += noise if block.weights is None else noise / block.weights
    reach = multiple * np.sqrt(variance)
    return np.array([fit, fit - reach, fit + reach]).T


def future_noise(
    trained: Source, rows: Source, variance: float, weights: Any, pred_var: Any
) -> tuple[Source, float]:
    """The rows under the weights of their future responses, and the variance at a weight of 1."""
    if rows is trained:
        warn("predictions on current data refer to _future_ responses")
    if pred_var is not None:
        given, name = pred_var, "pred_var"
    elif weights is not None:
        given, name = weights, "weights"
    else:
        if trained.template.frame.recipe.weights is not None:
            warn(
                "assuming prediction variance inversely proportional to weights used for fitting"
                if rows is trained
                else "Assuming constant prediction variance even though model fit is weighted"
            )
        return rows, variance
    if isinstance(given, str):
        given = given.strip().removeprefix("~")
    elif np.size(given) == 1:
        given = repr(check_number(name, np.ravel(given)[0], at_least=0))
    else:
        rows.in_memory(f"A vector of `{name}`")
    read = partial(_with_weights, rows.read, row_argument(given, name), name)
    return replace(rows, read=read), variance if name == "weights" else 1.0  # type: ignore[type-var]


def _with_weights(read: Reader, argument: Any, name: str, design: Design) -> Response:
    recipe, rows = design.frame.recipe, design.rows
    if isinstance(argument, Given):
        values = numbers(argument.vector)
    else:
        values = numbers(vector(Evaluator(recipe.data, recipe.memory.for_refit())(argument)))
    if len(values) == 1:
        values = np.full(len(rows), values[0])
    else:
        whole = len(values) != len(rows) or not isinstance(argument, Given)
        index = rows.data_index if whole else rows.index
        check_length(name, len(values), len(index), "the data to predict")
        if recipe.data is not None and recipe.data.own_index is not None:
            common_index({"newdata": index, name: getattr(argument, "labels", None)})
        if whole and rows.positions is not None:
            values = values[rows.positions]
    if (values < 0).any():
        at = int(np.argmax(values < 0))
        raise InputError(f"`{name}` is {values[at]:g} in row {rows.name(at)}, which is negative.")
    with np.errstate(divide="ignore"):
        return read(design)._replace(weights=values if name == "weights" else 1 / values)
