"""Making pandas DataFrames."""

import ast
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from ..core.callsite import typed_arguments
from ..core.checks import check_flag, check_length
from ..core.coercion import as_vector
from ..core.errors import InputError
from ..core.public import public
from ..core.vectors import Matrix, Vector
from ..output.printable import Printable
from .columns import as_columns, is_frame, named_twice
from .factors import to_factor
from .labels import index_of


def frame_of(columns: Iterable[tuple[str, Vector | Matrix]], index: pd.Index) -> pd.DataFrame:
    """A DataFrame with its own copy of the columns. A matrix `x` gives ``x.1``, ``x.2``, ..."""
    arrays: list[tuple[str, Any]] = []
    for name, column in columns:
        if isinstance(column, Vector):
            arrays.append((name, column_array(column)))
        else:
            parts = column.columns or range(1, column.values.shape[1] + 1)
            names = [f"{name}.{part}" for part in parts] if len(parts) > 1 else [name]
            arrays += zip(names, column.values.T, strict=True)
    return frame_of_arrays(arrays, index, copy=True)


def frame_of_arrays(arrays: list[tuple[str, Any]], index: pd.Index, copy: bool) -> pd.DataFrame:
    """A DataFrame of named arrays, whose names may repeat."""
    if len(by_name := dict(arrays)) == len(arrays):
        return pd.DataFrame(by_name, index=index, copy=copy)
    frame = pd.DataFrame({j: array for j, (_, array) in enumerate(arrays)}, index=index, copy=copy)
    return frame.set_axis([name for name, _ in arrays], axis="columns")


def column_array(column: Vector) -> Any:
    """A vector as a frame's column. Text takes pandas' own type, each distinct string made once."""
    if column.kind != "character":
        return column.to_array()
    return pd.Series([*column.levels, math.nan] if column.levels else [None]).array.take(
        column.values
    )


def as_data_frame(data: object, name: str = "data") -> pd.DataFrame:
    """A pandas DataFrame itself, or the frame of another library converted to one."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, Printable) and hasattr(data, "to_pandas"):
        return pd.DataFrame(data.to_pandas())
    table = as_columns(data, name)
    return frame_of(((column, table[column]) for column in table.names), table.index)


def _named(unnamed: Sequence[Any], columns: dict[str, Any]) -> dict[str, Any]:
    pairs: list[tuple[Any, Any]] = []
    for number, argument in enumerate(unnamed, 1):
        if isinstance(argument.value, Mapping):
            pairs += argument.value.items()
        elif is_frame(argument.value):
            frame = as_data_frame(argument.value)
            own_labels = index_of(argument.value) is not None
            pairs += [(name, c if own_labels else c.array) for name, c in frame.items()]
        elif isinstance(argument.node, ast.Name):
            pairs.append((argument.node.id, argument.value))
        else:
            raise InputError(f"Argument {number} needs a name, as in `data_frame(x=...)`.")
    named: dict[str, Any] = {}
    for name, column in [*pairs, *columns.items()]:
        if name in named:
            raise named_twice(name)
        named[name] = column
    return named


@public
def data_frame(
    *unnamed: Any, row_names: Any = None, stringsAsFactors: bool = False, **columns: Any
) -> pd.DataFrame:
    """A DataFrame with rows 1 to n, or with the index of the Series among `columns`.

    A scalar fills its column. Columns of unequal length are refused. As in R, a frame that is given
    without a name brings its columns, and a variable is named after itself.

    >>> rprint(data_frame(x=[1.5, 2], group="a"))
        x group
    1 1.5     a
    2 2.0     a
    """
    table = as_columns(_named(typed_arguments()[: len(unnamed)], columns) if unnamed else columns)
    index = table.index
    if row_names is not None:
        index = pd.Index(as_vector(row_names, "row_names").to_array())
        check_length("row_names", len(index), table.rows)
    values = [table[name] for name in table.names]
    if check_flag("stringsAsFactors", stringsAsFactors):
        values = [
            to_factor(v) if isinstance(v, Vector) and v.kind == "character" else v for v in values
        ]
    return frame_of(zip(table.names, values, strict=True), index)
