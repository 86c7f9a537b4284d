"""Areas under curves and heights of curves. Each takes one curve, or a row for each of many."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from ...core.arithmetic import Floats

Focus = Literal["specificity", "sensitivity"]


@dataclass(frozen=True)
class Region:
    """The part of a curve that a partial area covers, and whether McClish's correction applies."""

    high: float
    low: float
    focus: Focus
    correct: bool
    allow_invalid: bool = False  # Whether to correct an area below the diagonal too.

    def divided_by(self, whole: float) -> Region:
        """The same region in fractions."""
        return replace(self, high=self.high / whole, low=self.low / whole)


def focused(specificities: Floats, sensitivities: Floats, focus: Focus) -> tuple[Floats, Floats]:
    """The coordinate in `focus`, ascending, and the other one."""
    if focus == "specificity":
        return specificities, sensitivities
    return sensitivities[..., ::-1], specificities[..., ::-1]


def between(x0: Floats, x1: Floats, y0: Floats, y1: Floats, at: Floats | float) -> Floats:
    """The height of line segments at `at`, which is exactly `y1` where `at` is `x1`."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.where(at == x1, y1, y1 + (at - x1) / (x0 - x1) * (y0 - y1))


def height(x: Floats, y: Floats, at: float) -> Floats:
    """The curve's `y` where its ascending `x` first reaches `at`."""
    after = (x >= at).argmax(axis=-1)
    x0, x1, y0, y1 = (_pick(v, i) for v in (x, y) for i in (after - 1, after))
    return between(x0, x1, y0, y1, at)


def _pick(values: Floats, positions: Any) -> Any:
    """One point of each curve."""
    return values[positions] if values.ndim == 1 else values[np.arange(len(values)), positions]


def area(specificities: Floats, sensitivities: Floats, whole: float, region: Region | None) -> Any:
    """The area by the trapezoid rule, as a share of `whole` (1 or 100)."""
    if region is None:
        return _sum(_trapezoids(specificities, sensitivities)) / whole
    x, y = focused(specificities, sensitivities, region.focus)
    size = _partial_area(x, y, region.low, region.high) / whole
    return corrected(size, region, whole) if region.correct else size


def corrected(size: Any, region: Region, whole: float) -> Any:
    """A partial area on the scale where guessing gives a half and a perfect classifier `whole`."""
    least, most = diagonal_area(region, whole), region.high - region.low
    with np.errstate(invalid="ignore", divide="ignore"):
        return (whole + (size - least) * whole / (most - least)) / 2


def diagonal_area(region: Region, whole: float) -> float:
    """The partial area of a classifier that guesses."""
    return (region.high - region.low) * ((whole - region.high) + (whole - region.low)) / 2 / whole


def _trapezoids(x: Floats, y: Floats) -> Floats:
    areas = y[..., :-1] + y[..., 1:]
    areas *= x[..., 1:] - x[..., :-1]
    areas *= 0.5
    return areas


def _sum(values: Floats) -> Any:
    """In long double, as in R: an area such as 0.53125 prints by its last bit."""
    return values.sum(axis=-1, dtype=np.longdouble).astype(float)


def _partial_area(x: Floats, y: Floats, low: float, high: float) -> Any:
    inside = (x >= low) & (x <= high)
    inner = _sum(np.where(inside[..., :-1] & inside[..., 1:], _trapezoids(x, y), 0))
    first = inside.argmax(axis=-1)
    last = x.shape[-1] - 1 - inside[..., ::-1].argmax(axis=-1)
    x0, y0, x1, y1 = (_pick(v, i) for i in (first, last) for v in (x, y))
    at_low, at_high = height(x, y, low), height(x, y, high)
    with_ends = inner + (high - x1) * (y1 + at_high) / 2 + (x0 - low) * (y0 + at_low) / 2
    return np.where(inside.any(axis=-1), with_ends, (high - low) * (at_low + at_high) / 2)[()]
