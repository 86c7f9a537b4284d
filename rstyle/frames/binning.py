"""Cutting numbers into intervals."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from ..core.arithmetic import Floats
from ..core.checks import check_count, check_flag
from ..core.coercion import as_floats, as_vector
from ..core.errors import InputError
from ..core.public import public
from ..core.vectors import Vector
from .factors import relabelled
from .labels import labelled_like

_MOST_INTERVALS = 1_000_000


def cut_points(values: Floats, breaks: Floats) -> Floats:
    """The sorted edges: those given, or those of that many equal intervals over `values`."""
    if len(breaks) != 1:
        edges = np.sort(breaks[~np.isnan(breaks)])
        if len(edges) < 2 or (edges[1:] == edges[:-1]).any():
            raise InputError(
                f"`breaks` must be two or more different numbers, not {edges.tolist()}."
            )
        return edges
    count = check_count("breaks", breaks[0], at_least=2, at_most=_MOST_INTERVALS)
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    if not np.isfinite([low, high]).all():
        raise InputError(f"cut() cannot divide the range {low} to {high} into {count} intervals.")
    margin = (high - low or abs(low) or 1.0) / 1000
    edges = (
        np.linspace(low, high, count + 1)
        if high > low
        else np.linspace(low - margin, high + margin, count + 1)
    )
    edges[[0, -1]] = low - margin, high + margin
    return edges


def _interval_labels(edges: Floats, right: bool, include_lowest: bool, digits: int) -> list[str]:
    infinity = " Inf" if edges[0] == -np.inf else "Inf"
    for used in range(digits, max(12, digits) + 1):
        texts = [
            f"{edge + 0.0:.{used}g}".replace("-inf", "-Inf").replace("inf", infinity)
            for edge in edges.tolist()
        ]
        if all(a != b for a, b in pairwise(texts)):
            break
    else:
        return [f"Range_{number}" for number in range(1, len(edges))]
    labels = [f"({a},{b}]" if right else f"[{a},{b})" for a, b in pairwise(texts)]
    if include_lowest:
        end = 0 if right else -1
        labels[end] = f"[{labels[end][1:-1]}]"
    return labels


def binned(
    values: Floats,
    edges: Floats,
    labels: Vector | None,
    include_lowest: bool,
    right: bool,
    dig_lab: int,
    ordered_result: bool,
) -> Vector:
    """The interval of each value. ``labels = FALSE`` gives its number instead."""
    codes = np.searchsorted(edges, values, side="left" if right else "right") - 1
    if include_lowest:
        codes[values == edges[0 if right else -1]] = 0 if right else len(edges) - 2
    codes[codes == len(edges) - 1] = -1
    if labels is not None and labels.kind == "logical" and len(labels) == 1:
        return Vector("integer", codes + 1, codes < 0)
    result = Vector("factor", codes, levels=_interval_labels(edges, right, include_lowest, dig_lab))
    if labels is not None:
        if len(labels) != len(edges) - 1:
            raise InputError(f"`labels` has {len(labels)} values for {len(edges) - 1} intervals.")
        result = relabelled(result, labels)
    return replace(result, ordered=ordered_result)


@public
def cut(
    x: Any,
    breaks: Any,
    labels: Any = None,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> Any:
    """The factor of the intervals that `x` falls in; `breaks` is their edges or their number.

    >>> rprint(cut([1, 4, 9], [0, 5, 10]))
    [1] (0,5]  (0,5]  (5,10]
    Levels: (0,5] (5,10]
    """
    values = as_floats(x, "x")
    result = binned(
        values,
        cut_points(values, as_floats(breaks, "breaks")),
        None if labels is None else as_vector(labels, "labels"),
        check_flag("include_lowest", include_lowest),
        check_flag("right", right),
        check_count("dig_lab", dig_lab, at_least=1, at_most=22),
        check_flag("ordered_result", ordered_result),
    )
    return labelled_like(x, result)
