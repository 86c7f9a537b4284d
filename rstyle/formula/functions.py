"""The R functions that a formula can call.

Arguments arrive as vectors or matrices. A function whose result depends on the whole column has a
`state` parameter: it fills that dict on the training rows and replays it on new ones, so that a
row's prediction never depends on the other new rows.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from ..core.arithmetic import Floats, extended_sum, quantiles, r_mean, r_round, r_variance
from ..core.checks import check_count
from ..core.errors import FormulaError
from ..core.vectors import Matrix, Vector
from ..frames.binning import binned, cut_points
from ..frames.factors import (
    as_factor,
    as_text,
    make_factor,
    recoded,
    relabelled,
    releveled,
    spelt_as,
    used_levels,
)
from ..frames.scaling import scaling
from .bases import State, b_splines, natural_splines, place_knots, polynomials
from .operators import Value, common_length, elementwise, logical, numbers, vector


def _flag(value: Value | None, default: bool = False) -> bool:
    if value is not None and (len(value) != 1 or np.isnan(numbers(value)).any()):
        raise FormulaError("a switch must be TRUE or FALSE")
    return default if value is None else bool(numbers(value).any())


def _count(name: str, value: Value | None, default: int, at_least: int = 1) -> int:
    return default if value is None else check_count(name, numbers(value), at_least=at_least)


def _floats(value: Value | None) -> Floats | None:
    return None if value is None else numbers(vector(value))


def _optional(value: Value | None) -> Vector | None:
    return None if value is None else vector(value)


def _columns(value: Value) -> Floats:
    return numbers(value).reshape(len(value), -1) if len(value) else np.empty((0, 1))


def _log(x: Value, base: Value | None = None) -> Value:
    if base is None:
        return elementwise(np.log, x)
    exact = {2.0: np.log2, 10.0: np.log10}.get(numbers(base).item()) if len(base) == 1 else None
    return (
        elementwise(exact, x) if exact else elementwise(lambda a, b: np.log(a) / np.log(b), x, base)
    )


def _round(x: Value, digits: Value | None = None) -> Value:
    places = _count("digits", digits, 0, at_least=-300)
    rounded = partial(r_round, digits=places) if places else np.rint
    return elementwise(rounded, x)


def _combined(parts: list[Vector]) -> Vector:
    if any(part.is_text for part in parts):
        codes, levels = pd.factorize(np.concatenate([as_text(part).strings() for part in parts]))
        return Vector("character", codes, levels=levels.tolist())
    values = np.concatenate([np.empty(0), *(part.floats() for part in parts)])
    if all(part.kind == "logical" for part in parts):
        return logical(values != 0, np.isnan(values))
    return Vector("double", values)


def _c(*values: Value) -> Vector:
    return _combined([vector(value) for value in values])


def _ifelse(test: Value, yes: Value, no: Value) -> Vector:
    rows = common_length(test, yes, no)
    truth = np.broadcast_to(numbers(vector(test)), rows)
    # As in R, a factor gives its codes.
    sides = [
        Vector("double", s.floats()) if s.kind == "factor" else s for s in map(vector, (yes, no))
    ]
    pool = _combined([*sides, logical(np.array([False]), np.array([True]))])
    each = np.arange(rows)
    chosen = np.where(truth != 0, each % max(len(yes), 1), len(yes) + each % max(len(no), 1))
    return pool.take(np.where(np.isnan(truth), len(pool) - 1, chosen))


def _as_numeric(x: Value, *, state: State) -> Vector:
    column = vector(x)
    if column.kind == "factor":
        column = _replayed(column, state)
    if column.kind != "character":
        return Vector("double", column.floats())
    values = pd.to_numeric(np.array([*column.levels, None], dtype=object), errors="coerce")
    return Vector("double", values.astype(float)[column.values])


def _as_integer(x: Value, *, state: State) -> Vector:
    values = _as_numeric(x, state=state).values
    missing = ~(np.abs(values) < 2**53)
    whole = np.where(missing, 0, values).astype(np.int64)
    return Vector("integer", whole, missing if missing.any() else None)


def _replayed(factor: Vector, state: State) -> Vector:
    """The factor with the levels that it had on the training rows."""
    levels = state.setdefault("levels", factor.levels)
    if levels is factor.levels:
        return factor
    for level in set(used_levels(factor)).difference(levels):
        raise FormulaError(f"it has the level {level!r}, which the model has not seen")
    return recoded(factor, levels)


def _factor(
    x: Value,
    levels: Value | None = None,
    labels: Value | None = None,
    *,
    ordered: Value | None = None,
    state: State,
) -> Vector:
    order = None if ordered is None else _flag(ordered)
    column = vector(x)
    if "levels" in state:
        column = spelt_as(column, state["levels"])
    factor = make_factor(column, _optional(levels), None, order)
    if levels is None:
        factor = _replayed(factor, state)
    return factor if labels is None else relabelled(factor, vector(labels))


def _ordered(
    x: Value, levels: Value | None = None, labels: Value | None = None, *, state: State
) -> Vector:
    return replace(_factor(x, levels, labels, state=state), ordered=True)


def _as_factor(x: Value, *, state: State) -> Vector:
    return _replayed(as_factor(vector(x)), state)


def _relevel(x: Value, ref: Value, *, state: State) -> Vector:
    column, level = vector(x), vector(ref)
    if len(level) != 1:
        raise FormulaError("`ref` must be one level")
    column = _as_factor(column, state=state) if column.is_text else column
    return releveled(column, level.strings()[0] if level.is_text else level.floats()[0])


def _interaction(first: Value, *others: Value, state: State) -> Vector:
    common_length(first, *others)

    def cross(a: Vector, b: Vector) -> Vector:
        check_count("levels", len(a.levels) * len(b.levels), at_most=1_000_000)
        codes = a.values + len(a.levels) * b.values.astype(np.int64)
        levels = [f"{left}.{right}" for right in b.levels for left in a.levels]
        return Vector("factor", np.where(a.is_na() | b.is_na(), -1, codes), levels=levels)

    return _replayed(reduce(cross, [as_factor(vector(v)) for v in (first, *others)]), state)


def _cut(
    x: Value,
    breaks: Value,
    labels: Value | None = None,
    include_lowest: Value | None = None,
    right: Value | None = None,
    dig_lab: Value | None = None,
    ordered_result: Value | None = None,
    *,
    state: State,
) -> Vector:
    values = numbers(vector(x))
    if not state:
        state["edges"] = cut_points(values, numbers(vector(breaks)))
    closed = _flag(include_lowest), _flag(right, True)
    digits = _count("dig.lab", dig_lab, 3)
    return binned(values, state["edges"], _optional(labels), *closed, digits, _flag(ordered_result))


def _scale(
    x: Value, center: Value | None = None, scale: Value | None = None, *, state: State
) -> Matrix:
    values = _columns(x)
    if not state:
        given = [True if setting is None else vector(setting) for setting in (center, scale)]
        state["centres"], state["divisors"] = scaling(values, *given)
    return Matrix((values - state["centres"]) / state["divisors"], getattr(x, "columns", None))


def _poly(
    x: Value, *others: Value, degree: Value | None = None, raw: Value | None = None, state: State
) -> Matrix:
    # A lone number after `x` is the degree. One new row must not change that reading.
    if state.setdefault(
        "unnamed degree", degree is None and len(others) == 1 and len(others[0]) == 1
    ):
        degree, others = others[0], ()
    if len({len(value) for value in (x, *others)}) > 1:
        raise FormulaError("its variables differ in length; name the `degree` and `raw` arguments")
    columns = [column for value in (x, *others) for column in _columns(value).T]
    return polynomials(columns, _count("degree", degree, 1), _flag(raw), state)


def _bs(
    x: Value,
    df: Value | None = None,
    knots: Value | None = None,
    degree: Value | None = None,
    intercept: Value | None = None,
    Boundary_knots: Value | None = None,
    *,
    state: State,
) -> Matrix:
    values, order, constant = numbers(vector(x)), _count("degree", degree, 3), _flag(intercept)
    interior = _count("df", df, order + constant) - order - constant
    place_knots(values, interior, _floats(knots), _floats(Boundary_knots), state)
    return b_splines(values, order, constant, state)


def _ns(
    x: Value,
    df: Value | None = None,
    knots: Value | None = None,
    intercept: Value | None = None,
    Boundary_knots: Value | None = None,
    *,
    state: State,
) -> Matrix:
    values, constant = numbers(vector(x)), _flag(intercept)
    interior = _count("df", df, 1 + constant) - 1 - constant
    place_knots(values, interior, _floats(knots), _floats(Boundary_knots), state)
    return natural_splines(values, constant, state)


def _statistic(function: Callable[[Floats], Any]) -> Callable[..., Vector]:
    def compute(x: Value, *, na_rm: Value | None = None, state: State) -> Vector:
        if not state:
            values = numbers(x).ravel()
            known = values[~np.isnan(values)]
            usable = len(known) and (len(known) == len(values) or _flag(na_rm))
            state["value"] = float(function(known)) if usable else np.nan
        return Vector("double", np.array([state["value"]]))

    return compute


def _quantile(x: Value, probs: Value, na_rm: Value | None = None, *, state: State) -> Vector:
    if not state:
        values, shares = numbers(x).ravel(), numbers(vector(probs))
        if not ((shares >= 0) & (shares <= 1)).all() or (
            np.isnan(values).any() and not _flag(na_rm)
        ):
            raise FormulaError("it needs `probs` from 0 to 1, and `na.rm = TRUE` if there are NAs")
        state["value"] = np.array(quantiles(values[~np.isnan(values)], shares.tolist()))
    return Vector("double", state["value"])


def _extreme(function: np.ufunc, passing_na: np.ufunc) -> Callable[..., Value]:
    def compute(x: Value, *others: Value, na_rm: Value | None = None) -> Value:
        return reduce(partial(elementwise, passing_na if _flag(na_rm) else function), others, x)

    return compute


def _mathematical(function: np.ufunc) -> Callable[[Value], Value]:
    return lambda x: elementwise(function, x)


def cbind(values: list[Value], names: list[str]) -> Matrix:
    """R's ``cbind``. A vector's column takes its name from `names`."""
    if not values:
        raise FormulaError("it needs at least one column")
    rows = common_length(*values)
    blocks = [v.values if isinstance(v, Matrix) else _as_numeric_column(v) for v in values]
    labels = [
        label
        for value, name, block in zip(values, names, blocks, strict=True)
        for label in (
            (value.columns or [""] * block.shape[1]) if isinstance(value, Matrix) else [name]
        )
    ]
    full = [np.broadcast_to(block, (rows, block.shape[1])) for block in blocks]
    return Matrix(np.hstack(full), labels if any(labels) else None)


def _as_numeric_column(column: Vector) -> Floats:
    return (column.floats() if column.kind == "factor" else numbers(column))[:, None]


_MATHEMATICS = {
    "abs": np.abs, "acos": np.arccos, "asin": np.arcsin, "atan": np.arctan, "ceiling": np.ceil,
    "cos": np.cos, "exp": np.exp, "expm1": np.expm1, "floor": np.floor, "log10": np.log10,
    "log1p": np.log1p, "log2": np.log2, "plogis": expit, "qlogis": logit, "sign": np.sign,
    "sin": np.sin, "sqrt": np.sqrt, "tan": np.tan, "tanh": np.tanh, "trunc": np.trunc,
}  # fmt: skip
FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{name: _mathematical(function) for name, function in _MATHEMATICS.items()},
    "I": lambda x: x,
    "as.character": lambda x: as_text(vector(x)),
    "as.double": _as_numeric,
    "as.factor": _as_factor,
    "as.integer": _as_integer,
    "as.numeric": _as_numeric,
    "bs": _bs,
    "c": _c,
    "cut": _cut,
    "factor": _factor,
    "ifelse": _ifelse,
    "interaction": _interaction,
    "is.na": lambda x: Vector("logical", vector(x).is_na()),
    "log": _log,
    "max": _statistic(np.max),
    "mean": _statistic(r_mean),
    "median": _statistic(np.median),
    "min": _statistic(np.min),
    "ns": _ns,
    "offset": lambda x: Vector("double", numbers(vector(x))),
    "ordered": _ordered,
    "pmax": _extreme(np.maximum, np.fmax),
    "pmin": _extreme(np.minimum, np.fmin),
    "poly": _poly,
    "quantile": _quantile,
    "relevel": _relevel,
    "round": _round,
    "scale": _scale,
    "sd": _statistic(lambda values: np.sqrt(r_variance(values))),
    "sum": _statistic(extended_sum),
    "var": _statistic(r_variance),
}
