"""A tree back to text, spaced and wrapped as R's ``deparse`` does."""

import math

from ..core.names import is_syntactic
from ..core.vectors import shortest_text
from ..output.strings import display_width, escaped
from .syntax import PRECEDENCE, Apply, Chain, Expr, Number, String, Symbol, Unary

_TIGHT = ("/", "^", ":", "%%", "%/%", "$")


def quoted_name(name: str) -> str:
    """A name as it is written in a formula: in backticks unless R reads it bare."""
    bare = all(map(is_syntactic, name.split("::", 1)))
    return name if bare else escaped(name, "`")


def deparse(expr: Expr, cutoff: float = math.inf, *, integers: bool = True) -> str:
    """R's text for `expr`. A line ends at the first break after `cutoff` characters.

    R's printouts of calls use a cutoff of 60. Term labels drop the L of `integers`.
    """
    if isinstance(expr, Symbol):
        return quoted_name(expr.name)
    writer = _Writer(cutoff, integers)
    writer.write(expr)
    return "".join(writer.parts)


def _precedence(expr: Expr) -> float:
    if isinstance(expr, Chain):
        return PRECEDENCE[expr.operators[0]]
    return PRECEDENCE[f"prefix {expr.operator}"] if isinstance(expr, Unary) else math.inf


class _Writer:
    def __init__(self, cutoff: float, integers: bool) -> None:
        self.cutoff, self.integers = cutoff, integers
        self.parts: list[str] = []
        self.length = self.indent = 0

    def put(self, text: str) -> None:
        self.parts.append(text)
        self.length += display_width(text)

    def may_break(self, indented: bool) -> bool:
        """Start a new line if this one is full. The first break of a node indents."""
        if self.length <= self.cutoff:
            return indented
        self.indent += not indented
        self.parts.append("\n")
        self.length = 0
        self.put("    " * min(self.indent, 4) + "  " * (self.indent - 4))
        return True

    def operand(self, expr: Expr, weakest: float) -> None:
        self.write(Unary("(", expr) if _precedence(expr) < weakest else expr)

    def write(self, expr: Expr) -> None:
        if isinstance(expr, Symbol):
            self.put(quoted_name(expr.name))
        elif isinstance(expr, Chain):
            self.chain(expr)
        elif isinstance(expr, Apply):
            self.apply(expr)
        elif isinstance(expr, Unary):
            self.put(expr.operator)
            self.operand(expr.operand, 0 if expr.operator == "(" else _prefix_bound(expr))
            self.put(")" * (expr.operator == "("))
        elif isinstance(expr, Number):
            whole = f"{expr.value:.0f}{'L' * self.integers}"
            self.put(whole if expr.integer else shortest_text(expr.value))
        else:
            self.put(escaped(expr.value, '"') if isinstance(expr, String) else expr.text)

    def chain(self, expr: Chain) -> None:
        level = _precedence(expr)
        to_the_right = expr.operators[0] == "^"
        self.operand(expr.operands[0], level + to_the_right)
        for operator, operand in zip(expr.operators, expr.operands[1:], strict=True):
            self.put(operator if operator in _TIGHT else f" {operator} ")
            indented = operator not in _TIGHT and self.may_break(False)
            self.operand(operand, 0 if isinstance(operand, Unary) else level + (not to_the_right))
            self.indent -= indented

    def apply(self, expr: Apply) -> None:
        self.operand(expr.function, PRECEDENCE["call"])
        self.put("[" if expr.square else "(")
        indented = False
        for position, (name, value) in enumerate(expr.arguments):
            if position:
                self.put(", ")
                indented = self.may_break(indented)
            if name is not None:
                self.put(f"{quoted_name(name)} = ")
            self.write(value)
        self.indent -= indented
        self.put("]" if expr.square else ")")


def _prefix_bound(expr: Unary) -> float:
    return 0 if isinstance(expr.operand, Unary) else _precedence(expr)
