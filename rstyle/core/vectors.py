"""R's typed vector: the one form that every layer reads users' values in."""

import datetime
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .arithmetic import Bools, Floats, significant_digits
from .factor_array import Factor

Kind = Literal["logical", "integer", "double", "date", "character", "factor"]


@dataclass(slots=True, eq=False)
class Vector:
    """Values of one of R's types. It may share memory with the user's data: never write to it.

    ``double`` and ``date`` (days since 1970) hold floats, with NaN for NA. ``logical`` and
    ``integer`` hold bools and ints, with NAs marked in `missing`. ``factor`` and ``character``
    hold positions in `levels`, with -1 for NA; a character vector's levels are in no set order.
    """

    kind: Kind
    values: NDArray[Any]
    missing: Bools | None = None
    levels: Sequence[str] = ()
    ordered: bool = False

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_text(self) -> bool:
        """Whether this is a factor or a character vector."""
        return self.kind in ("character", "factor")

    def is_na(self) -> Bools:
        """Which values are NA."""
        if self.is_text:
            return self.values < 0
        if self.kind in ("double", "date"):
            return np.isnan(self.values)
        return np.zeros(len(self), dtype=bool) if self.missing is None else self.missing

    def floats(self) -> Floats:
        """The values as numbers, with NaN for NA. A factor gives its codes, from 1."""
        if self.is_text:
            return np.where(self.values < 0, np.nan, self.values + 1.0)
        if self.missing is not None:
            return np.where(self.missing, np.nan, self.values)
        return self.values.astype(float, copy=False)

    def strings(self) -> NDArray[np.object_]:
        """The values of a factor or character vector, with None for NA."""
        labels = np.empty(len(self.levels) + 1, dtype=object)
        labels[:-1] = self.levels
        return labels[self.values]

    def take(self, rows: NDArray[Any] | slice) -> Vector:
        """The values at `rows`: a slice, a mask or positions from 0."""
        missing = None if self.missing is None else self.missing[rows]
        return Vector(self.kind, self.values[rows], missing, self.levels, self.ordered)

    def copy(self) -> Vector:
        """The same values in memory that the user cannot edit."""
        missing = None if self.missing is None else self.missing.copy()
        return replace(self, values=self.values.copy(), missing=missing)

    def to_array(self) -> Any:
        """The values as the NumPy or pandas array that users get."""
        if self.kind == "factor":
            dtype = pd.CategoricalDtype(pd.Index(self.levels, dtype=str), self.ordered)
            return Factor.from_codes(self.values, dtype=dtype, validate=False)
        if self.kind == "character":
            return self.strings()
        if self.kind == "date":
            return pd.to_datetime(self.values, unit="D").round("us").to_numpy()
        if self.missing is None or not self.missing.any():
            return self.values
        masked = pd.arrays.BooleanArray if self.kind == "logical" else pd.arrays.IntegerArray
        return masked(self.values, self.missing)


@dataclass(slots=True, eq=False)
class Matrix:
    """A matrix of doubles, with its labels where it has any. It too may share users' memory."""

    values: Floats
    columns: Sequence[str] | None = None
    index: pd.Index | None = None

    def __len__(self) -> int:
        return len(self.values)

    def is_na(self) -> Bools:
        """Which rows have an NA."""
        return np.asarray(np.isnan(self.values).any(axis=1))

    def take(self, rows: NDArray[Any] | slice) -> Matrix:
        """The given rows: a slice, a mask or positions from 0."""
        index = None if self.index is None else self.index[rows]
        return Matrix(self.values[rows], self.columns, index)

    def copy(self) -> Matrix:
        """The same values in memory that the user cannot edit."""
        return replace(self, values=self.values.copy(order="K"))


def level_text(value: object) -> str:
    """One value as R's ``as.character`` writes it, which is how it reads as a level."""
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float | np.floating):
        return shortest_text(float(value))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def shortest_text(value: float) -> str:
    """A number to 15 significant digits, in the shorter of fixed and scientific notation."""
    if not math.isfinite(value):
        return "NA" if value != value else "Inf" if value > 0 else "-Inf"
    count, power = significant_digits(abs(value), 15)
    fixed = f"{value + 0.0:.{max(0, count - 1 - power)}f}"
    scientific = f"{value:.{count - 1}e}"
    return fixed if len(fixed) <= len(scientific) else scientific


def shortest_texts(values: Floats) -> list[str]:
    """`shortest_text` of each value. C's %g gives it, except for very small and round numbers."""
    texts = ("%.15g " * len(values) % tuple((values + 0.0).tolist())).split()
    size = np.abs(values)
    with np.errstate(invalid="ignore"):
        roundish = (~(size <= 9e4)) & ~(np.abs(size / 1e4 - np.rint(size / 1e4)) > 1e-14 * size)
    for position in np.flatnonzero(((size < 1e-3) & (size > 0)) | roundish).tolist():
        texts[position] = shortest_text(values.item(position))
    return texts
