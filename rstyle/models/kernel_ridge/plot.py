"""A kernel ridge fit, and its leave-one-out error against λ."""

from collections.abc import Callable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter

from ...core.arithmetic import Floats
from ...core.errors import InputError
from ...output.curves import draw_points, plot_fitted_curve
from ...output.figures import GREY, canvas
from ...output.styles import colours
lazy from .model import Krr


def draw_fit(
    fit: Krr,
    x: Floats,
    y: Floats,
    curve: Callable[[Floats], Floats],
    titles: dict[str, Any],
    col: Any,
    add: bool,
    ax: Axes | None,
) -> Axes:
    """The curve over one predictor, or else the response against the fitted values."""
    response, colour = fit.design.frame.response_name, tuple(colours(col)[0])
    if x.shape[1] == 1:
        name = fit.design.encoding.column_names[0]
        xlab, ylab, main = (
            titles.get("xlabel", name),
            titles.get("ylabel", response),
            titles.get("title"),
        )
        return plot_fitted_curve(
            x[:, 0], y, curve, xlab=xlab, ylab=ylab, main=main, add=add, colour=colour, ax=ax
        )
    if add:
        raise InputError(f"A curve needs one predictor, but the model has {x.shape[1]} columns.")
    with canvas(ax) as axes:
        draw_points(axes, fit.fitted_values.to_numpy(), y)
        axes.axline((y[0], y[0]), slope=1, color=colour)
        axes.set(**{"xlabel": "Fitted values", "ylabel": response} | titles)
    return axes


def draw_search(fit: Krr, titles: dict[str, Any], col: Any, add: bool, ax: Axes | None) -> Axes:
    """The leave-one-out error of each λ that was tried, with the chosen one marked."""
    if fit.cv is None:
        raise InputError("The fit was given one `lambda_`, so it has no errors to compare.")
    tried = fit.cv.sort_values("lambda")
    with canvas(ax, add=add) as axes:
        axes.loglog(tried["lambda"], tried["mse"], color=colours(col)[0])
        for axis in (axes.xaxis, axes.yaxis):
            axis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.axvline(fit.lambda_, color=GREY, ls=":")
        axes.set(**{"xlabel": "λ", "ylabel": "Leave-one-out mean squared error"} | titles)
    return axes
