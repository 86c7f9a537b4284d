"""The search for any model: call it on each split, and score its `predict`."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import is_dataclass, replace
from itertools import chain, product
from types import FunctionType
from typing import Any

import numpy as np

from ....core.arithmetic import Floats, Ints
from ....core.checks import shown
from ....core.errors import InputError, InputTypeError, warn
from ....core.executors import map_on
from ....core.options import options, settings
from ....core.public import caller_variables
from ....core.random.stream import STREAM
from ....core.records import record
from ....core.threads import serial_blas
from ....formula.call import Call
from ....formula.syntax import function_name, symbols, walk
from ....formula.terms import as_formula
from ....output.progress import Progress
from .scores import error_of
from .search import Search, Split
from .table import rows_of


def _relay(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    return function(*args, **kwargs)


@record
class Trial:
    """All that one fit needs, in this process or another.

    `variables` are those of the caller's that the formula names.
    """

    method: Callable[..., Any]
    predict_func: Callable[..., Any] | None
    formula: Any
    x: Any
    y: Any
    new_x: Any
    fixed: dict[str, Any]
    takes_subset: bool
    variables: dict[str, Any]
    contrasts: tuple[str, str]

    def fit(self, point: dict[str, Any], rows: Ints | None = None) -> Any:
        """The model on some rows, or on all."""
        x, y, arguments = self.x, self.y, {**self.fixed, **point}
        if rows is not None and self.takes_subset:
            # As in R, a term such as `ns(x, 3)` then has the same knots in every split.
            arguments["subset"] = rows + 1
        elif rows is not None:
            x, y = rows_of(x, rows), None if y is None else rows_of(y, rows)
        if self.formula is None:
            return self.method(*([x] if y is None else [x, y]), **arguments)
        # A formula looks names up in its caller, so give it one that has the user's variables.
        caller = FunctionType(_relay.__code__, dict(self.variables))
        return caller(self.method, (self.formula,), {"data": x, **arguments})

    def run(self, task: tuple[dict[str, Any], Split]) -> tuple[Any, bool]:
        """The predictions for a split, and whether the random stream moved meanwhile."""
        (point, split), before = task, _stream_mark()
        with options(contrasts=self.contrasts):
            model, new = self.fit(point, split.train), rows_of(self.new_x, split.test)
        if self.predict_func is None and not hasattr(model, "predict"):
            raise InputTypeError(
                f"`METHOD` returned {shown(model)}, which has no `predict`. Give a `predict_func`."
            )
        predicted = self.predict_func(model, new) if self.predict_func else model.predict(new)
        return predicted, _stream_mark() != before


def _stream_mark() -> list[float]:
    with STREAM.lock:
        return STREAM.peek(2).tolist()


class AnyModelSearch:
    """Fits each point on each split, in R's order."""

    def __init__(self, search: Search, method: Any, predict_func: Any) -> None:
        formula, table = search.formula, search.table
        takes_subset = formula is not None and "subset" in inspect.signature(method).parameters
        variables = {}
        if formula is not None:
            expr, known = as_formula(formula).expr, caller_variables()
            names = {*symbols(expr), *filter(None, map(function_name, walk(expr)))}
            variables = {n: known[n] for n in names - set(table.x.columns) if n in known}
        self.search, self.scorable = search, search.validation.complete
        self.trial = Trial(
            *(method, predict_func, formula, table.x, table.y, search.validation.x, search.fixed),
            *(takes_subset, variables, settings().contrasts),
        )

    def errors(self, points: Sequence[dict[str, Any]], splits: Sequence[Split]) -> Floats:
        """The errors by point, split and repeat."""
        search, repeats = self.search, self.search.control.nrepeat
        tasks = [(point, split) for point, split, _ in product(points, splits, range(repeats))]
        run = self.trial.run
        with serial_blas():  # As on an executor, so that the last bits agree.
            first = run(tasks[0])
        executor = search.executor
        if executor is not None and first[1]:
            warn("The model draws random numbers, so its fits run in turn and not on `executor`.")
            executor = None
        rest: Any = (
            (run(task) for task in tasks[1:])
            if executor is None
            else map_on(executor, run, tasks[1:])
        )
        errors = []
        with Progress("tune", len(tasks), " fits") as progress, serial_blas(), closing(rest):
            for (_, split), (predicted, drew) in zip(tasks, chain([first], rest), strict=True):
                if drew and executor is not None:
                    raise InputError(
                        "The model draws random numbers for some parameters, which `executor` "
                        "would make unrepeatable. Leave `executor` out."
                    )
                errors.append(error_of(search.validation, split.test, predicted, search.control))
                progress.advance()
        return np.reshape(errors, (len(points), len(splits), repeats))

    def best_model(self, point: dict[str, Any], call: Call) -> Any:
        """The model on all rows. One of rstyle's shows the tuning as its call, as in R."""
        model = self.trial.fit(point)
        if is_dataclass(model) and isinstance(vars(model).get("call"), Call):
            return replace(model, call=call)  # type: ignore[type-var]
        return model
