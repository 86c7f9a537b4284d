"""Coefficient paths, cross-validation curves and the bias-variance curves."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import FuncFormatter
lazy from scipy.optimize import isotonic_regression

from ...core.arithmetic import Floats, Ints
from ...core.checks import shown
from ...core.errors import InputError
from ...output.figures import GREY, PALETTE, canvas, panels
from .fit import Fit
from .folds import Curve

_COLOURS = PALETTE[:6]
_MOST_LABELS = 20
_MOST_BARS = 30
_MOST_PANELS = 36


class Titles(NamedTuple):
    """The user's own titles, where there are any."""

    main: str | None
    xlab: str | None
    ylab: str | None

    def draw(self, ax: Axes, xlab: str, ylab: str) -> None:
        """Title the Axes, with `xlab` and `ylab` as the defaults."""
        ax.set_xlabel(xlab if self.xlab is None else self.xlab)
        ax.set_ylabel(ylab if self.ylab is None else self.ylab)
        if self.main is not None:
            ax.set_title(self.main)


class Along(NamedTuple):
    """The horizontal position of each fit, its title, and whether the axis is logarithmic."""

    positions: Floats
    title: str
    logarithmic: bool = False

    def drawable(self, ax: Axes) -> Ints:
        """Set the axis's scale, and return the fits that have a place on it, from the left."""
        has_place = np.isfinite(self.positions)
        if self.logarithmic and np.count_nonzero(self.positions) > 1:
            ax.set_xscale("log")
            ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            ax.xaxis.set_minor_formatter("")
            has_place &= self.positions > 0
        if not has_place.any():
            raise InputError('Every λ is 0, which has no logarithm. Use xvar="norm" or "dev".')
        fits = np.flatnonzero(has_place)
        return fits[np.argsort(self.positions[fits], kind="stable")]


def _log_lambda(lambdas: Floats, sign: object) -> Along:
    if sign not in (1, -1):
        raise InputError(f"`sign_lambda` must be 1 or -1, not {shown(sign)}.")
    with np.errstate(divide="ignore"):
        logs = np.log(lambdas)
    return Along(logs, "Log(λ)") if sign == 1 else Along(-logs, "−Log(λ)")


def _count_axis(ax: Axes, along: Along, fits: Ints, counts: Ints) -> None:
    """An axis on top that counts the non-zero coefficients at evenly spaced places."""
    places = along.positions[fits]
    even = np.log(places) if ax.get_xscale() == "log" else places
    wanted = np.linspace(even[0], even[-1], 8)
    nearest = abs(even - wanted[:, None]).argmin(axis=1)
    near = abs(even[nearest] - wanted) <= (even[-1] - even[0]) / 28  # Others might collide.
    ticks = np.unique(nearest[near])
    top = ax.secondary_xaxis("top")
    top.set_xticks(places[ticks], [str(count) for count in counts[fits][ticks]])
    top.minorticks_off()


def _draw_paths(
    ax: Axes, along: Along, slopes: Floats, names: Sequence[str], label: bool, on_right: bool
) -> None:
    fits = along.drawable(ax)
    used = np.flatnonzero(slopes.any(axis=0))
    places, curves = along.positions[fits], slopes[fits][:, used].T
    colours = [_COLOURS[i % len(_COLOURS)] for i in range(len(used))]
    ax.plot(places[[0, -1]], [0, 0], color=GREY, linewidth=0.6, zorder=1)
    segments = np.stack([np.broadcast_to(places, curves.shape), curves], axis=2)
    ax.add_collection(LineCollection(list(segments), colors=colours), autolim=False)
    ax.update_datalim([(places[0], curves.min(initial=0)), (places[-1], curves.max(initial=0))])
    if len(fits) == 1:
        ax.scatter(segments[:, 0, 0], segments[:, 0, 1], c=colours, s=12)
    ax.autoscale_view()
    _count_axis(ax, along, fits, np.count_nonzero(slopes, axis=1))
    if label and len(used):
        ends = curves[:, -1 if on_right else 0]
        largest = np.argsort(-abs(ends))[:_MOST_LABELS]
        tags = [(ends[i], names[used[i]], colours[i]) for i in largest]
        _label_ends(ax, places[-1 if on_right else 0], sorted(tags), on_right)


def _label_ends(ax: Axes, place: float, tags: list[tuple[float, str, str]], on_right: bool) -> None:
    """Name each curve at its end, inside the Axes, moving the names apart where they crowd."""
    low, high = ax.get_ylim()
    inches = np.array(ax.bbox.size) / ax.figure.dpi
    gap = min(0.15 / inches[1], 0.95 / len(tags))
    # Subtracting the gaps turns "no closer than a gap" into isotonic regression.
    steps = gap * np.arange(len(tags))
    wanted = (np.array([end for end, _, _ in tags]) - low) / (high - low)
    heights = isotonic_regression(wanted - steps).x.clip(0.025, 0.975 - steps[-1]) + steps
    share = min(0.45, (0.068 * max(len(name) for _, name, _ in tags) + 0.25) / inches[0])
    scale = ax.xaxis.get_transform()
    left, right = scale.transform(np.array(ax.get_xlim()))
    extra = (right - left) * share / (1 - share)
    limits = [left, right + extra] if on_right else [left - extra, right]
    start, stop = ax.get_xlim()
    for minor in (False, True):  # The room made for the names is no part of the scale.
        ticks = ax.get_xticks(minor=minor)
        ax.set_xticks(ticks[(start <= ticks) & (ticks <= stop)], minor=minor)
    ax.set_xlim(*scale.inverted().transform(np.array(limits)))
    for (end, name, colour), height in zip(tags, heights, strict=True):
        ax.annotate(
            name,
            (place, end),
            (1 - share if on_right else share, height),
            textcoords="axes fraction",
            ha="left" if on_right else "right",
            va="center",
            fontsize=8,
            color=colour,
            arrowprops={"arrowstyle": "-", "color": colour, "linewidth": 0.4, "shrinkA": 0}
            | {"relpos": (0 if on_right else 1, 0.5)},
        )


def glmnet_paths(
    fit: Fit,
    explained: Floats,
    names: Sequence[str],
    classes: Sequence[str] | None,
    xvar: str,
    label: bool,
    sign: object,
    titles: Titles,
    ax: Any,
) -> Axes | list[Axes]:
    """``plot.glmnet``."""
    slopes = fit.path.values[:, :, 1:]
    along = {
        "lambda": _log_lambda(fit.lambdas, sign),
        "norm": Along(abs(slopes).sum(axis=(1, 2)), "L1 Norm"),
        "dev": Along(explained, "Fraction Deviance Explained"),
    }[xvar]
    count = slopes.shape[1]
    if count > _MOST_PANELS:
        raise InputError(f"There are {count} classes, and room for {_MOST_PANELS} panels.")
    columns = count if count <= 3 else math.ceil(math.sqrt(count))
    rows = math.ceil(count / columns)
    size = (6.4, 4.8) if count == 1 else (4.0 * columns, 3.6 * rows)
    used = [names[j - 1] for j in fit.path.columns[1:]]
    with panels(ax, rows, columns, count=count, size=size) as axes:
        for k, panel in enumerate(axes):
            _draw_paths(panel, along, slopes[:, k], used, label, xvar != "lambda" or sign == -1)
            response = f": Response {classes[k]}" if classes and count > 1 else ""
            titles.draw(panel, along.title, f"Coefficients{response}")
    return axes if count > 1 else axes[0]


def textbook_paths(
    along: Along,
    slopes: Floats,
    names: Sequence[str],
    what: str,
    label: bool,
    titles: Titles,
    ax: Any,
) -> Axes:
    """Coefficients, (fits, columns), against their penalty."""
    with canvas(ax) as axes:
        _draw_paths(axes, along, slopes, names, label, False)
        titles.draw(axes, along.title, what)
    return axes


def one_fit(slopes: Floats, names: Sequence[str], what: str, titles: Titles, ax: Any) -> Axes:
    """A bar for each coefficient, or for the largest of many."""
    drawn = np.sort(np.argsort(-abs(slopes), kind="stable")[:_MOST_BARS])
    with canvas(ax) as axes:
        axes.barh(np.arange(len(drawn)), slopes[drawn], height=0.6, color=PALETTE[3])
        axes.set_yticks(np.arange(len(drawn)), [names[j] for j in drawn])
        axes.invert_yaxis()
        axes.axvline(0, color=GREY, linewidth=0.6)
        some = f" (the largest {len(drawn)} of {len(slopes)})" if len(drawn) < len(slopes) else ""
        titles.draw(axes, what + some, "")
    return axes


def _draw_validation(ax: Axes, along: Along, curve: Curve, counts: Ints) -> None:
    fits = along.drawable(ax)
    places, mean, error = along.positions[fits], curve.mean[fits], curve.error[fits]
    ax.errorbar(places, mean, error, fmt="none", ecolor="#B5B5B5", elinewidth=0.8, capsize=2)
    ax.plot(places, mean, "o", color=PALETTE[1], markersize=3.5)
    for fit, name, style in (curve.best, "best", ":"), (curve.simplest, "within 1 SE", "--"):
        if fit in fits:
            ax.axvline(along.positions[fit], color="black", ls=style, linewidth=0.9, label=name)
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="best")
    _count_axis(ax, along, fits, counts)


def glmnet_validation(
    lambdas: Floats, curve: Curve, counts: Ints, sign: object, titles: Titles, ax: Any
) -> Axes:
    """``plot.cv.glmnet``."""
    return textbook_validation(_log_lambda(lambdas, sign), curve, counts, "", titles, ax)


def textbook_validation(
    along: Along, curve: Curve, counts: Ints, measure: str, titles: Titles, ax: Any
) -> Axes:
    """The cross-validated measure with its standard errors, and a line at each choice."""
    with canvas(ax) as axes:
        _draw_validation(axes, along, curve, counts)
        titles.draw(axes, along.title, measure)
    return axes


def risk_curves(lambdas: Floats, bias2: Floats, variance: Floats, titles: Titles, ax: Any) -> Axes:
    """Squared bias, variance and their sum. Least squares, at λ = 0, is a level line."""
    mse = bias2 + variance
    with canvas(ax) as axes:
        fits = Along(lambdas, "λ", True).drawable(axes)
        marker = "o" if len(fits) < 10 else None
        for values, name, colour in (
            (bias2, "Squared bias", 0),
            (variance, "Variance", 3),
            (mse, "MSE", 1),
        ):
            axes.plot(lambdas[fits], values[fits], marker=marker, color=PALETTE[colour], label=name)
        if not lambdas.all():
            axes.axhline(mse[lambdas.argmin()], color=GREY, ls="--", label="MSE of least squares")
        best = fits[mse[fits].argmin()]
        axes.plot(lambdas[best], mse[best], "x", color=PALETTE[1], markersize=9, mew=1.5)
        axes.legend(loc="best")
        titles.draw(axes, "λ", "Error of the coefficients")
    return axes
