"""What the user typed for each argument of the running public function.

The text is cut from the source by the instruction's position. The plain REPL and ``python -c``
have no source file, so their history is searched for text that compiles to the running code. With
no source at all, the bytecode still tells which variables the call loaded.
"""

import ast
import dis
import inspect
import linecache
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from types import CodeType, FrameType
from typing import Any, NamedTuple

from .public import caller_frame, caller_variables, current_invocation

_HISTORY_LINES = 300
_REMEMBERED_SITES = 1024


class TypedArgument(NamedTuple):
    """One argument: its parameter (None for ``*args``), its value and its source, if known."""

    name: str | None
    value: Any
    node: ast.expr | None


class _Site(NamedTuple):
    code: CodeType  # Held so that its id, which is the key, stays unique.
    calls: tuple[ast.Call, ...]
    loaded_names: tuple[str, ...]


_sites: dict[tuple[int, int], _Site] = {}


def typed_arguments() -> list[TypedArgument]:
    """The arguments of the running public function, in its signature's order, `self` included."""
    function, args, kwargs = current_invocation()
    site = _site(caller_frame())
    matches = [m for call in site.calls if (m := _nodes(call, function, len(args), kwargs))]
    nodes = matches[0] if len(matches) == 1 else None
    slots, order = _parameters(function)
    positional = [name for name in slots if name not in kwargs]
    names: list[str | None] = [*positional[: len(args)], *[None] * (len(args) - len(positional))]
    values = [*args, *kwargs.values()]
    if nodes is None:
        nodes = [_variable_holding(value, site.loaded_names) for value in values]
    found = list(map(TypedArgument, [*names, *kwargs], values, nodes))
    return sorted(found, key=lambda argument: order.get(argument.name, len(order)))


@cache
def _parameters(function: Callable[..., Any]) -> tuple[list[str], dict[str | None, int]]:
    parameters = inspect.signature(function).parameters.values()
    positional = [p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
    return positional, {
        None if p.kind == p.VAR_POSITIONAL else p.name: i for i, p in enumerate(parameters)
    }


def _nodes(
    call: ast.Call, function: Callable[..., Any], count: int, kwargs: dict[str, Any]
) -> list[ast.expr | None] | None:
    """The node of each argument, or None if `call` is not a call of `function`."""
    callee = (
        call.func.attr if isinstance(call.func, ast.Attribute) else getattr(call.func, "id", "")
    )
    wanted = function.__name__.removeprefix("get_")
    if callee != wanted and getattr(caller_variables().get(callee), "__name__", "") != wanted:
        return None
    positional: list[ast.expr | None] = list(call.args)
    if any(isinstance(node, ast.Starred) for node in positional):
        positional = [None] * count
    elif len(positional) == count - 1:  # A method: `self` stands before the dot.
        positional.insert(0, getattr(call.func, "value", None))
    keywords = {keyword.arg: keyword.value for keyword in call.keywords}
    return [*positional, *map(keywords.get, kwargs)] if len(positional) == count else None


def _variable_holding(value: object, names: tuple[str, ...]) -> ast.expr | None:
    variables = caller_variables()
    held = (name for name in names if name in variables and variables[name] is value)
    return next((ast.Name(name) for name in held), None)


def _site(frame: FrameType) -> _Site:
    key = (id(frame.f_code), frame.f_lasti)
    site = _sites.get(key)
    if site is None:
        if len(_sites) >= _REMEMBERED_SITES:
            _sites.clear()
        site = _sites[key] = _read_site(frame)
    return site


def _read_site(frame: FrameType) -> _Site:
    code = frame.f_code
    first, last, start, end = next(islice(code.co_positions(), frame.f_lasti // 2, None))
    if first is None or last is None or start is None or end is None:
        return _Site(code, (), ())
    with suppress(SyntaxError, ValueError, IndexError):
        lines = [line.encode() for line in _source_lines(frame)[first - 1 : last]]
        lines[-1] = lines[-1][:end]
        lines[0] = lines[0][start:]
        text = b"".join(lines)
        # Older versions of pytest place every call in an `assert` at the whole statement.
        is_assert = re.match(rb"assert\b", text)
        node = ast.parse(text).body[0] if is_assert else ast.parse(b"(%b)" % text, mode="eval").body
        if isinstance(node, ast.Call | ast.Assert):
            parts = list(ast.walk(node))
            calls = [
                part for part in (parts if is_assert else [node]) if isinstance(part, ast.Call)
            ]
            return _Site(code, tuple(calls), tuple(p.id for p in parts if isinstance(p, ast.Name)))
    loaded = [
        name
        for step in dis.get_instructions(code)
        if step.opname.startswith(("LOAD_NAME", "LOAD_GLOBAL", "LOAD_FAST", "LOAD_DEREF"))
        and step.offset < frame.f_lasti
        and step.positions is not None
        and (step.positions.lineno or 0, step.positions.col_offset or 0) >= (first, start)
        for name in (step.argval if isinstance(step.argval, tuple) else [step.argval])
    ]
    return _Site(code, (), tuple(loaded))


def _source_lines(frame: FrameType) -> list[str]:
    code = frame.f_code
    if lines := linecache.getlines(code.co_filename, frame.f_globals):
        return lines
    for text, mode in _typed_programs(code.co_filename):
        with suppress(SyntaxError, ValueError):
            if _contains(compile(text, code.co_filename, mode, dont_inherit=True), code):
                return text.splitlines(keepends=True)
    return []


def _typed_programs(filename: str) -> Iterator[tuple[str, str]]:
    """Texts that the running code may have been compiled from, with their mode."""
    if filename == "<string>" and "-c" in sys.orig_argv[:-1]:
        yield sys.orig_argv[sys.orig_argv.index("-c") + 1], "exec"
    if not filename.startswith(("<stdin", "<python-input", "<console")):
        return
    # Python 3.13 keeps what was typed at the prompt.
    for entry in reversed(getattr(linecache, "_interactive_cache", {}).values()):
        if filename in entry[3]:
            yield from (("".join(entry[2]), mode) for mode in ("single", "exec"))
    if (readline := sys.modules.get("readline")) is not None:
        newest = readline.get_current_history_length()
        numbers = range(max(1, newest - _HISTORY_LINES), newest + 1)
        history = [f"{readline.get_history_item(number)}\n" for number in numbers]
        starts = [i for i, line in enumerate(history) if not line[0].isspace()]
        # A statement runs from one unindented line to a later one, or to the end.
        for position in reversed(range(len(starts))):
            for stop in [*starts, len(history)][position + 1 : position + 6]:
                yield "".join(history[starts[position] : stop]) + "\n", "single"


def _contains(compiled: CodeType, code: CodeType) -> bool:
    def essence(item: CodeType) -> tuple[object, ...]:
        constants = [repr(c) for c in item.co_consts if not isinstance(c, CodeType)]
        return item.co_code, item.co_names, item.co_varnames, constants, [*item.co_positions()]

    nested = (constant for constant in compiled.co_consts if isinstance(constant, CodeType))
    return essence(compiled) == essence(code) or any(_contains(inner, code) for inner in nested)
