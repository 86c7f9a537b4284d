"""Reading the training data, as a matrix or through a formula, and new rows to predict."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
lazy from scipy import sparse

from ...core.arithmetic import Floats, Ints
from ...core.checks import check_length
from ...core.coercion import as_floats
from ...core.errors import InputError, InputTypeError
from ...core.records import record
from ...core.vectors import Matrix
from ...formula.design import Design, build_design
from ...formula.recipe import Recipe
from ...frames.columns import as_variable, is_frame
from ...frames.labels import common_index, index_of
from ...frames.matrices import check_cells, read_matrix, read_new_matrix
from .response import Response, read_response
from .sample import Unstored


class NewRows(NamedTuple):
    """Some columns of the rows to predict, with NaN for NA, and their offset, (classes, rows)."""

    x: Any
    offset: Floats | None
    labels: pd.Index | None


@record
class Variables:
    """What a model knows of its columns. A formula's model has the `design` that made them."""

    names: Sequence[str] | None
    count: int
    has_offset: bool
    design: Design | None = None

    @property
    def labels(self) -> list[str]:
        """The columns' names; glmnet numbers those that have none."""
        return list(self.names or (f"V{j}" for j in range(1, self.count + 1)))

    def read(self, new: object, name: str, columns: Ints, offset: object, classes: int) -> NewRows:
        """The given `columns`, counted from 1, of new rows; None stands for a formula's own."""
        if self.design is not None:
            rows = self._through_formula(self.design, new, name, columns, offset is None)
        elif new is None:
            raise InputTypeError(f"Give `{name}`, the rows to predict.")
        else:
            rows = self._as_matrix(new, name, columns)
        if offset is None:
            if self.has_offset and rows.offset is None:
                raise InputError("The model was fitted with an offset, so give `newoffset`.")
            return rows
        if not self.has_offset:
            raise InputError("`newoffset` was given, but the model was fitted without an offset.")
        common_index({name: rows.labels, "newoffset": index_of(offset)})
        return rows._replace(offset=_read_offset(offset, "newoffset", rows.x.shape[0], classes))

    def _through_formula(
        self, trained: Design, new: object, name: str, columns: Ints, with_offset: bool
    ) -> NewRows:
        design = (
            trained if new is None else trained.for_new_data(new, name=name, offset=with_offset)
        )
        x = design.matrix()[:, columns - (not design.encoding.intercept)]
        offset = design.frame.offset
        if design.rows.complete is None or not design.rows.pads:
            return NewRows(x, None if offset is None else offset[None], design.rows.index)
        # Incomplete rows get an offset of NA, which no zero coefficient can hide.
        padded = design.rows.padded(np.zeros(len(x)) if offset is None else offset)
        full = np.zeros((len(padded), x.shape[1]))
        full[design.rows.complete] = x
        return NewRows(full, padded.to_numpy()[None], padded.index)

    def _as_matrix(self, new: Any, name: str, columns: Ints) -> NewRows:
        if _is_sparse(new):
            x = _read_sparse(new, name)
            if x.shape[1] != self.count:
                raise InputError(
                    f"`{name}` has {x.shape[1]} columns, but the model was fitted to {self.count}."
                )
            return NewRows(x[:, columns - 1], None, None)
        if self.count > 1 and not is_frame(new) and _is_one_row(new):
            named = isinstance(new, pd.Series) and self.names is not None
            new = new.to_frame().T.infer_objects() if named else as_floats(new, name)[None]
        matrix = read_new_matrix(new, name, self.names, self.count)
        if len(matrix):
            check_cells(matrix, name, allow_na=True)
        whole = len(columns) == self.count
        return NewRows(
            matrix.values if whole else matrix.values[:, columns - 1], None, matrix.index
        )


def _is_one_row(x: Any) -> bool:
    if isinstance(x, list | tuple):
        return bool(x) and np.ndim(x[0]) == 0
    return isinstance(x, np.ndarray | pd.Series) and x.ndim == 1


class Inputs(NamedTuple):
    """Checked training data. It may share memory with the user's. A formula's `x` is `Unstored`."""

    x: Any
    response: Response
    offset: Floats | None
    variables: Variables
    labels: pd.Index | None


def matrix_inputs(x: Any, y: Any, family: int, weights: Any, offset: Any) -> Inputs:
    """Read glmnet's `x`, `y`, `weights` and `offset`."""
    if x is None or y is None:
        raise InputTypeError("Give a matrix `x` and a response `y`, or a formula and `data`.")
    if _is_sparse(x):
        matrix = Matrix(_read_sparse(x, "x"))
    else:
        matrix = check_cells(read_matrix(x, "x"), "x")
    rows, count = matrix.values.shape
    if not rows * count:
        raise InputError(f"`x` has no {'columns' if rows else 'rows'}.")
    given = {"y": y, "weights": weights, "offset": offset}
    index = common_index({"x": matrix.index, **{k: index_of(v) for k, v in given.items()}})
    if weights is not None:
        weights = as_floats(weights, "weights")
        check_length("weights", len(weights), rows, "`x`")
        check_cells(Matrix(weights[:, None], None, index), "weights")
        if weights.min() < 0:
            raise InputError(f"`weights` must not be negative, but has {weights.min():g}.")
    if is_frame(y) and not isinstance(y, pd.DataFrame):
        y = read_matrix(y, "y")
    values = as_variable(y, "y")
    check_length("y", len(values), rows, "`x`")
    response = read_response(values, "y", family, weights, index)
    if offset is not None:
        offset = _read_offset(offset, "offset", rows, len(response.y))
        check_cells(Matrix(offset.T, None, index), "offset")
    variables = Variables(matrix.columns, count, offset is not None)
    return Inputs(matrix.values, response, offset, variables, index)


def formula_inputs(recipe: Recipe, family: int, *, drop_unused: bool) -> Inputs:
    """Read a formula's design, less its intercept."""
    design = build_design(recipe, drop_unused=drop_unused)
    frame, first = design.frame, int(design.encoding.intercept)
    names = design.encoding.column_names[first:]
    if not names:
        raise InputError(f"The formula `{frame.terms.formula}` has no predictor to penalise.")
    index = design.rows.index
    response = read_response(
        frame.response, frame.response_name, family, frame.weights, index, drop_unused=True
    )
    offset = frame.offset
    if offset is not None:
        offset = _read_offset(offset, "offset", len(index), len(response.y))
    variables = Variables(names, len(names), offset is not None, design)
    design.encoding.check_memory(8.0 * len(index) * len(names))
    x = Unstored((len(index), len(names)), partial(_fill_after_ones, design))
    return Inputs(x, response, offset, variables, index)


def _fill_after_ones(design: Design, out: Floats, rows: Any) -> None:
    if not design.encoding.intercept:
        out[:, 0], out = 1, out[:, 1:]
    design.fill(out, rows)


def _read_offset(offset: object, name: str, rows: int, classes: int) -> Floats:
    values = read_matrix(offset, name).values
    check_length(name, len(values), rows)
    if values.shape[1] != classes:
        wanted = "one column" if classes == 1 else f"a column for each of the {classes} classes"
        raise InputError(f"`{name}` must have {wanted}, not {values.shape[1]}.")
    return values.T


def _is_sparse(x: object) -> bool:
    return hasattr(type(x), "tocsc")


def _read_sparse(x: Any, name: str) -> Any:
    if x.ndim != 2 or x.dtype.kind not in "biuf":
        raise InputTypeError(f"`{name}` must be a two-dimensional sparse matrix of real numbers.")
    x = sparse.csc_array(x, dtype=float)
    if not x.has_canonical_format:
        x = x.copy()
        x.sum_duplicates()
    if not (finite := np.isfinite(x.data)).all():
        at = int(finite.argmin())
        value = "NA" if np.isnan(x.data[at]) else "an infinite value"
        column = np.searchsorted(x.indptr, at, side="right")
        raise InputError(f"`{name}` has {value} in column {column}, row {x.indices[at] + 1}.")
    return x
