"""Centring and scaling columns: R's ``scale``."""

from typing import Any

import numpy as np
import pandas as pd

from ..core.arithmetic import Floats, column_scaling
from ..core.coercion import as_floats, as_vector
from ..core.errors import InputError, suggestion
from ..core.public import public
from ..core.vectors import Matrix, Vector
from .columns import is_frame
from .labels import is_automatic, label_texts, labelled_like, labelled_matrix
from .matrices import read_matrix


def scaling(values: Floats, center: Any, scale: Any) -> tuple[Floats, Floats]:
    """The centre and divisor of each column. Each argument is a flag or one number per column."""
    width = values.shape[1]
    settings = []
    for name, given in (("center", center), ("scale", scale)):
        vector = as_vector(given, name)
        if vector.kind == "logical" and len(vector) == 1:
            settings.append([bool(vector.values[0])] * width)
        elif len(vector) == width:
            settings.append(as_floats(vector, name).tolist())
        else:
            raise InputError(f"`{name}` has {len(vector)} values, but `x` has {width} columns.")
    pairs = list(map(column_scaling, values.T, *settings))
    return np.array([pair[0] for pair in pairs]), np.array([pair[1] for pair in pairs])


def _by_column(given: Any, matrix: Matrix, name: str) -> Any:
    """A Series of numbers that are named by column, in the matrix's order."""
    if not isinstance(given, pd.Series) or matrix.columns is None or is_automatic(given.index):
        return given
    named = dict(zip(label_texts(given.index), as_floats(given, name).tolist(), strict=True))
    for column in matrix.columns:
        if column not in named:
            raise InputError(f"`{name}` has no value for `{column}`.{suggestion(column, named)}")
    return [named[column] for column in matrix.columns]


@public
def scale(x: Any, center: Any = True, scale: Any = True) -> Any:
    """Centre each column on its mean and divide it by its standard deviation.

    Either step can be turned off, or given one number per column, which a Series matches by name.
    A vector gives a vector.

    >>> rprint(scale([1.0, 2, 6]))
    [1] -0.7559289 -0.3779645  1.1338934
    """
    matrix = read_matrix(x, "x")
    centres, divisors = scaling(
        matrix.values, _by_column(center, matrix, "center"), _by_column(scale, matrix, "scale")
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        values = matrix.values - centres
        values /= divisors
    if is_frame(x):
        result = labelled_matrix(values, matrix.index, matrix.columns)
        result.attrs["rownames"] = not is_automatic(matrix.index)
        return result
    return values if np.ndim(x) == 2 else labelled_like(x, Vector("double", values[:, 0]))
