"""R's ``print`` for pandas and NumPy objects, and for rstyle's own."""

import inspect
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..core.checks import check_flag
from ..core.coercion import as_vector
from ..core.errors import InputError
from ..core.names import is_syntactic
from ..core.public import public, unknown_argument
from ..output.printable import Printable, printing_digits
from ..output.values import frame_text, matrix_text, shown_count, shown_rows, vector_text
from .building import as_data_frame
from .columns import columns_of, is_frame
from .labels import label_texts
from .row_names import row_texts


@public
def rprint(x: Any, digits: int | None = None, **style: Any) -> None:
    """Print as R does.

    Vectors, matrices and frames take `quote`, `right` and `row_names`. A model takes the
    arguments of R's print method for it, such as `signif_stars`.

    >>> rprint(data("cars").mean(), digits=3)
    speed  dist
     15.4  43.0
    """
    if digits is not None:
        style["digits"] = printing_digits(digits)
    sys.stdout.write(printout(x, **style))


def printout(x: Any, **style: Any) -> str:
    """The text that `rprint` writes."""
    method = x.format if isinstance(x, Printable) else lambda **given: _data_text(x, **given)
    if style:
        signature = inspect.signature(x.format if isinstance(x, Printable) else _data_text)
        known = frozenset(signature.parameters) - {"x"}
        for name in style.keys() - known - {"digits"}:
            raise unknown_argument("rprint", name, known)
        style = {name: value for name, value in style.items() if name in known}
    return method(**style)


def _data_text(
    x: Any,
    digits: int | None = None,
    quote: bool | None = None,
    right: bool | None = None,
    row_names: bool = True,
) -> str:
    flags = {"quote": quote, "right": right}
    style = {name: check_flag(name, flag) for name, flag in flags.items() if flag is not None}
    if x is None:
        return "NULL\n"
    if isinstance(x, Mapping):
        return _list_text(x, "", digits)
    if is_frame(x):
        return _table_text(as_data_frame(x, "x"), digits, style, check_flag("row_names", row_names))
    if isinstance(x, list | tuple) and len(x) and np.ndim(x[0]) == 1:
        x = np.array(x)
    if isinstance(x, np.ndarray) and x.ndim > 2:
        raise InputError(f"`x` has {x.ndim} dimensions; rprint() shows vectors and matrices.")
    if isinstance(x, np.ndarray) and x.ndim == 2:
        cells = as_vector(np.asarray(x).ravel("F"), "x")  # A matrix has one type throughout.
        columns = [cells.take(slice(j * len(x), (j + 1) * len(x))) for j in range(x.shape[1])]
        names = None if columns else [f"[{i},]" for i in range(1, len(x) + 1)]
        return matrix_text(columns, names, None, digits=digits, **style)
    vector = as_vector(x, "x")
    named = isinstance(x, pd.Series) and x.attrs.get("names", True)  # False where R has none.
    names = label_texts(x.index[: shown_count(len(x))]) if named else None
    return vector_text(vector, names, digits=digits, quote=style.get("quote", True))


def _table_text(x: pd.DataFrame, digits: int | None, style: dict[str, Any], named: bool) -> str:
    index = x.index[: shown_rows(*x.shape)]
    rows, names = row_texts(x, len(index)) if named else [""] * len(index), label_texts(x.columns)
    if not x.attrs.get("matrix"):
        columns = columns_of(x.iloc[: len(index)] if len(index) < len(x) else x)
        return frame_text(columns, rows, names, rows=len(x), digits=digits, **style)
    return matrix_text(
        columns_of(x),
        None if _is_unnamed(x, "rownames", x.index) else rows,
        None if _is_unnamed(x, "colnames", x.columns) else names,
        digits=digits,
        **style,
    )


def _is_unnamed(x: pd.DataFrame, side: str, labels: pd.Index) -> bool:
    """Whether this side of a matrix is only numbered. Its `attrs` outlive a transposition."""
    numbered = labels.dtype.kind in "iu"
    if x.attrs.get(side, True):
        other, across = ("colnames", x.columns) if side == "rownames" else ("rownames", x.index)
        return numbered and not x.attrs.get(other, True) and across.dtype.kind not in "iu"
    return numbered


def _list_text(items: Mapping[Any, Any], prefix: str, digits: int | None) -> str:
    parts = []
    for key, value in items.items():
        tag = f"{prefix}${key}" if is_syntactic(str(key)) else f"{prefix}$`{key}`"
        nested = isinstance(value, Mapping)
        text = _list_text(value, tag, digits) if nested else printout(value, digits=digits)
        parts.append(f"{tag}\n{text}\n")
    return "".join(parts) or "list()\n"
