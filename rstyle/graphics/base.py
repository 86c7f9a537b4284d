"""``plot``, ``points``, ``lines`` and ``abline`` for data: reading their arguments."""

from typing import Any

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes

from ..core.callsite import typed_arguments
from ..core.checks import check_choice, check_flag, check_length, check_number
from ..core.coercion import as_floats, as_vector
from ..core.errors import InputError, warn
from ..core.public import public
from ..core.records import record
from ..core.vectors import Vector
from ..formula.call import argument_expr
from ..formula.deparse import deparse
from ..formula.frame import build_frame
from ..formula.operators import vector
from ..formula.recipe import make_recipe
from ..frames.columns import as_columns, is_frame
from ..frames.counts import Table
from ..frames.labels import common_index, index_of
from ..frames.tabulation import table
from ..output.limits import check_limits
lazy from . import plot as draw

Variables = list[tuple[str, Vector]]


@record
class Marks:
    """How to draw: R's graphical parameters. `col`, `pch`, `cex` and `bg` may vary by point."""

    type: str = "p"
    col: Any = None
    pch: Any = 1
    lty: Any = 1
    lwd: float = 1
    cex: Any = 1
    bg: Any = None

    def __post_init__(self) -> None:
        check_choice("type", self.type, list("plbohsSn"))
        check_number("lwd", self.lwd, at_least=0)


def _variables(
    x: Any, y: Any, data: Any, marks: Marks, subset: Any = None
) -> tuple[Variables, Any]:
    """The named variables to plot, horizontal first, and the rows of the data that they cover."""
    given = {"x": x, "y": y, "data": data, **vars(marks)}
    indexes = {name: index for name, v in given.items() if (index := index_of(v)) is not None}
    rows = len(next(iter(indexes.values()), ()))
    common_index({name: index for name, index in indexes.items() if len(index) == rows})
    if isinstance(x, str):
        frame = build_frame(make_recipe(x, y if data is None else data, subset=subset))
        order = [*frame.terms.used, *[0] * frame.terms.has_response]
        found = [(frame.terms.variable_names[i], vector(frame.variables[i])) for i in order]
        return found, frame.rows.positions
    if subset is not None:
        raise InputError("`subset` goes with a formula. Otherwise plot the chosen rows.")
    if y is None and isinstance(x, np.ndarray) and x.ndim == 2 and x.shape[1] > 1:
        x = {f"[,{j + 1}]": x[:, j] for j in range(2)}
    if y is None and is_frame(x):
        table = as_columns(x, "x")
        return [(name, table.vector(name)) for name in table.names], None
    typed = [
        a for a in typed_arguments() if a.name in ("x", "y") and (a.name == "x" or y is not None)
    ]
    found = [(_label(a), as_vector(a.value, str(a.name))) for a in typed]
    if y is not None:
        check_length("y", len(found[1][1]), len(found[0][1]), "`x`")
    return found, None


def _label(argument: Any) -> str:
    value = argument.value
    if isinstance(value, pd.Series) and isinstance(value.name, str):
        return value.name
    text = deparse(argument_expr(argument))
    return text if argument.node is not None and len(text) <= 60 else str(argument.name)


def _with_index(variables: Variables) -> Variables:
    if not variables:
        raise InputError("There is nothing to plot: `x` has no columns.")
    if len(variables) > 1:
        return variables
    return [("Index", Vector("double", np.arange(1.0, len(variables[0][1]) + 1))), *variables]


@public
def plot(
    x: Any,
    y: Any = None,
    type: str = "p",
    *,
    data: Any = None,
    subset: Any = None,
    xlab: str | None = None,
    ylab: str | None = None,
    main: str | None = None,
    sub: str | None = None,
    col: Any = None,
    bg: Any = None,
    pch: Any = 1,
    lty: Any = 1,
    lwd: float = 1,
    cex: Any = 1,
    xlim: Any = None,
    ylim: Any = None,
    log: str = "",
    asp: float | None = None,
    ax: Any = None,
) -> Any:
    """A scatter plot; box plots against a factor; bars of a factor; pairs of a wider frame."""
    marks = Marks(type, col, pch, lty, lwd, cex, bg)
    check_choice("log", log or "none", ("none", "x", "y", "xy", "yx"))
    asp = None if asp is None else check_number("asp", asp, above=0)
    frame = draw.Frame(
        main, xlab, ylab, _limits("xlim", xlim), _limits("ylim", ylim), log, sub, asp
    )
    if isinstance(x, Table):
        return draw.bars(x, marks, frame, ax)
    variables, rows = _variables(x, y, data, marks, subset)
    if len(variables) == 1 and variables[0][1].is_text:
        return draw.bars(table(variables[0][1], dnn=variables[0][0]), marks, frame, ax)
    if len(variables) > 2:
        return draw.pairs(variables, marks, main, rows, ax)
    return draw.scatter(_with_index(variables), marks, frame, rows, ax)


def _limits(name: str, limits: Any) -> tuple[float, float] | None:
    return None if limits is None else check_limits(name, limits)


def _add(x: Any, y: Any, data: Any, marks: Marks, ax: Axes | None) -> Axes:
    variables, rows = _variables(x, y, data, marks)
    return draw.add(_with_index(variables)[:2], marks, rows, ax)


@public
def points(
    x: Any,
    y: Any = None,
    type: str = "p",
    *,
    data: Any = None,
    col: Any = None,
    bg: Any = None,
    pch: Any = 1,
    lty: Any = 1,
    lwd: float = 1,
    cex: Any = 1,
    ax: Axes | None = None,
) -> Axes:
    """Add points to the current plot, or to `ax`.

    >>> ax = plot([1, 2, 3], [2, 4, 8])
    >>> points([2], [5], col="red", pch=19) is ax
    True
    """
    return _add(x, y, data, Marks(type, col, pch, lty, lwd, cex, bg), ax)


@public
def lines(
    x: Any,
    y: Any = None,
    type: str = "l",
    *,
    data: Any = None,
    col: Any = None,
    pch: Any = 1,
    lty: Any = 1,
    lwd: float = 1,
    cex: Any = 1,
    ax: Axes | None = None,
) -> Axes:
    """Add a line through points to the current plot, or to `ax`."""
    return _add(x, y, data, Marks(type, col, pch, lty, lwd, cex), ax)


@public
def abline(
    a: Any = None,
    b: float | None = None,
    h: Any = None,
    v: Any = None,
    *,
    reg: Any = None,
    coef: Any = None,
    untf: bool = False,
    col: Any = None,
    lty: Any = 1,
    lwd: float = 1,
    ax: Axes | None = None,
) -> Axes:
    """Add straight lines: that of a fit, of intercept `a` and slope `b`, or at `h` or `v`.

    On a log axis, the line relates the base-10 logarithms, unless `untf` is true.

    >>> cars = data("cars")
    >>> ax = plot(cars)
    >>> len(abline(lm("dist ~ speed", cars), col="red").lines)
    2
    """
    line: Any = next((given for given in (reg, coef, a) if given is not None), None)
    sloped = None
    if hasattr(line, "coef"):
        estimates = line.coef()
        terms = as_floats(estimates, "a").tolist()
        if len(terms) > 2:
            warn(f"only using the first two of {len(terms)} regression coefficients")
        sloped = [*terms, 0.0][:2] if "(Intercept)" in estimates.index else [0.0, *terms][:2]
    elif line is not None:
        sloped = [*as_floats(line, "a").tolist(), *([] if b is None else [check_number("b", b)])]
    if (sloped is None and h is None and v is None) or (
        sloped and (len(sloped) != 2 or not np.isfinite(sloped).all())
    ):
        raise InputError("abline() needs a fit, a finite intercept `a` and slope `b`, `h` or `v`.")
    levels = [as_floats(() if at is None else at, name) for name, at in (("h", h), ("v", v))]
    marks = Marks("l", col, 1, lty, lwd)
    return draw.straight_lines(sloped, levels[0], levels[1], marks, check_flag("untf", untf), ax)
