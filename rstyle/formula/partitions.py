"""A regression's rows in the partitions of a Dask frame.

Each partition becomes `Observations` where it lies, and only the totals of its blocks travel.
"""

from collections.abc import Callable, Sequence
from dataclasses import field, replace
from functools import partial, reduce
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd

from ..core.arithmetic import Floats
from ..core.checks import shown
from ..core.errors import InputError, InputTypeError
from ..core.memory import reused_heap
from ..core.order_statistics import distributed_quantiles, sorted_keys
from ..core.records import record
from ..core.vectors import Vector
from ..frames.columns import as_columns, is_dask
from ..frames.factors import recoded, to_factor
from .census import is_text, learn_levels, partition_frame, take_census
from .design import Design, apply_encoding
from .encoding import learn_encoding
from .evaluate import Evaluator
from .frame import ModelFrame
from .observations import Block, Observations, Reader, Source, added, recipe_of
from .recipe import Given, Recipe
from .rows import Rows
from .rowwise import check_rowwise
from .scratch import OnDisk
from .syntax import Expr, symbols
from .terms import make_terms

_ROW_ARGUMENTS = ("subset", "weights", "offset")
_FAN_IN = 8
# Up to this many residuals stay with the workers between the rounds of a quantile search.
_MOST_KEPT_ROWS = 1 << 26

Coder = Callable[[pd.DataFrame], Design]


def _boxed(function: Callable[[pd.DataFrame], Any], partition: pd.DataFrame) -> pd.Series:
    box = np.empty(1, dtype=object)
    with reused_heap():
        box[0] = function(partition)
    return pd.Series(box, dtype=object)


def _boxes(frame: Any, function: Callable[[pd.DataFrame], Any]) -> list[Any]:
    """`function` of each partition, fused with the reading of it, so that no rows travel."""
    mapped = frame.map_partitions(partial(_boxed, function), meta=(None, object))
    return list(mapped.to_delayed())


def _unboxed(function: Callable[[Any], Any] | None, *boxes: pd.Series) -> Any:
    contents = (content for box in boxes for content in box.tolist() if content is not None)
    return reduce(added, contents if function is None else map(function, contents), None)


def _sum(*parts: Any) -> Any:
    return reduce(added, parts)


def _total(boxes: list[Any], function: Callable[[Any], Any] | None = None) -> Any:
    """Add the boxes' contents, or `function` of them, in a tree whose shape is fixed."""
    unbox = dask.delayed(partial(_unboxed, function))
    level = [unbox(box) for box in boxes]
    while len(level) > 1:
        level = [dask.delayed(_sum)(*level[i : i + _FAN_IN]) for i in range(0, len(level), _FAN_IN)]
    return level[0].compute()


def _gather(frame: Any, function: Callable[[pd.DataFrame], Any]) -> list[Any]:
    return [item for box in dask.compute(*_boxes(frame, function)) for item in box.tolist()]


def _reduced(
    code: Coder, read: Reader, task: Callable[[Block], Any], dense: bool, partition: pd.DataFrame
) -> Any:
    if not len(partition):
        return None, (0, 0)
    rows = Observations(code(partition), read, threaded=False)
    return rows.reduce(task, dense=dense) if rows.counts[0] else None, rows.counts


def _from_disk(function: Callable[[pd.DataFrame], Any], copy: OnDisk) -> tuple[Any, int]:
    """`function` of a partition, and 1 if it could not be kept."""
    with reused_heap():
        return (function(copy.load()), 0) if copy.kept else (None, 1)


def _keys(code: Coder, read: Reader, task: Callable[[Block], Any], partition: pd.DataFrame) -> Any:
    if not len(partition):
        return None
    rows = Observations(code(partition), read, threaded=False)
    return sorted_keys(rows.values(task)) if rows.counts[0] else None


def _per_row(
    code: Coder, read: Reader, how: dict[str, Any], meta: Any, partition: pd.DataFrame
) -> Any:
    if not len(partition):
        return meta
    with reused_heap():
        result = Observations(code(partition), read, threaded=False).per_row(**how)
    result.attrs = {}
    return result


@record
class Partitions(Source):
    """The `columns` of a Dask `frame`. `code` makes the design of one partition."""

    frame: Any
    columns: list[Any]
    code: Coder
    template: Design
    read: Reader
    _known: dict[str, Any] = field(default_factory=dict)
    _copies: list[Any] = field(default_factory=list)  # Boxes of the partitions `OnDisk`.

    @property
    def is_small(self) -> bool:
        return False

    @property
    def counts(self) -> tuple[int, int]:
        if "counts" not in self._known:
            self.reduce(len)
        return self._known["counts"]

    def reduce[Total](self, task: Callable[[Block], Total], *, dense: bool = False) -> Total:
        function = partial(_reduced, self.code, self.read, task, dense)
        if self._copies:
            found, lacking = _total(self._copies, partial(_from_disk, function))
            if lacking:
                self._copies.clear()
        if not self._copies:
            found = _total(_boxes(self.frame[self.columns], function))
        total, self._known["counts"] = found
        return total

    def for_many_passes(self) -> Partitions:
        if self._copies:
            return self
        return replace(self, _copies=list(dask.persist(*_boxes(self.frame[self.columns], OnDisk))))

    def per_row(
        self,
        task: Callable[[Block], Floats],
        columns: Sequence[Any] | None = None,
        *,
        padded: bool = False,
        dense: bool = False,
    ) -> Any:
        index = self.frame._meta.index
        meta = pd.Series(index=index, dtype=float)
        if columns is not None:
            meta = pd.DataFrame(index=index, columns=columns, dtype=float)
        how = {"task": task, "columns": columns, "padded": padded, "dense": dense}
        function = partial(_per_row, self.code, self.read, how, meta)
        return self.frame[self.columns].map_partitions(function, meta=meta)

    def quantiles(self, task: Callable[[Block], Floats], shares: Sequence[float]) -> list[float]:
        boxes = _boxes(self.frame[self.columns], partial(_keys, self.code, self.read, task))
        if self.counts[0] <= _MOST_KEPT_ROWS:
            boxes = list(dask.persist(*boxes))
        return distributed_quantiles(partial(_total, boxes), self.counts[0], shares)

    def in_memory(self, what: str) -> Observations:
        raise InputTypeError(
            f"{what} needs all the rows in memory, but they are in a Dask frame. Call "
            "`.compute()` on the frame, or on a sample of it, and use that."
        )


def _check_frame(frame: Any, name: str) -> None:
    if not isinstance(frame, dd.DataFrame):
        raise InputTypeError(f"`{name}` must be a Dask DataFrame, not {shown(frame)}.")


def _needed(frame: Any, expressions: Sequence[Expr]) -> list[Any]:
    """The labels of the columns that the expressions use; one at least, to count the rows by."""
    wanted = {name for expr in expressions for name in symbols(expr)}
    labels = dict(zip(as_columns(frame._meta).names, frame.columns, strict=True))
    return [label for name, label in labels.items() if name in wanted] or list(frame.columns[:1])


def open_partitions(read: Reader, previous: Source | None, **arguments: Any) -> Partitions:
    """The rows of a Dask frame under the data arguments, or under changes to a `previous` fit's."""
    frame: Any = arguments["data"] if "data" in arguments else getattr(previous, "frame", None)
    _check_frame(frame, "data")
    if "data" in arguments:
        frame = frame.copy()  # Assigning a column changes a Dask frame in place.
        arguments["data"] = frame._meta
    for name in _ROW_ARGUMENTS:
        if is_dask(arguments.get(name)):
            frame, arguments[name] = frame.assign(**{f"({name})": arguments[name]}), f"`({name})`"
    recipe = recipe_of(previous, arguments)
    recipe = replace(recipe, memory=recipe.memory.for_refit())
    assert recipe.data is not None
    terms = make_terms(recipe.formula, recipe.data.names)
    terms.warn_of_response()
    expressions = [*terms.variables, *_row_expressions(recipe)]
    evaluate = Evaluator(as_columns(frame._meta), recipe.memory)
    for expr in expressions:
        check_rowwise(expr, evaluate)
    columns = _needed(frame, expressions)
    used = frame[columns]
    learn_levels(expressions, used._meta, evaluate, partial(_gather, used))

    # One partition tells the types. Only levels need them all.
    count = partial(take_census, recipe, terms)
    census = _total(_boxes(used.partitions[0], count))
    if census is None or any(map(is_text, census.variables.values())):
        census = _total(_boxes(used, count))
    if census is None:
        raise InputError("No row of the Dask frame is both complete and within `subset`.")
    model_frame = ModelFrame(recipe, terms, census.variables, Rows(pd.Index([])), None, None, None)
    encoding = learn_encoding(model_frame)
    variables = {
        i: (to_factor(value) if is_text(value) else value).take(slice(0))
        for i, value in census.variables.items()
    }
    template = Design(replace(model_frame, variables=variables), encoding, {})
    read(template)
    return Partitions(frame, columns, partial(_training_design, template), template, read)


def _row_expressions(recipe: Recipe) -> list[Expr]:
    expressions = []
    for name in _ROW_ARGUMENTS:
        argument = getattr(recipe, name)
        if isinstance(argument, Given):
            raise InputTypeError(
                f"With a Dask frame, `{name}` must be a Dask Series or text that names columns, "
                "since a vector in memory cannot be matched with the partitions."
            )
        if argument is not None:
            expressions.append(argument)
    return expressions


def _training_design(template: Design, partition: pd.DataFrame) -> Design:
    frame = partition_frame(template.frame.recipe, template.frame.terms, partition)
    classes = template.frame.response
    if isinstance(classes, Vector) and classes.is_text:
        # The whole frame's first level is failure, though this partition may lack it.
        response = frame.variables[0]
        success = np.zeros(0, dtype=bool)
        if isinstance(response, Vector) and len(response):
            success = recoded(response, classes.levels).values > 0
        frame = replace(frame, variables={**frame.variables, 0: Vector("logical", success)})
    return apply_encoding(frame, template.encoding)


def new_partitions(
    trained: Design, newdata: Any, na_action: object, offset: bool, read: Reader
) -> Partitions:
    """The rows of a Dask frame that is to be predicted. The training rows stay behind."""
    _check_frame(newdata, "newdata")
    frame = trained.frame
    memory = frame.recipe.memory.for_new_rows(len(frame.rows.data_index))
    recipe = replace(frame.recipe, data=None, subset=None, weights=None, memory=memory)
    empty = ModelFrame(recipe, frame.terms, {}, Rows(pd.Index([])), None, None, None)
    template = Design(empty, trained.encoding, {})
    code = partial(template.for_new_data, na_action=na_action, offset=offset)
    return Partitions(newdata, list(newdata.columns), code, template, read)
