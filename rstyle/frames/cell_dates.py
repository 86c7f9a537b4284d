"""A column of text as dates, in the one spelling that fits all of its cells."""

import re

import pandas as pd

from ..core.coercion import as_vector
from ..core.errors import InputError
from ..core.vectors import Vector

_SPELLINGS = ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%d-%B-%Y", "%b-%d-%Y", "%B-%d-%Y")
_GAP = re.compile(r"[-/., ]+")


def as_dates(column: Vector, name: str) -> Vector:
    """The dates that `colClasses` asks for. A column that two spellings read apart is refused."""
    cells = [_GAP.sub("-", cell) for cell in column.levels]
    readings = [pd.to_datetime([*cells, ""], format=form, errors="coerce") for form in _SPELLINGS]
    best = max(readings, key=lambda days: days.notna().sum())
    for cell, day in zip(column.levels, best, strict=False):
        if cell and day is pd.NaT:
            raise InputError(
                f"`colClasses` makes `{name}` a Date, but {cell!r:.40} is not a date with a "
                "four-digit year, spelt as the rest of the column is."
            )
    for other in readings:
        if other.notna().sum() == best.notna().sum() and not other.equals(best):
            cell = column.levels[int(((other != best) & best.notna()).argmax())]
            raise InputError(
                f"`{name}` has dates such as {cell!r:.40}, which could start with the day or with "
                "the month. Read it as text, and give `pandas.to_datetime` its `format=`."
            )
    return as_vector(best, name).take(column.values)
