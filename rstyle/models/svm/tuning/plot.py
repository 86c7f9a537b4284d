"""The errors of a grid search, as a curve or a surface."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ....core.arithmetic import Floats
from ....core.checks import check_choice, check_count, check_flag, check_number
from ....core.errors import InputError
from ....core.records import record
from ....output.figures import PALETTE, canvas
from ....output.strings import single_quoted
from .control import check_function
from .result import Tune, readable

Transform = Callable[[Any], Any] | None

_LETTERS_ACROSS = 60  # About as many as fit side by side under a plot.


@record
class View:
    """The arguments of `plot` that say how to draw."""

    type: str
    theta: float
    phi: float
    main: str | None
    xlab: str | None
    ylab: str | None
    swapxy: bool
    color_palette: Any
    nlevels: int


@record
class Axis:
    """Where each point of the grid lies. Values that are not numbers have `ticks`."""

    places: Floats
    label: str
    ticks: list[str] | None = None


def plot_errors(tuned: Tune, view: View, transforms: Sequence[Transform], ax: Axes | None) -> Axes:
    """Draw the errors over the parameters that vary, and mark the best point."""
    kind = check_choice("type", view.type, ("contour", "perspective"))
    table = readable(tuned.tidy())
    names = [name for name in table.columns[:-2] if table[name].nunique() > 1]
    if not 1 <= len(names) <= 2:
        raise InputError(
            f"plot() shows the error over one or two parameters, but {len(names)} were tuned."
        )
    names = names[::-1] if check_flag("swapxy", view.swapxy) else names
    sides = [
        _axis(table[n], t, letter) for n, t, letter in zip(names, transforms, "xy", strict=False)
    ]
    # With one parameter, the error is on the vertical axis.
    letter = "y" if len(names) == 1 and transforms[2] is None else "z"
    errors = _axis(table["error"], transforms["xyz".index(letter)], letter)
    best = int(np.nanargmin(table["error"]))
    with canvas(ax) as axes:
        if len(sides) == 1:
            order = np.argsort(sides[0].places)
            axes.plot(sides[0].places[order], errors.places[order], "o-", mfc="white")
            sides.append(errors)
            _mark(axes, sides, best)
        elif kind == "contour":
            _contours(axes, sides, errors, view)
            _mark(axes, sides, best)
        else:
            axes = _perspective(axes, sides, errors, view)
        for side, axis, label in zip(
            sides, (axes.xaxis, axes.yaxis), (view.xlab, view.ylab), strict=True
        ):
            axis.set_label_text(side.label if label is None else label)
            if side.ticks is not None:
                _name_ticks(axis, side.ticks)
        title = f"Performance of {single_quoted(tuned.method)}"
        axes.set_title(title if view.main is None else view.main)
    return axes


def _axis(column: pd.Series, transform: Transform, letter: str) -> Axis:
    label = str(column.name)
    if column.dtype.kind not in "iuf":
        codes, values = pd.factorize(column)
        return Axis(codes.astype(float), label, [str(value) for value in values])
    check_function(f"transform_{letter}", transform)
    if transform is None:
        return Axis(column.to_numpy(dtype=float), label)
    places = np.array([transform(value) for value in column.to_numpy(dtype=float)], dtype=float)
    if label != "error" and not np.isfinite(places).all():
        raise InputError(f"`transform_{letter}` is not finite at every value of `{label}`.")
    name = getattr(transform, "__name__", "")
    return Axis(places, f"{name}({label})" if name.isidentifier() else label)


def _name_ticks(axis: Any, names: list[str]) -> None:
    """Label the ticks so that long names clear each other and the axis's own label."""
    longest = max(map(len, names))
    style: dict[str, Any] = {}
    if axis.axes.name == "3d":
        style = {"ha": "right" if axis is _left_axis(axis.axes) else "left"}
        axis.set_tick_params(pad=-3)
        axis.labelpad = 4 + 4 * longest
    elif axis.axis_name == "x" and longest * len(names) > _LETTERS_ACROSS:
        style = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"}
    axis.set_ticks(range(len(names)), names, **style)


def _left_axis(axes: Any) -> Any:
    """Of a perspective plot's two horizontal axes, the one that is labelled on the left."""
    return axes.xaxis if axes.azim % 180 >= 90 else axes.yaxis


def _mark(axes: Axes, sides: list[Axis], best: int) -> None:
    x, y = (side.places[best] for side in sides)
    axes.plot(x, y, "*", color=PALETTE[1], mec="white", ms=14, clip_on=False, zorder=3)


def _surface(sides: list[Axis], errors: Axis) -> tuple[Floats, Floats, Any]:
    """The errors as a matrix, with gaps where a random search did not look."""
    (x, columns), (y, rows) = (np.unique(side.places, return_inverse=True) for side in sides)
    heights = np.full((len(y), len(x)), np.nan)
    heights[rows, columns] = errors.places
    return *np.meshgrid(x, y), np.ma.masked_invalid(heights)


def _colours(view: View) -> Any:
    palette = view.color_palette
    return (
        check_choice("color_palette", palette, [*colormaps])
        if isinstance(palette, str)
        else palette
    )


def _contours(axes: Axes, sides: list[Axis], errors: Axis, view: View) -> None:
    x, y, heights = _surface(sides, errors)
    levels = check_count("nlevels", view.nlevels, at_least=1, at_most=1000)
    if heights.mask.any() or any(side.ticks for side in sides) or not np.ptp(heights):
        # There is nothing between these points to interpolate.
        image: Any = axes.pcolormesh(x, y, heights, cmap=_colours(view), shading="nearest")
    else:
        image = axes.contourf(x, y, heights, levels, cmap=_colours(view))
    axes.figure.colorbar(image, ax=axes, label=errors.label, ticks=MaxNLocator(6, steps=[1, 2, 5]))


def _perspective(axes: Any, sides: list[Axis], errors: Axis, view: View) -> Any:
    if axes.name != "3d":  # A projection cannot be changed, so take the flat Axes' place.
        figure, place = axes.figure, axes.get_subplotspec()
        axes.remove()
        axes = figure.add_subplot(place, projection="3d")
    x, y, heights = _surface(sides, errors)
    axes.plot_surface(x, y, heights.filled(np.nan), cmap=_colours(view), edgecolor="0.3", lw=0.4)
    axes.view_init(check_number("phi", view.phi), check_number("theta", view.theta) - 90)
    for axis in (axes.xaxis, axes.yaxis, axes.zaxis):  # Foreshortening leaves room for few ticks.
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5]))
        axis.labelpad = 8
    axes.set_zlabel(errors.label, labelpad=10)
    axes.set_box_aspect(None, zoom=0.88)
    return axes
