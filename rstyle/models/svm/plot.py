"""A machine's decision regions, or its fitted curve or surface, with the support vectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D

from ...core.arithmetic import Floats
from ...core.checks import check_count, check_flag, shown
from ...core.errors import InputError, InputTypeError
from ...core.records import record
from ...formula.syntax import Symbol
from ...formula.terms import as_formula
from ...output.curves import plot_fitted_curve
from ...output.figures import PALETTE, canvas
from ...output.limits import check_limits
from ...output.styles import colours, marker_style
from .result import Svm
from .scene import Scene, class_codes, make_scene

_CROWDED = 5_000
_TINT = 0.16
_LONGEST_LEGEND = 18


@record
class Look:
    """The arguments of `plot` that say how to draw."""

    fill: bool
    grid: int
    col: Any
    color_palette: Any
    palette: Any
    sv_symbol: str | int
    data_symbol: str | int
    main: str | None
    xlab: str | None
    ylab: str | None
    xlim: Sequence[float] | None
    ylim: Sequence[float] | None


def plot_machine(fit: Svm, data: Any, formula: Any, held: Any, look: Look, ax: Axes | None) -> Axes:
    """Draw what suits the type of machine and the number of its variables."""
    scene = make_scene(fit, data)
    across, up = _axis_names(scene, formula)
    if up is None and fit.settings.is_regression:
        axes = _curve(scene, across, held, look, ax)
        limits = {"xlim": look.xlim, "ylim": look.ylim}
        axes.set(**{k: check_limits(k, v) for k, v in limits.items() if v is not None})
        return axes
    codes, x = class_codes(scene), scene.numbers(across)
    y = codes.astype(float) if up is None else scene.numbers(up)
    size = check_count("grid", look.grid, at_least=2, at_most=2000)
    xlim, ylim = _limits(x, look.xlim, "xlim"), _limits(y, look.ylim, "ylim")
    if up is None:  # One variable: each class gets a line of its own.
        ylim = (y.min() - 0.5, y.max() + 0.5)
    mesh = np.meshgrid(np.linspace(*xlim, size), np.linspace(*ylim, size if up else 2))
    along = {name: side.ravel() for name, side in zip((across, up), mesh, strict=True) if name}
    rows, defined = scene.design_at(along, held)
    values: Floats = np.full((len(defined), len(fit.rho)), np.nan)
    values[defined] = fit.decisions(rows)
    values = values.reshape(*mesh[0].shape, -1)

    with canvas(ax, size=(7.2, 4.8)) as axes:
        palette = _palette(look.palette, len(fit.level_names))
        if fit.settings.is_regression:
            _surface(axes, fit, mesh, values[..., 0], look)
        else:
            _regions(axes, fit, mesh, values, palette, look)
        handles = _points(axes, scene, x, y, palette, look) + _margins(axes, fit, mesh, values)
        if not fit.settings.is_regression:
            axes.legend(handles=handles, loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)
        if up is None:
            present = np.unique(codes[codes >= 0])
            axes.set_yticks(present, [fit.level_names[code] for code in present])
        kind = "regression" if fit.settings.is_regression else "classification"
        axes.set(xlim=xlim, ylim=ylim, title=_or(look.main, f"SVM {kind} plot"))
        axes.set(xlabel=_or(look.xlab, across), ylabel=_or(look.ylab, up or ""))
    return axes


def add_curve(fit: Svm, ax: Axes | None) -> Axes:
    """Add a one-variable regression's curve to a plot."""
    scene = make_scene(fit, None)
    if not fit.settings.is_regression or len(scene.variables) != 1:
        raise InputError("lines() needs a regression on one variable.")
    return _curve(scene, next(iter(scene.variables)), None, None, ax)


def _or(given: str | None, default: str) -> str:
    return default if given is None else given


def _axis_names(scene: Scene, formula: Any) -> tuple[str, str | None]:
    """The variables across and up. As in e1071, the first of two goes up."""
    names = list(scene.variables)
    if formula is None:
        if len(names) > 2:
            raise InputError(
                f"The machine has {len(names)} variables, so `formula` must choose two, as in "
                f'formula="{names[1]} ~ {names[0]}". `slice` holds the others.'
            )
        return names[-1], names[0] if len(names) == 2 else None
    parsed = as_formula(formula)
    across, up = parsed.predictors, parsed.response
    if not isinstance(across, Symbol) or not isinstance(up, Symbol | None) or across == up:
        raise InputError(f'`formula` must name two variables, as in "b ~ a", not {shown(formula)}.')
    is_response = up == scene.fit.training.design.encoding.terms.formula.response
    return across.name, None if up is None or (is_response and up.name not in names) else up.name


def _limits(values: Floats, given: Any, name: str) -> tuple[float, float]:
    if given is None:
        low, high = float(values.min()), float(values.max())
        margin = 0.04 * (high - low) or 0.5
        # Keep positive values positive, where the formula may take their logarithm.
        return max(low - margin, low / 2) if low > 0 else low - margin, high + margin
    return check_limits(name, given)


def _curve(scene: Scene, name: str, held: Any, look: Look | None, ax: Axes | None) -> Axes:
    fit, x = scene.fit, scene.numbers(name)

    def curve(grid: Floats) -> Floats:
        rows, defined = scene.design_at({name: grid}, held)
        values = np.full(len(grid), np.nan)
        values[defined] = fit.outcomes(rows)
        return values

    if look is None:
        return plot_fitted_curve(x, x, curve, xlab="", ylab="", add=True, ax=ax)
    if scene.response is None:
        raise InputError("`data` needs the response, to be plotted with the fitted curve.")
    has_tube = fit.settings.type == "eps-regression"
    return plot_fitted_curve(
        x,
        scene.response.floats(),
        curve,
        xlab=_or(look.xlab, name if fit.training.has_formula or name != "1" else "x"),
        ylab=_or(look.ylab, fit.training.design.frame.response_name),
        main=look.main,
        support=np.flatnonzero(scene.is_support),
        tube=fit.epsilon * fit.scaling.y_unit if has_tube else None,
        ax=ax,
    )


def _palette(given: Any, count: int) -> Floats:
    """A colour for each level, then one for rows of no class."""
    if given is not None:
        chosen = colours(given)
    elif count <= len(PALETTE):
        chosen = to_rgba_array([PALETTE[k] for k in (3, 1, 2, 5, 6, 4, 0, 7)])
    else:
        chosen = colormaps["turbo"](np.linspace(0.03, 0.97, count))
    return np.vstack([np.resize(chosen, (count, 4)), [0.15, 0.15, 0.15, 1]])


def _tints(look: Look, palette: Floats) -> Floats:
    """The colour of each class's region: as given, or else a pale form of its points' colour."""
    if look.col is not None:
        return _palette(look.col, len(palette))[:-1]
    if look.color_palette is None:
        return 1 - _TINT * (1 - palette[:, :3])
    if not callable(look.color_palette):
        raise InputTypeError("`color_palette` must be a function such as `rainbow`. Or give `col`.")
    return _palette(look.color_palette(max(1, len(palette) - 1)), len(palette))[:-1]


def _regions(axes: Axes, fit: Svm, mesh: Any, values: Floats, palette: Floats, look: Look) -> None:
    """Tint each class's region. Two classes meet on a smooth contour of the decision value."""
    machine, fill = fit.machine, check_flag("fill", look.fill)
    tints = _tints(look, palette)
    if values.shape[2] == 1:
        sides = tints[machine.classes[::-1]] if fit.level_names else ["white", tints[-1]]
        reach = np.nanmax(np.abs(values), initial=0) + 1
        if fill:
            axes.contourf(*mesh, values[..., 0], [-reach, 0, reach], colors=list(sides))
        _contour(axes, mesh, values[..., 0], 0, "solid")
        return
    winners = np.where(np.isnan(values[..., 0]), -1, machine.outcome(values))
    for code in np.unique(winners[winners >= 0]):
        lead = _lead(fit, values, winners, code)
        if fill:
            axes.contourf(*mesh, lead, [0, lead.max() + 1], colors=[tints[code]])
        _contour(axes, mesh, lead, 0, "solid")


def _lead(fit: Svm, values: Floats, winners: Any, code: int) -> Floats:
    """Positive where a class wins, and near zero by its border, so that its contour is smooth."""
    machine = fit.machine
    own = int(np.flatnonzero(machine.classes == code)[0])
    if machine.is_pairwise:
        mine = (machine.pairs == own).any(axis=0)
        nearest = (values[..., mine] * np.where(machine.pairs[0, mine] == own, 1, -1)).min(axis=-1)
    else:
        nearest = values[..., own] - np.delete(values, own, axis=-1).max(axis=-1)
    return np.where(winners == code, 1, -1) * np.abs(np.nan_to_num(nearest, nan=1))


def _contour(axes: Axes, mesh: Any, values: Floats, level: float, style: str) -> None:
    if np.nanmin(values, initial=np.inf) < level < np.nanmax(values, initial=-np.inf):
        axes.contour(*mesh, values, [level], colors="0.25", linewidths=0.9, linestyles=style)


def _margins(axes: Axes, fit: Svm, mesh: Any, values: Floats) -> list[Line2D]:
    if fit.settings.kernel.name != "linear" or len(fit.machine.classes) != 2:
        return []
    for level in (-1, 1):
        _contour(axes, mesh, values[..., 0], level, "dashed")
    return [Line2D([], [], color="0.25", lw=0.9, ls="dashed", label="margin")]


def _surface(axes: Axes, fit: Svm, mesh: Any, values: Floats, look: Look) -> None:
    draw = axes.contourf if check_flag("fill", look.fill) else axes.contour
    bands = draw(*mesh, fit.scaling.restored(values), 12, cmap="YlGnBu", alpha=0.6)
    axes.figure.colorbar(bands, ax=axes, label=fit.training.design.frame.response_name)


def _points(
    axes: Axes, scene: Scene, x: Floats, y: Floats, palette: Floats, look: Look
) -> list[Line2D]:
    """Draw the rows, and return their legend."""
    codes, crowded, levels = class_codes(scene), len(x) > _CROWDED, scene.fit.level_names

    def style(symbol: str | int, colour: Any) -> dict[str, Any]:
        marker, filled = marker_style(symbol)
        return {"ls": "", "marker": marker, "color": colour, "mfc": colour if filled else "none"}

    handles = []
    for code in np.unique(codes):
        for symbol, wanted in [(look.data_symbol, False), (look.sv_symbol, True)]:
            rows = (codes == code) & (scene.is_support == wanted)
            size = 2 if crowded else 5
            axes.plot(x[rows], y[rows], ms=size, rasterized=crowded, **style(symbol, palette[code]))
    for code in np.sort(scene.fit.machine.classes)[:_LONGEST_LEGEND]:
        # A label that starts with an underscore would be left out of the legend.
        label = f" {levels[code]}" if levels[code].startswith("_") else levels[code]
        handles.append(Line2D([], [], label=label, **style(look.data_symbol, palette[code])))
    return [*handles, Line2D([], [], label="support vector", **style(look.sv_symbol, palette[-1]))]
