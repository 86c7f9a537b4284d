"""The theme that every plot is drawn in, and how a figure reaches the screen.

This module imports matplotlib, so only the ``plot.py`` modules import it.
"""

import atexit
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends import BackendFilter, backend_registry

from ..core.checks import shown
from ..core.errors import InputError, InputTypeError

# R's default palette: `col=2` is the second of these.
PALETTE = ("#000000", "#DF536B", "#61D04F", "#2297E6", "#28E2E5", "#CD0BBC", "#F5C710", "#9E9E9E")
GREY = "#8C8C8C"
_THEME: dict[Any, Any] = {
    "axes.prop_cycle": mpl.rcsetup.cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "axes.titleweight": "bold",
    "figure.constrained_layout.use": True,
    "font.size": 10,
    "legend.fontsize": 9,
    "legend.framealpha": 0.85,
    "lines.linewidth": 1.3,
    "lines.markeredgewidth": 0.8,
    "lines.markersize": 5,
    "text.parse_math": False,  # A "$" in a user's label is a dollar sign.
    "text.usetex": False,
    "agg.path.chunksize": 10_000,
}


@contextmanager
def panels(
    ax: Axes | Sequence[Axes] | None,
    rows: int = 1,
    columns: int = 1,
    *,
    count: int | None = None,
    size: tuple[float, float] = (6.4, 4.8),
) -> Iterator[list[Axes]]:
    """Axes to draw on in rstyle's theme: the user's, or the first `count` of a new figure."""
    count = rows * columns if count is None else count
    with mpl.rc_context(_THEME):
        if ax is None:
            figure = plt.figure(figsize=size)
            axes = [figure.add_subplot(rows, columns, i + 1) for i in range(count)]
        else:
            axes = list(np.ravel(np.array(ax, dtype=object)))
            if not all(isinstance(item, Axes) for item in axes):
                raise InputTypeError(f"`ax` must be a matplotlib Axes, not {shown(ax)}.")
            if len(axes) != count:
                raise InputError(f"`ax` must hold {count} Axes for this plot, not {len(axes)}.")
            if axes[-1].figure.canvas.manager is not None:
                plt.sca(axes[-1])  # `abline` and `lines` add to the last plot.
            for item in axes:  # These texts were made before the theme was set.
                for text in (item.title, item.xaxis.label, item.yaxis.label):
                    text.set_parse_math(False)
        try:
            yield axes
        except BaseException:
            if ax is None:
                plt.close(figure)
            raise
    if ax is None:
        _show()


@contextmanager
def canvas(
    ax: Axes | None, *, add: bool = False, size: tuple[float, float] = (6.4, 4.8)
) -> Iterator[Axes]:
    """One Axes to draw on: the user's, the current one if `add`, or that of a new figure."""
    if ax is None and add:
        if not plt.get_fignums():
            raise InputError("There is no plot to add to. Call `plot` first, or give `ax=`.")
        ax = plt.gca()
    with panels(ax, size=size) as (axes,):
        yield axes
    if add and _is_prompt():
        axes.figure.canvas.draw_idle()


def _is_prompt() -> bool:
    return hasattr(sys, "ps1") or bool(sys.flags.interactive)


def _show() -> None:
    """Open a window at a prompt, or when a script ends, so that `lines` can still add to it.

    Notebooks show a cell's figures themselves.
    """
    windowed = backend_registry.list_builtin(BackendFilter.INTERACTIVE)
    if mpl.get_backend().lower() not in windowed or "ipykernel" in sys.modules:
        return
    if _is_prompt():
        plt.show(block=False)
    else:
        _show_at_exit()


@cache
def _show_at_exit() -> None:
    atexit.register(plt.show)
