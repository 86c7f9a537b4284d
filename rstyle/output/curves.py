"""The data of a one-predictor model with its fitted curve.

This module imports matplotlib, so only the ``plot.py`` modules import it.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..core.arithmetic import Floats, Ints
from .figures import GREY, PALETTE, canvas

_GRID = 400
_CROWDED = 5_000


def plot_fitted_curve(
    x: Floats,
    y: Floats,
    curve: Callable[[Floats], Floats],
    *,
    xlab: str,
    ylab: str,
    main: str | None = None,
    support: Ints | None = None,
    tube: float | None = None,
    add: bool = False,
    colour: Any = PALETTE[1],
    ax: Axes | None = None,
) -> Axes:
    """Draw the points and `curve` over their range; with `add`, only the curve.

    The points at the positions `support` are crosses, and `tube` is the half-width of a band.
    """
    grid = np.linspace(x.min(), x.max(), _GRID)
    values = curve(grid)
    with canvas(ax, add=add) as axes:
        if not add:
            draw_points(axes, x, y, support)
            axes.set(xlabel=xlab, ylabel=ylab, title=main or "")
        if tube:
            low, high = values - tube, values + tube
            axes.fill_between(grid, low, high, color=colour, alpha=0.15, lw=0, label="ε-tube")
        axes.plot(grid, values, color=colour, lw=2)
        if support is not None and not add:
            bottom, top = axes.get_ylim()
            axes.set_ylim(bottom, top + 0.12 * (top - bottom))  # Room for the legend.
            axes.legend(loc="upper center", ncols=2, frameon=False, borderaxespad=0, handlelength=1)
    return axes


def draw_points(axes: Axes, x: Floats, y: Floats, support: Ints | None = None) -> None:
    """Circles, or crosses at the positions `support`."""
    plain = np.ones(len(x), dtype=bool)
    crowded = len(x) > _CROWDED
    size = 2 if crowded else 5
    if support is not None:
        plain[support] = False
        axes.plot(
            x[support], y[support], "x", color="black", ms=size, label="support vector",
            rasterized=crowded,
        )  # fmt: skip
    axes.plot(x[plain], y[plain], "o", color=GREY, mfc="none", ms=size, rasterized=crowded)
