"""What a penalised model keeps of its arguments, and what `update` makes of them."""

import inspect
from collections.abc import Callable, Iterator, KeysView, Mapping, ValuesView
from copy import deepcopy
from typing import Any, NamedTuple

import pandas as pd

from ...core.arithmetic import Floats
from ...core.errors import InputError
from ...core.vectors import Matrix
from ...formula.call import Call
from ...formula.recipe import Recipe
from ...formula.staleness import refreshed
from ...formula.terms import as_formula
from ...formula.updating import in_order, read_update
from .arrays import FAMILIES
from .inputs import Inputs, Variables
from .sample import Sample

_RECIPE = ("formula", "data", "weights", "offset", "subset", "na_action", "contrasts")
_UNCOPYABLE = (Iterator, KeysView, ValuesView)


class _KeptMatrix(NamedTuple):
    """The user's `x`, held as the solvers' copy so that there is no second one."""

    centred: Any
    centres: Floats
    labels: pd.Index | None

    def restored(self, variables: Variables) -> Any:
        x = self.centred[:, 1:]
        if hasattr(x, "tocsc"):
            return x
        return Matrix(x + self.centres[1:], variables.names, self.labels)


class Request(NamedTuple):
    """A call, its arguments by name, and the `recipe` that stands for those of a formula."""

    call: Call
    given: Mapping[str, Any]
    recipe: Recipe | None


def rereadable(given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments, with a list for each generator or view of a dict, which cannot be copied."""
    return {k: list(v) if isinstance(v, _UNCOPYABLE) else v for k, v in given.items()}


def kept_arguments(given: Mapping[str, Any], inputs: Inputs, sample: Sample) -> dict[str, Any]:
    """A copy of the checked arguments. Those of a formula are in the design's recipe instead."""
    by_formula = inputs.variables.design is not None
    apart = {"x", "family", *(("y", *_RECIPE) if by_formula else ())}
    kept = {name: None if name in apart else deepcopy(value) for name, value in given.items()}
    if "family" in kept:
        kept["family"] = FAMILIES[sample.family]
    if not by_formula:
        kept["x"] = _KeptMatrix(sample.x, sample.centres, inputs.labels)
    return kept


def updated_request(
    function: Callable[..., Any],
    call: Call,
    kept: Mapping[str, Any],
    variables: Variables,
    formula: Any,
    changes: Mapping[str, Any],
) -> Request:
    """The request of the running ``update``, of a model that `function` made."""
    design = variables.design
    if design is None and formula is not None:
        raise InputError("The model has no formula to update. Give a new `x=` or `y=` instead.")
    if design is not None and changes.keys() & {"x", "y"}:
        raise InputError("The model has a formula, so give `data=` in place of `x` and `y`.")
    old = as_formula("y ~ x") if design is None else design.frame.terms.formula
    call, changed = read_update(function, call, old, formula, rereadable(changes))
    # As in R, what a function only passes on stays in the order in which it was typed.
    own = inspect.signature(inspect.unwrap(function)).parameters
    call = in_order(call, ["formula", "data", *own, *(name or "" for name, _ in call.arguments)])
    if design is None:
        x = {} if "x" in changed else {"x": kept["x"].restored(variables)}
        return Request(call, {**kept, **x, **changed}, None)
    changed = refreshed(design, call, changed)
    rows = {name: changed.pop(name) for name in _RECIPE if name in changed}
    return Request(call, {**kept, **changed}, design.frame.recipe.updated(**rows))
