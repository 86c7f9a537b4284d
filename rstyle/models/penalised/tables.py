"""Paths as the long tables of broom."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...core.arithmetic import Floats
from ...frames.building import as_data_frame
from ...frames.columns import is_frame
from ...frames.labels import automatic_index, label_texts
from ...frames.matrices import read_matrix
from .inputs import Variables
from .path import Path


def table_of(columns: Mapping[str, Any]) -> pd.DataFrame:
    """A copy of the columns as a DataFrame with rows from 1. The first must be a vector."""
    rows = len(next(iter(columns.values())))
    return pd.DataFrame(dict(columns), index=automatic_index(rows), copy=True)


def long_table(
    path: Path,
    names: Sequence[str],
    classes: Sequence[str] | None,
    steps: Mapping[str, Floats],
    zeros: bool,
) -> pd.DataFrame:
    """A row for each class, term and step, with the `steps` columns that describe that step."""
    values = (path.dense(len(names)) if zeros else path.values).transpose(1, 2, 0)
    kind, column, step = np.nonzero((values != 0) | zeros)
    terms = np.array(names, dtype=object)[column if zeros else path.columns[column]]
    table = {"term": terms, "step": step + 1, "estimate": values[kind, column, step]}
    if len(values) > 1:
        table = {"class": np.array(classes, dtype=object)[kind], **table}
    return table_of(table | {name: described[step] for name, described in steps.items()})


def with_fitted(variables: Variables, newdata: Any, fitted: pd.DataFrame) -> pd.DataFrame:
    """`newdata`, or a formula's own variables, with `.fitted`, or ``.fitted.<column>`` for each."""
    if newdata is None and variables.design is not None:
        rows = variables.design.rows
        table = variables.design.frame.to_pandas()
        fitted = fitted[rows.complete] if rows.pads and rows.complete is not None else fitted
    elif is_frame(newdata):
        table = as_data_frame(newdata, "newdata")
    else:
        values = read_matrix(newdata, "newdata").values.reshape(len(fitted), -1)
        table = pd.DataFrame(values, fitted.index, variables.labels)
    names = [f".fitted.{name}" for name in label_texts(fitted.columns)]
    names = names if len(names) > 1 else [".fitted"]
    columns = [column.set_axis(table.index) for _, column in fitted.items()]
    table = table.assign(**dict(zip(names, columns, strict=True)))
    table.attrs = {}
    return table
