"""Parsing a file's rows with pandas, and making sure that it lost and merged none."""

import csv
import io
import re
import warnings
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.vectors import Vector
from .cell_types import INTEGER, LARGEST_EXACT, converted, is_double, whole_numbers
from .file_layout import Layout, records

_PADDED = re.compile(r"0\d")
_KEPT = "\ue000"  # Marks a quoted "NA", which is text, until the parser has passed it.


@dataclass(frozen=True)
class Body:
    """The text of a file's rows, from `first_line` on, and the rules for reading it."""

    text: str
    first_line: int
    layout: Layout
    quote: str
    marks: Sequence[str]
    na_strings: Sequence[str]
    fill: bool
    nrows: int | None

    def sample(self, j: int) -> list[tuple[str, bool]]:
        """The first known cells of a column, and whether each was quoted."""
        cells = ((row.cells[j], row.quoted[j]) for row in self.layout.body if j < len(row.cells))
        return [
            (cell, quoted)
            for cell, quoted in cells
            if quoted or (cell and cell not in self.na_strings)
        ]

    def columns(self, as_text: Collection[int]) -> list[Vector]:
        """Every column in R's type for it, or as text if it is in `as_text`."""
        samples = [self.sample(j) for j in range(self.layout.width)]
        quoted = {j for j, cells in enumerate(samples) if cells and all(q for _, q in cells)}
        numeric = {
            j
            for j, cells in enumerate(samples)
            if j not in as_text
            and j not in quoted
            and cells
            and all(is_double(cell, self.marks[0]) for cell, _ in cells)
        }
        telling = self._quotes_mark_text(samples)
        found = self._parsed(self._protected(self.text) if telling else self.text, numeric, samples)
        return [
            column
            if j in as_text or not column.is_text
            else converted(column, self.marks, exact=telling and j in quoted)
            for j, column in enumerate(found)
        ]

    def _quotes_mark_text(self, samples: list[list[tuple[str, bool]]]) -> bool:
        """Whether a quoted cell is text, which it need not be in a file that quotes every cell."""
        if not all(quoted for cells in samples for _, quoted in cells):
            return True
        header = self.layout.header
        named = self.layout.has_row_names or (header is not None and not header.cells[0])
        known = (
            [c for c, _ in cells if c not in ("", *self.na_strings)] for cells in samples[named:]
        )
        return not any(
            cells and all(is_double(c, self.marks[0]) and not _PADDED.match(c) for c in cells)
            for cells in known
        )

    def _protected(self, text: str) -> str:
        sep, q = re.escape(self.layout.sep) or " \t", re.escape(self.quote)
        for na in filter(None, self.na_strings if self.quote else ()):
            cell = f"{self.quote}{na}{self.quote}"
            if cell in text and _KEPT not in text:
                whole_cell = f"{re.escape(cell)}(?<![^{sep}\n]{q}{re.escape(na)}{q})(?![^{sep}\n])"
                text = re.sub(whole_cell, lambda match: match[0][0] + _KEPT + match[0][1:], text)
        return text

    def _parsed(
        self, text: str, numeric: set[int], samples: list[Any], tidied: bool = False
    ) -> list[Vector]:
        frame = self._frame(text, numeric)
        columns = [
            _numbers(frame[j], samples[j]) if j in numeric else _text(frame[j]) for j in frame
        ]
        failed = [j for j, column in enumerate(columns) if column is None]
        if failed:  # Text, or a huge integer, further down than the sample.
            again = self._frame(text, set(), failed)
            for j in failed:
                columns[j] = _text(again[j])
        found = [column for column in columns if column is not None]
        # All the distinct text cells in one string, which is quick to search.
        cells = "\0".join(["", *("\0".join(column.levels) for column in found), ""])
        if (
            not tidied
            and self.layout.sep.strip(" ")
            and any(s in cells for s in (" \0", "\t\0", "\0\t"))
        ):
            tidy = self._without_padding(text)
            if len(tidy) < len(text):
                return self._parsed(tidy, numeric, samples, tidied=True)
        if "\n" in cells or not self._is_rectangular(text, found, cells):
            self._check_rows(text)
        if text is not self.text and _KEPT in cells and _KEPT not in self.text:
            for column in found:
                column.levels = [cell.removeprefix(_KEPT) for cell in column.levels]
        return self._without_empty_rows(text, found)

    def _frame(self, text: str, numeric: set[int], only: list[int] | None = None) -> pd.DataFrame:
        names = range(self.layout.width)
        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                return pd.read_csv(
                    io.BytesIO(text.encode()),
                    sep=self.layout.sep or r"\s+",
                    names=names,
                    usecols=only,
                    index_col=False,
                    dtype={j: object for j in names if j not in numeric},
                    na_values={
                        j: [*self.na_strings, *("", "NaN", "nan") * (j in numeric)] for j in names
                    },
                    keep_default_na=False,
                    decimal=self.marks[0],
                    quotechar=self.quote or '"',
                    quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
                    skipinitialspace=self.layout.sep != " ",
                    float_precision="round_trip",
                    nrows=self.nrows,
                )
        except pd.errors.ParserError as error:
            self._check_rows(text)
            raise InputError(f"The file cannot be read: {error}".strip()) from None

    def _without_padding(self, text: str) -> str:
        sep, q = re.escape(self.layout.sep), re.escape(self.quote)
        space = " " if self.layout.sep == "\t" else " \t"
        quoted = f"{q}(?:[^{q}]|{q}{q})*+{q}" if self.quote else "(?!)"
        word = f"[^{sep}\n{space}]++"
        gap, end = f"[{space}]*+", f"[{sep}\n]|\\Z"
        bare = f"(?:{word}(?:[{space}]++{word})*+)?"
        cell = f"{gap}({quoted}(?={gap}(?:{end}))|{bare}){gap}({end})"
        return re.sub(cell, r"\1\2", text)

    def _is_rectangular(self, text: str, columns: list[Vector], cells: str) -> bool:
        """A quick proof that no row is short. pandas itself refuses the long ones."""
        if not _blanks(columns[-1]).any():
            return True
        sep = self.layout.sep
        if not sep or self.nrows is not None:
            return False
        inside = 0
        for column in columns if sep in cells else ():
            if column.is_text:
                inside += np.array([*(cell.count(sep) for cell in column.levels), 0])[
                    column.values
                ].sum()
        return text.count(sep) - inside == len(columns[0]) * (len(columns) - 1)

    def _check_rows(self, text: str) -> None:
        check_rows(
            records(text, self.layout.sep, self.quote, self.first_line, self.nrows),
            self.layout.width,
            self.quote,
            self.fill,
        )

    def _without_empty_rows(self, text: str, columns: list[Vector]) -> list[Vector]:
        """Drop rows that are only separators, but not rows of NAs."""
        empty = _blanks(columns[0])
        for column in columns[1:]:
            if not empty.any():
                break
            empty &= _blanks(column)
        if len(columns) == 1 or not empty.any() or not self.layout.sep:
            return columns
        for _, cells in replace(self, na_strings=())._frame(text, set()).items():
            empty &= cells.to_numpy() == ""
        return [column.take(~empty) for column in columns]


def check_rows(rows: Sequence[Any], width: int, quote: str, fill: bool) -> None:
    """Refuse the first row that is ragged or has a quotation that does not close."""
    for row in rows:
        for cell, quoted in zip(row.cells, row.quoted, strict=True):
            if quote and not quoted and cell.startswith(quote) and cell.count(quote) % 2:
                raise InputError(
                    f"Line {row.line} opens a quotation that does not close, at {cell!r:.40}. "
                    'If quotes are part of the text, give `quote=""`.'
                )
        count = len(row.cells)
        if count > width or (count < width and not fill):
            advice = (
                "give `fill=True` to pad short lines with NA"
                if count < width
                else "quote a cell that has the separator in it"
            )
            raise InputError(
                f"Line {row.line} has {count} field{'s' * (count != 1)} where the others have "
                f"{width}: "
                f"{' '.join(row.cells)!r:.80}. Mend it, or {advice}; `skip=`, `nrows=` and "
                "`comment_char=` leave out lines that are not data."
            )


def _blanks(column: Vector) -> np.ndarray:
    """Which cells are NA or empty."""
    if column.is_text and "" in column.levels:
        return (column.values < 0) | (column.values == column.levels.index(""))
    return column.is_na().copy()


def _text(series: pd.Series) -> Vector:
    codes, levels = pd.factorize(series.to_numpy(dtype=object))
    return Vector("character", codes, levels=levels.tolist())


def _numbers(series: pd.Series, sample: list[tuple[str, bool]]) -> Vector | None:
    """A column that pandas read as numbers, in R's type; None if it must be read as text."""
    values = series.to_numpy()
    if values.dtype.kind == "i":
        return whole_numbers(values)
    if values.dtype.kind != "f":
        return None
    if all(INTEGER.fullmatch(cell) for cell, _ in sample):  # pandas makes floats of them for an NA.
        missing = np.isnan(values)
        known = np.where(missing, 0, values)
        if missing.any() and np.isfinite(known).all() and (known == np.rint(known)).all():
            return (
                whole_numbers(known.astype(np.int64), missing)
                if np.abs(known).max() < LARGEST_EXACT
                else None
            )
    return Vector("double", values)
