"""Small tools of base R: ends, sequences, distinct values and scaling."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.arithmetic import Floats, column_scaling
from ..core.checks import check_count, check_number
from ..core.coercion import as_floats, as_vector
from ..core.errors import InputError
from ..core.memory import check_memory
from ..core.public import public
from ..core.vectors import Vector
from .building import as_data_frame
from .columns import is_frame
from .labels import is_automatic, labelled_like, labelled_matrix
from .matrices import read_matrix


def _sliced(x: Any, rows: slice) -> Any:
    if is_frame(x):
        x = as_data_frame(x, "x")
    if isinstance(x, pd.DataFrame | pd.Series):
        return x.iloc[rows].copy()
    if isinstance(x, np.ndarray | pd.api.extensions.ExtensionArray) and x.ndim:
        return x[rows].copy()
    return as_vector(x, "x").take(rows).copy().to_array()


@public
def head(x: Any, n: int = 6) -> Any:
    """The first `n` rows or values; if `n` is negative, all but the last ``-n``.

    >>> rprint(head(seq(1, 9), 3))
    [1] 1 2 3
    """
    return _sliced(x, slice(check_count("n", n, at_least=-(2**53))))


@public
def tail(x: Any, n: int = 6) -> Any:
    """The last `n` rows or values; if `n` is negative, all but the first ``-n``.

    >>> rprint(tail(seq(1, 9), 3))
    [1] 7 8 9
    """
    n = check_count("n", n, at_least=-(2**53))
    return _sliced(x, slice(-n, None) if n else slice(0))


@public
def unique(x: Any) -> Any:
    """The distinct values of a vector, or rows of a frame or matrix, in order of appearance.

    >>> rprint(unique([3, 1, 3, 2]))
    [1] 3 1 2
    """
    if is_frame(x):
        return as_data_frame(x, "x").drop_duplicates()
    if isinstance(x, np.ndarray) and x.ndim == 2:
        return x[~pd.DataFrame(x).duplicated().to_numpy()]
    vector = as_vector(x, "x")
    if vector.missing is not None:
        return pd.unique(vector.to_array())
    return Vector(
        vector.kind, pd.unique(vector.values), None, vector.levels, vector.ordered
    ).to_array()


@public
def seq(
    from_: float | None = None,
    to: float | None = None,
    by: float | None = None,
    length_out: int | None = None,
) -> NDArray[Any]:
    """An evenly spaced sequence that includes both ends. Integers in give integers out.

    >>> rprint(seq(0, 1, by=0.25))
    [1] 0.00 0.25 0.50 0.75 1.00
    """
    given = {"from_": from_, "to": to, "by": by, "length_out": length_out}
    start, stop, step, length = (
        None if v is None else check_number(k, v) for k, v in given.items()
    )
    if length is None:
        if stop is None and step is None:
            start, stop = 1.0, start
        start, stop = (1.0 if end is None else end for end in (start, stop))
        values = _stepped(start, stop, step)
    else:
        count = check_count("length_out", math.ceil(length))
        check_memory(8.0 * count, f"A sequence of {count:,} values")
        if start is None or stop is None:
            steps = np.arange(count) * (1.0 if step is None else step)
            values = (
                (1.0 if start is None else start) + steps if stop is None else stop - steps[::-1]
            )
        elif step is None:
            values = np.linspace(start, stop, count)
        else:
            raise InputError("seq() takes at most three of `from_`, `to`, `by` and `length_out`.")
    colon = step is None and length is None  # R's `from:to` is integer even for 1.0.
    whole = colon or all(isinstance(v, int | np.integer | None) for v in (from_, to, by))
    exact = whole and np.all(values[:2] % 1 == 0) and np.all(np.abs(values[-1:]) < 2**53)
    return np.rint(values).astype(np.int64) if exact else values


def _stepped(start: float, stop: float, step: float | None) -> Floats:
    if start == stop:
        return np.array([start])
    step = math.copysign(1, stop - start) if step is None else step
    if step == 0 or (stop - start) / step < 0:
        raise InputError(f"`by` is {step:g}, which never leads from {start:g} to {stop:g}.")
    steps = (stop - start) / step + 1e-10
    check_memory(8.0 * steps, f"A sequence of {steps:,.0f} values")
    values = start + np.arange(int(steps) + 1) * step
    return np.minimum(values, stop) if step > 0 else np.maximum(values, stop)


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


@public
def scale(x: Any, center: Any = True, scale: Any = True) -> Any:
    """Centre each column on its mean and divide it by its standard deviation.

    Either step can be turned off, or given one number per column. A vector gives a vector.

    >>> rprint(scale([1.0, 2, 6]))
    [1] -0.7559289 -0.3779645  1.1338934
    """
    matrix = read_matrix(x, "x")
    centres, divisors = scaling(matrix.values, center, scale)
    with np.errstate(divide="ignore", invalid="ignore"):
        values = matrix.values - centres
        values /= divisors
    if is_frame(x):
        result = labelled_matrix(values, matrix.index, matrix.columns)
        result.attrs["rownames"] = not is_automatic(matrix.index)
        return result
    return values if np.ndim(x) == 2 else labelled_like(x, Vector("double", values[:, 0]))
