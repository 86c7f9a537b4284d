"""What R's ``update`` does to a model's call and arguments."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

from ..core.names import r_spelling
from ..core.public import unknown_argument
from .call import Call, record_call
from .terms import Formula, as_formula, updated_formula

_signature = cache(inspect.signature)


def read_update(
    function: Callable[..., Any], call: Call, old: Formula, formula: Any, changes: Mapping[str, Any]
) -> tuple[Call, dict[str, Any]]:
    """The new call, and the arguments of `function` that the running ``update`` changes.

    A dot in `formula` is that side of `old`. None takes an argument back to its default.
    """
    parameters = _signature(function).parameters
    for name in changes.keys() - parameters.keys():
        raise unknown_argument("update", name, frozenset(parameters))
    typed: dict[str | None, Any] = dict(record_call("update").arguments)
    typed.pop("formula", None)
    changed = dict(changes)
    for name in (name for name, value in changes.items() if value is None):
        typed[r_spelling(name)], changed[name] = None, parameters[name].default
    if formula is not None:
        changed["formula"] = updated_formula(old, as_formula(formula))
        typed["formula"] = changed["formula"].expr
    return call.updated(typed), changed


def in_order(call: Call, names: Iterable[str]) -> Call:
    """The call with its arguments in the order of `names`, as R's ``match.call`` leaves them."""
    order = [*map(r_spelling, names)]
    arguments = sorted(call.arguments, key=lambda argument: order.index(argument[0] or ""))
    return Call(call.function, tuple(arguments))
