"""The type of a column that was read as text, by R's rules."""

import operator
import re
from collections.abc import Callable, Sequence

import numpy as np

from ..core.errors import InputError
from ..core.vectors import Vector, shortest_texts

LARGEST_INTEGER = 2**31 - 1
LARGEST_EXACT = 2**53
INTEGER = re.compile(r"[-+]?\d+", re.ASCII)
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([., \xa0])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?")
_NUMBER_LIKE = re.compile(r"[-+−\d.,eE \xa0]*")
_DOUBLE = re.compile(
    r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf|infinity|nan)", re.ASCII | re.IGNORECASE
)
_LOGICALS = dict.fromkeys(("T", "TRUE", "true", "True"), 1.0) | dict.fromkeys(
    ("F", "FALSE", "false", "False"), 0.0
)


def is_double(cell: str, dec: str) -> bool:
    """Whether a cell is a number with this decimal mark."""
    return (dec == "." or "." not in cell) and _DOUBLE.fullmatch(cell.replace(dec, ".")) is not None


def are_doubles(cells: Sequence[str], dec: str) -> bool:
    """Whether every cell is a number with this decimal mark."""
    if dec == ".":
        return all(map(_DOUBLE.fullmatch, cells))
    return all(is_double(cell, dec) for cell in cells)


def could_convert(cell: str) -> bool:
    """Whether a cell could be a number or a logical, in any spelling."""
    return cell in _LOGICALS or _NUMBER_LIKE.fullmatch(cell) is not None or is_double(cell, ".")


def stray_cell(cells: Sequence[str], dec: str = ".") -> str | None:
    """The first of some distinct cells that is not a plain number, if nearly all look like one."""
    first, words, allowed = None, 0, max(1, len(cells) // 5)
    for cell in cells:
        if not is_double(cell.strip(), dec):
            first = cell if first is None else first
            words += not GROUPED.fullmatch(cell)
            if words > allowed:
                return None
    return first if len(cells) - words >= 3 else None


def whole_numbers(values: np.ndarray, missing: np.ndarray | None = None) -> Vector:
    """Integers as R holds them: doubles past 32 bits, unless a double would change them."""
    largest = max(int(values.max(initial=0)), -int(values.min(initial=0)))
    column = Vector("integer", values, missing)
    if largest <= LARGEST_INTEGER:
        return column
    with np.errstate(invalid="ignore"):
        fits = largest <= LARGEST_EXACT or (values.astype(float).astype(np.int64) == values).all()
    return Vector("double", column.floats()) if fits else column


def converted(text: Vector, marks: Sequence[str], *, exact: bool = False) -> Vector:
    """A character vector as logicals, integers or doubles, if all of it reads as one of those.

    `marks` are the decimal marks to try. With `exact`, which is for cells that were quoted as
    text, it stays text unless the values would be written the same again, as "007" would not.
    """
    cells = text.levels
    if not exact and not all(map(str.isascii, cells)):
        cells = [cell.replace("\N{MINUS SIGN}", "-").strip("\N{NO-BREAK SPACE}") for cell in cells]
    codes, blank = text.values, np.array([*map(operator.not_, cells), True])
    filled = list(filter(None, cells))
    missing = blank[codes]
    if exact and len(filled) < len(cells):
        return text
    if all(cell in _LOGICALS for cell in filled):
        if exact and not set(filled) <= {"TRUE", "FALSE"}:
            return text
        truth = np.array([*(_LOGICALS.get(cell, 0.0) for cell in cells), 0.0], dtype=bool)
        return Vector("logical", truth[codes], missing if missing.any() else None)
    if all(map(INTEGER.fullmatch, filled)):
        if max(map(len, filled)) > 19 and any(len(cell.lstrip("+-0")) > 19 for cell in filled):
            return text
        numbers = [int(cell or 0) for cell in cells]
        if max(map(abs, numbers)) >= 2**63 or (exact and list(map(str, numbers)) != list(cells)):
            return text
        return whole_numbers(np.array([*numbers, 0])[codes], missing if missing.any() else None)
    for mark in marks:
        if are_doubles(filled, mark):
            values = np.array([float(cell.replace(mark, ".") or "nan") for cell in cells])
            if exact and [t.replace(".", mark) for t in shortest_texts(values)] != list(cells):
                return text
            return Vector("double", np.append(values, np.nan)[codes])
    return text


def converted_to(kind: str, text: Vector, marks: Sequence[str], name: str) -> Vector:
    """A character vector as the "logical", "integer" or "numeric" that `colClasses` asks for."""
    column = converted(text, marks)
    if column.is_na().all() and kind != "logical":
        column = Vector("integer", np.zeros(len(column), dtype=np.int64), column.is_na())
    if kind == "numeric" and column.kind in ("integer", "double"):
        return Vector("double", column.floats())
    if column.kind == kind:
        return column
    tests: dict[str, Callable[[str], object]] = {
        "logical": _LOGICALS.__contains__,
        "integer": INTEGER.fullmatch,
    }
    fits = tests.get(kind, lambda cell: is_double(cell, marks[0]))
    stray = next((cell for cell in text.levels if cell and not fits(cell)), text.levels[0])
    raise InputError(f"`colClasses` makes `{name}` {kind}, but it has the cell {stray!r:.60}.")
