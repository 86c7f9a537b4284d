"""The decorator on every public function, and what it knows about the user's call."""

import inspect
import sys
from collections import ChainMap
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import wraps
from types import FrameType
from typing import Any, NamedTuple

from .errors import InputTypeError, is_internal, suggestion

# Names that other libraries, or R's own methods, give to one of our arguments.
_OTHER_NAMES = {
    "C": ("cost",),
    "data": ("newdata", "newx"),
    "newdata": ("newx",),
    "newx": ("newdata",),
    "n_clusters": ("centers",),
    "k": ("centers",),
    "n_init": ("nstart",),
    "max_iter": ("iter_max", "maxit"),
    "lambdas": ("lambda_",),
    "alphas": ("lambda_",),
    "l1_ratio": ("alpha",),
    "sample_weight": ("weights",),
    "encoding": ("fileEncoding",),
    "delimiter": ("sep",),
    "index_col": ("row_names",),
}


class Invocation(NamedTuple):
    """A public function and the arguments that it was given."""

    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


_invocation: ContextVar[Invocation] = ContextVar("invocation")


def public[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Refuse unknown keywords with the nearest name, and note the call for the `Call:` line."""
    code = function.__code__
    names = code.co_varnames[code.co_posonlyargcount : code.co_argcount + code.co_kwonlyargcount]
    known = None if code.co_flags & inspect.CO_VARKEYWORDS else frozenset(names) - {"self"}

    slots = code.co_varnames[: code.co_argcount]

    @wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> R:
        if known is not None and not known.issuperset(kwargs):
            raise unknown_argument(function.__name__, min(kwargs.keys() - known), known)
        token = _invocation.set(Invocation(function, args, kwargs))
        try:
            if kwargs and not kwargs.keys().isdisjoint(slots[: len(args)]):
                return _by_name(function, slots, args, kwargs)
            return function(*args, **kwargs)
        finally:
            _invocation.reset(token)

    return checked


def _by_name[R](
    function: Callable[..., R],
    slots: tuple[str, ...],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
) -> R:
    """Match as R does, names first: ``glm("y ~ x", d, family=binomial)`` gives `d` to `data`."""
    free = [name for name in slots if name not in kwargs]
    if len(args) > len(free) or function.__code__.co_posonlyargcount:
        return function(*args, **kwargs)
    return function(**dict(zip(free, args, strict=False)), **kwargs)


def unknown_argument(function: str, name: str, known: frozenset[str]) -> InputTypeError:
    """The error for a keyword that `function` does not have."""
    ours = [other for other in _OTHER_NAMES.get(name, ()) if other in known]
    ours += sorted(other for other in known if other.startswith(name))  # R takes abbreviations.
    hint = f" Did you mean {ours[0]!r}?" if ours else suggestion(name, sorted(known))
    if (function, name) == ("lm", "family"):
        hint = " Use glm()."
    listed = f" It takes {', '.join(sorted(known))}." if known else ""
    return InputTypeError(f"{function}() has no argument {name!r}.{hint or listed}")


def is_ours(definition: object) -> bool:
    """Whether rstyle defines this function or class."""
    return callable(definition) and str(getattr(definition, "__module__", "")).startswith("rstyle.")


def current_invocation() -> Invocation:
    """The innermost running call of a public function."""
    return _invocation.get()


def caller_frame() -> FrameType:
    """The nearest frame of execution outside rstyle. Never store it."""
    frame = sys._getframe(1)
    while frame.f_back is not None and is_internal(frame):
        frame = frame.f_back
    return frame


def caller_variables() -> Mapping[str, Any]:
    """The variables that the user's line can see. Never store them."""
    frame = caller_frame()
    scopes: list[Any] = [frame.f_locals]
    # Python keeps only the outer variables that a function names, and a formula's are in a string.
    code, outer = frame.f_code, frame.f_back
    while outer is not None and code.co_flags & inspect.CO_NESTED:
        if any(code is constant for constant in outer.f_code.co_consts):
            code = outer.f_code
            scopes.append(outer.f_locals)
        outer = outer.f_back
    return ChainMap(*scopes, frame.f_globals)
