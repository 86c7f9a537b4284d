"""Dendrograms, boxes round their clusters, and silhouettes."""

import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Rectangle
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import offset_copy

from ...core.arithmetic import Floats, Ints
from ...core.errors import InputError
from ...output.figures import canvas
from ...output.styles import colours, line_style
from .fit import Tree

_FONT, _SMALLEST_FONT = 10.0, 3.0
_MOST_LABELS = 1000
_LABEL_GAP = 2.0  # Points between a leaf and its label.


class Captions(NamedTuple):
    """R's four titles. `sub` goes under `xlab`."""

    main: str | None = None
    xlab: str | None = None
    ylab: str | None = None
    sub: str | None = None


class Pen(NamedTuple):
    """R's `col`, `lty` and `lwd`."""

    col: Any
    lty: Any
    lwd: float


def _points(ax: Axes) -> tuple[float, float]:
    """The width and height of the Axes."""
    scale = 72 / ax.figure.dpi
    return ax.bbox.width * scale, ax.bbox.height * scale


def _write(ax: Axes, captions: Captions, **title_style: Any) -> None:
    def fitted(text: str | None, letter_width: float) -> str:
        room = max(20, int(_points(ax)[0] / letter_width))
        lines = ("" if text is None else str(text)).split("\n")
        return "\n".join(textwrap.fill(line, room, max_lines=3) for line in lines)

    ax.set_title(fitted(captions.main, 6.5), **title_style)
    ax.set_xlabel("\n".join(fitted(text, 5.0) for text in (captions.xlab, captions.sub) if text))
    ax.set_ylabel(captions.ylab or "")


def _palette(name: str, col: Any) -> Floats:
    if not len(palette := colours(col)):
        raise InputError(f"`{name}` is empty.")
    return palette


def _branches(tree: Tree, hang: float) -> tuple[Floats, Floats, Floats]:
    """The x and y of one broken line through all the branches, and the y of each item's tip."""
    merge, height, size = tree.merge, tree.height, len(tree.order)
    nodes = np.where(merge < 0, -merge, merge + size) - 1
    across = (tree.order.argsort() + 1.0).tolist()
    for left, right in nodes.tolist():
        across.append((across[left] + across[right]) / 2)
    levels = np.concatenate([np.zeros(size), height])
    if hang >= 0:
        drop = hang * (np.ptp(height) or abs(height[0]) or 1.0)
        levels[nodes[merge < 0]] = height[(merge < 0).nonzero()[0]] - drop
    (left_x, right_x), (left_y, right_y) = np.array(across)[nodes.T], levels[nodes.T]
    gap = np.full(size - 1, np.nan)
    x = np.column_stack([left_x, left_x, right_x, right_x, gap]).ravel()
    return x, np.column_stack([left_y, height, height, right_y, gap]).ravel(), levels[:size]


def _label_leaves(
    ax: Axes, labels: Sequence[str], tips: Floats, top: float, cex: float | None, colour: Any
) -> float:
    """Write the labels from left to right, and return the lowest y that they reach."""
    width, height = _points(ax)
    font = min(_FONT, 0.88 * width / len(labels)) if cex is None else _FONT * cex
    if len(labels) > _MOST_LABELS or (cex is None and font < _SMALLEST_FONT):
        return float(tips.min())
    unit = FontProperties(size=1)
    measure = text_to_path.get_text_width_height_descent
    lengths = 1.05 * np.array([measure(label, unit, False)[0] for label in labels])
    if cex is None and lengths.any():
        font = max(_SMALLEST_FONT, min(font, 0.45 * height / lengths.max()))
    below = offset_copy(ax.transData, ax.figure, y=-_LABEL_GAP, units="points")  # type: ignore[arg-type]
    style = {"rotation": 90, "ha": "center", "va": "top", "in_layout": False, "clip_on": True}
    for place, (label, tip) in enumerate(zip(labels, tips, strict=True), 1):
        ax.text(place, tip, label, size=font, color=colour, transform=below, **style)  # type: ignore[arg-type]
    # A label takes a fixed share of the Axes, whatever the limits turn out to be.
    shares = np.minimum((font * lengths + 2 * _LABEL_GAP) / height, 0.7)
    return float(((tips - shares * top) / (1 - shares)).min())


def dendrogram(
    tree: Tree,
    labels: Sequence[str] | None,
    hang: float,
    captions: Captions,
    pen: Pen,
    *,
    cex: float | None,
    axis: bool,
    box: bool,
    ax: Axes | None,
) -> Axes:
    """R's plot of a tree. The figure widens with the number of labels."""
    size = len(tree.order)
    x, y, tips = _branches(tree, hang)
    low, high = float(np.nanmin(y)), float(np.nanmax(y))
    margin = 0.03 * ((high - low) or 1.0)
    colour, dashes = _palette("col", pen.col)[0], line_style(pen.lty)
    with canvas(ax, size=(min(max(6.4, 0.16 * size), 14.0), 5.4)) as ax:
        thickness = pen.lwd * (0.9 if size <= 300 else 0.4)
        ax.plot(x, y, color=colour, linestyle=dashes, linewidth=thickness, solid_joinstyle="miter")
        _write(ax, captions)
        ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(min(low, tree.height.min()), high)
        first = min(0.0, tree.height.min())
        ticks = [tick for tick in ticks if max(first, low - margin) <= tick <= high + margin]
        ax.set(xticks=[], yticks=ticks if axis else [], xlim=(0.3 - size / 50, size * 1.02 + 0.7))
        for side, spine in ax.spines.items():
            spine.set_visible(box or (axis and side == "left"))
        if ticks and not box:
            ax.spines["left"].set_bounds(ticks[0], ticks[-1])
        ax.set_ylim(low - margin, high + margin)
        if labels is not None and size <= _MOST_LABELS:
            if (engine := ax.figure.get_layout_engine()) is not None:
                engine.execute(ax.figure)  # type: ignore[arg-type]
            ordered = [labels[item - 1] for item in tree.order.tolist()]
            reach = _label_leaves(ax, ordered, tips[tree.order - 1], high + margin, cex, colour)
            ax.set_ylim(min(low - margin, reach - margin / 2), high + margin)
    return ax


def boxes(leaves: Sequence[tuple[int, int]], top: float, border: Any, ax: Axes | None) -> Axes:
    """A box round each run of leaves, from the foot of the plot to `top`."""
    palette = _palette("border", border)
    with canvas(ax, add=True) as ax:
        foot = ax.get_ylim()[0]
        for number, (first, last) in enumerate(leaves):
            corner, colour = (first - 0.46, foot), tuple(palette[number % len(palette)])
            box = Rectangle(corner, last - first + 0.92, top - foot, fill=False, edgecolor=colour)
            box.set(clip_on=False, in_layout=False)
            ax.add_artist(box)
    return ax


def silhouette_bars(
    widths: Floats,
    order: Ints,
    clusters: tuple[Ints, Ints, Floats],
    labels: Sequence[str] | None,
    captions: Captions,
    *,
    col: Any,
    border: Any,
    counts: bool,
    statistics: bool,
    ax: Axes | None,
) -> Axes:
    """The `widths` in `order` from the top. `clusters` has their numbers, sizes and averages."""
    ids, sizes, averages = clusters
    size, palette, edge = len(widths), _palette("col", col), _palette("border", border)[0]
    cluster = np.arange(len(sizes)).repeat(sizes)
    fills = palette[order] if len(palette) == size else palette[cluster % len(palette)]
    middles = np.arange(size) + cluster * min(max(0.5, size / 80), size / len(sizes) / 2)
    half = 0.44 if size <= 100 else 0.5
    x = widths[order, None] * [0, 1, 1, 0]
    corners = np.stack([x, middles[:, None] + [-half, -half, half, half]], axis=2)
    with canvas(ax, size=(7.0, 5.4)) as ax:
        bars = PolyCollection(corners, fc=fills, ec=edge, lw=0.5, antialiased=size <= 100)  # type: ignore[arg-type]
        ax.add_collection(bars, autolim=False)
        ax.set(xlim=(min(0.0, widths.min()), 1), ylim=(middles[-1] + 1 + size / 100, -1), yticks=[])
        ax.spines[["left", "top", "right"]].set_visible(False)
        if labels is not None:
            ax.set_yticks(middles, [labels[item] for item in order.tolist()], size=8)
            ax.tick_params(axis="y", length=0)
        _write(ax, captions, loc="left", pad=20 if counts else None)
        beside: dict[str, Any] = {
            "textcoords": "offset points",
            "size": 9,
            "annotation_clip": False,
        }
        if counts:
            heading = f"n = {size}, in {len(sizes)} clusters"
            ax.annotate(heading, (0, 1), (0, 4), "axes fraction", **beside)
        if statistics:
            ax.annotate(
                "cluster: size | average", (1, 1), (64, 4), "axes fraction", ha="right", **beside
            )
            ends = sizes.cumsum()
            line, free = 10 * (middles[-1] + 2) / _points(ax)[1], -np.inf
            centres = (middles[ends - sizes] + middles[ends - 1]) / 2
            for number, count, average, centre in zip(ids, sizes, averages, centres, strict=True):
                if centre >= free:  # A line that would overlap the last one is left out.
                    text, free = f"{number}: {count} | {average:.2f}", centre + line
                    ax.annotate(text, (1, centre), (64, 0), ha="right", va="center", **beside)
    return ax
