"""R text to tokens. All syntax errors are found here, where their place is known."""

import re
from collections.abc import Iterator

from formulaic.parser.types import Token

from ..core.errors import FormulaError, LimitError
from ..core.names import NAME_PATTERN
from .syntax import EMPTY, PRECEDENCE, Expr, Number, String, Symbol, Word

MOST_BRACKETS = 50
MOST_CHARACTERS = 500_000
_PIECE = re.compile(
    rf"""(?P<space>(?:\s|\#[^\n]*)+)
    |(?P<number>(?:0[xX][0-9a-fA-F]+|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)L?)
    |(?P<name>{NAME_PATTERN}(?:::{NAME_PATTERN})?)
    |(?P<quoted>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)+`)
    |(?P<operator>%[^%\s]*%|\*\*|&&|\|\||[<>=!]=|[-+*/^:~<>=!&|,$])
    |(?P<bracket>[][()])
    |(?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_WORDS = {"TRUE", "FALSE", "NULL", "NA", "NaN", "Inf", "NA_real_", "NA_integer_", "NA_character_"}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "a": "\a", "b": "\b", "f": "\f", "v": "\v"}
_PYTHON_OPERATORS = {"and": "write `&`", "or": "write `|`", "in": "write `%in%`"}
_CLOSERS = {"(": ")", "[": "]"}


class Leaf(Token):
    """A token that is a whole expression."""

    def __init__(self, expr: Expr) -> None:
        super().__init__(kind=Token.Kind.VALUE)
        self.expr = expr


def syntax_error(text: str, position: int, problem: str) -> FormulaError:
    """An error that shows the text around `position`, with a caret under it."""
    start = max(0, position - 60)
    excerpt = re.sub(r"\s", " ", text[start : position + 20])
    return FormulaError(f"{problem}:\n  {excerpt}\n  {' ' * (position - start)}^")


def _operator(symbol: str) -> Token:
    return Token(symbol, kind=Token.Kind.OPERATOR)


def _leaf(kind: str | None, piece: str) -> Leaf:
    if kind == "number":
        digits = piece.removesuffix("L")
        value = float.fromhex(digits[:200]) if digits[:2].lower() == "0x" else float(digits)
        return Leaf(Number(value, piece.endswith("L") and value.is_integer()))
    if kind == "name":
        return Leaf(Word(piece) if piece in _WORDS else Symbol(piece))
    content = re.sub(r"\\(u[0-9a-fA-F]{4}|.)", _unescape, piece[1:-1], flags=re.DOTALL)
    return Leaf(Symbol(content) if piece[0] == "`" else String(content))


def _unescape(match: re.Match[str]) -> str:
    return chr(int(match[1][1:], 16)) if len(match[1]) > 1 else _ESCAPES.get(match[1], match[1])


def tokens(text: str) -> Iterator[Token]:
    """The tokens of `text`, with calls, indexing and parentheses spelt as operators."""
    if len(text) > MOST_CHARACTERS:
        raise LimitError(
            f"The formula has {len(text):,} characters; the limit is {MOST_CHARACTERS:,}."
        )
    opened: list[tuple[str, int, bool]] = []  # The bracket, its place, and whether it is a call's.
    recent = ["", ""]  # The last two pieces; "value" stands for any name or constant.
    for match in _PIECE.finditer(text):
        kind, piece, at = match.lastgroup, "^" if match[0] == "**" else match[0], match.start()
        if kind == "space":
            continue
        after_value = recent[1] in ("value", ")", "]")
        in_call = bool(opened) and opened[-1][2]
        if piece in (",", ")", "]") and in_call and recent[1] in ("(", "[", ","):
            yield Leaf(EMPTY)
            after_value = True
        if kind in ("number", "name", "quoted"):
            if after_value:
                hint = _PYTHON_OPERATORS.get(piece, "a name with spaces or signs needs `backticks`")
                raise syntax_error(
                    text, at, f"An operator is missing before `{piece[:30]}` ({hint})"
                )
            yield _leaf(kind, piece)
            piece = "value"
        elif piece in _CLOSERS and (after_value or piece == "("):
            opened.append((piece, at, after_value))
            if len(opened) > MOST_BRACKETS:
                raise LimitError(f"The formula nests more than {MOST_BRACKETS} brackets.")
            yield _operator("prefix (" if not after_value else "call" if piece == "(" else "index")
            yield Token(piece, kind=Token.Kind.CONTEXT)
        elif after_value and opened and piece == _CLOSERS[opened[-1][0]]:
            opened.pop()
            yield Token(piece, kind=Token.Kind.CONTEXT)
        elif kind == "operator" and _fits(piece, after_value, in_call, recent):
            yield _operator(piece if after_value else f"prefix {piece}")
        else:
            raise syntax_error(text, at, _unexpected(piece))
        recent = [recent[1], piece]
    if opened:
        raise syntax_error(text, opened[-1][1], f"This `{opened[-1][0]}` is never closed")
    if recent[1] not in ("value", ")", "]"):
        raise syntax_error(text, len(text), "The formula ends too soon")


def _fits(operator: str, after_value: bool, in_call: bool, recent: list[str]) -> bool:
    if not after_value:
        return f"prefix {operator}" in PRECEDENCE
    if operator == "=":
        return in_call and recent[0] in ("(", "[", ",") and recent[1] == "value"
    return in_call if operator == "," else operator in PRECEDENCE


def _unexpected(piece: str) -> str:
    if piece in "\"'`":
        return f"This {piece} opens a quotation that is empty or never closed"
    hints = {"=": " (a formula has `~`, a comparison `==`)", ",": " (terms are joined by `+`)"}
    return f"`{piece}` is not expected here{hints.get(piece, '')}"
