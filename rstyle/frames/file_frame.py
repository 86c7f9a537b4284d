"""A file's columns as a frame: their names, their classes and the row names."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..core.checks import check_choice, check_count, check_length
from ..core.coercion import as_vector
from ..core.errors import InputError, suggestion, warn
from ..core.names import make_names
from ..core.vectors import Vector
from .building import frame_of
from .cell_types import converted_to, stray_cell
from .factors import as_text, to_factor
from .file_body import Body
from .labels import automatic_index

_CLASSES = ("character", "factor", "numeric", "integer", "logical", "Date", "NULL")


def _classes(given: Any, names: list[str | None]) -> dict[int, str]:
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


def assembled(
    body: Body,
    names: list[str | None],
    row_names: Any,
    colClasses: Any,
    check_names: bool,
    factors: bool,
) -> pd.DataFrame:
    """The frame of a file's rows. `names` has None for a column of row names."""
    classes = _classes(colClasses, names)
    columns = (
        body.columns(classes)
        if body.layout.body
        else [Vector("logical", np.empty(0, dtype=bool))] * len(names)
    )
    labels = columns[0] if names[0] is None else None
    kept = [
        j
        for j, name in enumerate(names)
        if name is not None and classes.get(j) != "NULL" and (name or not columns[j].is_na().all())
    ]
    headings = [str(names[j]) for j in kept]
    headings = make_names(headings) if check_names else headings
    named = [
        (name, _in_class(columns[j], classes.get(j), factors, body, name))
        for name, j in zip(headings, kept, strict=True)
    ]
    if isinstance(row_names, str | int | np.integer):
        if isinstance(row_names, str) and row_names not in headings:
            raise InputError(
                f"`row_names` is {row_names!r}, which is not a "
                f"column.{suggestion(row_names, headings)}"
            )
        if isinstance(row_names, str):
            labels = named.pop(headings.index(row_names))[1]
        elif (
            at := check_count(
                "row_names", row_names, at_least=1, at_most=len(named) + (labels is not None)
            )
            - 1
            - (labels is not None)
        ) >= 0:
            labels = named.pop(at)[1]
    elif row_names is not None:
        labels = as_vector(row_names, "row_names")
        check_length("row_names", len(labels), len(columns[0]), "the file")
    return frame_of(
        named,
        automatic_index(len(columns[0])) if labels is None else _row_index(labels),
        copy=False,
    )


def _in_class(column: Vector, kind: str | None, factors: bool, body: Body, name: str) -> Vector:
    if kind in ("numeric", "integer", "logical") and column.is_text:
        return converted_to(str(kind), column, body.marks, name)
    if kind == "Date" and column.is_text:
        cells = [cell.replace("/", "-") for cell in column.levels]
        days = pd.to_datetime([*cells, ""], format="%Y-%m-%d", errors="coerce")
        for cell in (
            cell for cell, day in zip(column.levels, days, strict=False) if cell and day is pd.NaT
        ):
            raise InputError(
                f"`colClasses` makes `{name}` a Date, but {cell!r:.40} is not year-month-day."
            )
        return as_vector(days, name).take(column.values)
    if kind is None and column.is_text:
        stray = stray_cell([cell for cell in column.levels if cell], body.marks[0])
        if stray is not None:
            warn(
                f"`{name}` is read as text, because {stray!r:.40} is not a number. If that means "
                "a missing value, give it in `na_strings=`."
            )
    return (
        to_factor(column)
        if kind == "factor" or (factors and kind is None and column.is_text)
        else column
    )


def _row_index(labels: Vector) -> pd.Index:
    index = pd.Index((as_text(labels) if labels.is_text else labels).to_array())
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
