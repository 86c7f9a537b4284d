"""A formula's terms: R's algebra of ``+ - * : / ^ %in%``."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from formulaic.parser.types import Factor, Term
from formulaic.parser.types.ordered_set import OrderedSet

from ..core.checks import shown
from ..core.errors import FormulaError, InputTypeError, LimitError, warn
from ..output.printable import Printable
from .deparse import deparse
from .lexer import syntax_error
from .parser import parse
from .syntax import (
    DOT,
    Chain,
    Expr,
    Number,
    String,
    Symbol,
    Unary,
    Word,
    function_name,
    joined,
    mapped,
    symbols,
)

MOST_TERMS = 20_000
_ALGEBRA = ("+", "-", "*", "/", ":", "^", "%in%")


@dataclass(frozen=True, repr=False)
class Formula(Printable):
    """A parsed formula."""

    response: Expr | None
    predictors: Expr

    @property
    def expr(self) -> Expr:
        """The whole formula as one expression."""
        if self.response is None:
            return Unary("~", self.predictors)
        return Chain((self.response, self.predictors), ("~",))

    def text(self, cutoff: float = 60) -> str:
        """The formula as ``deparse`` wraps it."""
        return deparse(self.expr, cutoff)

    def format(self) -> str:
        return self.text() + "\n"


def as_formula(formula: object, name: str = "formula") -> Formula:
    """Parse the text of a formula."""
    if isinstance(formula, Formula):
        return formula
    if not isinstance(formula, str):
        raise InputTypeError(f'`{name}` must be text such as "y ~ x", not {shown(formula)}.')
    expr = parse(formula)
    if isinstance(expr, Unary) and expr.operator == "~":
        return Formula(None, expr.operand)
    if not isinstance(expr, Chain) or expr.operators[0] != "~":
        raise FormulaError(f'`{name}` needs a `~`, as in "y ~ x", but is {shown(formula)}.')
    if len(expr.operators) > 1:
        raise syntax_error(formula, formula.rindex("~"), "A formula has only one `~`")
    return Formula(*expr.operands)


@dataclass(frozen=True, repr=False)
class Terms(Printable):
    """What R's ``terms`` gives. Each term lists its variables by position in `variables`.

    `variables` starts with the response, if there is one. `formula` has its dot expanded.
    """

    formula: Formula
    variables: tuple[Expr, ...]
    terms: tuple[tuple[int, ...], ...]
    intercept: bool
    offsets: tuple[int, ...]
    repeats_response: bool  # The response was also a term, which has been dropped.
    powers: tuple[int, ...]  # Variables that were raised to a power on their own, to no effect.

    @property
    def has_response(self) -> bool:
        """Whether the formula has a left side."""
        return self.formula.response is not None

    @cached_property
    def variable_labels(self) -> list[str]:
        """Each variable as it reads in term labels and coefficient names."""
        return [deparse(variable, integers=False) for variable in self.variables]

    @cached_property
    def variable_names(self) -> list[str]:
        """Each variable as it heads a column of the model frame."""
        return [v.name if isinstance(v, Symbol) else deparse(v) for v in self.variables]

    @cached_property
    def labels(self) -> list[str]:
        """R's term labels."""
        return [":".join(self.variable_labels[i] for i in term) for term in self.terms]

    @cached_property
    def used(self) -> list[int]:
        """The variables that some term has."""
        return sorted({variable for term in self.terms for variable in term})

    def warn_of_response(self) -> None:
        """Give R's warning if the response was also a term."""
        if self.repeats_response:
            warn("the response appeared on the right-hand side and was dropped")

    def format(self) -> str:
        return f"{self.formula}\nTerms: {', '.join(self.labels)}\n"

    def simplified(self) -> Formula:
        """The formula written out term by term, as R's ``update`` leaves it."""
        parts = [joined([self.variables[i] for i in term], ":") for term in self.terms]
        parts = [*parts, *(self.variables[i] for i in self.offsets)] or [Number(1)]
        operators = ("+",) * (len(parts) - 1)
        if not self.intercept:
            parts, operators = [*parts, Number(1)], (*operators, "-")
        return Formula(
            self.formula.response, Chain(tuple(parts), operators) if operators else parts[0]
        )


def updated_formula(old: Formula, new: Formula) -> Formula:
    """R's ``update`` of a formula: each dot in `new` is that side of `old`."""

    def substitute(expr: Expr, side: Expr) -> Expr:
        return side if expr == DOT else mapped(expr, lambda part: substitute(part, side))

    response = old.response
    if new.response is not None:
        response = substitute(new.response, old.response or DOT)
    return make_terms(Formula(response, substitute(new.predictors, old.predictors))).simplified()


@lru_cache(maxsize=256)
def make_terms(formula: Formula, columns: tuple[str, ...] | None = None) -> Terms:
    """Expand a formula. A dot stands for those of `columns` that the left side does not name."""
    dot: list[Expr] | None = None
    if columns is not None:
        taken = set() if formula.response is None else set(symbols(formula.response))
        dot = [Symbol(name) for name in columns if name not in taken]
    algebra = _Algebra(dot)
    if formula.response is not None:
        algebra.variable(formula.response)
    expanded = algebra.expand(formula.predictors, True)
    variables = tuple(expr for expr, _ in algebra.variables.values())
    first = formula.response is not None
    offsets = tuple(
        i for i, v in enumerate(variables) if i >= first and function_name(v) == "offset"
    )
    terms = [tuple(sorted(int(factor.expr) for factor in term.factors)) for term in expanded]
    terms = sorted((term for term in terms if set(term).isdisjoint(offsets)), key=len)
    if repeats := first and (0,) in terms:
        terms.remove((0,))
    if dot:
        formula = Formula(formula.response, _with_dot(formula.predictors, dot, bare=True))
    powers = tuple(algebra.powers)
    return Terms(formula, variables, tuple(terms), algebra.intercept, offsets, repeats, powers)


def _with_dot(expr: Expr, dot: list[Expr], bare: bool) -> Expr:
    if expr == DOT:
        return joined(dot, "+") if bare or len(dot) == 1 else Unary("(", joined(dot, "+"))
    if isinstance(expr, Chain) and expr.operators[0] in _ALGEBRA:
        summed = expr.operators[0] == "+"
        operands = (_with_dot(part, dot, summed and not i) for i, part in enumerate(expr.operands))
        return Chain(tuple(operands), expr.operators)
    if isinstance(expr, Unary) and expr.operator in "(+-":
        return Unary(expr.operator, _with_dot(expr.operand, dot, expr.operator == "("))
    return expr


def _distinct(terms: Iterable[Term]) -> OrderedSet[Term]:
    found: dict[Term, None] = {}
    for term in terms:
        found[term] = None
        _check_count(len(found))
    return OrderedSet(found)


def _check_count(count: int) -> None:
    if count > MOST_TERMS:
        raise LimitError(
            f"The formula expands to more than {MOST_TERMS:,} terms. Use fewer variables or "
            "interactions of lower order."
        )


class _Algebra:
    """Turns the right side into terms, noting the variables and the intercept on the way."""

    def __init__(self, dot: Sequence[Expr] | None) -> None:
        self.dot = dot
        self.variables: dict[str, tuple[Expr, Term]] = {}
        self.intercept = True
        self.powers: list[int] = []

    def variable(self, expr: Expr) -> Term:
        key = deparse(expr, integers=False)
        if key not in self.variables:
            self.variables[key] = expr, Term([Factor(str(len(self.variables)))])
        return self.variables[key][1]

    def expand(self, expr: Expr, adding: bool) -> OrderedSet[Term]:
        if isinstance(expr, Chain) and expr.operators[0] in ("+", "-"):
            return self.sum(expr, adding)
        if isinstance(expr, Chain) and set(expr.operators) <= set(_ALGEBRA):
            terms = self.expand(expr.operands[0], adding)
            for operator, operand in zip(expr.operators, expr.operands[1:], strict=True):
                if operator == "^":
                    terms = self.power(terms, operand)
                else:
                    terms = _combine(terms, operator, self.expand(operand, adding))
            return terms
        if isinstance(expr, Unary) and expr.operator in "(+-":
            terms = self.expand(expr.operand, adding != (expr.operator == "-"))
            return OrderedSet() if expr.operator == "-" else terms
        if isinstance(expr, Number) and expr.value in (0, 1):
            self.intercept = (expr.value == 1) == adding
            return OrderedSet()
        if isinstance(expr, Number | String | Word):
            advice = (
                "A name goes in `backticks`"
                if isinstance(expr, String)
                else "Put arithmetic inside I()"
            )
            raise FormulaError(f"{deparse(expr)} cannot be a term of a formula. {advice}.")
        if expr != DOT:
            return OrderedSet([self.variable(expr)])
        if self.dot is None:
            raise FormulaError("The formula has a `.`, but there is no `data` for it to stand for.")
        return _distinct(map(self.variable, self.dot))

    def sum(self, expr: Chain, adding: bool) -> OrderedSet[Term]:
        found: dict[Term, None] = {}
        for operator, operand in zip(("+", *expr.operators), expr.operands, strict=True):
            for term in self.expand(operand, adding == (operator == "+")):
                if operator == "+":
                    found[term] = None
                else:
                    found.pop(term, None)
            _check_count(len(found))
        return OrderedSet(found)

    def power(self, base: OrderedSet[Term], exponent: Expr) -> OrderedSet[Term]:
        if not isinstance(exponent, Number) or not 2 <= exponent.value < 2**31:
            raise FormulaError(
                f"`^{deparse(exponent)}` is not an order of interaction, which is 2 or more. "
                "Put arithmetic inside I()."
            )
        if len(base) == 1:
            self.powers += [int(factor.expr) for term in base for factor in term.factors]
        terms = base
        for _ in range(min(int(exponent.value), len(base) + 1) - 1):
            terms = _combine(base, ":", terms)
        return terms


def _combine(left: OrderedSet[Term], operator: str, right: OrderedSet[Term]) -> OrderedSet[Term]:
    if not left:
        return left
    if operator == "%in%":
        outer = Term(factor for term in right for factor in term.factors)
        return _distinct(term * outer for term in left)
    if operator == "/":
        outer = Term(factor for term in left for factor in term.factors)
        return _distinct([*left, *(outer * term for term in right)])
    products = _distinct(a * b for a in left for b in right)
    return products if operator == ":" else _distinct([*left, *right, *products])
