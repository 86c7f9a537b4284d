"""A frame of any library, read as named vectors."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
lazy import narwhals
lazy import pyarrow

from ..core.checks import shown
from ..core.coercion import as_floats, as_vector
from ..core.errors import InputError, InputTypeError, suggestion
from ..core.vectors import Matrix, Vector, level_text
from .labels import automatic_index, common_index, index_of, is_automatic, label_texts


class Columns:
    """The columns of a frame, each converted when it is first asked for.

    `own_index` is the frame's index, or None if its library has none.
    """

    def __init__(
        self, frame: Any, labels: Sequence[Any], names: Sequence[str], rows: int, index: Any
    ) -> None:
        self._frame = frame
        self._labels = dict(zip(names, labels, strict=True))
        self._read: dict[str, Vector | Matrix] = {}
        self.names = tuple(names)
        self.rows = rows
        self.own_index: pd.Index | None = index

    @property
    def index(self) -> pd.Index:
        """The row labels that results carry."""
        return automatic_index(self.rows) if self.own_index is None else self.own_index

    def __contains__(self, name: str) -> bool:
        return name in self._labels

    def __getitem__(self, name: str) -> Vector | Matrix:
        column = self._read.get(name)
        if column is None:
            if name not in self._labels:
                raise InputError(f"There is no column `{name}`.{suggestion(name, self.names)}")
            if len(self._labels) < len(self.names) and self.names.count(name) > 1:
                raise named_twice(name)
            column = self._frame[self._labels[name]]
            if not isinstance(column, Matrix):
                column = as_vector(column, name)
            self._read[name] = column
        return column

    def vector(self, name: str) -> Vector:
        """A column that is not a matrix."""
        column = self[name]
        if isinstance(column, Matrix):
            raise InputTypeError(f"`{name}` must be a vector, not a matrix.")
        return column

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_read": {}}


def named_twice(name: str) -> InputError:
    """The error for a column name that stands twice."""
    return InputError(f"More than one column is named `{name}`. Rename or drop one.")


def is_dask(x: object) -> bool:
    """Whether `x` is one of Dask's lazy collections."""
    return hasattr(type(x), "__dask_graph__")


def is_frame(x: object) -> bool:
    """Whether `x` is a frame of some library, or a dict of columns."""
    return isinstance(x, Mapping | Columns) or hasattr(type(x), "columns")


def as_columns(data: object, name: str = "data", *, snapshot: bool = False) -> Columns:
    """Read pandas, Polars, PyArrow or a dict. A `snapshot` ignores the user's later edits."""
    if isinstance(data, Columns):
        return data
    if isinstance(data, pd.DataFrame):
        frame = data.copy(deep=False) if snapshot else data
        labels = frame.columns
        return Columns(frame, labels.tolist(), label_texts(labels), len(frame.index), frame.index)
    if isinstance(data, Mapping):
        return _from_mapping(data, snapshot)
    if isinstance(data, np.ndarray) and data.dtype.names:
        return _from_mapping({field: data[field] for field in data.dtype.names}, snapshot)
    if is_dask(data):
        raise InputTypeError(
            f"`{name}` is a Dask collection, but this needs all the rows in memory: only `lm` "
            "and `glm` work partition by partition. Call `.compute()` on it first."
        )
    native = data
    if type(data).__name__ == "RecordBatch":
        native = pyarrow.table(data)
    names = list(getattr(native, "column_names", ()))
    if repeated := [column for column in set(names) if names.count(column) > 1]:
        raise named_twice(repeated[0])
    frame = narwhals.from_native(native, pass_through=True)
    if isinstance(frame, narwhals.LazyFrame):
        raise InputTypeError(f"`{name}` is a lazy frame. Call `.collect()` on it first.")
    if not isinstance(frame, narwhals.DataFrame):
        row = " One row stays a frame with `.loc[[label]]`." * isinstance(data, pd.Series)
        raise InputTypeError(
            f"`{name}` must be a data frame (pandas, Polars or PyArrow) or a dict of columns, "
            f"not {shown(data)}.{row}"
        )
    return Columns(frame.clone().to_native(), frame.columns, frame.columns, len(frame), None)


def _from_mapping(data: Mapping[Any, Any], snapshot: bool) -> Columns:
    names = [level_text(key) for key in data]
    given = list(zip(names, data.values(), strict=True))
    columns = [as_variable(value, name) for name, value in given]
    lengths = {name: len(c) for name, c in zip(names, columns, strict=True) if len(c) != 1}
    first, rows = next(iter(lengths.items()), ("", min(1, len(columns))))
    for name, length in lengths.items():
        if length != rows:
            raise InputError(f"`{name}` has {length} values, but `{first}` has {rows}.")
    index = common_index({name: index_of(v) for name, v in given if np.shape(v)[:1] == (rows,)})
    once = np.zeros(rows, dtype=np.intp)
    columns = [c.take(once) if len(c) != rows else c.copy() if snapshot else c for c in columns]
    return Columns(columns, range(len(columns)), names, rows, index)


def as_variable(x: object, name: str) -> Vector | Matrix:
    """Read one of a formula's variables: a vector, or a numeric matrix."""
    if isinstance(x, Matrix):
        return x
    if not isinstance(x, pd.DataFrame | np.ndarray) or x.ndim != 2 or x.shape[1] == 1:
        return as_vector(x, name)
    table = pd.DataFrame(x, copy=False)
    values = np.empty(x.shape, order="F")
    for j in range(x.shape[1]):
        values[:, j] = as_floats(table.iloc[:, j], name)
    return Matrix(values, None if is_automatic(table.columns) else label_texts(table.columns))


def columns_of(frame: pd.DataFrame) -> list[Vector]:
    """Each column of a DataFrame, by position."""
    return [as_vector(column, str(name)) for name, column in frame.items()]
