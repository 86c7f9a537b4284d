"""Refusing the R text whose value in one partition would depend on the others."""

import inspect
from typing import NoReturn

import numpy as np

from ..core.errors import InputError
from .deparse import deparse
from .evaluate import Evaluator
from .functions import FUNCTIONS
from .syntax import Apply, Chain, Expr, Symbol, Unary, Word, function_name, symbols

# These learn only their levels from the rows, and levels can be gathered.
LEVEL_MAKERS = ("factor", "ordered", "as.factor", "relevel", "interaction")
# These learn only the levels of a factor that they are given.
_LEVEL_READERS = ("as.numeric", "as.double", "as.integer")
# After the first, the arguments of these are settings, not values per row.
_WITH_SETTINGS = ("factor", "ordered", "relevel", "cut", "ns", "bs")
_ADVICE = {
    "poly": "Use `raw = TRUE`.",
    "cut": "Give the `breaks` themselves.",
    "ns": "Give both `knots` and `Boundary.knots`.",
    "bs": "Give both `knots` and `Boundary.knots`.",
}


def has_columns(expr: Expr, evaluate: Evaluator) -> bool:
    """Whether `expr` uses the data."""
    return evaluate.data is not None and any(name in evaluate.data for name in symbols(expr))


def check_rowwise(expr: Expr, evaluate: Evaluator) -> None:
    """Refuse `expr` unless each row's value needs only that row.

    The caller's constants and functions that it uses are left in the evaluator's memory.
    """
    if not has_columns(expr, evaluate):
        if expr != Word("NULL") and len(evaluate(expr)) != 1:
            raise InputError(
                f"`{deparse(expr)}` is not a column of the Dask frame, and a vector in memory "
                "cannot be matched with its partitions. Make it a column."
            )
    elif isinstance(expr, Unary):
        check_rowwise(expr.operand, evaluate)
    elif isinstance(expr, Chain) and ":" not in expr.operators:
        for operator, operand in zip(("", *expr.operators), expr.operands, strict=True):
            if operator == "%in%":
                _check_setting(expr, operand, evaluate)
            else:
                check_rowwise(operand, evaluate)
    elif isinstance(expr, Apply) and (name := function_name(expr)) is not None:
        _check_call(name, expr, evaluate)
    elif not isinstance(expr, Symbol):
        _refuse(expr)


def _check_setting(owner: Expr, setting: Expr, evaluate: Evaluator) -> None:
    if has_columns(setting, evaluate):
        _refuse(owner)
    if setting != Word("NULL"):
        evaluate(setting)


def _check_call(name: str, call: Apply, evaluate: Evaluator) -> None:
    own = evaluate.own_function(name)
    if own is not None and not (isinstance(own, np.ufunc) and own.signature is None):
        raise InputError(
            f"`{deparse(call)}` cannot be used with a Dask frame, since `{name}` may depend on the "
            "whole column and would see one partition at a time. Make it a column first."
        )
    if own is None and name not in FUNCTIONS and name != "cbind":
        evaluate(call)  # Raises the usual error.
    for position, (_, argument) in enumerate(call.arguments):
        if position and name in _WITH_SETTINGS:
            _check_setting(call, argument, evaluate)
        else:
            check_rowwise(argument, evaluate)
    if own is None and name in FUNCTIONS and not _is_rowwise(name, call, evaluate):
        _refuse(call, _ADVICE.get(name))


def _is_rowwise(name: str, call: Apply, evaluate: Evaluator) -> bool:
    named = {key.replace("_", "."): value for key, value in call.arguments if key is not None}
    if name == "poly":
        return "raw" in named and bool(evaluate(named["raw"]).values.all())
    if name == "cut":
        breaks = named.get("breaks", call.arguments[min(1, len(call.arguments) - 1)][1])
        return not has_columns(breaks, evaluate) and len(evaluate(breaks)) > 1
    if name in ("ns", "bs"):
        return all(named.get(k, Word("NULL")) != Word("NULL") for k in ("knots", "Boundary.knots"))
    learns = "state" in inspect.signature(FUNCTIONS[name]).parameters
    return name in (*LEVEL_MAKERS, *_LEVEL_READERS) or not (learns or name == "c")


def _refuse(expr: Expr, advice: str | None = None) -> NoReturn:
    raise InputError(
        f"`{deparse(expr)}` depends on the whole column, and a Dask frame is read one partition at "
        f"a time. {advice or 'Compute it with Dask first, as a column or a number.'}"
    )
