"""What the caller has done to a model's data since it was fitted.

R's ``update`` looks the data up again by name, which finds a column that was added since, but also
whatever else has taken that name. A model here keeps its own copy, and compares the two.
"""

from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pandas as pd

from ...core.errors import RStyleError, warn
from ...core.public import caller_variables
from ...core.vectors import Matrix, Vector
from ...formula.call import Call
from ...formula.design import Design
from ...formula.recipe import Given
from ...formula.syntax import symbols
from ...frames.columns import Columns, as_columns, as_variable, is_dask, is_frame


def warn_of_changed_variables(design: Design, call: Call, replaced: Collection[str]) -> None:
    """Warn of each of the caller's variables that is no longer what the model read.

    The `replaced` arguments of the `call` are about to be read again.
    """
    caller, recipe = caller_variables(), design.frame.recipe
    variables = dict(recipe.memory.variables)
    for name in {"subset", "weights", "offset"}.difference(replaced):
        if isinstance(given := getattr(recipe, name), Given):
            variables[call.argument(name) or ""] = given.vector
    for variable, kept in variables.items():
        if variable in caller and not _is_unchanged(kept, caller[variable]):
            warn(
                f"`{variable}` has changed since the model was fitted, but update() uses it as it "
                "was then. To use it as it is now, fit a new model."
            )


def current_data(design: Design, name: str | None) -> Columns | None:
    """The caller's frame `name`, if all that the model read from it is as it was; else warn."""
    recipe, frame = design.frame.recipe, caller_variables().get(name or "")
    if recipe.data is None or not is_frame(frame) or is_dask(frame):
        return None
    try:
        now = as_columns(frame, snapshot=True)
        if now.index.equals(recipe.data.index) and all(
            _are_equal(recipe.data[column], now[column]) for column in _columns_read(design)
        ):
            return now
    except RStyleError:  # It has lost one of the columns.
        pass
    warn(
        f"`{name}` has changed since the model was fitted, but update() uses it as it was then. "
        f"To use it as it is now, give `data={name}`."
    )
    return None


def has_gained(name: str | None, columns: set[str]) -> bool:
    """Whether the caller's frame `name` has any of these columns."""
    frame = caller_variables().get(name or "")
    with suppress(RStyleError):
        return is_frame(frame) and not columns.isdisjoint(as_columns(frame).names)
    return False


def _columns_read(design: Design) -> set[str]:
    recipe = design.frame.recipe
    arguments = recipe.subset, recipe.weights, recipe.offset
    parts = [*design.encoding.terms.variables, *arguments]
    names = {n for part in parts if not isinstance(part, Given | None) for n in symbols(part)}
    return names.intersection(recipe.data.names if recipe.data else ())


def _is_unchanged(kept: Vector | Matrix, value: object) -> bool:
    try:
        return isinstance(value, pd.Index) or _are_equal(kept, as_variable(value, "value"))
    except RStyleError:  # The name now belongs to something that is not a variable.
        return True


def _are_equal(old: Vector | Matrix, new: Vector | Matrix) -> bool:
    if isinstance(old, Matrix) or isinstance(new, Matrix):
        return np.array_equal(old.values, new.values, equal_nan=True)
    if old.is_text or new.is_text:
        return list(old.levels) == list(new.levels) and np.array_equal(old.values, new.values)
    return np.array_equal(old.floats(), new.floats(), equal_nan=True)
