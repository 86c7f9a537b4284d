"""The marks of a diagnostic panel: points, the smoother, guide lines and row labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

from ...core.arithmetic import Floats, Ints
from ...output.figures import GREY, PALETTE
from ...output.styles import scatter_paint
from .smoother import lowess

MANY = 10_000
SMALL_TEXT = 7.5
_CELLS = 700
_BACKING = {"facecolor": "white", "edgecolor": "none", "alpha": 0.75, "pad": 0}
GUIDE: dict[str, Any] = {"color": GREY, "linestyle": ":", "linewidth": 1}
CONTOUR: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 0.8}


def visible(x: Floats, y: Floats) -> Ints | slice:
    """The points to draw: all, or of very many, one for all that share a pixel."""
    if len(x) <= MANY:
        return slice(None)
    shown = np.full(_CELLS**2, -1)
    shown[_cell(x) * _CELLS + _cell(y)] = np.arange(len(x))
    return shown[shown >= 0]


def draw_points(
    ax: Axes, x: Floats, y: Floats, size: float, colours: Floats, marker: tuple[Any, bool]
) -> None:
    """Points in R's style: outlines, unless the marker is a filled one."""
    shape, filled = marker
    colours = colours[:1] if (colours == colours[:1]).all() else colours
    paint = scatter_paint(shape, filled, colours)
    ax.scatter(x, y, size, marker=shape, linewidths=0.8, rasterized=len(x) > MANY, **paint)


def _cell(values: Floats) -> Ints:
    return ((values - values.min()) / (np.ptp(values) or 1) * (_CELLS - 1)).astype(np.intp)


def draw_smoother(ax: Axes, x: Floats, y: Floats, iterations: int) -> None:
    """The lowess curve, in red."""
    if len(x):
        ax.plot(*lowess(x, y, iterations=iterations), color=PALETTE[1], label="_smoother")


def largest(values: Floats, count: int) -> Ints:
    """The positions of the largest values, the first of tied ones first."""
    count = min(count, len(values))
    if not count:
        return np.empty(0, dtype=np.intp)
    candidates = np.flatnonzero(values >= np.partition(values, -count)[-count])
    return candidates[np.argsort(-values[candidates], kind="stable")[:count]]


def label_points(ax: Axes, x: Floats, y: Floats, labels: Sequence[str], font_size: float) -> None:
    """Write each label beside its point, on the side of the middle, clear of the other labels."""
    size = np.array(ax.bbox.size) * 72 / ax.figure.dpi
    places = (ax.transScale + ax.transLimits).transform(np.column_stack([x, y])) * size
    taken = [Bbox.from_bounds(across - 2, up - 2, 4, 4) for across, up in places]
    for point, (across, up), label in zip(zip(x, y, strict=True), places, labels, strict=True):
        width, line = 0.62 * font_size * len(label), 1.25 * font_size
        side, inward = (1 if across < size[0] / 2 else -1), (1 if up < size[1] / 2 else -1)
        shifts = [0, -inward * line, *(inward * line * lines for lines in range(1, 5))]
        left = across + 5 if side > 0 else across - 5 - width
        boxes = {s: Bbox.from_bounds(left, up + s - 0.45 * line, width, 0.9 * line) for s in shifts}
        free = (
            shift
            for shift, box in boxes.items()
            if 0 <= box.y0 < box.y1 <= size[1] and not box.count_overlaps(taken)
        )
        shift = next(free, 0)
        taken.append(boxes[shift])
        leader = {"arrowstyle": "-", "color": GREY, "linewidth": 0.6, "relpos": (side < 0, 0.5)}
        ax.annotate(
            label,
            point,
            (5 * side, shift),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            va="center",
            fontsize=font_size,
            bbox=_BACKING,
            arrowprops={**leader, "shrinkA": 0, "shrinkB": 3} if shift else None,
            in_layout=False,
        )


def label_contour(ax: Axes, x: float, y: float, text: str) -> None:
    """Name a contour at the place where it leaves the panel, on the right or on top."""
    on_top = x < ax.get_xlim()[1]
    ax.annotate(
        text,
        (x, y),
        (0, -2) if on_top else (2, 0),
        textcoords="offset points",
        ha="right" if on_top else "left",
        va="top" if on_top else "center",
        color=GREY,
        fontsize=SMALL_TEXT,
        bbox=_BACKING,
        annotation_clip=False,
    )
