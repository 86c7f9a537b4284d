"""Picking out some rows or values: the first, the last or the distinct ones."""

from typing import Any

import numpy as np
import pandas as pd

from ..core.checks import check_count
from ..core.coercion import as_vector, is_strings
from ..core.public import public
from ..core.vectors import Vector
from .building import as_data_frame
from .columns import is_frame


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
    if is_strings(x):
        return x.array.unique().to_numpy(object, na_value=None)
    vector = as_vector(x, "x")
    if vector.missing is not None:
        return pd.unique(vector.to_array())
    return Vector(
        vector.kind, pd.unique(vector.values), None, vector.levels, vector.ordered
    ).to_array()
