"""R's six diagnostic panels of a linear or generalised linear model."""

import math
from collections.abc import Sequence
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from scipy.special import ndtri

from ...core.arithmetic import Floats, Ints
from ...core.checks import check_count, check_flag, check_length, check_number
from ...core.errors import InputError, warn
from ...core.records import record
from ...formula.design import Design
from ...frames.labels import common_index, index_of, label_texts
from ...output.figures import GREY, panels
from ...output.styles import colours, marker_style
from . import plot_marks as marks
from .influence import Influence

_MOST_LEVEL_TICKS = 12


@record
class Style:
    """The user's choices. `labels` and `colours` have one for each row that has weight."""

    labels: pd.Index
    id_n: int
    qqline: bool
    cook_levels: Sequence[float]
    smoother_iterations: int | None
    colours: Floats
    marker: tuple[Any, bool]
    point_scale: float
    label_size: float


def diagnostics(
    influence: Influence,
    call: str,
    which: Any,
    *,
    ax: Any,
    caption: Any,
    main: str | None,
    sub_caption: str | None,
    id_n: int | None,
    labels_id: Any,
    qqline: bool,
    cook_levels: Any,
    add_smooth: bool,
    iter_smooth: int | None,
    col: Any,
    pch: Any,
    cex: float,
    cex_id: float,
) -> Axes | list[Axes]:
    """Check the arguments of `plot` and draw the panels."""
    numbers = sorted({check_count("which", n, at_least=1, at_most=6) for n in _listed(which)})
    if not numbers:
        raise InputError("`which` must name at least one of the panels 1 to 6.")
    captions = [] if caption is None else _listed(caption)
    labels = influence.design.rows.index
    common_index({"the fit": labels, "labels_id": index_of(labels_id), "col": index_of(col)})
    if labels_id is not None:
        check_length("labels_id", len(_listed(labels_id)), len(labels), "the fit")
        labels = pd.Index(_listed(labels_id))
    rgba = colours(_listed(col) if np.ndim(col) == 0 else col)
    if len(rgba) != 1:
        check_length("col", len(rgba), len(labels), "the fit")
    iterations = (0 if influence.is_glm else 3) if iter_smooth is None else iter_smooth
    style = Style(
        labels[influence.counted],
        check_count("id_n", 0 if id_n is None else id_n),
        check_flag("qqline", qqline),
        [check_number("cook_levels", level, above=0) for level in _listed(cook_levels)],
        check_count("iter_smooth", iterations) if check_flag("add_smooth", add_smooth) else None,
        np.broadcast_to(rgba, (len(labels), 4))[influence.counted],
        marker_style(pch),
        check_number("cex", cex, above=0),
        check_number("cex_id", cex_id, above=0) / 0.75 * marks.SMALL_TEXT,
    )
    if numbers != [1] and len(exact := np.flatnonzero(influence.hat == 1)):
        names = ", ".join(label_texts(style.labels[exact[:20]])) + ", ..." * (len(exact) > 20)
        warn(f"not plotting observations with leverage one:\n  {names}")
    columns = len(numbers) if len(numbers) < 4 else math.ceil(len(numbers) / 2)
    rows = math.ceil(len(numbers) / columns)
    size = (4.6 * columns, 3.7 * rows + 0.3) if len(numbers) > 1 else (6.4, 4.8)
    with panels(ax, rows, columns, count=len(numbers), size=size) as axes:
        for number, panel in zip(numbers, axes, strict=True):
            panel.margins(0.05, 0.08)
            panel.locator_params("x", nbins=6, steps=[1, 2, 5, 10])
            panel.ticklabel_format(scilimits=(-3, 5))
            _PANELS[number - 1](panel, influence, style)
            title = str(captions[number - 1]) if number <= len(captions) else panel.get_title()
            panel.set_title(title if main is None or ax is None else f"{main}\n{title}")
        if ax is None:
            figure: Any = axes[0].figure
            note = shorten(call, 75, placeholder=" ...") if sub_caption is None else sub_caption
            figure.set_layout_engine("constrained", hspace=0.06, wspace=0.04)
            figure.supxlabel(note, fontsize=9, color=GREY)
            if main is not None:
                figure.suptitle(main, fontweight="bold")
    return axes[0] if len(axes) == 1 else axes


def _listed(value: Any) -> list[Any]:
    return [value] if isinstance(value, str) or not np.iterable(value) else list(value)


def _scatter(ax: Axes, style: Style, x: Floats, y: Floats, *, smooth: bool = True) -> None:
    rows = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    shown = rows[marks.visible(x[rows], y[rows])]
    size = 20 if len(rows) < 500 else 9 if len(rows) <= marks.MANY else 1
    area = size * style.point_scale**2
    marks.draw_points(ax, x[shown], y[shown], area, style.colours[shown], style.marker)
    x, y = x[rows], y[rows]
    if smooth and style.smoother_iterations is not None:
        marks.draw_smoother(ax, x, y, style.smoother_iterations)


def _label_extremes(ax: Axes, style: Style, x: Floats, y: Floats, size: Floats) -> None:
    finite = np.flatnonzero(np.isfinite(x) & np.isfinite(y) & np.isfinite(size))
    rows = finite[marks.largest(np.abs(size[finite]), style.id_n)]
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
    marks.label_points(ax, x[rows], y[rows], label_texts(style.labels[rows]), style.label_size)


def _fitted_name(influence: Influence) -> str:
    return "Predicted values" if influence.is_glm else "Fitted values"


def _standardised_name(influence: Influence) -> str:
    return "Std. Pearson resid." if influence.is_glm else "Standardized residuals"


def _residuals_against_fitted(ax: Axes, influence: Influence, style: Style) -> None:
    x = influence.linear_predictor
    y = influence.pearson if influence.is_glm else influence.pearson / influence.root_weights
    ax.axhline(0, **marks.GUIDE)
    _scatter(ax, style, x, y)
    _label_extremes(ax, style, x, y, y)
    name = "Pearson Residuals" if influence.is_glm else "Residuals"
    ax.set(title="Residuals vs Fitted", xlabel=_fitted_name(influence), ylabel=name)


def _quantiles(ax: Axes, influence: Influence, style: Style) -> None:
    """Against the normal distribution; for a glm, absolute values against the half-normal."""
    y = influence.standardised(influence.residuals)
    y = np.abs(y) if influence.is_glm else y

    def quantile(shares: Floats) -> Floats:
        return ndtri((1 + shares) / 2 if influence.is_glm else shares)

    order = np.argsort(y)[: np.isfinite(y).sum()]
    margin = 3 / 8 if len(order) <= 10 else 1 / 2
    x = np.full(len(y), np.nan)
    x[order] = quantile((np.arange(len(order)) + 1 - margin) / (len(order) + 1 - 2 * margin))
    _scatter(ax, style, x, y, smooth=False)
    _label_extremes(ax, style, x, y, y)
    if style.qqline and len(order):
        quartiles = np.array([0.25, 0.75])
        lower, upper = zip(quantile(quartiles), np.quantile(y[order], quartiles), strict=True)
        ax.axline(lower, upper, **marks.GUIDE)
    name = "|Std. Deviance resid.|" if influence.is_glm else "Standardized residuals"
    ax.set(title="Q-Q Residuals", xlabel="Theoretical Quantiles", ylabel=name)


def _scale_against_fitted(ax: Axes, influence: Influence, style: Style) -> None:
    x, y = influence.linear_predictor, np.sqrt(np.abs(influence.standardised(influence.pearson)))
    ax.update_datalim([(x[0], 0)])
    _scatter(ax, style, x, y)
    _label_extremes(ax, style, x, y, y)
    name = f"√|{_standardised_name(influence)}|"
    ax.set(title="Scale-Location", xlabel=_fitted_name(influence), ylabel=name)


def _cooks_distances(ax: Axes, influence: Influence, style: Style) -> None:
    y = influence.cooks_distance()
    x = np.arange(1.0, len(y) + 1)
    # Of many bars that share a pixel, only the tallest shows.
    starts = np.arange(0, len(y), math.ceil(5 * len(y) / marks.MANY))
    ax.vlines(x[starts], 0, np.fmax.reduceat(y, starts), color="black", linewidth=0.9)
    ax.locator_params("x", integer=True)
    _label_extremes(ax, style, x, y, y)
    ax.set(title="Cook's distance", xlabel="Obs. number", ylabel="Cook's distance")


def _residuals_against_leverage(ax: Axes, influence: Influence, style: Style) -> None:
    x, y = influence.hat, influence.standardised(influence.pearson)
    ax.axhline(0, **marks.GUIDE)
    ax.set_ylabel(_standardised_name(influence))
    if np.ptp(x) < 1e-10 * x.mean() and influence.design.encoding.levels:
        x = _mark_factor_levels(ax, influence.design)[influence.counted].astype(float)
        _scatter(ax, style, x, y)
        _label_extremes(ax, style, x, y, y)
        return
    ax.axvline(0, **marks.GUIDE)
    ax.update_datalim([(0, 0)])
    _scatter(ax, style, x, y)
    _label_extremes(ax, style, x, y, influence.cooks_distance())
    (_, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    leverage = np.linspace(right / 1000, min(right, 1), 300)
    for level in style.cook_levels:
        bound = np.sqrt(level * influence.rank * (1 - leverage) / leverage)
        for contour in (bound, -bound):
            (line,) = ax.plot(leverage, contour, **marks.CONTOUR)
            if right < 1 and bottom < contour[-1] < top:
                marks.label_contour(ax, right, contour[-1], f"{level:g}")
    if style.cook_levels:
        text = {"labelcolor": GREY, "fontsize": marks.SMALL_TEXT, "borderaxespad": 0}
        ax.legend([line], ["Cook's distance"], loc="lower left", frameon=False, **text)
    ax.set(title="Residuals vs Leverage", xlabel="Leverage")


def _mark_factor_levels(ax: Axes, design: Design) -> Ints:
    """Lay out the combinations of levels, the first factor slowest, and give each row's place."""
    (first, levels), *others = sorted(design.encoding.levels.items())
    places, width = design.arrays[first].astype(np.int64), 1
    for variable, inner in others:
        places, width = places * len(inner) + design.arrays[variable], width * len(inner)
    every = math.ceil(len(levels) / _MOST_LEVEL_TICKS)
    ticks = np.arange(0, len(levels), every) * width + (width - 1) / 2
    crowded = sum(map(len, levels[::every])) > 40
    ax.set_xticks(ticks, levels[::every], rotation=90 * crowded)
    for boundary in range(1, len(levels) if every == 1 else 0):
        ax.axvline(boundary * width - 0.5, **marks.CONTOUR)
    ax.set(
        xlim=(-0.5, len(levels) * width - 0.5),
        title="Constant Leverage:\nResiduals vs Factor Levels",
        xlabel=f"Factor Level Combinations, by {design.encoding.terms.variable_names[first]}",
    )
    return places


def _cooks_against_leverage(ax: Axes, influence: Influence, style: Style) -> None:
    """On the scale h / (1 - h), a standardised residual is a line through the origin."""
    hat, y = np.where(influence.hat < 1, influence.hat, np.nan), influence.cooks_distance()
    x = hat / (1 - hat)
    ax.update_datalim([(0, 0)])
    _scatter(ax, style, x, y)
    _label_extremes(ax, style, x, y, y)
    right, top = ax.get_xlim()[1], ax.get_ylim()[1]
    locator = MaxNLocator(5, steps=[1, 2, 5, 10])
    ticks = [h for h in locator.tick_values(0, right / (1 + right)) if h <= right / (1 + right)]
    ax.set_xticks([h / (1 - h) for h in ticks], [f"{h:g}" for h in ticks])
    widest = np.nanmax(np.abs(influence.standardised(influence.pearson)), initial=1)
    for residual in locator.tick_values(0, widest)[1:]:
        slope = residual**2 / max(influence.rank, 1)
        end = min(right, top / slope)
        ax.plot([0, end], [0, slope * end], **marks.CONTOUR)
        marks.label_contour(ax, end, slope * end, f"{residual:g}")
    ax.set(title="Cook's dist vs Leverage h/(1 − h)", xlabel="Leverage h", ylabel="Cook's distance")


_PANELS = (
    _residuals_against_fitted,
    _quantiles,
    _scale_against_fitted,
    _cooks_distances,
    _residuals_against_leverage,
    _cooks_against_leverage,
)
