"""Points of a curve, and the measures that pROC reports at them."""

from collections.abc import Callable
from dataclasses import field

import numpy as np

from ...core.arithmetic import Bools, Floats, Ints
from ...core.records import record
from .area import Region, between


@record
class Points:
    """Points on a curve of `controls` and `cases`, with rates as shares of `whole`.

    `weight` is what specificity counts for beside sensitivity in choosing the best point.
    """

    threshold: Floats
    specificity: Floats
    sensitivity: Floats
    controls: int
    cases: int
    whole: float
    weight: float = 1.0
    _known: dict[str, Floats] = field(default_factory=dict, init=False)

    def measure(self, name: str) -> Floats:
        """One of `MEASURES` at each point."""
        if name not in self._known:
            with np.errstate(invalid="ignore", divide="ignore"):
                self._known[name] = MEASURES[name](self)
        return self._known[name]

    def moved(self, threshold: Floats, specificity: Floats, sensitivity: Floats) -> Points:
        """Other points on the same curve."""
        return Points(
            threshold, specificity, sensitivity, self.controls, self.cases, self.whole, self.weight
        )

    def take(self, rows: Bools | Ints | slice) -> Points:
        """Some of the points."""
        return self.moved(self.threshold[rows], self.specificity[rows], self.sensitivity[rows])


def _share(part: str, rest: str) -> Callable[[Points], Floats]:
    return lambda p: p.whole * p.measure(part) / (p.measure(part) + p.measure(rest))


def _complement(name: str) -> Callable[[Points], Floats]:
    return lambda p: p.whole - p.measure(name)


MEASURES: dict[str, Callable[[Points], Floats]] = {
    "threshold": lambda p: p.threshold,
    "specificity": lambda p: p.specificity,
    "sensitivity": lambda p: p.sensitivity,
    "accuracy": lambda p: p.whole * (p.measure("tp") + p.measure("tn")) / (p.controls + p.cases),
    "tn": lambda p: p.specificity * p.controls / p.whole,
    "tp": lambda p: p.sensitivity * p.cases / p.whole,
    "fn": lambda p: p.cases - p.measure("tp"),
    "fp": lambda p: p.controls - p.measure("tn"),
    "npv": _share("tn", "fn"),
    "ppv": _share("tp", "fp"),
    "fdr": _share("fp", "tp"),
    "fpr": _complement("specificity"),
    "tpr": lambda p: p.sensitivity,
    "tnr": lambda p: p.specificity,
    "fnr": _complement("sensitivity"),
    **{
        f"1-{name}": _complement(name)
        for name in ("specificity", "sensitivity", "accuracy", "npv", "ppv")
    },
    "precision": _share("tp", "fp"),
    "recall": lambda p: p.sensitivity,
    "lr_pos": lambda p: p.sensitivity / p.measure("fpr"),
    "lr_neg": lambda p: p.measure("fnr") / p.specificity,
    "youden": lambda p: p.sensitivity + p.weight * p.specificity,
    "closest.topleft": lambda p: (
        (p.measure("fnr") ** 2 + p.weight * p.measure("fpr") ** 2) / p.whole
    ),
}
MONOTONE = (
    "threshold", "specificity", "sensitivity", "tn", "tp", "fn", "fp", "fpr", "tpr", "tnr", "fnr",
    "1-specificity", "1-sensitivity", "recall",
)  # fmt: skip


def where_measure_is(points: Points, name: str, values: Floats) -> Points:
    """The points at which a monotone measure has these values, interpolating between points.

    As in pROC, only a point found by its specificity or sensitivity keeps its threshold.
    """
    x = points.measure(name)
    last, rising = len(x) - 1, x[0] < x[-1]
    # Of several points with one value, the first if the measure rises and the last if it falls.
    reached = np.minimum(np.searchsorted(x if rising else x[::-1], values), last)
    nearest = reached if rising else last - reached
    on_curve = x[nearest] == values
    after = np.where(on_curve | rising, nearest, np.minimum(nearest + 1, last))
    found = {
        rate: between(x[after - 1], x[after], y[after - 1], y[after], values)
        for rate, y in (("specificity", points.specificity), ("sensitivity", points.sensitivity))
    }
    threshold = np.where(on_curve & (name in found), points.threshold[after], np.nan)
    return points.moved(threshold, **(found | {name: values} if name in found else found))


def within(points: Points, region: Region, *, with_ends: bool = False) -> Points:
    """The points in a region; `with_ends` adds those where the curve crosses its bounds."""
    x = points.measure(region.focus)
    inner = points.take((x >= region.low) & (x <= region.high))
    if not with_ends:
        return inner
    bounds = np.array([region.low, region.high][:: 1 if region.focus == "specificity" else -1])
    ends = where_measure_is(points, region.focus, bounds)
    crossed = np.isnan(ends.threshold)
    parts = ends.take(crossed & [True, False]), inner, ends.take(crossed & [False, True])
    names = ("threshold", "specificity", "sensitivity")
    return points.moved(*(np.concatenate([p.measure(name) for p in parts]) for name in names))


def best(points: Points, method: str) -> Points:
    """The points with the largest Youden index, or the nearest to the top left corner."""
    merit = points.measure(method) * (1 if method == "youden" else -1)
    return points.take(merit == merit.max(initial=-np.inf))


def local_maxima(points: Points) -> Points:
    """The upper corners of the curve and, as in pROC, its points along zero sensitivity."""
    gained = np.diff(points.specificity, prepend=-np.inf) > 0
    about_to_lose = np.diff(points.sensitivity, append=-np.inf) < 0
    about_to_lose[1:] |= points.sensitivity[1:] == 0
    return points.take(gained & about_to_lose)
