"""Parsing a file's rows with pandas, and making sure that it lost and merged none.

pandas pads a short row, keeps spaces after a cell and runs past a quote that does not close. Where
its result leaves room for any of these, the rows are split again, slowly, by `records`.
"""

import csv
import io
import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd

from ..core.arithmetic import Bools
from ..core.errors import InputError
from ..core.vectors import Vector
from .cell_types import EXACT_FLOATS, INTEGER, LARGEST_EXACT, converted, is_double, whole_numbers
from .file_layout import Layout, Record, records

_ZERO_PADDED = re.compile(r"0\d")
_KEPT = "\ue000"  # Marks a quoted "NA", which is text, until pandas has passed it.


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

    @cached_property
    def samples(self) -> list[list[tuple[str, bool]]]:
        """The first known cells of each column, and whether each was quoted."""
        columns: list[list[tuple[str, bool]]] = [[] for _ in range(self.layout.width)]
        for row in self.layout.body:
            for column, cell, quoted in zip(columns, row.cells, row.quoted, strict=False):
                if quoted or (cell and cell not in self.na_strings):
                    column.append((cell, quoted))
        return columns

    def columns(self, as_text: Collection[int]) -> list[Vector]:
        """Every column in R's type for it, or as text if it is in `as_text`."""
        telling = self._quotes_mark_text()
        known = {j: cells for j, cells in enumerate(self.samples) if cells and j not in as_text}
        quoted = {j for j, cells in known.items() if telling and all(q for _, q in cells)}
        numeric = {
            j
            for j, cells in known.items()
            if j not in quoted and all(is_double(cell, self.marks[0]) for cell, _ in cells)
        }
        text = self._protected() if telling else self.text
        found = self._parsed(text, numeric, trusted=False)
        if found is None:
            found = self._parsed(self._respelt(text), numeric, trusted=True)
        if found is None:
            raise InputError(
                'The file cannot be split into rows. Check `sep=`, or give `quote=""`.'
            )
        for j, column in enumerate(found):
            if column.is_text and text is not self.text:
                column.levels = [cell.removeprefix(_KEPT) for cell in column.levels]
            if column.is_text and j not in as_text:
                found[j] = converted(column, self.marks, exact=j in quoted)
        return found

    def _quotes_mark_text(self) -> bool:
        """Whether a quoted cell is text, which it need not be in a file that quotes every cell."""
        if not all(quoted for cells in self.samples for _, quoted in cells):
            return True
        header = self.layout.header
        named = self.layout.has_row_names or (header is not None and not header.cells[0])
        for sample in self.samples[named:]:
            cells = [cell for cell, _ in sample if cell and cell not in self.na_strings]
            if cells and all(
                is_double(c, self.marks[0]) and not _ZERO_PADDED.match(c) for c in cells
            ):
                return False
        return True

    def _protected(self) -> str:
        text, sep = self.text, re.escape(self.layout.sep) or " \t"
        if not self.quote or self.quote not in text or _KEPT in text:
            return text
        for na in filter(None, self.na_strings):
            cell = re.escape(f"{self.quote}{na}{self.quote}")
            whole_cell = f"{cell}(?<![^{sep}\n]{cell})(?![^{sep}\n])"
            text = re.sub(whole_cell, lambda match: match[0][0] + _KEPT + match[0][1:], text)
        return text

    def _respelt(self, text: str) -> str:
        """The rows, checked one by one, in the plainest spelling."""
        sep, quote, width = self.layout.sep, self.quote, self.layout.width
        rows = islice(records(text, sep, quote, self.first_line), self.nrows)
        lines = []
        for row in checked_rows(rows, width, quote, self.fill):
            cells = row.cells + [""] * (width - len(row.cells))
            if quote:
                cells = [quote + cell.replace(quote, 2 * quote) + quote for cell in cells]
            lines.append((sep or " ").join(cells))
        return "\n".join(lines)

    def _parsed(self, text: str, numeric: set[int], trusted: bool) -> list[Vector] | None:
        """The columns as pandas reads them, or None if it may have misread the rows."""
        try:
            frame = self._frame(text, numeric)
        except (pd.errors.ParserError, pd.errors.EmptyDataError):
            return None
        if frame.shape[1] != self.layout.width:
            return None
        found = {
            j: _numbers(frame[j], self.samples[j]) if j in numeric else _text(frame[j])
            for j in frame
        }
        # A column may have text, or a huge integer, further down than the sample.
        failed = [j for j, column in found.items() if column is None]
        again = self._frame(text, set(), failed) if failed else {}
        columns = [_text(again[j]) if column is None else column for j, column in found.items()]
        if trusted:
            return columns
        # All the distinct text cells in one string, which is quick to search.
        cells = "\0".join(["", *("\0".join(column.levels) for column in columns), ""])
        padded = (" " in cells and " \0" in cells) or "\t" in cells
        if padded or "\n" in cells or not self._is_rectangular(text, columns, cells):
            return None
        return self._without_empty_rows(text, columns)

    def _frame(self, text: str, numeric: set[int], only: list[int] | None = None) -> pd.DataFrame:
        fields = range(self.layout.width)
        repeats = [2 * len(set(cells)) < len(cells) for cells in self.samples]
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                io.BytesIO(text.encode()),
                sep=self.layout.sep or r"\s+",
                header=None,
                usecols=only,
                dtype={
                    j: "category" if repeats[j] and not only else object
                    for j in fields
                    if j not in numeric
                },
                na_values={j: [*self.na_strings, *("", "NaN") * (j in numeric)] for j in fields},
                keep_default_na=False,
                decimal=self.marks[0],
                quotechar=self.quote or '"',
                quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
                skipinitialspace=self.layout.sep != " ",
                nrows=self.nrows,
                **EXACT_FLOATS,
            )

    def _is_rectangular(self, text: str, columns: list[Vector], cells: str) -> bool:
        """A quick proof that no row is short. pandas itself refuses the long ones."""
        last, sep = columns[-1], self.layout.sep
        if not _blanks(last).any() or (last.is_text and "" not in (*last.levels, *self.na_strings)):
            return True
        if not sep:  # Between spaces, only a short row ends in an empty cell.
            ends = replace(self, na_strings=())._frame(text, set(), [len(columns) - 1])
            return not (ends == "").any(axis=None)
        inside = 0
        for column in columns if sep in cells else ():
            if column.is_text:
                counts = np.array([*(cell.count(sep) for cell in column.levels), 0])
                inside += counts[column.values].sum()
        return text.count(sep) - inside == len(last) * (len(columns) - 1)

    def _without_empty_rows(self, text: str, columns: list[Vector]) -> list[Vector]:
        """Drop rows that are only separators, but not rows of NAs."""
        empty = _blanks(columns[0])
        for column in columns[1:]:
            if not empty.any():
                return columns
            empty &= _blanks(column)
        if len(columns) == 1 or not empty.any():
            return columns
        for _, cells in replace(self, na_strings=())._frame(text, set()).items():
            empty &= (cells == "").to_numpy()
        return [column.take(~empty) for column in columns]


def checked_rows(rows: Iterable[Record], width: int, quote: str, fill: bool) -> Iterator[Record]:
    """The rows, up to one that is ragged or has a quotation that does not close."""
    for row in rows:
        for cell, quoted in zip(row.cells, row.quoted, strict=True):
            if quote and not quoted and cell.startswith(quote) and cell.count(quote) % 2:
                raise InputError(
                    f"Line {row.line} opens a quotation that does not close, at {cell!r:.40}. "
                    'If quotes are part of the text, give `quote=""`.'
                )
        count = len(row.cells)
        if count > width or (count < width and not fill):
            short = "give `fill=True` to pad short lines with NA"
            advice = short if count < width else "quote a cell that has the separator in it"
            raise InputError(
                f"Line {row.line} has {count} field{'s' * (count != 1)} where the others have "
                f"{width}: {row.cells!r:.80}. Mend it, or {advice}; `skip=`, `nrows=` and "
                "`comment_char=` leave out lines that are not data."
            )
        yield row


def _blanks(column: Vector) -> Bools:
    """Which cells are NA or empty."""
    if column.is_text and "" in column.levels:
        return (column.values < 0) | (column.values == column.levels.index(""))
    return column.is_na().copy()


def _text(series: pd.Series) -> Vector:
    if isinstance(series.dtype, pd.CategoricalDtype):
        return Vector("character", series.array.codes, levels=series.dtype.categories.tolist())
    codes, levels = pd.factorize(series.to_numpy())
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
        if np.abs(known).max() >= LARGEST_EXACT:
            return None
        if missing.any() and (known == np.rint(known)).all():
            return whole_numbers(known.astype(np.int64), missing)
    return Vector("double", values)
