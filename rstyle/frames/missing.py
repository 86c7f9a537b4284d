"""What to do about NAs. Each function is also a model's `na_action`."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from ..core.arithmetic import Bools
from ..core.checks import check_choice
from ..core.coercion import as_vector
from ..core.errors import InputError
from ..core.names import r_spelling
from ..core.public import public
from .building import as_data_frame
from .columns import is_frame

NaAction = Literal["na.omit", "na.exclude", "na.fail"]


def check_na_action(na_action: object) -> NaAction:
    """The R name of an `na_action` given as a function or as its name."""
    name = getattr(na_action, "__name__", na_action)
    choices: tuple[NaAction, ...] = ("na.omit", "na.exclude", "na.fail")
    return check_choice("na_action", r_spelling(name) if isinstance(name, str) else name, choices)


def _incomplete(x: Any) -> tuple[Any, Bools]:
    if is_frame(x):
        x = as_data_frame(x, "x")
    elif not isinstance(x, pd.Series | np.ndarray):
        x = as_vector(x, "x").to_array()
    missing: Any = np.asarray(pd.isna(x))
    return x, missing.any(axis=1) if missing.ndim == 2 else missing


@public
def na_omit(x: Any) -> Any:
    """Drop the rows that have an NA. As `na_action`, results cover the rows that were used.

    >>> len(na_omit(data("airquality")))
    111
    """
    x, missing = _incomplete(x)
    return x[~missing].copy()


@public
def na_exclude(x: Any) -> Any:
    """Drop the rows that have an NA. As `na_action`, residuals and predictions keep them as NA.

    >>> len(residuals(lm("Ozone ~ Wind", data("airquality"), na_action=na_exclude)))
    153
    """
    return na_omit(x)


@public
def na_fail(x: Any) -> Any:
    """Return `x`, or raise if it has an NA.

    >>> len(na_fail(data("cars")))
    50
    """
    table, missing = _incomplete(x)
    if missing.any():
        at = int(missing.argmax())
        where = f"position {at + 1}"
        if isinstance(table, pd.DataFrame):
            where = f"column `{table.iloc[at].isna().idxmax()}`, row {table.index[at]}"
        raise InputError(f"`x` has an NA in {where}.")
    return x
