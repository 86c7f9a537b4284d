"""A file's columns as a frame: their names, their classes and the row names."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.checks import check_choice, check_count, check_length
from ..core.coercion import as_vector
from ..core.errors import InputError, suggestion, warn
from ..core.names import make_names
from ..core.vectors import Vector
from .building import column_array, frame_of_arrays
from .cell_dates import as_dates
from .cell_types import converted, converted_to, stray_cell, whole_numbers
from .factors import to_factor
from .file_body import Body
from .labels import automatic_index

_TEXT = pd.Series([""]).dtype
_CLASSES = ("character", "factor", "numeric", "integer", "logical", "Date", "NULL")


def column_classes(given: Any, names: list[str | None]) -> dict[int, str]:
    """The class that `colClasses` asks for, by field."""
    fields = [j for j, name in enumerate(names) if name is not None]
    if isinstance(given, Mapping):
        known = {
            spelt: j
            for j, mended in zip(fields, make_names(str(names[j]) for j in fields), strict=True)
            for spelt in (str(names[j]), mended)
        }
        for name in given.keys() - known.keys():
            raise InputError(
                f"`colClasses` names `{name}`, which is not a column.{suggestion(name, known)}"
            )
        wanted = {known[name]: kind for name, kind in given.items()}
    else:
        kinds = [given] * len(fields) if given is None or isinstance(given, str) else list(given)
        if len(kinds) != len(fields):
            raise InputError(f"`colClasses` has {len(kinds)} classes for {len(fields)} columns.")
        wanted = dict(zip(fields, kinds, strict=True))
    return {
        j: check_choice("colClasses", kind, _CLASSES)
        for j, kind in wanted.items()
        if kind is not None
    }


def typed_column(
    series: pd.Series, j: int, body: Body, kind: str | None, factors: bool, name: str
) -> Any:
    """Field `j` as an array of the `kind` that `colClasses` asks for, or else of R's type."""
    if series.dtype.kind in "if":
        return _numbers(series.to_numpy(), body.looks_whole(j)).to_array()
    if kind is None and j in body.wordy and not factors and series.dtype == _TEXT:
        return series.array  # Plainly text, which may be too varied to be worth numbering.
    column = (
        as_vector(series, name)
        if series.notna().any()
        else Vector("character", np.full(len(series), -1))
    )
    if kind is None:
        column = converted(column, body.marks, exact=j in body.quoted)
        if column.is_text:
            _warn_of_stray(column, body.marks[0], name)
    elif kind == "Date":
        column = as_dates(column, name)
    elif kind in ("numeric", "integer", "logical"):
        column = converted_to(kind, column, body.marks, name)
    if kind == "factor" or (factors and kind is None and column.is_text):
        column = to_factor(column)
    return column_array(column)


def _numbers(values: NDArray[Any], looks_whole: bool) -> Vector:
    if values.dtype.kind == "i":
        return whole_numbers(values)
    if looks_whole and (missing := np.isnan(values)).any():
        known = np.where(missing, 0, values)
        if np.array_equal(whole := known.astype(np.int64), known):
            return whole_numbers(whole, missing)
    return Vector("double", values)


def _warn_of_stray(column: Vector, dec: str, name: str) -> None:
    if (stray := stray_cell([cell for cell in column.levels if cell], dec)) is not None:
        warn(
            f"`{name}` is read as text, because {stray!r:.40} is not a plain number. Give a code "
            "for a missing value in `na_strings=`, and save numbers without thousands separators."
        )


def assembled(
    arrays: dict[int, Any], names: list[str | None], row_names: Any, check_names: bool
) -> pd.DataFrame:
    """The frame of the typed fields. `names` has None for a column of row names."""
    rows = len(next(iter(arrays.values()), ()))
    labels = arrays.pop(0) if names[0] is None else None
    # A separator at the end of each line leaves a column with no name and no values.
    arrays = {j: array for j, array in arrays.items() if names[j] or not pd.isna(array).all()}
    headings = [str(names[j]) for j in arrays]
    named = list(
        zip(make_names(headings) if check_names else headings, arrays.values(), strict=True)
    )
    known = [None] * (labels is not None) + [name for name, _ in named]
    if isinstance(row_names, str):
        if row_names not in known:
            hint = suggestion(row_names, filter(None, known))
            raise InputError(f"`row_names` is {row_names!r}, which is not a column.{hint}")
        row_names = known.index(row_names) + 1
    if isinstance(row_names, int | np.integer):
        position = check_count("row_names", row_names, at_least=1, at_most=len(known)) - 1
        if known[position] is not None:
            labels = named.pop(position - (labels is not None))[1]
    elif row_names is not None:
        labels = as_vector(row_names, "row_names").to_array()
        check_length("row_names", len(labels), rows, "the file")
    return frame_of_arrays(
        named, automatic_index(rows) if labels is None else _row_index(labels), copy=False
    )


def _row_index(labels: Any) -> pd.Index:
    index = pd.Index(np.asarray(labels) if isinstance(labels, pd.Categorical) else labels)
    if index.hasnans or index.has_duplicates:
        cause = (
            "an NA"
            if index.hasnans
            else f"{index[index.duplicated()].tolist()[0]!r} more than once"
        )
        raise InputError(
            f"The row names have {cause}. If the first column is data, give it a name in the "
            "header or leave out `row_names=`; if the first line is a title, give `skip=1`."
        )
    counted = automatic_index(len(index))
    return counted if index.equals(counted) else index
