"""Centring and scaling columns: R's ``scale``."""

from typing import Any

import numpy as np

from ..core.arithmetic import Floats, scale_centre, scale_divisor
from ..core.coercion import as_floats, as_vector
from ..core.errors import InputError
from ..core.public import public
from ..core.vectors import Vector
from .columns import is_frame
from .labels import by_name, is_automatic, labelled_like, labelled_matrix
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
    pairs = list(map(_column_scaling, values.T, *settings, strict=True))
    return np.array([pair[0] for pair in pairs]), np.array([pair[1] for pair in pairs])


def _column_scaling(column: Floats, center: bool | float, scale: bool | float) -> tuple[Any, Any]:
    known = column[~np.isnan(column)]
    if center is True:
        center = scale_centre(known) if len(known) else np.nan
    divisor = scale_divisor(known - center) if scale is True else 1.0 if scale is False else scale
    return float(center), divisor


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
        matrix.values,
        by_name("center", center, matrix.columns),
        by_name("scale", scale, matrix.columns),
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        values = matrix.values - centres
        values /= divisors
    if is_frame(x):
        result = labelled_matrix(values, matrix.index, matrix.columns)
        result.attrs["rownames"] = not is_automatic(matrix.index)
        return result
    return values if np.ndim(x) == 2 else labelled_like(x, Vector("double", values[:, 0]))
