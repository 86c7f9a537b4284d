"""R's ``str``: a line about each column."""

import re
import sys
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd

from ..core.arithmetic import signif
from ..core.coercion import as_vector
from ..core.errors import InputTypeError
from ..core.options import settings
from ..core.public import public
from ..core.vectors import Vector
from ..output.layout import padded
from ..output.numbers import format_numbers
from ..output.printable import Printable
from ..output.strings import display_width, escaped
from ..output.values import format_cells
from .building import as_data_frame
from .columns import columns_of, is_frame
from .labels import label_texts

_TYPES = {"logical": "logi", "integer": "int", "double": "num", "character": "chr"}
_SHOWN = {"logical": 6, "integer": 10, "double": 10, "character": 4, "factor": 10, "date": 2}
_MOST_COLUMNS = 99
_LONGEST_STRING = 128


@public
def rstr(x: Any) -> None:
    """Print the type and first values of a vector, or of each column of a frame.

    >>> rstr(data("cars"))
    'data.frame':	50 obs. of  2 variables:
     $ speed: num  4 4 7 7 8 9 10 10 10 11 ...
     $ dist : num  2 10 4 22 16 10 18 26 34 17 ...
    """
    if isinstance(x, Printable):
        raise InputTypeError(f"rstr() describes data, not a {type(x).__name__}. Try `summary`.")
    if is_frame(x):
        lines = _frame_lines(as_data_frame(x, "x"))
    elif isinstance(x, np.ndarray) and x.ndim > 1:
        extent = ", ".join(f"1:{size}" for size in x.shape)
        lines = [_line(as_vector(x.ravel("F"), "x"), f"[{extent}] ")]
    else:
        vector = as_vector(x, "x")
        lines = [" NULL" if x is None else _line(vector, f"[1:{len(vector)}] " * (len(vector) > 1))]
    sys.stdout.write("\n".join(lines) + "\n")


def _frame_lines(frame: pd.DataFrame) -> list[str]:
    rows, count = frame.shape
    frame = frame.iloc[:20, :_MOST_COLUMNS]
    names = padded(label_texts(frame.columns), right=False)
    lines = [
        f"'data.frame':\t{rows} obs. of  {count} variable{'s' * (count != 1)}{':' * (count > 0)}"
    ]
    lines += [
        f" $ {name}:{_line(v, ' ', True)}" for name, v in zip(names, columns_of(frame), strict=True)
    ]
    return lines + ["  [list output truncated]"] * (count > _MOST_COLUMNS)


def _line(vector: Vector, extent: str, in_frame: bool = False) -> str:
    kind, length = vector.kind, len(vector)
    count = _SHOWN[kind]
    if kind == "double" and not all(map(_is_short, vector.values[:count].tolist())):
        count = 5
    if kind == "date" and not in_frame:
        count = 5
    if kind == "character" and not in_frame:
        widths = (
            1 + display_width(text) for text in format_cells(vector.take(slice(50)), quote=True)
        )
        count = max(1, sum(end < settings().width - 8 - len(extent) for end in accumulate(widths)))
    cells = " ".join(_cells(vector.take(slice(count)))) + " ..." * (count < length)
    if kind == "factor":
        return f" {_factor_heading(vector)}: {cells}"
    if kind == "date":
        return f" Date{'' if in_frame else f'[1:{length}]'}, format: {cells}"
    if not length:
        return f" {_TYPES[kind]}{'' if in_frame else '(0)'} "
    return f" {_TYPES[kind]} {extent}{cells}"


def _is_short(value: float) -> bool:
    size = abs(value)
    return not size > 0 or (1e-10 < size < 1e10 and abs(value - signif(value, 3)) <= 9e-16 * size)


def _cells(vector: Vector) -> list[str]:
    if vector.kind == "factor":
        return ["NA" if code < 0 else str(code + 1) for code in vector.values.tolist()]
    if vector.kind == "double":
        texts = [text.strip() for text in format_numbers(vector.values.tolist(), 3)]
        return [
            re.sub(
                r"(?<=\.\d)e\+00$|(?<=\.\d\d)e\+00$|\.0*$|(?<=\.)(\d*[1-9])0+$",
                lambda m: m[1] or "",
                t,
            )
            for t in texts
        ]
    return [
        cell if len(cell) <= _LONGEST_STRING else f'{cell[: _LONGEST_STRING - 16]}"| __truncated__'
        for cell in format_cells(vector, quote=True)
    ]


def _factor_heading(factor: Vector) -> str:
    count, separator = len(factor.levels), "<" if factor.ordered else ","
    levels = [escaped(level, '"') for level in factor.levels[:6]]
    ends = accumulate(display_width(level) + 1 for level in levels)
    shown = next((number for number, end in enumerate(ends, 1) if end > 13), count)
    listed = separator.join([*levels[:shown], *[".."] * (shown < count)])
    title = "Ord.factor" if factor.ordered else "Factor"
    return f"{title} w/ {count} level{'s' * (count != 1)}{' ' * (count > 0)}{listed}"
