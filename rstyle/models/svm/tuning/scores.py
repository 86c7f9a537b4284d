"""The error of predictions, and its summary over the splits."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ....core.arithmetic import Floats, Ints, r_mean, r_variance
from ....core.checks import check_length, shown
from ....core.coercion import as_vector
from ....core.errors import InputTypeError
from ....core.vectors import Vector
from ....frames.factors import as_text, recoded
from .control import TuneControl
from .table import Table


def default_errors(truth: Vector, predicted: Vector) -> Floats:
    """The share misclassified, or the mean squared error, of each row of ``predicted.values``."""
    if predicted.kind == "logical" and truth.kind == "logical":
        right = predicted.values == truth.values
    elif predicted.is_text:
        codes = recoded(as_text(truth), predicted.levels).values
        right = (predicted.values == codes) & (codes >= 0)
    elif truth.is_text:
        raise InputTypeError(
            "The response is a factor, but the model's predictions are not. Give tune() a "
            "`predict_func` that returns classes, or tune_control() an `error_fun`."
        )
    else:
        return np.mean((predicted.floats() - truth.floats()) ** 2, axis=-1)
    return 1 - right.sum(axis=-1) / len(truth)  # In this form, ties round as R's do.


def error_of(table: Table, rows: Ints, predicted: Any, control: TuneControl) -> float:
    """The error of what a model's `predict` returned for some rows."""
    truth = table.truth.take(rows)
    if control.error_fun is not None:
        true = pd.Series(truth.to_array(), index=table.index[rows])
        return one_number("error_fun", control.error_fun(true, predicted))
    vector = as_vector(np.asarray(predicted) if np.ndim(predicted) == 2 else predicted, "predict()")
    check_length("predict()", len(vector), len(rows), "the validation set")
    return float(default_errors(truth, vector))


def one_number(name: str, value: Any) -> float:
    """What the user's function returned, as a number."""
    array = np.asarray(value)
    if array.size != 1 or array.dtype.kind not in "biuf":
        raise InputTypeError(f"`{name}` must return one number, but returned {shown(value)}.")
    return float(array.item())


def _each(name: str, function: Callable[[Floats], Any], rows: Floats) -> Floats:
    return np.array([one_number(name, function(row)) for row in rows])


def summarise(errors: Floats, control: TuneControl) -> tuple[Floats, Floats]:
    """Each point's error and dispersion, from errors by point, split and repeat."""
    by_split = errors[..., 0]
    if control.nrepeat > 1 or control.repeat_aggregate is not None:
        repeats = errors.reshape(-1, control.nrepeat)
        by_split = _each("repeat_aggregate", control.repeat_aggregate or r_mean, repeats)
        by_split = by_split.reshape(errors.shape[:2])
    dispersion = control.sampling_dispersion or (lambda row: math.sqrt(r_variance(row)))
    return (
        _each("sampling_aggregate", control.sampling_aggregate or r_mean, by_split),
        _each("sampling_dispersion", dispersion, by_split),
    )
