"""The tree of an R expression."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True)
class Symbol:
    """The name of a column or variable."""

    name: str


@dataclass(frozen=True, slots=True)
class Number:
    """A number; `integer` if it was written as ``2L``."""

    value: float
    integer: bool = False


@dataclass(frozen=True, slots=True)
class String:
    """A quoted string."""

    value: str


@dataclass(frozen=True, slots=True)
class Word:
    """Text that prints as it is: TRUE, NULL, NA, an empty argument, or Python that R lacks."""

    text: str


@dataclass(frozen=True, slots=True)
class Unary:
    """A prefix operator and its operand. Parentheses are the operator ``(``."""

    operator: str
    operand: Expr


@dataclass(frozen=True, slots=True)
class Chain:
    """Operands joined, left to right, by operators of one precedence.

    A sum of thousands of terms is one flat node, so nothing recurses over its length.
    """

    operands: tuple[Expr, ...]
    operators: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Apply:
    """A call, or with `square` an index. Arguments are (name or None, value) pairs."""

    function: Expr
    arguments: tuple[tuple[str | None, Expr], ...]
    square: bool = False


Expr = Symbol | Number | String | Word | Unary | Chain | Apply

DOT = Symbol(".")
EMPTY = Word("")
_LEVELS = (
    (",",),
    ("=",),
    ("~",),
    ("|", "||"),
    ("&", "&&"),
    ("prefix !",),
    ("<", "<=", ">", ">=", "==", "!="),
    ("+", "-"),
    ("*", "/"),
    ("%%", "%/%", "%in%", "%*%"),
    (":",),
    ("prefix +", "prefix -"),
    ("^",),
    ("$", "call", "index"),
    ("prefix (",),
)
PRECEDENCE = {operator: level for level, group in enumerate(_LEVELS) for operator in group}
PRECEDENCE["prefix ~"] = PRECEDENCE["~"]


def joined(operands: list[Expr], operator: str) -> Expr:
    """One or more operands with `operator` between them."""
    if len(operands) == 1:
        return operands[0]
    return Chain(tuple(operands), (operator,) * (len(operands) - 1))


def function_name(expr: Expr) -> str | None:
    """The function that `expr` calls, without any ``package::``; None if it is not a call."""
    if isinstance(expr, Apply) and not expr.square and isinstance(expr.function, Symbol):
        return expr.function.name.rpartition("::")[2]
    return None


def children(expr: Expr) -> tuple[Expr, ...]:
    """The operands or arguments of `expr`."""
    if isinstance(expr, Unary):
        return (expr.operand,)
    if isinstance(expr, Chain):
        return expr.operands
    if isinstance(expr, Apply):
        values = tuple(value for _, value in expr.arguments)
        return (expr.function, *values) if expr.square else values
    return ()


def walk(expr: Expr) -> Iterator[Expr]:
    """`expr` and everything inside it, left to right."""
    yield expr
    for child in children(expr):
        yield from walk(child)


def symbols(expr: Expr) -> list[str]:
    """R's ``all.vars``: the names of the variables in `expr`."""
    return list(dict.fromkeys(part.name for part in walk(expr) if isinstance(part, Symbol)))


def mapped(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """`expr` with `change` applied to each operand or argument."""
    if isinstance(expr, Unary):
        return Unary(expr.operator, change(expr.operand))
    if isinstance(expr, Chain):
        return Chain(tuple(map(change, expr.operands)), expr.operators)
    if isinstance(expr, Apply):
        return replace(expr, arguments=tuple((name, change(v)) for name, v in expr.arguments))
    return expr
