"""What the caller has done to a model's data since it was fitted.

R's ``update`` looks the data up again by name, which finds a column that was added since, but also
whatever else has taken that name. A model here keeps its own copy, and compares the two.
"""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import InputError, RStyleError, warn
from ..core.public import caller_variables
from ..core.vectors import Matrix, Vector
from ..frames.columns import Columns, as_columns, as_variable, is_dask, is_frame
from .call import Call
from .design import Design
from .recipe import Given
from .syntax import symbols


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


def has_news(design: Design, name: str | None, columns: set[str]) -> bool:
    """Whether the caller's frame `name` has gained or changed any that the fit left out."""
    kept, frame = design.frame.recipe.data, caller_variables().get(name or "")
    if kept is None or not is_frame(frame) or not (columns := columns - _columns_read(design)):
        return False
    with suppress(RStyleError):
        now = as_columns(frame)
        return any(c not in kept or not _are_equal(kept[c], now[c]) for c in columns if c in now)
    return False


def refreshed(design: Design, call: Call, changes: dict[str, Any]) -> dict[str, Any]:
    """The `changes` of an ``update``, with the caller's frame as it is now if that is safe."""
    warn_of_changed_variables(design, call, changes)
    data = None if "data" in changes else current_data(design, call.argument("data"))
    if data is None:
        return changes
    # The formula is spelt out, since a dot must not take in new columns.
    return {"formula": design.frame.terms.formula, "data": data, **changes}


def check_row_order(design: Design, data: Any, name: str) -> None:
    """Refuse the model's own data with its rows in another order, which its labels may not show."""
    kept, now = design.frame.recipe.data, as_columns(data, name)
    if kept is None or now.rows != kept.rows:
        return
    for column in sorted(_columns_read(design).intersection(now.names)):
        old, new = kept[column], now[column]
        if isinstance(old, Matrix) or isinstance(new, Matrix) or old.is_text or new.is_text:
            continue
        if not _are_equal(old, new) and np.array_equal(
            np.sort(old.floats()), np.sort(new.floats()), equal_nan=True
        ):
            raise InputError(
                f"`{name}` has the rows of `{column}` in another order than the model's data. "
                "Give them in the old order, or use `newdata=`."
            )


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
