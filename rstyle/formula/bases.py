"""Polynomial and spline bases. Each fills an empty `state` and replays a filled one."""

import math
from typing import Any

import numpy as np
from formulaic.transforms import basis_spline
from formulaic.transforms import poly as orthogonal_polynomials
lazy from scipy.interpolate import BSpline

from ..core.arithmetic import Floats, quantiles
from ..core.errors import FormulaError, warn
from ..core.memory import check_memory
from ..core.vectors import Matrix

State = dict[str, Any]
MOST_BASIS_COLUMNS = 1000


def _numbered(values: Floats) -> Matrix:
    return Matrix(values, [str(j) for j in range(1, values.shape[1] + 1)])


def _check_width(columns: int, rows: int) -> None:
    if columns > MOST_BASIS_COLUMNS:
        raise FormulaError(f"a basis has at most {MOST_BASIS_COLUMNS} columns, not {columns}")
    check_memory(24.0 * rows * columns, f"A basis of {columns} columns")


def _powers(x: Floats, degree: int, raw: bool, state: State) -> Floats:
    if raw:
        return np.array([x * x if k == 2 else x**k for k in range(1, degree + 1)]).T
    if not state:
        if not np.isfinite(x).all():
            raise FormulaError(
                "missing and infinite values are not allowed in poly(); drop those rows first"
            )
        if degree >= len(np.unique(x[:1000])) and degree >= (distinct := len(np.unique(x))):
            raise FormulaError(f"`degree` must be less than the {distinct} distinct values")
    return np.asarray(orthogonal_polynomials(x, degree, _state=state))


def polynomials(columns: list[Floats], degree: int, raw: bool, state: State) -> Matrix:
    """R's ``poly`` of one or more variables."""
    _check_width(math.comb(degree + len(columns), degree) - 1, len(columns[0]))
    bases = [_powers(x, degree, raw, state.setdefault(str(j), {})) for j, x in enumerate(columns)]
    if len(bases) == 1:
        return _numbered(bases[0])
    orders: list[tuple[int, ...]] = [()]
    for _ in bases:  # The first variable's power varies fastest.
        orders = [(*o, k) for k in range(degree + 1) for o in orders if sum(o) + k <= degree]
    del orders[0]
    values = np.ones((len(columns[0]), len(orders)), order="F")
    for column, order in zip(values.T, orders, strict=True):
        for basis, power in zip(bases, order, strict=True):
            column *= basis[:, power - 1] if power else 1.0
    return Matrix(values, [".".join(map(str, order)) for order in orders])


def place_knots(
    x: Floats, interior: int, knots: Floats | None, boundary: Floats | None, state: State
) -> None:
    """Keep a spline's knots in `state`: those given, or `interior` ones at quantiles of `x`."""
    if state:
        return
    known = x[~np.isnan(x)]
    if not len(known) or not np.isfinite(known).all():
        raise FormulaError("a spline needs finite values")
    ends = np.array([known.min(), known.max()]) if boundary is None else np.sort(boundary)
    if len(ends) != 2 or not np.isfinite(ends).all() or ends[0] == ends[1]:
        raise FormulaError(f"a spline needs two different boundary knots, not {ends.tolist()}")
    if knots is None:
        if interior < 0:
            warn(f"'df' was too small; have used {-interior} more")
        _check_width(interior, len(x))
        inside = known[(known >= ends[0]) & (known <= ends[1])]
        knots = np.array(quantiles(inside, np.linspace(0, 1, max(interior, 0) + 2)[1:-1].tolist()))
        knots = _moved_inside(knots, ends)
    if not ((knots >= ends[0]) & (knots <= ends[1])).all():
        raise FormulaError(f"the knots {knots.tolist()} must lie within {ends.tolist()}")
    state.update(knots=np.sort(knots), ends=ends)


def _moved_inside(knots: Floats, ends: Floats) -> Floats:
    """As in R, a quantile on the boundary moves an eighth of the way to the next knot."""
    for end in ends:
        on_end = knots == end
        if on_end.all() and len(knots):
            raise FormulaError("all the interior knots fall on a boundary knot")
        if on_end.any():
            warn("shoving 'interior' knots matching boundary knots to inside")
            others = knots[~on_end]
            knots = np.where(on_end, end + (others[np.abs(others - end).argmin()] - end) / 8, knots)
    return knots


def b_splines(x: Floats, degree: int, intercept: bool, state: State) -> Matrix:
    """R's ``bs``. Beyond the boundary the end polynomials go on."""
    _check_width(degree, len(x))
    low, high = state["ends"]
    if ((x < low) | (x > high)).any():
        warn("some 'x' values beyond boundary knots may cause ill-conditioned bases")
    basis = basis_spline(
        x,
        knots=state["knots"].tolist(),
        degree=degree,
        include_intercept=intercept,
        lower_bound=low,
        upper_bound=high,
        extrapolation="extend",
        _state={},
    )
    values = np.array(list(basis.values())).T
    values[np.isnan(x)] = np.nan
    return _numbered(values)


def natural_splines(x: Floats, intercept: bool, state: State) -> Matrix:
    """R's ``ns``: cubic B-splines with no curvature at the boundary, and straight beyond it."""
    ends = state["ends"]
    knots = np.concatenate([[ends[0]] * 4, state["knots"], [ends[1]] * 4])
    kept = np.eye(len(knots) - 4)[:, 0 if intercept else 1 :]
    curvature = BSpline(knots, kept, 3)(ends, nu=2)
    spline = BSpline(knots, kept @ np.linalg.qr(curvature.T, mode="complete").Q[:, 2:], 3)
    nearest = np.clip(x, *ends)
    values = spline(nearest)
    beyond = np.flatnonzero(np.abs(x - nearest) > 0)
    values[beyond] += (x - nearest)[beyond, None] * spline(nearest[beyond], nu=1)
    return _numbered(values)
