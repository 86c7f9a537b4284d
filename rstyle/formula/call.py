"""The `Call:` line: the user's arguments, respelt as R would have them."""

import ast
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from ..core.callsite import TypedArgument, typed_arguments
from ..core.errors import RStyleError
from ..core.names import r_spelling
from ..core.public import caller_variables, is_ours
from ..output.printable import Printable
from .deparse import deparse
from .parser import parse
from .syntax import Apply, Chain, Expr, Number, String, Symbol, Unary, Word
from .terms import Formula

_R_TEXT = ("formula", "formula_", "subset", "weights", "offset")
_OPERATORS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^", ast.Mod: "%%",
    ast.FloorDiv: "%/%", ast.MatMult: "%*%", ast.BitAnd: "&", ast.BitOr: "|", ast.Eq: "==",
    ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.USub: "-",
    ast.UAdd: "+", ast.Not: "!", ast.Invert: "!",
}  # fmt: skip
_CONSTANTS = {"inf": "Inf", "nan": "NA", "pi": "pi"}
_LONGEST_LITERAL = 20


@dataclass(frozen=True, repr=False)
class Call(Printable):
    """A call as R stores it: text only, with R's names for the function and its arguments."""

    function: str
    arguments: tuple[tuple[str | None, Expr], ...]

    def text(self, cutoff: int = 60) -> str:
        """The call as ``deparse`` wraps it."""
        return deparse(Apply(Symbol(self.function), self.arguments), cutoff)

    def format(self) -> str:
        return self.text() + "\n"

    def argument(self, name: str) -> str | None:
        """The text of one argument, if it was given."""
        return next((deparse(value) for key, value in self.arguments if key == name), None)

    def updated(self, changes: Mapping[str | None, Expr | None]) -> Call:
        """The call as R's ``update`` leaves it: new arguments go last, and None removes one."""
        merged = {**dict(self.arguments), **changes}
        kept = tuple((name, value) for name, value in merged.items() if value is not None)
        return Call(self.function, kept)


def record_call(function: str, r_text: Collection[str] = _R_TEXT) -> Call:
    """The call of the running public function, under R's name for it, without `self`.

    A string given for a parameter in `r_text` shows as R code, unless it came in a variable.
    """
    arguments = tuple(
        (None if a.name is None else r_spelling(a.name), argument_expr(a, a.name in r_text))
        for a in typed_arguments()
        if a.name != "self"
    )
    return Call(function, arguments)


def argument_expr(argument: TypedArgument, is_r_text: bool = False) -> Expr:
    """One argument as R code."""
    _, value, node = argument
    if is_r_text and isinstance(value, str) and not isinstance(node, ast.Name):
        with suppress(RStyleError):
            return parse(value)
    return _from_value(value) if node is None else _from_node(node)


def _from_value(value: Any) -> Expr:
    if isinstance(value, bool | np.bool_):
        return Word("TRUE" if value else "FALSE")
    if isinstance(value, Real):
        number = Number(abs(float(value)))
        return Unary("-", number) if value < 0 else number
    if isinstance(value, str):
        return String(value)
    if value is None:
        return Word("NULL")
    if isinstance(value, Formula):
        return value.expr
    if isinstance(value, list | tuple | dict) and len(value) <= _LONGEST_LITERAL:
        if isinstance(value, dict):
            return Apply(Symbol("list"), tuple((str(k), _from_value(v)) for k, v in value.items()))
        return Apply(Symbol("c"), tuple((None, _from_value(item)) for item in value))
    name = getattr(value, "__name__", None) if callable(value) else None
    if isinstance(name, str) and name.isidentifier():
        return Symbol(r_spelling(name) if is_ours(value) else name)
    return Word(f"<{type(value).__name__}>")


def _own_name(node: ast.expr) -> str | None:
    """R's name for the rstyle function that `node` refers to, if it refers to one."""
    found = None
    if isinstance(node, ast.Name):
        found = caller_variables().get(node.id)
    elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        module = caller_variables().get(node.value.id)
        if type(module) is type(ast) and module.__name__ == "rstyle":
            found = getattr(module, node.attr, None)
    return r_spelling(found.__name__) if is_ours(found) and hasattr(found, "__name__") else None  # type: ignore[union-attr]


def _from_node(node: ast.expr) -> Expr:
    match node:
        case ast.Constant(value):
            return _from_value(value)
        case ast.Name() | ast.Attribute() if (own := _own_name(node)) is not None:
            return Symbol(own)
        case ast.Name(name):
            return Word(name)
        case ast.Attribute(ast.Name("np" | "numpy" | "math"), name) if name in _CONSTANTS:
            return Word(_CONSTANTS[name])
        case ast.List(items) | ast.Tuple(items):
            return Apply(Symbol("c"), tuple((None, _from_node(item)) for item in items))
        case ast.Dict(keys, values) if all(isinstance(key, ast.Constant) for key in keys):
            names = [str(getattr(key, "value", "")) for key in keys]
            return Apply(Symbol("list"), tuple(zip(names, map(_from_node, values), strict=True)))
        case ast.UnaryOp(op, operand):
            return Unary(_OPERATORS[type(op)], _from_node(operand))
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if (
            type(op) in _OPERATORS
        ):
            return Chain((_from_node(left), _from_node(right)), (_OPERATORS[type(op)],))
        case ast.Call(callee, args, keywords) if all(keyword.arg for keyword in keywords):
            spell = str if _own_name(callee) is None else r_spelling
            named = [(spell(k.arg or ""), _from_node(k.value)) for k in keywords]
            function = Symbol("list") if getattr(callee, "id", "") == "dict" else _from_node(callee)
            return Apply(function, (*((None, _from_node(arg)) for arg in args), *named))
        case ast.Attribute(owner, name):
            inner = _from_node(owner)
            inner = Unary("(", inner) if isinstance(inner, Chain | Unary) else inner
            return Word(f"{deparse(inner)}.{name}")
        case ast.Subscript(target, index):
            parts = index.elts if isinstance(index, ast.Tuple) else [index]
            return Apply(_from_node(target), tuple((None, _from_node(p)) for p in parts), True)
    return Word(ast.unparse(node))
