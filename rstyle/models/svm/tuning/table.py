"""The rows that `tune` splits, in the form that it passes them to any model."""

from typing import Any

import numpy as np
import pandas as pd

from ....core.arithmetic import Bools, Ints
from ....core.checks import check_length
from ....core.coercion import as_vector
from ....core.errors import InputError, InputTypeError
from ....core.public import caller_variables
from ....core.records import record
from ....core.vectors import Matrix, Vector
from ....formula.evaluate import Evaluator, Memory
from ....formula.operators import vector
from ....formula.syntax import DOT, symbols, walk
from ....formula.terms import as_formula
from ....frames.building import as_data_frame
from ....frames.columns import as_columns, is_dask, is_frame
from ....frames.labels import automatic_index, common_index, index_of
from ....frames.matrices import read_matrix


@record
class Table:
    """A frame or matrix `x`, and the response `y` that goes with a matrix.

    `truth` is what predictions are scored against, on the rows that are `complete`.
    """

    x: Any
    y: Any
    truth: Vector
    complete: Bools
    index: pd.Index

    def __len__(self) -> int:
        return len(self.complete)


def rows_of(x: Any, rows: Ints) -> Any:
    """Some rows of a pandas object, an array or a sparse matrix."""
    return x.take(rows) if isinstance(x, pd.DataFrame | pd.Series) else x[rows]


def formula_table(formula: object, data: object, name: str) -> Table:
    """The rows of `data`, or else of the caller's vectors that the formula names."""
    parsed = as_formula(formula, "train_x")
    names = symbols(parsed.expr)
    if data is None:
        known = caller_variables()
        data = {n: known[n] for n in names if n in known and np.ndim(known[n]) == 1}
        if not data:
            raise InputError(f"The formula `{parsed}` needs `data`.")
    frame = as_data_frame(data, name)
    columns = as_columns(frame, name)
    if not columns.rows:
        raise InputError(f"`{name}` has no rows.")
    truth = Vector("logical", np.ones(columns.rows, dtype=bool))
    if parsed.response is not None:
        response = Evaluator(columns, Memory())(parsed.response)
        if isinstance(response, Matrix) and response.values.shape[1] > 1:
            raise InputTypeError("tune() needs a response of one column.")
        truth = vector(response)
        check_length("the response", len(truth), columns.rows)
    used = [n for n in names if n in columns] if DOT not in walk(parsed.expr) else columns.names
    missing = np.logical_or.reduce([truth.is_na(), *(columns[n].is_na() for n in used)])
    return Table(frame, None, truth, ~missing, frame.index)


def matrix_table(x: Any, y: Any, names: tuple[str, str]) -> Table:
    """The rows of `x` and `y`."""
    if is_frame(x) or is_dask(x):
        index = common_index({names[0]: index_of(x), names[1]: index_of(y)})
        x = as_data_frame(x, names[0])
        if index is not None and len(index) == len(x):
            x = x.set_axis(index)
    elif hasattr(x, "tocsr"):
        x = x.tocsr()
    else:
        x = read_matrix(x, names[0]).values
    count = x.shape[0]
    if not count:
        raise InputError(f"`{names[0]}` has no rows.")
    truth = Vector("logical", np.ones(count, dtype=bool)) if y is None else as_vector(y, names[1])
    check_length(names[1], len(truth), count, f"`{names[0]}`")
    missing = truth.is_na()
    if not hasattr(x, "tocsr"):
        missing = missing | np.asarray(pd.isna(x)).any(axis=1)
    if y is not None and not isinstance(y, pd.Series):
        y = truth.to_array()
    labels = x.index if is_frame(x) else automatic_index(count)
    return Table(x, y, truth, ~missing, labels)
