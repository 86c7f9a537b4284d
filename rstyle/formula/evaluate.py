"""The interpreter of a formula's variables. Nothing is ever passed to ``eval``."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import FormulaError, InputError, LimitError, RStyleError, suggestion, warn
from ..core.public import caller_variables
from ..core.vectors import Matrix, Vector
from ..frames.columns import Columns, as_columns, as_variable, is_frame
from ..frames.factors import recoded, spelt_as, used_levels
from ..frames.labels import index_of
from ..output.printable import Printable
from .bases import State
from .deparse import deparse, quoted_name
from .functions import FUNCTIONS, cbind
from .operators import Value, binary, positions, unary, vector
from .syntax import (
    EMPTY,
    Apply,
    Chain,
    Expr,
    Number,
    String,
    Symbol,
    Unary,
    Word,
    function_name,
    symbols,
)

_TRUE, _FALSE = (Vector("logical", np.array([flag])) for flag in (True, False))
_NA = Vector("logical", np.array([False]), np.array([True]))
_WORDS = {"TRUE": _TRUE, "FALSE": _FALSE, "Inf": Vector("double", np.array([math.inf]))}
_DEFAULTS = {"T": _TRUE, "F": _FALSE, "pi": Vector("double", np.array([math.pi]))}
_PYTHON_WORDS = {"True": "TRUE", "False": "FALSE", "None": "NULL"}


@dataclass
class Memory:
    """All that evaluating the training rows took from outside the data, or learnt from it.

    It holds copies of values, never the caller's frame of execution.
    """

    variables: dict[str, Value] = field(default_factory=dict)
    indexes: dict[str, pd.Index | None] = field(default_factory=dict)
    functions: dict[str, Callable[..., Any]] = field(default_factory=dict)
    states: dict[Apply, State] = field(default_factory=dict)
    factors: dict[str, Vector] = field(default_factory=dict)  # Each factor column, with no rows.

    def for_refit(self) -> Memory:
        """The caller's variables and functions, without what was learnt from the data."""
        return Memory(dict(self.variables), dict(self.indexes), dict(self.functions))

    def for_new_rows(self, training_rows: int) -> Memory:
        """All but the caller's vectors with a value per row, which new data must bring."""
        constants = {
            k: v for k, v in self.variables.items() if len(v) != training_rows or len(v) == 1
        }
        return Memory(constants, {}, self.functions, self.states, self.factors)


class Evaluator:
    """Evaluates expressions in `data`.

    In training, a name that `data` lacks is the caller's variable, and `memory` is filled. For new
    rows (`new` is then the argument's name), `memory` is only read.
    """

    def __init__(self, data: Columns | None, memory: Memory, new: str | None = None) -> None:
        self.data, self.memory, self.new = data, memory, new
        self._caller: Mapping[str, Any] | None = {} if new else None

    @property
    def caller(self) -> Mapping[str, Any]:
        """The caller's variables, found only if a name needs them."""
        if self._caller is None:
            self._caller = caller_variables()
        return self._caller

    def __call__(self, expr: Expr) -> Value:
        """The value of one of the model's variables. An error says which."""
        if isinstance(expr, Symbol):
            return self._variable(expr.name)
        try:
            with np.errstate(all="ignore", invalid="call", call=_warn_of_nan):
                return self._value(expr)
        except LimitError:
            raise
        except RStyleError as error:
            reason = str(error).removesuffix(".")
            reason += "" if reason.endswith("?") else "."
            raise FormulaError(f"Cannot evaluate `{deparse(expr):.200}`: {reason}") from None

    def _value(self, expr: Expr) -> Value:
        match expr:
            case Symbol(name):
                return self._variable(name)
            case Number(number, integer):
                if integer:
                    return Vector("integer", np.array([int(number)]))
                return Vector("double", np.array([number]))
            case String(text):
                return Vector("character", np.zeros(1, dtype=np.intp), levels=[text])
            case Word(text):
                if text in ("", "NULL"):
                    raise FormulaError("a value is missing")
                return _WORDS.get(text, _NA)
            case Unary(operator, operand):
                return unary(operator, self._value(operand))
            case Chain(operands, operators) if operators[0] != "$":
                result = self._value(operands[0])
                for operator, operand in zip(operators, operands[1:], strict=True):
                    result = binary(result, operator, self._value(operand))
                return result
            case Chain((Symbol(frame), Symbol(column))):
                return self._variable(f"{frame}${column}", (frame, column))
            case Apply(Symbol(frame), ((None, String(column)),), square=True):
                raise FormulaError(f"inside a formula, write `{frame}${quoted_name(column)}`")
            case Apply(square=True):
                return self._indexed(expr)
            case Apply() if (called := function_name(expr)) is not None:
                return self._called(called, expr)
        raise FormulaError("only named functions can be called, and `$` only picks a column")

    def _variable(self, name: str, path: tuple[str, str] | None = None) -> Value:
        memory, data = self.memory, self.data
        if data is not None and name in data and not (self.new and name in memory.variables):
            if name in memory.variables:  # Before an update, it was the caller's variable.
                del memory.variables[name], memory.indexes[name]
            return self._column(name, data[name])
        if name not in memory.variables:
            if self.new:
                known = () if data is None else data.names
                hint = " Fit with bare names and `data=`." if path else suggestion(name, known)
                raise InputError(f"`{self.new}` has no column `{name}`.{hint}")
            memory.variables[name], memory.indexes[name] = self._from_caller(name, path)
        return self._column(name, memory.variables[name])

    def _column(self, name: str, column: Value) -> Value:
        """New rows get a factor's training levels, which ``as.numeric`` and ``<`` rely on."""
        if isinstance(column, Matrix):
            return column
        if not self.new:
            if column.kind == "factor":
                self.memory.factors[name] = column.take(slice(0)).copy()
            return column
        trained = self.memory.factors.get(name)
        if trained is None:
            return column
        column = spelt_as(column, trained.levels)
        levels = list(dict.fromkeys([*trained.levels, *used_levels(column)]))
        return Vector("factor", recoded(column, levels).values, None, levels, trained.ordered)

    def _from_caller(
        self, name: str, path: tuple[str, str] | None
    ) -> tuple[Value, pd.Index | None]:
        value = self.caller.get(name if path is None else path[0])
        if isinstance(value, Printable):
            raise FormulaError(
                f"`{name}` refers to a {type(value).__name__}, and a formula takes only data. Put "
                "the values in a variable first, such as `r = residuals(fit)`."
            )
        if path is not None and is_frame(value):
            table = as_columns(value, path[0])
            return table[path[1]].copy(), table.own_index
        if (
            path is None
            and value is not None
            and not callable(value)
            and not inspect.ismodule(value)
        ):
            return as_variable(value, name).copy(), index_of(value)
        if name in _DEFAULTS:
            return _DEFAULTS[name], None
        if name in _PYTHON_WORDS:
            raise FormulaError(f"Inside a formula, write `{_PYTHON_WORDS[name]}` for `{name}`.")
        frame, dot, column = name.partition(".")
        if dot and is_frame(self.caller.get(frame)):
            raise FormulaError(f"Inside a formula, write `{frame}${column}` for `{name}`.")
        if self.data is None:
            hint = suggestion(name, self.caller) or " Give `data=` if it is a column."
            raise FormulaError(f"There is no variable `{name}`.{hint}")
        raise FormulaError(
            f"There is no column or variable `{name}`.{suggestion(name, self.data.names)}"
        )

    def _indexed(self, expr: Apply) -> Value:
        result = self._value(expr.function)
        parts = [part for _, part in expr.arguments]
        if len(parts) != (2 if isinstance(result, Matrix) else 1):
            raise FormulaError("a vector takes one index, and a matrix two")
        picks = [
            np.arange(size) if part == EMPTY else positions(vector(self._value(part)), size)
            for part, size in zip(parts, result.values.shape, strict=True)
        ]
        if any((pick < 0).any() for pick in picks):
            raise FormulaError("an index has an NA")
        result = result.take(picks[0])
        if isinstance(result, Vector):
            return result
        names = result.columns and [result.columns[j] for j in picks[1]]
        result = Matrix(result.values[:, picks[1]], names)
        return vector(result) if len(picks[1]) == 1 else result

    def _called(self, name: str, expr: Apply) -> Value:
        own = self.own_function(name)
        if own is None and name != "cbind" and name not in FUNCTIONS:
            meant = "factor" if name == "C" else name.rpartition(".")[2]  # As in statsmodels.
            hint = suggestion(meant, [*FUNCTIONS, "cbind"])
            raise FormulaError(f"there is no function `{name}`.{hint}")
        if own is not None and (column := self._of_model(own, expr)) is not None:
            return column
        given = [(key, part) for key, part in expr.arguments if part != Word("NULL")]
        values = [self._value(part) for _, part in given]
        if own is not None:
            return self._call_own(name, own, given, values)
        if name == "cbind":
            return cbind(values, [key or getattr(part, "name", "") for key, part in given])
        args = [value for (key, _), value in zip(given, values, strict=True) if key is None]
        kwargs: dict[str, Any] = {
            k: v for (k, _), v in zip(given, values, strict=True) if k is not None
        }
        function = FUNCTIONS[name]
        signature = _signature(function)
        kwargs = {_parameter(name, key, signature): value for key, value in kwargs.items()}
        if "state" in signature.parameters:
            kwargs["state"] = self.memory.states.setdefault(expr, {})
        try:
            signature.bind(*args, **kwargs)
        except TypeError as error:
            raise FormulaError(f"{name}(): {error}") from None
        return function(*args, **kwargs)

    def _of_model(self, function: Callable[..., Any], expr: Apply) -> Value | None:
        """Such as ``fitted(fit)``, which is kept like one of the caller's variables."""
        match expr.arguments:
            case ((None, Symbol(name)),) if self.data is None or name not in self.data:
                memory, text, model = self.memory, deparse(expr), self.caller.get(name)
                if text not in memory.variables and isinstance(model, Printable):
                    values = function(model)
                    memory.variables[text] = as_variable(values, text).copy()
                    memory.indexes[text] = index_of(values)
                return memory.variables.get(text)
        return None

    def _call_own(
        self,
        name: str,
        function: Callable[..., Any],
        given: list[tuple[str | None, Expr]],
        values: list[Value],
    ) -> Value:
        args, kwargs = [], {}
        for (key, part), value in zip(given, values, strict=True):
            # A column stays an array even when there is one new row.
            is_column = self.data is not None and any(map(self.data.__contains__, symbols(part)))
            argument = _to_python(value, bare=len(value) == 1 and not is_column)
            if key is None:
                args.append(argument)
            else:
                kwargs[key.replace(".", "_")] = argument
        return as_variable(function(*args, **kwargs), name)

    def own_function(self, name: str) -> Callable[..., Any] | None:
        """The caller's function. One of R's names means R's, unless the caller defined it anew."""
        if name not in self.memory.functions:
            found = self.caller.get(name)
            defined_there = getattr(found, "__module__", "") == self.caller.get("__name__")
            if not callable(found) or (
                (name in FUNCTIONS or name == "cbind") and not defined_there
            ):
                return None
            self.memory.functions[name] = found
        return self.memory.functions[name]


_signature = cache(inspect.signature)


def _parameter(function: str, key: str, signature: inspect.Signature) -> str:
    """The parameter that an R argument names or abbreviates."""
    known = [
        p.name
        for p in signature.parameters.values()
        if p.kind != p.VAR_POSITIONAL and p.name != "state"
    ]
    wanted = key.replace(".", "_")
    matches = [name for name in known if name == wanted] or [
        n for n in known if n.startswith(wanted)
    ]
    if len(matches) != 1:
        hint = suggestion(key, [name.replace("_", ".") for name in known])
        raise FormulaError(f"{function}() has no argument `{key}`.{hint}")
    return matches[0]


def _to_python(value: Value, bare: bool) -> Any:
    """What the caller's function gets: its own array of doubles or text, or a `bare` scalar."""
    if isinstance(value, Matrix):
        return value.values.copy()
    array = (
        (Vector("double", value.floats()) if value.kind == "integer" else value).copy().to_array()
    )
    if not bare:
        return array
    scalar = array.tolist()[0]
    return int(scalar) if isinstance(scalar, float) and scalar.is_integer() else scalar


def _warn_of_nan(kind: str, flag: int) -> None:
    warn("NaNs produced")
