"""Checks of scalar arguments. Each says which argument, what came and what would work."""

import math
import reprlib
from collections.abc import Sequence
from numbers import Real

import numpy as np
import pandas as pd

from .errors import InputError, InputTypeError, suggestion


def shown(value: object) -> str:
    """A value, short enough for an error message."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | Real | list | tuple):
        text = repr(value)
        if "\n" not in text:  # As in a list of models or frames.
            return reprlib.repr(value) if len(text) > 80 else text
    return f"a {type(value).__name__}"


def check_choice[Choice: str](name: str, value: object, choices: Sequence[Choice]) -> Choice:
    """The choice that `value` names or, as R's ``match.arg`` allows, abbreviates."""
    if isinstance(value, str) and value:
        matches = [c for c in choices if c == value] or [c for c in choices if c.startswith(value)]
        if len(matches) == 1:
            return matches[0]
    raise InputError(
        f"`{name}` must be one of {list(choices)}, not {shown(value)}.{suggestion(value, choices)}"
    )


def check_flag(name: str, value: object) -> bool:
    """True or False."""
    if isinstance(value, bool | np.bool_ | int) and value in (0, 1):
        return bool(value)
    raise InputTypeError(f"`{name}` must be True or False, not {shown(value)}.")


def check_number(
    name: str,
    value: object,
    *,
    above: float | None = None,
    at_least: float | None = None,
    below: float | None = None,
    at_most: float | None = None,
    finite: bool = True,
) -> float:
    """One number within the given bounds."""
    if isinstance(value, np.ndarray | pd.Series) and value.size == 1:
        value = value.item()
    if not isinstance(value, float | int | Real) or isinstance(value, bool):
        raise InputTypeError(f"`{name}` must be a number, not {shown(value)}.")
    number = float(value)
    if math.isnan(number) or (finite and math.isinf(number)):
        raise InputError(f"`{name}` must be a {'finite ' * finite}number, not {number}.")
    if (
        (above is not None and number <= above)
        or (at_least is not None and number < at_least)
        or (below is not None and number >= below)
        or (at_most is not None and number > at_most)
    ):
        bounds = {"above": above, "at least": at_least, "below": below, "at most": at_most}
        wanted = " and ".join(f"{w} {b:.15g}" for w, b in bounds.items() if b is not None)
        raise InputError(f"`{name}` must be {wanted}, not {shown(value)}.")
    return number


def check_count(name: str, value: object, *, at_least: int = 0, at_most: int | None = None) -> int:
    """One whole number within the given bounds; 3.0 counts as 3."""
    number = check_number(name, value, at_least=at_least, at_most=at_most)
    if not number.is_integer():
        raise InputError(f"`{name}` must be a whole number, not {shown(value)}.")
    return int(number)


def check_length(name: str, length: int, expected: int, of: str = "the data") -> None:
    """One value per row: rstyle never recycles."""
    if length != expected:
        raise InputError(f"`{name}` has {length} values, but {of} has {expected} rows.")
