"""`coords`: looking up points of a curve."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...core.arithmetic import Floats
from ...core.checks import check_choice, check_flag, check_number, shown
from ...core.coercion import as_floats
from ...core.errors import InputError, InputTypeError, warn
from ...core.public import public
from ...core.vectors import shortest_text
from .building import (
    existing_roc,
)
from .coordinates import MEASURES, MONOTONE, Points, best, local_maxima, where_measure_is, within
from .model import Auc, Roc, table_of

PLAIN = ("threshold", "specificity", "sensitivity")
_SYNONYMS = {"t": "threshold", "npe": "1-npv", "ppe": "1-ppv", "topleft": "closest.topleft"}


@public
def coords(
    roc: Roc | Auc,
    x: Any = "all",
    input: str = "threshold",
    ret: Any = PLAIN,
    *,
    ignore_partial_auc: bool = False,
    best_method: str = "youden",
    best_weights: Any = (1, 0.5),
    transpose: bool = False,
) -> pd.DataFrame:
    """Points of a curve: "all", "best", "local maximas", or those where `input` has the values `x`.

    `ret` names the columns, or is "all". `best_method` is "youden" or "closest.topleft", and
    `best_weights` gives the relative cost of a false negative and the prevalence.

    >>> curve = roc("am ~ wt", data("mtcars"), quiet=True)
    >>> rprint(coords(curve, "best"))
      threshold specificity sensitivity
    1      3.18   0.8947368   0.9230769
    """
    curve = existing_roc(roc)
    if curve is None:
        raise InputTypeError(f"`roc` must be a curve from roc(), not {shown(roc)}.")
    measures = _measures(ret)
    points = curve.points(_weight(best_weights))
    if x is None or isinstance(x, str):
        choice = check_choice("x", "all" if x is None else x, ("all", "local maximas", "best"))
        if curve.region is not None and not check_flag("ignore_partial_auc", ignore_partial_auc):
            points = within(points, curve.region, with_ends=choice == "all")
        if choice == "best":
            method = "closest.topleft" if str(best_method) in ("t", "topleft") else best_method
            points = best(
                points, check_choice("best_method", method, ("youden", "closest.topleft"))
            )
        elif choice == "local maximas":
            points = local_maxima(points)
        if not len(points.threshold):
            warn("No point of the curve lies within its partial area.")
    else:
        points = _points_at(curve, points, _measure("input", input), as_floats(x, "x"))
    table = table_of(points, measures)
    if isinstance(x, pd.Series):
        table.index = x.index
    elif len(table) == 1 and not set(measures) <= set(PLAIN):
        table.index = pd.Index(["threshold"])  # What pROC calls such a row.
    if check_flag("transpose", transpose):
        table = table.T
        table.attrs = {"matrix": True, "rownames": True, "colnames": False}
    return table


def _measure(argument: str, name: object) -> str:
    return check_choice(
        argument, _SYNONYMS.get(name, name) if isinstance(name, str) else name, [*MEASURES]
    )


def _measures(ret: Any) -> list[str]:
    names = list(ret) if pd.api.types.is_list_like(ret) else [ret]
    if not names:
        raise InputError("`ret` must name at least one coordinate.")
    return [*MEASURES] if names == ["all"] else [*dict.fromkeys(_measure("ret", n) for n in names)]


def _weight(best_weights: Any) -> float:
    """Perkins and Schisterman's (2006) weight of the specificity."""
    values = as_floats(best_weights, "best_weights").tolist()
    if len(values) != 2:
        raise InputError(
            f"`best_weights` must be a cost and a prevalence, not {shown(best_weights)}."
        )
    cost = check_number("best_weights[0]", values[0], above=0)
    prevalence = check_number("best_weights[1]", values[1], above=0, below=1)
    return (1 - prevalence) / (cost * prevalence)


def _points_at(curve: Roc, points: Points, name: str, values: Floats) -> Points:
    if name not in MONOTONE:
        raise InputError(f"`input` must be monotone along the curve, and {name!r} is not.")
    if np.isnan(values).any():
        raise InputError("`x` has an NA.")
    if name == "threshold":
        return replace(points.take(curve.curve.points_at(values)), threshold=values)
    low, high = sorted(points.take(np.array([0, -1])).measure(name))
    for value in values[(values < low) | (values > high)]:
        raise InputError(
            f"`x` has {shortest_text(value)}, but {name} runs from {low:.15g} to {high:.15g}."
        )
    return where_measure_is(points, name, values)
