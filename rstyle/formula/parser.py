"""Tokens to a tree, by formulaic's shunting yard under R's precedences."""

import math
from collections.abc import Generator, Iterable
from functools import lru_cache
from typing import Any

from formulaic.parser.algos.tokens_to_ast import tokens_to_ast
from formulaic.parser.types import ASTNode, Operator, OperatorResolver, Token

from ..core.errors import FormulaError, LimitError
from .lexer import Leaf, tokens
from .syntax import EMPTY, PRECEDENCE, Apply, Chain, Expr, String, Symbol, Unary

MOST_PENDING_OPERATORS = 200


def _within_limit(pending: list[Any]) -> bool:
    if len(pending) > MOST_PENDING_OPERATORS:
        raise LimitError(f"The formula nests more than {MOST_PENDING_OPERATORS} operators.")
    return True


class _Resolver(OperatorResolver):
    @property
    def operators(self) -> list[Operator]:
        return [
            Operator(
                symbol,
                arity=2,
                precedence=precedence,
                associativity="right" if symbol == "^" else "left",
                accepts_context=_within_limit,
            )
            for symbol, precedence in PRECEDENCE.items()
            if not symbol.startswith("prefix")
        ]

    def resolve(self, token: Token) -> Generator[tuple[Token, Iterable[Operator]]]:
        if not token.token.startswith("prefix"):
            yield from super().resolve(token)
            return
        # A prefix operator must not apply the tighter ones before it, or `x^-1` would fail. So it
        # arrives with the highest precedence, and takes its own once it is on the stack.
        operator = Operator(
            token.token,
            arity=1,
            precedence=math.inf,
            fixity="prefix",
            accepts_context=_within_limit,
        )
        yield token, [operator]
        operator.precedence = PRECEDENCE[token.token]


_RESOLVER = _Resolver()


@lru_cache(maxsize=512)
def parse(text: str) -> Expr:
    """The tree of some R text."""
    return _convert(tokens_to_ast(tokens(text), _RESOLVER), 0)


def _convert(node: Any, depth: int) -> Expr:
    if isinstance(node, Leaf):
        return node.expr
    _within_limit([None] * depth)
    symbol = node.operator.symbol
    if symbol.startswith("prefix"):
        return Unary(symbol[-1], _convert(node.args[0], depth + 1))
    if symbol in ("call", "index"):
        parts = _flattened(node.args[1], (",",))[0]
        arguments = tuple(_argument(part, depth + 2) for part in parts)
        empty = arguments == ((None, EMPTY),)
        return Apply(
            _convert(node.args[0], depth + 1), () if empty else arguments, symbol == "index"
        )
    peers = [
        other
        for other in PRECEDENCE
        if PRECEDENCE[other] == PRECEDENCE[symbol] and not other.startswith("prefix")
    ]
    operands, operators = _flattened(node, (symbol,) if symbol == "$" else peers)
    return Chain(tuple(_convert(operand, depth + 1) for operand in operands), tuple(operators))


def _flattened(node: Any, symbols: Iterable[str]) -> tuple[list[Any], list[str]]:
    """The operands and operators of a left-leaning run of `symbols`."""
    operands, operators = [], []
    while isinstance(node, ASTNode) and node.operator.symbol in symbols:
        operators.append(node.operator.symbol)
        node, right = node.args
        operands.append(right)
    return [node, *reversed(operands)], operators[::-1]


def _argument(node: Any, depth: int) -> tuple[str | None, Expr]:
    if isinstance(node, Leaf) or node.operator.symbol != "=":
        return None, _convert(node, depth)
    name, value = (_convert(side, depth) for side in node.args)
    if not isinstance(name, Symbol | String):
        raise FormulaError("Only the name of an argument can stand before `=`.")
    return name.name if isinstance(name, Symbol) else name.value, value
