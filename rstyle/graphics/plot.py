"""Drawing data on matplotlib Axes."""

from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullFormatter, NullLocator

from ..core.arithmetic import Floats
from ..core.coercion import as_floats, as_vector
from ..core.errors import InputError, LimitError
from ..core.vectors import Vector
from ..frames.counts import Table
from ..frames.factors import as_factor
from ..output.figures import canvas, panels
from ..output.styles import colours, line_style, marker_style, scatter_paint
lazy from .base import Marks, Variables

_MOST_PAIRS = 20
_MOST_LABELS = 40
_MOST_GROUPS = 64
_RASTER_FROM = 5000
_STEPS = {"s": "steps-post", "S": "steps-pre"}
_FILL = "#D3D3D3"
_TWO_TONE = range(21, 26)  # The symbols that `bg` fills.


class Frame(NamedTuple):
    """The titles, limits and scales round a plot."""

    main: str | None
    xlab: str | None
    ylab: str | None
    xlim: tuple[float, float] | None
    ylim: tuple[float, float] | None
    log: str
    sub: str | None
    asp: float | None

    def apply(self, ax: Axes, x_name: str, y_name: str) -> Axes:
        """Set them on `ax`; the variables' names are the default labels."""
        ax.set_title(self.main or "")
        below = x_name if self.xlab is None else self.xlab
        ax.set_xlabel(f"{below}\n{self.sub}" if self.sub else below)
        if self.asp is not None:
            ax.set_aspect(self.asp, adjustable="box" if self.xlim or self.ylim else "datalim")
        ax.set_ylabel(y_name if self.ylab is None else self.ylab)
        for letter in self.log:
            ax.set(**{f"{letter}scale": "log"})
            getattr(ax, f"{letter}axis").set(
                major_formatter="{x:g}", minor_formatter=NullFormatter()
            )
        ax.set(**{k: v for k, v in (("xlim", self.xlim), ("ylim", self.ylim)) if v is not None})
        return ax


def _coordinates(values: Vector) -> Any:
    if values.kind == "date":
        return values.to_array()
    return (as_factor(values) if values.is_text else values).floats()


def _per_point(name: str, values: Any, count: int, rows: Any, what: str = "points") -> Any:
    """One value for all the points, or one each. A formula has dropped its incomplete `rows`."""
    if len(values) == 1:
        return values
    if rows is not None and len(values) > rows.max(initial=-1) and len(values) != count:
        return values[rows]
    if len(values) != count:
        raise InputError(f"`{name}` has {len(values)} values, but there are {count} {what}.")
    return values


def _draw(ax: Axes, x: Any, y: Any, marks: Marks, rows: Any, size: float = 5.0) -> None:
    colour = _per_point("col", colours(1 if marks.col is None else marks.col), len(x), rows)
    if marks.type in "lbosS" and len(x):
        style = {"linestyle": line_style(marks.lty), "drawstyle": _STEPS.get(marks.type, "default")}
        ax.plot(x, y, color=colour[0], linewidth=1.3 * marks.lwd, **style)
    if marks.type == "h":
        ax.vlines(
            x, 0, y, colors=colour, linewidth=1.3 * marks.lwd, linestyles=line_style(marks.lty)
        )
    if marks.type == "n":
        ax.plot(x, y, linestyle="none")
    if marks.type in "pbo":
        _draw_points(ax, x, y, marks, colour, rows, size)


def _draw_points(
    ax: Axes, x: Any, y: Any, marks: Marks, colour: Floats, rows: Any, size: float
) -> None:
    symbols = as_vector(marks.pch, "pch")
    symbol = symbols.strings() if symbols.kind == "character" else symbols.floats()
    symbol = np.broadcast_to(_per_point("pch", symbol, len(x), rows), len(x))
    sizes = np.broadcast_to(
        size * _per_point("cex", as_floats(marks.cex, "cex"), len(x), rows), len(x)
    )
    inside = _per_point("bg", colours(0 if marks.bg is None else marks.bg), len(x), rows)
    shade, fill = (
        np.broadcast_to(np.round(255 * rgba) @ 256.0 ** np.arange(4), len(x))
        for rgba in (colour, inside)
    )
    colour, inside = (np.broadcast_to(rgba, (len(x), 4)) for rgba in (colour, inside))
    alike = pd.DataFrame({"symbol": symbol, "shade": shade, "fill": fill, "size": sizes})
    raster = len(x) > _RASTER_FROM
    # A line of equal markers draws many times faster than a scatter of separate ones.
    if alike.groupby(list(alike)).ngroups <= _MOST_GROUPS:
        for (pch, _, _, points), at in alike.groupby(list(alike)).indices.items():
            marker, filled = marker_style(pch)
            face = colour[at[0]] if filled else inside[at[0]] if pch in _TWO_TONE else "none"
            ax.plot(
                x[at],
                y[at],
                linestyle="none",
                marker=marker,
                color=colour[at[0]],
                markerfacecolor=face,
                markersize=points,
                rasterized=raster,
            )
        return
    for pch, at in alike.groupby("symbol").indices.items():
        marker, filled = marker_style(pch)
        paint = scatter_paint(marker, filled, colour[at])
        if pch in _TWO_TONE:
            paint["facecolors"] = inside[at]
        ax.scatter(
            x[at], y[at], sizes[at] ** 2, marker=marker, linewidths=0.8, rasterized=raster, **paint
        )


def _name_levels(ax: Axes, letter: str, levels: Any) -> None:
    step = -(-len(levels) // _MOST_LABELS) or 1
    labels = list(levels[::step])
    crowded = letter == "x" and len(labels) * max(map(len, labels), default=0) > 60
    style = {"rotation": 60, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    getattr(ax, f"set_{letter}ticks")(range(1, len(levels) + 1, step), labels, **style)


def scatter(variables: Variables, marks: Marks, frame: Frame, rows: Any, ax: Axes | None) -> Axes:
    """The second variable against the first, as box plots if only the first is a factor."""
    (x_name, x), (y_name, y) = variables
    with canvas(ax) as ax:
        if x.is_text and not y.is_text:
            _boxes(ax, as_factor(x), y.floats(), marks)
        else:
            _draw(ax, _coordinates(x), _coordinates(y), marks, rows)
        for letter, values in (("x", x), ("y", y)):
            if values.is_text:
                _name_levels(ax, letter, as_factor(values).levels)
        return frame.apply(ax, x_name, y_name)


def _box(sample: Floats) -> dict[str, Any]:
    """R's box runs between Tukey's hinges, where matplotlib's would take the quartiles."""
    ordered = np.sort(sample) if len(sample) else np.array([np.nan])
    half = (len(ordered) + 1) // 2
    low, middle, high = map(np.median, (ordered[:half], ordered, ordered[-half:]))
    far = (ordered < low - 1.5 * (high - low)) | (ordered > high + 1.5 * (high - low))
    whiskers = {"whislo": ordered[~far][0], "whishi": ordered[~far][-1]}
    return {"q1": low, "med": middle, "q3": high, "fliers": ordered[far], **whiskers}


def _boxes(ax: Axes, group: Vector, values: Floats, marks: Marks) -> None:
    if len(group.levels) > 1000:
        raise LimitError(f"`x` has {len(group.levels):,} levels; box plots show up to 1,000.")
    known = np.isfinite(values)
    samples = [values[known & (group.values == code)] for code in range(len(group.levels))]
    drawn = ax.bxp(
        [_box(sample) for sample in samples],
        patch_artist=True,
        widths=0.6,
        medianprops={"color": "black", "linewidth": 2},
    )
    fills = _per_point(
        "col", colours(_FILL if marks.col is None else marks.col), len(samples), None, "boxes"
    )
    for number, box in enumerate(drawn["boxes"]):
        box.set_facecolor(fills[number % len(fills)])


def bars(counts: Table, marks: Marks, frame: Frame, ax: Axes | None) -> Axes:
    """A one-way table as bars, or a two-way table as stacked bars."""
    if len(counts.shape) > 2 or not counts.values.size:
        raise InputError(f"A table of shape {counts.shape} cannot be plotted.")
    heights = counts.values.reshape(len(counts), -1)
    stacked = len(counts.shape) == 2
    default = np.arange(2, heights.shape[1] + 2) if stacked else _FILL
    fills = colours(default if marks.col is None else marks.col)
    with canvas(ax) as ax:
        drawn = [
            ax.bar(
                np.arange(1, len(counts) + 1),
                heights[:, j],
                bottom=heights[:, :j].sum(axis=1),
                color=fills[j % len(fills)] if stacked else fills,
                edgecolor="black",
                linewidth=0.6,
            )
            for j in range(heights.shape[1])
        ]
        if stacked:
            ax.legend(
                drawn,
                counts.dimnames[1],
                title=counts.names[1],
                loc="upper left",
                bbox_to_anchor=(1, 1),
            )
        _name_levels(ax, "x", counts.dimnames[0])
        return frame.apply(ax, counts.names[0], "Count")


def pairs(variables: Variables, marks: Marks, main: str | None, rows: Any, ax: Any) -> Any:
    """Every variable against every other. Returns the square array of Axes."""
    count = len(variables)
    if count > _MOST_PAIRS:
        raise LimitError(f"A pairs plot shows up to {_MOST_PAIRS} columns, not {count}.")
    values = [(as_factor(v) if v.is_text else v).floats() for _, v in variables]
    side = min(12.0, max(6.4, 1.2 * count))
    with panels(ax, count, count, size=(side, side)) as axes:
        figure = axes[0].figure
        for number, panel in enumerate(axes):
            i, j = divmod(number, count)
            _draw(panel, values[j], values[i], marks if i != j else type(marks)("n"), rows, 3.0)
            if i == j:
                name = variables[i][0]
                size = min(11.0, 100 * side / count / max(len(name), 1))
                panel.text(
                    0.5,
                    0.5,
                    name,
                    transform=panel.transAxes,
                    ha="center",
                    va="center",
                    fontsize=size,
                )
            panel.spines[:].set(visible=True, linewidth=0.5)
            panel.tick_params(labelsize=7, length=2)
            for axis, is_outer in ((panel.xaxis, i == count - 1), (panel.yaxis, j == 0)):
                axis.set_major_locator(MaxNLocator(3, prune="both") if is_outer else NullLocator())
        if ax is None:  # A fixed grid: solving a layout for so many panels takes seconds.
            figure.set_layout_engine("none")  # type: ignore[union-attr]
            margins = {"left": 0.07, "bottom": 0.06, "right": 0.98, "top": 0.93 if main else 0.98}
            axes[0].get_gridspec().update(**margins, wspace=0.08, hspace=0.08)  # type: ignore[union-attr]
        if main:
            figure.suptitle(main, fontweight="bold")
    return np.array(axes, dtype=object).reshape(count, count)


def add(variables: Variables, marks: Marks, rows: Any, ax: Axes | None) -> Axes:
    """More points or lines on a plot."""
    with canvas(ax, add=True) as ax:
        _draw(ax, _coordinates(variables[0][1]), _coordinates(variables[1][1]), marks, rows)
        return ax


def straight_lines(
    sloped: list[float] | None, h: Floats, v: Floats, marks: Marks, untf: bool, ax: Axes | None
) -> Axes:
    """Lines across a plot, which keeps its limits. Each takes the next colour and dashes."""
    palette = colours(1 if marks.col is None else marks.col)
    dashes = map(line_style, marks.lty if np.ndim(marks.lty) else [marks.lty])
    styles = (
        {"color": colour, "linestyle": dash, "linewidth": 1.3 * marks.lwd}
        for colour, dash in zip(cycle(palette), cycle(list(dashes)))
    )
    with canvas(ax, add=True) as ax:
        xlim, ylim = ax.get_xlim(), ax.get_ylim()
        if sloped is not None:
            log_x, log_y = ax.get_xscale() == "log", ax.get_yscale() == "log"
            x = (np.geomspace if log_x else np.linspace)(*xlim, 200)
            y = sloped[0] + sloped[1] * (np.log10(x) if log_x and not untf else x)
            ax.plot(x, 10 ** np.clip(y, -300, 300) if log_y and not untf else y, **next(styles))
        for draw, levels in ((ax.axhline, h), (ax.axvline, v)):
            for level in levels:
                draw(level, **next(styles))
        ax.set(xlim=xlim, ylim=ylim)
        return ax
