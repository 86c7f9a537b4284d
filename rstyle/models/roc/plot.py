"""ROC curves as pROC draws them: specificity falling from left to right, on square axes."""

import inspect
import re
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes

from ...core.arithmetic import Floats
from ...core.checks import check_flag, check_number, shown
from ...core.coercion import as_floats
from ...core.errors import InputError, LimitError
from ...core.public import unknown_argument
from ...output.figures import canvas
from ...output.limits import check_limits
from ...output.styles import colours, line_style, marker_style
from .coordinates import within
from .lookup import coords
lazy from .model import Roc

_RESOLUTION = 4000  # Steps finer than this share of an axis cannot be seen.
_MOST_LABELS = 500


def draw_roc(roc: Roc, **style: Any) -> Axes:
    """Draw with the user's `style`, refusing a keyword that `_draw` does not have."""
    known = frozenset(inspect.signature(_draw).parameters) - {"roc"}
    for name in style.keys() - known:
        raise unknown_argument("plot", name, known)
    return _draw(roc, **style)


def _draw(
    roc: Roc,
    *,
    ax: Axes | None = None,
    add: bool = False,
    col: Any = "black",
    lty: Any = 1,
    lwd: float = 2,
    label: str | None = None,
    main: str | None = None,
    xlab: str | None = None,
    ylab: str | None = None,
    xlim: Any = None,
    ylim: Any = None,
    asp: float | None = 1,
    legacy_axes: bool = False,
    grid: Any = False,
    identity: bool | None = None,
    identity_col: Any = "darkgrey",
    identity_lty: Any = 1,
    auc_polygon: bool = False,
    auc_polygon_col: Any = "gainsboro",
    max_auc_polygon: bool = False,
    max_auc_polygon_col: Any = "#EEEEEE",
    print_auc: bool = False,
    print_auc_x: float | None = None,
    print_auc_y: float | None = None,
    print_auc_col: Any = None,
    print_auc_cex: float = 1,
    print_auc_pattern: str | None = None,
    print_thres: Any = False,
    print_thres_col: Any = "black",
    print_thres_cex: float = 1,
    print_thres_pch: Any = 20,
    print_thres_pattern: str | None = None,
    print_thres_best_method: str = "youden",
    print_thres_best_weights: Any = (1, 0.5),
) -> Axes:
    whole, add = roc.whole, check_flag("add", add)
    with canvas(ax, add=add, size=(5.2, 5.0)) as axes:
        if not add:
            _frame(axes, roc, check_flag("legacy_axes", legacy_axes), xlim, ylim)
            titles = {"title": main, "xlabel": xlab, "ylabel": ylab}
            axes.set(**{name: title for name, title in titles.items() if title is not None})
            axes.set_aspect("auto" if asp is None else check_number("asp", asp, above=0))
        if grid is not False:
            _grid(axes, whole, grid)
        if check_flag("max_auc_polygon", max_auc_polygon):
            _shade(axes, roc, _colour(max_auc_polygon_col), largest=True)
        if check_flag("auc_polygon", auc_polygon):
            _shade(axes, roc, _colour(auc_polygon_col), largest=False)
        if not add if identity is None else check_flag("identity", identity):
            dashes = line_style(identity_lty)
            axes.axline((whole, 0), (0, whole), color=_colour(identity_col), ls=dashes, lw=0.8)
        width = 0.8 * check_number("lwd", lwd, at_least=0)
        x, y = _visible(*roc.curve.rates(whole), whole)
        axes.plot(x, y, color=_colour(col), ls=line_style(lty), lw=width, label=label)
        if label is not None:
            axes.legend(loc="lower right")
        if print_thres is not False and print_thres is not None and not _is_no(print_thres):
            best = {
                "best_method": print_thres_best_method,
                "best_weights": print_thres_best_weights,
            }
            rows = coords(roc, "best" if print_thres is True else print_thres, **best).to_numpy()
            font = _font(print_thres_col, "print_thres_cex", print_thres_cex)
            _mark(axes, roc, rows, font, print_thres_pch, print_thres_pattern)
        if check_flag("print_auc", print_auc):
            colour = col if print_auc_col is None else print_auc_col
            font = _font(colour, "print_auc_cex", print_auc_cex)
            _write_area(axes, roc, print_auc_x, print_auc_y, font, print_auc_pattern)
    return axes


def _is_no(value: object) -> bool:
    return isinstance(value, str) and value == "no"


def _colour(col: Any) -> Any:
    return tuple(colours(col)[0])


def _font(col: Any, name: str, cex: object) -> dict[str, Any]:
    return {"color": _colour(col), "size": rcParams["font.size"] * check_number(name, cex, above=0)}


def _frame(axes: Axes, roc: Roc, legacy: bool, xlim: Any, ylim: Any) -> None:
    whole, unit = roc.whole, " (%)" * roc.percent
    axes.set_xlim(_padded("xlim", (whole, 0) if xlim is None else xlim))
    axes.set_ylim(_padded("ylim", (0, whole) if ylim is None else ylim))
    axes.set_xlabel(f"{f'{whole:g} - ' * legacy}Specificity{unit}")
    axes.set_ylabel(f"Sensitivity{unit}")
    if legacy:  # Only the labels change, so that any curve can still be added.
        axes.xaxis.set_major_formatter(
            lambda x, _: str(round(whole - x, 6) + 0.0).removesuffix(".0" * roc.percent)
        )


def _padded(name: str, limits: Any) -> tuple[float, float]:
    first, last = check_limits(name, limits)
    margin = 0.04 * (last - first)
    return first - margin, last + margin


def _grid(axes: Axes, whole: float, grid: Any) -> None:
    gaps = [whole / 10] if grid is True else as_floats(grid, "grid").tolist()
    for draw, gap in zip((axes.axvline, axes.axhline), gaps * 2, strict=False):
        gap = check_number("grid", gap, at_least=whole / 1000)
        for at in np.arange(0, whole * (1 + 1e-9), gap):
            draw(at, color="#DDDDDD", ls=line_style("dotted"), lw=0.8, zorder=0)


def _visible(x: Floats, y: Floats, whole: float) -> tuple[Floats, Floats]:
    """The first and last point in each tiny stretch of the curve, however many it has."""
    stretch = ((x - y + whole) * (_RESOLUTION / whole)).astype(np.int32)
    keep = np.ones(len(x), dtype=bool)
    keep[1:-1] = stretch[2:] != stretch[:-2]
    return x[keep], y[keep]


def _shade(axes: Axes, roc: Roc, colour: Any, *, largest: bool) -> None:
    region, points = roc.region, roc.points()
    if region is not None:
        points = within(points, region, with_ends=True)
    x, y = _visible(points.specificity, points.sensitivity, roc.whole)
    upright = region is None or region.focus == "specificity"
    along, reach = (x, y) if upright else (y, x)
    fill = axes.fill_between if upright else axes.fill_betweenx
    fill(along, roc.whole if largest else reach, facecolor=colour, edgecolor="black", lw=0.6)


def _filled(name: str, pattern: str, values: Any) -> str:
    try:
        return pattern % tuple(values)[: pattern.replace("%%", "").count("%")]
    except TypeError, ValueError, AttributeError:
        raise InputError(
            f"`{name}` must be a pattern such as '%.3f' for up to {len(values)} numbers, "
            f"not {shown(pattern)}."
        ) from None


def _mark(
    axes: Axes, roc: Roc, rows: Floats, font: dict[str, Any], pch: Any, pattern: str | None
) -> None:
    if len(rows) > _MOST_LABELS:
        raise LimitError(f"`print_thres` gives {len(rows):,} labels; the limit is {_MOST_LABELS}.")
    pattern = pattern or ("%.1f (%.1f%%, %.1f%%)" if roc.percent else "%.3f (%.3f, %.3f)")
    marker, filled = marker_style(pch)
    colour = font["color"]
    face = colour if filled else "none"
    axes.plot(rows[:, 1], rows[:, 2], ls="none", marker=marker, color=colour, mfc=face, ms=7)
    for row in rows:
        text = _filled("print_thres_pattern", pattern, row)
        # Below and to the right of the point, except where that would leave the axes.
        across, side = (-4, "right") if row[1] < 0.4 * roc.whole else (4, "left")
        up, edge = (3, "bottom") if row[2] < 0.05 * roc.whole else (-3, "top")
        text = re.sub(r"\binf\b", "Inf", text)
        axes.annotate(
            text, row[1:], (across, up), textcoords="offset points", ha=side, va=edge, **font
        )


def _write_area(
    axes: Axes,
    roc: Roc,
    x: float | None,
    y: float | None,
    font: dict[str, Any],
    pattern: str | None,
) -> None:
    number, values = "%.1f%%" if roc.percent else "%.3f", [roc.area]
    default = f"{'' if roc.region is None else 'Partial '}AUC: {number}"
    if roc.ci is not None:
        default, values = f"{default} ({number}–{number})", [roc.area, roc.ci.lower, roc.ci.upper]
    left = roc.whole / 2 if x is None else check_number("print_auc_x", x)
    # Each curve's area goes under those that are there already.
    taken = sum(text.get_gid() == "auc" for text in axes.texts)
    step = 0.007 * font["size"] * taken
    top = roc.whole * (0.5 - step) if y is None else check_number("print_auc_y", y)
    text = _filled("print_auc_pattern", pattern or default, values)
    axes.text(left, top, text, ha="left", va="top", gid="auc" if y is None else None, **font)
