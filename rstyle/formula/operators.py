"""R's operators on vectors: arithmetic in doubles, and logic that knows NA."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.arithmetic import Bools, Floats
from ..core.coercion import as_floats
from ..core.collation import collation_order
from ..core.errors import FormulaError, LimitError
from ..core.vectors import Matrix, Vector
from ..frames.factors import as_text, match_levels, recoded, spelt_as

Value = Vector | Matrix

MOST_IN_RANGE = 100_000_000
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": lambda x, y: x * x if y.size == 1 and y.item() == 2 else np.power(x, y),
    "%%": np.mod,
    "%/%": np.floor_divide,
}
_COMPARISONS = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}


def numbers(value: Value) -> Floats:
    """The numbers in a value, with NaN for NA."""
    if isinstance(value, Matrix):
        return value.values
    if value.is_text:
        example = f", such as {value.levels[0]!r}" if len(value.levels) else ""
        raise FormulaError(f"it needs numbers, but was given text or a factor{example}")
    return value.floats()


def vector(value: Value) -> Vector:
    """A value that must be one column."""
    if isinstance(value, Vector):
        return value
    if value.values.shape[1] != 1:
        raise FormulaError("it needs a vector, but was given a matrix")
    return Vector("double", value.values[:, 0])


def logical(truth: Bools, missing: Bools) -> Vector:
    """A logical vector."""
    return Vector("logical", truth & ~missing, missing if missing.any() else None)


def common_length(*values: Value) -> int:
    """The length of an elementwise result. Only scalars are recycled."""
    lengths = {len(value) for value in values} - {1}
    if len(lengths) > 1:
        raise FormulaError(f"its parts have different lengths, {sorted(lengths)}")
    return lengths.pop() if lengths else 1


def elementwise(function: Callable[..., Any], *values: Value) -> Value:
    """Apply a NumPy function to numbers. A matrix among them gives the result its shape."""
    common_length(*values)
    arrays = [numbers(value) for value in values]
    matrices = [value for value in values if isinstance(value, Matrix)]
    if not matrices:
        return Vector("double", function(*arrays))
    if len({matrix.values.shape[1] for matrix in matrices} - {1}) > 1:
        raise FormulaError("its matrices have different numbers of columns")
    result = function(*(array[:, None] if array.ndim == 1 else array for array in arrays))
    return Matrix(result, max(matrices, key=lambda matrix: matrix.values.shape[1]).columns)


def unary(operator: str, value: Value) -> Value:
    """``-x``, ``+x``, ``!x`` or ``(x)``."""
    if operator == "!":
        floats = numbers(vector(value))
        return logical(floats == 0, np.isnan(floats))
    if operator == "~":
        raise FormulaError("a formula has only one `~`")
    return elementwise(np.negative, value) if operator == "-" else value


def binary(left: Value, operator: str, right: Value) -> Value:
    """Two values joined by one of R's operators."""
    if operator in _ARITHMETIC:
        return elementwise(_ARITHMETIC[operator], left, right)
    if operator == "%in%":
        return _is_in(vector(left), vector(right))
    if operator == ":":
        return _range(vector(left), vector(right))
    if operator in _COMPARISONS:
        common_length(left, right)
        a, b = _comparable(vector(left), operator, vector(right))
        return logical(_COMPARISONS[operator](a, b), np.isnan(a) | np.isnan(b))
    if operator not in ("&", "|"):
        raise FormulaError(f"`{operator}` cannot be used here")
    common_length(left, right)
    a, b = numbers(vector(left)), numbers(vector(right))
    # One known FALSE settles `&`, and one known TRUE settles `|`, even beside an NA.
    settled = (a == 0) | (b == 0) if operator == "&" else (np.abs(a) > 0) | (np.abs(b) > 0)
    return logical(settled == (operator == "|"), ~settled & (np.isnan(a) | np.isnan(b)))


def _comparable(left: Vector, operator: str, right: Vector) -> tuple[Floats, Floats]:
    """Numbers that compare as the two vectors do."""
    if not left.is_text and not right.is_text:
        return left.floats(), right.floats()
    if "date" in (left.kind, right.kind):
        return _days(left), _days(right)
    a, b = spelt_as(left, right.levels), spelt_as(right, left.levels)
    levels = list(dict.fromkeys([*a.levels, *b.levels]))
    if operator not in ("==", "!="):
        factor = next((side for side in (left, right) if side.kind == "factor"), None)
        if factor is not None and not factor.ordered:
            raise FormulaError(f"`{operator}` is not meaningful for an unordered factor")
        levels = list(factor.levels) if factor else [levels[i] for i in collation_order(levels)]
    return recoded(a, levels).floats(), recoded(b, levels).floats()


def _days(value: Vector) -> Floats:
    if not value.is_text:
        return value.floats()
    try:
        days = as_floats(np.array(value.levels, dtype="M8[s]"), "dates")
    except ValueError:
        raise FormulaError('a date compares with text such as "2020-01-31"') from None
    return np.append(days, np.nan)[value.values]


def _is_in(left: Vector, right: Vector) -> Vector:
    if left.is_text or right.is_text:
        table = as_text(right)
        found = (
            match_levels(left, table.take(np.unique(table.values, return_index=True)[1])).values
            >= 0
        )
    else:
        found = np.isin(left.floats(), right.floats())
    return Vector("logical", found | (left.is_na() & right.is_na().any()))


def _range(left: Vector, right: Vector) -> Vector:
    if len(left) != 1 or len(right) != 1:
        raise FormulaError("inside a call, `:` makes a range of two numbers; use `*` to multiply")
    start, stop = numbers(left).item(), numbers(right).item()
    if not math.isfinite(start + stop):
        raise FormulaError("`:` needs two finite numbers")
    count = abs(stop - start) + 1 + 1e-10
    if count > MOST_IN_RANGE:
        raise LimitError(f"The range {start:g}:{stop:g} has over {MOST_IN_RANGE:,} values.")
    values = start + np.arange(int(count)) * math.copysign(1, stop - start)
    return Vector("double", values)


def positions(selector: Vector, length: int) -> Any:
    """The rows, from 0, that an R index picks: a mask, positions from 1, or negative ones to drop.

    An NA gives -1.
    """
    missing = selector.is_na()
    if selector.kind == "logical":
        if len(selector) not in (1, length):
            raise FormulaError(f"it has {len(selector)} values for {length} rows")
        chosen = np.flatnonzero(np.broadcast_to(selector.values | missing, length))
        return np.where(np.broadcast_to(missing, length)[chosen], -1, chosen)
    wanted = numbers(selector)
    known = wanted[~missing]
    stray = known[(np.abs(known) > length) | (known == 0) | (known % 1 != 0)]
    if len(stray):
        raise FormulaError(f"positions count from 1 to {length}, but it has {stray[0]:g}")
    if not (known < 0).any():
        return np.where(missing, 0, wanted).astype(np.intp) - 1
    if not (wanted < 0).all():
        raise FormulaError("it mixes negative positions with others")
    return np.delete(np.arange(length), -wanted.astype(np.intp) - 1)
