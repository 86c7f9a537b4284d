"""A model's data arguments, checked and kept, so that the model can be fitted again."""

from collections.abc import Mapping
from dataclasses import field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..core.checks import shown
from ..core.coercion import as_vector
from ..core.errors import InputTypeError
from ..core.options import settings
from ..core.records import record
from ..core.vectors import Vector
from ..frames.columns import Columns, as_columns
from ..frames.labels import index_of, label_texts
from ..frames.missing import NaAction, check_na_action
from .evaluate import Memory
from .parser import parse
from .syntax import Expr
from .terms import Formula, as_formula


class Given(NamedTuple):
    """A vector that was passed as an argument, and its index if it had one."""

    vector: Vector
    labels: pd.Index | None


@record
class Recipe:
    """The formula, a snapshot of the data, and the arguments that choose and weight its rows."""

    formula: Formula
    data: Columns | None = None
    subset: Expr | Given | None = None
    weights: Expr | Given | None = None
    offset: Expr | Given | None = None
    na_action: NaAction = "na.omit"
    contrasts: Mapping[str, Any] = field(default_factory=dict)
    default_contrasts: tuple[str, str] = field(default_factory=lambda: settings().contrasts)
    memory: Memory = field(default_factory=Memory)

    def updated(self, **arguments: Any) -> Recipe:
        """The recipe with some of the user's arguments replaced."""
        return replace(self, **_checked(arguments))


def make_recipe(formula: object, data: object = None, **arguments: Any) -> Recipe:
    """Check `formula`, `data`, `subset`, `weights`, `offset`, `na_action` and `contrasts`."""
    return Recipe(**_checked({"formula": formula, "data": data, **arguments}))


def _checked(arguments: dict[str, Any]) -> dict[str, Any]:
    checked: dict[str, Any] = {}
    for name, value in arguments.items():
        if name == "formula":
            checked[name] = as_formula(value)
        elif name == "na_action":
            checked[name] = "na.omit" if value is None else check_na_action(value)
        elif name == "contrasts":
            if not isinstance(value, Mapping | None):
                raise InputTypeError(
                    f'`contrasts` must be a dict such as {{"f": "contr.sum"}}, not {shown(value)}.'
                )
            checked[name] = dict(value or {})
        elif value is None:
            checked[name] = None
        elif name == "data":
            checked[name] = as_columns(value, snapshot=True)
        elif name == "subset" and isinstance(value, pd.Index) and value.dtype.kind != "b":
            checked[name] = row_argument(label_texts(value), name)  # Labels, not positions.
        elif name == "subset" and isinstance(value, tuple) and any(map(np.ndim, value)):
            raise InputTypeError("Give `subset` the condition itself, without `np.where`.")
        else:
            checked[name] = row_argument(value, name)
    return checked


def row_argument(value: object, name: str) -> Expr | Given:
    """An argument with a value per row: R text to evaluate in the data, or a vector."""
    if isinstance(value, str):
        return parse(value)
    return Given(as_vector(value, name).copy(), index_of(value))
