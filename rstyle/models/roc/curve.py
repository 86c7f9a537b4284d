"""The empirical ROC curve as counts, and DeLong's variance of the area under it."""

import math
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from ...core.arithmetic import Floats, Ints
from ...core.records import record
from ...core.threads import parallel_map, spans
from .area import Region, area

Direction = Literal["<", ">"]

_WORTH_THREADS = 100_000
_PIECE = 1 << 15


@record
class Curve:
    """A curve from "all are positive" to "none is". Each step passes one distinct score.

    `scores` ascend, and are negated if `direction` is ">". `true_negatives` and `false_negatives`
    count the controls and cases that have been passed at each point, starting from 0.
    """

    direction: Direction
    scores: Floats
    true_negatives: Ints
    false_negatives: Ints

    @property
    def sign(self) -> float:
        """What scores are multiplied by so that cases have the larger ones."""
        return 1.0 if self.direction == "<" else -1.0

    @property
    def sizes(self) -> tuple[int, int]:
        """The numbers of controls and of cases."""
        return int(self.true_negatives[-1]), int(self.false_negatives[-1])

    def specificities(self, whole: float = 1, points: slice = slice(None)) -> Floats:
        """The specificity at each of the `points`, as a share of `whole`."""
        return share(self.true_negatives[points], self.true_negatives[-1], whole)

    def sensitivities(self, whole: float = 1, points: slice = slice(None)) -> Floats:
        """The sensitivity at each of the `points`, as a share of `whole`."""
        cases = self.false_negatives[-1]
        return share(cases - self.false_negatives[points], cases, whole)

    def rates(self, whole: float = 1, points: slice = slice(None)) -> tuple[Floats, Floats]:
        """The specificities and the sensitivities."""
        return self.specificities(whole, points), self.sensitivities(whole, points)

    def area(self, whole: float, region: Region | None) -> float:
        """The area in `region`. A full one is summed in pieces that stay in the cache."""
        if region is not None:
            return float(area(*self.rates(whole), whole, region))

        def piece(steps: slice) -> float:
            return area(*self.rates(whole, slice(steps.start, steps.stop + 1)), whole, None)

        return math.fsum(in_pieces(piece, len(self.scores)))

    def thresholds(self) -> Floats:
        """The midpoints between the scores, with an infinite one at each end."""
        halves = self.scores / 2
        out = np.empty(len(halves) + 1)
        out[0], out[-1] = -np.inf, np.inf
        middles = np.add(halves[:-1], halves[1:], out=out[1:-1])
        # Neighbouring doubles have no midpoint, and a score on the threshold counts as positive.
        np.copyto(middles, self.scores[1:], where=middles <= self.scores[:-1])
        return out if self.direction == "<" else np.subtract(0, out, out=out)

    def points_at(self, thresholds: Floats) -> Ints:
        """The point of the curve that each threshold gives."""
        return np.searchsorted(self.scores, self.sign * thresholds)

    def steps_of(self, scores: Floats) -> Ints:
        """The step that passes each of the scores that the curve was made from."""
        # Searching in sorted order is several times faster than in the data's.
        order = np.argsort(self.sign * scores)
        steps = np.empty(len(scores), dtype=np.intp)
        steps[order] = self.points_at(scores[order])
        return steps

    def placements(self) -> tuple[Floats, Floats]:
        """For each step, the share of cases above it and of controls below it; ties count half."""
        specificities, sensitivities = self.rates()
        return _middles(sensitivities), _middles(specificities)


def _middles(values: Floats) -> Floats:
    return (values[:-1] + values[1:]) / 2


def share(counts: Ints, total: Any, whole: float) -> Floats:
    """Counts over their total, as shares of `whole`."""
    return counts / total if whole == 1 else counts / total * whole


def in_pieces(function: Callable[[slice], Any], points: int) -> list[Any]:
    """`function` of each run of a curve's points."""
    mapper: Any = parallel_map if points > _WORTH_THREADS else map
    return [*mapper(function, spans(points, _PIECE))]


def trace_curve(controls: Floats, cases: Floats, direction: Direction | None) -> Curve:
    """Sort each class and merge the two. With no `direction`, the medians decide it."""
    groups = [controls, cases]
    large = len(controls) + len(cases) > _WORTH_THREADS
    controls, cases = parallel_map(np.sort, groups) if large else map(np.sort, groups)
    if direction is None:
        direction = "<" if _median(controls) <= _median(cases) else ">"
    both = np.concatenate([controls, cases] if direction == "<" else [cases[::-1], controls[::-1]])
    if direction == ">":
        np.negative(both, out=both)
    order = np.argsort(both, kind="stable")  # A merge sort finds the two runs: linear time.
    is_case = order >= len(controls) if direction == "<" else order < len(cases)
    scores = both[order]
    del both, order
    false_negatives = np.zeros(len(scores) + 1, dtype=np.intp)
    np.cumsum(is_case, out=false_negatives[1:])
    boundary = np.ones(len(scores) + 1, dtype=bool)
    np.not_equal(scores[:-1], scores[1:], out=boundary[1:-1])
    passed = np.flatnonzero(boundary)
    if len(passed) < len(boundary):
        scores, false_negatives = scores[passed[:-1]], false_negatives[passed]
    passed -= false_negatives
    return Curve(direction, scores, passed, false_negatives)


def _median(ordered: Floats) -> float:
    return ordered.item((len(ordered) - 1) // 2) / 2 + ordered.item(len(ordered) // 2) / 2


def delong_variance(curve: Curve) -> float:
    """The variance of the area (DeLong, DeLong and Clarke-Pearson, 1988)."""
    counts = np.diff(curve.true_negatives), np.diff(curve.false_negatives)
    return sum(map(_variance_of_mean, curve.placements(), counts, strict=True))


def delong_variance_of_difference(
    curves: tuple[Curve, Curve], controls: tuple[Floats, Floats], cases: tuple[Floats, Floats]
) -> float:
    """The variance of the difference of two areas whose scores come from the same subjects."""

    def placed(i: int) -> list[Floats]:
        groups = zip(curves[i].placements(), (controls[i], cases[i]), strict=True)
        return [placements[curves[i].steps_of(scores)] for placements, scores in groups]

    large = sum(curves[0].sizes) > _WORTH_THREADS
    first, second = parallel_map(placed, (0, 1)) if large else map(placed, (0, 1))
    return sum(
        _variance_of_mean(a - b, np.ones(len(a))) for a, b in zip(first, second, strict=True)
    )


def _variance_of_mean(values: Floats, counts: Ints | Floats) -> float:
    size = float(counts.sum())
    if size < 2:
        return math.nan
    deviations = values - (counts * values).sum() / size
    return float((counts * deviations * deviations).sum()) / (size - 1) / size


def exact_area(curve: Curve) -> float:
    """The area from whole numbers of pairs, so that equal areas differ by exactly zero."""
    controls, cases = curve.sizes
    below = curve.true_negatives[:-1] + curve.true_negatives[1:]
    return int(np.diff(curve.false_negatives) @ below) / (2 * controls * cases)
