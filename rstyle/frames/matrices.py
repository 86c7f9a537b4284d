"""Matrix arguments: reading them, matching their columns and checking their cells."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import pandas as pd
lazy import narwhals

from ..core.coercion import as_floats
from ..core.errors import InputError, InputTypeError, suggestion
from ..core.vectors import Matrix
from .columns import as_columns, is_dask, is_frame
from .labels import index_of, is_automatic, label_texts


def read_matrix(x: object, name: str, wanted: Sequence[str] | None = None) -> Matrix:
    """Read a frame, a 2-d array, nested lists or one vector as doubles, with NaN for NA.

    Where `x` names its columns, only the `wanted` ones are read, in that order.
    """
    if isinstance(x, Matrix):
        return x
    if is_frame(x) or is_dask(x):
        table = as_columns(x, name)
        numbered = isinstance(x, pd.DataFrame) and is_automatic(x.columns)
        names = table.names if wanted is None or numbered else tuple(wanted)
        for absent in (column for column in names if column not in table):
            raise InputError(f"`{name}` has no column `{absent}`.{suggestion(absent, table.names)}")
        if _is_plain(x) and names == table.names and len(set(names)) == len(names):
            # Free where the frame holds one block of doubles.
            values = cast(Any, x).to_numpy().astype(float, copy=False)
        else:
            values = np.empty((table.rows, len(names)), order="F")
            for j, column in enumerate(names):
                if (vector := table.vector(column)).is_text and len(vector.levels):
                    raise InputTypeError(
                        f"`{column}` must hold numbers, but holds text, such as "
                        f"{vector.levels[0]!r}. Drop it from `{name}`, or code it with a formula "
                        "or `model_matrix`."
                    )
                values[:, j] = vector.floats()
        return Matrix(values, None if numbered else names, table.own_index)
    if isinstance(x, list | tuple) and len(x) and np.ndim(x[0]) == 1:
        if len({np.shape(row) for row in x}) > 1:
            raise InputError(f"The rows of `{name}` differ in length.")
        x = np.array(x, dtype=object)
    if isinstance(x, np.ndarray) and x.ndim == 2:
        if x.dtype.kind in "biuf" and not isinstance(x, np.ma.MaskedArray):
            return Matrix(np.asarray(x, dtype=float))
        return Matrix(as_floats(x.ravel(), name).reshape(x.shape))
    return Matrix(as_floats(x, name)[:, None], None, index_of(x))


def _is_plain(x: object) -> bool:
    if isinstance(x, pd.DataFrame):
        return all(isinstance(t, np.dtype) and t.kind in "iuf" for t in set(x.dtypes.tolist()))
    return narwhals.dependencies.is_polars_dataframe(x) and all(t.is_float() for t in x.dtypes)


def read_new_matrix(x: object, name: str, columns: Sequence[str] | None, width: int) -> Matrix:
    """Read rows to predict: by name where both sides have names, otherwise by position."""
    matrix = read_matrix(x, name, columns)
    if matrix.values.shape[1] != width:
        raise InputError(
            f"`{name}` has {matrix.values.shape[1]} columns, but the model was fitted to {width}."
        )
    return matrix


def check_cells(matrix: Matrix, name: str, *, allow_na: bool = False) -> Matrix:
    """Refuse an empty matrix, an infinite cell or an NA, naming the cell."""
    values = matrix.values
    if not values.size:
        raise InputError(f"`{name}` has no {'columns' if len(values) else 'rows'}.")
    if np.isfinite(values).all():
        return matrix
    bad = np.isinf(values) if allow_na else ~np.isfinite(values)
    if bad.any():
        i, j = divmod(int(bad.argmax()), values.shape[1])
        row = i + 1 if matrix.index is None else label_texts(matrix.index[i : i + 1])[0]
        column = j + 1 if matrix.columns is None else f"`{matrix.columns[j]}`"
        value = "NA" if np.isnan(values[i, j]) else "Inf" if values[i, j] > 0 else "-Inf"
        raise InputError(f"`{name}` has {value} in column {column}, row {row}.")
    return matrix
