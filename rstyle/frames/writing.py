"""``write_table`` and its kin."""

import os
import shutil
import sys
import uuid
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..core.checks import check_choice, check_flag, shown
from ..core.coercion import as_vector
from ..core.errors import InputError, InputTypeError, MissingFileError
from ..core.public import public
from ..core.records import record
from ..core.threads import spans
from ..core.vectors import Vector, shortest_texts
from ..output.printable import Printable
from ..output.values import date_texts, format_cells
from .building import as_data_frame
from .columns import columns_of, is_frame
from .counts import Table
from .file_text import OPENERS
from .labels import label_texts

_BLOCK_CELLS = 1 << 18


@record
class _Spelling:
    """How cells are written."""

    quote: bool
    sep: str
    na: str
    dec: str
    escape: str

    def texts(self, texts: Sequence[str], where: str) -> Sequence[str]:
        """Text cells: quoted, or else checked not to break the row."""
        if self.quote:
            return ['"' + text.replace('"', self.escape) + '"' for text in texts]
        for text in texts:
            if self.sep in text or "\n" in text or "\r" in text or text.startswith('"'):
                raise InputError(
                    f"{where} has {text!r:.60}, which cannot be read back without `quote=True`."
                )
        return texts

    def cells(self, column: Vector) -> list[Any]:
        """The cells of a column. The levels of a text column are already spelt."""
        cells: list[Any]
        if column.is_text:
            cells = [column.levels[code] if code >= 0 else None for code in column.values.tolist()]
        elif column.kind == "double":
            cells = shortest_texts(column.values)
            cells = cells if self.dec == "." else [cell.replace(".", self.dec) for cell in cells]
        elif column.kind == "date":
            cells = date_texts(column)
        else:
            cells = format_cells(column)
        for position in np.flatnonzero(column.is_na()).tolist():
            cells[position] = self.na
        return cells


def _frame(x: Any) -> pd.DataFrame:
    if isinstance(x, Table) and len(x.shape) != 2:
        return x.long_form()
    if is_frame(x) or isinstance(x, Printable):
        return as_data_frame(x, "x")
    if isinstance(x, np.ndarray) and x.ndim == 2:
        return as_data_frame({f"V{j}": column for j, column in enumerate(x.T, 1)})
    return as_data_frame({"x": x})


def _names(given: Any, own: pd.Index, name: str) -> list[str] | None:
    if isinstance(given, bool | np.bool_):
        return label_texts(own) if given else None
    names = label_texts(pd.Index(as_vector(given, name).to_array()))
    if len(names) != len(own):
        raise InputError(f"`{name}` has {len(names)} names, but {len(own)} are needed.")
    return names


def _lines(
    x: Any, spelling: _Spelling, eol: str, row_names: Any, col_names: Any, corner: bool
) -> Iterator[str]:
    frame = _frame(x)
    rows, header = (
        _names(row_names, frame.index, "row_names"),
        _names(col_names, frame.columns, "col_names"),
    )
    columns = [
        Vector("character", c.values, levels=spelling.texts(c.levels, f"Column `{name}`"))
        if c.is_text
        else c
        for name, c in zip(frame.columns, columns_of(frame), strict=True)
    ]
    if rows is not None:
        columns.insert(
            0, Vector("character", np.arange(len(rows)), levels=spelling.texts(rows, "A row name"))
        )
    if header is not None:
        yield (
            spelling.sep.join(
                spelling.texts([""] * (corner and rows is not None) + header, "The header")
            )
            + eol
        )
    for block in spans(len(frame), max(1, _BLOCK_CELLS // max(1, len(columns)))):
        cells = [spelling.cells(column.take(block)) for column in columns]
        yield eol.join(map(spelling.sep.join, zip(*cells, strict=True))) + eol


def _write(file: Any, pieces: Iterable[str], append: bool, encoding: str) -> None:
    """Write beside the file and then rename, so that a failure leaves the old file whole."""
    if hasattr(file, "write") or (isinstance(file, str) and not file):
        (file or sys.stdout).writelines(pieces)
        return
    if not isinstance(file, str | os.PathLike):
        raise InputTypeError(f"`file` must be a path or an open file, not {shown(file)}.")
    path = Path(file).expanduser().resolve()
    if not path.parent.is_dir():
        raise MissingFileError(
            f"There is no folder {str(path.parent)!r} to write {path.name!r} in."
        )
    special = path.exists() and not path.is_file()
    draft = path if special else path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        if path.is_file():
            path.open("ab").close()  # Fails if the file is read-only, which a rename would ignore.
            shutil.copyfile(path, draft) if append else draft.touch()
            shutil.copymode(path, draft)
        with OPENERS.get(path.suffix, open)(draft, "at", encoding=encoding, newline="") as stream:
            stream.writelines(pieces)
        if not special:
            draft.replace(path)
    except LookupError:
        raise InputError(f"`fileEncoding` is {encoding!r}, which is not an encoding.") from None
    except UnicodeEncodeError as error:
        stray = error.object[error.start]
        raise InputError(f"`fileEncoding` is {encoding!r}, which cannot write {stray!r}.") from None
    finally:
        if not special:
            draft.unlink(missing_ok=True)


def _spelling(quote: bool, sep: str, na: str, dec: str, qmethod: str | None) -> _Spelling:
    for name, value in (("sep", sep), ("na", na), ("dec", dec)):
        if not isinstance(value, str) or (name != "na" and not value):
            raise InputTypeError(f"`{name}` must be text, not {shown(value)}.")
    if sep == dec:
        raise InputError(f"`sep` and `dec` are both {sep!r}, so the file could not be read back.")
    # R reads a backslash before a quote only where spaces separate the cells.
    method = check_choice(
        "qmethod", qmethod or ("escape" if sep == " " else "double"), ("escape", "double")
    )
    return _Spelling(
        check_flag("quote", quote), sep, na, dec, '\\"' if method == "escape" else '""'
    )


@public
def write_table(
    x: Any,
    file: Any = "",
    append: bool = False,
    quote: bool = True,
    sep: str = " ",
    eol: str = "\n",
    na: str = "NA",
    dec: str = ".",
    row_names: Any = True,
    col_names: Any = True,
    qmethod: str | None = None,
    fileEncoding: str = "UTF-8",
) -> None:
    """Write a frame as text, by default to stdout. ``col_names=None`` is R's ``col.names = NA``.

    >>> write_table(data_frame(x=[1.5], y=["a"]))
    "x" "y"
    "1" 1.5 "a"
    """
    spelling, corner = _spelling(quote, sep, na, dec, qmethod), col_names is None
    pieces = _lines(x, spelling, eol, row_names, corner or col_names, corner)
    _write(file, pieces, check_flag("append", append), fileEncoding)


@public
def write_csv(
    x: Any,
    file: Any = "",
    *,
    quote: bool = True,
    eol: str = "\n",
    na: str = "NA",
    row_names: Any = True,
    fileEncoding: str = "UTF-8",
) -> None:
    """Write a frame with commas, by default to stdout.

    >>> write_csv(data_frame(x=[1.5], y=["a"]), row_names=False)
    "x","y"
    1.5,"a"
    """
    write_table(x, file, False, quote, ",", eol, na, ".", row_names, None, "double", fileEncoding)
