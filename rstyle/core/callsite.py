"""What the user typed for each argument of the running public function.

The text is cut from the source by the instruction's position. With no source at all, the bytecode
still tells which variables the call loaded.
"""

import ast
import dis
import inspect
import linecache
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import islice
from types import CodeType, FrameType
from typing import Any, NamedTuple

from .public import caller_frame, caller_variables, current_invocation

_REMEMBERED_SITES = 1024


class TypedArgument(NamedTuple):
    """One argument: its parameter (None for ``*args``), its value and its source, if known."""

    name: str | None
    value: Any
    node: ast.expr | None


class _Site(NamedTuple):
    code: CodeType  # Held so that its id, which is the key, stays unique.
    call: ast.Call | None
    loaded_names: tuple[str, ...]


_sites: dict[tuple[int, int], _Site] = {}


def typed_arguments() -> list[TypedArgument]:
    """The arguments of the running public function, in its signature's order, `self` included."""
    function, args, kwargs = current_invocation()
    site = _site(caller_frame())
    nodes = None if site.call is None else _nodes(site.call, function, len(args), kwargs)
    slots, order = _parameters(function)
    positional = [name for name in slots if name not in kwargs]
    names: list[str | None] = [*positional[: len(args)], *[None] * (len(args) - len(positional))]
    values = [*args, *kwargs.values()]
    if nodes is None:
        nodes = [_variable_holding(value, site.loaded_names) for value in values]
    found = list(map(TypedArgument, [*names, *kwargs], values, nodes, strict=True))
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
        return _Site(code, None, ())
    with suppress(SyntaxError, ValueError, IndexError):
        lines = [line.encode() for line in _source_lines(frame)[first - 1 : last]]
        lines[-1] = lines[-1][:end]
        lines[0] = lines[0][start:]
        node = ast.parse(b"(%b)" % b"".join(lines), mode="eval").body
        if isinstance(node, ast.Call):
            names = (part.id for part in ast.walk(node) if isinstance(part, ast.Name))
            return _Site(code, node, tuple(names))
    loaded = [
        name
        for step in dis.get_instructions(code)
        if step.opname.startswith(("LOAD_NAME", "LOAD_GLOBAL", "LOAD_FAST", "LOAD_DEREF"))
        and step.offset < frame.f_lasti
        and step.positions is not None
        and (step.positions.lineno or 0, step.positions.col_offset or 0) >= (first, start)
        for name in (step.argval if isinstance(step.argval, tuple) else [step.argval])
    ]
    return _Site(code, None, tuple(loaded))


def _source_lines(frame: FrameType) -> list[str]:
    """The lines of a file or a notebook's cell, or else those typed at a prompt or after ``-c``."""
    lines = linecache.getlines(frame.f_code.co_filename, frame.f_globals)
    # Python's tracebacks read these through this function, which has no public name.
    return lines or linecache._getlines_from_code(frame.f_code)  # type: ignore[attr-defined]
