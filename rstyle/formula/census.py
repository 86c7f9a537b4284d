"""Learning the levels and columns of a design from all the partitions of a Dask frame."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
lazy from dask.dataframe.utils import has_known_categories

from ..core.coercion import as_vector
from ..core.errors import InputError, InputTypeError, LimitError
from ..core.records import record
from ..core.vectors import Matrix, Vector
from ..frames.columns import as_columns
from ..frames.factors import to_factor, used_levels
from .deparse import deparse
from .design import check_rows
from .encoding import MOST_COLUMNS
from .evaluate import Evaluator, Memory
from .frame import ModelFrame, assemble
from .operators import Value, vector
from .recipe import Given, Recipe
from .rowwise import LEVEL_MAKERS, has_columns
from .syntax import Expr, children, function_name, walk
from .terms import Terms


def partition_frame(recipe: Recipe, terms: Terms, partition: pd.DataFrame) -> ModelFrame:
    """The model frame of one partition, under the levels that `recipe` remembers."""
    data = as_columns(partition)
    evaluate = Evaluator(data, recipe.memory, new="data")
    subset = recipe.subset
    if subset is not None and not isinstance(subset, Given):
        subset = Given(vector(evaluate(subset)), None)
        if subset.vector.kind != "logical":
            raise InputError("With a Dask frame `subset` must be a condition, not row numbers.")
    recipe = replace(recipe, data=data, subset=subset)
    frame = assemble(recipe, terms, range(len(terms.variables)), evaluate)
    if len(frame.rows):
        check_rows(frame)
    return frame


def _level_calls(expr: Expr) -> Iterator[Expr]:
    """The outermost calls that make a factor."""
    if function_name(expr) in LEVEL_MAKERS:
        yield expr
    else:
        for child in children(expr):
            yield from _level_calls(child)


def _inputs(expr: Expr) -> Iterator[Expr]:
    """The largest parts of `expr` that make no factor, and so can be evaluated anywhere."""
    if any(function_name(part) in LEVEL_MAKERS for part in walk(expr)):
        for child in children(expr):
            yield from _inputs(child)
    else:
        yield expr


def _witnesses(calls: Sequence[Expr], memory: Memory, partition: pd.DataFrame) -> pd.DataFrame:
    """A row for each distinct input of each call."""
    evaluate = Evaluator(as_columns(partition), memory, new="data")
    first = np.zeros(len(partition), dtype=bool)
    for call in calls if len(partition) else ():
        inputs = [vector(evaluate(part)) for part in _inputs(call) if has_columns(part, evaluate)]
        distinct = ~pd.DataFrame(dict(enumerate(v.floats() for v in inputs))).duplicated()
        _check_levels(deparse(call), int(distinct.sum()))
        first |= distinct.to_numpy()
    return partition[first]


def _check_levels(name: str, count: int) -> None:
    if count > MOST_COLUMNS:
        raise LimitError(
            f"`{name}` has over {MOST_COLUMNS:,} levels. If it identifies rows, or holds numbers "
            "as text, drop or convert it."
        )


def learn_levels(
    expressions: Sequence[Expr],
    meta: pd.DataFrame,
    evaluate: Evaluator,
    gather: Callable[[Callable[[pd.DataFrame], Any]], list[Any]],
) -> None:
    """Put in the evaluator's memory the levels of categorical columns and of ``factor()`` calls."""
    memory = evaluate.memory
    calls = [c for e in expressions for c in _level_calls(e) if has_columns(c, evaluate)]
    categorical = [name for name in meta if isinstance(meta[name].dtype, pd.CategoricalDtype)]
    parts = [meta]
    if calls or not all(has_known_categories(meta[name]) for name in categorical):
        parts = gather(partial(_witnesses, calls, memory))
    dtypes = {name: _common_dtype([part[name] for part in parts]) for name in categorical}
    filled = [part for part in parts if len(part)] or parts[:1]
    rows = pd.concat([part.astype(dict.fromkeys(dtypes, object)) for part in filled]).astype(dtypes)
    data = as_columns(rows)
    for name, label in zip(data.names, rows.columns, strict=True):
        if label in dtypes:
            memory.factors[name] = data.vector(name).take(slice(0)).copy()
    for call in calls if len(rows) else ():
        Evaluator(data, memory)(call)


def _common_dtype(columns: Sequence[pd.Series]) -> pd.CategoricalDtype:
    """The partitions' own order of categories if they agree on one, and otherwise R's."""
    dtypes = [column.astype("category").dtype for column in columns]
    widest = max(dtypes, key=lambda dtype: len(dtype.categories))
    places = [widest.categories.get_indexer(dtype.categories) for dtype in dtypes]
    if all(
        len(at) in (0, len(widest.categories)) and (np.diff(at, prepend=-1) > 0).all()
        for at in places
    ):
        return widest
    union = pd.Index(list({value: None for dtype in dtypes for value in dtype.categories}))
    order = np.argsort(to_factor(as_vector(union, str(columns[0].name))).values)
    return pd.CategoricalDtype(union[order], widest.ordered)


@record
class Census:
    """Each variable's type. Text has one row for each level that the used rows have."""

    names: Sequence[str]
    variables: dict[int, Value]

    def __add__(self, other: Census) -> Census:
        merged = {i: self._merged(i, v, other.variables[i]) for i, v in self.variables.items()}
        return Census(self.names, merged)

    def _merged(self, i: int, ours: Value, theirs: Value) -> Value:
        if is_text(ours) != is_text(theirs):
            raise InputTypeError(f"`{self.names[i]}` holds text in some partitions only.")
        if isinstance(ours, Matrix) or isinstance(theirs, Matrix) or not ours.is_text:
            return ours
        levels = list(dict.fromkeys([*ours.levels, *theirs.levels]))
        used = {*used_levels(ours), *used_levels(theirs)}
        _check_levels(self.names[i], len(used))
        codes = np.flatnonzero([level in used for level in levels])
        return replace(ours, values=codes, levels=levels)


def is_text(value: Value) -> bool:
    """Whether a variable is a factor or a character vector."""
    return isinstance(value, Vector) and value.is_text


def take_census(recipe: Recipe, terms: Terms, partition: pd.DataFrame) -> Census | None:
    """The census of one partition, or None if no row of it is used."""
    frame = partition_frame(recipe, terms, partition) if len(partition) else None
    if frame is None or not len(frame.rows):
        return None
    variables: dict[int, Value] = {}
    for i in {0, *terms.used}.intersection(frame.variables):
        value = frame.variables[i]
        if isinstance(value, Vector) and value.is_text:
            codes = np.flatnonzero(np.bincount(value.values))
            _check_levels(terms.variable_names[i], len(codes))
            variables[i] = replace(value, values=codes)
        else:
            variables[i] = value.take(slice(0)).copy()
    return Census(terms.variable_names, variables)
