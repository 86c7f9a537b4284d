"""Vectors, factors, matrices and frames as R's ``print`` shows them."""

from collections.abc import Sequence

import numpy as np

from ..core.options import settings
from ..core.vectors import Vector
from .layout import grid, indexed_vector, named_vector, padded
from .numbers import format_numbers
from .strings import display_width, escaped

_LOGICAL = ("FALSE", "TRUE")
_EMPTY = {"double": "numeric(0)", "date": "Date of length 0"}


def format_cells(vector: Vector, digits: int | None = None, *, quote: bool = False) -> list[str]:
    """Each value as text. Doubles share their decimals and width."""
    if vector.kind == "double":
        return format_numbers(vector.values.tolist(), digits)
    if vector.kind in ("logical", "integer"):
        values = vector.values.tolist()
        cells = [*map(str, values)] if vector.kind == "integer" else [_LOGICAL[v] for v in values]
        if vector.missing is not None:
            for position in np.flatnonzero(vector.missing):
                cells[position] = "NA"
        return cells
    texts = date_texts(vector) if vector.kind == "date" else vector.strings().tolist()
    na, mark = ("NA", '"') if quote else ("<NA>", "")
    shown = {text: na if text is None else escaped(text, mark) for text in set(texts)}
    return [shown[text] for text in texts]


def date_texts(vector: Vector) -> list[str | None]:
    """Dates in ISO form, with the time of day if any has one, and None for NA."""
    whole = bool(np.all((vector.values % 1 == 0) | vector.is_na()))
    texts = np.datetime_as_string(vector.to_array(), unit="D" if whole else "s").tolist()
    return [None if text == "NaT" else text.replace("T", " ") for text in texts]


def vector_text(
    vector: Vector,
    names: Sequence[str] | None = None,
    *,
    digits: int | None = None,
    quote: bool = True,
) -> str:
    """A vector or factor, with its names if it has any."""
    footer = levels_line(vector) if vector.kind == "factor" else ""
    if not len(vector):
        if vector.kind == "factor":
            return f"{'ordered' if vector.ordered else 'factor'}()\n{footer}"
        empty = _EMPTY.get(vector.kind, f"{vector.kind}(0)")
        return f"{'' if names is None else 'named '}{empty}\n"
    count = shown_count(len(vector))
    cells = format_cells(vector.take(slice(count)), digits, quote=quote and vector.kind != "factor")
    if names is None:
        body = indexed_vector(cells, right=not vector.is_text and vector.kind != "date")
    else:
        body = named_vector([escaped(name) for name in names[:count]], cells)
    return body + _omitted(len(vector) - count, "entries") + footer


def shown_count(length: int) -> int:
    """How many values of a vector the option `max_print` lets through."""
    limit = settings().max_print
    return length if length <= limit + 1 else limit


def shown_rows(rows: int, columns: int) -> int:
    """How many rows of a matrix or frame the option `max_print` lets through."""
    return min(rows, max(1, settings().max_print // max(1, columns)))


def _omitted(count: int, what: str) -> str:
    if not count:
        return ""
    return f" [ reached 'max' / getOption(\"max.print\") -- omitted {count} {what} ]\n"


def levels_line(factor: Vector) -> str:
    """The line under a factor. Levels that do not fit give way to an ellipsis."""
    separator = " < " if factor.ordered else " "
    count = len(factor.levels)
    room = settings().width - len("Levels: ") - 7
    levels = [escaped(level) for level in factor.levels[: max(room, 1) + 1]]
    ends = np.cumsum([display_width(level) + len(separator) for level in levels])
    if count <= 1 or ends[-1] <= room:
        return f"Levels: {separator.join(levels)}\n"
    fitting = max(1, int(np.argmax(ends > room)))
    last = [escaped(factor.levels[-1])] if fitting > 1 else []
    return f"{count} Levels: {separator.join([*levels[: max(1, fitting - 1)], '...', *last])}\n"


def matrix_text(
    columns: Sequence[Vector],
    row_names: Sequence[str] | None,
    column_names: Sequence[str] | None,
    *,
    digits: int | None = None,
    quote: bool = True,
    right: bool = False,
) -> str:
    """A matrix: each column has its own decimals, and text is flush left unless `right`."""
    rows = len(columns[0]) if columns else len(row_names or ())
    if not rows and not columns:
        return "<0 x 0 matrix>\n"
    count = shown_rows(rows, len(columns))
    cells = [format_cells(column.take(slice(count)), digits, quote=quote) for column in columns]
    margin = 0
    if row_names is None:
        margin = len(str(rows + 1)) + 3
        row_names = padded([f"[{i},]" for i in range(1, count + 1)], margin)
    body = grid(
        cells,
        [escaped(name) for name in row_names[:count]],
        None if column_names is None else [escaped(name) for name in column_names],
        right=right or not (columns and columns[0].is_text),
        margin=margin,
    )
    return body + _omitted(rows - count, "row" if rows - count == 1 else "rows")


def frame_text(
    columns: Sequence[Vector],
    row_names: Sequence[str],
    column_names: Sequence[str],
    *,
    rows: int | None = None,
    digits: int | None = None,
    quote: bool = False,
    right: bool = True,
) -> str:
    """A data frame. A long one may come as its `shown_rows` alone, with its length in `rows`."""
    rows = len(row_names) if rows is None else rows
    if not columns:
        return f"data frame with 0 columns and {rows} row{'s' * (rows != 1)}\n"
    names = [escaped(name) for name in column_names]
    if not rows:
        return indexed_vector(names, right=False) + "<0 rows> (or 0-length row.names)\n"
    count = shown_rows(rows, len(columns))
    cells = [format_cells(column.take(slice(count)), digits, quote=quote) for column in columns]
    cells = [c if v.is_text else padded(c) for c, v in zip(cells, columns, strict=True)]
    body = grid(cells, [escaped(name) for name in row_names[:count]], names, right=right)
    return body + _omitted(rows - count, "rows")
